"""Undoes the compression of files and of HTTP bodies. Damage anywhere is an error."""

import bz2
import gzip
import io
import lzma
import sys
import zlib
from collections.abc import Iterator
from functools import partial
from typing import Any

import brotli

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError, brotli.error)
_CHUNK = 1 << 16  # bytes
_DECOMPRESSORS: dict[str, Any] = {
    "bzip2": bz2.BZ2Decompressor,
    "xz": lzma.LZMADecompressor,
    # Files made with `zstd --long=31` need the largest window.
    "zstd": partial(
        zstd.ZstdDecompressor, options={zstd.DecompressionParameter.window_log_max: 31}
    ),
}


def unpack(stream: Any, compression: str | None) -> Any:
    """A buffered binary stream of what this buffered stream unpacks to."""
    if compression is None:
        return stream
    if compression == "gzip":
        return gzip.open(stream)
    single = {"br": _brotli, "deflate": _deflate}.get(compression)
    chunks = single(stream.read()) if single else _every_stream(stream, compression)
    return stream_of(chunks)


def stream_of(chunks: Iterator[bytes]) -> io.BufferedReader:
    return io.BufferedReader(_Chunks(chunks), _CHUNK)


def _every_stream(file: Any, compression: str) -> Iterator[bytes]:
    """`bz2.open` and `lzma.open` would take a damaged second stream for the end of the file."""
    data, padded = b"", False
    while data := data or file.read1(_CHUNK):
        if data[0] == 0:
            data, padded = data.lstrip(b"\0"), True
            continue
        if padded and compression != "xz":  # Only xz allows zeros between two streams.
            raise OSError("there are zeros in place of its data")
        decompressor = _DECOMPRESSORS[compression]()
        while not decompressor.eof:
            if decompressor.needs_input and not (data := data or file.read1(_CHUNK)):
                raise EOFError
            yield decompressor.decompress(data, _CHUNK)
            data = b""
        data = decompressor.unused_data


def _brotli(data: bytes) -> Iterator[bytes]:
    decompressor = brotli.Decompressor()
    while chunk := decompressor.process(data, output_buffer_limit=_CHUNK):
        yield chunk
        data = b""
    if not decompressor.is_finished():
        raise EOFError


def _deflate(data: bytes) -> Iterator[bytes]:
    """Servers send "deflate" both with zlib's header and without it."""
    has_header = data[0] & 0x0F == 8 and int.from_bytes(data[:2]) % 31 == 0
    decompressor = zlib.decompressobj(zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)
    while chunk := decompressor.decompress(data, 1 << 22):
        yield chunk
        data = decompressor.unconsumed_tail
    if not decompressor.eof:
        raise EOFError


class _Chunks(io.RawIOBase):
    """A stream over chunks of bytes. After an error it raises that error again."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._chunk = filter(None, chunks), io.BytesIO()
        self._error: Exception | None = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self._error:
            raise self._error
        if size := self._chunk.readinto(buffer):
            return size
        try:
            self._chunk = io.BytesIO(next(self._chunks, b""))
        except DAMAGE as error:
            self._error = error
            raise
        return self._chunk.readinto(buffer)
