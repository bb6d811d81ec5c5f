"""What `extract` makes of one tree: quotations, causes, relations, passages and so on."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from rayem.core.tree import Tree, kept_name
from rayem.extract import causes, relations
from rayem.extract.main_statement import confidence, main_sentence
from rayem.extract.missing import has_relations, refusal
from rayem.extract.outline import Outline
from rayem.extract.passages import cut
from rayem.extract.quotes import rows as quotes
from rayem.extract.sentences import count_words
from rayem.extract.summary import summarize
from rayem.formats.kept_columns import column_of
from rayem.options import ExtractOptions

Row = dict[str, Any]
_ROWS_A_CHUNK = 1000
_OF_DOCUMENT = dict.fromkeys(("id", "source", "language"), pa.string())
_EXCERPT = {"text": pa.string(), "start": pa.int32(), "end": pa.int32()}
_PASSAGE = _EXCERPT | {"headings": pa.list_(pa.string())}


class Extraction(ExtractOptions):
    @property
    def fields(self) -> dict[str, pa.DataType]:
        kinds = [
            (self.quotes, quotes.FIELDS),
            (self.causes, causes.FIELDS),
            (self.relations, relations.FIELDS),
            (self.main, _EXCERPT | {"confidence": pa.float64()}),
        ]
        return _OF_DOCUMENT | next((fields for chosen, fields in kinds if chosen), _PASSAGE)

    def lacks_relations(self, tree: Tree) -> bool:
        """Whether the rows are made of relations, and this tree names none."""
        return self.from_relations and not has_relations(tree)

    def rows(self, tree: Tree) -> Iterator[Row]:
        names = self._kept_names(tree.columns)
        kept = {names[name]: value for name, value in tree.columns.items()}
        return (row | kept for row in self._own_rows(tree))

    def columns(self, kept: Iterable[str]) -> Iterator[str]:
        """The names of a table's columns, given those that its trees keep."""
        yield from self.fields
        yield from self._kept_names(kept).values()

    def table(self, trees: Sequence[Tree]) -> pa.Table:
        rows = [list(self._own_rows(tree)) for tree in trees]
        table = pa.Table.from_pylist(list(chain.from_iterable(rows)), pa.schema(self.fields))
        tree_of_row = np.repeat(np.arange(len(trees)), list(map(len, rows)))
        for name, new in self._kept_names(name for tree in trees for name in tree.columns).items():
            # A long text, repeated for each row, may not fit into one array.
            column, pieces = column_of(trees, name), range(0, len(table), _ROWS_A_CHUNK)
            chunks = [column.take(tree_of_row[k : k + _ROWS_A_CHUNK]) for k in pieces]
            table = table.append_column(new, pa.chunked_array(chunks, column.type))
        return table

    def _kept_names(self, kept: Iterable[str]) -> dict[str, str]:
        fields, names = self.fields, dict.fromkeys(kept)
        return {name: kept_name(name, fields, names) for name in names}

    def _own_rows(self, tree: Tree) -> Iterator[Row]:
        if not any(edu.text for edu in tree.edus):
            raise refusal(tree, "text", "Parse again without --no-text.")
        if self.min_confidence and tree.spans and not tree.confidence and has_relations(tree):
            raise refusal(tree, "confidence", "Leave --min-confidence out.")
        own = {name: getattr(tree, name) for name in _OF_DOCUMENT}
        return (own | row for row in self._rows(tree))

    def _wanted(self, rows: Iterable[Row], *texts: str) -> Iterator[Row]:
        phrase = relations.folded(self.contains or "")
        for row in rows:
            sure = (row["confidence"] or 0) >= (self.min_confidence or 0)
            if sure and any(phrase in relations.folded(row[name] or "") for name in texts):
                yield row

    def _rows(self, tree: Tree) -> Iterator[Row]:
        if self.quotes:
            yield from self._wanted(quotes.quote_rows(tree), "attribution", "quote")
        elif self.causes:
            yield from self._wanted(causes.cause_rows(tree), "cause", "effect", "attribution")
        elif self.relations:
            yield from relations.relation_rows(tree, self)
        elif self.main:
            outline = Outline(tree)
            sentence = main_sentence(tree, outline)
            yield outline.excerpt(sentence)._asdict() | {"confidence": confidence(tree, sentence)}
        elif self.passages:
            for passage in cut(tree, self.passages, len, self.overlap):
                yield {name: getattr(passage, name) for name in _PASSAGE}
        elif sentences := summarize(tree, self.summary or 0, count_words):
            outline, first = Outline(tree), min(sentences[0].edus)
            start, end = outline.offsets((first, max(sentences[-1].edus) + 1))
            text = " ".join(sentence.text for sentence in sentences)
            yield {"text": text, "start": start, "end": end, "headings": outline.above(first)}
        else:
            yield {"text": "", "start": None, "end": None, "headings": ()}
