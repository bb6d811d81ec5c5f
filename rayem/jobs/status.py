"""How far any output has come, read from storage alone."""

from typing import Any

from rayem.core.errors import RayemError
from rayem.core.text import printable
from rayem.storage.claim import is_held
from rayem.storage.location import locate
from rayem.storage.output import REJECTED, SUCCESS, read_manifest
from rayem.storage.run import Run


def status(where: str) -> dict[str, Any]:
    folder = locate(where)
    manifest = read_manifest(folder)
    if manifest is None:
        raise RayemError(f"{where} is no corpus, run or trees of rayem's.")
    if (folder / SUCCESS).exists():
        state = "finished"
    elif is_held(folder):
        state = "running"
    else:
        state = "too many rejected" if manifest.get("finished") else "stopped"
    found = {"location": folder.uri, "kind": manifest["kind"], "state": state}
    found |= manifest.get("progress", {})
    if manifest["kind"] == "run":
        history, checkpoints = manifest.get("history", []), Run(folder).checkpoints()
        found |= {
            "epochs_done": len(history),
            "epochs": manifest.get("epochs"),
            "best_epoch": manifest.get("best_epoch"),
            "checkpoint": checkpoints[-1].uri if checkpoints else None,
            "history": history,
        }
        if history:
            found["edus_per_second"] = history[-1]["edus"] / history[-1]["seconds"]
        prepared = read_manifest(folder / "_corpus") or {}
        found["rejected"] = prepared.get("progress", {}).get("rejected", 0)
    elif found.get("rejected") and (folder / REJECTED).exists():
        found["rejected_file"] = (folder / REJECTED).uri
    return found


def describe(found: dict[str, Any]) -> str:
    """One line for each fact that there is."""
    lines = []
    for name, value in found.items():
        if value is not None and name != "history":
            shown = f"{value:,.0f}" if isinstance(value, int | float) else printable(value)
            lines.append(f"{name.replace('_', ' ').replace('edus', 'EDUs'):<16}{shown}")
    return "\n".join(lines)
