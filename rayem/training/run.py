"""A run from beginning to end: it is planned once, and then trained until it is finished."""

import logging
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import torch

from rayem.core.errors import RayemError, UsageError
from rayem.jobs.bulk.checks import check_columns, check_inputs, locations_read
from rayem.jobs.bulk.listing import STDIN
from rayem.jobs.estimate import sampled
from rayem.jobs.executor import Executor, Job, results
from rayem.legacy import runs as legacy
from rayem.models import registry
from rayem.models.files import StoredModel, family
from rayem.options import OutputOptions
from rayem.storage.claim import Claim
from rayem.storage.location import Location, locate
from rayem.storage.output import START_OVER, Output, open_output, read_manifest
from rayem.storage.run import Run, read_model
from rayem.training import asking
from rayem.training.checkpoints import State
from rayem.training.counting import Statistics
from rayem.training.forecast import Forecast, foresee, word_counts
from rayem.training.inputs import Inputs, gather, preparation
from rayem.training.job import TrainingJob
from rayem.training.loop import Loop
from rayem.training.plan import Plan
from rayem.training.planning import Planner
from rayem.training.recovery import run_to_the_end, try_documents
from rayem.training.report import Report
from rayem.training.request import Request
from rayem.training.teachers import foreign_languages
from rayem.training.trainer import Trainer
from rayem.training.validation import Validation, label_held_out

log = logging.getLogger(__name__)


def train(request: Request, out: Location, writing: OutputOptions, executor: Executor) -> State:
    run, begun = Run(out), None if writing.overwrite else read_manifest(out)
    # A run's settings are fixed with its plan, so one that was refused before then may get others.
    is_new = not (begun and begun.get("settings"))
    _check(request, run, executor, is_new=is_new)
    identity = legacy.as_begun(begun, request.identity(), request.settings)
    read = locations_read([*request.inputs, *filter(None, [request.options.dev])], request.reading)
    with open_output(
        out,
        "run",
        {} if is_new else identity,
        overwrite=writing.overwrite,
        reads=[*read, *request.locations, request.options.keep_vectors],
        check=partial(_plan_successor, request, run, writing, executor),
    ) as output:
        if writing.overwrite:
            run.take_over_successor()
        run.successor.folder.clear()
        legacy.upgrade(out, output.manifest, request.recipe.name, request.settings)
        plan = Plan.read(run) if writing.overwrite or not is_new else None
        inputs = gather(request, run, plan, writing, executor)
        plan = plan or Planner(request, run, inputs, executor).work_out()
        if is_new:
            output.save(settings=identity)
        plan = _continued(plan.located(run, inputs.corpus.shards), request, inputs, output)
        plan.write(run)
        state = _train(request, plan, inputs, output, executor)
    log.info("%s", state.describe_end(str(out / "model")))
    return state


def dry_run(request: Request, out: Location, executor: Executor) -> Forecast:
    sample = sampled(preparation(request, Run(out)), request.inputs)
    documents = pa.concat_tables(sample.results)
    if not (count := len(documents)):
        raise RayemError(f"{', '.join(request.inputs)}: there is no document in it.")
    ids, index = documents["id"].to_pylist(), request.index or ()
    rows = [row for row in np.random.default_rng(0).permutation(count) if ids[row] not in index]
    if not (request.teachers and rows):
        raise UsageError("--dry-run times a run's teachers, and this run needs none.")
    documents = documents.take(rows)
    foreign_languages(Statistics.of(documents).languages, request.teachers)
    counts = sample.all_documents * len(rows) / count, sample.scale * sum(word_counts(documents))
    if paid := request.language_model:
        return asking.foresee_tokens(request, paid, documents, *counts, executor)
    return foresee(request, documents, *counts, executor)


def _check(request: Request, run: Run, executor: Executor, *, is_new: bool) -> None:
    """What can be found wrong before the corpus is prepared, which may take hours."""
    check_inputs(request.inputs, request.reading, run.folder)
    if is_new and STDIN not in request.inputs:
        check_columns(preparation(request, run), request.inputs, None)
    if is_new and not request.start:
        family(request.recipe.family).check(request.recipe.model, lambda n: locate(n).exists())
    if request.options.trainer_device == "cuda":
        _check_gpu(executor)
    teachers = request.teachers if is_new and not request.trees else ()
    for model in filter(None, [request.start, *teachers]):
        model.fetch()
    if is_new and request.language_model:
        request.language_model.parser().connect()


def _check_gpu(executor: Executor) -> None:
    """Like a worker, a trainer that Ray has given a GPU that it cannot use takes its CPU."""
    executor.expect(small=False)
    executor.place_trainer("cuda")
    device, fault = executor.get(executor.tell_trainer(executor.share(Job()), _gpu_fault))
    if fault and device == "cuda":
        raise UsageError(f"--trainer-device cuda: {fault}. Use --trainer-device cpu.")
    if fault:
        log.warning("--trainer-device cuda: %s, so the trainer uses its CPU.", fault)


def _gpu_fault(job: Job) -> tuple[str, str | None]:
    cause = "finds no GPU" if torch.version.cuda else "was built without CUDA"
    return job.device, None if torch.cuda.is_available() else f"PyTorch {torch.__version__} {cause}"


def _plan_successor(request: Request, run: Run, writing: OutputOptions, executor: Executor) -> None:
    """--overwrite removes nothing until the new run is planned and has tried a document."""
    if STDIN in request.inputs:
        raise UsageError("train --overwrite cannot try standard input first. Use another --out.")
    successor = run.successor
    with Claim(run.folder):
        successor.folder.clear()
        try:
            inputs = gather(request, successor, None, writing, executor)
            plan = Planner(request, successor, inputs, executor).work_out()
            job = _job(request, plan, successor, inputs, executor)
            first = [(next(shard.number for shard in plan.shards if shard.documents), 0)]
            list(results(executor.map(executor.share(job), try_documents, [(first, 1, None)])))
            plan.write(successor)
        except BaseException:
            successor.folder.clear()
            log.warning("%s is left as it is.", run.folder)
            raise


def _continued(plan: Plan, request: Request, inputs: Inputs, output: Output) -> Plan:
    """The plan with the epochs that are now asked for, if the dev trees are still the same."""
    out, epochs = output.folder, request.recipe.loop.epochs
    if "epochs" not in request.settings:
        epochs = max(epochs, plan.recipe.loop.epochs)
    if epochs < len(output.manifest.get("history", ())):
        raise RayemError(f"epochs may grow, but {out} is past {epochs}. {START_OVER}")
    identity: dict[str, Any] = inputs.dev.identity if inputs.dev else {}
    if any(output.manifest.setdefault(key, value) != value for key, value in identity.items()):
        raise RayemError(f"The dev trees have changed since {out} was begun. {START_OVER}")
    return plan.with_epochs(epochs)


def _job(request: Request, plan: Plan, run: Run, inputs: Inputs, executor: Executor) -> TrainingJob:
    teachers, kept = request.teachers if plan.has_teachers else (), request.options.keep_vectors
    memory = plan.recipe.model.training_memory + sum(each.memory for each in teachers)
    inputs.expect(executor, run, memory)
    return TrainingJob(
        run=run,
        plan=plan,
        first_model=StoredModel.read(read_model(run.first_model), str(run.first_model)),
        teachers=[each.in_mode("replay") for each in teachers],
        initialiser=request.initialiser,
        vectors=locate(kept) if kept else run.vectors,
    )


def _train(
    request: Request, plan: Plan, inputs: Inputs, output: Output, executor: Executor
) -> State:
    run, options = Run(output.folder), request.options
    job = _job(request, plan, run, inputs, executor)
    executor.place_trainer(options.trainer_device, plan.recipe.model.training_memory)
    trainer = Trainer(
        job=job,
        validation=Validation(inputs.dev, label_held_out(job, executor)),
        report=Report.of(request, plan, inputs.dev, output),
        start=_unchanged_start(request, plan),
        checkpoint_seconds=options.checkpoint_seconds,
    )
    output.manifest["epochs"] = plan.recipe.loop.epochs
    output.reopen()
    state = run_to_the_end(Loop(trainer, options, output, executor))
    run.vectors.clear()
    output.save(finished=True, progress={}, **state.summary)
    output.succeed()
    return state


def _unchanged_start(request: Request, plan: Plan) -> StoredModel | None:
    """The files that are kept if no epoch does better. An upgrade may have replaced them."""
    start = request.start or (plan.start and registry.packaged(plan.start))
    stored = start.stored if start else None
    return stored if stored and stored.identity == plan.start_identity else None
