"""Searching, key by key."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from rayem.core.document import Edu
from rayem.report import viewer
from tests.report.person import centre, in_sight, press, words
from tests.trees import chain, tree

pytestmark = pytest.mark.slow


def long_story():
    """Sixty EDUs in thirty sentences. Two satellites mention a harbour."""
    spans = [span for k in range(0, 58, 2) for span in ((k, 60), (k, k + 2))] + [(58, 60)]
    story = replace(chain(60), spans=spans, sentences=[*range(0, 60, 2)], paragraphs=[0, 30])
    story.edus[41], story.edus[45] = Edu("the harbour froze"), Edu("a harbour thawed")
    return story


def test_a_phrase_is_found_whatever_its_case_accents_and_spacing(show):
    texts = "The Cafe\u0301’s door", "does n't shut (a+b).", "下雨，", "所以", "يك كتاب", "۱۲"
    page = show(viewer.page([tree("a"), replace(chain(6), edus=list(map(Edu, texts)))]))
    for query, marked in [
        ("doordoes", []),
        ("door  DOESN'T", ["door", "does n't"]),
        ("(a+b", ["(a+b"]),
        ("雨，所", ["雨，", "所"]),
        ("cafe's", ["Cafe\u0301’s"]),
        ("یک کتاب 12", ["يك كتاب", "۱۲"]),
        ("", []),
    ]:
        page.fill("#search", query)
        assert page.locator("mark").all_text_contents() == marked
    assert words(page) == list(texts)


def test_matches_are_counted_and_no_fold_hides_one_or_scrolls_it_away(show):
    page = show(viewer.page([long_story(), tree("(NS harbour dues)", "b"), tree("c", "c")]))
    page.keyboard.type("/harb\n")
    expect(page.locator("#count")).to_have_text("2 of 3 matches in 2 documents")
    page.mouse.wheel(0, -200)
    page.click('[data-span="40-60"]')
    assert words(page)[40:] == ["unit 40", "the harbour froze", "a harbour thawed"]
    for unit in "edu", "sentence", "paragraph", "edu":
        page.click(f'[data-unit="{unit}"]')
        assert page.locator("mark:visible").count() == 2 and in_sight(page, "mark.current")
    page.click("#gist", position={"x": 3, "y": 12})
    assert len(words(page)) == 4 and in_sight(page, "mark.current")
    page.click("#later")
    expect(page.locator("h1")).to_have_text("b")
    page.press("#search", "Shift+Enter")
    expect(page.locator(".edu:has(mark.current) .number")).to_have_text("46")


def test_a_word_with_no_match_leaves_the_folds_and_the_place(show):
    page = show(viewer.page([long_story(), tree("(NS hazel nut)", "b")]))
    press(page, "2")
    page.click(".words:text-is('unit 24')")
    page.locator(".words:text-is('unit 58')").scroll_into_view_if_needed()

    def seen():
        return words(page), words(page, ".edu.lit"), centre(page, ".edu.lit"), page.url

    before = seen()
    page.keyboard.type("/haz")
    expect(page.locator("h1")).to_have_text("b")
    page.keyboard.type("y")
    expect(page.locator("#count")).to_have_text("No match")
    assert seen() == before
    press(page, "Backspace " * 4)
    assert seen() == before


def test_a_link_to_a_document_that_is_not_there_says_so(show):
    page = show(viewer.page([tree("a")]))
    page.evaluate("location.hash = '#doc=<b>lost'")
    assert "no document “<b>lost”" in page.locator("#missing:visible").inner_text()
