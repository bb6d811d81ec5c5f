"""Parsing in the calling process, with no Ray."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any, Literal, overload

import pyarrow as pa

from rayem.api.documents import Given, check_columns, each, given, is_table
from rayem.api.tree import Tree
from rayem.core.document import Document, Record
from rayem.core.errors import BadDocumentError, Rejection, UsageError
from rayem.core.settings import divide
from rayem.core.table import to_table
from rayem.core.text import printable
from rayem.formats.tree_table import to_trees
from rayem.inputs.edus import edu_record
from rayem.jobs.parser import TableParser
from rayem.options import InputOptions
from rayem.text.preparer import Preparer, check, from_object

DOCUMENTS_AT_ONCE = 256
TREE_COLUMNS = ("edus", "sentences", "paragraphs", "spans", "nuclearity", "relations")

log = logging.getLogger(__name__)


def load(
    model: str | os.PathLike[str] | None = None,
    *,
    baseline: str | None = None,
    device: str = "cpu",
    **options: Any,
) -> "Parser":
    """A parser from a run or a baseline. With neither it is `en` for English, else the prior.

    The options are those of `parse`, such as `lang` and `annotator`.
    """
    [reading] = divide(options, InputOptions)
    parser = TableParser.chosen(None if model is None else os.fspath(model), baseline, reading.lang)
    return Parser(replace(parser, device=device), parser.defaults(reading))


class Parser:
    """Made by `rayem.load`. It can be pickled, and loads its annotator on first use."""

    def __init__(self, parser: TableParser, options: InputOptions) -> None:
        self._parser, self._options = parser, options

    def __getstate__(self) -> dict[str, Any]:
        return {"_parser": self._parser, "_options": self._options}

    def parse(self, document: Any, *, id: str = "document") -> Tree:
        """The tree of a text, a list of EDUs, a Stanza or spaCy document, or a row as a dict."""
        [result] = self._trees([given(document, id, self._options)])
        if isinstance(result, Rejection):
            raise BadDocumentError(_explained(result))
        return result

    @overload
    def parse_many(
        self, documents: Any, *, on_error: Literal["raise", "skip"] = "raise"
    ) -> Iterator[Tree]: ...

    @overload
    def parse_many(self, documents: Any, *, on_error: Literal["none"]) -> Iterator[Tree | None]: ...

    def parse_many(self, documents: Any, *, on_error: str = "raise") -> Iterator[Tree | None]:
        """Like `parse` for each item, or each row of a pandas or Arrow table, but in batches.

        A document that cannot be parsed raises an error. With `on_error="skip"` it is logged and
        left out, and with `on_error="none"` it is logged and gives None.
        """
        if on_error not in ("raise", "skip", "none"):
            raise UsageError(f"on_error is 'raise', 'skip' or 'none', not {on_error!r}.")
        remaining = each(documents, self._options)
        while batch := list(islice(remaining, DOCUMENTS_AT_ONCE)):
            for result in self._trees(batch):
                if not isinstance(result, Rejection):
                    yield result
                elif on_error == "raise":
                    raise BadDocumentError(f'{_explained(result)} on_error="skip" goes on.')
                else:
                    log.warning("%s", _explained(result))
                    yield from [None] * (on_error == "none")

    def __call__(self, batch: Any) -> Any:
        """The tree of one document, as `parse` gives it, or a table with each row's tree added.

        The table is for Ray Data's `map_batches`. A row that cannot be parsed has null in the
        tree's fields, and the reason under `rejected`.
        """
        if not is_table(batch, self._options):
            if isinstance(batch, Mapping):
                check_columns(batch, self._options)
            return self.parse(batch)
        arrow = isinstance(batch, pa.Table | pa.RecordBatch)
        table = pa.table(batch if arrow else dict(batch))
        check_columns(table.column_names, self._options)
        read = {self._options.text_column, self._options.title_column} & set(table.column_names)
        prepared = self._prepare(list(each(table.select(list(read)), self._options)))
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

    def _trees(self, batch: Sequence[Given]) -> list[Tree | Rejection]:
        prepared = self._prepare(batch)
        trees = to_trees(self._parser(to_table([d for d in prepared if isinstance(d, Document)])))
        return [
            item if isinstance(item, Rejection) else Tree._of(replace(next(trees), columns=columns))
            for item, columns in zip(prepared, (one.columns for one in batch), strict=True)
        ]

    def _prepare(self, batch: Sequence[Given]) -> list[Document | Rejection]:
        items = [self._record(one) for one in batch]
        records = [item for item in items if isinstance(item, Record)]
        prepared = iter(self._preparer(records) if records else ())
        return [next(prepared) if isinstance(item, Record) else item for item in items]

    def _record(self, one: Given) -> Record | Document | Rejection:
        content, options = one.content, self._options
        if isinstance(content, str):
            kind = "markdown" if options.input_format == "markdown" else "text"
            return Record(one.id, "text", content, kind, title=one.title)
        if isinstance(content, list | tuple):
            return edu_record(one.id, "edus", content)
        if content is None:
            return Rejection(one.id, "text", f"its {options.text_column!r} is missing or empty.")
        if isinstance(content, int | float | bytes):
            return Rejection(one.id, "text", f"it is of type {type(content).__name__}, not text.")
        try:
            return replace(from_object(content, options, self._parser.segmenter), id=one.id)
        except BadDocumentError as error:
            return Rejection(one.id, "text", str(error))


def _explained(rejection: Rejection) -> str:
    return printable(f"Cannot parse {rejection.id!r}: {rejection.reason}")
