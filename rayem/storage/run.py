"""Where a training run keeps its checkpoints, its E-steps' trees and its model."""

import json
import logging
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from hashlib import sha256
from typing import Any

from rayem.core.errors import Rejection
from rayem.storage.arrays import Arrays, DamagedError, load_arrays, save_arrays
from rayem.storage.location import Location, locate
from rayem.storage.output import MANIFEST, REJECTED, read_manifest

KEPT_CHECKPOINTS = 3
WEIGHTS, DESCRIPTION, _INTERIM = "model.safetensors", "model.json", "interim-"
READ_ATTEMPTS = 3

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    folder: Location

    def checkpoints(self) -> list[Location]:
        """Oldest first."""
        found = (self.folder / "checkpoints").walk()
        return [locate(entry.uri) for entry in found if entry.name.endswith(".safetensors")]

    def save_checkpoint(self, epoch: int, step: int, arrays: Arrays, state: Any) -> None:
        """`epoch` epochs are complete, and `step` updates of the next."""
        name = f"checkpoints/epoch-{epoch:06}-step-{step:09}.safetensors"
        save_arrays(self.folder / name, arrays, state)
        for old in self.checkpoints()[:-KEPT_CHECKPOINTS]:
            old.delete()

    def last_checkpoint(self) -> tuple[tuple[Arrays, Any] | None, list[str]]:
        """The latest sound checkpoint, and what was wrong with any later ones, which it drops."""
        troubles: list[str] = []
        for file in reversed(self.checkpoints()):
            try:
                return load_arrays(file), troubles
            except DamagedError as error:
                troubles.append(f"{error} Falling back to the checkpoint before it.")
                file.delete()
        return None, troubles

    def reject(self, documents: Iterable[Rejection]) -> None:
        """Add them to the list of documents that training leaves out, unless they are on it."""
        lines = self.rejected.read().splitlines(keepends=True) if self.rejected.exists() else []
        lines += [f"{json.dumps(asdict(each))}\n".encode() for each in documents]
        self.rejected.write(b"".join(dict.fromkeys(lines)))

    @property
    def rejected(self) -> Location:
        return self.folder / REJECTED

    @property
    def plan(self) -> Location:
        return self.folder / "_plan.json"

    @property
    def vectors(self) -> Location:
        return self.folder / "_vectors"

    @property
    def successor(self) -> "Run":
        """With --overwrite, the new run is planned here while the old one is still whole."""
        return Run(self.folder / "_successor")

    def take_over_successor(self) -> None:
        """Manifests come first and the plan last, so a run that is killed meanwhile can go on."""
        new = self.successor
        names = [entry.name for entry in new.folder.walk()]
        for name in sorted(names, key=lambda n: (new.folder / n == new.plan, MANIFEST not in n)):
            (self.folder / name).write((new.folder / name).read())

    def trees(self, epoch: int) -> Location:
        return self.folder / f"trees/epoch-{epoch:06}"

    @property
    def first_model(self) -> Location:
        return self.folder / "_start"

    @property
    def teachers_trees(self) -> Location:
        return self.folder / "targets/teachers"

    @property
    def held_out(self) -> Location:
        return self.folder / "_held_out"

    @property
    def given_trees(self) -> Location:
        return self.folder / "targets/given"


def write_model(folder: Location, files: dict[str, bytes]) -> None:
    """Writing model.json switches models in one step, since it holds its weights' checksum.

    Until model.safetensors has been replaced too, the new weights are in an interim file.
    """
    interim = _interim(folder, files[DESCRIPTION])
    if replacing := (folder / DESCRIPTION).exists():
        if _holds(folder, files[WEIGHTS]):
            return  # A parse that was begun with this model must still recognise its files.
        interim.write(files[WEIGHTS])
    for name in (DESCRIPTION, WEIGHTS) if replacing else (WEIGHTS, DESCRIPTION):
        (folder / name).write(files[name])
    for entry in list(folder.walk()) if replacing else ():
        if entry.name.startswith(_INTERIM):
            (folder / entry.name).delete()


def read_model(where: object) -> dict[str, bytes]:
    """The files of a run's model, or of a model folder by itself. Any other place has none."""
    folder = locate(where)
    manifest = read_manifest(folder)
    for candidate in (folder / "model", folder):
        if (candidate / DESCRIPTION).exists():
            if manifest and not manifest.get("finished"):
                log.warning("%s is still training. This is its model so far.", folder)
            return _read_pair(candidate)
    return {}


def _read_pair(folder: Location) -> dict[str, bytes]:
    """A description with its own weights, even while a trainer replaces both.

    If they never match, the model is damaged, which loading it will say.
    """
    for _ in range(READ_ATTEMPTS):
        description = (folder / DESCRIPTION).read()
        weights = (folder / WEIGHTS).read()
        if sha256(weights).hexdigest().encode() in description:
            break
        with suppress(FileNotFoundError):
            return {WEIGHTS: _interim(folder, description).read(), DESCRIPTION: description}
    return {WEIGHTS: weights, DESCRIPTION: description}


def _holds(folder: Location, weights: bytes) -> bool:
    named = sha256(weights).hexdigest().encode() in (folder / DESCRIPTION).read()
    return named and (folder / WEIGHTS).exists() and (folder / WEIGHTS).read() == weights


def _interim(folder: Location, description: bytes) -> Location:
    return folder / f"{_INTERIM}{sha256(description).hexdigest()[:16]}.safetensors"
