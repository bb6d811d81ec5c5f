"""Trees in files and folders."""

import io
import logging
from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import islice
from typing import NamedTuple

from rayem.core.errors import RayemError
from rayem.core.text import name_some, printable
from rayem.core.tree import Tree
from rayem.formats.trees import (
    PER_DOCUMENT,
    SUFFIXES,
    file_name,
    format_of,
    read_trees,
    write_trees,
)
from rayem.storage.location import Location, find, locate
from rayem.storage.output import SUCCESS, read_manifest
from rayem.storage.overwrite import document_files

TREES_PER_FILE = 2000

log = logging.getLogger(__name__)


class TreeFile(NamedTuple):
    uri: str
    name: str
    size: int
    stamp: str
    sha256: str | None  # if a manifest lists one

    def read(self) -> Iterator[Tree]:
        with io.BytesIO(self._checked()) if self.sha256 else locate(self.uri).open() as stream:
            yield from read_trees(stream, self.name, self.uri)

    def _checked(self) -> bytes:
        data = locate(self.uri).read()
        if sha256(data).hexdigest() != self.sha256:
            raise RayemError(
                f"{self.uri} is not what its job wrote. Run that command again to mend it, "
                "or name this file by itself to read it as it is."
            )
        return data


def load_trees(where: object) -> Iterator[Tree]:
    """The trees of a file, folder or glob. In the last two, other files are passed over."""
    found = False
    for file in files_of_trees(where):
        for tree in file.read():
            found = True
            yield tree
    if not found:
        raise no_trees(where)


def no_trees(where: object) -> RayemError:
    known = ", ".join(f".{suffix}" for suffix in SUFFIXES)
    return RayemError(f"{where}: no trees are there. Name a file or a folder of {known}.")


def files_of_trees(where: object) -> list[TreeFile]:
    """An output among them must have all the files that its manifest lists."""
    location = locate(where)
    if entry := location.stat():
        return [TreeFile(entry.uri, entry.name, entry.size, entry.stamp, None)]
    entries = [entry for entry in find(where) if format_of(entry.name)]
    checksums: dict[str, str | None] = {}
    for folder in sorted({location.uri, *(entry.uri.rpartition("/")[0] for entry in entries)}):
        checksums |= _listed(locate(folder))
    return [TreeFile(e.uri, e.name, e.size, e.stamp, checksums.get(e.uri)) for e in entries]


def _listed(folder: Location) -> dict[str, str | None]:
    """The files that an output should have, each with its checksum if that is known."""
    manifest = read_manifest(folder)
    if manifest is None or manifest["kind"] not in ("trees", "conversion"):
        return {}
    if not (folder / SUCCESS).exists():
        log.warning("%s is unfinished, so trees may be missing. Run its command again.", folder)
    if not manifest.get("finished", True):
        return {}
    listed = dict.fromkeys([*manifest.get("files", ()), *document_files(folder, manifest)])
    listed |= {shard["name"]: shard.get("sha256") for shard in manifest.get("shards", ())}
    if missing := sorted(listed.keys() - {entry.name for entry in folder.walk()}):
        names = printable(name_some(missing, 3))
        raise RayemError(f"{folder} has lost {names}. Run its command again to mend it.")
    return {(folder / name).uri: checksum for name, checksum in listed.items()}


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
