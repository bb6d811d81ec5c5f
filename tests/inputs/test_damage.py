"""Cut and damaged files: no reader crashes, and no document goes missing without a word."""

import bz2
import gzip
import json
import lzma
import random
import zlib

import brotli
import pyarrow as pa
import pytest

from rayem.core.document import Record
from rayem.core.errors import FailedFile, Rejection, Skipped
from tests.inputs import files
from tests.inputs.files import articles, jsonl, read, tar, zipped

ROWS = [{"id": f"d{k}", "text": f"Lock {k} stayed shut. Barges waited."} for k in range(4)]
TEXTS = {f"{row['id']}.txt": row["text"].encode() for row in ROWS}
PAGES = [files.response(f"<p>{row['text']}</p>", k) for k, row in enumerate(ROWS)]
STORIES = [f'<DOC id="{r["id"]}">\n<TEXT>\n{r["text"]}\n</TEXT>\n</DOC>\n'.encode() for r in ROWS]
PACKED_PAGES = [gzip.compress(page, mtime=0) for page in PAGES]
# Each file in pieces. Between two pieces, nothing in the format can show that it was cut.
FILES = {
    "a.warc": PAGES,
    "a.warc.gz": PACKED_PAGES,
    "a.sgml": STORIES,
    "a.json": [json.dumps(ROWS, indent=1).encode()],
    "a.tar": [tar(TEXTS)[:5120]],
    "a.tar.gz": [gzip.compress(tar(TEXTS), mtime=0)],
    "a.zip": [zipped(TEXTS)],
    "a.jsonl.bz2": [bz2.compress(jsonl([row])) for row in ROWS],
    "a.jsonl.xz": [lzma.compress(jsonl([row]), preset=0) for row in ROWS],
    "a.jsonl.zst": [pa.compress(jsonl([row]), "zstd", asbytes=True) for row in ROWS],
}


def documents(items):
    return [(item.id, item.text) for item in items if isinstance(item, Record)]


def complains(items):
    return any(isinstance(item, Rejection) and len(item.reason) > 15 for item in items)


@pytest.mark.parametrize("name", FILES)
def test_a_file_that_is_cut_short_keeps_its_first_documents_and_says_so(name):
    pieces = FILES[name]
    data = b"".join(pieces)
    whole = documents(read(data, name))
    assert len(whole) == len(ROWS)
    ends = [len(b"".join(pieces[: k + 1])) for k in range(len(pieces))]
    for size in random.Random(0).sample(range(len(data)), min(len(data), 150)):
        found = read(data[:size], name)
        kept = documents(found)
        assert kept == whole[: len(kept)]
        assert len(kept) >= sum(end <= size for end in ends)
        between = any(-4 < size - end < 2 for end in ends)  # give or take a line's end
        assert complains(found) or kept == whole or between, size


@pytest.mark.parametrize("name", FILES)
def test_with_a_damaged_byte_every_document_is_read_counted_or_reported(name):
    data, rng = b"".join(FILES[name]), random.Random(1)
    for _ in range(150):
        damaged, place = bytearray(data), rng.randrange(len(data))
        damaged[place] ^= rng.randrange(1, 256)
        found = read(damaged, name)
        counted = sum(isinstance(item, Record | Skipped) for item in found)
        assert complains(found) or counted == len(ROWS), place


def test_a_damaged_page_gives_an_article_or_says_why_not():
    data, rng = files.page().encode(), random.Random(2)
    for _ in range(40):
        place = rng.randrange(len(data))
        [found] = articles(
            data[:place] + rng.choice([b"", rng.randbytes(3) + data[place:]]), "a.html"
        )
        assert not isinstance(found, Record) or found.text.strip()
        if place > data.index(b"<h2>") and not isinstance(found, Rejection):
            assert files.STORY in found.text


@pytest.mark.parametrize("name", ["a.jsonl.bz2", "a.jsonl.xz", "a.jsonl.zst"])
def test_a_damaged_later_stream_fails_the_file(name):
    first, second, *rest = FILES[name]
    kept, failure = read(b"".join([first, b"?" + second[1:], *rest]), name)
    assert (kept.id, type(failure)) == ("d0", FailedFile)


def test_zeros_may_stand_between_xz_streams_and_after_any():
    for name, between in (("a.jsonl.xz", bytes(1 << 17)), ("a.jsonl.bz2", b"")):
        found = read(between.join(FILES[name]) + bytes(512), name)
        assert [record.id for record in found] == ["d0", "d1", "d2", "d3"]


@pytest.mark.parametrize(
    "name, data, cause",
    [
        ("a.csv", 'text\nOne.\n"Two.\n' + "More.\n" * 9, "not closed in the row of line 3"),
        ("a.csv", 'text\nOne.\n"Two.\nMore.\n"Quoted."\nMore.\n', "lines 3 to 5"),
        ("a.jsonl", '{"text": "One."}\n' + '{"text": "More."}' * 9, "line 2 holds many rows"),
        ("a.jsonl", '{"text": "One."}\n{"te' + "\0" * 4096 + '."}\n', "a block of zeros"),
    ],
    ids=range(4),
)
def test_a_fault_that_hides_many_rows_fails_the_file(name, data, cause):
    kept, failure = read(data, name)
    assert (kept.text, type(failure), cause in failure.reason) == ("One.", FailedFile, True)


def test_a_crawl_that_resumes_inside_a_record_gives_no_part_of_a_page():
    first, second = (files.response(files.page(f"Day {k}"), k) for k in (1, 2))
    for size in range(1, len(first) - 4):
        assert [type(item) for item in read(first[:size] + second, "a.warc")] == [FailedFile], size


PACKERS = {
    "gzip": gzip.compress,
    "deflate": zlib.compress,
    "Deflate": lambda data: zlib.compress(data, wbits=-15),
    "br": brotli.compress,
    "zstd": lambda data: pa.compress(data, "zstd", asbytes=True),
}


@pytest.mark.parametrize("coding", PACKERS)
def test_a_packed_body_is_read_whole_or_rejected(coding):
    def found(body, **options):
        headers = f"Content-Type: text/html\r\nContent-Encoding: {coding}"
        [item] = read(files.response(body, headers=headers), "a.warc", **options)
        return item

    page = files.page() + " " * 200_000
    packed = PACKERS[coding](page.encode())
    assert found(packed).text == found(page).text == page
    assert "body is damaged" in found(packed[:-9]).reason
    assert "--max-document-bytes" in found(packed, max_document_bytes=9999).reason


def test_part_of_a_page_gives_no_document():
    part = files.page().encode()[:600]
    block = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n%s\r\n%s"
    records = [
        files.warc_record("response", block % (b"", part), WARC_Truncated="length"),
        files.warc_record("response", block % (b"", part), WARC_Segment_Number=1),
        files.warc_record("response", block % (b"Content-Length: 900\r\n", part)),
        files.warc_record(
            "response", block % (b"Transfer-Encoding: Chunked\r\n", b"258\r\n%s\r\n" % part)
        ),
    ]
    truncated, *rejected = read(b"".join(records), "a.warc")
    assert truncated == Skipped("page that the crawler truncated")
    for rejection, cause in zip(rejected, ["segments", "600 of 900", "chunked"], strict=True):
        assert cause in rejection.reason
