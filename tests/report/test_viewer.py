import pytest
from playwright.sync_api import expect

from rayem.core.document import Edu
from rayem.core.tree import Tree
from rayem.report import viewer
from rayem.report.page_data import describe
from tests.report.person import words
from tests.trees import chain, tree

pytestmark = pytest.mark.slow

STORY = tree("(SN title (NS (SN one two) (NN three four)))", "story", sentences=[0, 1, 3])
MARKUP = '</script><b id="made">&amp; {{ 1 }}</b><!--'
MARKED = Tree(MARKUP, "", [Edu(MARKUP), Edu("x")], [(0, 2)], relations=[[MARKUP, MARKUP]])


def test_pointing_lights_and_clicking_folds(show):
    page = show(viewer.page([STORY]))
    assert page.locator(".panel .branch.S").count() == 3
    page.hover('[data-span="1-3"]')
    assert words(page, ".edu.lit") == ["one", "two"]
    page.click('[data-span="1-5"]')
    assert words(page) == ["title", "two"]
    expect(page.locator(".more:visible")).to_have_text("+3")
    page.click(".more:visible")
    assert len(words(page)) == 5
    page.click('[data-unit="sentence"]')
    assert words(page) == ["title", "two", "three"]


def test_the_keyboard_reaches_everything(show):
    page = show(viewer.page([STORY, tree("(NS Hafen zu)", "b"), tree("(NS port closed)", "c")]))
    for key in "ArrowDown", "ArrowDown", "ArrowDown", "ArrowRight":
        page.keyboard.press(key)
    assert words(page, ".edu.lit") == ["one", "two"]
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("Enter")
    assert words(page) == ["title", "two"]
    page.keyboard.press("j")
    expect(page.locator("h1")).to_have_text("b")
    page.keyboard.type("/PORT clo")
    expect(page.locator("#count")).to_have_text("1 of 1 match in 1 document")
    assert words(page) == ["port", "closed"]


def test_gold_with_other_edus_has_its_own_text(show):
    page = show(viewer.page([STORY], [tree("(SN title (NS one_two three_four))", "story")]))
    assert words(page)[5:] == ["title", "one two", "three four"]
    assert page.locator(".node .differs").count() == 2


def test_right_to_left_text_has_its_tree_on_the_right(show):
    page = show(viewer.page([tree("(NS أغلق_الميناء بسبب_العاصفة)")]))
    root, text = (page.locator(name).bounding_box() for name in (".node", ".text"))
    assert root["x"] > text["x"] + text["width"]


def test_light_and_dark(show):
    page = show(viewer.page([STORY]))

    def brightness():
        colour = page.evaluate("getComputedStyle(document.querySelector('main')).backgroundColor")
        return int(colour[4:].split(",")[0])

    assert brightness() > 200
    page.emulate_media(color_scheme="dark")
    assert brightness() < 50
    page.keyboard.press("t")
    assert brightness() > 200


def test_long_and_deep_trees_leave_the_text_readable(show):
    page = show(viewer.page([chain(300), chain(1501, "left")], [chain(300, "left")]))
    assert page.locator(".text").bounding_box()["width"] > 550
    assert page.evaluate("stage.scrollWidth <= stage.clientWidth")
    node, row = (
        page.locator(n).first.bounding_box() for n in ('[data-span="298-300"]', ".edu >> nth=298")
    )
    assert row["y"] < node["y"] + node["height"] / 2 < row["y"] + row["height"]
    page.keyboard.press("j")
    expect(page.locator("#facts")).to_contain_text("1,501 EDUs")


def test_markup_shows_as_typed(show):
    page = show(viewer.page([MARKED], note=MARKUP))
    page.hover(".node")
    for place in (
        "h1",
        "#list .id",
        "#note",
        "#status",
        ".words >> nth=0",
        ".edu .relation >> nth=1",
    ):
        expect(page.locator(place)).to_contain_text(MARKUP)
    assert page.locator("#made").count() == 0


def test_a_notebook_shows_the_fragment(show):
    frame = show(viewer.fragment(MARKED)).frame_locator("iframe")
    expect(frame.locator(".words")).to_have_text([MARKUP, "x"])
    expect(frame.locator(".legend bdi")).to_have_text(MARKUP)


def test_as_many_edus_cut_elsewhere_are_compared_by_their_text():
    shown = describe(tree("(NS a (NS b_c d))"), tree("(NS a_b (NS c d))"))
    assert (shown["gold"]["sameEdus"], shown["differs"]) == (False, [[], ["span"]])
    assert shown["f1"] == {"span": 50, "nuclearity": 50}
