"""The viewer's aids to reading: main statement, relations, address, gold and paper."""

import io
import re
from dataclasses import replace

import pytest
from PIL import Image
from playwright.sync_api import expect

from rayem.core.document import Edu
from rayem.report import viewer
from tests.report.person import MISALIGNMENT, centre, words
from tests.trees import chain, tree

pytestmark = pytest.mark.slow

NAMES = [["organization", "span"], ["span", "Causal-result"], ["attribution", "span"]]
STORY = tree(
    "(SN title (NS (SN one two) (NS three four)))", "story", relations=[*NAMES, ["span", "odd"]]
)
SPOKEN = [Edu(text) for text in ("Title", "After that", "two.", "A", "b.")]


def test_the_gist_grows_from_the_whole_main_statement_by_whole_sentences(show):
    page = show(viewer.page([replace(STORY, sentences=[0, 1, 3], paragraphs=[0, 1], edus=SPOKEN)]))
    expect(page.locator("#statement")).to_have_text("After that two.")
    assert words(page, ".edu:has(.badge)") == ["two."]
    page.click("#gist", position={"x": 3, "y": 12})
    seen = []
    for _ in range(3):
        seen.append(" ".join(words(page)))
        page.keyboard.press("ArrowRight")
    assert seen == ["After that two.", "Title After that two.", "Title After that two. A b."]


def test_relations_are_drawn_with_their_meanings(show):
    page = show(viewer.page([STORY]))
    names = ["organization", "attribution", "", "Causal-result", "odd"]
    expect(page.locator(".edu .relation")).to_have_text(names)
    page.hover("text=Causal-result >> visible=true")
    assert words(page, ".edu.part") == ["three", "four"]
    expect(page.locator("#status")).to_contain_text("gives a result of the nucleus")
    page.click("summary")
    expect(page.locator("#meanings dt:visible")).to_have_count(3)


def test_the_address_keeps_the_place(show):
    page = show(viewer.page([STORY, replace(chain(80), id="a&b #é"), STORY]))
    page.keyboard.press("j")
    page.click(".edu >> nth=70")
    assert page.url.endswith("&node=71-71")
    page.reload()
    expect(page.locator("h1")).to_have_text("a&b #é")
    expect(page.locator(".edu.lit").first).to_be_in_viewport()
    page.keyboard.press("j")
    page.reload()
    expect(page.locator("#list button").nth(2)).to_have_attribute("aria-current", "true")
    page.go_back()
    expect(page.locator(".edu.lit")).to_have_count(1)
    page.go_back()
    expect(page.locator("h1")).to_have_text("story")


def test_each_kind_of_difference_is_marked_and_reached_by_a_key(show):
    names = [["span", "organization"], ["span", "joint"], ["span", "x"], ["span", "ODD"]]
    gold = tree("(NS title (NS one (NS two (NS three four))))", "story", relations=names)
    page = show(viewer.page([STORY, tree("a", "alone")], [gold]))
    marks = "all => all.map(n => n.parentNode.dataset.span + ' ' + n.classList[2])"
    assert page.locator(".node .differs").evaluate_all(marks) == [
        *("0-5 nuclearity", "1-5 relation", "1-3 span"),
        *("0-5 nuclearity", "1-5 relation", "2-5 span"),
    ]
    expect(page.locator("#facts")).to_contain_text("span F1 75.0 · nuclearity F1 50.0")
    visited = []
    for key in "nnnnnp":
        page.keyboard.press(key)
        visited.append(page.url.rpartition("&")[2])
    assert visited == ["node=1-5", "node=2-5", "node=2-3", "gold=3-5", "node=1-5", "gold=3-5"]
    page.click('svg:not(.mirrored) [data-span="1-5"]')
    assert page.inner_text("#status").splitlines()[1:] == [
        "Predicted: 2–3 nucleus, 4–5 satellite (Causal-result)",
        "Gold: 2 nucleus, 3–5 satellite (joint)",
    ]
    page.keyboard.press("j")
    expect(page.locator("#facts")).to_contain_text("no gold tree")


def test_a_folded_gold_node_stands_on_a_row_of_its_own_text(show):
    gold = tree("(NS (SN title one) (NS two (NS three four)))", "story")
    page = show(viewer.page([STORY], [gold]))
    page.click('svg:not(.mirrored) [data-span="1-3"]')  # hides "one", the head of gold's 0-2
    node, row = (page.locator(n).bounding_box() for n in ('[data-span="0-2"]', ".edu >> nth=0"))
    assert row["y"] < node["y"] + node["height"] / 2 < row["y"] + row["height"]


def test_on_paper_every_row_stays_beside_its_branch(show):
    page = show(viewer.page([chain(90)]))
    assert len(re.findall(rb"/Type /Page\b", page.pdf())) > 2
    assert page.locator(".strips").count() == 0
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    assert len(words(page, ".strips .edu:visible")) == 90
    assert max(page.locator(".strips .panel").evaluate_all(f"all => all.map({MISALIGNMENT})")) < 2


def test_long_satellite_lines_are_dashed_even_where_they_overlap(show):
    wide = replace(chain(60), spans=[(0, 60)], nuclearity=["N" + "S" * 59])
    page = show(viewer.page([wide]))
    x, y = centre(page, ".node")
    strip = {"x": round(x), "y": round(y) + 100, "width": 1, "height": 320}
    pixels = Image.open(io.BytesIO(page.screenshot(clip=strip))).convert("L").tobytes()
    assert 0.35 < sum(level > 250 for level in pixels) / len(pixels) < 0.65


def test_lines_and_text_meet_wcags_contrast(show):
    page = show(viewer.page([STORY]))

    def luminance(selector, property):
        colour = page.locator(selector).first.evaluate(f"e => getComputedStyle(e).{property}")
        levels = [int(number) / 255 for number in re.findall(r"\d+", colour)[:3]]
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in levels]
        return 0.05 + sum(w * c for w, c in zip((0.2126, 0.7152, 0.0722), linear, strict=True))

    page.hover('[data-span="1-3"]')
    for scheme in "light", "dark":
        page.emulate_media(color_scheme=scheme)
        paper = luminance("main", "backgroundColor")
        lines = [(f".panel .branch.{kind}", "stroke", 3) for kind in ("S", "N", "lit")]
        texts = [
            (name, "color", 4.5) for name in (".number", ".satellite .words", ".edu .relation")
        ]
        for selector, property, least in lines + texts:
            ratio = luminance(selector, property) / paper
            assert max(ratio, 1 / ratio) >= least, (scheme, selector)
