"""What a file's name says: its format, its compression and its document's id."""

import re
from posixpath import splitext

from rayem.core.options import InputOptions

COMPRESSIONS = {".gz": "gzip", ".zst": "zstd", ".zstd": "zstd"}
FORMATS = {
    **dict.fromkeys((".txt", ".text", ".out"), "text"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    **dict.fromkeys((".conllu", ".conll"), "conllu"),
    **dict.fromkeys((".dis", ".rs3", ".rs4", ".rsd"), "tree"),
    ".parquet": "parquet",
    ".tok": "tok",
    ".edus": "edus",
}
# Beside each text, RST-DT has a folder of the annotation tool's working files.
_WORKING_FILE = re.compile(r"(?:^|/)(?:wsj_\d+\.out|file\d)\.rst/")


def unpacked(name: str) -> tuple[str, str | None]:
    """The name without a compression's suffix, and that compression."""
    stem, suffix = splitext(name)
    compression = COMPRESSIONS.get(suffix.lower())
    return stem if compression else name, compression


def format_of(name: str, options: InputOptions | None = None) -> str:
    if options and options.input_format != "auto":
        return options.input_format
    return FORMATS.get(splitext(unpacked(name)[0])[1].lower(), "text")


def document_id(name: str) -> str:
    """The path without the suffixes that we know."""
    if name == "-":
        return "stdin"
    name = unpacked(name)[0]
    while (parts := splitext(name))[1].lower() in FORMATS:
        name = parts[0]
    return name


def holds_many(name: str, options: InputOptions) -> bool:
    """Whether this file can hold several documents."""
    return format_of(name, options) in ("jsonl", "csv", "parquet", "conllu", "tok")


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
