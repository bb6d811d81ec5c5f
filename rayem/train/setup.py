"""Setting a run up, or picking it up again: its corpus, dev set and first model."""

import logging
from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from rayem.core.errors import RayemError, UsageError
from rayem.core.options import InputOptions
from rayem.core.run_options import OutputOptions, TrainOptions
from rayem.jobs.executor import Executor
from rayem.jobs.prepare import prepare
from rayem.jobs.shards.driver import check_inputs
from rayem.jobs.shards.listing import STDIN
from rayem.models.paper import vectors
from rayem.models.paper.features import Labels
from rayem.models.paper.files import to_files
from rayem.models.paper.recipe import Recipe
from rayem.storage.corpus import Corpus, CorpusShard, open_corpus
from rayem.storage.location import Location, locate
from rayem.storage.output import MANIFEST, START_OVER, Output, fingerprint, open_output
from rayem.storage.run import Run, read_model, write_model
from rayem.train import dev
from rayem.train.corpus_statistics import (
    CorpusStatistics,
    Counting,
    TrainingShard,
    corpus_statistics,
    text_keys,
)
from rayem.train.e_step import Learning
from rayem.train.initialiser import Initialiser
from rayem.train.loop import Loop
from rayem.train.start import new_model
from rayem.train.state import State
from rayem.train.trainer import Trainer

SAMPLES = 3  # trees in the report
HASHED, HUB = "hashed", "hf:"

log = logging.getLogger(__name__)


def train(
    inputs: Sequence[str],
    out: Location,
    recipe: Recipe,
    training: TrainOptions,
    options: InputOptions,
    writing: OutputOptions,
    executor: Executor,
) -> State:
    check_inputs(inputs, options, out)
    at_hand = _is_built_in(recipe.vectors) or locate(recipe.vectors).exists()
    if not at_hand and not (out / "_shards.json").exists():
        raise UsageError(f"vectors={recipe.vectors}: no such file, and not {HASHED} or {HUB}NAME.")
    initialiser = Initialiser.of(recipe.init, recipe.seed, training.gold)
    settings = recipe.model_dump(exclude={"epochs"}) | {
        "initial trees": initialiser.identity,
        "dev": training.dev and locate(training.dev).uri,
        "dev_split": training.dev_split,
    }
    with open_output(out, "run", settings, overwrite=writing.overwrite) as output:
        if recipe.epochs < len(output.manifest.get("history", ())):
            raise RayemError(f"epochs may grow, but {out} is past {recipe.epochs}. {START_OVER}")
        writing = writing.model_copy(update={"overwrite": False})
        corpus = _corpus(inputs, out / "_corpus", options, writing, executor)
        shards = _same_shards(output, corpus.shards)
        dev_set = None
        if training.dev and training.dev_trees:
            whole = options.model_copy(update={"sample": None, "dedupe": False, "where": ()})
            held = _corpus([training.dev], out / "_dev", whole, writing, executor)
            dev_set = dev.whole(held.shards, training.dev_trees)
        elif training.dev_split and training.dev_trees:
            dev_set = dev.split(shards, training.dev_split, training.dev_trees)
        dev_identity = dev_set and fingerprint(dev_set.gold)
        if output.manifest.setdefault("dev_trees", dev_identity) != dev_identity:
            raise RayemError(f"The dev trees have changed since {out} was begun. {START_OVER}")

        executor.expect(small=False, paths=[(out / MANIFEST).uri, shards[0].uri])
        executor.place_trainer(training.trainer_device)
        if not (out / "_shards.json").exists():
            texts = set(text_keys(dev_set.documents)) if dev_set else set()
            job = Counting(recipe, texts, not _is_built_in(recipe.vectors))
            statistics = corpus_statistics(job, shards, executor, split=bool(training.dev_split))
            _begin(out, recipe, statistics, corpus)
        learning = Learning(Run(out), recipe, read_model(out / "_start"), _begun(out), initialiser)
        shown = dev_set.documents if dev_set else shards[0].read()
        samples = shown.take(np.arange(min(SAMPLES, len(shown))))
        trainer = Trainer(learning, dev_set, samples, training.checkpoint_seconds)

        output.manifest["epochs"] = recipe.epochs
        output.reopen()
        alone = executor.most_workers < 2 or training.trainer_device == "cuda"
        spread = training.gradients == "workers" or (training.gradients == "auto" and not alone)
        state = Loop(trainer, output, executor, spread).run()
        output.save(finished=True, history=state.epochs, best_epoch=state.best_epoch, progress={})
        output.succeed()
    chosen = f"the best epoch on dev ({state.best_epoch})" if state.best_epoch else "the last epoch"
    log.info("The model of %s is in %s.", chosen, out / "model")
    return state


def _corpus(
    inputs: Sequence[str],
    scratch: Location,
    options: InputOptions,
    writing: OutputOptions,
    executor: Executor,
) -> Corpus:
    """The corpora among the inputs, and one more prepared from the rest."""
    opened = {where: where != STDIN and open_corpus(locate(where)) for where in inputs}
    if files := [where for where, corpus in opened.items() if not corpus]:
        prepare(files, scratch, options, writing, executor)
        opened[scratch.uri] = open_corpus(scratch)
    corpora = [corpus for corpus in opened.values() if corpus and corpus.shards]
    if not corpora:
        raise RayemError(f"{', '.join(inputs)}: there is no document in it.")
    if len({corpus.provenance.get("scheme") for corpus in corpora}) > 1:
        log.warning("The corpora differ in their schemes of syntax. The model names the first.")
    shards = dict.fromkeys(shard for corpus in corpora for shard in corpus.shards)
    return Corpus(list(shards), corpora[0].provenance)


def _same_shards(output: Output, shards: list[CorpusShard]) -> list[CorpusShard]:
    """A run keeps the shards that it began with."""
    if not (output.folder / "_shards.json").exists():
        return shards
    present = set(shards)
    begun = [shard.stored for shard in _begun(output.folder)]
    for shard in begun:
        if shard not in present:
            raise RayemError(f"{shard.uri} has changed, or left the input. {START_OVER}")
    if len(shards) > len(begun):
        log.info("The run keeps its %d shards, and leaves out those added since.", len(begun))
    return begun


def _begin(out: Location, recipe: Recipe, statistics: CorpusStatistics, corpus: Corpus) -> None:
    labels = Labels(sorted(statistics.tags), sorted(statistics.relations))
    model = new_model(recipe, labels, _vectors(recipe, statistics))
    model.provenance = corpus.provenance
    write_model(out / "_start", to_files(model))
    (out / "_shards.json").write_json([asdict(shard) for shard in statistics.shards])


def _begun(out: Location) -> list[TrainingShard]:
    rows = (out / "_shards.json").read_json()
    return [TrainingShard(**row | {"stored": CorpusShard(**row["stored"])}) for row in rows]


def _is_built_in(name: str) -> bool:
    return name == HASHED or name.startswith(HUB)


def _vectors(recipe: Recipe, statistics: CorpusStatistics) -> vectors.WordVectors:
    if recipe.vectors == HASHED:
        return vectors.hashed(recipe.hashed_width)
    if recipe.vectors.startswith(HUB):
        return vectors.from_hub(recipe.vectors.removeprefix(HUB))
    commonest = [word for word, _ in statistics.words.most_common(recipe.vocabulary)]
    with locate(recipe.vectors).open() as stream:
        return vectors.from_text(stream, recipe.vectors, commonest)
