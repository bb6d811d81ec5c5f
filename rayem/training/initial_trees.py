"""The paper's initial trees, which are the targets until the model can teach itself."""

import os
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from importlib import import_module

import numpy as np
import pyarrow as pa

from rayem.core.document import Document
from rayem.core.errors import RayemError, UsageError
from rayem.core.forest import Forest, from_spans
from rayem.core.labelled import LabelledTrees, Parsed
from rayem.core.table import to_batch, to_documents
from rayem.core.tree import Span
from rayem.models.baseline import Baseline
from rayem.pipeline.edus import cut_by_rules


@dataclass
class Initialiser:
    """A baseline by its name, or the user's own function as `module:function`."""

    name: str
    seed: int
    folder: str = field(default_factory=os.getcwd)  # where that module may be

    def __post_init__(self) -> None:
        self._function() if self.reads_text else Baseline(self.name)

    @property
    def reads_text(self) -> bool:
        return ":" in self.name

    def __call__(self, documents: pa.Table) -> Parsed:
        documents = cut_by_rules(documents)
        batch = to_batch(documents)
        if self.reads_text:
            forest = np.concatenate([self._own(each) for each in to_documents(documents)])
        else:
            forest = Baseline(self.name, self.seed).spans(batch)
        return Parsed(batch, LabelledTrees.unlabelled(forest))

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
