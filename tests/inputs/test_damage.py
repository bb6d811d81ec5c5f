"""Cut and damaged files: no reader crashes, and no document goes missing without a word."""

import bz2
import gzip
import json
import lzma
import random

import pytest

from rayem.core.document import Record
from rayem.core.errors import Rejection, Skipped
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
    "a.jsonl.bz2": [bz2.compress(jsonl(ROWS))],
    "a.jsonl.xz": [lzma.compress(jsonl(ROWS))],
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
