"""The one place that knows the models' names, and which model a language gets."""

import os
import re
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from rayem.core.errors import RayemError, UsageError
from rayem.core.forest import NUCLEARITY
from rayem.core.languages import ENGLISH
from rayem.models import hub
from rayem.models.baseline import Baseline
from rayem.models.files import StoredModel
from rayem.models.llm.parser import LanguageModelParser, Mode
from rayem.models.llm.request import tokens_for
from rayem.models.parser import Parser
from rayem.models.prior.initialisers import PRIOR
from rayem.models.settings import ModelSettings
from rayem.options import LanguageModelOptions
from rayem.storage.location import Location, locate
from rayem.storage.output import ANSWERS, fingerprint
from rayem.storage.run import DESCRIPTION, WEIGHTS, read_model

PRETRAINED = Path(__file__).parent.parent / "pretrained"
TEACHER = "large"  # of a run that names none
PACKAGED = ("en", "multi", TEACHER)  # A language gets the first whose model.json names it.
LLM = "llm:"  # begins the name of a language model


@dataclass(eq=False)
class Model:
    """A parser by name. It stays as its files' bytes until it is used, so it can be sent."""

    name: str
    stored: StoredModel | None = None  # None for a baseline
    packaged: bool = False
    _parsers: dict[str, Parser] = field(default_factory=dict)  # by device

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_parsers": {}}

    def parser(self, device: str = "cpu") -> Parser:
        if device not in self._parsers:
            stored = self.stored
            self._parsers[device] = stored.for_parsing(device) if stored else Baseline(self.name)
        return self._parsers[device]

    @property
    def identity(self) -> str:
        """What a job must find unchanged in order to go on. The package may bring a new model."""
        return self.stored.identity if self.stored and not self.packaged else self.name

    @property
    def signature(self) -> str:
        """What its trees give as their `model`. It does not depend on where a run is kept."""
        if self.stored is None:
            return self.name
        return f"{self.name if self.packaged else 'run'}@{self.stored.identity[:8]}"

    @property
    def folder(self) -> str | None:
        return self.name if self.stored and not self.packaged else None

    @property
    def settings(self) -> ModelSettings:
        return self.stored.settings if self.stored else ModelSettings()

    @property
    def labels(self) -> list[str]:
        return self._about("labels", []) if self.settings.names_relations else list(NUCLEARITY)

    @property
    def provenance(self) -> dict[str, str | None]:
        return self._about("provenance", {})

    @property
    def cuts_edus(self) -> bool:
        return self.settings.cuts_edus

    @property
    def is_slow(self) -> bool:
        return self.settings.is_slow

    @property
    def memory(self) -> int:
        return self.settings.memory

    @property
    def languages(self) -> list[str] | None:
        """Those that it knows, or None for any."""
        return self.stored.languages if self.stored else None

    @property
    def translation(self) -> dict[str, Any]:
        """The settings that carry a student's English words over to this teacher's languages."""
        return self.settings.translation(self._revision)

    def knows(self, language: str | None) -> bool:
        return language is None or self.languages is None or language in self.languages

    def in_mode(self, mode: Mode) -> "Model":
        """A language model that sends nothing. Any other model stays as it is."""
        return self

    def fetch(self) -> None:
        """Download the encoder that it does not hold itself, without loading it."""
        if self.settings.download:
            hub.fetch(self.settings.download, self._revision)

    @property
    def _revision(self) -> str | None:
        return self._about("encoder", {}).get("revision")

    def _about(self, key: str, default: Any) -> Any:
        return self.stored.description.get(key, default) if self.stored else default


@dataclass(eq=False)
class LanguageModel(Model):
    """It holds no key and no client, so it can be pickled like any other."""

    options: LanguageModelOptions = field(default_factory=LanguageModelOptions)
    mode: Mode = "ask"

    def parser(self, device: str = "cpu") -> LanguageModelParser:
        if not isinstance(parser := self._parsers.get("any"), LanguageModelParser):
            name, answers = self.name.removeprefix(LLM), self.options.answers or cached_answers()
            parser = LanguageModelParser(name, self.options, locate(answers), self.mode)
            self._parsers["any"] = parser
        return parser

    @property
    def labels(self) -> list[str]:
        return list(LanguageModelParser.labels)

    @property
    def cuts_edus(self) -> bool:
        return True

    def tokens_for(self, words: float) -> tuple[int, int]:
        """The tokens in and out for a document of so many words, as usual in English news."""
        return tokens_for(pieces=words / 8.5, size=5.2 * words)

    def in_mode(self, mode: Mode) -> "LanguageModel":
        return replace(self, mode=mode, _parsers={})


def cached_answers() -> str:
    """Where answers are kept if there is no output. Two servers may give one name to two models."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return str(cache / "rayem" / "answers" / fingerprint(os.environ.get("OPENAI_BASE_URL"))[:12])


def answering_into(out: Location, options: LanguageModelOptions) -> LanguageModelOptions:
    """A job keeps its answers with its output, and so they outlive a spot machine."""
    return options.model_copy(update={"answers": options.answers or (out / ANSWERS).uri})


def chosen(
    model: str | None, baseline: str | None, asking: LanguageModelOptions | None = None
) -> Model | None:
    """What --model or --baseline names. With neither, each document's language decides."""
    if model is not None and baseline is not None:
        raise UsageError("Give --model or --baseline, not both.")
    if baseline is not None:
        return Model(Baseline(baseline).name)
    return None if model is None else named(model, asking)


def named(name: str, asking: LanguageModelOptions | None = None) -> Model:
    """The model in this folder, or else the package's of this name, or the prior.

    `NAME@CHECKSUM` refuses any model but the one whose trees give that checksum in their `model`.
    """
    if name == LLM:
        raise UsageError(f"Write the language model's name after {LLM}, as its server knows it.")
    if name.startswith(LLM):
        return LanguageModel(name, options=asking or LanguageModelOptions())
    if files := read_model(name):
        return Model(name, StoredModel.read(files, name))
    if name in PACKAGED:
        return packaged(name)
    if name == PRIOR:
        return Model(PRIOR)
    if pinned := re.fullmatch(r"(.+)@([0-9a-f]{8,16})", name):
        model = named(pinned[1])
        if not (model.stored and model.stored.identity.startswith(pinned[2])):
            raise RayemError(f"{name}: {pinned[1]} holds another model, {model.signature}.")
        return model
    raise RayemError(
        f"{name} holds no model. Name a folder that `rayem train` wrote, or {', '.join(PACKAGED)}."
    )


def for_language(language: str | None) -> Model:
    defaults = (each for each in map(packaged, PACKAGED) if each.languages)
    return next((each for each in defaults if each.knows(language or ENGLISH)), _PRIOR)


@cache
def packaged(name: str) -> Model:
    files = {file: (PRETRAINED / name / file).read_bytes() for file in (WEIGHTS, DESCRIPTION)}
    return Model(name, StoredModel.read(files, name), packaged=True)


_PRIOR = Model(PRIOR)
