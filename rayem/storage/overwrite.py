"""What --overwrite may remove from an output: only the files that its job wrote."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from rayem.core.errors import RayemError, UsageError
from rayem.core.text import name_some
from rayem.formats.trees import PER_DOCUMENT, file_name
from rayem.legacy.outputs import unrecorded_files
from rayem.storage.location import Entry, Location, find, locate

_SHARD = r"\d{6,}(-\d{6,})?"
_RECORDS = (
    rf"(_plan|_done|_split)/{_SHARD}\.json|_parts/{_SHARD}\.json\.zst|_keys/{_SHARD}\.safetensors"
    r"|_done/_bundle-\w+\.jsonl\.zst|_edus\.json|_stdin|_rejected\.jsonl|\.huggingface\.yaml"
)
_CORPUS = rf"{_RECORDS}|shard-{_SHARD}\.parquet"
_RUN = (
    r"(model|_start)/(model\.json|(model|interim-\w+)\.safetensors)"
    r"|report\.html|_plan\.json|_shards\.json|_excluded\.json|_rejected\.jsonl"
    r"|_held_out/(\d+\.parquet|_shards\.json)"
    r"|checkpoints/epoch-\d+-step-\d+\.safetensors|trees/epoch-\d+/\d+-\d+\.safetensors"
    r"|targets/(teachers|given)/[^/]+\.(safetensors|json)"
    r"|_vectors/\w+/\w+\.safetensors"
    rf"|(_corpus|_dev)/({_CORPUS}|_manifest\.json|_SUCCESS|_claim\.json|\.lock)"
)
# The paths that each kind of job writes, beside its manifest. A new stored file needs a place here.
# FORMAT stands for the job's --format.
WRITTEN = {
    "corpus": _CORPUS,
    "trees": rf"{_RECORDS}|trees-{_SHARD}\.FORMAT",
    "run": _RUN,
    "extraction": rf"{_RECORDS}|part-{_SHARD}\.FORMAT",
}
_DRAFT = r"(.*/)?\.[0-9a-f]{32}\.draft"  # a write to a disk that was cut off


def written_files(folder: Location, manifest: Mapping[str, Any]) -> list[str]:
    """The files of the job that this manifest describes, with those that name others last."""
    kinds = [WRITTEN[manifest["kind"]]] if manifest["kind"] in WRITTEN else WRITTEN.values()
    format = re.escape(str(manifest.get("settings", {}).get("format")))
    pattern = re.compile("|".join([*kinds, _DRAFT]).replace("FORMAT", format))
    trees, names = set(document_files(folder, manifest)), []
    for entry in folder.walk():
        if entry.name in trees or pattern.fullmatch(entry.name):
            # Leaving such a file would let the new job take it for one of its own.
            if link := _linked_folder(folder, entry):
                raise RayemError(
                    f"{link} is a link, and --overwrite removes nothing through one. "
                    "Remove the link, or use another --out."
                )
            names.append(entry.name)
    _refuse_unlisted(folder, manifest, names)
    return sorted(names, key=lambda name: name.startswith("_done/"))


def _refuse_unlisted(folder: Location, manifest: Mapping[str, Any], names: list[str]) -> None:
    """A finished job lists its results, so a file that is only named like one is the user's."""
    if manifest.get("finished") and "shards" in manifest:
        results = (name for name in names if re.match(rf"(shard|trees|part)-{_SHARD}\.", name))
        listed = {
            *(shard["name"] for shard in manifest["shards"]),
            *document_files(folder, manifest),
        }
        if others := [name for name in results if name not in listed]:
            raise RayemError(
                f"{folder} holds {name_some(others, 3)}, which rayem did not write, but might "
                "replace. Move it away, or use another --out."
            )


def refuse_if_inside(where: object, folder: Location, *, each_file: bool) -> None:
    """Refuse something that a job reads if it lies in the job's output, by whatever links.

    An output may lie inside an input folder, since a job does not read its own output.
    """
    is_inside = inside(folder)
    linked = (e for e in find(where) if is_inside(e.uri) and is_reached_by_link(e))
    if (is_inside(locate(where).uri) and any(find(where))) or (each_file and any(linked)):
        raise UsageError(f"{where} is inside --out, and the job reads it. Use another --out.")


def inside(folder: Location) -> Callable[[str], bool]:
    """A test of whether a path leads into the folder, quick enough for every input file."""
    prefix, real_parent = f"{_real(folder.uri).rstrip('/')}/", lru_cache(64)(_real)

    def test(uri: str) -> bool:
        parent, _, name = uri.rpartition("/")
        real = _real(uri) if os.path.islink(uri) else f"{real_parent(parent)}/{name}"
        return f"{real}/".startswith(prefix)

    return test


def is_reached_by_link(entry: Entry) -> bool:
    """Whether there is a link on the way from the folder that was listed to this file."""
    listed = _real(entry.uri.removesuffix(entry.name)).rstrip("/")
    return _real(entry.uri) != f"{listed}/{entry.name}"


def _real(uri: str) -> str:
    return os.path.realpath(uri) if os.path.isabs(uri) else uri


def _linked_folder(folder: Location, entry: Entry) -> Location | None:
    for part in entry.name.split("/")[:-1]:
        folder /= part
        if os.path.islink(folder.uri):
            return folder
    return None


def document_files(folder: Location, manifest: Mapping[str, Any]) -> Iterator[str]:
    """With a file for each document, the records of the shards say which files are the job's."""
    format = manifest.get("settings", {}).get("format")
    if manifest["kind"] != "trees" or format not in PER_DOCUMENT:
        return
    for entry in find(folder / "_done"):
        if re.fullmatch(rf"{_SHARD}\.json", entry.name):
            sources = locate(entry.uri).read_json()["sources"]
            yield from (file_name(id, format) for id, _ in sources)
    yield from unrecorded_files(folder, manifest)
