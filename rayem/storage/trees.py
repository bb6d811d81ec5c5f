"""Trees in files and folders."""

import io
import logging
from collections.abc import Iterable, Iterator
from functools import lru_cache
from hashlib import sha256
from itertools import islice
from typing import Any, Literal, NamedTuple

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
from rayem.storage.nesting import Enclosing, outputs_above
from rayem.storage.output import SUCCESS, read_manifest
from rayem.storage.overwrite import document_files

TREES_PER_FILE = 2000
ALTERED = (
    "is not what its job wrote. Run that command again to mend it, "
    "or name this file by itself to read it as it is."
)
Unfinished = Literal["refuse", "warn", "take"]  # what to do with an output that has no _SUCCESS
_OF_TREES = ("trees", "conversion")  # the kinds of output that hold trees

log = logging.getLogger(__name__)


class TreeFile(NamedTuple):
    uri: str
    name: str
    size: int
    stamp: str
    sha256: str = ""  # if a manifest lists one
    origin: str = ""  # the id of the output of parse that it belongs to

    def read(self) -> Iterator[Tree]:
        with io.BytesIO(self._checked()) if self.sha256 else locate(self.uri).open() as stream:
            yield from read_trees(stream, self.name, self.uri)

    def _checked(self) -> bytes:
        data = locate(self.uri).read()
        if sha256(data).hexdigest() != self.sha256:
            raise RayemError(f"{self.uri} {ALTERED}")
        return data


def load_trees(where: object, unfinished: Unfinished = "warn") -> Iterator[Tree]:
    """The trees of a file, folder or glob. In the last two, other files are passed over."""
    found = False
    for file in files_of_trees(where, unfinished):
        for tree in file.read():
            found = True
            yield tree
    if not found:
        raise no_trees(where)


def no_trees(where: object) -> RayemError:
    known = ", ".join(f".{suffix}" for suffix in SUFFIXES)
    return RayemError(f"{where}: no trees are there. Name a file or a folder of {known}.")


def files_of_trees(where: object, unfinished: Unfinished = "warn") -> Iterator[TreeFile]:
    """An output among them must have all the files that its manifest lists."""
    location, above = locate(where), outputs_above()
    if entry := location.stat():
        yield TreeFile(entry.uri, entry.name, entry.size, entry.stamp)
        return

    @lru_cache(16)
    def listed(folder: str) -> dict[str, str] | None:
        return _listed(locate(folder), read_manifest(locate(folder)) or {}, unfinished)

    listed(location.uri)  # It may have lost every one of its files.
    for entry in (entry for entry in find(where) if format_of(entry.name)):
        outputs, file = above(entry), TreeFile(entry.uri, entry.name, entry.size, entry.stamp)
        if _are_derived(outputs, location):
            continue
        if outputs and ((own := listed(outputs[-1].uri)) is None or entry.uri in own):
            checksum = (own or {}).get(entry.uri, "")
            file = file._replace(sha256=checksum, origin=outputs[-1].manifest.get("id", ""))
        yield file


def _are_derived(outputs: list[Enclosing], named: Location) -> bool:
    """Rows that were extracted into the folder are no trees, and a conversion would double them."""
    kinds = [output.manifest["kind"] for output in outputs]
    if len(kinds) > 1 and kinds[0] in _OF_TREES and outputs[0].uri.startswith(named.uri):
        return True
    return bool(outputs) and outputs[-1].is_nested and kinds[-1] not in _OF_TREES


def _listed(
    folder: Location, manifest: dict[str, Any], unfinished: Unfinished
) -> dict[str, str] | None:
    """The files of an output, each with its checksum or else "". An unfinished one lists none."""
    if manifest.get("kind") not in _OF_TREES:
        return {}
    if not (folder / SUCCESS).exists():
        told = f"{folder} is unfinished, so trees may be missing. Run its command again"
        if unfinished == "refuse":
            raise RayemError(f"{told}, or take the trees that it has with --allow-incomplete.")
        if unfinished == "warn":
            log.warning("%s.", told)
    if not manifest.get("finished", True):
        return None
    listed = dict.fromkeys([*manifest.get("files", ()), *document_files(folder, manifest)], "")
    listed |= {shard["name"]: shard.get("sha256", "") for shard in manifest.get("shards", ())}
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
