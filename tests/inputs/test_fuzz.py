"""Seeded fuzzing of the code that reads pages, feeds and exports. No input makes it raise."""

import re

import pytest

from rayem.core.document import Record
from rayem.core.errors import Rejection
from tests.inputs import exports, files
from tests.inputs.exports import EXPORTS
from tests.inputs.test_accounting import WORD, Writer, feed

ROUNDS = 25
TAGS = "div div div section p p p aside article main ul li table td h1 h2 a span figure blockquote"
TAGS += " form button dialog pre footer br"
CLASSES = [
    "",
    "a",
    "a",
    "b",
    "b",
    "paywall",
    "cookie-banner",
    "related",
    "ad",
    "comment",
    "caption",
]
PHRASES = ["We use cookies, and you may refuse them at any time.", "Subscribe now for your news."]
SPLINTERS = [
    *"<>&{}\\\n\0|:'",
    "</",
    "]]>",
    "<![CDATA[",
    "<!--",
    "\\u",
    "\\'",
    "\\bin",
    "&#x",
    "//[",
]
SPLINTERS += ["\nBody\n", "\nEnd of Document\n", "\x0c", "\u2028", "\\uc", "\\u99999999", "<item>"]


def random_page(w, depth=0):
    parts = []
    for _ in range(w.rng.randint(1, 5)):
        if depth == 3 or w.rng.random() < 0.3:
            parts.append(w.rng.choice([w.words(1, 3), w.words(20, 60), *PHRASES]))
        else:
            tag, mark = w.rng.choice(TAGS.split()), w.rng.choice(CLASSES)
            parts.append(f"<{tag} class='{mark}'>{random_page(w, depth + 1)}</{tag}>")
    return " ".join(parts)


def damaged(data, rng):
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(data))
        end = start + rng.choice([0, 1, 9, 200])
        new = rng.choice(
            [b"", data[start:end] * 2, rng.randbytes(1), rng.choice(SPLINTERS).encode()]
        )
        data = data[:start] + new + data[end:]
    return data


def check(found):
    assert found
    for item in found:
        if isinstance(item, Record):
            f"{item.id} {item.title} {item.text} {item.columns}".encode()
        elif isinstance(item, Rejection):
            assert not re.search("cannot be extracted|not enough values|NoneType", item.reason)


def test_a_page_of_any_shape():
    for seed in range(4 * ROUNDS):
        check(files.articles(f"<html><body>{random_page(Writer(seed))}</body></html>", "a.html"))


def test_blocks_of_any_classes_stay_whole_and_in_order():
    for seed in range(2 * ROUNDS):
        w = Writer(seed)
        marks = w.rng.choices("abc", k=w.rng.randint(2, 9))
        body = "".join(f"<div class='{mark}'><p>{w.words(5, 30)}.</p></div>" for mark in marks)
        [found] = files.articles(f"<html><body><article>{body}</article></body></html>", "a.html")
        assert WORD.findall(found.text) == WORD.findall(body), marks


@pytest.mark.parametrize("name", [*EXPORTS, "a.rss", "a.html"])
def test_a_damaged_file(name):
    w = Writer(name)
    others = {"a.rss": lambda s: feed(s, w).encode(), "a.html": lambda s: files.page().encode()}
    data = (EXPORTS | others)[name](w.stories())
    for _ in range(ROUNDS):
        check(files.articles(damaged(data, w.rng), name))


def test_damage_inside_a_docx(monkeypatch):
    w = Writer(0)

    def zipped(parts):
        name = w.rng.choice(list(parts))
        return files.zipped(parts | {name: damaged(parts[name].encode(), w.rng)})

    monkeypatch.setattr(exports, "zipped", zipped)
    for _ in range(2 * ROUNDS):
        check(files.read(EXPORTS["uni.DOCX"](w.stories(1)), "a.docx"))
