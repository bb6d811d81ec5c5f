"""From a file's bytes to its text, decoded and within the size limits."""

import codecs
import io
import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any, BinaryIO

from rayem.core.errors import BadDocumentError
from rayem.inputs import compression
from rayem.options import InputOptions

# What decompressors and the libraries for each format raise when a file is damaged.
DAMAGE = (
    *compression.DAMAGE,
    *(ValueError, NotImplementedError, tarfile.TarError, zipfile.BadZipFile),
)
HEAD = 1 << 18  # bytes that tell a file's format; an export's styles alone may have 100,000
_HOLE = "\0" * 512  # a disk block that a crash left unwritten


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

    def close(self) -> None:
        """The stream stays open, so that it can be read again from its start."""

    def readinto(self, buffer: Any) -> int:
        try:
            data = self._stream.read(len(buffer))
        except Exception as error:
            self.failure = error
            raise
        buffer[: len(data)] = data
        return len(data)


def seekable(stream: Any, options: InputOptions) -> BinaryIO:
    """Parquet and zip files are read from their end, so one that cannot seek is held in memory."""
    if isinstance(stream, io.BufferedReader) and stream.seekable():
        return stream
    return io.BytesIO(read_whole(stream, options))


def read_whole(stream: Any, options: InputOptions) -> bytes:
    held = io.BytesIO()
    while chunk := stream.read(1 << 20):
        if held.tell() + held.write(chunk) > options.max_unpacked_bytes:
            raise BadDocumentError(
                f"over {options.max_unpacked_bytes:,} bytes, and it must fit in memory. Unpack it "
                "if it is packed or piped, or raise --max-unpacked-bytes."
            )
    return held.getvalue()


def with_head(stream: Any) -> tuple[bytes, Any]:
    """The stream's first bytes, and a stream that begins with them again."""
    head, chunks = b"", iter(lambda: stream.read1(1 << 16), b"")
    with suppress(EOFError):  # The stream raises it again, after the documents before the break.
        while len(head) < HEAD and (chunk := next(chunks, b"")):
            head += chunk
    return head, compression.stream_of(chain([head], chunks))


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


def text_stream(stream: Any, options: InputOptions, newline: str | None = "") -> io.TextIOWrapper:
    """Bytes that do not decode stay in the text, for `check_text` to find."""
    return io.TextIOWrapper(stream, _codec(options), "surrogateescape", newline=newline)


def read_lines(stream: BinaryIO, options: InputOptions, *, packed: bool) -> Iterator[str]:
    """Each line with its end. Of an overlong one only enough is kept for `checked` to refuse."""
    reader = text_stream(stream, options)
    limit = options.max_document_bytes + 2
    while line := reader.readline(limit):
        size, rest = len(line), line
        while size >= limit and rest and rest[-1] not in "\r\n":
            rest = reader.readline(1 << 20)
            size += len(rest)
            if packed:
                check_unpacked(size, options)
        if _HOLE in line:
            raise ValueError("it has a block of zeros in place of its lines")
        yield line


def checked(text: str, options: InputOptions, line: int = 1) -> str:
    """The text of one document, which starts on this line, if it is text and not too long."""
    if check_text(text, options, line) > options.max_document_bytes:
        raise too_large(options)
    return text


def check_text(text: str, options: InputOptions, line: int) -> int:
    """Fail if the text was not in the encoding that it was read in. Returns its size in UTF-8."""
    if "\0" in text:
        raise undecodable("it holds NUL bytes, so it looks binary", options)
    try:
        return len(text.encode())
    except UnicodeEncodeError as error:
        line, byte = line + text.count("\n", 0, error.start), ord(text[error.start]) & 0xFF
        raise undecodable(f"line {line} has the byte 0x{byte:02x}", options) from None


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
