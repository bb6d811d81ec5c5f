"""One plain or Markdown text. A file that is plainly something else is refused."""

import re
from collections.abc import Iterator

from rayem.core.document import Record
from rayem.core.errors import BadDocumentError, FailedFile, Rejection, Skipped
from rayem.inputs.exports.reader import vendor_of
from rayem.inputs.file import File, Item
from rayem.inputs.table import format_of

_PLAIN = ("text", "html")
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
_FEED = re.compile(r"(?:<!--.*?-->\s*|<[?!][^>]*>\s*)*+<(?:\w+:)?(?:rss|feed|entry|RDF)[\s>]", re.S)
_UNREAD = {
    rb"%PDF-": "a PDF, which has pages and no paragraphs. Export it as DOCX, RTF or HTML.",
    rb"\xd0\xcf\x11\xe0": "an old or locked Office file. Save it as DOCX, with no password.",
    rb"PK\x03\x04.{26}mimetype": "an OpenDocument or EPUB file. Save it as DOCX or CSV.",
    rb"PK\x03\x04.*xl/workbook": "an Excel workbook. Save it as CSV UTF-8.",
    rb"7z\xbc\xaf|Rar!\x1a": "a 7-Zip or RAR archive. Unpack it, or pack it as zip.",
    rb"(?:[\w-]+: [^\n]*\n(?:\s[^\n]*\n)?){1,9}Content-Type: multipart/related": (
        "a web page in a single file (MHTML). Save it as HTML."
    ),
}
# Beside a page that it saves, a browser puts a folder that is named in the user's language.
_PART_OF_PAGE = re.compile(
    r"[_-](?:files?|Dateien|fichiers|archivos|arquivos|bestanden|pliki|filer)/[^/]*"
    r"\.(?:js|css|download|png|gif|jpe?g|svg|webp|ico|woff2?)$",
    re.IGNORECASE,
)
_SUBTITLES = rb"WEBVTT|\[Script Info]|(?:\d+\s+)?\d\d?:\d\d:\d\d[,.]\d+(?: ?--> ?|,)\d\d?:\d\d"
_COMPRESSED = {b"\x1f\x8b": ".gz", b"\x28\xb5\x2f\xfd": ".zst", b"\xfd7zXZ": ".xz"}
_COMPRESSED |= {b"BZh%d1AY" % level: ".bz2" for level in range(1, 10)}


def announced_format(file: File, format: str) -> str:
    """An export may be saved as .txt, .doc or .html, and a feed as .xml, so their openings tell."""
    if file.options.input_format in _PLAIN:
        return format
    if file.head.startswith(b"PK\3\4") and b"word/document" in file.head and format in _PLAIN:
        return "docx"
    for opening, reason in _UNREAD.items():
        if re.match(opening, file.head.lstrip(), re.DOTALL):
            raise BadDocumentError(f"this is {reason}")
    if format not in _PLAIN:
        return format
    if file.opening.startswith("{\\rtf"):
        return "rtf"
    if _FEED.match(file.opening):
        return "feed"
    return vendor.name if (vendor := vendor_of(file.opening)) else format


def read(file: File) -> Iterator[Item]:
    if format_of(file.name, file.options) == "markdown":
        yield Record(file.id, file.source, file.text(), "markdown")
    elif _PART_OF_PAGE.search(file.source):
        yield Skipped("script, style or picture of a saved page")
    elif file.options.input_format == "auto" and (refusal := _refusal(file)):
        yield refusal
    else:
        yield Record(file.id, file.source, file.text())


def _refusal(file: File) -> Rejection | None:
    head = file.head[:4096].removeprefix(b"\xef\xbb\xbf").lstrip()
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
