"""Where a training run keeps its checkpoints, its E-steps' trees and its model."""

import logging
from dataclasses import dataclass
from typing import Any

from rayem.core.errors import RayemError
from rayem.storage.arrays import Arrays, DamagedError, load_arrays, save_arrays
from rayem.storage.location import Location, locate
from rayem.storage.output import read_manifest

KEPT_CHECKPOINTS = 3
MODEL_FILES = ("model.safetensors", "model.json")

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

    def trees(self, epoch: int) -> Location:
        return self.folder / f"trees/epoch-{epoch:06}"


def write_model(folder: Location, files: dict[str, bytes]) -> None:
    for name in MODEL_FILES:
        (folder / name).write(files[name])


def read_model(where: object) -> dict[str, bytes]:
    """The files of a run's model, or of a model folder by itself."""
    folder = locate(where)
    manifest = read_manifest(folder)
    for candidate in (folder / "model", folder):
        if (candidate / "model.json").exists():
            if manifest and not manifest.get("finished"):
                log.warning("%s is still training. This is its model so far.", folder)
            return {name: (candidate / name).read() for name in MODEL_FILES}
    raise RayemError(f"{where} holds no model. Name a folder that `rayem train` wrote.")
