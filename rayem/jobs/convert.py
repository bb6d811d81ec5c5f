"""Rewriting trees in another format."""

import logging
from collections.abc import Iterator

from rayem.core.errors import RayemError, UsageError
from rayem.core.text import name_some
from rayem.core.tree import Tree
from rayem.formats.trees import check_format, format_of
from rayem.storage.location import Location, find, locate
from rayem.storage.output import FORMAT, MANIFEST, SUCCESS, read_manifest
from rayem.storage.trees import load_trees, save_trees

log = logging.getLogger(__name__)


def convert(trees: str, format: str, out: str, *, overwrite: bool = False) -> int:
    """Writes the trees into the folder `out`, and counts them."""
    check_format(format)
    folder = locate(out)
    sources = [entry.uri for entry in find(trees)]
    if any(source.startswith(f"{folder}/") for source in sources):
        raise UsageError(f"{out} holds the trees to convert. Choose another folder for --out.")
    earlier = _earlier_output(folder, overwrite)
    joined: list[str] = []

    def noted() -> Iterator[Tree]:
        for count, tree in enumerate(load_trees(trees)):
            if count == 0:  # only now is it known that there is something to write
                for name in [SUCCESS, *earlier]:
                    (folder / name).delete()
                manifest = {"format": FORMAT, "kind": "conversion", "converted_to": format}
                (folder / MANIFEST).write_json(manifest)
            joined.extend([tree.id] * tree.joined)
            yield tree

    count = save_trees(noted(), folder, format)
    (folder / SUCCESS).write(b"")
    if joined:
        log.warning("Several roots were joined under one node in %s.", name_some(joined))
    return count


def _earlier_output(folder: Location, overwrite: bool) -> list[str]:
    """The tree files to remove. A folder with anything but an earlier conversion is refused."""
    if folder.exists():
        raise UsageError(f"{folder} is a file, but --out names a folder.")
    names = [entry.name for entry in folder.walk() if format_of(entry.name)]
    manifest = read_manifest(folder)
    if not names and not manifest:
        return []
    earlier = manifest and manifest.get("converted_to")
    if not earlier or any(not name.endswith(f".{earlier}") for name in names):
        raise RayemError(f"{folder} holds files that convert did not write. Choose another --out.")
    if (folder / SUCCESS).exists() and not overwrite:
        raise RayemError(f"{folder} holds converted trees. Choose another --out, or --overwrite.")
    return names
