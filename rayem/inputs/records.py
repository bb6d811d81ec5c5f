"""Any input file as a stream of records. Only the cheap work of telling documents apart is here."""

import codecs
import io
from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from typing import Any, BinaryIO

from rayem.core.document import Record
from rayem.core.errors import BadDocumentError, FailedFile, RayemError, Rejection, Skipped
from rayem.inputs import conllu, streams, text
from rayem.inputs.columns import EXTRACTED, LANGUAGE, PAGE_COLUMNS, may_pass, pending, wanted_cells
from rayem.inputs.compression import unpack
from rayem.inputs.exports.reader import other_fields
from rayem.inputs.file import File, Item
from rayem.inputs.table import ARCHIVES, FORMATS, format_of, unpacked
from rayem.options import InputOptions

_UTF_16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def read_records(
    stream: BinaryIO, name: str, source: str, options: InputOptions, first: int = 1
) -> Iterator[Item]:
    """The file's documents. Bad content is a rejection; a failure of the stream itself is raised.

    `name` decides the format, the compression and the id. `source` is the path to show.
    If a file of many documents cannot be read to its end, the last item is a `FailedFile`.

    `first` serves jobs that read a large file in place. A JSONL stream is then a piece of the file
    that begins with line number `first`. A Parquet file is read from row number `first` on.
    """
    return read_file(File(stream, name, source, options, first))


def read_file(file: File) -> Iterator[Item]:
    """The same for a file whose stream is as it was stored, such as a member of an archive."""
    format, compression = format_of(file.name, file.options), unpacked(file.name)[1]
    watched = streams.WatchedStream(file.stream, in_archive=file.depth > 0)
    failure = FailedFile if FORMATS[format].many else Rejection
    reason, place, empty = None, "", True

    def content() -> Any:
        return unpack(io.BufferedReader(watched, 1 << 16), compression)

    def reopen() -> Any:
        watched.seek(0)
        return content()

    try:
        file = replace(file, stream=content(), packed=file.packed or bool(compression))
        if file.options.encoding == "utf-8" and file.stream.peek(2)[:2] in _UTF_16_MARKS:
            file.options = file.options.model_copy(update={"encoding": "utf-16"})
        if format in ("text", "html") or FORMATS[format].reader == "exports.reader":
            file.head, file.stream = streams.with_head(file.stream)
            format = text.announced_format(file, format)
            failure = FailedFile if FORMATS[format].many else Rejection
        file.reopen = reopen if watched.seekable() else None
        for item in import_module(f"rayem.inputs.{FORMATS[format].reader}").read(file):
            place = f" after {item.source}" if isinstance(item, Record | Rejection) else place
            empty = False
            if isinstance(item, Record) and format not in ARCHIVES:  # A member is selected already.
                item = _selected(item, file, format)
            yield item
        if empty and file.first == 1 and format != "parquet":
            failure, reason = Rejection, "the file holds no document."
    except UnicodeError as error:
        reason = str(streams.undecodable(str(error), file.options))
    except RayemError as error:
        reason = str(error).removeprefix(f"{file.source}: ")
    except streams.DAMAGE as error:
        cause = str(error).partition("\n")[0] or "it ends too soon"
        reason = f"damaged{place}, or not {compression or format} at all: {cause}"
    if watched.failure:
        raise watched.failure
    if reason:
        yield failure(file.id, file.source, reason)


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
        if record is None or isinstance(record, Skipped):
            continue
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


def _selected(record: Record, file: File, format: str) -> Item:
    """The record with only the columns that its tree keeps, unless --where drops it."""
    own, page, options = record.columns, record.kind == "html", file.options
    cells = wanted_cells(own, file)
    if page:
        file.saw(*PAGE_COLUMNS, *EXTRACTED)
    # An export calls a language what it likes, as in "GERMAN; DEUTSCH", so --where tests the text.
    news = FORMATS[format].pages and bool(own)
    tested = {k: v for k, v in cells.items() if not (news and k == LANGUAGE and k in own)}
    try:
        if not may_pass(tested, options, page=page):
            return None
    except BadDocumentError as error:
        return Rejection(record.id, record.source, str(error))
    always = PAGE_COLUMNS if news and options.page_columns else ()
    record.columns = {name: own.get(name) for name in always}
    if always and not options.kept and FORMATS[format].reader == "exports.reader":
        record.columns |= other_fields(own)
    record.columns |= {name: cells.get(column) for name, column in options.kept.items()}
    record.pending = pending(tested, options, page=page)
    if file.left_out:
        record.left_out = dict(+file.left_out)
        file.left_out.clear()
    return record
