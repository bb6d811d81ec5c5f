"""The tree that programs get: it can also be saved, and shows itself in a notebook."""

import os
from collections.abc import Iterator
from dataclasses import fields
from typing import Self

from rayem.core import tree
from rayem.core.errors import UsageError
from rayem.formats.trees import FORMATS, format_of, write_trees
from rayem.storage import trees
from rayem.storage.location import locate


class Tree(tree.Tree):
    """A document's EDUs, and the spans over them."""

    @classmethod
    def _of(cls, plain: tree.Tree) -> Self:
        return cls(**{field.name: getattr(plain, field.name) for field in fields(plain)})

    def save(self, where: str | os.PathLike[str], format: str | None = None) -> None:
        """Write a local file or an S3 object. The format is by default the name's suffix."""
        format = format or format_of(os.fspath(where))
        if format is None:
            raise UsageError(
                f"{where}: end the name in one of {', '.join(FORMATS)}, or give format."
            )
        locate(where).write(write_trees([self], format))

    def __str__(self) -> str:
        from rayem.report.terminal import draw

        return draw(self)

    def _repr_html_(self) -> str:
        from rayem.report.viewer import fragment

        return fragment(self)


def read_trees(where: str | os.PathLike[str]) -> Iterator[Tree]:
    """The trees of a file, folder or glob, in any format."""
    return map(Tree._of, trees.load_trees(where))
