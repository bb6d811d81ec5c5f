"""Parsing in the calling process, with no Ray."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any

import pyarrow as pa

from rayem.annotate.preparer import Preparer, check, from_object
from rayem.api.tree import Tree
from rayem.core.document import Document, Record
from rayem.core.errors import BadDocumentError, Rejection, UsageError
from rayem.core.options import InputOptions
from rayem.core.settings import divide
from rayem.core.table import to_table
from rayem.formats.tree_table import to_trees
from rayem.inputs.records import edu_record
from rayem.jobs.parser import TableParser

DOCUMENTS_AT_ONCE = 256
TREE_COLUMNS = ("edus", "sentences", "paragraphs", "spans", "nuclearity", "relations")


def load(
    model: str | os.PathLike[str] | None = None,
    *,
    baseline: str | None = None,
    device: str = "cpu",
    **options: Any,
) -> "Parser":
    """A parser from a run, a baseline or else the prior. Options are parse's, such as annotator."""
    [reading] = divide(options, InputOptions)
    parser = TableParser.of(None if model is None else os.fspath(model), baseline)
    return Parser(replace(parser, device=device), parser.defaults(reading))


class Parser:
    """Made by `rayem.load`. It can be pickled, and loads its annotator on first use."""

    def __init__(self, parser: TableParser, options: InputOptions) -> None:
        self._parser, self._options = parser, options

    def __getstate__(self) -> dict[str, Any]:
        return {"_parser": self._parser, "_options": self._options}

    def parse(self, document: Any, *, id: str = "document") -> Tree:
        """The tree of a text, a list of EDUs, or a Stanza or spaCy document."""
        return next(self._trees([(id, document)]))

    def parse_many(self, documents: Iterable[Any]) -> Iterator[Tree]:
        """Like `parse` for each, but in batches. The ids count from 0."""
        named = ((str(number), document) for number, document in enumerate(documents))
        while batch := list(islice(named, DOCUMENTS_AT_ONCE)):
            yield from self._trees(batch)

    def __call__(self, batch: Mapping[str, Any] | pa.Table) -> pa.Table:
        """For Ray Data's `map_batches`: the batch, with the fields of each text's tree added.

        A row that cannot be parsed has null there, and the reason under `rejected`.
        """
        table = batch if isinstance(batch, pa.Table) else pa.table(dict(batch))
        column = self._options.text_column
        if column not in table.column_names:
            raise UsageError(f"The batch has no column {column!r}. Give text_column to `load`.")
        texts = table[column].to_pylist()
        prepared = self._prepare([(str(k), text or "") for k, text in enumerate(texts)])
        documents = [item for item in prepared if isinstance(item, Document)]
        trees = self._parser(to_table(documents))
        numbers = iter(range(len(documents)))
        rows = [None if isinstance(item, Rejection) else next(numbers) for item in prepared]
        for name in (name for name in TREE_COLUMNS if name in trees.column_names):
            table = table.append_column(name, trees[name].take(pa.array(rows, pa.int64())))
        reasons = [item.reason if isinstance(item, Rejection) else None for item in prepared]
        return table.append_column("rejected", pa.array(reasons, pa.string()))

    @cached_property
    def _preparer(self) -> Preparer:
        check(self._options)
        gpu = self._parser.device != "cpu"
        return Preparer(self._options, gpu=gpu, segment=self._parser.segmenter)

    def _trees(self, named: Sequence[tuple[str, Any]]) -> Iterator[Tree]:
        documents = []
        for item in self._prepare(named):
            if isinstance(item, Rejection):
                raise BadDocumentError(f"Cannot parse {item.id!r}: {item.reason}")
            documents.append(item)
        return map(Tree._of, to_trees(self._parser(to_table(documents))))

    def _prepare(self, named: Sequence[tuple[str, Any]]) -> list[Document | Rejection]:
        items = [self._record(id, document) for id, document in named]
        records = [item for item in items if isinstance(item, Record)]
        prepared = iter(self._preparer(records) if records else ())
        return [next(prepared) if isinstance(item, Record) else item for item in items]

    def _record(self, id: str, document: Any) -> Record | Document:
        if isinstance(document, str):
            markdown = self._options.input_format == "markdown"
            return Record(id, "text", document, "markdown" if markdown else "text")
        if isinstance(document, list | tuple):
            return edu_record(id, "edus", document)
        return replace(from_object(document, self._options, self._parser.segmenter), id=id)
