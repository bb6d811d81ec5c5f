"""Choosing trees and writing the page that shows them."""

import logging
from collections.abc import Sequence
from itertools import islice
from posixpath import splitext

from rayem.core.errors import RayemError, UsageError
from rayem.core.text import name_some
from rayem.core.tree import Tree
from rayem.formats.trees import format_of
from rayem.report.picture import is_picture, picture
from rayem.report.viewer import is_page, page
from rayem.storage.location import Location, locate
from rayem.storage.trees import index_trees, load_trees

DOCUMENTS = 200  # on a page or a terminal, unless --first says otherwise

log = logging.getLogger(__name__)


def view(
    trees: str,
    out: str,
    *,
    gold: str | None = None,
    ids: Sequence[str] = (),
    first: int | None = None,
) -> int:
    """Writes the page, or the picture if `out` ends in .svg, and counts the documents in it."""
    if format_of(out):
        raise UsageError(f"{out} is the name of a tree file. Give --out a name such as trees.html.")
    _check_replaceable(locate(out))
    if (suffix := splitext(out)[1].lower()) not in ("", ".html", ".htm", ".svg"):
        raise UsageError(
            f"view cannot write {suffix}. End --out in .html or .svg. A browser can print a PDF."
        )
    svg = out.lower().endswith(".svg")
    shown, note = choose(trees, ids, first or (1 if svg else DOCUMENTS))
    truth = {}
    if gold is not None:
        wanted = dict.fromkeys(tree.id for tree in shown)
        truth = index_trees(tree for tree in load_trees(gold) if tree.id in wanted)
        if missing := [id for id in wanted if id not in truth]:
            if not truth:
                raise RayemError(f"{gold} has no tree for {name_some(missing)}. Ids must match.")
            log.warning("%s has no tree for %s.", gold, name_some(missing))
    drawn = picture(_captioned(shown, truth)) if svg else page(shown, truth, note=note)
    locate(out).write(drawn.encode())
    return len(shown)


def _captioned(trees: list[Tree], gold: dict[str, Tree]) -> list[tuple[str, Tree]]:
    """Each tree, followed by its gold tree if it has one."""
    captioned = []
    for tree in trees:
        captioned.append((tree.id, tree))
        if tree.id in gold:
            captioned.append((f"{tree.id} (gold)", gold[tree.id]))
    return captioned


def _check_replaceable(out: Location) -> None:
    if out.exists():
        with out.open() as stream:
            opening = stream.read(1024)
        if opening and not is_page(opening) and not is_picture(opening):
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
