"""The table of input formats, and what a file's name says: its format, compression and id."""

import re
from posixpath import splitext
from typing import NamedTuple

from rayem.formats import names
from rayem.options import InputOptions


class Format(NamedTuple):
    reader: str  # the module of `rayem.inputs` whose `read` yields the file's records
    suffixes: str
    many: bool = False  # a file can hold several documents
    pages: bool = False  # its documents keep their address, dates, title and site


VENDORS = ("nexis", "factiva", "proquest", "europresse")
FORMATS = {
    "text": Format("text", ".txt .text .out"),
    "markdown": Format("text", ".md .markdown"),
    "html": Format("web.page", ".html .htm .xhtml", pages=True),
    "jsonl": Format("jsonl", ".jsonl .ndjson", many=True),
    "json": Format("json", ".json", many=True),
    "csv": Format("csv", ".csv .tsv", many=True),
    "parquet": Format("parquet", ".parquet", many=True),
    "warc": Format("web.warc", ".warc .wet .wat", many=True, pages=True),
    "sgml": Format("sgml", ".sgml .sgm", many=True),
    "docx": Format("exports.reader", ".docx", many=True, pages=True),
    "rtf": Format("exports.reader", ".rtf", many=True, pages=True),
    "nitf": Format("exports.reader", ".nitf", many=True, pages=True),
    **dict.fromkeys(VENDORS, Format("exports.reader", "", many=True, pages=True)),
    "feed": Format("web.feed", ".rss .atom .rdf", many=True, pages=True),
    "wacz": Format("zip", ".wacz", many=True),
    "tar": Format("tar", ".tar", many=True),
    "zip": Format("zip", ".zip", many=True),
    "conllu": Format("conllu", ".conllu .conll", many=True),
    "tok": Format("conllu", ".tok", many=True),
    "edus": Format("edus", ".edus"),
    "tree": Format("tree", ".dis .rs3 .rs4 .rsd"),
}
ARCHIVES = ("tar", "zip", "wacz")
COMPRESSIONS = names.COMPRESSIONS | {".bz2": "bzip2", ".xz": "xz"}
_COMPRESSED_TAR = {".tgz": "gzip", ".tzst": "zstd", ".tbz": "bzip2", ".tbz2": "bzip2", ".txz": "xz"}
_BY_SUFFIX = {suffix: name for name, kind in FORMATS.items() for suffix in kind.suffixes.split()}
# Beside each text, RST-DT has a folder of the annotation tool's working files.
_WORKING_FILE = re.compile(r"(?:^|/)(?:wsj_\d+\.out|file\d)\.rst/")


def unpacked(name: str) -> tuple[str, str | None]:
    """The name without a compression's suffix, and that compression."""
    stem, suffix = splitext(name)
    if suffix.lower() in _COMPRESSED_TAR:
        return f"{stem}.tar", _COMPRESSED_TAR[suffix.lower()]
    return names.unpacked(name, COMPRESSIONS)


def format_of(name: str, options: InputOptions | None = None) -> str:
    """For an archive, --input-format is about the files inside it."""
    by_suffix = _BY_SUFFIX.get(splitext(unpacked(name)[0])[1].lower(), "text")
    chosen = options.input_format if options else "auto"
    return by_suffix if chosen == "auto" or by_suffix in ARCHIVES else chosen


def document_id(name: str) -> str:
    """The path without the suffixes that we know."""
    return names.document_id(unpacked(name)[0], _BY_SUFFIX)


def holds_many(name: str, options: InputOptions) -> bool:
    """Whether this file can hold several documents."""
    return FORMATS[format_of(name, options)].many


def siblings(names: list[str]) -> list[tuple[str, str | None]]:
    """Of files that share an id, those to read, each with the one that holds its EDUs, if any."""
    by_format: dict[str, list[str]] = {}
    for name in names:
        if not _WORKING_FILE.search(name):
            by_format.setdefault(format_of(name), []).append(name)
    if "conllu" in by_format:
        by_format.pop("tok", None)  # DISRPT ships each document in both
    # A tree's leaves come first, since they are what a parse will be scored against.
    edus = next(iter(by_format.pop("tree", []) + by_format.pop("edus", [])), None)
    texts = [name for kind in ("text", "markdown", "conllu") for name in by_format.pop(kind, [])]
    chosen = [(name, edus) for name in texts] or ([(edus, None)] if edus else [])
    return chosen + [(name, None) for others in by_format.values() for name in others]
