"""From a table of documents to a table of trees, by a model or a baseline."""

from __future__ import annotations

import json
import logging
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from rayem.core.batch import Batch, Ints, Strings
from rayem.core.errors import UsageError
from rayem.core.forest import preorder
from rayem.core.labelled import LabelledTrees, child_relations, nuclearity_of, relation_of
from rayem.core.relations import relation_class
from rayem.core.table import to_batch
from rayem.core.tree import FIELDS, LATER_FIELDS, kept_name
from rayem.formats.tree_table import TYPES, kept_column
from rayem.models.baseline import Baseline
from rayem.models.files import StoredModel
from rayem.models.parser import Parser, Segment
from rayem.models.prior.registry import PRIOR
from rayem.options import InputOptions
from rayem.storage.corpus import Provenance
from rayem.storage.run import packaged_model, read_model

log = logging.getLogger(__name__)


@dataclass
class TableParser:
    """A parser by name. A model stays as its files' bytes until it is used, so it can be sent."""

    name: str = PRIOR
    stored: StoredModel | None = None  # None for a baseline
    device: str = "cpu"

    @classmethod
    def of(cls, model: str | None, baseline: str | None) -> TableParser:
        if model is not None and baseline is not None:
            raise UsageError("Give --model or --baseline, not both.")
        if model is None:
            return cls(Baseline(baseline or PRIOR).name)
        return cls(model, StoredModel.read(read_model(model), model))

    @classmethod
    def chosen(cls, model: str | None, baseline: str | None, lang: str | None) -> TableParser:
        """What the user names, or else the default for the language."""
        return cls.default(lang) if model is None and baseline is None else cls.of(model, baseline)

    @classmethod
    def default(cls, lang: str | None) -> TableParser:
        """The package's model for this language, or else the prior."""
        name = (lang or "en").replace("_", "-").partition("-")[0].lower()
        files = packaged_model(name)
        return cls(name, StoredModel.read(files, name)) if files else cls()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "parser"}

    @cached_property
    def parser(self) -> Parser:
        return self.stored.for_parsing(self.device) if self.stored else Baseline(self.name)

    @property
    def identity(self) -> str:
        return self.stored.identity if self.stored else self.name

    @property
    def segmenter(self) -> Segment | None:
        return self.parser.segment

    def defaults(self, options: InputOptions, *, raw: bool = True) -> InputOptions:
        """The options, with the annotator and language that the model was trained on."""
        if self.stored is None:
            return options
        own = dict(self.parser.provenance)
        if self.segmenter:
            own |= {"annotator": "rules", "annotator_model": None}
        changes = {"lang": options.lang or own.get("lang")}
        if (
            raw
            and own.get("annotator") != "conllu"
            and options.annotator in (None, own.get("annotator"))
            and not (self.segmenter and options.annotator_model)
        ):
            model = options.annotator_model or own.get("annotator_model")
            changes |= {"annotator": own.get("annotator"), "annotator_model": model}
        return options.model_copy(update=changes)

    def warn_if_foreign(self, given: Provenance) -> None:
        """A model reads tags and dependency labels as its own annotator wrote them."""
        if self.stored is None or self.segmenter or not given:
            return
        own = self.parser.provenance
        annotators = {own.get("annotator"), given.get("annotator")} - {"conllu"}
        if len(annotators) > 1 or own.get("scheme") != given.get("scheme"):
            told = "{annotator} (syntax: {scheme})".format_map
            log.warning("The model was trained on %s, but is given %s.", told(own), told(given))

    def too_wide(self, batch: Batch, most: int) -> Ints:
        return self.parser.too_wide(batch, most)

    def __call__(self, documents: pa.Table, batch: Batch | None = None) -> pa.Table:
        batch = to_batch(documents) if batch is None else batch
        if len(batch):
            return tree_table(documents, batch, self.parser.parse(batch))
        nothing = Strings(np.zeros(0, np.int32), list(self.parser.labels))
        return tree_table(documents, batch, LabelledTrees(np.zeros((0, 2), np.int32), nothing))


def tree_table(documents: pa.Table, batch: Batch, trees: LabelledTrees) -> pa.Table:
    start, split, end = preorder(trees.forest)
    edges = batch.document_edus
    base = np.repeat(edges[:-1], np.diff(edges) - 1)
    bounds = np.stack([start - base, end - base], 1).astype(np.int32).ravel()
    spans = pa.ListArray.from_arrays(np.arange(0, len(bounds) + 1, 2, dtype=np.int32), bounds)
    labels, codes = trees.labels.values, trees.labels.codes[split]
    of_nodes = {"spans": spans, "nuclearity": pa.array(map(nuclearity_of, labels)).take(codes)}
    if any(map(relation_of, labels)):
        names = list(map(child_relations, labels))
        classes = [list(map(relation_class, pair)) for pair in names]
        of_nodes["relations"] = pa.array(classes).take(codes)
        if names != classes:
            of_nodes["fine_relations"] = pa.array(names).take(codes)

    columns = {
        name: documents[name] for name in ("id", "source", "edus", "sentences", "paragraphs")
    }
    nodes = (edges - np.arange(len(edges))).astype(np.int32)
    columns |= {name: pa.ListArray.from_arrays(nodes, each) for name, each in of_nodes.items()}
    columns = {n: pa.nulls(len(documents), TYPES[n]) for n in LATER_FIELDS} | columns
    kept = json.loads(f"[{','.join(documents['columns'].to_pylist())}]")
    for name in dict.fromkeys(name for row in kept for name in row):
        columns[kept_name(name, FIELDS)] = kept_column([row.get(name) for row in kept])
    return pa.table(columns)
