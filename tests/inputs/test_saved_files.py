"""Files as Word, Windows, macOS, browsers and the databases save them."""

import gzip
import io
import zipfile

import pyarrow.parquet as pq
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

import rayem
from rayem.core.document import Record
from rayem.core.errors import Skipped
from tests.inputs import exports
from tests.inputs.exports import EXPORTS, Story, as_docx, as_rtf
from tests.inputs.files import STORY, articles, page, read, response, zipped

HIDDEN = {"hidden text and formulas": 1}


def paragraphs(record):
    return [" ".join(each.split()) for each in record.text.split("\n\n") if each.strip()]


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t xml:space='preserve'>{text}</w:t></w:r>"


def test_a_docx_gives_what_word_shows():
    ruby = f"<w:r><w:ruby><w:rt/><w:rubyBase>{run('東京')}</w:rubyBase></w:ruby></w:r>"
    document = exports.word_document([])
    for content in (
        f"<w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{run('In ')}{run('draft ', '<w:vanish/>')}",
        f"{ruby}<w:r><w:br w:type='page'/></w:r>{run('it rained.')}",
    ):
        document.element.body.append(parse_xml(f"<w:p {nsdecls('w')}>{content}</w:p>"))
    [found] = read(exports.saved_by_word(document), "a.docx")
    assert (paragraphs(found), found.left_out) == (["In 東京 it rained."], HIDDEN)


@pytest.mark.parametrize(
    "name, old, new",
    [
        (
            "a.docx",
            b"schemas.openxmlformats.org/wordprocessingml/2006",
            b"purl.oclc.org/ooxml/wordprocessingml",
        ),
        ("a.docm", b"wordprocessingml.document.main", b"ms-word.document.macroEnabled.main"),
    ],
    ids=["strict", "macros"],
)
def test_words_other_kinds_of_docx(name, old, new):
    with zipfile.ZipFile(io.BytesIO(as_docx([STORY]))) as parts:
        data = zipped({each: parts.read(each).replace(old, new) for each in parts.namelist()})
    assert paragraphs(*read(data, name)) == [STORY]


OLD_BOX = r"{\*\do\dptxbx{\dptxbxtext Boxed.\par}}"
BOX = r"{\shp{\*\shpinst{\sp{\sn a}{\sv 1}}{\shptxt Boxed.\par}}{\shprslt" + OLD_BOX + "}}"


@pytest.mark.parametrize(
    "rtf, expected, left_out",
    [
        (f"It {BOX}held.", ["It held.", "Boxed."], {}),
        (f"It {OLD_BOX}held.", ["It held.", "Boxed."], {}),
        (r"It \v never \v0 held\deleted  not\deleted0 .", ["It held."], HIDDEN),
        (r"\trowd One.\cell Two.\cell\row", ["One.", "Two."], {}),
        (r"It {\pict{\*\picprop}\bin4 }{\{}held.", ["It held."], {}),
        ("\\ansicpg932 \\'83e\\'95\\\\\\'93\r\n\\'8c", ["テ表東"], {}),
        (r"{\fonttbl{\f0\fcharset88 Times CE;}}\f0 Plze\'cb", ["Plzeň"], {}),
        (r"{\fonttbl{\f0\fcharset89 Times CY;}}\f0 \'8c\'e8\'f0", ["Мир"], {}),
        (r"\mac\ansicpg10029 Plze\'cb", ["Plzeň"], {}),
    ],
)
def test_an_rtf_gives_what_word_shows(rtf, expected, left_out):
    [found] = read(f"{{\\rtf1 {rtf}}}", "a.rtf")
    assert (paragraphs(found), found.left_out or {}) == (expected, left_out)


def test_proquest_with_headings():
    def article(number, *citation):
        text = [f"Title {number}", *citation, "ProQuest document link", "FULL TEXT", STORY]
        details = ["Publication title:", "The Tide; Lowmarket", "Publication date:", "Apr 3, 2024"]
        details += ["ProQuest document ID:", str(number), "Database:", "Newsstream"]
        return [*text, "DETAILS", *details, "LINKS", "Check for full text"]

    blocks = ["Search Strategy", *article(1, "Roe, Ann . The Tide . 03 Apr 2024: 4."), *article(2)]
    found = read(as_rtf([*blocks, "Database copyright 2024 ProQuest LLC."]), "a.rtf")
    assert [(r.id, r.title, r.text, r.columns["site"], r.columns["published"]) for r in found] == [
        (str(k), f"Title {k}", STORY, "The Tide", "2024-04-03") for k in (1, 2)
    ]
    *_, failure = read(as_rtf(blocks[:-6]), "a.rtf")
    assert "breaks off" in failure.reason


def test_nexis_uni_in_spanish_with_a_link_to_the_page():
    blocks = ["Puerto abierto", "El Eco", "3 abril 2024", "Longitud: 9 palabras", "Cuerpo", STORY]
    blocks += ["Link to PDF", "Fecha de carga: 4 abril 2024", "Fin del documento"]
    found = read(as_docx(blocks * 2), "a.docx")
    assert [(r.text, r.columns["load_date"]) for r in found] == [(STORY, "4 abril 2024")] * 2


def test_an_exports_fields_are_columns_with_no_option(tmp_path):
    for name in ("uni.DOCX", "proquest.txt"):
        (tmp_path / name).write_bytes(EXPORTS[name]([Story("Harbour open", [STORY])]))
    files = [tmp_path / "uni.DOCX", tmp_path / "proquest.txt"]
    rayem.parse(files, tmp_path / "out", workers=0, format="parquet", shard_mb=0.001)
    rows = {r["source"].split("/")[-1][:3]: r for r in pq.read_table(tmp_path / "out").to_pylist()}
    assert [row["byline"] for row in rows.values()] == ["Ann Roe"] * 2
    names = ("load_date", "geographic", "input_language", "language")
    assert [rows["uni"][name] for name in names] == ["March 5, 2014", "EUROPE", "ENGLISH", "en"]
    assert rows["pro"]["load_date"] is None


def test_rare_labels_share_one_column():
    blocks = exports.nexis_uni([Story("Harbour open", [STORY])])
    data = as_docx([*blocks[:-3], "Tide-Table: High", *blocks[-3:]])
    assert read(data, "a.docx")[0].columns["other_fields"] == "tide_table: High"
    assert read(data, "a.docx", page_columns=False)[0].columns == {}


def test_a_zip_from_powershell_or_macos():
    data = zipped({"news\\": "", "news\\~$a.docx": b"\0", "news\\caf__.txt": STORY})
    hidden, found = read(data.replace(b"caf__", "café".encode()), "a.zip")
    assert (type(hidden), found.id) == (Skipped, "a/news/café")


def test_the_folder_beside_a_saved_page_holds_no_documents():
    files = {"p.html": page(), "p_files/a.js.download": "var a;", "p-Dateien/a.css": "p {top: 0}"}
    found = read(zipped(files | {"my_files/notes.txt": STORY}), "a.zip")
    assert list(map(type, found)) == [Record, Skipped, Skipped, Record]


@pytest.mark.parametrize(
    "data, name, cause",
    [
        (zipped({"mimetype": "application/vnd.oasis.opendocument.text"}), "a.odt", "OpenDocument"),
        (zipped({"xl/workbook.xml": "<a/>"}), "a.xlsx", "Excel"),
        (b"7z\xbc\xaf'\x1c\0\4", "a.7z", "7-Zip"),
        ("MIME-Version: 1.0\r\nContent-Type: multipart/related;\r\n\r\n<p>", "a.mht", "MHTML"),
        (gzip.compress(response(page())), "a.warc", "End its name in .gz"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.startswith("a.") else "",
)
def test_a_file_that_cannot_be_read_is_told_what_it_is(data, name, cause):
    [found] = read(data, name)
    assert cause in found.reason


@pytest.mark.parametrize(
    "data",
    [
        exports.europresse([Story("Open", [STORY])], date="Mittwoch, 03.04.2024"),
        exports.as_text(exports.factiva([Story("Open", [STORY])], "03.04.2024")).replace(
            b" words", " Wörter".encode()
        ),
    ],
    ids=["weekday", "length"],
)
def test_a_date_follows_the_labels_though_the_article_is_in_english(data):
    assert read(data, "a")[0].columns["published"] == "2024-04-03"


@pytest.mark.parametrize(
    "notice",
    [
        "Käytämme evästeitä, jotta voimme kohdentaa mainontaa ja mitata sivuston käyttöä.",
        "当サイトでは、サービス向上と広告配信のためにCookieを使用しています。設定はいつでも変更できます。",
        "Na tomto webu používáme soubory cookie, abychom mohli měřit návštěvnost a cílit reklamu.",
    ],
)
def test_a_consent_wall_in_a_language_without_pronouns(notice):
    data = f"<html><body><main><p>{notice} {notice}</p><button>OK</button></main></body></html>"
    assert articles(data, "a.html") == [Skipped("consent wall")]
