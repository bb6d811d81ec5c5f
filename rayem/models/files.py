"""A model as the bytes of its two files, which hold all that its trees depend on."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cached_property
from hashlib import sha256
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

from rayem.core.errors import RayemError
from rayem.core.settings import part_of
from rayem.legacy import models as legacy
from rayem.models.prior.weights import CueWeights
from rayem.models.settings import ModelSettings

if TYPE_CHECKING:
    from rayem.models.parser import Parser
    from rayem.models.trainable import Trainable


class Family(NamedTuple):
    """Each part is named as `module:object`, so that none is imported before it is needed."""

    parser: str  # a `Trainable`
    settings: str  # its `ModelSettings`
    without_torch: str | None = None  # a way to parse on a CPU, since torch is slow to import


FORMAT = 4
FAMILIES = {
    "paper": Family(
        "rayem.models.paper.network:PaperParser", "rayem.models.paper.settings:PaperSettings"
    ),
    "neural": Family(
        "rayem.models.neural.parser:NeuralParser",
        "rayem.models.neural.settings:NeuralSettings",
        "rayem.models.neural.numpy_parser:restore",
    ),
    **{name: Family(*parts) for name, parts in legacy.FAMILIES.items()},
}
Files = dict[str, bytes]


def family(name: str) -> type[Trainable]:
    found: type[Trainable] = resolve_name(FAMILIES[name].parser)
    return found


@dataclass(frozen=True)
class StoredModel:
    """A model in the form that travels to workers. Nothing here imports torch until `load`."""

    files: Files
    description: dict[str, Any]  # model.json
    family: Family
    source: str

    @classmethod
    def read(cls, files: Files, source: str = "the model") -> StoredModel:
        with _reading(source):
            description = legacy.upgraded(json.loads(files["model.json"]))
            if description["format"] > FORMAT or description["family"] not in FAMILIES:
                raise RayemError(f"{source} was saved by a later rayem: upgrade to read it.")
            if sha256(files["model.safetensors"]).hexdigest() != description["sha256"]:
                raise ValueError("model.safetensors does not match its checksum")
        return cls(files, description, FAMILIES[description["family"]], source)

    @property
    def identity(self) -> str:
        """It covers the weights too, since model.json holds their checksum."""
        return sha256(self.files["model.json"]).hexdigest()[:16]

    @property
    def languages(self) -> list[str] | None:
        """Those that it knows, or None for any."""
        return self.description["languages"]

    @cached_property
    def settings(self) -> ModelSettings:
        with _reading(self.source):
            return part_of(resolve_name(self.family.settings), self.description["settings"])

    def for_parsing(self, device: str) -> Parser:
        if self.family.without_torch and device == "cpu":
            restore = resolve_name(self.family.without_torch)
            with _reading(self.source):
                if parser := restore(self.description, self.files["model.safetensors"]):
                    self._set_provenance_and_cues(parser)
                    return parser
        return self.load().for_parsing(device)

    def load(self, changes: Mapping[str, Any] | None = None) -> Trainable:
        """`changes` replace stored settings."""
        import safetensors.torch

        from rayem.models.trainable import seeded

        kind: type[Trainable] = resolve_name(self.family.parser)
        description = self.description
        with _reading(self.source), seeded(0):
            tensors = safetensors.torch.load(self.files["model.safetensors"])
            settings = part_of(kind.Settings, {**description["settings"], **(changes or {})})
            model = kind.restore(settings, description, tensors)
            model.load_state_dict(tensors)
            self._set_provenance_and_cues(model)
        return model.eval()

    def _set_provenance_and_cues(self, parser: Parser) -> None:
        parser.provenance, parser.languages = self.description["provenance"], self.languages
        parser.cue_weights = CueWeights(**self.description["cue_weights"])


def to_files(model: Trainable) -> Files:
    import safetensors.torch

    weights = safetensors.torch.save(model.tensors())
    description = {
        "format": FORMAT,
        "family": model.family,
        "sha256": sha256(weights).hexdigest(),
        "settings": model.settings.model_dump(),
        "provenance": dict(model.provenance),
        "languages": model.languages,
        **model.describe(),
        "cue_weights": asdict(model.cue_weights),
    }
    return {"model.safetensors": weights, "model.json": json.dumps(description, indent=1).encode()}


@contextmanager
def _reading(source: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, KeyError, TypeError) as error:
        raise RayemError(f"{source} is damaged: {error}") from None
