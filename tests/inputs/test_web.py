"""HTML, WARC and WET."""

import gzip

import duckdb
import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

import rayem
from rayem.cli.main import app
from rayem.core.errors import FailedFile, Skipped
from rayem.storage.location import find, locate
from tests.inputs.files import STORY, articles, gzipped_apart, page, read, response, warc_record
from tests.tiny_jobs import trees

TEXT = f"""{STORY}

## What comes next

The council will pay for two more dredgers, because one café owner’s petition drew a thousand \
names in a week. It has set these dates for the work on the channel:

- Dredging starts in May

- New buoys follow in June"""
STRIKE = "Le port est resté fermé toute la semaine parce que les dockers étaient en grève."
FRENCH = f"<html lang=en><body><article><h1>Port fermé</h1><p>{STRIKE}</p></article></body></html>"
CRAWL = [
    warc_record("warcinfo", b"software: tests\r\n"),
    warc_record("request", b"GET / HTTP/1.1\r\n\r\n"),
    response(page(), 1),
    response("Gone", 2, "404 Not Found"),
    response(b"\x89PNG\0", 3, headers="Content-Type: image/png"),
    response("<html lang=en><body><script>go()</script></body></html>", 4),
    response(page("Hafen offen", "de-DE"), 5),
]


@pytest.mark.parametrize(
    "data",
    [
        page().encode(),
        page().replace("\n", "\r\n").encode("utf-8-sig"),
        page().encode("utf-16"),
        page().encode("cp1252"),
        page(head='<meta charset="macintosh">').encode("mac-roman"),
        page(head='<meta charset="iso-8859-1">').encode(),
        b'<?xml version="1.0" encoding="utf-8"?>' + page().encode(),
    ],
    ids=range(7),
)
def test_a_page_gives_its_article_however_it_was_saved(data):
    [found] = articles(data, "news/a.html")
    assert (found.id, found.title, found.text) == ("news/a", "Harbour reopens", TEXT)


@pytest.mark.parametrize(
    "text, codec, label",
    [
        ("ท่าเรือเปิดอีกครั้งในวันจันทร์", "cp874", "windows-874"),
        ("港は月曜日に再開した①。", "cp932", "x-sjis"),
        ("港は月曜日に再開した。", "iso2022_jp", "ISO-2022-JP"),
        ("港口周一重新开放𠀀。", "gb18030", "gb2312"),
        ("항구가 똠 다시 열렸다.", "cp949", "ks_c_5601-1987"),
        ("Порт снова открылся в понедельник, после шторма.", "cp1251", ""),
        ("Порт снова открылся в понедельник, после шторма.", "koi8-r", "utf-8"),
        ("ท่าเรือเปิดอีกครั้งในวันจันทร์หลังพายุ", "cp874", "unknown"),
    ],
    ids=range(8),
)
def test_a_page_is_decoded_as_a_browser_does_it(text, codec, label):
    html = f'<meta charset="{label}"><p>{text}</p>'
    assert read(html.encode(codec), "a.html")[0].text == html


def test_a_stray_byte_does_not_garble_utf8():
    assert "Порт открыт" in read("<p>Порт открыт</p>".encode() + b"\xa9 2024", "a.html")[0].text


def test_offsets_point_into_the_columns_text_and_title(tmp_path):
    (tmp_path / "a.html").write_text(page())
    options = {"annotator": "rules", "baseline": "prior", "keep_columns": "text,title"}
    rayem.parse(tmp_path / "a.html", tmp_path / "out", **options)
    [tree] = trees(tmp_path / "out")
    assert (tree["title"], tree["text"], len(tree["paragraphs"])) == ("Harbour reopens", TEXT, 6)
    for edu in tree["edus"]:
        assert (
            tree["title" if edu.get("title") else "text"][edu["start"] : edu["end"]] == edu["text"]
        )


@pytest.mark.parametrize(
    "name, pack",
    [
        ("a.warc", b"".join),
        ("a.warc.gz", gzipped_apart),
        ("a.warc.gz", lambda records: gzip.compress(b"".join(records))),
    ],
)
def test_what_is_no_article_is_skipped_by_kind(name, pack):
    found = articles(pack(CRAWL), name, keep_columns="url,date,lang", page_columns=False)
    kinds = [
        "warcinfo record",
        "request record",
        "HTTP 404",
        "image/png",
        "page without an article",
    ]
    assert [item.kind for item in found if isinstance(item, Skipped)] == kinds
    first = found[2]
    assert (first.id, first.source, first.text) == ("urn:uuid:1", f"{name}:3", TEXT)
    columns = {"url": "https://example.org/1", "date": "2024-05-11T08:00:00Z", "lang": "en"}
    assert (first.columns, found[-1].columns["lang"]) == (columns, "de")


def test_a_response_as_the_server_sent_it():
    packed = gzip.compress(page().encode("mac-roman"))
    body = b"%x\r\n%s\r\n0\r\n\r\n" % (len(packed), packed)
    headers = "content-type: Text/HTML; charset=macintosh\r\nContent-Encoding: gzip\r\n"
    [found] = articles(response(body, headers=headers + "Transfer-Encoding: Chunked"), "a.warc")
    assert found.text == TEXT


def test_wet_is_text_and_wat_is_refused():
    headers = {"Content_Type": "text/plain", "WARC_Refers_To": "<urn:uuid:9>"}
    headers["WARC_Identified_Content_Language"] = "deu,eng"
    record = warc_record("conversion", STORY.encode(), **headers)
    [found] = read(record, "a.warc.wet", keep_columns="lang")
    assert found.columns["lang"] == "de"
    assert (found.id, found.kind, found.text) == ("urn:uuid:9", "text", STORY)
    renamed = warc_record("warcinfo", b"", WARC_Filename="a.warc.wat.gz")
    for [refusal] in (read(b"", "a.warc.wat"), read(renamed, "a.warc")):
        assert isinstance(refusal, FailedFile)
        assert "WAT file has only metadata" in refusal.reason


def test_a_crawlers_own_records_are_no_documents():
    def resource(uri, kind="text/plain"):
        return warc_record("resource", STORY.encode(), WARC_Target_URI=uri, Content_Type=kind)

    uris = ["<metadata://gnu.org/software/wget/warc/wget.log>", "urn:text:https://example.org/"]
    data = b"".join(
        [*map(resource, uris), resource("file:///log"), resource("https://a", "text/html")]
    )
    *skipped, saved = read(data, "a.warc")
    assert [item.kind for item in skipped] == ["crawler's own record"] * 2 + ["text/plain"]
    assert saved.text == STORY


def test_pages_of_one_article_are_duplicates(tmp_path):
    (tmp_path / "a.warc").write_bytes(response(page()) + response(page(head="<meta id=2>"), 1))
    counts = rayem.prepare(tmp_path / "a.warc", tmp_path / "out", annotator="rules", dedupe=True)
    assert (counts["documents"], counts["skipped"]) == (1, 1)


def test_a_large_page_costs_only_itself():
    data = gzipped_apart([response(page() * 9), response(page(), 1)])
    large, small = read(data, "a.warc.gz", max_document_bytes=2000)
    assert ("--max-document-bytes" in large.reason, small.id) == (True, "urn:uuid:1")
    [bomb] = read(data, "a.warc.gz", max_document_bytes=2000, max_unpacked_bytes=4000)
    assert "--max-unpacked-bytes" in bomb.reason


def test_the_job_for_common_crawls_news_goes_from_a_bucket_to_parquet(bucket):
    from rayem.api.job_file import load_job, run_job
    from tests.servers import ROOT

    locate(f"{bucket}/2024/05/a.warc.gz").write(gzipped_apart([*CRAWL[:-1], response(FRENCH, 5)]))
    given = {"crawl": bucket, "month": "2024/05", "out": f"{bucket}/out"}
    run_job(load_job(str(ROOT / "jobs/common-crawl-news.yaml"), given, {"workers": 0}))
    files = [locate(entry.uri).open() for entry in find(f"{bucket}/out")]
    [row] = [row for file in files for row in pq.read_table(file).to_pylist()]
    assert (row["url"], row["edus"][0]["text"]) == ("https://example.org/1", "Harbour reopens")


def test_from_a_crawl_in_a_bucket_to_an_answer(bucket):
    """Steps like those of docs/cloud.md, with the small model."""
    story = page().replace("the channel of", "the long channel of")
    for day, pages in enumerate([[page(), FRENCH], [page(), story]]):
        crawl = [response(html, 2 * day + k) for k, html in enumerate(pages)]
        locate(f"{bucket}/05/{day}.warc.gz").write(gzipped_apart(crawl))
    steps = [
        f"parse {bucket}/05/*.warc.gz --out {bucket}/trees --where language=en"
        " --where site=example.org --dedupe --format parquet",
        f"extract {bucket}/trees --relations --relation causal --contains petition"
        f" --format parquet --out {bucket}/causes",
    ]
    for step in steps:
        assert CliRunner().invoke(app, [*step.split(), "--workers=0"]).exit_code == 0
    [file] = find(f"{bucket}/causes")
    rows = duckdb.from_arrow(pq.read_table(locate(file.uri).open()))
    found = rows.filter("satellite like 'because%'").select("site, url").distinct().fetchall()
    assert sorted(found) == [("example.org", f"https://example.org/{k}") for k in (0, 3)]
