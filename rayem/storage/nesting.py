"""Outputs that lie inside a folder which is being read, as `trees/quotes` lies inside `trees`."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from rayem.core.errors import UsageError
from rayem.storage.location import Entry, Location, locate
from rayem.storage.output import ForeignManifestError, read_manifest

_RESULT = re.compile(
    r"/((shard|trees|part)-\d{6}[^/]*|report\.html|model\.json|[^/]*\.(safetensors|dis|rs3|rsd))$"
)


class Enclosing(NamedTuple):
    uri: str
    manifest: dict[str, Any]
    is_nested: bool  # It lies below the folder that is being read, and is not that folder itself.


def outputs_above() -> Callable[[Entry], list[Enclosing]]:
    """A function that gives the outputs around a listed file, from the outermost inwards."""
    # A listing is in order, so each folder is asked for its manifest once.
    manifest_of = lru_cache(16)(_own_manifest)

    def above(entry: Entry) -> list[Enclosing]:
        folders = [entry.uri.removesuffix(entry.name).rstrip("/") or "/"]
        for part in entry.name.split("/")[:-1]:
            folders.append(f"{folders[-1].rstrip('/')}/{part}")
        found = ((folder, manifest_of(folder)) for folder in folders)
        return [Enclosing(uri, manifest, uri != folders[0]) for uri, manifest in found if manifest]

    return above


def results_of(where: str) -> Callable[[Entry], bool]:
    """A test for the files that other jobs have made of this input, and have put inside it.

    Their trees and rows hold text, so reading them would give each document twice.
    """
    above, root = outputs_above(), locate(where).uri

    def is_derived(output: Enclosing) -> bool:
        inputs = output.manifest.get("inputs", ())
        made_of_it = any(f"{each}/".startswith(f"{root}/") for each in inputs)
        return output.is_nested and (made_of_it or output.manifest["kind"] in ("extraction", "run"))

    # Asking every folder for its manifest would be slow in a bucket.
    return lambda entry: bool(_RESULT.search(entry.name)) and any(map(is_derived, above(entry)))


def refuse_inside_table(out: Location, where: str) -> None:
    """pandas, pyarrow and Spark read a folder of Parquet with all that lies below it."""
    folder = locate(where)
    if out.uri.startswith(f"{folder}/") and not out.uri[len(f"{folder}/") :].startswith(("_", ".")):
        manifest = _own_manifest(folder.uri) or {}
        if "parquet" in (manifest.get("settings", {}).get("format"), manifest.get("converted_to")):
            raise UsageError(
                f"{out} is inside {folder}, which other programs could then no longer read as one "
                "table. Use another --out."
            )


def _own_manifest(folder: str) -> dict[str, Any] | None:
    try:
        return read_manifest(locate(folder))
    except ForeignManifestError:
        return None
