"""Working a run's plan out: its documents, its trees, its settings and its first model."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha256

import pyarrow as pa

from rayem.core.errors import RayemError
from rayem.core.text import counted, name_some
from rayem.jobs.executor import Executor
from rayem.models.files import family, to_files
from rayem.storage.corpus import CorpusShard, shard_bytes
from rayem.storage.run import Run, write_model
from rayem.training import asking, given_trees, sampling, start
from rayem.training.counting import Counting, Statistics, measured
from rayem.training.forecast import foresee
from rayem.training.inputs import Inputs
from rayem.training.plan import Plan
from rayem.training.repeats import text_keys
from rayem.training.request import Request
from rayem.training.sampling import Pool
from rayem.training.shards import TrainingShard, each_shard

TIMED_DOCUMENTS = 50
LONG_CORPUS = 500_000  # words, from which even a small teacher is worth a forecast
HELD_OUT_NUMBERS = 10**9  # Held-out shards are numbered from here, apart from the others.
HELD_OUT_TOGETHER = 10  # documents in a shard, so that several workers can share the labelling

log = logging.getLogger(__name__)


@dataclass
class Planner:
    request: Request
    run: Run
    inputs: Inputs
    executor: Executor

    def work_out(self) -> Plan:
        """Also stores what the plan refers to: the given trees, held-out text and first model."""
        request, run, options = self.request, self.run, self.request.options
        corpus, index = self.inputs.corpus, request.index
        self.inputs.expect(self.executor, run, request.memory(teachers=not index))
        for folder in (run.given_trees, run.held_out, run.teachers_trees):
            folder.clear()
        run.rejected.delete()
        longest, language = request.recipe.loop.max_training_edus, request.reading.lang
        shards = [TrainingShard(*each, longest, language) for each in enumerate(corpus.shards)]
        held_out: list[TrainingShard] = []
        if request.budget or options.max_hours or options.gold:
            shards, held_out = self._sample(shards)
        statistics = self._count(shards)
        given = None
        if index:
            required = bool(request.recipe.initial)
            given = given_trees.store(index, statistics.shards, run, self.executor, required)

        teachers = request.teachers if not given or given.missing else ()
        documents = statistics.languages.total()
        recipe, first = start.recipe_and_start(request, statistics.language, documents)
        labels = start.labels_for(
            given.labels if given else (), teachers, first, teaches_itself=request.teaches_itself
        )
        model = start.first_model(recipe, first, statistics, labels)
        model.provenance = corpus.provenance
        write_model(run.first_model, to_files(model))
        unchanged = first.stored if first and not recipe.model.takes_word_vectors else None
        return Plan(
            recipe=recipe,
            has_teachers=bool(teachers),
            teaches_itself=request.teaches_itself and (not given or given.missing > 0),
            given=given,
            start=first.name if first else None,
            start_identity=unchanged.identity if unchanged else None,
            shards=tuple(statistics.shards),
            held_out=tuple(held_out),
            split_from=tuple(each.sha256 for each in corpus.shards if options.dev_split),
        )

    def _sample(self, shards: list[TrainingShard]) -> tuple[list[TrainingShard], ...]:
        """The shards with only the documents that are trained on, and the held-out shards."""
        request, budget = self.request, self.request.budget
        pool = self._pool(shards, budget or (1 if request.options.max_hours else None))
        words = pool.scale * sum(each.words for each in pool.unlabelled)
        slow = any(teacher.is_slow for teacher in request.teachers)
        if paid := request.language_model:
            affordable = asking.affordable_words(paid, pool.unlabelled)
            if affordable < min(budget or words, words):
                log.info("--max-tokens pays for a sample. To label more, raise it.")
                budget = affordable
        elif (
            request.teachers
            and words
            and (slow or request.options.max_hours or words > LONG_CORPUS)
        ):
            self.executor.expect(small=False, memory=request.memory())
            timed = sampling.gathered(shards, pool.unlabelled[:TIMED_DOCUMENTS])
            documents = pool.scale * len(pool.unlabelled)
            log.info("%s", forecast := foresee(request, timed, documents, words, self.executor))
            if request.options.max_hours:
                pool = self._pool(shards, budget := forecast.words)
        for reason, count in (+pool.left_out).items():
            log.info("Training leaves out %s %s.", counted(count, "document"), reason)

        trained, held_out = pool.draw(budget, hold_out=bool(request.teachers))
        if paid and (drawn := {*trained, *held_out} - {*pool.gold}):
            rejected = asking.ask(paid, shards, list(drawn), self.run)
            trained, held_out = (
                [x for x in some if x not in rejected] for some in (trained, held_out)
            )
        taken: list[TrainingShard] = []
        for k, rows in sorted(sampling.by_shard(trained).items()):
            held = tuple(sorted({*range(shards[k].stored.documents)} - {*rows}))
            taken.append(replace(shards[k], number=len(taken), held=held))
        return taken, self._store(sampling.gathered(shards, held_out)) if held_out else []

    def _pool(self, shards: Sequence[TrainingShard], words: int | None) -> Pool:
        request, dev = self.request, self.inputs.dev.batch if self.inputs.dev else None
        pool, overlap = sampling.survey(shards, words, request.index, dev, self.executor)
        self._check_apart(overlap)
        if pool.unlabelled and request.teachers:
            pool.keep_languages_of(request.teachers)
        return pool

    def _store(self, documents: pa.Table) -> list[TrainingShard]:
        shards, longest = [], self.request.recipe.loop.max_training_edus
        for k, first in enumerate(range(0, len(documents), HELD_OUT_TOGETHER), HELD_OUT_NUMBERS):
            table = documents.slice(first, HELD_OUT_TOGETHER)
            file = self.run.held_out / f"{first}.parquet"
            file.write(data := shard_bytes(table))
            stored = CorpusShard(file.uri, sha256(data).hexdigest(), len(table))
            shards.append(measured(TrainingShard(k, stored, longest), table))
        return shards

    def _count(self, shards: Sequence[TrainingShard]) -> Statistics:
        recipe, dev, statistics = self.request.recipe, self.inputs.dev, Statistics()
        translated = recipe.changed(start.translation(self.request)).model
        words = family(recipe.family).needs_words(translated)
        job = Counting(set(text_keys(dev.batch)) if dev else set(), words)
        for _, found in each_shard("Counting", job, Counting.count, shards, self.executor):
            statistics.add(found, words)
        self._check_apart(statistics.overlap)
        if not any(shard.documents for shard in statistics.shards):
            raise RayemError("No document is left to train on.")
        return statistics

    def _check_apart(self, overlap: list[str]) -> None:
        if overlap and not self.request.options.dev_split:
            raise RayemError(
                f"The dev set overlaps the training set: {name_some(sorted(overlap))}. "
                "Take them out of one, or use --dev-split."
            )
