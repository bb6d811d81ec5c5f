"""Nexis, Reuters, feeds, web archives and scraped tables, as people have them."""

# ruff: noqa: E501

import html
from itertools import pairwise

import pytest

import rayem
from rayem.core.errors import FailedFile, RayemError, Rejection
from rayem.inputs import markup
from rayem.inputs.web import furniture
from rayem.inputs.web.plain_body import plain_body
from tests.inputs.files import STORY, articles, jsonl, page, read, response, zipped

SECOND = "The council will pay for two more dredgers, which are to start work in the spring."
NEXIS = f"""Download Request: Selected Items

                1 of 1 DOCUMENTS

                 The Daily Tide

          March 3, 2014 Monday 9:15 AM GMT

Harbour reopens

BYLINE: A Reporter

LENGTH: 44 words

{STORY}

UPDATE: {SECOND}

LOAD-DATE: March 4, 2014

LANGUAGE: ENGLISH

          Copyright 2014 The Daily Tide
"""
NEXIS_UNI = f"""Harbour reopens
The Daily Tide
March 3, 2014 Monday

Copyright 2014 The Daily Tide
Length:\xa044\xa0words
Byline:\xa0A Reporter
Body

{STORY}

{SECOND}

Load-Date:\xa0March 4, 2014

End of Document
"""
BODY = f"<p>{STORY}</p><p>{SECOND}</p>"
RSS = f"""
<?xml version="1.0"?><rss xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel><item>
<title>Harbour reopens</title><link>https://www.example.org/1</link><description>Teaser</description>
<pubDate>Mon, 03 Mar 2014 09:15:00 GMT</pubDate><content:encoded><![CDATA[{BODY}]]></content:encoded>
</item></channel></rss>"""
ATOM = f"""<feed xmlns="http://www.w3.org/2005/Atom"><entry><title>Harbour reopens</title>
<link href="https://example.org/1"/><published>2014-03-03T09:15:00Z</published>
<content type="html">{html.escape(BODY)}</content></entry></feed>"""
REUTERS = f"""<!DOCTYPE lewis SYSTEM "lewis.dtd"><REUTERS NEWID="7"><UNKNOWN>&#5;f07 code</UNKNOWN>
<TEXT>&#2;<TITLE>Harbour reopens</TITLE><DATELINE>LOWMARKET - </DATELINE><BODY>{STORY}
    {SECOND}
 Reuter
&#3;</BODY></TEXT></REUTERS>"""
WIKI = f'<doc id="1" url="u" title="Harbour reopens">\nHarbour reopens\n\n{STORY}\n{SECOND}\n</doc>'
DATED = '<meta property="article:published_time" content="2014-03-03T09:15:00Z">'


def web(body):
    return f"<html><head>{DATED}<title>Harbour reopens</title></head><body>{body}</body></html>"


FURNISHED = web(
    f"""<article><h1>Harbour reopens</h1><p class="byline">By Ann Roe</p>
<div class="text"><p>{STORY}</p><figure><figcaption>Boats wait off the pier.</figcaption></figure>
<p>Share this article</p></div><div class="ad">Advertisement</div>
<div class="text"><p>{SECOND}</p><p>Sign up for our morning newsletter to learn more.</p></div>
<ul class="related-stories"><li>Storm closes harbour for the whole winter</li></ul></article>"""
)
FILES = {
    "nexis.txt": NEXIS.replace("UPDATE: ", ""),
    "uni.txt": NEXIS_UNI,
    "feed.xml": RSS,
    "feed.atom": ATOM,
    "reut2.sgm": REUTERS,
    "wiki.sgml": WIKI,
    "page.html": FURNISHED,
}


def parsed(tmp_path, name, data, **options):
    (tmp_path / name).write_bytes(data)
    rayem.parse(tmp_path / name, tmp_path / "out", workers=0, **options)
    return list(rayem.read_trees(tmp_path / "out"))


def paragraphs(tree):
    edges = [*tree.paragraphs, len(tree.edus)]
    return [tree.prose.text(*span) for span in pairwise(edges)]


@pytest.mark.parametrize("windows", [False, True])
@pytest.mark.parametrize("name", FILES)
def test_each_kind_gives_the_title_and_the_paragraphs(tmp_path, name, windows):
    text = FILES[name]
    data = text.replace("\n", "\r\n").encode("utf-8-sig") if windows else text.encode()
    [tree] = parsed(tmp_path, name, data)
    assert paragraphs(tree) == ["Harbour reopens", STORY, SECOND]
    if not name.endswith(("sgm", "sgml")):
        assert (tree.columns["published"], tree.columns["title"]) == (
            "2014-03-03",
            "Harbour reopens",
        )


def test_nexis_fields_are_columns_and_a_paragraph_that_looks_like_one_stays(tmp_path):
    [tree] = parsed(tmp_path, "a.txt", NEXIS.encode(), keep_columns="byline,load_date")
    assert paragraphs(tree)[2] == f"UPDATE: {SECOND}"
    kept = [tree.columns[name] for name in ("site", "byline", "load_date")]
    assert kept == ["The Daily Tide", "A Reporter", "March 4, 2014"]


@pytest.mark.parametrize("name", ["nexis.txt", "uni.txt", "feed.xml", "feed.atom", "reut2.sgm"])
def test_a_file_that_is_cut_short_fails(name):
    assert isinstance(read(FILES[name].partition("dredgers")[0], name)[-1], FailedFile)


def test_a_page_of_a_browsers_archive_can_be_traced_and_chosen_by_its_date(tmp_path):
    crawl = response(FURNISHED, 1) + response(page(), 2)
    data = zipped({"archive/a.warc": crawl, "pages/pages.jsonl": b"{}", "datapackage.json": b"{}"})
    [tree] = parsed(tmp_path, "a.wacz", data, where=["published<2015", "site=example.org"])
    assert tree.columns == {
        "url": "https://example.org/1",
        "date": "2024-05-11T08:00:00Z",
        "published": "2014-03-03",
        "title": "Harbour reopens",
        "site": "example.org",
    }


def test_menus_go_and_the_short_blocks_beside_a_long_paragraph_stay():
    long = " ".join(f"The harbour wall leaned a little more on day {k}." for k in range(20))
    blocks = [long, "Nobody came.", "It fell at last, and the council met at once."]
    menu = "".join(f'<a href="/{k}">Section number {k} of this site</a> ' for k in range(9))
    parts = "".join(f"<div class='b{k}'><p>{text}</p></div>" for k, text in enumerate(blocks))
    data = f"<html><body><div>{menu}</div><main>{parts}</main></body></html>"
    root = markup.parse(data)
    furniture.tidy(root)
    assert root.text_content() == "".join(blocks)


@pytest.mark.parametrize(
    ("around", "sure"),
    [
        ("<div>{}</div><p>Contact us.</p>", True),
        ("<p>LONG</p><div>{}</div>", False),
        ("<div>{}</div><div><p>LONG</p></div>", False),
        ("<div id='comments'><div>{}</div></div>", False),
        ("<div>{}<p hidden>Unseen.</p></div>", False),
        ("<div>{}<ul><li><a href='/b'>Another story</a></li></ul></div>", False),
    ],
)
def test_only_a_page_that_leaves_no_doubt_is_read_the_quick_way(around, sure):
    long = "The harbour wall leaned a little more on each day of that long winter."
    root = markup.parse(around.replace("LONG", long).format(f"<p>{long}</p>" * 30))
    assert (plain_body(root) is not None) == sure


def test_html_in_a_column_is_read_as_text_and_a_mention_of_a_tag_is_not(tmp_path):
    texts = [BODY, f"{STORY}<br><br>{SECOND}", "Close it with </p> if a < b."]
    found = parsed(tmp_path, "a.jsonl", jsonl({"text": text} for text in texts))
    assert list(map(paragraphs, found)) == [[STORY, SECOND], [STORY, SECOND], texts[2:]]


@pytest.mark.parametrize("depth, whole", [(300, True), (3000, False)])
def test_a_deep_page_is_whole_or_rejected(depth, whole):
    body = "".join(
        f"<div><p>Paragraph {k} tells of the harbour at some length.</p>" for k in range(depth)
    )
    [found] = articles(web(body), "a.html")
    assert found.text.count("Paragraph") == depth if whole else isinstance(found, Rejection)


@pytest.mark.parametrize("text", ["1\n00:00:01,000 --> 00:00:02,000\nHello", "WEBVTT\n\nHello"])
def test_subtitles_are_refused_by_name(tmp_path, text):
    assert "subtitles" in read(text, "a.srt")[0].reason
    with pytest.raises(RayemError):
        parsed(tmp_path, "a.srt", text.encode())


def test_rs3_in_cp1252_and_with_a_group_that_has_no_nucleus(tmp_path):
    items = "".join(f'<segment id="{k}" parent="9" relname="list">café</segment>' for k in "123")
    text = f"""<?xml version="1.0" encoding="windows-1252"?><rst><header><relations>
<rel name="list" type="rst"/></relations></header><body>{items}<group id="9" type="span"/></body></rst>"""
    (tmp_path / "a.rs3").write_bytes(text.encode("cp1252"))
    [tree] = rayem.read_trees(tmp_path / "a.rs3")
    assert (tree.edus[0].text, tree.nuclearity) == ("café", ["NNN"])
