"""What `extract` makes of one tree: rows of relations, passages, a summary or a main statement."""

from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa

from rayem.core.errors import RayemError
from rayem.core.text import printable
from rayem.core.tree import Tree, kept_name
from rayem.extract import relations
from rayem.extract.main_statement import main_sentence
from rayem.extract.outline import Outline
from rayem.extract.passages import cut
from rayem.extract.sentences import count_words
from rayem.extract.summary import summarize
from rayem.formats.tree_table import kept_column
from rayem.options import ExtractOptions

Row = dict[str, Any]
_OF_DOCUMENT = dict.fromkeys(("id", "source", "language"), pa.string())
_EXCERPT = {"text": pa.string(), "start": pa.int32(), "end": pa.int32()}
_PASSAGE = _EXCERPT | {"headings": pa.list_(pa.string())}


class Extraction(ExtractOptions):
    @property
    def fields(self) -> dict[str, pa.DataType]:
        return _OF_DOCUMENT | (
            relations.FIELDS if self.relations else _EXCERPT if self.main else _PASSAGE
        )

    def rows(self, tree: Tree) -> Iterator[Row]:
        if not any(edu.text for edu in tree.edus):
            problem = f"The tree of {tree.id!r} has no text. Parse again without --no-text."
            raise RayemError(printable(problem))
        own, fields = {name: getattr(tree, name) for name in _OF_DOCUMENT}, self.fields
        kept = {kept_name(name, fields, tree.columns): v for name, v in tree.columns.items()}
        return (own | row | kept for row in self._rows(tree))

    def table(self, rows: Sequence[Row]) -> pa.Table:
        fields = self.fields
        names = dict.fromkeys([*fields, *(name for row in rows for name in row)])
        columns = {name: [row.get(name) for row in rows] for name in names}
        return pa.table(
            {
                k: pa.array(v, fields[k]) if k in fields else kept_column(v)
                for k, v in columns.items()
            }
        )

    def _rows(self, tree: Tree) -> Iterator[Row]:
        if self.relations:
            yield from relations.relation_rows(tree, self)
        elif self.main:
            outline = Outline(tree)
            yield outline.excerpt(main_sentence(tree, outline))._asdict()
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
