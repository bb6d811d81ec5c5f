"""Web archives: the pages of a WARC file, and the texts of a WET file."""

import re
from collections.abc import Iterator
from itertools import count
from typing import Any

from langcodes import standardize_tag
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecordLoader

from rayem.core.document import Record
from rayem.core.errors import BadDocumentError, Rejection, Skipped
from rayem.inputs.columns import whole_characters
from rayem.inputs.file import File, Item
from rayem.inputs.streams import check_unpacked, read_bytes
from rayem.inputs.table import unpacked
from rayem.inputs.web import http, page
from rayem.inputs.web.article import site_of

_WAT = "a WAT file has only metadata, and no text. Name the crawl's WARC or WET files instead."
_RESUMED = "a record stops part-way, and the next one starts inside it"
_NEXT_RECORD = re.compile(rb"WARC/1\.[01](?:\r\n(?:WARC|Content)-|\r?\Z)")
_PAGES = ("text/html", "application/xhtml+xml")
_OTHER_RECORDS = ("warcinfo", "request", "metadata", "revisit", "continuation")
_MEDIA_TYPE = re.compile(r"[a-z]{1,12}/[a-z0-9.+-]{1,60}")
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w:.-]+)""", re.IGNORECASE)
_LONGEST_LINE = 1 << 20  # bytes


def read(file: File) -> Iterator[Item]:
    """warcio's own iterator is not used, since it ends without a word where a file is cut short."""
    if unpacked(file.name)[0].lower().endswith(".wat"):
        raise BadDocumentError(_WAT)
    loader = ArcWarcRecordLoader(verify_http=False)
    for number in count(1):
        stream = _RecordStream(file)
        while (line := file.stream.readline(_LONGEST_LINE)).isspace():
            pass
        if not line:
            return
        if number == 1 and line.startswith(b"\x1f\x8b"):
            raise BadDocumentError("it is compressed. End its name in .gz.")
        if line.count(b"WARC/") > 1:
            raise ValueError(_RESUMED)
        try:
            record = loader.parse_record_stream(stream, line, "warc")
        except (ArchiveLoadFailed, AttributeError):  # the latter for a response with no URI
            raise ValueError(f"record {number} has no WARC header") from None
        if record.rec_type == "warcinfo" and ".wat" in _header(record, "WARC-Filename")[-7:]:
            raise BadDocumentError(_WAT)
        if record.length is None:
            raise ValueError(f"record {number} has no Content-Length")
        item = _item(record, f"{file.source}:{number}", file)
        while record.raw_stream.read(1 << 20):
            pass
        if record.raw_stream.limit or not stream.readline().isspace():
            raise ValueError(f"record {number} does not end where its Content-Length says")
        yield item


class _RecordStream:
    """Holds one record, headers included, to the limit on unpacked size."""

    def __init__(self, file: File) -> None:
        self._file, self._size = file, 0

    def read(self, size: int) -> bytes:
        return self._counted(self._file.stream.read(size))

    def readline(self, size: int = _LONGEST_LINE) -> bytes:
        line = self._counted(self._file.stream.readline(min(size, _LONGEST_LINE)))
        if line.endswith((b"WARC/1.0\r\n", b"WARC/1.1\r\n")):
            raise ValueError(_RESUMED)
        return line

    def _counted(self, data: bytes) -> bytes:
        self._size += len(data)
        if self._file.packed:
            check_unpacked(self._size, self._file.options)
        return data


def _item(record: Any, source: str, file: File) -> Item:
    if (kind := (record.rec_type or "").lower()) in _OTHER_RECORDS:
        return Skipped(f"{kind} record")
    if _header(record, "WARC-Target-URI").lstrip("<").startswith(("urn:", "metadata:")):
        return Skipped("crawler's own record")  # such as wget's log, or Browsertrix's page text
    headers = record.http_headers
    if headers and (status := headers.get_statuscode()) != "200":
        return Skipped(f"HTTP {status if re.fullmatch('[0-9]{3}', status) else 'error'}")
    content_type = (headers.get_header("Content-Type") if headers else record.content_type) or ""
    media = (content_type or _header(record, "WARC-Identified-Payload-Type")).lower()
    media = match[0] if (match := _MEDIA_TYPE.search(media)) else "unknown type"
    if media not in _PAGES and (kind, media) != ("conversion", "text/plain"):
        return Skipped(media)
    # Crawlers cut a few pages in a hundred at a limit, so this is no fault of the file.
    if _header(record, "WARC-Truncated"):
        return Skipped("page that the crawler truncated")

    # A text in a WET file has the id of its page in the WARC file.
    own = _header(record, "WARC-Refers-To") or _header(record, "WARC-Record-ID")
    columns = {"url": _header(record, "WARC-Target-URI"), "date": _header(record, "WARC-Date")}
    id = columns.get(file.options.id_column or "") or own.strip("<>") or source
    try:
        if _header(record, "WARC-Segment-Number"):
            raise BadDocumentError("it continues in other segments, which are not joined.")
        data = read_bytes(record.raw_stream, file.options)
        if _NEXT_RECORD.search(data):
            raise ValueError(_RESUMED)
        data = http.body(data, headers, file.options) if headers and data else data
        if not data or data.isspace():
            return Skipped("page without an article")
        label = match[1] if (match := _CHARSET.search(content_type)) else None
        text = page.decode(data, label=label)
        if media in _PAGES:
            item = page.record(id, source, text)
        else:
            item = Record(id, source, text, columns={"text": text, "lang": _language(record)})
    except BadDocumentError as error:
        return Rejection(id, source, str(error))
    item.columns |= columns | {"site": site_of(columns["url"])}
    return item


def _language(record: Any) -> str | None:
    """The main language of a WET text. The header lists codes of three letters, as in "deu,eng"."""
    code = re.match(r"[a-z]{3}\b", _header(record, "WARC-Identified-Content-Language").lower())
    return code and standardize_tag(code[0])[:3].rstrip("-")


def _header(record: Any, name: str) -> str:
    return whole_characters(record.rec_headers.get_header(name) or "")
