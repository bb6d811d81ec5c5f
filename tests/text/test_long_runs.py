"""A long run of one character costs about as much memory as its text."""

import tracemalloc

import pytest

from rayem.core.document import Record
from rayem.core.errors import BadDocumentError
from rayem.core.text import composed
from rayem.options import InputOptions
from rayem.text.rules import Rules
from rayem.text.source import RawText


@pytest.mark.parametrize("run", [" ", "\n", "\r\n", "&nbsp;", "é", "\u0301", "1,"], ids=ascii)
def test_memory_grows_with_the_text_alone(run):
    text = "The mill closed. It" + run * (100_000 // len(run)) + " opened again."
    tracemalloc.start()
    clean = RawText.of(Record("a", "a", text), InputOptions()).clean
    [found] = Rules("en").tokenize([clean.text])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (found.words[-2], peak < 20 * len(text)) == ("again", True)


def test_no_long_run_of_marks_is_sorted():
    assert len(composed("a" + "\u0301\u0323" * 1000)) == 30


@pytest.mark.slow
def test_a_text_of_millions_of_tokens_is_refused_before_its_layout():
    with pytest.raises(BadDocumentError, match="more than 2,500,000 words and marks"):
        RawText.of(Record("a", "a", "a\n" * 2_600_000), InputOptions())
