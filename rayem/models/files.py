"""A model as the bytes of its two files, which hold all that its trees depend on."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from hashlib import sha256
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from rayem.core.errors import RayemError
from rayem.core.languages import base_language
from rayem.core.settings import part_of
from rayem.models.prior.weights import CueWeights, cue_weights

if TYPE_CHECKING:
    from rayem.models.parser import Parser
    from rayem.models.trainable import Trainable

FORMAT = 3
FAMILIES = {
    "paper": "rayem.models.paper.network:PaperParser",
    "guided": "rayem.legacy.guided.network:GuidedParser",
    "neural": "rayem.models.neural.parser:NeuralParser",
}
# A family may offer a way to parse on a CPU without torch, which is slow to import.
WITHOUT_TORCH = {"neural": "rayem.models.neural.numpy_parser:restore"}
Files = dict[str, bytes]


def family(name: str) -> type[Trainable]:
    found: type[Trainable] = resolve_name(FAMILIES[name])
    return found


@dataclass(frozen=True)
class StoredModel:
    """A model in the form that travels to workers. Nothing here imports torch until `load`."""

    files: Files
    description: dict[str, Any]  # model.json
    implementation: str  # its line of FAMILIES
    source: str

    @classmethod
    def read(cls, files: Files, source: str = "the model") -> StoredModel:
        with _reading(source):
            description = json.loads(files["model.json"])
            if description["format"] == 1:
                description = _upgraded(description)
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
        """None for any. Before format 3, a model named only its annotator's language."""
        if "languages" in self.description:
            return self.description["languages"]
        lang = self.description["provenance"].get("lang")
        return [base_language(lang)] if lang else None

    def for_parsing(self, device: str) -> Parser:
        name, description = WITHOUT_TORCH.get(self.description["family"]), self.description
        if name and device == "cpu":
            with _reading(self.source):
                if parser := resolve_name(name)(description, self.files["model.safetensors"]):
                    self._set_provenance_and_cues(parser)
                    return parser
        return self.load().for_parsing(device)

    def load(self, changes: Mapping[str, Any] | None = None) -> Trainable:
        """`changes` replace stored settings: format 1 kept those of the loss with the run."""
        import safetensors.torch

        from rayem.models.trainable import seeded

        kind: type[Trainable] = resolve_name(self.implementation)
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


def _upgraded(description: dict[str, Any]) -> dict[str, Any]:
    """Format 1 named no family and held no cue weights."""
    settings = description["settings"]
    name = "guided" if settings["guide_bonus"] or settings["parser_free"] else "paper"
    return description | {"family": name, "cue_weights": asdict(cue_weights(1))}


@contextmanager
def _reading(source: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, KeyError, TypeError) as error:
        raise RayemError(f"{source} is damaged: {error}") from None
