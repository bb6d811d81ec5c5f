"""Setting a run up, or picking it up again, and handing it to the loop."""

import logging
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from rayem.core.errors import RayemError, UsageError
from rayem.core.settings import part_of
from rayem.core.table import to_batch
from rayem.jobs.bulk.checks import check_columns, check_inputs, locations_read
from rayem.jobs.bulk.driver import check_can_start
from rayem.jobs.bulk.listing import STDIN
from rayem.jobs.estimate import sampled
from rayem.jobs.executor import Executor
from rayem.jobs.prepare import Preparing, preparing
from rayem.models import registry
from rayem.models.files import StoredModel, family
from rayem.options import InputOptions, OutputOptions, TrainOptions
from rayem.pipeline.edus import cut_by_rules
from rayem.storage.location import Location, locate
from rayem.storage.output import MANIFEST, START_OVER, Output, open_output
from rayem.storage.run import Run, read_model
from rayem.storage.trees import load_trees
from rayem.training import held_out
from rayem.training.beginning import Beginning, foresee
from rayem.training.corpus import TrainingShard
from rayem.training.dev import DevSet
from rayem.training.forecast import Forecast
from rayem.training.given_trees import GivenTrees, TreeIndex, sizes
from rayem.training.inputs import SHARDS, dev_set, gather_corpus, load_shards, same_shards
from rayem.training.job import TrainingJob
from rayem.training.loop import Loop
from rayem.training.recovery import run_to_the_end, with_exclusions
from rayem.training.sampling import word_counts
from rayem.training.state import State
from rayem.training.teaching import GOLD, Teaching
from rayem.training.trainer import Trainer

SAMPLES = 3  # trees in the report
SLOW_SHARD_MB = 0.1  # A large teacher labels this much text in about a minute.

log = logging.getLogger(__name__)


def train(
    inputs: Sequence[str],
    out: Location,
    teaching: Teaching,
    training: TrainOptions,
    options: InputOptions,
    writing: OutputOptions,
    executor: Executor,
) -> State:
    recipe, kind = teaching.recipe, family(teaching.recipe.family)
    check_inputs(inputs, options, out)
    whole = options.model_copy(
        update={"sample": None, "dedupe": False, "where": (), "keep_columns": ""}
    )
    of_corpus = preparing(out / "_corpus", options, teaching.annotating(options))
    of_dev = preparing(out / "_dev", whole, teaching.annotating(whole))
    is_new = writing.overwrite or not (out / SHARDS).exists()
    if is_new and STDIN not in inputs:
        check_columns(of_corpus, inputs, None)
    if is_new and not teaching.start:
        kind.check(part_of(kind.Settings, recipe.values), lambda name: locate(name).exists())
    index = TreeIndex(teaching.given) if teaching.given else None
    for model in filter(
        None, [teaching.start, *(() if index or not is_new else teaching.teachers)]
    ):
        model.fetch()
    everything = [*inputs, *filter(None, [training.dev])]
    with open_output(
        out,
        "run",
        _settings(teaching, training, index),
        overwrite=writing.overwrite,
        reads=[*locations_read(everything, options), training.dev_trees, *teaching.locations],
        check=partial(_check_can_start, inputs, training, of_corpus, of_dev, executor),
    ) as output:
        writing = writing.model_copy(update={"overwrite": False})
        if teaching.memory and "shard_mb" not in writing.model_fields_set:
            writing = writing.model_copy(update={"shard_mb": SLOW_SHARD_MB})
        corpus = gather_corpus(inputs, of_corpus, writing, executor)
        stored = same_shards(out, corpus.shards)
        dev = dev_set(
            output,
            corpus.shards if training.max_words or training.max_hours else stored,
            training,
            of_dev,
            writing,
            executor,
        )
        paths = [(out / MANIFEST).uri, stored[0].uri]
        executor.expect(small=False, paths=paths, memory=teaching.memory)
        executor.place_trainer(training.trainer_device, teaching.trainer_memory)
        if not (out / SHARDS).exists():
            Beginning(output, teaching, training, index, dev, executor).decide(corpus)
        teaching = teaching.fitted(output.manifest.get("fitting"))
        facts = {"inputs": list(inputs)} | _comparisons(dev, teaching, index)
        state = _run(output, teaching, training, dev, facts, executor)
    log.info("%s", state.describe_end(str(out / "model")))
    return state


def dry_run(
    inputs: Sequence[str],
    out: Location,
    teaching: Teaching,
    training: TrainOptions,
    options: InputOptions,
    executor: Executor,
) -> Forecast:
    if not teaching.teachers:
        raise UsageError("--dry-run times a run's teachers, and this run has none.")
    sample = sampled(preparing(out, options, teaching.annotating(options)), inputs)
    documents = pa.concat_tables(sample.results)
    if not len(documents):
        raise RayemError(f"{', '.join(inputs)}: there is no document in it.")
    documents = documents.take(np.random.default_rng(0).permutation(len(documents)))
    counts = sample.all_documents, sample.scale * sum(word_counts(documents))
    return foresee(teaching, training, documents, *counts, executor)


def _run(
    output: Output,
    teaching: Teaching,
    training: TrainOptions,
    dev: DevSet | None,
    facts: dict[str, Any],
    executor: Executor,
) -> State:
    out, run, recipe = output.folder, Run(output.folder), teaching.recipe
    if recipe.loop.epochs < len(output.manifest.get("history", ())):
        raise RayemError(f"epochs may grow, but {out} is past {recipe.loop.epochs}. {START_OVER}")
    shards = load_shards(out, recipe.loop.max_training_edus)
    given = GivenTrees.stored(run.given_trees) if teaching.given else None
    first = StoredModel.read(read_model(run.first_model), str(run.first_model))
    job = TrainingJob(run, recipe, first, shards, *teaching.targets(run, given))
    samples = (dev.documents if dev else shards[0].stored.read()).slice(0, SAMPLES)
    samples = cut_by_rules(samples.combine_chunks())
    facts = facts | _facts(out, teaching, shards, given)
    alone = executor.most_workers < 2 or training.trainer_device == "cuda"
    gradients = "trainer" if training.gradients == "auto" and alone else training.gradients
    unseen = held_out.labelled(run, teaching, executor)
    # Gold trees and the model's own are there to take it away from its teachers.
    follows = bool(unseen) and not (dev or given or teaching.teaches_itself)
    as_it_was = teaching.start and not recipe.values.get("word_vectors")
    start = teaching.start.stored if teaching.start and as_it_was else None

    def new_loop() -> Loop:
        current = replace(job, shards=with_exclusions(shards, out))
        timed = facts | {"started": time.time() - output.seconds}
        trainer = Trainer(
            current, dev, unseen, follows, start, samples, timed, training.checkpoint_seconds
        )
        return Loop(trainer, output, executor, gradients)

    output.manifest["epochs"] = recipe.loop.epochs
    output.reopen()
    state = run_to_the_end(new_loop)
    output.save(finished=True, progress={}, **state.summary)
    output.succeed()
    return state


def _check_can_start(
    inputs: Sequence[str],
    training: TrainOptions,
    of_corpus: Preparing,
    of_dev: Preparing,
    executor: Executor,
) -> None:
    """What would otherwise fail only after --overwrite has removed the earlier run."""
    if training.dev_trees:
        next(load_trees(training.dev_trees))
    if training.dev:
        check_can_start(of_dev, [training.dev], executor)
    if STDIN in inputs:
        raise UsageError("train --overwrite cannot try standard input first. Use another --out.")
    check_can_start(of_corpus, inputs, executor)


def _settings(
    teaching: Teaching, training: TrainOptions, index: TreeIndex | None
) -> dict[str, Any]:
    """All that must stay the same for a run to continue."""
    settings = {key: value for key, value in teaching.recipe.values.items() if key != "epochs"}
    return teaching.identity | settings | {
        "initial trees": index and index.identity(labels=teaching.recipe.initial is None),
        "dev": training.dev and locate(training.dev).uri,
        "dev_split": training.dev_split,
        "max_words": training.max_words,
        "max_hours": training.max_hours,
    }  # fmt: skip


def _facts(
    out: Location,
    teaching: Teaching,
    shards: Sequence[TrainingShard],
    given: GivenTrees | None,
) -> dict[str, Any]:
    initial = teaching.recipe.initial
    is_gold = initial is None or initial.init == GOLD
    return {
        "name": out.uri.rpartition("/")[2],
        "recipe": teaching.recipe.name,
        "settings": teaching.recipe.values,
        "teachers": teaching.names if not given or given.missing else [],
        "start": teaching.start and teaching.start.name,
        "gold_documents": given.documents if given and is_gold else 0,
        "documents": sum(shard.documents for shard in shards),
        "edus": sum(shard.edus for shard in shards),
    }


def _comparisons(dev: DevSet | None, teaching: Teaching, index: TreeIndex | None) -> dict[str, Any]:
    """The dev scores that training has to beat: the initial trees', and the default parser's."""
    if dev is None:
        return {"initial_dev_f1": None}
    [(language, _)] = Counter(dev.documents["language"].to_pylist()).most_common(1)
    default, initial, f1 = registry.for_language(language), teaching.recipe.initial, None
    if teaching.initialiser:
        f1 = dev.span_f1(teaching.initialiser.forest(dev.documents))
    elif index and initial and initial.init != GOLD:
        trees, has_tree = index.find(sizes(dev.documents))
        f1 = dev.span_f1(trees.forest) if has_tree.all() else None
    return {
        "initial_dev_f1": f1,
        "default_name": default.name,
        "default_dev_f1": dev.span_f1(default.parser().spans(to_batch(dev.documents))),
    }
