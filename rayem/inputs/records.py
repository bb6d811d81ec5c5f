"""Any input file as a stream of records. Only the cheap work of telling documents apart is here."""

import io
import json
import zlib
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

from rayem.core.document import Record
from rayem.core.errors import BadDocumentError, FailedFile, RayemError, Rejection
from rayem.core.options import InputOptions
from rayem.formats.names import document_id, format_of, holds_many, siblings, unpacked
from rayem.inputs import conllu, rows, streams

__all__ = [
    "document_id",
    "edu_record",
    "holds_many",
    "read_edus",
    "read_records",
    "selected",
    "siblings",
]


def read_records(
    stream: BinaryIO, name: str, source: str, options: InputOptions, first: int = 1
) -> Iterator[Record | Rejection]:
    """The file's documents. Bad content is a rejection; a failure of the stream itself is raised.

    `name` decides the format, the compression and the id. `source` is the path to show.
    If a file of many documents cannot be read to its end, the last item is a `FailedFile`.

    `first` serves jobs that read a large file in place. A JSONL stream is then a piece of the file
    that begins with line number `first`. A Parquet file is read from row number `first` on.
    """
    watched = streams.WatchedStream(stream)
    last = None
    failure = FailedFile if holds_many(name, options) else Rejection
    try:
        for last in _read(watched, name, source, options, first):
            yield last
        if last is not None or first > 1 or format_of(name, options) == "parquet":
            return
        failure, reason = Rejection, "the file holds no document."
    except UnicodeError as error:
        reason = str(streams.undecodable(str(error), options))
    except RayemError as error:
        reason = str(error).removeprefix(f"{source}: ")
    except (
        OSError,
        EOFError,
        ValueError,
        NotImplementedError,
        zlib.error,
        streams.zstd.ZstdError,
    ) as error:
        place = f" after {last.source}" if last else ""
        what = unpacked(name)[1] or format_of(name, options)
        reason = f"damaged{place}, or not {what} at all: {str(error).partition(chr(10))[0]}"
    if watched.failure:
        raise watched.failure
    yield failure(document_id(name), source, reason)


def selected(record: Record, options: InputOptions) -> bool:
    """Whether the record passes --where. Of its columns, only the kept ones are left."""
    passes = _passes(record.columns, options)
    record.columns = {name: record.columns.get(column) for name, column in options.kept.items()}
    return passes


def edu_record(id: str, source: str, edus: Sequence[str], paragraphs: Sequence[int] = ()) -> Record:
    """A document that is nothing but its EDUs, of which some may open a paragraph."""
    opening = set(paragraphs) - {0}
    text = "\n".join("\n" * (k in opening) + " ".join(edu.split()) for k, edu in enumerate(edus))
    return Record(id, source, text, "edus", edus=list(edus))


def read_edus(
    stream: BinaryIO, name: str, source: str, options: InputOptions
) -> Iterator[tuple[str, list[str]]]:
    """Each document's id and EDUs. A text file is taken to have one EDU a line."""
    kind = format_of(name)
    plain = InputOptions(
        input_format="edus" if kind in ("text", "markdown") else "auto",
        encoding=options.encoding,
        max_document_bytes=options.max_document_bytes,
        max_unpacked_bytes=options.max_unpacked_bytes,
    )
    for record in read_records(stream, name, source, plain):
        if isinstance(record, Rejection):
            raise BadDocumentError(f"{record.source}: {record.reason}")
        if record.kind in ("conllu", "tok"):
            try:
                record.edus = conllu.edu_texts(conllu.parse(record))
            except BadDocumentError as error:
                raise BadDocumentError(f"{source}: {error}") from None
        if not record.edus:
            raise BadDocumentError(f"{record.source} marks no EDUs.")
        yield record.id, record.edus


def _read(
    watched: streams.WatchedStream, name: str, source: str, options: InputOptions, first: int
) -> Iterator[Record | Rejection]:
    kind, id = format_of(name, options), document_id(name)
    plain_name, compression = unpacked(name)
    stream = streams.unpack(watched, compression)
    if kind in ("text", "markdown"):
        yield Record(id, source, streams.read_text(stream, options), kind)
    elif kind == "edus":
        yield _edu_lines(id, source, streams.read_text(stream, options))
    elif kind == "tree":
        from rayem.formats.trees import read_trees

        for tree in read_trees(io.BytesIO(streams.read_bytes(stream, options)), plain_name, source):
            yield edu_record(id, source, [edu.text for edu in tree.edus], tree.paragraphs)
    elif kind == "parquet":
        yield from _records(rows.parquet_rows(stream, options, first), source, options)
    else:
        lines = streams.read_lines(stream, options, packed=compression is not None)
        if kind in ("conllu", "tok"):
            yield from conllu.split(lines, id, source, kind, options, packed=bool(compression))
        elif kind == "csv":
            yield from _records(rows.csv_rows(lines, options), source, options)
        else:
            yield from _records(rows.jsonl_rows(lines, options, first), source, options)


def _edu_lines(id: str, source: str, text: str) -> Record:
    """One EDU a line. A blank line or RST-DT's <P> ends a paragraph."""
    edus: list[str] = []
    paragraphs = []
    for line in map(str.strip, io.StringIO(text, newline=None)):
        if edu := line.removesuffix("<P>").rstrip():
            edus.append(edu)
        if not edu or edu != line:
            paragraphs.append(len(edus))
    return edu_record(id, source, edus, paragraphs)


def _records(found: rows.Rows, file: str, options: InputOptions) -> Iterator[Record | Rejection]:
    extra = [*options.kept.values(), *options.conditions]
    for number, row in found:
        id = source = f"{file}:{number}"
        try:
            if isinstance(row, BadDocumentError):
                raise row
            id = _scalar(row, options.id_column or "id", options).strip() or source
            columns = {column: _json_safe(_cell(row, column)) for column in extra}
            # A row that --where will drop is skipped, whatever is wrong with its text.
            wanted = _passes(columns, options)
            record = _record(row, id, source, options) if wanted else Record(id, source, "")
            record.columns = columns
            yield record
        except BadDocumentError as error:
            yield Rejection(id, source, str(error))


def _record(row: dict[str, Any], id: str, source: str, options: InputOptions) -> Record:
    name = options.text_column
    if name not in row and rows.find_column(name, row) is None:
        edus = row.get("edus")
        if isinstance(edus, list):  # a list of EDUs, or one of our own trees
            texts: list[Any] = [edu.get("text") if isinstance(edu, dict) else edu for edu in edus]
            opening = row.get("paragraphs")
            if not isinstance(opening, list) or not all(isinstance(k, int) for k in opening):
                opening = []
            return edu_record(id, source, [_text(text, "edus", options) for text in texts], opening)
        raise rows.missing_column(name, "--text-column", row)
    if options.id_column and rows.find_column(options.id_column, row) is None:
        raise rows.missing_column(options.id_column, "--id-column", row)
    title = _scalar(row, options.title_column, options) if options.title_column else None
    return Record(id, source, _text(_cell(row, name), name, options), title=title or None)


def _cell(row: dict[str, Any], name: str) -> Any:
    return row[name] if name in row else row.get(rows.find_column(name, row) or name)


def _text(value: Any, column: str, options: InputOptions) -> str:
    if isinstance(value, bytes):  # Parquet from a writer that does not mark its strings
        return streams.checked(value.decode(options.encoding, "surrogateescape"), options)
    if not isinstance(value, str):
        found = "null" if value is None else f"of type {type(value).__name__}"
        raise BadDocumentError(f"'{column}' is {found}, where a text should be.")
    try:
        size = len(value.encode())
    except UnicodeEncodeError as error:
        half = f"\\u{ord(value[error.start]):x}"
        raise BadDocumentError(f"'{column}' holds {half}, which is half a character.") from None
    if size > options.max_document_bytes:
        raise streams.too_large(options)
    return value


def _scalar(row: dict[str, Any], column: str, options: InputOptions) -> str:
    """An id or a title, which may be missing, or a number or a date."""
    value = _cell(row, column)
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # pandas turns a column of integers with gaps into floats
    if value is not None and not isinstance(value, str | list | dict):
        value = str(_json_safe(value))
    return "" if value is None else _text(value, column, options)


def _json_safe(value: Any) -> Any:
    def spell(other: Any) -> str:
        if isinstance(other, bytes):
            return other.decode(errors="backslashreplace")
        return str(other.isoformat() if hasattr(other, "isoformat") else other)

    text = json.dumps(value, default=spell, ensure_ascii=False)
    return json.loads(text.encode(errors="replace"), parse_constant=lambda _: None)


def _passes(columns: dict[str, Any], options: InputOptions) -> bool:
    for column, allowed in options.conditions.items():
        value = columns.get(column)
        spellings = {value.strip()} if isinstance(value, str) else {str(value), json.dumps(value)}
        if not allowed & spellings:
            return False
    return True
