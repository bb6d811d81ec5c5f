"""From a table of documents to a table of trees, by a model or a baseline."""

from __future__ import annotations

import json
import logging
import zlib
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from rayem.core.batch import Batch, Ints
from rayem.core.errors import UsageError
from rayem.core.forest import NUCLEARITY, Forest, preorder
from rayem.core.options import InputOptions
from rayem.core.table import to_batch
from rayem.decode.charts import charts
from rayem.formats.tree_table import kept_column
from rayem.models.prior.nuclearity import nuclearity
from rayem.models.prior.registry import PRIOR, check_name, initial_trees
from rayem.storage.corpus import Provenance
from rayem.storage.run import read_model

if TYPE_CHECKING:
    from rayem.annotate.preparer import Segmenter
    from rayem.models.paper.network import Model

log = logging.getLogger(__name__)


@dataclass
class TableParser:
    """Cheap to send: a model stays as its files' bytes until it is first used."""

    baseline: str = PRIOR
    files: dict[str, bytes] | None = None
    source: str = ""
    device: str = "cpu"

    @classmethod
    def of(cls, model: str | None, baseline: str | None) -> TableParser:
        if model is not None and baseline is not None:
            raise UsageError("Give --model or --baseline, not both.")
        if model is None:
            check_name(baseline or PRIOR)
            return cls(baseline or PRIOR)
        parser = cls(files=read_model(model), source=model)
        _ = parser.model  # a damaged one is refused before any work
        return parser

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "model"}

    @cached_property
    def model(self) -> Model | None:
        if self.files is None:
            return None
        from rayem.models.paper.files import from_files

        return from_files(self.files, self.source).to(self.device)

    @property
    def identity(self) -> str:
        if self.files is None:
            return self.baseline
        return sha256(self.files["model.json"]).hexdigest()[:16]  # it holds the weights' checksum

    @property
    def segmenter(self) -> Segmenter | None:
        return self.model.segment if self.model else None

    def defaults(self, options: InputOptions, *, raw: bool = True) -> InputOptions:
        """The options, with the annotator and language that the model was trained on."""
        if self.model is None:
            return options
        own = dict(self.model.provenance)
        if self.segmenter:
            own |= {"annotator": "rules", "annotator_model": None}
        changes = {"lang": options.lang or own.get("lang")}
        if (
            raw
            and own.get("annotator") != "conllu"
            and options.annotator in (None, own.get("annotator"))
        ):
            model = options.annotator_model or own.get("annotator_model")
            changes |= {"annotator": own.get("annotator"), "annotator_model": model}
        return options.model_copy(update=changes)

    def warn_if_foreign(self, given: Provenance) -> None:
        """A model reads tags and relations as its own annotator wrote them."""
        if self.model is None or self.segmenter or not given:
            return
        own = self.model.provenance
        annotators = {own.get("annotator"), given.get("annotator")} - {"conllu"}
        if len(annotators) > 1 or own.get("scheme") != given.get("scheme"):
            told = "{annotator} (syntax: {scheme})".format_map
            log.warning("The model was trained on %s, but is given %s.", told(own), told(given))

    def too_wide(self, batch: Batch, most: int) -> Ints:
        """The documents that would need a chart of over `most` units."""
        if self.model is None or self.model.settings.guide_bonus:  # a guide limits the charts
            return np.zeros(0, int)
        settings = self.model.settings
        sentences, paragraphs = settings.sentence_boundaries, settings.paragraph_boundaries
        needed = charts(batch.opens, sentences=sentences, paragraphs=paragraphs)
        return np.unique(needed.document[needed.units > most])

    def __call__(self, documents: pa.Table, batch: Batch | None = None) -> pa.Table:
        batch = to_batch(documents) if batch is None else batch
        if not len(batch):
            return tree_table(documents, batch, np.zeros((0, 2), np.int32))
        if self.model:
            return tree_table(documents, batch, self.model.parse(batch))
        return tree_table(documents, batch, initial_trees(self.baseline, batch, seeds(documents)))


def seeds(documents: pa.Table, seed: int = 0) -> Ints:
    """A document's random tree depends on its id, and not on the company that it keeps."""
    return np.array([zlib.crc32(f"{seed} {id}".encode()) for id in documents["id"].to_pylist()])


def tree_table(documents: pa.Table, batch: Batch, forest: Forest) -> pa.Table:
    start, split, end = preorder(forest)
    edges = batch.document_edus
    base = np.repeat(edges[:-1], np.diff(edges) - 1)
    bounds = np.stack([start - base, end - base], 1).astype(np.int32).ravel()
    spans = pa.ListArray.from_arrays(np.arange(0, len(bounds) + 1, 2, dtype=np.int32), bounds)
    nodes = (edges - np.arange(len(edges))).astype(np.int32)
    letters = pa.array(NUCLEARITY).take(nuclearity(batch, forest)[split] if len(split) else split)

    columns = {
        name: documents[name] for name in ("id", "source", "edus", "sentences", "paragraphs")
    }
    columns["spans"] = pa.ListArray.from_arrays(nodes, spans)
    columns["nuclearity"] = pa.ListArray.from_arrays(nodes, letters)
    kept = json.loads(f"[{','.join(documents['columns'].to_pylist())}]")
    for name in dict.fromkeys(name for row in kept for name in row):
        columns[name] = kept_column([row.get(name) for row in kept])
    return pa.table(columns)
