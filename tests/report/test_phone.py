"""The viewer under a finger."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from rayem.report import viewer
from tests.report import person
from tests.report.person import MISALIGNMENT, PHONE, centre, in_sight, words
from tests.trees import chain

pytestmark = pytest.mark.slow


def named(tree, name):
    return replace(tree, relations=[["span", name]] * len(tree.spans))


@pytest.mark.parametrize("width, height", [(360, 640), (740, 360)])
def test_the_tools_stay_at_hand_while_they_move_the_tree(show, width, height):
    trees = [named(chain(40), "elaboration-additional")], [named(chain(40), "context-background")]
    page = show(viewer.page(*trees), PHONE | {"viewport": {"width": width, "height": height}})
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator(".panel").evaluate(MISALIGNMENT) < 2
    button = centre(page, "#next")
    for _ in range(12):
        page.touchscreen.tap(*button)
    expect(page.locator("#status")).to_contain_text("Gold: 12 nucleus, 13–40 satellite (context-b")
    assert in_sight(page, "#status") and in_sight(page, ".edu.lit .words")
    page.tap("#search")
    page.keyboard.type("unit 30")
    assert in_sight(page, "mark.current") and in_sight(page, "#count")
    assert centre(page, "mark.current")[1] < height / 2  # A keyboard covers the lower half.


def test_a_tap_on_one_of_many_close_marks_takes_that_one(show):
    page = show(viewer.page([chain(14, "left")], [chain(14)]), PHONE)
    for end in 3, 7, 12:
        page.touchscreen.tap(*centre(page, f'[data-span="0-{end}"] .joint'))
        expect(page.locator(".more:visible")).to_have_text(f"+{end - 1}")
        page.tap(".more:visible")
        assert len(words(page)) == 14


def test_from_a_tap_to_the_saved_file(show, tmp_path):
    page = person.without_save_dialog(show(viewer.page([chain(4)]), PHONE))
    for target in "#edit", ".words >> nth=3", "#relation", "#options >> text=mode-means", "#move":
        page.tap(target)
    for target in ".words >> nth=2", "#wider", "#wider", "#move":
        page.tap(target)
    assert in_sight(page, "#unsaved") and in_sight(page, "#export")
    _, (saved,) = person.downloaded(page, lambda: page.tap("#save"), tmp_path)
    assert saved.spans == [(0, 4), (1, 4), (1, 3)]
    assert saved.relations == [["span", ""], ["span", "mode-means"], ["span", ""]]
