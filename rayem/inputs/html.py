"""A web page. Its article is extracted later, by the worker that parses it: see `article`."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress

from rayem.core.document import Record
from rayem.core.errors import BadDocumentError
from rayem.inputs.file import File, Item
from rayem.inputs.streams import read_bytes

_CHARSET = re.compile(rb"""(?:<meta|<\?xml)[^>]*?(?:charset|encoding)\s*=\s*["']?([\w-]+)""", re.I)
_LANGUAGE = re.compile(r"""<html[^>]{0,2000}?\blang\s*=\s*["']?([a-z]{2,3})\b""", re.I)
_HEAD = 16_384  # a page declares its encoding and language within this many bytes
# Browsers read these encodings as the larger ones that pages really use.
_SUPERSETS = {"ascii": "cp1252", "iso8859-1": "cp1252", "gb2312": "gb18030", "shift_jis": "cp932"}


def read(file: File) -> Iterator[Item]:
    data = read_bytes(file.stream, file.options)
    encoding = file.options.encoding
    yield page(file.id, file.source, data, None if encoding == "utf-8" else encoding)


def page(id: str, source: str, data: bytes, encoding: str | None) -> Record:
    text = decode(data, encoding)
    if not text.strip() or "\0" in text[:1000]:
        raise BadDocumentError("it is empty or binary, and not HTML.")
    language = _LANGUAGE.search(text, 0, _HEAD)
    return Record(id, source, text, "html", columns={"lang": language and language[1].lower()})


def decode(data: bytes, encoding: str | None) -> str:
    """UTF-8 if it is that. Else by the server's or the page's own word, as a browser reads it."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    with suppress(UnicodeError):  # a crawler may cut a page inside its last character
        return codecs.getincrementaldecoder("utf-8-sig")().decode(data)
    declared = _CHARSET.search(data, 0, _HEAD)
    for name in filter(None, [encoding, declared and declared[1].decode()]):
        with suppress(LookupError, ValueError):
            name = codecs.lookup(name).name
            return data.decode(_SUPERSETS.get(name, name), "replace")
    return data.decode("cp1252", "replace")
