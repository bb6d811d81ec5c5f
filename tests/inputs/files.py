"""Small files of each format, and reading them back."""

import gzip
import io
import json
import tarfile
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq

from rayem.core.document import Record
from rayem.inputs.records import read_records
from rayem.inputs.web.article import extract
from rayem.options import InputOptions

STORY = (
    "The harbour of Lowmarket reopened on Monday, after divers had cleared the channel of wreckage "
    "that the winter's storms had left behind. Forty boats waited outside."
)


def read(data, name, **options):
    stream = io.BytesIO(data.encode() if isinstance(data, str) else data)
    return list(read_records(stream, name, name, InputOptions(**options)))


def articles(data, name, **options):
    items = read(data, name, **options)
    found = [extract(x, InputOptions(**options)) if isinstance(x, Record) else x for x in items]
    return [x[0] if isinstance(x, tuple) else x for x in found]


def page(title="Harbour reopens", lang="en", head=""):
    return f"""<!DOCTYPE html><html lang="{lang}"><head>{head}
<title>{title} | The Daily Tide</title>
<script>var tracked = "No prose here.";</script></head><body>
<header><h1>The Tide</h1><nav><a href="/">Home</a> <a href="/sport">Sport</a></nav></header>
<article><h1>{title}</h1><p>{STORY}</p><h2>What comes next</h2>
<p>The council will pay for <b>two</b> more dredgers, because one café owner&rsquo;s petition
drew a thousand names in a week. It has set these dates for the work on the channel:</p>
<ul><li>Dredging starts in May</li><li>New buoys follow in June</li></ul></article>
<footer><p>Subscribe to our newsletter.</p></footer></body></html>"""


def warc_record(kind, block, number=0, **headers):
    fields = {
        "WARC-Type": kind,
        "WARC-Record-ID": f"<urn:uuid:{number}>",
        "WARC-Target-URI": f"https://example.org/{number}",
        "WARC-Date": f"2024-05-{number + 10}T08:00:00Z",
        **{name.replace("_", "-"): value for name, value in headers.items()},
        "Content-Length": len(block),
    }
    head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    return f"WARC/1.0\r\n{head}\r\n".encode() + block + b"\r\n\r\n"


def response(body, number=0, status="200 OK", headers="Content-Type: text/html"):
    body = body.encode() if isinstance(body, str) else body
    block = f"HTTP/1.1 {status}\r\n{headers}\r\n\r\n".encode() + body
    return warc_record("response", block, number)


def gzipped_apart(records):
    return b"".join(gzip.compress(record, mtime=0) for record in records)


def tar(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, data in members.items():
            header = tarfile.TarInfo(name)
            header.size = len(data)
            archive.addfile(header, io.BytesIO(data))
    return buffer.getvalue()


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def parquet(table):
    buffer = io.BytesIO()
    table = pa.Table.from_pylist(table) if isinstance(table, list) else table
    pq.write_table(table, buffer, row_group_size=1)
    return buffer.getvalue()


def rss(items):
    """It declares only one of the prefixes that its items may use, as many feeds do."""
    head = '<rss version="2.0" xmlns:x="urn:x"><channel><title>Daily Tide</title>'
    return head + "".join(f"<item>{item}</item>" for item in items) + "</channel></rss>"
