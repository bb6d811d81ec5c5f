"""Targets: where the E-step's trees come from. `teachers.py` has one more kind."""

import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from importlib import import_module

import numpy as np
import pyarrow as pa

from rayem.core.batch import Ints
from rayem.core.document import Document
from rayem.core.errors import RayemError, UsageError
from rayem.core.forest import Forest, from_spans
from rayem.core.labelled import LabelledTrees, Parsed
from rayem.core.table import to_batch, to_documents
from rayem.core.tree import Span
from rayem.models.baseline import Baseline
from rayem.models.parser import Parser
from rayem.training.corpus import TrainingShard
from rayem.training.given_trees import GivenTrees


class Targets(ABC):
    uses_model = False  # If not, the workers need no weights for the E-step.

    @abstractmethod
    def __call__(self, shard: TrainingShard, rows: Ints, model: Parser, device: str) -> Parsed:
        """These documents of the shard's batch, with their target trees."""


class OwnTrees(Targets):
    """The paper's E-step: the best trees under the present weights."""

    uses_model = True

    def __call__(self, shard: TrainingShard, rows: Ints, model: Parser, device: str) -> Parsed:
        batch = shard.batch()
        batch = batch if len(rows) == len(batch) else batch.take(rows)
        return Parsed(batch, LabelledTrees.unlabelled(model.spans(batch)))


@dataclass
class StoredTrees(Targets):
    given: GivenTrees

    def __call__(self, shard: TrainingShard, rows: Ints, model: Parser, device: str) -> Parsed:
        return self.given(shard)[0].take(rows)


@dataclass
class Initialiser(Targets):
    """A baseline by its name, or the user's own function as `module:function`."""

    name: str
    seed: int
    folder: str = field(default_factory=os.getcwd)  # where that module may be

    def __post_init__(self) -> None:
        self._function() if ":" in self.name else Baseline(self.name)

    def __call__(self, shard: TrainingShard, rows: Ints, model: Parser, device: str) -> Parsed:
        table = shard.table(text=":" in self.name)
        trees = LabelledTrees.unlabelled(self.forest(table))
        return shard.examples(to_batch(table), trees).take(rows)

    def forest(self, documents: pa.Table) -> Forest:
        if ":" not in self.name:
            return Baseline(self.name, self.seed).spans(to_batch(documents))
        return np.concatenate([self._own(document) for document in to_documents(documents)])

    def _function(self) -> Callable[[Document], Iterable[Span]]:
        module, _, name = self.name.partition(":")
        if self.folder not in sys.path:
            sys.path.append(self.folder)
        try:
            return getattr(import_module(module), name)
        except (ImportError, AttributeError, ValueError) as error:
            raise UsageError(f"init={self.name}: {error}. Every machine needs it.") from None

    def _own(self, document: Document) -> Forest:
        function = self._function()
        try:
            return from_spans(list(function(document)), len(document.edus))
        except Exception as error:  # The user's code may raise anything.
            raise RayemError(f"init={self.name} failed on {document.id!r}: {error!r}") from error
