"""Trees that the user gives for training: `--gold`, or `init=trees:PATH`.

They are indexed on disk, matched to the corpus by id, and stored in the run shard by shard, so
that no process holds them all.
"""

import json
import logging
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rayem.core.batch import Flags, Strings
from rayem.core.errors import RayemError
from rayem.core.forest import NUCLEARITY, from_spans, preorder
from rayem.core.labelled import LabelledTrees, Parsed, label_of, without_fine
from rayem.core.metric import binarize
from rayem.core.relations import SPAN, node_relation, relation_class
from rayem.core.table import to_batch
from rayem.core.text import counted, name_some, printable
from rayem.core.tree import Tree
from rayem.jobs.executor import Executor, Job, results
from rayem.storage.arrays import load_arrays, save_arrays
from rayem.storage.index import Index
from rayem.storage.location import Location
from rayem.storage.trees import load_trees, repeated_id
from rayem.training.corpus import TrainingShard, stored_trees, tree_arrays

Sizes = list[tuple[str, int]]  # documents' ids, and their numbers of EDUs

log = logging.getLogger(__name__)


def labelled(tree: Tree) -> LabelledTrees:
    """The tree's rows, with wider nodes branching to the right."""
    forest, labels = from_spans(tree.spans, len(tree.edus)), [""] * len(tree.edus)
    if tree.nuclearity:
        tree = replace(tree, relations=tree.fine_relations or tree.relations, fine_relations=None)
        binary = binarize(tree) if len(tree.spans) < len(tree.edus) - 1 else tree
        for node, split in enumerate(preorder(forest)[1].tolist()):
            roles = binary.nuclearity[node] if binary.nuclearity else ""
            name = node_relation(binary.relations[node]) if binary.relations else SPAN
            if roles in NUCLEARITY:
                labels[split] = (
                    roles if name == SPAN else label_of(roles, relation_class(name), name)
                )
    return LabelledTrees(forest, Strings.of(labels))


class TreeIndex:
    def __init__(self, where: str) -> None:
        self.where = where
        self._trees = Index()  # by id: the source, the forest's bytes in hex, and the labels
        for tree in load_trees(where):
            rows = labelled(tree)
            names = json.dumps([rows.labels.values[code] for code in rows.labels.codes])
            if not self._trees.add(tree.id, (tree.source, rows.forest.tobytes().hex(), names)):
                raise repeated_id(tree, self._trees[tree.id][0])

    def __contains__(self, id: str) -> bool:
        return id in self._trees

    def __iter__(self) -> Iterator[str]:
        return iter(self._trees)

    def unmatched(self) -> RayemError:
        return RayemError(f"No tree in {self.where} has the id of a training document.")

    def identity(self, *, labels: bool) -> str:
        """A run refuses to go on with other trees."""
        digest = sha256()
        for id in self._trees.sorted():
            _, forest, names = self._trees[id]
            classes = json.dumps(list(map(without_fine, json.loads(names))))
            digest.update(id.encode() + bytes.fromhex(forest) + classes.encode() * labels)
        return digest.hexdigest()[:16]

    def find(self, documents: Sizes) -> tuple[LabelledTrees, Flags]:
        """The documents' trees, and which have one. The others get any tree."""
        rows = [self._trees.get(id) for id, _ in documents]
        found = []
        for (id, edus), row in zip(documents, rows, strict=True):
            if row is None:
                found.append(LabelledTrees.unlabelled(from_spans([], edus)))
                continue
            forest = np.frombuffer(bytes.fromhex(row[1]), np.int32).reshape(-1, 2)
            if len(forest) != edus:
                raise RayemError(
                    f"{self.where} has a tree over {len(forest)} EDUs for {id!r}, which has "
                    f"{edus}. Prepare it with the tree's own EDUs (--edus)."
                )
            found.append(LabelledTrees(forest, Strings.of(json.loads(row[2]))))
        return LabelledTrees.join(found), np.array([row is not None for row in rows])


@dataclass(frozen=True)
class GivenTrees:
    folder: Location
    documents: int  # that have a tree
    missing: int  # documents that have none
    labels: list[str]

    @classmethod
    def stored(cls, folder: Location) -> "GivenTrees":
        return cls(folder, **(folder / "summary.json").read_json())

    def __call__(self, shard: TrainingShard) -> tuple[Parsed, Flags]:
        """The shard's batch with the given trees, and which of its documents have one."""
        arrays, _ = load_arrays(self.folder / f"{shard.number:06}.safetensors")
        table = shard.table()
        examples = shard.examples(to_batch(table), stored_trees(arrays))
        return examples, arrays["given"][shard.origins(table)]


def sizes(table: pa.Table) -> Sizes:
    edus = pc.list_value_length(table["edu_tokens"]).to_pylist()
    return list(zip(table["id"].to_pylist(), edus, strict=True))


def distribute(
    index: TreeIndex,
    shards: Sequence[TrainingShard],
    folder: Location,
    executor: Executor,
    *,
    required: bool,
    dev_ids: Collection[str],
) -> GivenTrees:
    """Store each shard's trees, unless that is done. With `required`, each document needs one."""
    summary = folder / "summary.json"
    if not summary.exists():
        given = missing = 0
        labels: set[str] = set()
        matched = Index((id, None) for id in dev_ids)
        calls = ((shard,) for shard in shards if shard.documents)
        for (shard,), documents in results(executor.map(executor.share(Job()), _sizes, calls)):
            trees, has = index.find(documents)
            matched.update((id, None) for id, _ in compress(documents, has))
            if required and not has.all():
                raise RayemError(f"{index.where} has no tree for {documents[has.argmin()][0]!r}.")
            file = folder / f"{shard.number:06}.safetensors"
            save_arrays(file, tree_arrays(trees) | {"given": has}, None)
            given, missing = given + int(has.sum()), missing + int((~has).sum())
            labels.update(filter(None, trees.labels.values))
        if not given:
            raise index.unmatched()
        if unused := [id for id in index if id not in matched]:
            log.warning(
                "%s in %s will not be used, since no document has the same id: %s.",
                counted(len(unused), "tree"),
                index.where,
                printable(name_some(unused)),
            )
        summary.write_json({"documents": given, "missing": missing, "labels": sorted(labels)})
    return GivenTrees.stored(folder)


def _sizes(job: Job, shard: TrainingShard) -> Sizes:
    return sizes(shard.table())
