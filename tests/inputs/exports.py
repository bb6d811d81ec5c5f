"""Exports in each vendor's layout, and the files that they come in."""

# ruff: noqa: E501

import io
import textwrap
from html import escape
from typing import NamedTuple

import docx

from tests.inputs.files import zipped


class Story(NamedTuple):
    title: str
    paragraphs: list[str]
    byline: str = "Ann Roe"


SITE, DATE = "The Daily Tide", "2014-03-04"


def nexis(stories, date="March 4, 2014 Tuesday"):
    blocks = ["Download Request: Selected Items: 1-2\nTime Of Request: Friday, March 7, 2014"]
    for k, story in enumerate(stories, 1):
        blocks += [f"{k} of {len(stories)} DOCUMENTS", SITE, f"{date}\nFinal Edition", story.title]
        blocks += [f"BYLINE: {story.byline}", "SECTION: NEWS; Pg. 2", "LENGTH: 44 words"]
        blocks += [*story.paragraphs, "LOAD-DATE: March 5, 2014", "LANGUAGE: ENGLISH"]
        blocks += ["PUBLICATION-TYPE: Newspaper", f"Copyright 2014 {SITE}\nAll Rights Reserved"]
    return blocks


def nexis_uni(stories, date="March 4, 2014 Tuesday"):
    blocks = [
        "Date and Time: Friday, March 7, 2014",
        "Job Number: 7",
        f"Documents ({len(stories)})",
    ]
    for k, story in enumerate(stories, 1):
        blocks += [f"{k}. {story.title}", "Client/Matter: -None-", "Search Terms: harbour"]
        blocks += ["Narrowed by:", "Content Type", "News", "Timeline: Mar 01, 2014 to Mar 07, 2014"]
    for story in stories:
        blocks += [story.title, SITE, date, "Final Edition", f"Copyright 2014 {SITE}", ""]
        blocks += ["Length:\xa044 words", f"Byline:\xa0{story.byline}", "Body", ""]
        blocks += [
            *story.paragraphs,
            "Graphic",
            "Boats wait. Photo: Tide",
            "",
            "Classification",
            "",
        ]
        blocks += ["Language:\xa0ENGLISH", "", "Subject:\xa0PORTS (90%)", "Geographic:\xa0EUROPE"]
        blocks += ["Load-Date:\xa0March 5, 2014", "", "End of Document"]
    return blocks


def _accession(k):
    return f"Document TIDE000020140304ea340000{k}"


def factiva(stories, date="4 March 2014"):
    blocks = []
    for k, story in enumerate(stories):
        blocks += ["News", story.title, f"By {story.byline}", "1,044 words", date, "09:15", SITE]
        blocks += ["TIDE", "2", "English", f"Copyright 2014 {SITE}", *story.paragraphs]
        blocks += ["Page 1 of 2 © 2014 Factiva, Inc. All rights reserved.", _accession(k)]
    return [*blocks, "Search Summary", "Text harbour", "Results Found 2"]


def _coded(story, k):
    fields = {"SE": "News", "HD": story.title, "BY": story.byline, "WC": "44 words"}
    fields |= {"PD": "4 March 2014", "SN": SITE, "LA": "English", "CY": f"(c) 2014 {SITE}"}
    first, *rest = story.paragraphs
    body = {"LP": [first]} | ({"TD": rest} if rest else {})
    below = {"NS": "gcat : General News | gport : Ports", "PUB": "Tide Ltd", "AN": _accession(k)}
    return fields | body | below


def factiva_with_codes(stories, gap="\t"):
    rows = (row for k, story in enumerate(stories) for row in _coded(story, k).items())
    lists = ((code, [value] if isinstance(value, str) else value) for code, value in rows)
    return [block for code, (first, *rest) in lists for block in (code + gap + first, *rest)]


def proquest(stories):
    blocks = ["_" * 60, "Report Information from ProQuest\nMarch 07 2014 10:00"]
    for k, story in enumerate(stories, 1):
        blocks += ["_" * 60, f"Document {k} of {len(stories)}", story.title]
        blocks += [
            f"Author: {story.byline}",
            f"Publication info: {SITE} [Lowmarket]04 Mar 2014: 2.",
        ]
        blocks += ["Abstract: None available.", "Full text: " + "\n".join(story.paragraphs)]
        blocks += ["Subject: Ports", "Lexile score: 900 L", f"Title: {story.title}"]
        blocks += [f"Publication title: {SITE}; Lowmarket", "Publication date: Mar 4, 2014"]
        blocks += [f"ProQuest document ID: 70{k}", "Database: News"]
    return [*blocks, "_" * 60, "Contact us at: example.org\nDatabase copyright 2014 ProQuest LLC."]


def as_text(blocks):
    return "".join(f"{block}\n\n" for block in blocks).encode()


def as_wrapped_text(blocks):
    wrapped = (b if "\n" in b else textwrap.fill(b, 72, break_on_hyphens=False) for b in blocks)
    return as_text(wrapped)


def as_docx(blocks):
    """As little as Word accepts."""
    space = "http://schemas.openxmlformats.org"
    lines = (escape(block).replace("\n", "</w:t><w:br/><w:t>") for block in blocks)
    body = "".join(f"<w:p><w:r><w:t>{line}</w:t></w:r></w:p>" for line in lines)
    main = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{space}/package/2006/content-types"><Override PartName="/word/document.xml" ContentType="{main}"/></Types>',
        "_rels/.rels": f'<Relationships xmlns="{space}/package/2006/relationships"><Relationship Id="a" Type="{space}/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/></Relationships>',
        "word/document.xml": f'<w:document xmlns:w="{space}/wordprocessingml/2006/main"><w:body>{body}</w:body></w:document>',
    }
    return zipped(parts)


def saved_by_word(document):
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def word_document(blocks):
    document = docx.Document()
    for block in blocks:
        document.add_paragraph(block)
    return document


def as_rtf(blocks):
    def spelt(character):
        special = {"\n": "\\line ", "\t": "\\tab ", "\\": "\\\\", "{": "\\{", "}": "\\}"}
        return special.get(character, character) if character < "\x7f" else f"\\u{ord(character)}?"

    body = "".join(f"\\pard {{\\f0 {''.join(map(spelt, block))}}}\\par\r\n" for block in blocks)
    return f"{{\\rtf1\\ansi{{\\fonttbl{{\\f0\\fcharset0 Arial;}}}}\r\n{body}}}".encode()


def _page(body):
    return f"<html><head><style>p {{}}</style></head><body>{body}</body></html>\n".encode()


def _paragraphs(texts, attributes=""):
    return "".join(f"<p{attributes}>{escape(text)}</p>\n" for text in texts)


def as_html(blocks):
    lines = (escape(block).replace("\n", "<BR>") for block in blocks)
    return _page("".join(f"<BR><DIV><P><SPAN>{line}</SPAN></P>\n</DIV>\n" for line in lines))


def factiva_html(stories):
    return _page(
        "<h1>Factiva</h1>"
        + "".join(
            f"""<div class="article"><div class="article enArticle"><div>News</div>
<div id="hd"><span class='enHeadline'>{escape(story.title)}</span></div><div class="author">{story.byline}</div>
<div>44 words</div><div>4 March 2014</div><div>09:15 AM</div><div>{SITE}</div><div>TIDE</div><div>English</div>
<div>Copyright 2014</div>{_paragraphs(story.paragraphs, ' class="articleParagraph enarticleParagraph"')}
<p>{_accession(k)}</p></div></div>"""
            for k, story in enumerate(stories)
        )
    )


def factiva_table(stories):
    def row(code, value):
        cell = f"<br/>{escape(value)}" if isinstance(value, str) else _paragraphs(value)
        return f'<tr><td class="index"><p><b>{code}</b>&nbsp;</p></td><td>{cell}</td></tr>'

    tables = (
        "".join(map(row, *zip(*_coded(s, k).items(), strict=True))) for k, s in enumerate(stories)
    )
    return _page(
        "".join(f'<div class="article enArticle"><table>{t}</table></div>' for t in tables)
    )


def europresse(stories, date="mardi 4 mars 2014"):
    return _page(
        "".join(
            f"""<article><header><div><span class="DocPublicationName">{SITE}  </span></div>
<div><span class="DocHeader">Région, {date} 44 mots, p. 4</span></div><div class="titreArticle">
<p class="titreArticleVisu rdp__articletitle">{escape(story.title)}</p></div><div>{story.byline}</div></header>
<section><div class="DocText"><div class='docOcurrContainer'>{_paragraphs(story.paragraphs)}</div></div></section>
<aside><b>Illustration(s) :</b><p>Le port.</p></aside><footer><small>© 2014 {SITE}</small>
<p>Numéro de document : news·20140304·DT·{k}</p><div>Ce certificat est émis.</div></footer></article>"""
            for k, story in enumerate(stories)
        )
    )


def nitf(stories):
    items = "".join(
        f"""<nitf xmlns="http://iptc.org/std/NITF/2006-10-18/"><head><title>Slug</title>
<docdata><doc-id id-string="7{k}"/></docdata><pubdata date.publication="20140304T000000" name="{SITE}"/></head>
<body><body.head><hedline><hl1><![CDATA[{story.title}]]></hl1></hedline><byline>{story.byline}</byline></body.head>
<body.content><block class="lead_paragraph">{_paragraphs(story.paragraphs[:1])}</block>
<media><media-caption>Boats wait.</media-caption></media>
<block class="full_text">{_paragraphs(story.paragraphs)}</block></body.content></body></nitf>"""
        for k, story in enumerate(stories)
    )
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<package>{items}</package>'.encode()


def _saved(save, layout, **options):
    return lambda stories: save(layout(stories, **options))


EXPORTS = {
    "nexis.txt": _saved(as_wrapped_text, nexis),
    "nexis.html": _saved(as_html, nexis),
    "nexis.doc": _saved(as_rtf, nexis),
    "uni.txt": _saved(as_text, nexis_uni),
    "uni.DOCX": _saved(as_docx, nexis_uni),
    "uni.RTF": _saved(as_rtf, nexis_uni),
    "factiva.txt": _saved(as_text, factiva),
    "factiva.rtf": _saved(as_rtf, factiva),
    "codes.txt": _saved(as_text, factiva_with_codes),
    "spaced-codes.txt": _saved(as_text, factiva_with_codes, gap=" "),
    "codes.docx": _saved(as_docx, factiva_with_codes, gap="\n"),
    "factiva.html": factiva_html,
    "table.html": factiva_table,
    "proquest.txt": _saved(as_text, proquest),
    "proquest.html": _saved(as_html, proquest),
    "europresse.HTML": europresse,
    "nitf.xml": nitf,
}
