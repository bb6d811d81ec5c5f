"""Each word of a file is in a document or a column, or is counted as left out by a named rule.

The generated words are all different, so each can be followed. A layout's own words, such as its
labels, may be counted too.
"""

import csv
import io
import json
import random
import re
from html import escape
from itertools import count

import pytest

from rayem.core.document import Record
from rayem.inputs import records
from rayem.inputs.table import FORMATS, format_of
from tests.inputs import exports, files
from tests.inputs.exports import EXPORTS, Story

WORD = re.compile(r"w\d+x")
OPENERS = ["Notes", "Copyright holders", "UPDATE:", "Subject:", "Title:", "IN", "r<g", "R&D", "1 <"]


class Writer:
    def __init__(self, seed):
        self.rng, self._numbers = random.Random(seed), count()

    def words(self, least=2, most=5):
        return " ".join(f"w{next(self._numbers)}x" for _ in range(self.rng.randint(least, most)))

    def paragraph(self):
        return f"{self.rng.choice([*OPENERS, *['The'] * 9])} {self.words(12, 30)}."

    def stories(self, most=3):
        def story():
            body = [self.paragraph() for _ in range(self.rng.randint(1, 4))]
            return Story(
                f"A {self.words(5, 7)}", [*body, f"So {self.words(12, 20)}."], self.words(2, 2)
            )

        return [story() for _ in range(self.rng.randint(1, most))]


def html_of(story):
    return "".join(f"<p>{escape(text)}</p>" for text in story.paragraphs)


def rows(stories):
    return [{"title": s.title, "text": "\n\n".join(s.paragraphs), "by": s.byline} for s in stories]


def table(stories, w):
    writer = csv.DictWriter(text := io.StringIO(), ["title", "text", "by"])
    writer.writeheader()
    writer.writerows(rows(stories))
    return f"{w.words()}\n{text.getvalue()}"


def page(story, w):
    parts = [
        f"<div class='{w.rng.choice('ab')}'><p>{escape(t)}</p></div>" for t in story.paragraphs
    ]
    figure = f"<figure><img src='a'><figcaption>{w.words()}</figcaption></figure>"
    parts.insert(w.rng.randrange(len(parts)), figure)
    body = f"<nav><a href='/'>{w.words()}</a></nav><article><h1>{story.title}</h1>{''.join(parts)}"
    return f"<html><body>{body}</article><footer>{w.words()}</footer></body></html>"


def feed(stories, w):
    def item(story):
        tag, other = w.rng.choice(
            [
                ("description", "<content:encoded><figcaption>{}</figcaption></content:encoded>"),
                ("content:encoded", "<description>{}</description>"),
                ("yandex:full-text", "<x:item>{}</x:item>"),
                ("description", "<media:title>{}</media:title>"),
            ]
        )
        text, others = escape(html_of(story)), other.format(w.words())
        return f"<title>{story.title}</title>{others}<{tag}>{text}</{tag}>"

    return (
        files.rss(map(item, stories))
        .replace("Daily Tide", w.words())
        .replace("</channel>", f"<ttl>{w.words()}</ttl></channel>")
    )


def newswire(stories, w):
    def story(s):
        first, *rest = (f"<P>{escape(text)}</P>" for text in s.paragraphs)
        lead = w.rng.choice([f"<LP>{first}</LP><TEXT>", f"<TEXT><LP>{first}</LP>"])
        fields = f"<HL>{s.title}</HL><BYLINE>{s.byline}</BYLINE><SLUG>{w.words()}</SLUG>"
        return f"<DOC>{fields}{lead}{''.join(rest)}</TEXT><TRAILER>{w.words()}</TRAILER></DOC>\n"

    return "".join(map(story, stories))


def tokens(stories, w):
    def document(story):
        words = enumerate(" ".join(story.paragraphs).split(), 1)
        return "# newdoc\n" + "".join(f"{k}\t{word}\t_\t_\t_\t_\t_\t_\t_\t_\n" for k, word in words)

    return "\n".join(map(document, stories))


def tree(stories, w):
    edus = enumerate(map(escape, stories[0].paragraphs), 1)
    body = "".join(f'<segment id="{k}" parent="9" relname="j">{edu}</segment>' for k, edu in edus)
    header = '<header><relations><rel name="j" type="multinuc"/></relations></header>'
    return f'<rst>{header}<body>{body}<group id="9" type="multinuc"/></body></rst>'


def prose(stories, w):
    return "\n\n".join(stories[0].paragraphs)


def crawl(stories, w):
    return b"".join(files.response(page(story, w), k) for k, story in enumerate(stories))


def rtf(stories, w):
    header = f"\\ansi{{\\footer {w.words()}\\par}}".encode()
    return exports.as_rtf(stories[0].paragraphs).replace(b"\\ansi", header)


ONE = {"a.txt": prose, "a.md": prose, "a.edus": prose, "a.rs3": tree, "a.rtf": rtf}
ONE["a.html"] = lambda stories, w: page(stories[0], w)
ONE["a.docx"] = lambda stories, w: exports.as_docx(stories[0].paragraphs)
MANY = {
    "a.jsonl": lambda s, w: files.jsonl(rows([x._replace(paragraphs=[html_of(x)]) for x in s])),
    "a.json": lambda s, w: json.dumps({"query": w.words(), "articles": rows(s)}, indent=1),
    "a.parquet": lambda s, w: files.parquet(rows(s)),
    "a.tar": lambda s, w: files.tar({"a.csv": table(s, w).encode()}),
    "a.zip": lambda s, w: files.zipped({"a.rss": feed(s, w)}),
    "a.wacz": lambda s, w: files.zipped({"a.warc": crawl(s, w)}),
    "a.nitf": lambda s, w: exports.nitf(s),
    "a.csv": table,
    "a.warc": crawl,
    "a.rss": feed,
    "a.sgml": newswire,
    "a.conllu": tokens,
    "a.tok": tokens,
    **{name: lambda s, w, save=save: save(s) for name, save in EXPORTS.items()},
}


def test_every_reader_is_tried():
    tried = {FORMATS[format_of(name)].reader for name in ONE | MANY}
    assert tried == {format.reader for format in FORMATS.values()}


@pytest.mark.parametrize("name", ONE | MANY)
def test_each_word_is_in_a_document_or_a_column_or_is_counted(name, monkeypatch):
    monkeypatch.setattr(records, "_selected", keeping_all(records._selected))
    tabular = name.endswith(("json", "jsonl", "parquet", "csv", "tar"))
    options = {"title_column": "title", "keep_columns": "by"} if tabular else {}
    for seed in range(8):
        writer = Writer(seed)
        stories = writer.stories(1 if name in ONE else 3)
        before = next(writer._numbers)
        found = files.articles((ONE | MANY)[name](stories, writer), name, **options)
        assert [type(item) for item in found] == [Record] * len(stories)
        for story, record in zip(stories, found, strict=True):
            assert WORD.findall(record.text) == WORD.findall(" ".join(story.paragraphs))
        held = set(WORD.findall(" ".join(f"{r.title} {r.text} {r.columns}" for r in found)))
        besides = {f"w{k}x" for k in range(before + 1, next(writer._numbers))} - held
        counted = sum(words for record in found for words in record.left_out.values())
        if name in EXPORTS or name == "a.nitf":
            assert held >= set(WORD.findall(str(stories))) and not besides
        else:
            assert counted == len(besides), seed


def keeping_all(selected):
    """A tree keeps only the columns that are asked for, and here each one is."""

    def keep(record, *arguments):
        own = dict(record.columns)
        record = selected(record, *arguments)
        record.columns |= own
        return record

    return keep


@pytest.mark.parametrize("name", [name for name in EXPORTS if not name.lower().endswith("docx")])
def test_a_word_put_anywhere_in_an_export_is_accounted_for(name, monkeypatch):
    """Beside each of a layout's own words in turn, since those are what a reader drops."""
    monkeypatch.setattr(records, "_selected", keeping_all(records._selected))
    text = EXPORTS[name](Writer(0).stories(1)).decode()

    def counted(found):
        return sum(words for record in found for words in record.left_out.values())

    before = counted(files.read(text, name))
    places = [
        gap.start() for gap in re.finditer(r"(?<=[a-z]) (?=[A-Z][^<>{}]*(?:[<}]|$))", text, re.M)
    ]
    for place in places:
        found = files.read(f"{text[:place]} w999x{text[place:]}", name)
        if all(isinstance(item, Record) for item in found):  # Otherwise the job says so.
            assert "w999x" in str(found) or counted(found) > before, text[place - 20 : place + 20]
