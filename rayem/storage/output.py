"""The folder that a job writes: a corpus, a run, trees or rows, described by `_manifest.json`."""

import json
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any

from rayem.core.errors import RayemError
from rayem.legacy.outputs import settings_of, upgraded
from rayem.storage import claim
from rayem.storage.location import Location
from rayem.storage.overwrite import WRITTEN, refuse_if_inside, written_files

FORMAT = 4
MANIFEST, SUCCESS, REJECTED = "_manifest.json", "_SUCCESS", "_rejected.jsonl"
ANSWERS = "_answers"  # a language model's. They were paid for, so --overwrite leaves them
REPORT_EVERY = 10.0  # seconds between updates of the progress that `rayem status` shows
SLOWEST_REPORT = 120.0
CLEARED = "cleared"  # the kind of an output while --overwrite removes its files
START_OVER = "Use another --out, or --overwrite to start over."


class ForeignManifestError(RayemError):
    """Another tool has written a file with the name of our manifest."""


def fingerprint(value: Any) -> str:
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def read_manifest(folder: Location) -> dict[str, Any] | None:
    if not (folder / MANIFEST).exists():
        return None
    manifest = (folder / MANIFEST).read_json()
    if not isinstance(manifest, dict) or not (
        isinstance(manifest.get("format"), int) and isinstance(manifest.get("kind"), str)
    ):
        raise ForeignManifestError(f"{folder / MANIFEST} is not one of rayem's.")
    if manifest["format"] > FORMAT:
        raise RayemError(f"{folder} was written by a later rayem: upgrade to read it.")
    return upgraded(manifest)


class Output:
    def __init__(self, folder: Location, manifest: dict[str, Any], held: claim.Claim) -> None:
        self.folder, self.manifest, self._claim = folder, manifest, held
        self._next_report = float("-inf")
        self._began = time.monotonic() - manifest.get("seconds", 0)  # earlier attempts count too

    @property
    def seconds(self) -> float:
        """The wall time of the job so far."""
        return time.monotonic() - self._began

    def save(self, **changes: Any) -> None:
        self._claim.check()
        self.manifest.update(changes, updated=_now(), seconds=self.seconds)
        # A line for each key. Indenting the list of a large output's shards would take seconds.
        lines = (f" {json.dumps(key)}: {json.dumps(x)}" for key, x in self.manifest.items())
        (self.folder / MANIFEST).write(b"{\n%s\n}\n" % ",\n".join(lines).encode())

    def report(self, progress: Mapping[str, Any]) -> None:
        """Store the progress every few seconds, and stop a job that has lost its claim."""
        self._claim.check()
        if (started := time.monotonic()) > self._next_report:
            self.save(progress=progress)
            # The manifest of an output that grows lists its shards, and takes long to write.
            took = time.monotonic() - started
            self._next_report = started + min(max(REPORT_EVERY, 100 * took), SLOWEST_REPORT)

    def reopen(self) -> None:
        """Mark the output as unfinished, before more work is done on it."""
        (self.folder / SUCCESS).delete()
        self.save(finished=False)

    def succeed(self) -> None:
        mark_finished(self.folder, self.manifest["settings"].get("format"))


def mark_finished(folder: Location, format: str | None) -> None:
    if format == "parquet":  # Hugging Face's `datasets` would take the job's records for data too.
        card = b'configs: [{config_name: default, data_files: "*.parquet"}]\n'
        (folder / ".huggingface.yaml").write(card)
    (folder / SUCCESS).write(b"")


@contextmanager
def open_output(
    folder: Location,
    kind: str,
    settings: Mapping[str, Any],
    *,
    overwrite: bool,
    reads: Iterable[object] = (),
    check: Callable[[], None] | None = None,
) -> Iterator[Output]:
    """Claim a folder that is empty, or that the same job with the same settings began.

    `reads` names what the job reads: inputs, models, gold trees. None of it may be in the folder.
    `check` raises if the job cannot start. It is called before `overwrite` removes anything.
    """
    if folder.exists():
        raise RayemError(f"{folder} is a file, and --out takes a folder.")
    earlier = _own_manifest(folder)
    for where in filter(None, reads):
        refuse_if_inside(where, folder, each_file=overwrite and earlier is not None)
    if earlier is None and any(_contents(folder)):
        raise RayemError(f"{folder} holds files that rayem did not write. Use another --out.")
    if overwrite and earlier and check:
        check()
    settings = json.loads(json.dumps(settings))
    with claim.Claim(folder) as held:
        manifest = _own_manifest(folder)  # another job may have written it meanwhile
        if manifest and (overwrite or manifest["kind"] == CLEARED):
            _clear(folder, manifest)
            manifest = None
        if manifest:
            _check_same(folder, manifest, kind, settings)
            yield Output(folder, manifest, held)
        else:
            output = Output(folder, {"format": FORMAT, "kind": kind, "settings": settings}, held)
            # The id tells an output that has grown from one that was made anew in its place.
            output.save(finished=False, started=_now(), id=uuid.uuid4().hex)
            yield output


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _own_manifest(folder: Location) -> dict[str, Any] | None:
    manifest = read_manifest(folder)
    if manifest is None or manifest["kind"] == CLEARED:
        return manifest
    if manifest["kind"] not in WRITTEN or not isinstance(manifest.get("settings"), dict):
        raise RayemError(
            f"{folder} is no output of prepare, train, parse or extract. Use another --out."
        )
    return manifest


def _clear(folder: Location, manifest: dict[str, Any]) -> None:
    """The manifest says what is being removed, so the next job can finish this after a kill."""
    manifest = manifest.get("was", manifest)
    names = written_files(folder, manifest)
    (folder / SUCCESS).delete()
    (folder / MANIFEST).write_json({"format": FORMAT, "kind": CLEARED, "was": manifest})
    folder.delete_all(names)


def _contents(folder: Location) -> Iterator[str]:
    kept = ".", f"{ANSWERS}/"
    for entry in folder.walk():
        if entry.name not in (claim.NAME, MANIFEST) and not entry.name.startswith(kept):
            yield entry.name


def _check_same(
    folder: Location, manifest: dict[str, Any], kind: str, settings: Mapping[str, Any]
) -> None:
    if manifest["kind"] != kind:
        raise RayemError(f"{folder} holds another job's output ({manifest['kind']}). {START_OVER}")
    changed = [
        f"{name} was {_told(old)}, and is now {_told(settings.get(name))}"
        for name, old in settings_of(manifest, settings).items()
        if settings.get(name) != old
    ]
    if changed:
        told = "; ".join(changed[:3])
        raise RayemError(f"{folder} was begun with other settings: {told}. {START_OVER}")


def _told(value: Any) -> str:
    return "not given" if value is None else str(value)
