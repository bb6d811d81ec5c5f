"""The body of a recorded HTTP response, as the server meant it."""

import io
import re
from typing import Any

from warcio.bufferedreaders import ChunkedDataException, ChunkedDataReader

from rayem.core.errors import BadDocumentError
from rayem.inputs import compression
from rayem.inputs.streams import read_bytes
from rayem.options import InputOptions

_CODINGS = {"gzip": "gzip", "x-gzip": "gzip", "deflate": "deflate", "br": "br", "zstd": "zstd"}
_CHUNK_SIZE = re.compile(rb"[0-9a-fA-F]+ *(?:;[^\r\n]*)?\r\n")
_MARKUP = re.compile(rb"(?:\xef\xbb\xbf)?\s*<[!?a-zA-Z][ -~\s]{4}")
_PAGE_END = re.compile(rb"</(?:html|body)\s*>", re.IGNORECASE)


def body(data: bytes, headers: Any, options: InputOptions) -> bytes:
    """The whole body, without chunks and compression. Part of a body is an error.

    Some archives store a body unpacked and keep the headers that call it chunked or compressed.
    """
    transfer = _values(headers, "Transfer-Encoding")
    promised = "".join(_values(headers, "Content-Length")[:1])
    if "chunked" in transfer:
        data = _joined_chunks(data) if _CHUNK_SIZE.match(data) else data
    elif promised.isdecimal() and len(data) < float(promised) and not _PAGE_END.search(data):
        raise BadDocumentError(f"its body stops after {len(data):,} of {promised[:20]} bytes.")
    for coding in reversed(_values(headers, "Content-Encoding") + transfer):
        if _MARKUP.match(data) or not data or coding in ("chunked", "identity", "none", "utf-8"):
            continue
        if coding not in _CODINGS:
            raise BadDocumentError(f"its Content-Encoding {coding[:20]} cannot be read.")
        try:
            data = read_bytes(compression.unpack(io.BytesIO(data), _CODINGS[coding]), options)
        except compression.DAMAGE as error:
            cause = str(error) or "it ends too soon"
            raise BadDocumentError(f"its {coding} body is damaged: {cause}.") from None
    return data


def _values(headers: Any, name: str) -> list[str]:
    return (headers.get_header(name) or "").lower().replace(",", " ").split()


def _joined_chunks(data: bytes) -> bytes:
    # The reader knows no trailer fields after the last chunk, so an empty line stands in for them.
    data = re.sub(rb"(?<=\r\n0\r\n)[ -~\r\n]{0,2000}\Z", b"\r\n", data)
    try:
        return bytes(ChunkedDataReader(io.BytesIO(data), raise_exceptions=True).read())
    except ChunkedDataException:
        raise BadDocumentError("its chunked body is damaged, or ends too soon.") from None
