"""How far any output has come, read from storage alone."""

import json
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any

from rayem.core.errors import RayemError
from rayem.core.text import counted, duration, printable
from rayem.storage.claim import is_held
from rayem.storage.location import Location, find, locate
from rayem.storage.output import REJECTED, SUCCESS, read_manifest
from rayem.storage.run import Run

MOST_RECORDS = 500  # of an unfinished job's shards, read for their rejections
MOST_CAUSES = 10  # shown as text

_TIMES = {"seconds": "time worked", "seconds_left": "time left"}
# What differs between two rejections with one cause: quoted text, paths and numbers.
_DETAILS = re.compile(r"""(?<!\w)'.*?'(?!\w)|".*?"|\S*/\S*|\S*\d\S*""")


def status(where: str) -> dict[str, Any]:
    folder = locate(where)
    manifest = read_manifest(folder)
    if manifest is None:
        raise RayemError(f"{where} is no output of rayem's.")
    found = {"location": folder.uri, "kind": manifest["kind"], "state": _state(folder, manifest)}
    found |= manifest.get("progress", {})
    times: dict[str, Any] = {
        k: value for k, value in manifest.items() if k in ("started", "updated", "seconds")
    }
    if manifest["kind"] == "run":
        found |= _training(folder, manifest)
        folder /= "_corpus"  # where a run prepares its input
        manifest = read_manifest(folder) or {}
        found["rejected"] = manifest.get("progress", {}).get("rejected", 0)
    elif found.get("edus_per_second") and found.get("shards_done"):
        a_shard = found["edus"] / found["shards_done"] / found["edus_per_second"]
        found["seconds_left"] = a_shard * (found["shards"] - found["shards_done"])
    found |= times
    if found["state"] not in ("running", "stopped"):
        found.pop("seconds_left", None)
    if found.get("rejected") or found.get("failed_files"):
        if (folder / REJECTED).exists():
            found["rejected_file"] = (folder / REJECTED).uri
        found["rejections"] = _by_cause(_rejections(folder, manifest))
    return found


def describe(found: dict[str, Any]) -> str:
    """One line for each fact that there is, and then the commonest causes of rejection."""
    lines = []
    for name, value in found.items():
        if value is None or name in ("history", "rejections"):
            continue
        if name in _TIMES:
            value = duration(value)
        if name == "agreement":
            on = counted(value["documents"], "held-out document")
            value = f"from {value['start']:.1f} to {value['end']:.1f}, with the teacher on {on}"
        shown = f"{value:,.0f}" if isinstance(value, int | float) else value
        label = _TIMES.get(name, name.replace("_", " ").replace("edus", "EDUs"))
        lines.append(f"{label:<16}{shown}")
    if causes := found.get("rejections"):
        lines += ["", "Rejections by cause, each with its first example:"]
        lines += [f"{c['count']:>7,}  {c['reason']} ({c['source']})" for c in causes[:MOST_CAUSES]]
        rest = found.get("rejected", 0) + found.get("failed_files", 0)
        rest -= sum(cause["count"] for cause in causes[:MOST_CAUSES])
        lines += [f"{rest:>7,}  others"] * (rest > 0)
    return "\n".join(map(printable, lines))


def _state(folder: Location, manifest: dict[str, Any]) -> str:
    if (folder / SUCCESS).exists():
        return "finished"
    if is_held(folder):
        return "running"
    if manifest.get("shortfall"):
        return "some trees have no relations"
    if manifest.get("finished"):
        return "too many rejected"
    progress = manifest.get("progress", {})
    cut_short = progress.get("failed_files") and progress["shards_done"] == progress["shards"]
    return "some input is unreadable" if cut_short else "stopped"


def _training(folder: Location, manifest: dict[str, Any]) -> dict[str, Any]:
    history, checkpoints = manifest.get("history", []), Run(folder).checkpoints()
    found = {
        "epochs_done": len(history),
        "epochs": manifest.get("epochs"),
        "best_epoch": manifest.get("best_epoch"),
        "agreement": manifest.get("agreement"),
        "checkpoint": checkpoints[-1].uri if checkpoints else None,
        "history": history,
    }
    if history:
        last = history[-1]
        found["edus_per_second"] = last["edus"] / last["seconds"]
        found["seconds"] = sum(epoch["seconds"] for epoch in history)
        found["seconds_left"] = last["seconds"] * max((found["epochs"] or 0) - len(history), 0)
    return found


def _rejections(folder: Location, manifest: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A job lists its rejections only when it ends. Until then, its shards' records have them."""
    if manifest.get("finished") and (folder / REJECTED).exists():
        with (folder / REJECTED).open() as stream:
            yield from map(json.loads, stream)
        return
    records = [locate(entry.uri) for entry in islice(find(folder / "_done"), MOST_RECORDS)]
    with ThreadPoolExecutor(16) as threads:
        for record in threads.map(Location.read_json, records):
            yield from record["rejected"] + record.get("failed", [])


def _by_cause(rejections: Iterator[dict[str, Any]]) -> list[dict[str, Any]]:
    causes: dict[str, dict[str, Any]] = {}
    for rejection in rejections:
        example = {"count": 0, "reason": rejection["reason"], "source": rejection["source"]}
        causes.setdefault(_DETAILS.sub("", rejection["reason"]), example)["count"] += 1
    return sorted(causes.values(), key=lambda cause: -cause["count"])
