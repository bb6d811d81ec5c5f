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
    file_name,
    format_of,
    read_trees,
    write_trees,
)
from rayem.storage.location import find, locate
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
            raise repeated_id(tree, index[tree.id].source)
        index[tree.id] = tree
    return index


def tree_files(trees: Iterable[Tree], format: str) -> Iterator[tuple[str, bytes]]:
    """The name and content of a file for each document, or for each few thousand."""
    if format in PER_DOCUMENT:
        sources: dict[str, str] = {}
        for tree in trees:
            if tree.id in sources:
                raise repeated_id(tree, sources[tree.id])
            sources[tree.id] = tree.source
            yield file_name(tree.id, format), write_trees([tree], format)
        return
    remaining = iter(trees)
    for number, part in enumerate(iter(lambda: list(islice(remaining, TREES_PER_FILE)), [])):
        yield f"part-{number:06}.{format}", write_trees(part, format)


def repeated_id(tree: Tree, first: str) -> RayemError:
    return RayemError(
        printable(
            f"Two trees have the id {tree.id!r}: from {first} and from {tree.source}. "
            "This step finds documents by id, so leave one out or rename it."
        )
    )
