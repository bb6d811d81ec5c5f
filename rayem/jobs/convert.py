"""Rewriting trees in another format."""

import logging
from collections.abc import Iterator

from rayem.core.text import name_some
from rayem.core.tree import Tree
from rayem.formats.trees import check_format
from rayem.storage.export import export
from rayem.storage.location import locate
from rayem.storage.trees import load_trees, tree_files

log = logging.getLogger(__name__)


def convert(
    trees: str, format: str, out: str, *, overwrite: bool = False, allow_incomplete: bool = False
) -> int:
    """Writes the trees into the folder `out`, and counts them."""
    check_format(format)
    count = 0
    joined: list[str] = []

    def counted() -> Iterator[Tree]:
        nonlocal count
        for tree in load_trees(trees, "warn" if allow_incomplete else "refuse"):
            count += 1
            joined.extend([tree.id] * tree.joined)
            yield tree

    manifest = {"kind": "conversion", "converted_to": format}
    export(tree_files(counted(), format), trees, locate(out), manifest, overwrite)
    if joined:
        log.warning("Several roots were joined under one node in %s.", name_some(joined))
    return count
