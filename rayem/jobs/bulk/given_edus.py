"""The user's own EDUs for a record: from --edus, or from a file beside the record's."""

from collections.abc import Iterator
from functools import lru_cache

from rayem.core.document import Record
from rayem.core.errors import BadDocumentError, Rejection
from rayem.inputs.records import read_edus
from rayem.inputs.table import document_id, format_of, holds_many
from rayem.jobs.bulk.listing import ChangedError, InputFile, files_of
from rayem.options import InputOptions
from rayem.storage.index import Index
from rayem.storage.location import locate

_RANKS = {"tree": 2, "edus": 1, "text": -1, "markdown": -1}  # a tree's leaves are preferred
_BY_SUFFIX = InputOptions()  # --input-format does not apply to files of EDUs


def index_edus(options: InputOptions) -> dict[str, InputFile]:
    """The file of --edus that holds each document's EDUs."""
    if options.edus is None:
        return {}
    index: dict[str, InputFile] = {}
    for file in sorted(files_of(options.edus), key=lambda f: _RANKS.get(format_of(f.name), 0)):
        if holds_many(file.name, _BY_SUFFIX):
            index.update((id, file) for id, _ in _read(file, options))
        else:
            index[document_id(file.name)] = file
    return index


class GivenEdus:
    """A worker reads each file of many documents once, into a table on its disk."""

    def __init__(self, files: dict[str, InputFile], options: InputOptions) -> None:
        self._files, self._options = files, options
        self._loaded: set[InputFile] = set()
        self._edus = Index()

    def attach(self, record: Record, beside: InputFile | None) -> Record | Rejection:
        options = self._options
        file = self._files.get(record.id) if options.edus else beside
        if file is None and options.edus:
            return Rejection(record.id, record.source, f"{options.edus} has no EDUs for this id.")
        if file and (options.edus or not options.resegment):
            try:
                record.edus = self._look_up(file, record.id)
            except BadDocumentError as error:
                return Rejection(record.id, record.source, str(error))
        return record

    def _look_up(self, file: InputFile, id: str) -> list[str]:
        if not holds_many(file.name, _BY_SUFFIX):
            return _only_document(file, self._options)
        if file not in self._loaded:
            self._edus.update(
                (ascii((file.uri, id)), edus) for id, edus in _read(file, self._options)
            )
            self._loaded.add(file)
        if edus := self._edus.get(ascii((file.uri, id))):
            return list(edus)
        raise ChangedError.of(file)


@lru_cache(1)
def _only_document(file: InputFile, options: InputOptions) -> list[str]:
    return next(_read(file, options))[1]


def _read(file: InputFile, options: InputOptions) -> Iterator[tuple[str, list[str]]]:
    with locate(file.uri).open() as stream:
        yield from read_edus(stream, file.name, file.source, options)
