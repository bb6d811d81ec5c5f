"""The viewer's aids to reading: main statement, relations, search, address, gold, paper, phones."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from rayem.core.document import Edu
from rayem.report import viewer
from tests.trees import chain, tree

pytestmark = pytest.mark.slow

NAMES = [["organization", "span"], ["span", "Causal-result"], ["attribution", "span"]]
STORY = tree(
    "(SN title (NS (SN one two) (NS three four)))", "story", relations=[*NAMES, ["span", "odd"]]
)
SPOKEN = [Edu(text) for text in ("Title", "He says", "two.", "A", "b.")]
# How far each visible EDU's first line is from the end of the branch that leads to it.
MISALIGNMENT = """panel => {
  const rows = [...panel.querySelectorAll(".edu:not([hidden]) .body")];
  const tips = [...panel.querySelectorAll(".branch")].map((path) =>
    path.getPointAtLength(path.getTotalLength()).matrixTransform(path.getScreenCTM()).y);
  return Math.max(...rows.map((row) =>
    Math.min(...tips.map((y) => Math.abs(y - row.getBoundingClientRect().top - 12)))));
}"""


def words(page, rows=".edu:visible"):
    return page.locator(f"{rows} .words").all_text_contents()


def test_the_main_statement_and_the_way_from_the_gist_to_the_text(show):
    page = show(viewer.page([replace(STORY, sentences=[0, 1, 3], paragraphs=[0, 1], edus=SPOKEN)]))
    expect(page.locator("#statement")).to_have_text("He says two.")
    assert words(page, ".edu:has(.badge)") == ["two."]
    seen = []
    for step in range(4):
        page.locator("#gist").fill(str(step))
        seen.append(" ".join(words(page)))
    assert seen == ["He says two.", *(f"Title He says two.{end}" for end in ("", " A", " A b."))]


def test_relations_are_drawn_with_their_meanings(show):
    page = show(viewer.page([STORY]))
    names = ["organization", "attribution", "", "Causal-result", "odd"]
    expect(page.locator(".edu .relation")).to_have_text(names)
    page.hover("text=Causal-result >> visible=true")
    assert words(page, ".edu.lit") == ["three", "four"]
    expect(page.locator("#status")).to_contain_text("gives a result of the nucleus")
    page.click("summary")
    expect(page.locator("#meanings dt:visible")).to_have_count(3)


def test_search_marks_and_reaches_its_matches(show):
    long = chain(80)
    long.edus[70:72] = Edu("The Cafe\u0301’s door"), Edu("was shut (a+b).")
    chinese = replace(tree("(NS a b)", "zh"), edus=[Edu("下雨，"), Edu("所以 café's")])
    page = show(viewer.page([STORY, long, chinese]))
    for query, marked in [
        ("doorwas", []),
        ("door  WAS", ["door", "was"]),
        ("(a+b", ["(a+b"]),
        ("雨，所", ["雨，", "所"]),
        ("cafe's", ["café's"]),
    ]:
        page.fill("#search", query)
        assert page.locator("mark").all_text_contents() == marked
    page.press("#search", "Enter")
    expect(page.locator("mark.current")).to_have_text("Cafe\u0301’s")
    expect(page.locator("mark.current")).to_be_in_viewport()
    page.locator("#gist").fill("0")
    page.fill("#search", "shut")
    expect(page.locator("mark")).to_be_in_viewport()
    page.fill("#search", "")
    assert page.locator("mark").count() == 0 and words(page, ".edu")[71] == "was shut (a+b)."


def test_the_address_keeps_the_place(show):
    page = show(viewer.page([STORY, replace(chain(80), id="a&b #é"), STORY]))
    page.keyboard.press("j")
    page.click(".edu >> nth=70")
    assert page.url.endswith("&node=71-80")
    page.reload()
    expect(page.locator("h1")).to_have_text("a&b #é")
    expect(page.locator(".edu.lit").first).to_be_in_viewport()
    page.keyboard.press("j")
    page.reload()
    expect(page.locator("#list button").nth(2)).to_have_attribute("aria-current", "true")
    page.go_back()
    expect(page.locator(".edu.lit")).to_have_count(10)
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


def test_a_phone_upright_and_on_its_side(show):
    page = show(viewer.page([STORY, chain(9)], [STORY]))
    for width, height in (360, 740), (740, 360):
        page.set_viewport_size({"width": width, "height": height})
        page.reload()
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        expect(page.locator(".edu >> nth=1")).to_be_in_viewport()
        assert page.locator(".panel").evaluate(MISALIGNMENT) < 2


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
