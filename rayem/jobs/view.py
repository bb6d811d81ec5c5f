"""Choosing trees and writing the page that shows them."""

import logging
from collections.abc import Sequence
from itertools import islice

from rayem.core.errors import RayemError, UsageError
from rayem.core.text import name_some
from rayem.core.tree import Tree
from rayem.formats.trees import format_of
from rayem.report.viewer import is_page, page
from rayem.storage.location import Location, locate
from rayem.storage.trees import index_trees, load_trees

log = logging.getLogger(__name__)


def view(
    trees: str, out: str, *, gold: str | None = None, ids: Sequence[str] = (), first: int = 200
) -> int:
    """Writes the page, and counts the documents on it."""
    if format_of(out):
        raise UsageError(f"{out} is the name of a tree file. Give --out a name such as trees.html.")
    _check_replaceable(locate(out))
    shown, note = choose(trees, ids, first)
    truth = None
    if gold is not None:
        wanted = dict.fromkeys(tree.id for tree in shown)
        truth = index_trees(tree for tree in load_trees(gold) if tree.id in wanted)
        if missing := [id for id in wanted if id not in truth]:
            if not truth:
                raise RayemError(f"{gold} has no tree for {name_some(missing)}. Ids must match.")
            log.warning("%s has no tree for %s.", gold, name_some(missing))
    locate(out).write(page(shown, truth, note=note).encode())
    return len(shown)


def _check_replaceable(out: Location) -> None:
    if out.exists():
        with out.open() as stream:
            opening = stream.read(1024)
        if opening and not is_page(opening):
            raise RayemError(f"{out} exists, and `view` did not write it. Choose another --out.")


def choose(trees: str, ids: Sequence[str], first: int) -> tuple[list[Tree], str]:
    """The trees with these ids, or else the first few, and a note if others were left out."""
    if ids:
        wanted = set(ids)
        shown = [tree for tree in load_trees(trees) if tree.id in wanted]
        if missing := sorted(wanted - {tree.id for tree in shown}):
            raise RayemError(f"{trees} has no tree for {name_some(missing)}.")
        return shown, "Only the documents chosen with --id are shown."
    shown = list(islice(load_trees(trees), first + 1))
    if len(shown) <= first:
        return shown, ""
    note = f"Only the first {first:,} shown. Choose others with --id, or more with --first."
    log.warning(note)
    return shown[:first], note
