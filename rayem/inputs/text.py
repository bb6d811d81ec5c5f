"""One plain text. A file that is plainly something else is refused."""

import re
from collections.abc import Iterator

from rayem.core.document import Record
from rayem.core.errors import BadDocumentError, FailedFile, Rejection
from rayem.inputs import nexis
from rayem.inputs.file import File, Item

_OBJECT = rb'\{\s*"[^"\n]*"\s*:'
_BLOCK_TAG = rb"(?:html|head|body|div|p|article|section|h[1-6]|table|ul|meta|script|span)[\s>]"
# How other formats begin, and the --input-format that reads each.
_OPENINGS = [
    (_OBJECT + rb"[^\n]*(?:\}\s*\n\s*\{|\}\s*$|$)", "JSON", "jsonl"),
    (rb"(?:\[\s*)?" + _OBJECT, "JSON", "json"),
    (rb"(?:<[?!][^>]*>\s*|<\w+>\s*)?<(?:DOC|REUTERS)[\s>]", "newswire SGML", "sgml"),
    (rb"(?:<\?[^>]*>\s*|<!--.*?-->\s*)*+<(?:!doctype html|" + _BLOCK_TAG + rb")", "HTML", "html"),
    (rb"WARC/\d", "a web archive", "warc"),
    (rb"(?:#[^\n]*\n)*+1(?:-\d)?(?:\t[^\t\n]+){8,9}\r?\n", "CoNLL-U", "conllu"),
    (rb"PAR1[\0-\x1f]", "Parquet", "parquet"),
    (rb"PK\x03\x04", "a zip archive", "zip"),
    (rb".{257}ustar[ \0]", "a tar archive", "tar"),
]
_XML = rb"<\?xml|<!doctype|<(\w+)(?: [^<>]*)?>\s*<\w+[^<>]*>.*</\w"
_FEED = re.compile(r"\s*(?:<[?!][^>]*>\s*)*+<(?:rss|feed|rdf:RDF)[\s>]")
_SUBTITLES = rb"WEBVTT|\[Script Info]|(?:\d+\s+)?\d\d?:\d\d:\d\d[,.]\d+(?: ?--> ?|,)\d\d?:\d\d"
_COMPRESSED = {b"\x1f\x8b": ".gz", b"\x28\xb5\x2f\xfd": ".zst", b"\xfd7zXZ": ".xz"}
_COMPRESSED |= {b"BZh%d1AY" % level: ".bz2" for level in range(1, 10)}


def announced_format(file: File) -> str:
    """A Nexis export is saved as .txt and a feed as .xml, so only their openings tell."""
    head = file.stream.peek(8192)[:8192].decode(file.options.encoding, "replace").lstrip("\ufeff")
    return "feed" if _FEED.match(head) else "nexis" if nexis.SIGN.search(head) else "text"


def read(file: File) -> Iterator[Item]:
    if file.options.input_format == "auto" and (refusal := _refusal(file)):
        yield refusal
    else:
        yield Record(file.id, file.source, file.text())


def _refusal(file: File) -> Rejection | None:
    head = file.stream.peek(4096)[:4096].removeprefix(b"\xef\xbb\xbf").lstrip()
    for opening, what, format in _OPENINGS:
        if re.match(opening, head, re.DOTALL | re.IGNORECASE):
            reason = f"this is {what}, not prose. Read it with --input-format {format}."
            return (Rejection if format == "html" else FailedFile)(file.id, file.source, reason)
    for opening, suffix in _COMPRESSED.items():
        if head.startswith(opening):
            return FailedFile(file.id, file.source, f"it is compressed. End its name in {suffix}.")
    if re.match(_SUBTITLES, head):
        raise BadDocumentError("these are subtitles, not prose. Save their text without the times.")
    if re.match(_XML, head, re.DOTALL | re.IGNORECASE):
        raise BadDocumentError(
            "this is markup, not prose. --input-format html looks for an article in it, "
            "and --input-format text parses it with its tags."
        )
    return None
