"""A web page. Its article is extracted later, by the worker that parses it: see `article`."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress

import chardetng_py
import webencodings

from rayem.core.document import Record
from rayem.core.errors import BadDocumentError
from rayem.inputs.file import File, Item
from rayem.inputs.streams import read_bytes
from rayem.options import InputOptions

_CHARSET = re.compile(
    rb"""(?:<meta|<\?xml)[^>]*?(?:charset|encoding)\s*=\s*["']?([\w:.-]+)""", re.I
)
_LANGUAGE = re.compile(r"""<html[^>]{0,2000}?\blang\s*=\s*["']?([a-z]{2,3})\b""", re.I)
_HEAD = 16_384  # a page declares its encoding and language within this many bytes


def read(file: File) -> Iterator[Item]:
    yield record(file.id, file.source, decode(read_bytes(file.stream, file.options), file.options))


def record(id: str, source: str, text: str) -> Record:
    if not text or text.isspace() or "\0" in text[:1000]:
        raise BadDocumentError("it is empty or binary, and not HTML.")
    language = _LANGUAGE.search(text, 0, _HEAD)
    return Record(id, source, text, "html", columns={"lang": language and language[1].lower()})


def declared(data: bytes) -> str | None:
    return found[1].decode() if (found := _CHARSET.search(data, 0, _HEAD)) else None


def decode(data: bytes, options: InputOptions | None = None, label: str | None = None) -> str:
    """UTF-8 if it is that. Else as Firefox reads it: by a label, or by the bytes themselves."""
    if (text := _as_utf8(data)) is not None:
        return text
    if options and options.encoding != "utf-8":
        return data.decode(options.encoding, "replace")
    named = map(webencodings.lookup, filter(None, [label, declared(data)]))
    known = (encoding.name for encoding in named if encoding)
    name = next((name for name in known if not name.startswith("utf-") or b"\0" in data), None)
    name = name or chardetng_py.detect(data)
    # The standard reads GBK with the decoder of GB18030, which has more characters.
    encoding = webencodings.lookup("gb18030" if name.lower() == "gbk" else name)
    return str(
        webencodings.decode(data, encoding or webencodings.Encoding(name, codecs.lookup(name)))[0]
    )


def _as_utf8(data: bytes) -> str | None:
    """The text, if all of it is UTF-8 but for a few stray bytes."""
    # ISO-2022-JP and UTF-16 can pass for ASCII. A single byte is found far sooner than two.
    if (b"\x1b" in data and b"\x1b$" in data) or b"\0" in data[:4]:
        return None
    with suppress(UnicodeError):  # A crawler may cut a page inside its last character.
        return codecs.getincrementaldecoder("utf-8-sig")().decode(data)
    text = data.decode("utf-8-sig", "replace")
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return text if 4 * text.count("\ufffd") < beyond_ascii else None
