"""The folder that a job writes: a corpus, a run or trees, described by `_manifest.json`."""

import json
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from hashlib import sha256
from typing import Any

from rayem.core.errors import RayemError
from rayem.storage import claim
from rayem.storage.location import Location

FORMAT = 1
MANIFEST, SUCCESS, REJECTED = "_manifest.json", "_SUCCESS", "_rejected.jsonl"
REPORT_EVERY = 10.0  # seconds between updates of the progress that `rayem status` shows
START_OVER = "Use another --out, or --overwrite to start over."


def fingerprint(value: Any) -> str:
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def read_manifest(folder: Location) -> dict[str, Any] | None:
    if not (folder / MANIFEST).exists():
        return None
    manifest = (folder / MANIFEST).read_json()
    if not isinstance(manifest, dict) or not {"format", "kind"} <= manifest.keys():
        raise RayemError(f"{folder / MANIFEST} is not one of rayem's.")
    if manifest["format"] > FORMAT:
        raise RayemError(f"{folder} was written by a later rayem: upgrade to read it.")
    return manifest


class Output:
    def __init__(self, folder: Location, manifest: dict[str, Any], held: claim.Claim) -> None:
        self.folder, self.manifest, self._claim = folder, manifest, held
        self._reported = float("-inf")

    def save(self, **changes: Any) -> None:
        self._claim.check()
        self.manifest.update(changes)
        (self.folder / MANIFEST).write_json(self.manifest)

    def report(self, progress: Mapping[str, Any]) -> None:
        """Called often. It also stops a job that has lost its claim."""
        self._claim.check()
        if time.monotonic() - self._reported > REPORT_EVERY:
            self._reported = time.monotonic()
            self.save(progress=progress)

    def reopen(self) -> None:
        """There is work to do, whatever an earlier run said."""
        (self.folder / SUCCESS).delete()
        self.save(finished=False)

    def succeed(self) -> None:
        (self.folder / SUCCESS).write(b"")


@contextmanager
def open_output(
    folder: Location, kind: str, settings: Mapping[str, Any], *, overwrite: bool
) -> Iterator[Output]:
    """Claim a folder that is empty, or that the same job with the same settings began."""
    if folder.exists():
        raise RayemError(f"{folder} is a file, and --out takes a folder.")
    if not (folder / MANIFEST).exists() and any(_contents(folder)):
        raise RayemError(f"{folder} holds files that rayem did not write. Use another --out.")
    settings = json.loads(json.dumps(settings))
    with claim.Claim(folder) as held:
        if overwrite and (folder / MANIFEST).exists():
            (folder / MANIFEST).write_json({"format": FORMAT, "kind": "cleared"})
        manifest = read_manifest(folder)
        if manifest and manifest["kind"] == "cleared":  # a kill from here on changes nothing
            (folder / SUCCESS).delete()
            for name in _contents(folder):
                (folder / name).delete()
            manifest = None
        if manifest:
            _check_same(folder, manifest, kind, settings)
            yield Output(folder, manifest, held)
        else:
            output = Output(folder, {"format": FORMAT, "kind": kind, "settings": settings}, held)
            output.save(finished=False)
            yield output


def _contents(folder: Location) -> Iterator[str]:
    for entry in folder.walk():
        if entry.name not in (claim.NAME, MANIFEST) and not entry.name.startswith("."):
            yield entry.name


def _check_same(
    folder: Location, manifest: dict[str, Any], kind: str, settings: Mapping[str, Any]
) -> None:
    if manifest["kind"] != kind:
        raise RayemError(f"{folder} holds another job's output ({manifest['kind']}). {START_OVER}")
    # A setting that a later release added is not in an earlier manifest, and is no change.
    changed = [
        f"{name} was {old}, and is now {settings.get(name)}"
        for name, old in manifest["settings"].items()
        if settings.get(name) != old
    ]
    if changed:
        raise RayemError(f"{folder} was begun otherwise: {'; '.join(changed[:3])}. {START_OVER}")
