"""Setting a run up, or picking it up again, and handing it to the loop."""

import logging
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Any

from rayem.core.errors import RayemError
from rayem.core.settings import part_of
from rayem.core.table import to_batch
from rayem.jobs.bulk.checks import check_can_start, check_inputs, locations_read
from rayem.jobs.executor import Executor
from rayem.jobs.parser import TableParser
from rayem.models.files import StoredModel, family, to_files
from rayem.models.trainable import TrainingFacts, seeded
from rayem.options import InputOptions, OutputOptions, TrainOptions
from rayem.storage.corpus import Provenance
from rayem.storage.location import Location, locate
from rayem.storage.output import MANIFEST, START_OVER, open_output
from rayem.storage.run import Run, read_model, write_model
from rayem.storage.trees import load_trees
from rayem.training.corpus import TrainingShard
from rayem.training.corpus_statistics import (
    CorpusStatistics,
    Counting,
    corpus_statistics,
    text_keys,
)
from rayem.training.dev import DevSet
from rayem.training.given_trees import GivenTrees, TreeIndex, distribute, sizes
from rayem.training.inputs import (
    SHARDS,
    dev_set,
    gather_corpus,
    load_shards,
    same_shards,
    save_shards,
)
from rayem.training.job import TrainingJob
from rayem.training.loop import Loop
from rayem.training.recovery import run_to_the_end, with_exclusions
from rayem.training.state import State
from rayem.training.teaching import GOLD, Teaching
from rayem.training.trainer import Trainer

SAMPLES = 3  # trees in the report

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
    recipe, run = teaching.recipe, Run(out)
    kind = family(recipe.family)
    model_settings = part_of(kind.Settings, recipe.values)
    check_inputs(inputs, options, out)
    dev_options = teaching.input_options([training.dev] if training.dev else [], options, out)
    options = teaching.input_options(inputs, options, out)
    if not teaching.start and (writing.overwrite or not (out / SHARDS).exists()):
        kind.check(model_settings, lambda name: locate(name).exists())
    with ExitStack() as stack:
        index = TreeIndex(teaching.given) if teaching.given else None
        settings = _settings(teaching, training, index)
        everything = [*inputs, *filter(None, [training.dev])]
        opening = open_output(
            out,
            "run",
            settings,
            overwrite=writing.overwrite,
            reads=[*locations_read(everything, options), training.dev_trees, *teaching.locations],
            check=partial(_check_can_start, inputs, training, options, dev_options, executor),
        )
        output = stack.enter_context(opening)
        if recipe.loop.epochs < len(output.manifest.get("history", ())):
            raise RayemError(
                f"epochs may grow, but {out} is past {recipe.loop.epochs}. {START_OVER}"
            )
        writing = writing.model_copy(update={"overwrite": False})
        corpus = gather_corpus(inputs, out / "_corpus", options, writing, executor)
        stored = same_shards(out, corpus.shards)
        dev = dev_set(output, stored, training, dev_options, writing, executor)
        executor.expect(small=False, paths=[(out / MANIFEST).uri, stored[0].uri])
        executor.place_trainer(training.trainer_device)

        statistics, longest = None, recipe.loop.max_training_edus
        if not (out / SHARDS).exists():
            texts = set(text_keys(dev.documents)) if dev else set()
            counting = Counting(longest, texts, kind.needs_words(model_settings))
            statistics = corpus_statistics(
                counting, stored, executor, split=bool(training.dev_split)
            )
            run.given_trees.clear()
        shards = statistics.shards if statistics else load_shards(out, longest)
        required = recipe.initial is not None
        given = None
        if index:
            given = distribute(index, shards, run.given_trees, executor, required=required)
        if statistics:
            _first_model(run, teaching, statistics, given, corpus.provenance)
            save_shards(out, shards)

        first = StoredModel.read(read_model(run.first_model), str(run.first_model))
        job = TrainingJob(run, recipe, first, shards, *teaching.targets(run, given))
        samples = (dev.documents if dev else stored[0].read()).slice(0, SAMPLES).combine_chunks()
        facts = _facts(inputs, out, teaching, shards, given)
        facts |= _comparisons(dev, teaching, index, corpus.provenance.get("lang"))
        alone = executor.most_workers < 2 or training.trainer_device == "cuda"
        gradients = "trainer" if training.gradients == "auto" and alone else training.gradients

        def new_loop() -> Loop:
            current = replace(job, shards=with_exclusions(shards, out))
            timed = facts | {"started": time.time() - output.seconds}
            trainer = Trainer(current, dev, samples, timed, training.checkpoint_seconds)
            return Loop(trainer, output, executor, gradients)

        output.manifest["epochs"] = recipe.loop.epochs
        output.reopen()
        state = run_to_the_end(new_loop)
        output.save(finished=True, history=state.epochs, best_epoch=state.best_epoch, progress={})
        output.succeed()
    chosen = f"the best epoch on dev ({state.best_epoch})" if state.best_epoch else "the last epoch"
    log.info("The model of %s is in %s.", chosen, out / "model")
    return state


def _check_can_start(
    inputs: Sequence[str],
    training: TrainOptions,
    options: InputOptions,
    dev_options: InputOptions,
    executor: Executor,
) -> None:
    """What would otherwise fail only after --overwrite has removed the earlier run."""
    if training.dev_trees:
        next(load_trees(training.dev_trees))
    if training.dev:
        check_can_start([training.dev], dev_options, executor)
    check_can_start(inputs, options, executor)


def _settings(
    teaching: Teaching, training: TrainOptions, index: TreeIndex | None
) -> dict[str, Any]:
    """All that must stay the same for a run to continue."""
    settings = {key: value for key, value in teaching.recipe.values.items() if key != "epochs"}
    return teaching.identity | settings | {
        "initial trees": index and index.identity(labels=teaching.recipe.initial is None),
        "dev": training.dev and locate(training.dev).uri,
        "dev_split": training.dev_split,
    }  # fmt: skip


def _first_model(
    run: Run,
    teaching: Teaching,
    statistics: CorpusStatistics,
    given: GivenTrees | None,
    provenance: Provenance,
) -> None:
    recipe, start = teaching.recipe, teaching.start
    facts = TrainingFacts(
        sorted(statistics.tags),
        sorted(statistics.dependencies),
        statistics.words,
        teaching.labels(given),
        lambda name: locate(name).open(),
    )
    kind, earlier = family(recipe.family), start.stored.load() if start and start.stored else None
    with seeded(recipe.loop.seed):
        model = kind.create(part_of(kind.Settings, recipe.values), facts, earlier)
    model.provenance = provenance
    write_model(run.first_model, to_files(model))


def _facts(
    inputs: Sequence[str],
    out: Location,
    teaching: Teaching,
    shards: Sequence[TrainingShard],
    given: GivenTrees | None,
) -> dict[str, Any]:
    initial = teaching.recipe.initial
    is_gold = initial is None or initial.init == GOLD
    return {
        "name": out.uri.rpartition("/")[2],
        "inputs": list(inputs),
        "recipe": teaching.recipe.name,
        "settings": teaching.recipe.values,
        "teachers": teaching.names if not given or given.missing else [],
        "start": teaching.start and teaching.start.name,
        "gold_documents": given.documents if given and is_gold else 0,
        "documents": sum(shard.documents for shard in shards),
        "edus": sum(shard.edus for shard in shards),
    }


def _comparisons(
    dev: DevSet | None, teaching: Teaching, index: TreeIndex | None, lang: str | None
) -> dict[str, Any]:
    """The dev scores that training has to beat: the initial trees', and the default parser's."""
    if dev is None:
        return {"initial_dev_f1": None}
    default, initial, f1 = TableParser.default(lang), teaching.recipe.initial, None
    if teaching.initialiser:
        f1 = dev.span_f1(teaching.initialiser.forest(dev.documents))
    elif index and initial and initial.init != GOLD:
        trees, has_tree = index.find(sizes(dev.documents))
        f1 = dev.span_f1(trees.forest) if has_tree.all() else None
    return {
        "initial_dev_f1": f1,
        "default_name": default.name,
        "default_dev_f1": dev.span_f1(default.parser.spans(to_batch(dev.documents))),
    }
