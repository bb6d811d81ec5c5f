"""No model or rule ends an EDU inside a name. The names here are in braces."""

import re

import numpy as np
import pytest

import rayem
from rayem.core.document import Record
from rayem.core.table import to_table
from rayem.options import InputOptions
from rayem.text.cutting import open_batch
from rayem.text.preparer import Article, Preparer


@pytest.mark.parametrize(
    "language, marked",
    [
        ("en", '"It is safe," {Ms. Clark} said to {Dr. He} and {Mr. van der Meer}.'),
        ("en", "It pleased {Sen. Ann Roe}, {J. K. Poe} and {Theresa May} at {Roe & Poe}."),
        ("en", "He told Reuters Roe had left, and said Monday Poe had too."),
        ("en", "When I got to Paris I left."),
        ("de", "Sie sei sicher, sagte {Frau Dr. Ute von Arx} gestern."),
        ("ru", "Так сказал вчера {В. И. Петров} о мосте."),
    ],
)
def test_a_model_that_cuts_wherever_it_may_leaves_names_whole(language, marked):
    text = re.sub("[{}]", "", marked)
    article = Article(Record("a", "a", text), language)
    [document] = Preparer(InputOptions(annotator="rules")).prepare([article]).documents.values()
    batch = open_batch(to_table([document])).cut(np.ones(len(document.words), bool))
    starts = [document.starts[k] for k in batch.edu_tokens[:-1]]
    pieces = [text[a:b].strip() for a, b in zip(starts, [*starts[1:], None], strict=True)]
    assert [piece for piece in pieces if " " in piece] == re.findall("{(.*?)}", marked)


def test_the_default_model_gives_a_speaker_with_the_title():
    texts = [
        f'"We will not give up on the bridge," Ms. {name} said.' for name in ("Clark", "Oyelaran")
    ]
    for tree in rayem.load(lang="en").parse_many(texts):
        assert [edu.text[:4] for edu in tree.edus] == ['"We ', "Ms. "]
