"""A run's inputs: its corpus, which stays as it was at the start, and its dev set."""

import logging
from collections.abc import Sequence
from dataclasses import asdict

from rayem.core.errors import RayemError
from rayem.jobs.bulk.listing import STDIN
from rayem.jobs.executor import Executor
from rayem.jobs.prepare import Preparing, prepare
from rayem.options import OutputOptions, TrainOptions
from rayem.storage.corpus import Corpus, CorpusShard, open_corpus
from rayem.storage.location import Location, locate
from rayem.storage.output import START_OVER, Output, fingerprint
from rayem.training import dev
from rayem.training.corpus import TrainingShard

SHARDS = "_shards.json"

log = logging.getLogger(__name__)


def gather_corpus(
    inputs: Sequence[str],
    job: Preparing,
    writing: OutputOptions,
    executor: Executor,
) -> Corpus:
    """The corpora among the inputs, and one more prepared from the rest."""
    opened = {where: where != STDIN and open_corpus(locate(where)) for where in inputs}
    if files := [where for where, corpus in opened.items() if not corpus]:
        prepare(job, files, writing, executor)
        opened[job.reader.out.uri] = open_corpus(job.reader.out)
    corpora = [corpus for corpus in opened.values() if corpus and corpus.shards]
    if not corpora:
        raise RayemError(f"{', '.join(inputs)}: there is no document in it.")
    if len({corpus.provenance.get("scheme") for corpus in corpora}) > 1:
        log.warning("The corpora differ in their schemes of syntax. The model names the first.")
    shards = dict.fromkeys(shard for corpus in corpora for shard in corpus.shards)
    return Corpus(list(shards), corpora[0].provenance)


def same_shards(run: Location, shards: list[CorpusShard]) -> list[CorpusShard]:
    """A run keeps the shards that it began with. It knows them by content, so they may move."""
    if not (run / SHARDS).exists():
        return shards
    present, rows = {shard.sha256: shard for shard in shards}, (run / SHARDS).read_json()
    begun = []
    for shard in (CorpusShard(**row["stored"]) for row in rows):
        if shard.sha256 not in present:
            raise RayemError(f"{shard.uri} has changed, or left the input. {START_OVER}")
        begun.append(present[shard.sha256])
    moved = [row | {"stored": asdict(shard)} for row, shard in zip(rows, begun, strict=True)]
    if moved != rows:
        (run / SHARDS).write_json(moved)
    if len(shards) > len(begun):
        log.info("The run keeps its %d shards, and leaves the others out.", len(begun))
    return begun


def save_shards(run: Location, shards: Sequence[TrainingShard]) -> None:
    stored = ("stored", "held", "documents", "edus")
    (run / SHARDS).write_json([{key: asdict(shard)[key] for key in stored} for shard in shards])


def load_shards(run: Location, max_edus: int, first: int = 0) -> list[TrainingShard]:
    return [
        TrainingShard(number, **row | {"stored": CorpusShard(**row["stored"])}, max_edus=max_edus)
        for number, row in enumerate((run / SHARDS).read_json(), first)
    ]


def dev_set(
    output: Output,
    shards: Sequence[CorpusShard],
    training: TrainOptions,
    job: Preparing,
    writing: OutputOptions,
    executor: Executor,
) -> dev.DevSet | None:
    found = None
    if training.dev and training.dev_trees:
        held = gather_corpus([training.dev], job, writing, executor)
        found = dev.whole(held.shards, training.dev_trees)
    elif training.dev_split and training.dev_trees:
        found = dev.split(shards, training.dev_split, training.dev_trees)
    identity = found and fingerprint([tree.spans for tree in found.gold])
    if output.manifest.setdefault("dev_trees", identity) != identity:
        raise RayemError(
            f"The dev trees have changed since {output.folder} was begun. {START_OVER}"
        )
    return found
