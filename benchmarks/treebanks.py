"""GUM and GCDT as batches with their gold trees, for the accuracy benchmark and for tuning."""

import sys
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from rayem.core.batch import Batch, Ints
from rayem.core.document import Document
from rayem.core.forest import NUCLEARITY, Forest, from_spans, holds, nodes
from rayem.core.metric import binarize
from rayem.core.table import to_batch, to_table
from rayem.core.tree import Tree
from rayem.inputs.records import read_records
from rayem.options import InputOptions
from rayem.storage.trees import index_trees, load_trees
from rayem.text.preparer import Preparer

GOLD_FOLDERS = {"gum": "dis-binary", "gcdt": "dis"}


@dataclass(frozen=True)
class Treebank:
    batch: Batch
    gold: Forest
    nuclearity: Ints  # beside `gold`

    def f1(self, forest: Forest, nuclearity: Ints | None = None) -> float:
        """Span F1, or with `nuclearity` that of spans and their nuclearity."""
        start, split, end = nodes(forest)
        if nuclearity is None:
            return 100 * float(holds(self.gold, start, end).mean())
        return 100 * float((self.labels(forest) == nuclearity[split]).mean())

    def labels(self, forest: Forest) -> Ints:
        """The gold nuclearity of each node of the forest; -1 where its span is not gold."""
        start, split, end = nodes(self.gold)
        known = dict(zip(zip(start, end, strict=True), self.nuclearity[split], strict=True))
        start, _, end = nodes(forest)
        return np.array([known.get(span, -1) for span in zip(start, end, strict=True)])

    def without_paragraphs(self) -> "Treebank":
        return replace(self, batch=self.batch.without_layout(np.ones(len(self.batch), bool)))


def load(data: Path, cache: Path, part: str, options: InputOptions) -> Treebank:
    """`part` is a folder such as gum/train. Its annotated documents are kept in `cache`."""
    gold = index_trees(load_trees(data / part / GOLD_FOLDERS[part.partition("/")[0]]))
    kept = cache / f"{part.replace('/', '-')}-{options.annotator or 'own'}.parquet"
    if not kept.exists():
        cache.mkdir(parents=True, exist_ok=True)
        pq.write_table(_annotate(data / part, gold, options), kept)
    table = pq.read_table(kept)
    forests, labels = zip(*(_arrays(gold[id]) for id in table["id"].to_pylist()), strict=True)
    return Treebank(to_batch(table), np.concatenate(forests), np.concatenate(labels))


def _annotate(folder: Path, gold: dict[str, Tree], options: InputOptions) -> pa.Table:
    records = []
    for path in sorted((folder / "conllu").iterdir()):
        with path.open("rb") as stream:
            records += read_records(stream, path.name, str(path), options)
    if folder.parent.name == "gcdt":  # its CoNLL-U has no EDU marks
        for record in records:
            record.edus = [edu.text for edu in gold[record.id].edus]
    results = Preparer(options)(records)
    for result in results:
        if not isinstance(result, Document):
            print(f"left out {result.id}: {result.reason}", file=sys.stderr)
    return to_table([result for result in results if isinstance(result, Document)])


def _arrays(tree: Tree) -> tuple[Forest, Ints]:
    tree = binarize(tree)
    forest = from_spans(tree.spans, len(tree.edus))
    roles = dict(zip(tree.spans, tree.nuclearity or [], strict=True))
    labels = np.zeros(len(forest), np.int8)
    for start, split, end in zip(*nodes(forest), strict=True):
        role = roles[start, end]
        labels[split] = NUCLEARITY.index(role if role in NUCLEARITY else "NN")
    return forest, labels
