"""Parsing in the calling process, with no Ray."""

import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, Literal, overload

import pyarrow as pa

from rayem.api.documents import Given, each, given, is_table
from rayem.api.tree import Tree
from rayem.core.errors import BadDocumentError, Rejection, Skipped, UsageError
from rayem.core.settings import divide
from rayem.core.text import printable
from rayem.core.tree import FIELDS, kept_name
from rayem.formats.tree_table import to_trees
from rayem.inputs.columns import check_header
from rayem.models import registry
from rayem.options import InputOptions, LanguageModelOptions
from rayem.pipeline.articles import article_of
from rayem.pipeline.parsing import Pipeline, Trees
from rayem.text.language import language_of
from rayem.text.preparer import Article

DOCUMENTS_AT_ONCE = 256
FOR_FILES = ("where", "dedupe", "sample", "edus")  # options that only a job can follow

log = logging.getLogger(__name__)


def load(
    model: str | os.PathLike[str] | None = None,
    *,
    baseline: str | None = None,
    device: str = "cpu",
    **options: Any,
) -> "Parser":
    """A parser from a run or a baseline. With neither, each document's language decides.

    The options are those of `parse`, such as `lang` and `annotator`.
    """
    reading, asking = divide(options, InputOptions, LanguageModelOptions)
    for name in FOR_FILES:
        if getattr(reading, name):
            raise UsageError(f"{name} is for jobs on files. Give it to rayem.parse, not to load.")
    chosen = registry.chosen(None if model is None else os.fspath(model), baseline, asking)
    return Parser(Pipeline(chosen, reading, device))


class Parser:
    """Made by `rayem.load`. It can be pickled, and loads its models on first use."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline, self._options = pipeline, pipeline.options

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
        if not is_table(batch):
            return self.parse(batch)
        arrow = isinstance(batch, pa.Table | pa.RecordBatch)
        table = pa.table(batch if arrow else dict(batch))
        read = table.select(check_header(table.column_names, self._options))
        trees = self._parse(list(map(self._article, each(read, self._options))))
        rows = dict(zip(trees.positions, range(len(table)), strict=False))
        added = trees.table.drop_columns(["id", "source"])
        added = added.take(pa.array(map(rows.get, range(len(table))), pa.int64()))
        reasons = [
            (k in trees.rejected and trees.rejected[k].reason) or None for k in range(len(table))
        ]
        added = added.append_column("rejected", pa.array(reasons, pa.string()))
        names = [
            kept_name(name, added.column_names, table.column_names) for name in table.column_names
        ]
        return pa.table([*table.columns, *added.columns], [*names, *added.column_names])

    def _trees(self, batch: Sequence[Given]) -> list[Tree | Rejection]:
        items = list(map(self._article, batch))
        trees = self._parse(items)
        rows = to_trees(trees.table)
        return [
            trees.rejected.get(k) or Tree._of(replace(next(rows), columns=self._kept(one, item)))
            for k, (one, item) in enumerate(zip(batch, items, strict=True))
        ]

    def _kept(self, one: Given, article: Any) -> dict[str, Any]:
        """A kept text is the one that the offsets point into, and not the HTML that it came as."""
        names = [kept_name(name, FIELDS, self._options.kept) for name in self._options.kept_text]
        return one.columns | dict.fromkeys(names, article.record.text)

    def _parse(self, items: Sequence[Article | Rejection]) -> Trees:
        good = [k for k, item in enumerate(items) if isinstance(item, Article)]
        trees = self._pipeline.parse([item for item in items if isinstance(item, Article)])
        for note in trees.notes:
            log.warning("%s", printable(note))
        rejected = {k: item for k, item in enumerate(items) if isinstance(item, Rejection)}
        rejected |= {good[k]: item for k, item in trees.rejected.items()}
        return Trees(trees.table, [good[k] for k in trees.positions], rejected)

    def _article(self, one: Given) -> Article | Rejection:
        record = one.record
        if isinstance(record, Rejection):
            return record
        if one.annotated is not None:
            return Article(record, language_of(record, self._options), one.annotated)
        found = article_of(record, self._options)
        if isinstance(found, Skipped):
            return Rejection(record.id, record.source, f"it is a {found.kind}.")
        assert found is not None  # `load` takes no `where`
        return found


def _explained(rejection: Rejection) -> str:
    return printable(f"Cannot parse {rejection.id!r}: {rejection.reason}")
