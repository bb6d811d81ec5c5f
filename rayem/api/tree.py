"""The tree that programs get: it can also be saved, and shows itself in a notebook."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields
from typing import Self

import pyarrow as pa

from rayem.core import tree
from rayem.core.document import Edu
from rayem.core.errors import RayemError, UsageError
from rayem.extract.edu_table import edu_table
from rayem.extract.missing import describe_missing
from rayem.extract.passages import Passage, cut
from rayem.extract.rows import Extraction
from rayem.extract.summary import summarize
from rayem.formats.trees import FORMATS, format_of, write_trees
from rayem.storage import trees
from rayem.storage.location import locate


class Tree(tree.Tree):
    """A document's EDUs, and the spans over them."""

    @classmethod
    def _of(cls, plain: tree.Tree) -> Self:
        return cls(**{field.name: getattr(plain, field.name) for field in fields(plain)})

    def passages(
        self, budget: int, size: Callable[[str], int] = len, *, overlap: int = 0
    ) -> list[Passage]:
        """The document in pieces of at most `budget`, cut where its parts are least connected.

        `size` measures a text: in characters, unless you pass a token counter. An EDU is never
        cut, so one that is over the budget is a passage by itself. A passage repeats up to
        `overlap` of the one before it, within the budget.
        """
        return cut(self, budget, size, overlap)

    def summary(self, budget: int, size: Callable[[str], int] = len) -> list[Edu]:
        """The EDUs of the sentences that best stand for the text, of at most `budget` in all."""
        return [edu for sentence in summarize(self, budget, size) for edu in sentence.edus.values()]

    def main_statement(self) -> str:
        """The whole sentence that holds the main EDU. It is never a headline or a caption."""
        return str(next(Extraction(main=True).rows(self))["text"])

    def quotes_table(
        self, *, min_confidence: float | None = None, contains: str | None = None
    ) -> pa.Table:
        """An Arrow table with a row for each quotation: the `quote`, and its `attribution`."""
        return self._table(
            Extraction(quotes=True, min_confidence=min_confidence, contains=contains)
        )

    def causes_table(
        self, *, min_confidence: float | None = None, contains: str | None = None
    ) -> pa.Table:
        """An Arrow table with a row for each `cause` and `effect`, and who claims the link."""
        return self._table(
            Extraction(causes=True, min_confidence=min_confidence, contains=contains)
        )

    def relations_table(
        self,
        relation: str | Iterable[str] = (),
        *,
        min_confidence: float | None = None,
        contains: str | None = None,
    ) -> pa.Table:
        """An Arrow table with a row for each satellite and its nucleus, or pair of nuclei.

        `relation` keeps only these classes or fine relations, and `contains` only this phrase.
        """
        names = (relation,) if isinstance(relation, str) else tuple(relation)
        wanted = Extraction(
            relations=True, relation=names, min_confidence=min_confidence, contains=contains
        )
        return self._table(wanted)

    def to_table(self) -> pa.Table:
        """An Arrow table with a row for each EDU: its text, parent, role, relation and depth."""
        return edu_table(self)

    def save(self, where: str | os.PathLike[str], format: str | None = None) -> None:
        """Write a local file or an S3 object. The format is by default the name's suffix."""
        format = format or format_of(os.fspath(where))
        if format is None:
            raise UsageError(
                f"{where}: end the name in one of {', '.join(FORMATS)}, or give format."
            )
        locate(where).write(write_trees([self], format))

    def _table(self, wanted: Extraction) -> pa.Table:
        if wanted.lacks_relations(self):
            raise RayemError(describe_missing({self.language or "": 1}))
        return wanted.table([self])

    def __str__(self) -> str:
        from rayem.report.terminal import draw

        return draw(self)

    def _repr_html_(self) -> str:
        from rayem.report.viewer import fragment

        return fragment(self)


def read_trees(where: str | os.PathLike[str]) -> Iterator[Tree]:
    """The trees of a file, folder or glob, in any format."""
    return map(Tree._of, trees.load_trees(where))
