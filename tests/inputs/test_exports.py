"""The exports of news databases, and plain Word files."""

import gzip
import html
import re

import pytest
from docx.oxml import OxmlElement

import rayem
from rayem.core.document import Record
from rayem.core.errors import FailedFile, Rejection, Skipped
from tests.inputs import exports
from tests.inputs.exports import DATE, EXPORTS, SITE, Story, as_docx, as_rtf, as_text
from tests.inputs.files import STORY, read, zipped

# Each of these paragraphs looks like a field or a mark of some vendor's.
LOOKALIKES = [
    "Notes",
    "UPDATE: The café’s owner said that r<g & that {it} holds.",
    "Classification",
    "Location: Nobody knew where the boats had gone.",
    "Graphic",
    "TD Bank lent the money.",
    "Body",
    "IN THE END the channel was cleared.",
    "Copyright holders were not asked.",
]
STORIES = [
    Story("Opinion: Why the harbour shut on March 1, 2014", [STORY, *LOOKALIKES]),
    Story("Dredgers come", ["Copyright law was no help.", "Two dredgers start in the spring."]),
]


def contents(records):
    return [(r.title, " ".join(r.text.split())) for r in records]


EXPECTED = [(story.title, " ".join(story.paragraphs)) for story in STORIES]


@pytest.mark.parametrize("name", EXPORTS)
def test_each_article_is_a_document_with_its_fields(name):
    found = read(EXPORTS[name](STORIES), name, keep_columns="byline")
    assert contents(found) == EXPECTED
    for record in found:
        assert (record.columns["site"], record.columns["published"]) == (SITE, DATE)
        assert record.columns["byline"].removeprefix("By ") == "Ann Roe"
    assert len({record.id for record in found}) == 2


@pytest.mark.parametrize("name", [name for name in EXPORTS if name.endswith((".txt", "ml"))])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", " \r").rstrip().encode(),
    ],
    ids=["windows", "notepad", "old mac"],
)
def test_an_export_gives_the_same_however_it_was_saved(name, save):
    assert contents(read(save(EXPORTS[name](STORIES).decode()), name)) == EXPECTED


@pytest.mark.parametrize("name", ["nexis.txt", "uni.txt", "proquest.txt", "table.html"])
def test_exports_may_be_joined_and_packed(name):
    data = gzip.compress(EXPORTS[name](STORIES) * 2)
    assert contents(read(data, f"{name}.gz")) == EXPECTED * 2


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_that_is_cut_off_fails_and_gives_no_part_of_an_article(name):
    data = EXPORTS[name](STORIES)
    words = [b"Copyright la", b"start in the spr"] * (b"dredgers" in data)
    for size in [data.rindex(word) + len(word) for word in words] or [len(data) // 2]:
        *kept, failure = read(data[:size], name)
        assert type(failure) is FailedFile and contents(kept) in ([], EXPECTED[:1])


@pytest.mark.parametrize("name", EXPORTS)
def test_the_size_limits_hold(name):
    data = EXPORTS[name]([Story("Long", [STORY] * 30), STORIES[1]])
    large, small = read(data, name, max_document_bytes=2000)
    assert ("--max-document-bytes" in large.reason, small.title) == (True, "Dredgers come")
    assert "--max-unpacked-bytes" in read(data, name, max_unpacked_bytes=2000)[-1].reason


GERMAN = """Dokument 1 von 1\n\nDer Bote\n\n{}\n\nHafen offen\n\nAUTOR: Eva Lind\n\nLÄNGE: 9 Wörter

Der Hafen ist seit Montag wieder offen.\n\nUPDATE: 5. April 2024\n\nSPRACHE: GERMAN; DEUTSCH\n"""


@pytest.mark.parametrize(
    ("data", "day"),
    [
        (GERMAN.format("03.04.2024"), "2024-04-03"),
        (GERMAN.format("Mittwoch 3. April 2024 7:02 AM GMT"), "2024-04-03"),
        (as_text(exports.nexis(STORIES, "03.04.2024")), "2024-03-04"),
        (as_text(exports.nexis(STORIES, "23/04/2024")), "2024-04-23"),
        (as_text(exports.factiva(STORIES, "3 de abril de 2024")), "2024-04-03"),
        (
            as_text(exports.factiva(STORIES, "03.04.2024")).replace(b"English", b"Deutsch"),
            "2024-04-03",
        ),
        (exports.europresse(STORIES, "lundi 1er avril 2024"), "2024-04-01"),
        (exports.europresse(STORIES, "Monday, April 1, 2024"), "2024-04-01"),
    ],
    ids=range(8),
)
def test_a_date_follows_the_exports_language(data, day):
    assert read(data, "a")[0].columns["published"] == day


def test_a_job_takes_a_download_and_says_what_it_left_out(tmp_path, caplog):
    listing = as_docx(exports.nexis_uni(STORIES)[:17])
    members = {"Files.DOCX": EXPORTS["uni.DOCX"](STORIES), "doclist.docx": listing}
    members |= {"~$Files.DOCX": b"\0", "de.txt": GERMAN.format("03.04.2024")}
    (tmp_path / "a.zip").write_bytes(zipped(members))
    options = {"where": ["language=en"], "keep_columns": "load_date,graphic,geographic"}
    with caplog.at_level("INFO", "rayem"):
        counts = rayem.parse(tmp_path / "a.zip", tmp_path / "out", workers=0, **options)
    assert (counts["documents"], counts["skipped"], counts["rejected"]) == (2, 3, 0)
    words = counts["left_out"]["cover pages"]
    assert words == len(" ".join(exports.nexis_uni(STORIES)[:17]).split())
    assert f"cover pages {words}" in caplog.text
    tree, _ = rayem.read_trees(tmp_path / "out")
    kept = [tree.columns[name] for name in ("load_date", "graphic", "geographic")]
    assert kept == ["March 5, 2014", "Boats wait. Photo: Tide", "EUROPE"]


@pytest.mark.parametrize("layout", [exports.nexis_uni, exports.factiva, exports.proquest])
def test_a_text_export_without_blank_lines(layout):
    stories = [story._replace(paragraphs=story.paragraphs[:2]) for story in STORIES]
    found = read("\n".join(filter(None, layout(stories))), "a.txt")
    assert contents(found) == [(story.title, " ".join(story.paragraphs)) for story in stories]


@pytest.mark.parametrize(
    ("above", "title"),
    [
        ("Boats return", "Boats return"),
        ("Boats return\nStaff reporter", "Boats return"),
        ("Sport\nBoats return", "Boats return"),
        ("City Desk; A\nBoats return to the harbour", "Boats return to the harbour"),
        ("Boats return to the harbour\nOur man at the harbour wall", "Boats return to the harbour"),
        ("One.........2\nTwo.........3\nThree.........4\nBoats return", "Boats return"),
    ],
)
def test_factivas_title_among_the_lines_above_its_length(above, title):
    rest = exports.factiva(STORIES[:1])[3:]
    assert read(as_text([above, *rest]), "a.txt")[0].title == title


def test_an_export_that_word_saved_as_a_web_page():
    lines = (
        html.escape(block).replace(" ", "\r\n") or "&nbsp;" for block in exports.nexis_uni(STORIES)
    )
    body = "".join(
        f"<p class=MsoNormal><span lang=EN>{line}<o:p></o:p></span></p>" for line in lines
    )
    head = '<meta http-equiv=Content-Type content="text/html; charset=windows-1252">'
    page = f"<html><head>{head}<title>Files</title></head><body>{body}</body></html>\0"
    assert contents(read(page.encode("cp1252"), "a.htm")) == EXPECTED


@pytest.mark.parametrize("layout", [exports.nexis_uni, exports.factiva])
def test_two_articles_that_have_run_together_are_rejected(layout):
    blocks = layout(STORIES)
    blocks.remove(next(b for b in blocks if b.startswith(("End of Document", "Document TIDE"))))
    assert [type(item) for item in read(as_text(blocks), "a.txt")] == [Rejection]


def test_an_article_without_a_text_is_counted():
    blocks = [b for b in exports.proquest(STORIES) if not b.startswith("Full text: The harbour")]
    skipped, kept = read(as_text(blocks), "a.txt")
    assert (skipped, kept.title) == (Skipped("article without a text"), "Dredgers come")


def test_a_plain_docx_is_one_document_with_all_that_word_shows():
    document = exports.word_document(["Harbour reopens", "It was"])
    document.paragraphs[1]._p.append(tracked := OxmlElement("w:ins"))
    tracked.append(document.paragraphs[1].add_run(" shut.")._r)
    document.add_table(1, 1).cell(0, 0).text = "Forty boats"
    document.sections[0].header.paragraphs[0].text = "Draft two"
    [found] = read(exports.saved_by_word(document), "a.docx")
    text = "Harbour reopens\n\nIt was shut.\n\nForty boats\n\n"
    margins = {"page headers, footnotes and comments": 2}
    assert found == Record("a", "a.docx", text, left_out=margins)


def test_a_plain_rtf_is_one_document_with_all_that_word_shows():
    link = r'{\field{\*\fldinst{HYPERLINK "https://example.org"}}{\fldrslt{\ul the port}}}'
    rtf = rf"""{{\rtf1\ansi\ansicpg1251{{\header Draft two\par}}\'cf\'ee\'f0\'f2 {link}
{{\deleted  of old}} \u-10179?\u-8704?{{\pict\pngblip {"89504e47" * 99}}}\par ?}}"""
    [found] = read(rtf.encode().replace(b" ?}", b" \xdf}"), "a.rtf")
    assert found.text == "Порт the port 😀\n\nЯ\n\n"
    assert found.left_out == {"page headers, footnotes and comments": 2}


@pytest.mark.parametrize("rest", [b"", b"}", b"}}\\par More.}", b"}}" + as_rtf(["More."])])
def test_an_rtf_whose_braces_do_not_match_fails(rest):
    [found] = read(b"{\\rtf1 {One." + rest, "a.rtf")
    assert (type(found), "braces" in found.reason) == (FailedFile, True)


@pytest.mark.parametrize(
    ("data", "name", "cause"),
    [
        (b"%PDF-1.7\n1 0 obj", "a.pdf", "PDF"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "a.doc", "Save it as DOCX"),
        (zipped({"a.txt": b"Hi."}), "a.docx", "no whole Word document"),
    ],
    ids=range(3),
)
def test_what_cannot_be_read_is_refused_by_name(data, name, cause):
    [found] = read(data, name)
    assert isinstance(found, Rejection) and re.search(cause, found.reason)


@pytest.mark.parametrize(
    "text",
    ["Essay\n\n500 words\n\nIt rained.\n", "Document 1 of 2\n\nIt rained.\n", "End of Document\n"],
)
def test_prose_that_has_one_of_a_vendors_lines_is_prose(text):
    assert read(text, "a.txt")[0].text == text
