"""A run's inputs: its corpus and its dev set. Files among them are prepared inside the run."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from rayem.core.errors import RayemError
from rayem.jobs.bulk.listing import STDIN
from rayem.jobs.executor import Executor
from rayem.jobs.prepare import Preparing, prepare, preparing
from rayem.options import OutputOptions
from rayem.storage.corpus import Corpus, open_corpus
from rayem.storage.location import locate
from rayem.storage.output import MANIFEST
from rayem.storage.run import Run
from rayem.training import dev
from rayem.training.plan import Plan
from rayem.training.request import Request

SLOW_SHARD_MB = 0.1  # A large teacher labels this much text in about a minute.
_ALL_OF_IT = {"sample": None, "dedupe": False, "where": (), "keep_columns": ""}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Inputs:
    corpus: Corpus
    dev: dev.DevSet | None

    def expect(self, executor: Executor, run: Run, memory: int) -> None:
        """Ask for workers that see the corpus and the run, and have so many bytes of memory."""
        paths = [file.uri for file in [run.folder / MANIFEST] if file.exists()]
        executor.expect(small=False, paths=[*paths, self.corpus.shards[0].uri], memory=memory)


def gather(
    request: Request, run: Run, plan: Plan | None, writing: OutputOptions, executor: Executor
) -> Inputs:
    options, writing = request.options, writing.model_copy(update={"overwrite": False})
    if request.memory() and writing.shard_mb is None:
        writing = writing.model_copy(update={"shard_mb": SLOW_SHARD_MB})
    corpus = gather_corpus(request.inputs, preparation(request, run), writing, executor)
    if options.dev and options.dev_trees:
        whole = request.reading.model_copy(update=_ALL_OF_IT)
        job = preparing(run.folder / "_dev", whole, request.annotating(whole))
        shards = gather_corpus([options.dev], job, writing, executor).shards
        return Inputs(corpus, dev.whole(shards, options.dev_trees))
    if options.dev_split and options.dev_trees:
        present = {shard.sha256: shard for shard in corpus.shards}
        begun = [present[each] for each in plan.split_from if each in present] if plan else []
        shards = begun or corpus.shards
        return Inputs(corpus, dev.split(shards, options.dev_split, options.dev_trees))
    return Inputs(corpus, None)


def preparation(request: Request, run: Run) -> Preparing:
    return preparing(run.folder / "_corpus", request.reading, request.annotating(request.reading))


def gather_corpus(
    inputs: Sequence[str], job: Preparing, writing: OutputOptions, executor: Executor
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
