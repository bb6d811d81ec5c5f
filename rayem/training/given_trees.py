"""Trees that the user gives for training: `--gold`, or `init=trees:PATH`.

They are indexed on disk, matched to the corpus by id, and stored in the run shard by shard, so
that no process holds them all.
"""

import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rayem.core.batch import Batch, Flags, Strings, offsets
from rayem.core.errors import RayemError
from rayem.core.forest import NUCLEARITY, from_spans, preorder
from rayem.core.labelled import LabelledTrees, Parsed, label_of, without_fine
from rayem.core.metric import binarize
from rayem.core.relations import SPAN, relation_class
from rayem.core.table import to_batch
from rayem.core.text import counted, name_some, printable
from rayem.core.tree import Tree
from rayem.formats.branches import PLACEHOLDER
from rayem.jobs.executor import Executor, Job
from rayem.pipeline.edus import cut_by_rules
from rayem.storage.arrays import load_arrays, save_arrays
from rayem.storage.index import Index
from rayem.storage.run import Run
from rayem.storage.trees import load_trees
from rayem.training.shards import TrainingShard, each_shard, stored_trees, tree_arrays

Sizes = list[tuple[str, list[int]]]  # documents' ids, and the characters in each of their EDUs
UNNAMED = ("", SPAN, PLACEHOLDER)  # A node that has only these names teaches its nuclearity alone.

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class GivenTrees:
    documents: int  # that have a tree
    missing: int  # documents that have none
    labels: tuple[str, ...]


def labelled(tree: Tree) -> LabelledTrees:
    """The tree's rows, with wider nodes branching to the right."""
    forest, labels = from_spans(tree.spans, len(tree.edus)), [""] * len(tree.edus)
    if tree.nuclearity:
        tree = replace(tree, relations=tree.fine_relations or tree.relations, fine_relations=None)
        binary = binarize(tree) if len(tree.spans) < len(tree.edus) - 1 else tree
        for node, split in enumerate(preorder(forest)[1].tolist()):
            roles = binary.nuclearity[node] if binary.nuclearity else ""
            names = map(str.lower, binary.relations[node] if binary.relations else ())
            name = next((each for each in names if each not in UNNAMED), None)
            if roles in NUCLEARITY:
                labels[split] = label_of(roles, relation_class(name), name) if name else roles
    return LabelledTrees(forest, Strings.of(labels))


class _Row(NamedTuple):
    source: str
    forest: str  # its bytes in hex
    labels: list[str]
    edus: list[int]  # the characters in each


class TreeIndex:
    def __init__(self, where: str) -> None:
        self.where, self._trees, self._used = where, Index(), Index()
        for tree in load_trees(where):
            rows = labelled(tree)
            labels = [rows.labels.values[code] for code in rows.labels.codes]
            row = _Row(tree.source, rows.forest.tobytes().hex(), labels, edu_sizes(tree))
            if not self._trees.add(tree.id, row):
                _check_same(self._row(tree.id), row, f"the id {tree.id!r}")

    def __contains__(self, id: str) -> bool:
        return id in self._trees

    def check_same(self, first: str, second: str) -> None:
        _check_same(self._row(first), self._row(second), f"one text ({first!r} and {second!r})")

    def mark_used(self, ids: Iterable[str]) -> None:
        self._used.update((id, None) for id in ids if id in self)

    def unused(self) -> list[str]:
        return [id for id in self._trees if id not in self._used]

    def unmatched(self) -> RayemError:
        return RayemError(f"No tree in {self.where} has the id of a training document.")

    def identity(self, *, labels: bool, fine: bool = False) -> str:
        """A run refuses to go on with other trees."""
        digest = sha256()
        for id in self._trees.sorted():
            row = self._row(id)
            names = json.dumps(row.labels if fine else list(map(without_fine, row.labels)))
            digest.update(id.encode() + bytes.fromhex(row.forest) + names.encode() * labels)
        return digest.hexdigest()[:16]

    def find(self, documents: Sizes) -> tuple[LabelledTrees, Flags]:
        """The documents' trees, and which have one. The others get any tree."""

        def trees() -> Iterator[LabelledTrees]:
            for id, edus in documents:
                if id not in self:
                    yield LabelledTrees.unlabelled(from_spans([], len(edus)))
                    continue
                row = self._row(id)
                check_edus(id, edus, row.edus, self.where)
                forest = np.frombuffer(bytes.fromhex(row.forest), np.int32).reshape(-1, 2)
                yield LabelledTrees(forest, Strings.of(row.labels))

        return LabelledTrees.join(list(trees())), np.array([id in self for id, _ in documents])

    def _row(self, id: str) -> _Row:
        return _Row(*self._trees[id])


def _check_same(first: _Row, second: _Row, what: str) -> None:
    """Nothing in two saves of a corrected article tells which is right, so the user must."""
    if (first.forest, first.labels) != (second.forest, second.labels):
        raise RayemError(
            printable(
                f"Two different trees have {what}: from {first.source} and from {second.source}. "
                "Keep the one that is right, and take the other away."
            )
        )


def edu_sizes(tree: Tree) -> list[int]:
    return [len("".join(edu.text.split())) for edu in tree.edus]


def sizes(batch: Batch) -> Sizes:
    words = np.array([len("".join(word.split())) for word in batch.words.values])
    edus = np.diff(offsets(words[batch.words.codes])[batch.edu_tokens])
    parts = (edus[first:end].tolist() for first, end in pairwise(batch.document_edus))
    return list(zip(batch.ids, parts, strict=True))


def check_edus(id: str, ours: list[int], trees: list[int], where: str) -> None:
    """The EDUs' edges can be compared only if both sides spell the text with as many characters."""
    if len(ours) != len(trees):
        fault = f"a tree over {len(trees)} EDUs for {id!r}, which has {len(ours)}"
    elif sum(ours) == sum(trees) and ours != trees:
        fault = f"a tree for {id!r} whose EDUs end at other words than the document's"
    else:
        return
    raise RayemError(
        f"{where} has {fault}. Give the trees themselves as the input, or name them with --edus."
    )


def store(
    index: TreeIndex, shards: Sequence[TrainingShard], run: Run, executor: Executor, required: bool
) -> GivenTrees:
    """Store each shard's trees in the run. With `required`, each document needs one."""
    given = missing = 0
    labels: set[str] = set()
    shards = [shard for shard in shards if shard.documents]
    for shard, documents in each_shard("Matching trees", Job(), _sizes, shards, executor):
        trees, has = index.find(documents)
        index.mark_used(id for id, _ in documents)
        if required and not has.all():
            raise RayemError(f"{index.where} has no tree for {documents[has.argmin()][0]!r}.")
        file = run.given_trees / f"{shard.number:06}.safetensors"
        save_arrays(file, tree_arrays(trees) | {"given": has}, None)
        given, missing = given + int(has.sum()), missing + int((~has).sum())
        labels.update(filter(None, trees.labels.values))
    if not given:
        raise index.unmatched()
    if unused := index.unused():
        log.warning(
            "%s in %s will not be used, since no document has the same id: %s.",
            counted(len(unused), "tree"),
            index.where,
            printable(name_some(unused)),
        )
    return GivenTrees(given, missing, tuple(sorted(labels)))


def of_shard(run: Run, shard: TrainingShard) -> tuple[Parsed, Flags]:
    """The shard's batch with the given trees, and which of its documents have one."""
    arrays, _ = load_arrays(run.given_trees / f"{shard.number:06}.safetensors")
    table = shard.table()
    examples = shard.examples(Parsed(to_batch(cut_by_rules(table)), stored_trees(arrays)))
    return examples, arrays["given"][shard.origins(table)]


def _sizes(job: Job, shard: TrainingShard) -> Sizes:
    return sizes(to_batch(cut_by_rules(shard.table())))
