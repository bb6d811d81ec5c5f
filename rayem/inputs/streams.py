"""From a file's bytes to its text, unpacked, decoded and within the size limits."""

import bz2
import codecs
import gzip
import io
import lzma
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from typing import Any, BinaryIO

from rayem.core.errors import BadDocumentError
from rayem.options import InputOptions

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# What decompressors and the libraries for each format raise when a file is damaged.
DAMAGE = (
    *(OSError, EOFError, ValueError, NotImplementedError),
    *(zlib.error, lzma.LZMAError, zstd.ZstdError, tarfile.TarError, zipfile.BadZipFile),
)
_DECOMPRESSORS: dict[str, Any] = {
    "gzip": gzip.open,
    "bzip2": bz2.open,
    "xz": lzma.open,
    # Files made with `zstd --long=31` need the largest window.
    "zstd": partial(zstd.open, options={zstd.DecompressionParameter.window_log_max: 31}),
}


class WatchedStream(io.RawIOBase):
    """Remembers a failure of the disk or the network.

    Decompressors raise `OSError` for damaged data too, and only that is the file's fault.
    """

    def __init__(self, stream: Any, *, in_archive: bool = False) -> None:
        self._stream, self._in_archive = stream, in_archive
        self.failure: Exception | None = None

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return not self._in_archive and self._stream.seekable()

    def seek(self, offset: int, whence: int = 0) -> int:
        self._stream.seek(offset, whence)
        return self._stream.tell()

    def readinto(self, buffer: Any) -> int:
        try:
            data = self._stream.read(len(buffer))
        except Exception as error:
            self.failure = error
            raise
        buffer[: len(data)] = data
        return len(data)


def unpack(stream: WatchedStream, compression: str | None) -> Any:
    """A buffered binary stream of the file's content."""
    buffered = io.BufferedReader(stream, 1 << 16)
    return _DECOMPRESSORS[compression](buffered) if compression else buffered


def seekable(stream: Any, options: InputOptions) -> BinaryIO:
    """Parquet and zip files are read from their end, so one that cannot seek is held in memory."""
    if isinstance(stream, io.BufferedReader) and stream.seekable():
        return stream
    held = io.BytesIO()
    while chunk := stream.read(1 << 20):
        if held.tell() + held.write(chunk) > options.max_unpacked_bytes:
            raise BadDocumentError(
                f"over {options.max_unpacked_bytes:,} bytes, which must fit in memory when it is "
                "packed or piped. Give it as a plain file, or raise --max-unpacked-bytes."
            )
    return held


def read_bytes(stream: BinaryIO, options: InputOptions) -> bytes:
    data = bytearray()
    while chunk := stream.read(1 << 16):
        data += chunk
        if len(data) > options.max_document_bytes:
            raise too_large(options)
    return bytes(data)


def read_text(stream: BinaryIO, options: InputOptions) -> str:
    """The whole file, with its line ends as they are."""
    text = read_bytes(stream, options).decode(_codec(options), "surrogateescape")
    return checked(text, options)


def read_pieces(stream: Any, options: InputOptions) -> Iterator[str]:
    """The text in pieces of any length. Bytes that do not decode stay, for `checked` to find."""
    chunks = iter(partial(stream.read1, 1 << 16), b"")
    return codecs.iterdecode(chunks, _codec(options), "surrogateescape")


def read_lines(stream: BinaryIO, options: InputOptions, *, packed: bool) -> Iterator[str]:
    """Each line with its end. Bytes that do not decode stay in it, for `checked` to find.

    Of an overlong line only enough is kept for `checked` to refuse it.
    """
    reader = io.TextIOWrapper(stream, _codec(options), "surrogateescape", newline="")
    limit = options.max_document_bytes + 2
    while line := reader.readline(limit):
        size, rest = len(line), line
        while size >= limit and rest and rest[-1] not in "\r\n":
            rest = reader.readline(1 << 20)
            size += len(rest)
            if packed:
                check_unpacked(size, options)
        yield line


def checked(text: str, options: InputOptions, line: int | None = 1) -> str:
    """The text of one document, which starts on this line, if it is text and not too long."""
    try:
        size = len(text.encode())
    except UnicodeEncodeError as error:
        place = "it" if line is None else f"line {line + text.count(chr(10), 0, error.start)}"
        byte = ord(text[error.start]) & 0xFF
        cause = "it looks binary" if "\0" in text else f"{place} has the byte 0x{byte:02x}"
        raise undecodable(cause, options) from None
    if size > options.max_document_bytes:
        raise too_large(options)
    if "\0" in text:
        raise undecodable("it holds NUL bytes, so it looks binary", options)
    return text


def check_unpacked(size: int, options: InputOptions) -> None:
    if size > options.max_unpacked_bytes:
        raise BadDocumentError(
            f"a record unpacks to more than {options.max_unpacked_bytes:,} bytes, so the rest of "
            "the file was not read. Remove that record, or raise --max-unpacked-bytes."
        )


def too_large(options: InputOptions) -> BadDocumentError:
    return BadDocumentError(
        f"larger than {options.max_document_bytes:,} bytes. "
        "Split it, or raise --max-document-bytes."
    )


def undecodable(cause: str, options: InputOptions) -> BadDocumentError:
    return BadDocumentError(
        f"not {options.encoding.upper()} text: {cause}. "
        "If it is text, name its encoding with --encoding, such as cp1252 or utf-16."
    )


def _codec(options: InputOptions) -> str:
    return "utf-8-sig" if codecs.lookup(options.encoding).name == "utf-8" else options.encoding
