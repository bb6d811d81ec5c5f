"""The suffixes in the names of tree files. `rayem.inputs.table` knows more, for input files."""

from collections.abc import Container, Mapping
from posixpath import splitext

COMPRESSIONS = {".gz": "gzip", ".zst": "zstd", ".zstd": "zstd"}
# These are escaped where a document's id becomes a file's name. Stored names depend on the
# list, so it does not grow with the input formats.
FORMATS = (
    *(".txt", ".text", ".out", ".md", ".markdown", ".jsonl", ".ndjson", ".json", ".csv", ".tsv"),
    *(".conllu", ".conll", ".dis", ".rs3", ".rs4", ".rsd", ".parquet", ".tok", ".edus"),
)


def unpacked(name: str, compressions: Mapping[str, str] = COMPRESSIONS) -> tuple[str, str | None]:
    """The name without a compression's suffix, and that compression."""
    stem, suffix = splitext(name)
    compression = compressions.get(suffix.lower())
    return stem if compression else name, compression


def document_id(name: str, suffixes: Container[str] = FORMATS) -> str:
    """The path without any of these suffixes."""
    if name == "-":
        return "stdin"
    name = unpacked(name)[0]
    while (parts := splitext(name))[1].lower() in suffixes:
        name = parts[0]
    return name
