"""Correcting trees in a real browser, from the first click to the saved file."""

import json
import random
from dataclasses import replace

import pytest
from playwright.sync_api import expect

import rayem
from rayem.core.document import Edu
from rayem.core.tree import Tree
from rayem.formats.tree_json import write
from rayem.report.viewer import page as viewer
from tests.report.person import downloaded, in_sight, press, without_save_dialog, words
from tests.tiny_models import NEURAL
from tests.trees import chain, tree

pytestmark = pytest.mark.slow

TEXT = (
    "Mill 🏭 shuts\n\nThe 🏭 mill shut as R&D\n<b>failed</b>.  It won't open if it rains all week."
)
PIECES = ["Mill 🏭 shuts", "The 🏭 mill shut", "as R&D\n<b>failed</b>.", "It won't open"]
PIECES += ["if it rains all week."]
FINE = ["organization-heading", "elaboration-additional", "causal-cause", "contingency-condition"]
NAMES = [[FINE[0], "span"], *(["span", name] for name in FINE[1:])]
MILL = Tree(
    "1987/mill: shut?", "in.jsonl:1",
    [Edu(piece, TEXT.index(piece), TEXT.index(piece) + len(piece)) for piece in PIECES],
    [(0, 5), (1, 5), (1, 3), (3, 5)], ["SN", "NS", "NS", "NS"],
    [[name.split("-")[0] for name in names] for names in NAMES],
    {"tweet": 2**63 - 1, "score": 1.0, "7": {"tags": ["a\u2028b"]}},
    language="en", model="en@1", sentences=[0, 1, 3], paragraphs=[0, 1], fine_relations=NAMES,
    confidence=[0.9, 0.3, 0.6, 0.2], gaps=["\n\n", " ", "  ", " "],
)  # fmt: skip
BARE = tree("(NS a (NS b_c d))", "bare")
SAVE_DIALOG = """() => {
  window.showSaveFilePicker = async () => {
    if (!window.asked++) throw new DOMException("", "AbortError");
    const write = async (text) => { if (window.full) throw Error("Disk full."); disk = text; };
    return { name: "mine.jsonl", createWritable: async () => ({ write, close() {} }) };
  };
  Object.assign(window, { asked: 0, disk: "" });
}"""


def editing(show, *trees):
    page = without_save_dialog(show(viewer(trees)))
    page.click("#edit")
    return page


def saved(page, folder):
    return downloaded(page, lambda: page.click("#save"), folder)


def warns(page):
    return page.evaluate("!dispatchEvent(new Event('beforeunload', {cancelable: true}))")


def test_from_the_mouse_to_a_file_that_loses_nothing_and_opens_again(show, tmp_path):
    page = editing(show, MILL, chain(3), BARE)
    for k, piece in enumerate(PIECES):
        page.click(f".words >> nth={k}")
        assert words(page, ".edu.lit") == [piece]
    page.click(".relation:text('causal-cause')")
    page.click("#relation")
    assert page.locator("#options li").count() == 33
    page.click("#options >> text=explanation-evidence")
    expect(page.locator(".edu .relation").nth(2)).to_have_text("explanation-evidence")
    page.click("#list >> text=bare")
    page.click(".words:text('d')")
    page.click("#relation")
    page.click("#options >> text=purpose-goal")
    expect(page.locator(".edu .relation")).to_have_text(["", "", "purpose-goal"])
    expect(page.locator("#unsure")).to_be_hidden()
    expect(page.locator("#list .figure")).to_have_text(["unsaved", "3", "unsaved"])

    file, trees = saved(page, tmp_path)
    row = json.loads(write(MILL)) | {"model": "en@1+corrected", "confidence": [0.9, 0.3, 1, 0.2]}
    row["relations"][2][1], row["fine_relations"][2][1] = "explanation", "explanation-evidence"
    assert json.loads(file.read_bytes().splitlines()[0]) == row
    assert isinstance(trees[0].columns["score"], float)
    assert (trees[1].id, trees[1].relations) == ("bare", [["span", ""], ["span", "purpose-goal"]])

    page = editing(show, *trees)
    expect(page.locator("#statement")).to_have_text("The 🏭 mill shut as R&D <b>failed</b>.")
    page.click(".words >> nth=4")
    page.click("#second")
    _, again = saved(page, tmp_path / "again")
    assert (again[0].nuclearity[3], again[0].model) == ("SN", "en@1+corrected")
    assert again[1:] == trees[1:]


def test_from_the_keys_to_a_model_trained_on_the_saved_file(show, tmp_path):
    page = without_save_dialog(show(viewer([MILL])))
    press(page, "e u")
    assert words(page, ".edu.lit") == PIECES[3:] and in_sight(page, "#status")
    expect(page.locator("#status")).to_contain_text("EDUs 4–5 · 20% sure")
    page.keyboard.type("rmy-aside\nu")
    expect(page.locator("#status")).to_contain_text("EDUs 2–5 · 30% sure")
    page.keyboard.type("=rjoint-l\nu")
    expect(page.locator("#status")).to_contain_text("EDUs 2–3 · 60% sure")
    press(page, "a ArrowDown ArrowDown ArrowDown ArrowDown ArrowDown s a l Enter x Home x")
    file, (found,) = downloaded(page, lambda: press(page, "w"), tmp_path / "gold")
    assert [TEXT[edu.start : edu.end] for edu in found.edus[4:]] == ["if it rains", "all week."]
    assert list(zip(found.spans, found.fine_relations, strict=True)) == [
        ((0, 6), ["span", ""]),
        ((0, 5), ["organization-heading", "span"]),
        ((1, 5), ["joint-list", "joint-list"]),
        ((1, 3), ["causal-cause", "span"]),
        ((3, 5), ["span", "my-aside"]),
    ]
    settings = NEURAL | {"epochs": 40, "learning_rate": 0.02, "warmup_steps": 0}
    rayem.train(file, tmp_path / "run", gold=file, settings=settings, workers=0)
    learned = rayem.load(tmp_path / "run").parse([edu.text for edu in found.edus])
    assert ["causal", "span"] in learned.relations and ["joint", "joint"] in learned.relations
    names = {name for names in learned.relations for name in names}
    assert names <= {"span", "organization", "joint", "causal", "my-aside"}


@pytest.mark.parametrize("confidence, main", [(0.2, 0), (0.6, 11)])
def test_after_an_edit_a_long_opening_is_passed_over_as_in_python(show, tmp_path, confidence, main):
    edus = [Edu(f"This is sentence {k}.") for k in range(13)]
    spans = [(0, 13), *((0, end) for end in range(11, 1, -1)), (11, 13)]
    long = Tree(
        "a", "", edus, spans, ["SN"] + ["NS"] * 11,
        confidence=[confidence] * 12, sentences=list(range(13)),
    )  # fmt: skip
    page = editing(show, long)
    page.click(".words >> nth=12")
    press(page, "=")
    _, (edited,) = saved(page, tmp_path)
    assert edited.nuclearity[-1] == "NN" and edited.main_statement() == edus[main].text
    expect(page.locator("#statement")).to_have_text(edus[main].text)


def test_any_edits_keep_the_text_and_can_all_be_undone(show, tmp_path):
    page, rng = editing(show, MILL), random.Random(0)
    for _ in range(40):
        press(page, rng.choice(["Home ArrowDown", "ArrowDown ArrowDown", "ArrowUp", "ArrowLeft"]))
        press(page, rng.choice(["a", "=", "x", "x", "+", "s ArrowDown Enter", "s Enter"]))
    press(page, "Escape 1")
    _, (edited,) = saved(page, tmp_path)
    assert len(edited.edus) > 5 and words(page) == [edu.text for edu in edited.edus]
    assert edited.root.text == TEXT and edited.paragraphs[1] == edited.sentences[1]
    assert all(TEXT[edu.start : edu.end] == edu.text for edu in edited.edus)
    expect(page.locator("#statement")).to_have_text(edited.main_statement())
    _, (exported,) = downloaded(page, lambda: page.click("#export"), tmp_path)
    assert (exported.spans, exported.nuclearity) == (edited.spans, edited.nuclearity)
    press(page, "z " * 40)
    page.click("#keep")
    _, (undone,) = saved(page, tmp_path / "undone")
    assert write(undone) == write(replace(MILL, model="en@1+corrected"))


def test_edits_leave_the_folds_and_the_place(show):
    long = replace(chain(60), sentences=[*range(50)], paragraphs=[0])
    page = editing(show, long)
    page.click('[data-unit="sentence"]')
    page.click(".words:text-is('unit 40')")
    before = page.locator(".edu.lit").bounding_box()["y"]
    for keys, rows in ("r Enter", 50), ("s Enter", 51), ("z", 50), ("+", 49), ("z", 50):
        press(page, keys)
        assert len(words(page)) == rows
    assert page.locator(".edu.lit").bounding_box()["y"] == before
    page.click('[data-span="41-60"]')
    assert len(words(page)) == 50 and len(words(page, ".edu.lit")) == 19


def test_work_is_unsaved_until_it_is_known_to_be_in_a_file(show, tmp_path):
    page = editing(show, MILL, BARE)
    press(page, "u a")
    assert warns(page)
    press(page, "z")
    assert not warns(page)
    press(page, "a")
    downloaded(page, lambda: page.click("#export"), tmp_path)
    saved(page, tmp_path)
    assert warns(page)
    page.click("text=Yes, it is saved")
    assert not warns(page)

    page.evaluate(SAVE_DIALOG)
    press(page, "j ArrowDown a Control+s")
    expect(page.locator("#receipt")).to_contain_text("Nothing was saved. The dialog was cancelled")
    expect(page.locator("#list .figure")).to_have_text(["saved", "unsaved"])
    for _ in range(2):
        press(page, "a w")
        expect(page.locator("#list .figure")).to_have_text(["saved", "saved"])
    assert [json.loads(line)["id"] for line in page.evaluate("disk").splitlines()] == [
        *(MILL.id, "bare")
    ]
    assert page.evaluate("asked") == 2 and not warns(page)
    page.evaluate("window.full = true")
    press(page, "= w")
    expect(page.locator("#receipt")).to_contain_text("Nothing was saved. Disk full.")
    expect(page.locator("#unsaved")).to_have_text("1 unsaved")
