"""RSS and Atom, as sites really write them."""

# ruff: noqa: E501

import io

import pytest

from rayem.core.errors import FailedFile, Skipped
from rayem.inputs.records import read_records
from rayem.options import InputOptions
from tests.inputs.files import read, rss

ATOM = 'xmlns="http://www.w3.org/2005/Atom"'
NEXT = "<description>Next.</description>"


FLAWED = [
    ("<description>R&D at AT&T & Co&nbsp;&mdash; up</description>", "R&D at AT&T & Co — up"),
    ("<description>Shut\x0bto\x01 all &#11;&#99999999;</description>", "Shut to all \ufffd"),
    ("<description>If r&lt;g, a&lt;b and c&gt;d.</description>", "If r<g, a<b and c>d."),
    ("<description>If r<g and 1 < 2, sell <ACME>.</description>", "If r<g and 1 < 2, sell <ACME>."),
    ("<description>One<br>two<p class=a>R&amp;D</description>", "One\n\ntwo\n\nR&D"),
    ("<description><![CDATA[A & B end an </item>.]]></description>", "A & B end an ."),
    ("<description>Tease</description><yandex:full-text><p>One</p><p>Two</p></yandex:full-text>", "One\n\nTwo"),
    ("<description>Text.</description><content:encoded>&lt;img src='a'&gt;</content:encoded>", "Text."),
    ("<x:list><x:item>a</x:item></x:list><item xmlns='urn:y'/><description>Text.</description>", "Text."),
    ("<media:description>A long caption.</media:description><description>Text.</description>", "Text."),
]  # fmt: skip


@pytest.mark.parametrize(("fields", "text"), FLAWED, ids=range(len(FLAWED)))
def test_a_flaw_costs_no_word_and_no_item(fields, text):
    assert [record.text for record in read(rss([fields, NEXT]), "a.rss")] == [text, "Next."]


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", "cp1251"])
def test_a_feed_in_any_encoding(codec):
    item = "<link>http://a.ru/?a=1&copy=2</link><description>Порт открыт</description>"
    [found] = read(
        f'\n<?xml version="1.0" encoding="windows-1251"?>{rss([item])}'.encode(codec), "a"
    )
    assert (found.text, found.id) == ("Порт открыт", "http://a.ru/?a=1&copy=2")


def test_atom_as_its_standard_has_it():
    entries = """<entry xml:base="2024/"><link rel="self" href="x"/><link href="a"/>
<published>2024-03-01T23:30:00-05:00</published><summary>Use &lt;b&gt; &amp;amp;</summary>
<content type="image/png">iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJ</content></entry>
<entry><author><name>Bo</name><email>bo@example.org</email></author><author><name>Cy</name></author>
<content type="xhtml"><h:div xmlns:h="http://www.w3.org/1999/xhtml"><h:p>One</h:p><h:p>Two</h:p>
</h:div></content></entry><entry><content src="a.html" type="text/html"/></entry>"""
    feed = f'<feed {ATOM} xml:base="https://example.org/"><author><name>Ann</name></author>'
    first, second, linked = read(f"{feed}{entries}</feed>", "a.xml", keep_columns="author")
    assert (first.text, second.text) == ("Use <b> &amp;", "One\n\nTwo")
    assert (first.id, first.columns["published"]) == ("https://example.org/2024/a", "2024-03-01")
    assert (first.columns["author"], second.columns["author"]) == ("Ann", "Bo; Cy")
    assert linked == Skipped("item without a text")
    [alone] = read(f"<entry {ATOM}><id>7</id><content>Text.</content></entry>", "a.xml")
    assert (alone.id, alone.text) == ("7", "Text.")


def test_a_feed_fetches_and_expands_no_entity(tmp_path):
    (tmp_path / "secret").write_text("secret")
    head = f'<!DOCTYPE rss [<!ENTITY x SYSTEM "file://{tmp_path}/secret">]>'
    refused, kept = read(head + rss(["<description>&x;</description>", NEXT]), "a.rss")
    assert (refused.reason, kept.text) == ("rayem resolves no entities; write out &x;", "Next.")


def test_a_feed_that_is_cut_or_misnested_keeps_its_first_items_and_fails():
    whole = rss([NEXT, "<description>Two.</description>"])
    start = whole.index("</item>") + len("</item>")
    broken = [whole.replace("Two.</description>", "Two."), whole * 2]
    for text in [*(whole[:size] for size in range(start, len(whole))), *broken]:
        first, *_, failure = read(text, "a.rss")
        assert (first.text, type(failure)) == ("Next.", FailedFile), text


def test_a_feed_is_streamed():
    stream = io.BytesIO(rss([NEXT] * 50_000).encode())
    assert next(read_records(stream, "a.rss", "a.rss", InputOptions())).text == "Next."
    assert stream.tell() < 300_000
