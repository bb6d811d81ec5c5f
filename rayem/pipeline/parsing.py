"""Articles or prepared documents in, trees out. Each goes to the model for its language."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from rayem.core.batch import Batch
from rayem.core.errors import Rejection
from rayem.core.labelled import Parsed
from rayem.core.table import to_table, without_rows
from rayem.models import registry
from rayem.models.parser import Parser
from rayem.models.registry import Model
from rayem.options import InputOptions
from rayem.pipeline.annotation import options_for
from rayem.pipeline.edus import batch_for
from rayem.pipeline.limits import narrowed, too_wide
from rayem.pipeline.table import SCHEMA, tree_table
from rayem.storage.corpus import Provenance
from rayem.text import preparer
from rayem.text.language import in_language
from rayem.text.preparer import Preparer
from rayem.text.source import Article, too_many_edus


def cut_and_parse(parser: Parser, documents: pa.Table, *, teaching: bool = False) -> Parsed:
    """The EDUs and trees of a table of documents. EDUs that came with the input are kept.

    For `teaching`, the same trees come with the other splits that the parser thought likely.
    """
    return (parser.teach if teaching else parser.cut_and_parse)(batch_for([parser], documents))


@dataclass
class Trees:
    """The trees of some documents, in their order, and why the others have none."""

    table: pa.Table = field(default_factory=SCHEMA.empty_table)
    positions: list[int] = field(default_factory=list)  # of each row, among the documents
    rejected: dict[int, Rejection] = field(default_factory=dict)  # by position
    notes: list[str] = field(default_factory=list)
    provenance: Provenance = field(default_factory=dict)

    def add(self, table: pa.Table, positions: list[int]) -> None:
        if self.positions:
            positions = self.positions + positions
            table = pa.concat_tables([self.table, table]).take(np.argsort(positions))
        self.table, self.positions = table, sorted(positions)


@dataclass
class Pipeline:
    """A document's tree depends on that document alone. A pipeline can be pickled."""

    model: Model | None  # None leaves the choice to each document's language
    options: InputOptions
    device: str = "cpu"
    _foreign: set[str | None] = field(default_factory=set, init=False)  # languages warned of

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_preparer"}

    def check_annotator(self) -> None:
        preparer.check(options_for(self.model, self.options))

    def preparer(self) -> Preparer:
        return self._preparer

    def parse(self, articles: Sequence[Article]) -> Trees:
        """The articles become documents as a corpus stores them, and are parsed as those are."""
        prepared = self._preparer.prepare(articles)
        positions = list(prepared.documents)
        trees = Trees(rejected=dict(prepared.rejected), notes=list(prepared.notes))
        if positions:
            trees.provenance = prepared.provenance
            documents = to_table([prepared.documents.pop(k) for k in positions])
            self._parse_each(documents, positions, trees)
        return trees

    def parse_prepared(self, documents: pa.Table) -> Trees:
        """The documents of a corpus. --lang overrules the language that they were found to have."""
        trees = Trees()
        self._parse_each(in_language(documents, self.options.lang), range(len(documents)), trees)
        return trees

    @cached_property
    def _preparer(self) -> Preparer:
        options, named = options_for(self.model, self.options), self.options.annotator
        return Preparer(options, gpu=self.device != "cpu", keep_syntax=not named)

    def _parse_each(self, documents: pa.Table, positions: Sequence[int], trees: Trees) -> None:
        for model, rows in self._by_model(documents["language"].to_pylist(), trees):
            own = documents if len(rows) == len(documents) else documents.take(rows)
            self._parse(model, own, [positions[k] for k in rows], trees)

    def _by_model(
        self, languages: list[str | None], trees: Trees
    ) -> Iterator[tuple[Model, list[int]]]:
        groups: dict[Model, list[int]] = {}
        for k, language in enumerate(languages):
            model = self.model or registry.for_language(language)
            groups.setdefault(model, []).append(k)
            if not model.knows(language) and language not in self._foreign:
                self._foreign.add(language)
                trees.notes.append(
                    f"The model {model.name} has seen no text in {language}, so its trees there "
                    f"are poor. --model {registry.TEACHER} knows about a hundred languages."
                )
        yield from groups.items()

    def _parse(self, model: Model, documents: pa.Table, positions: list[int], trees: Trees) -> None:
        """If the model refuses some documents, the others are parsed again without them."""
        parser, most = model.parser(self.device), self.options.max_chart_units
        batch = whole = batch_for([parser], documents)
        refused = {} if parser.cuts_edus else self._too_long(batch)
        if not refused and len(wide := parser.too_wide(batch, most)):
            batch = narrowed(batch, wide, most)
            refused = dict.fromkeys(parser.too_wide(batch, most).tolist(), too_wide(most))
            trees.notes += [
                f"{source}: a paragraph or sentence of over {most:,} units was parsed in parts "
                "(--max-chart-units)."
                for source in ([] if refused else documents["source"].take(wide).to_pylist())
            ]
        if not (refused := refused or parser.refusals(batch)):
            cut, found = parser.cut_and_parse(batch)
            refused = self._too_long(cut)
        for row, reason in refused.items():
            id, source = documents["id"][row].as_py(), documents["source"][row].as_py()
            trees.rejected[positions[row]] = Rejection(id, source, reason)
        if not refused:
            cut = cut if batch is whole else whole.with_edus(cut.edu_tokens[:-1])
            trees.add(tree_table(documents, cut, found, model.signature), positions)
        elif others := [k for row, k in enumerate(positions) if row not in refused]:
            self._parse(model, without_rows(documents, refused), others, trees)

    def _too_long(self, batch: Batch) -> dict[int, str]:
        rows = np.flatnonzero(np.diff(batch.document_edus) > self.options.max_edus)
        return dict.fromkeys(rows.tolist(), too_many_edus(self.options))
