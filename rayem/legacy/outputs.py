"""Corpora, trees and rows that an earlier format began, as today's jobs need to find them."""

import json
import re
from collections.abc import Container, Iterator, Mapping
from functools import cache
from posixpath import dirname
from typing import TYPE_CHECKING, Any

from rayem.core.errors import RayemError
from rayem.core.tree import BASIC_FIELDS
from rayem.formats.schemas import spelt
from rayem.options import InputOptions
from rayem.storage.location import Location, find, locate

if TYPE_CHECKING:
    from rayem.storage.output import Output

FORMAT_2_EN = "c15ab3d13576c0a7"  # Format 2 knew the packaged model by its checksum.
_START_OVER = "Use another --out, or --overwrite to start over."


def upgraded(manifest: dict[str, Any]) -> dict[str, Any]:
    """The manifest with the keys that it lacks. Its `format` stays the one that it was begun in."""
    if manifest["format"] >= 4 or manifest["kind"] == "conversion":
        return manifest
    added: dict[str, Any] = {"id": manifest.get("started", "format 1")}
    if manifest["kind"] == "trees" and manifest["format"] < 3:
        added["fields"] = BASIC_FIELDS  # so that all its trees have the same ones
    if manifest["kind"] == "extraction":
        if "files" in manifest:
            added["shards"] = [{"name": name} for name in manifest["files"]]
        if "converted_to" in manifest:
            settings = manifest["settings"] | {"format": manifest["converted_to"]}
            manifest = manifest | {"settings": settings}
    return added | manifest


def settings_of(manifest: Mapping[str, Any], now: Mapping[str, Any]) -> dict[str, Any]:
    """Format 3 stores what the user typed. The earlier ones stored it with the defaults filled in,
    so a default there matches an option that is left out `now`.
    """
    settings = dict(manifest["settings"])
    if manifest["format"] >= 3:
        return settings
    for key in {"model", "start"} & settings.keys():
        settings[key] = _named(settings[key])
    if "teachers" in settings:
        settings["teachers"] = list(map(_named, settings["teachers"]))
    english = str(settings.get("lang") or "en").lower()[:2] == "en"
    if settings.get("model") == ("en" if english else "prior") and now.get("model") is None:
        del settings["model"]
    filled_in = ["lang"] * english
    if manifest["settings"].get("model", "prior") != "prior":
        filled_in = ["annotator", "annotator_model", "lang"]  # as the model was trained
    for key in filled_in:
        if now.get(key) is None:
            settings.pop(key, None)
    return settings


def _named(identity: str | None) -> str | None:
    return "en" if identity == FORMAT_2_EN else identity


def options_of(output: "Output", now: Mapping[str, Any], options: InputOptions) -> InputOptions:
    """The options with which to go on. One that came after the output must have its default."""
    begun, defaults = output.manifest["settings"], InputOptions()
    for name, value in options:
        if name in now and name not in begun and value != getattr(defaults, name):
            flag = f"--{name.replace('_', '-')}"
            raise RayemError(f"{output.folder} was begun without {flag}. {_START_OVER}")
    return options.model_copy(update={"page_columns": begun.get("page_columns", False)})


def unrecorded_files(folder: Location, manifest: Mapping[str, Any]) -> Iterator[str]:
    """With a file for each tree, format 1 did not list a shard's files before writing them."""
    if manifest["format"] == 1 and not manifest.get("finished"):
        suffix = f".{manifest['settings']['format']}"
        yield from (entry.name for entry in find(folder) if entry.name.endswith(suffix))


def copied_parts(
    folder: Location, shard: str, split: Mapping[str, Any], finished: Container[str]
) -> list[str]:
    """The parts of a large file that format 1 has cut and copied, given the file's record.

    It did not say where a part lies, so if a copy is gone, there are none to go on with.
    """
    if "failed" in split:
        return []
    parts = [f"{shard}-{number:06}" for number in range(split["parts"])]
    copies = {entry.name for entry in (folder / "_parts").walk()}
    return parts if all(p in finished or f"{p}.json.zst" in copies for p in parts) else []


def upgrade_records(output: "Output") -> None:
    """Rewrites the records that today's jobs cannot read."""
    folder, manifest = output.folder, output.manifest
    parquet = manifest["settings"].get("format") == "parquet"
    if manifest["kind"] == "extraction" and manifest["format"] < 4:
        if manifest["format"] < 3:
            raise RayemError(f"{folder} holds the output of an earlier release. {_START_OVER}")
        _upgrade_extraction(folder)
        manifest.pop("files", None)
        output.save(format=4)
    elif manifest["format"] < 3 and parquet and not manifest.get("schemas_recorded"):
        _record_schemas(folder)
        output.save(schemas_recorded=True)


def _record_schemas(folder: Location) -> None:
    """A record that cannot be completed is left, since its shard is damaged and is done again."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    for file in [locate(entry.uri) for entry in find(folder / "_done")]:
        try:
            record = json.loads(file.read())
            if record.get("file") and not record.get("schema"):
                schema = pq.read_schema(pa.BufferReader((folder / record["file"]["name"]).read()))
                file.write_json(record | {"schema": spelt(schema)})
        except (FileNotFoundError, ValueError):
            continue


def _upgrade_extraction(folder: Location) -> None:
    """Format 3 recorded no checksums, so its shards keep their trees and are all done again."""
    plan = folder / "_plan/000000.json"
    shards = plan.read_json() if plan.exists() else []
    if any(isinstance(item, list) for shard in shards for item in shard):
        return  # A job was killed right after this upgrade.
    parts: dict[str, list[str]] = {}
    for entry in folder.walk():
        if found := re.fullmatch(r"part-(\d{6})-\d{6}\.(jsonl|parquet)", entry.name):
            parts.setdefault(found[1], []).append(entry.name)
    origin_of, planned = cache(_origin), []
    for number, uris in enumerate(shards):
        name = f"{number:06}"
        (folder / f"_done/{name}.json").write_json({"outdated": parts.get(name, [])})
        files = [[uri, uri, uri, 0, "", False, "", origin_of(dirname(uri))] for uri in uris]
        planned.append([name, "files", [[file, None] for file in files]])
    plan.write(json.dumps(planned).encode())


def _origin(folder: str) -> str:
    manifest = locate(folder) / "_manifest.json"
    found = manifest.read_json() if manifest.exists() else {}
    return str(upgraded(found).get("id", "")) if found.get("kind") == "trees" else ""
