"""Trees in files and folders."""

import logging
from collections.abc import Iterable, Iterator
from itertools import islice

from rayem.core.errors import RayemError
from rayem.core.text import printable
from rayem.core.tree import Tree
from rayem.formats.trees import (
    PER_DOCUMENT,
    SUFFIXES,
    check_format,
    file_name,
    format_of,
    read_trees,
    write_trees,
)
from rayem.storage.location import Location, find, locate
from rayem.storage.output import SUCCESS, read_manifest

TREES_PER_FILE = 2000

log = logging.getLogger(__name__)


def load_trees(where: object) -> Iterator[Tree]:
    """The trees of a file, folder or glob. In the last two, other files are passed over."""
    location = locate(where)
    single = location.exists()
    if not single and read_manifest(location) and not (location / SUCCESS).exists():
        log.warning("%s is unfinished, so trees may be missing. Run its command again.", where)
    found = False
    for entry in list(find(where)):  # listed first, as the caller may write below the same folder
        if single or format_of(entry.name):
            with locate(entry.uri).open() as stream:
                for tree in read_trees(stream, entry.name, entry.uri):
                    found = True
                    yield tree
    if not found:
        known = ", ".join(f".{suffix}" for suffix in SUFFIXES)
        raise RayemError(f"{where}: no trees are there. Name a file or a folder of {known}.")


def index_trees(trees: Iterable[Tree]) -> dict[str, Tree]:
    """The trees by id, which must then be unique."""
    index: dict[str, Tree] = {}
    for tree in trees:
        if tree.id in index:
            raise _repeated(tree, index[tree.id].source)
        index[tree.id] = tree
    return index


def save_trees(trees: Iterable[Tree], folder: Location, format: str) -> int:
    """Writes a file for each document or for each few thousand, and counts the trees."""
    check_format(format)
    if format in PER_DOCUMENT:
        sources: dict[str, str] = {}
        for tree in trees:
            if tree.id in sources:
                raise _repeated(tree, sources[tree.id])
            sources[tree.id] = tree.source
            (folder / file_name(tree.id, format)).write(write_trees([tree], format))
        return len(sources)
    count, remaining = 0, iter(trees)
    while part := list(islice(remaining, TREES_PER_FILE)):
        (folder / f"part-{count // TREES_PER_FILE:06}.{format}").write(write_trees(part, format))
        count += len(part)
    return count


def _repeated(tree: Tree, first: str) -> RayemError:
    return RayemError(
        printable(
            f"Two trees have the id {tree.id!r}: from {first} and from {tree.source}. "
            "This step finds documents by id, so leave one out or rename it."
        )
    )
