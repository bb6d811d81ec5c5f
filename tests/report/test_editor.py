"""Correcting a tree in a real browser, and searching."""

import random
from dataclasses import replace

import pytest

import rayem
from rayem.core.document import Edu
from rayem.report.viewer import page as viewer
from tests.servers import ROOT
from tests.tiny_models import NEURAL

TEXTS = ["The mill shut", "as R&D <b>failed</b>.", "It does n't open", "if it rains all week."]
TREE = rayem.Tree(
    "mill", "", list(map(Edu, TEXTS)), [(0, 4), (0, 2), (2, 4)], ["NS"] * 3,
    [["span", name] for name in ("elaboration", "causal", "contingency")],
    sentences=[0, 2], confidence=[0.5, 0.9, 0.2],
)  # fmt: skip


def choose(page, first, last):
    page.evaluate(
        "([a, b]) => panels[0].goTo(panels[0].nodes.find(n => n.start == a && n.end == b))",
        [first, last],
    )


def saved(page, folder):
    with page.expect_download() as download:
        page.keyboard.press("w")
    download.value.save_as(file := folder / download.value.suggested_filename)
    return next(rayem.read_trees(file))


def test_from_edits_by_keyboard_to_a_model_trained_on_the_saved_file(show, tmp_path):
    page, gold = show(viewer([TREE])), tmp_path / "gold"
    press = page.keyboard.press
    press("e")
    assert saved(page, gold).relations == TREE.relations
    press("u")
    assert "EDUs 3–4" in page.inner_text("#status") and "20% sure" in page.inner_text("#status")
    press("r")
    page.keyboard.type("my-aside\n")
    choose(page, 1, 2)
    press("a")
    choose(page, 3, 4)
    press("x")
    choose(page, 0, 1)
    press("x")
    assert "next to it" in page.inner_text("#status")
    choose(page, 0, 4)
    press("x")
    choose(page, 3, 4)
    for key in ("s", "ArrowDown", "ArrowDown", "Enter", "=", "r"):
        press(key)
    page.keyboard.type("joint\n")
    tree = saved(page, gold)
    assert [edu.text for edu in tree.edus] == [*TEXTS[:3], "if it rains", "all week."]
    assert list(zip(tree.spans, tree.relations, strict=True)) == [
        ((0, 5), ["span", "contingency"]),
        ((0, 3), ["span", "my-aside"]),
        ((0, 2), ["causal", "span"]),
        ((3, 5), ["joint", "joint"]),
    ]
    settings = NEURAL | {"epochs": 40, "learning_rate": 0.02, "warmup_steps": 0}
    rayem.train(gold, tmp_path / "run", gold=gold, settings=settings, workers=0)
    learned = rayem.load(tmp_path / "run").parse([edu.text for edu in tree.edus])
    assert ["causal", "span"] in learned.relations and ["joint", "joint"] in learned.relations


def test_any_edits_keep_the_text_and_can_all_be_undone(show, tmp_path):
    tree, rng = next(rayem.read_trees(ROOT / "rayem/sample/dev-trees.jsonl")), random.Random(0)
    page = show(viewer([tree]))
    page.keyboard.press("e")
    for _ in range(150):
        page.evaluate(
            "k => panels[0].goTo(panels[0].nodes[k % panels[0].nodes.length])", rng.randrange(999)
        )
        for key in rng.choice(["a", "=", "x", "x", "x", "+", "s Enter"]).split():
            page.keyboard.press(key)
    page.keyboard.press("Escape")
    edited = saved(page, tmp_path)
    assert edited.spans != tree.spans and len(edited.edus) == page.locator(".edu").count()
    ours, theirs = ("".join(e.text for e in t.edus).replace(" ", "") for t in (edited, tree))
    assert ours == theirs
    while page.is_enabled("#undo"):
        page.keyboard.press("z")
    undone = saved(page, tmp_path)
    assert (undone.spans, undone.relations) == (tree.spans, tree.relations)


@pytest.mark.parametrize("keys, warned", [("a", True), ("a z", False), ("a w", False)])
def test_only_unsaved_work_is_warned_of(show, keys, warned):
    page = show(viewer([TREE]))
    page.keyboard.press("e")
    choose(page, 1, 2)
    for key in keys.split():
        page.keyboard.press(key)
    assert page.evaluate("!dispatchEvent(new Event('beforeunload', {cancelable: true}))") == warned


def test_a_search_finds_clitics_and_variant_letters_and_no_fold_hides_its_match(show):
    persian = replace(
        TREE, id="fa", edus=[Edu(text) for text in ("يك", "كتاب", "می\u200cرود", "۱۲")]
    )
    page = show(viewer([TREE, persian]))
    page.fill("#search", "doesn't")
    page.get_by_role("button", name="Paragraphs").evaluate("tool => fold(tool)")
    page.fill("#gist", "0")
    assert page.locator("mark").first.is_visible()
    page.fill("#search", "یک کتاب می رود 12")
    assert page.inner_text("#name") == "fa"
    page.fill("#search", "یک کتاب نه")
    assert page.inner_text("#name") == "mill"


def test_a_link_to_a_document_that_is_not_there_says_so(show):
    page = show(viewer([TREE]))
    page.evaluate("location.hash = '#doc=<b>lost'")
    assert "no document “<b>lost”" in page.locator("#missing:visible").inner_text()
