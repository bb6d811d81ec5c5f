"""Articles or prepared documents in, trees out. Each goes to the model for its language."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from rayem.core.batch import PARAGRAPH, Batch
from rayem.core.errors import BadDocumentError, Rejection
from rayem.core.labelled import Parsed
from rayem.core.table import edu_column, to_batch, to_table, to_uncut_batch, without_rows
from rayem.models import registry
from rayem.models.parser import Parser
from rayem.models.registry import Model
from rayem.options import InputOptions
from rayem.pipeline.annotation import options_for
from rayem.pipeline.edus import batch_for
from rayem.pipeline.table import SCHEMA, tree_table
from rayem.storage.corpus import Provenance
from rayem.text import assemble, preparer
from rayem.text.draft import Draft
from rayem.text.preparer import Article, Preparer


def cut_and_parse(parser: Parser, documents: pa.Table) -> Parsed:
    """The EDUs and trees of a table of documents. EDUs that came with the input are kept."""
    return parser.cut_and_parse(batch_for([parser], documents))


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
    _preparers: dict[bool, Preparer] = field(default_factory=dict, init=False)
    _foreign: set[str | None] = field(default_factory=set, init=False)  # languages warned of

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_preparers": {}}

    def check_annotator(self) -> None:
        preparer.check(options_for(self.model, self.options))

    def preparer(self, *, cut: bool = True) -> Preparer:
        if cut not in self._preparers:
            options, named = options_for(self.model, self.options), self.options.annotator
            gpu = self.device != "cpu"
            self._preparers[cut] = Preparer(options, gpu=gpu, keep_syntax=not named, cut=cut)
        return self._preparers[cut]

    def parse(self, articles: Sequence[Article]) -> Trees:
        trees = Trees()
        for model, positions in self._by_model([each.language for each in articles], trees):
            preparer = self.preparer(cut=not model.cuts_edus)
            prepared = preparer.prepare([articles[k] for k in positions])
            trees.rejected |= {positions[k]: each for k, each in prepared.rejected.items()}
            trees.notes += preparer.take_notes()
            if kept := [positions[k] for k in prepared.documents]:
                trees.provenance = prepared.provenance
                documents = to_table([prepared.documents.pop(k) for k in prepared.drafts])
                drafts = list(prepared.drafts.values()) if model.cuts_edus else None
                self._parse(model, documents, kept, trees, drafts)
        return trees

    def parse_prepared(self, documents: pa.Table) -> Trees:
        """The documents of a corpus keep the EDUs that they have."""
        trees = Trees()
        for model, rows in self._by_model(documents["language"].to_pylist(), trees):
            own = documents if len(rows) == len(documents) else documents.take(rows)
            self._parse(model, own, rows, trees)
        return trees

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

    def _parse(
        self,
        model: Model,
        documents: pa.Table,
        positions: list[int],
        trees: Trees,
        drafts: list[Draft] | None = None,
    ) -> None:
        """With `drafts`, the model cuts the EDUs, and their texts are taken from those."""
        parser, most = model.parser(self.device), self.options.max_chart_units
        batch = to_uncut_batch(documents) if drafts else to_batch(documents)
        wide = f"this model would need a chart of over {most:,} units. Raise --max-chart-units."
        refused = dict.fromkeys(parser.too_wide(batch, most).tolist(), wide)
        if not refused:
            batch, found = parser.cut_and_parse(batch)
            refused = self._too_long(batch) if drafts else {}
        for row, reason in refused.items():
            id, source = documents["id"][row].as_py(), documents["source"][row].as_py()
            trees.rejected[positions[row]] = Rejection(id, source, reason)
        if not refused:
            documents = _with_edus(documents, batch, drafts) if drafts else documents
            trees.add(tree_table(documents, batch, found, model.signature), positions)
        elif rows := [row for row in range(len(positions)) if row not in refused]:
            others, drafts = [positions[k] for k in rows], drafts and [drafts[k] for k in rows]
            self._parse(model, without_rows(documents, refused), others, trees, drafts)

    def _too_long(self, batch: Batch) -> dict[int, str]:
        reasons = {}
        for row, edus in enumerate(np.diff(batch.document_edus).tolist()):
            try:
                assemble.check_size(edus, 0, self.options)
            except BadDocumentError as error:
                reasons[row] = str(error)
        return reasons


def _with_edus(documents: pa.Table, batch: Batch, drafts: list[Draft]) -> pa.Table:
    edus, gaps = [], []
    for draft, (first, end) in zip(drafts, pairwise(batch.document_edus), strict=True):
        edus.append(draft.edus((batch.edu_tokens[first:end] - batch.edu_tokens[first]).tolist()))
        gaps.append(
            draft.gaps(edus[-1], np.flatnonzero(batch.opens[first:end] >= PARAGRAPH).tolist())
        )
    others = documents.drop_columns(["edus", "gaps"]).append_column("edus", edu_column(edus))
    return others.append_column("gaps", pa.array(gaps, SCHEMA.field("gaps").type))
