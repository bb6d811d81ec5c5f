"""The trees that training starts from: a baseline's, stored ones, or a researcher's function's."""

import os
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from hashlib import sha256
from importlib import import_module

import numpy as np
import pyarrow as pa

from rayem.core.batch import Batch
from rayem.core.document import Document
from rayem.core.errors import RayemError, UsageError
from rayem.core.forest import Forest, from_spans
from rayem.core.table import to_documents
from rayem.core.tree import Span
from rayem.jobs.parser import seeds
from rayem.models.prior.registry import check_name, initial_trees
from rayem.storage.trees import index_trees, load_trees

GOLD, STORED = "gold", "trees:"


@dataclass(frozen=True)
class Initialiser:
    name: str
    seed: int
    trees: dict[str, Forest] | None = None
    folder: str = field(default_factory=os.getcwd)  # where a researcher's module may be

    @classmethod
    def of(cls, name: str, seed: int, gold: str | None) -> "Initialiser":
        if (name == GOLD) != (gold is not None):
            raise UsageError("Supervised training takes both --set init=gold and --gold TREES.")
        if gold is not None or name.startswith(STORED):
            stored = index_trees(load_trees(gold or name.removeprefix(STORED))).items()
            return cls(name, seed, {id: from_spans(t.spans, len(t.edus)) for id, t in stored})
        initialiser = cls(name, seed)
        initialiser._function() if initialiser.reads_text else check_name(name)
        return initialiser

    @property
    def reads_text(self) -> bool:
        return self.trees is None and ":" in self.name

    @property
    def identity(self) -> str | None:
        """Of stored trees, so that a run can refuse to go on with others."""
        if self.trees is None:
            return None
        trees = sorted(self.trees.items())
        return sha256(b"".join(id.encode() + tree.tobytes() for id, tree in trees)).hexdigest()[:16]

    def covers(self, documents: pa.Table) -> bool:
        return self.trees is None or all(id in self.trees for id in documents["id"].to_pylist())

    def __call__(self, documents: pa.Table, batch: Batch) -> Forest:
        if self.reads_text:
            return np.concatenate([self._own(document) for document in to_documents(documents)])
        if self.trees is None:
            return initial_trees(self.name, batch, seeds(documents, self.seed))
        found = []
        for id, edus in zip(documents["id"].to_pylist(), np.diff(batch.document_edus), strict=True):
            tree = self.trees.get(id)
            if tree is None or len(tree) != edus:
                has = "no tree" if tree is None else f"a tree over {len(tree)} EDUs"
                raise RayemError(f"init={self.name} has {has} for {id!r}, which has {edus} EDUs.")
            found.append(tree)
        return np.concatenate(found)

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
        except Exception as error:  # the researcher's code may raise anything
            raise RayemError(f"init={self.name} failed on {document.id!r}: {error!r}") from error
