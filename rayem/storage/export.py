"""The folder that `convert` writes in one pass. Its manifest lists the files."""

import re
from collections.abc import Iterable, Mapping
from itertools import chain, islice
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from rayem.core.errors import RayemError, UsageError
from rayem.core.text import name_some, printable
from rayem.formats.schemas import Widening
from rayem.formats.tree_table import parquet
from rayem.formats.trees import PER_DOCUMENT, file_name, format_of
from rayem.storage.location import Location, find
from rayem.storage.nesting import refuse_inside_table
from rayem.storage.output import FORMAT, MANIFEST, SUCCESS, mark_finished, read_manifest
from rayem.storage.trees import load_trees


def export(
    files: Iterable[tuple[str, bytes]],
    trees: str,
    folder: Location,
    manifest: Mapping[str, Any],
    overwrite: bool,
) -> None:
    """Writes these files, made from `trees`, in place of an earlier export of the same kind."""
    if any(entry.uri.startswith(f"{folder}/") for entry in find(trees)):
        raise UsageError(f"{folder} holds the trees to be read. Choose another folder for --out.")
    refuse_inside_table(folder, trees)
    earlier = _earlier_files(trees, folder, manifest["kind"], overwrite)
    files = iter(files)
    first = list(islice(files, 1))  # Unreadable input fails here, before anything is removed.
    for name in [SUCCESS, *earlier]:
        (folder / name).delete()
    (folder / MANIFEST).write_json({"format": FORMAT, **manifest})
    names, schemas = [], {}
    for name, data in chain(first, files):
        (folder / name).write(data)
        names.append(name)
        if name.endswith(".parquet"):
            schemas[name] = pq.read_schema(pa.BufferReader(data))
    unify_schemas(folder, schemas)
    (folder / MANIFEST).write_json({"format": FORMAT, **manifest, "files": names})
    mark_finished(folder, manifest["converted_to"])


def unify_schemas(folder: Location, schemas: dict[str, pa.Schema]) -> None:
    """Rewrites those of these Parquet files whose schema is too narrow, and notes their new one."""
    widening = Widening(schemas.values())

    def rewrite() -> None:
        for name in (name for name in schemas if schemas[name] != widening.schema):
            table = widening.cast(pq.ParquetFile(pa.BufferReader((folder / name).read())).read())
            (folder / name).write(parquet(table))
            schemas[name] = table.schema

    if any(schema != next(iter(schemas.values())) for schema in schemas.values()):
        widening.apply(rewrite)


def _earlier_files(trees: str, folder: Location, kind: str, overwrite: bool) -> list[str]:
    """The files to remove. Any other file that could pass for output is a reason to refuse."""
    if folder.exists():
        raise UsageError(f"{folder} is a file, but --out names a folder.")
    manifest = read_manifest(folder)
    if manifest and manifest["kind"] != kind:
        raise RayemError(f"{folder} holds the output of another command. Choose another --out.")
    names = [entry.name for entry in folder.walk() if format_of(entry.name)]
    ours = _written(trees, manifest, names) if manifest and names else set()
    if others := [name for name in names if name not in ours]:
        found = printable(name_some(others, 3))
        raise RayemError(
            f"{folder} holds {found}, which rayem did not write. Choose another --out."
        )
    if manifest and (folder / SUCCESS).exists() and not overwrite:
        raise RayemError(f"{folder} holds a finished {kind}. Choose another --out, or --overwrite.")
    return names


def _written(trees: str, manifest: Mapping[str, Any], names: list[str]) -> set[str]:
    if "files" in manifest:
        return set(manifest["files"])
    # An export has no list until it is finished, so its names are worked out.
    format = manifest["converted_to"]
    if format in PER_DOCUMENT:
        return {file_name(tree.id, format) for tree in load_trees(trees)}
    return {name for name in names if re.fullmatch(rf"part-\d{{6}}\.{format}", name)}
