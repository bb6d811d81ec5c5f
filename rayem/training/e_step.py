"""The E-step: each document gets a target tree, which the paper calls its positive tree.

In the paper that is the initialiser's tree in the first epochs, and then the decoder's best under
the present weights. With teachers it is the document's gold tree, or else the teachers' tree.
Slices need nothing of one another, so any number of workers can share the step.
"""

from collections import Counter
from contextlib import suppress

import numpy as np

from rayem.core.batch import Flags, Floats, Ints
from rayem.core.forest import Forest, holds, nodes
from rayem.core.labelled import LabelledTrees, Parsed
from rayem.core.table import to_batch
from rayem.pipeline.edus import batch_for
from rayem.storage.arrays import DamagedError, load_arrays, save_arrays
from rayem.training import given_trees
from rayem.training.job import TrainingJob
from rayem.training.schedule import Slice
from rayem.training.shards import TrainingShard, parse_arrays, stored_parse, undecided
from rayem.training.teachers import teach, vote


def e_step(job: TrainingJob, epoch: int, part: Slice, weights: Floats | None) -> Counter[str]:
    """Store the slice's target trees, unless they are stored. Returns counts for the report."""
    file, shard = job.run.trees(epoch) / part.name, job.plan.shards[part.shard]
    with suppress(FileNotFoundError, DamagedError):
        counts = Counter(load_arrays(file)[1])
        if counts["excluded"] == len(shard.excluded):
            return counts
    if weights is not None:
        job.model.set_weights(weights)
    examples = targets(job, epoch, shard, job.rows(part))
    if job.plan.recipe.model.is_slow:  # Other models have no vectors worth keeping.
        job.model.read_ahead(examples.batch)

    forest = examples.trees.forest
    counts = _shape(forest) + _changes(job, epoch, part, forest)
    counts["excluded"] = len(shard.excluded)
    save_arrays(file, parse_arrays(examples), counts)
    return counts


def targets(job: TrainingJob, epoch: int, shard: TrainingShard, rows: Ints) -> Parsed:
    """These documents of the shard's batch, with their target trees."""
    if job.plan.recipe.initial is None:
        return _taught(job, shard, rows)
    if job.plan.takes_initial_trees(epoch):
        return _initial(job, shard).take(rows)
    batch = shard.batch(batch_for([job.model], shard.table())).take(rows)
    return Parsed(batch, LabelledTrees.unlabelled(job.model.spans(batch)))


def fixed_targets(
    job: TrainingJob, shard: TrainingShard, *, gold: bool = False
) -> tuple[Parsed, Flags]:
    """The shard's batch with the trees that never change, and which of those are gold trees.

    The teachers parse each document once, and the run keeps their trees.
    """
    if gold:
        examples, has_gold = given_trees.of_shard(job.run, shard)
    else:
        examples = undecided(shard.batch(to_batch(shard.table())))
        has_gold = np.zeros(shard.documents, bool)
    wanted = ~has_gold
    wanted[list(shard.excluded)] = False
    if not job.teachers or not wanted.any():
        return examples, has_gold

    file = job.run.teachers_trees / f"{shard.number:06}.safetensors"
    with suppress(FileNotFoundError, DamagedError):
        arrays, excluded = load_arrays(file)
        if tuple(excluded) == shard.excluded:
            return stored_parse(examples.batch, arrays), has_gold
    table = shard.table(text=True)
    origins = shard.origins(table)
    rows = np.unique(origins[wanted])
    taught = teach(job.teachers, table.take(rows), shard.max_edus, job.device)
    taught = taught.take(np.flatnonzero(wanted[np.isin(origins, rows)]))
    examples = _replaced(examples, np.flatnonzero(wanted), taught)
    if not shard.trial:
        save_arrays(file, parse_arrays(examples), shard.excluded)
    return examples, has_gold


def _initial(job: TrainingJob, shard: TrainingShard) -> Parsed:
    if job.initialiser is None:
        return given_trees.of_shard(job.run, shard)[0]
    return shard.examples(job.initialiser(shard.table(text=job.initialiser.reads_text)))


def _taught(job: TrainingJob, shard: TrainingShard, rows: Ints) -> Parsed:
    examples, has_gold = fixed_targets(job, shard, gold=bool(job.plan.given))
    examples, wanted = examples.take(rows), np.flatnonzero(~has_gold[rows])
    if not job.plan.teaches_itself or not len(wanted):
        return examples
    if job.teachers:
        batch, theirs = examples.take(wanted)
        return _replaced(examples, wanted, vote([job.model], batch, job.device, theirs))
    batch = shard.batch(batch_for([job.model], shard.table())).take(rows[wanted])
    return _replaced(examples, wanted, vote([job.model], batch, job.device))


def _replaced(examples: Parsed, documents: Ints, new: Parsed) -> Parsed:
    order = np.arange(len(examples.batch))
    order[documents] = len(order) + np.arange(len(documents))
    return Parsed.join([examples, new]).take(order)


def _shape(forest: Forest) -> Counter[str]:
    back, ahead = forest[forest[:, 0] > 0].astype(np.int64).T
    return Counter(
        edus=len(forest),
        spans=len(back),
        right_branching=int((ahead > back).sum()),
        left_branching=int((back > ahead).sum()),
        depth=int((back + ahead).sum()),  # A node is above each leaf that it spans.
    )


def _changes(job: TrainingJob, epoch: int, part: Slice, forest: Forest) -> Counter[str]:
    """How many spans are new since the last epoch or, if that took other documents, the start."""
    recipe = job.plan.recipe
    if epoch == 1 or not job.plan.labels_itself(recipe.loop.epochs):
        return Counter()
    if recipe.loop.epoch_size and recipe.initial:
        before = _initial(job, job.plan.shards[part.shard]).take(job.rows(part)).trees.forest
    else:
        before = forest[:0]
        with suppress(FileNotFoundError, DamagedError):
            before = load_arrays(job.run.trees(epoch - 1) / part.name)[0]["forest"]
    if len(before) != len(forest):  # The EDUs differ, so the spans cannot be compared.
        return Counter()
    start, _, end = nodes(forest)
    return Counter(compared=len(start), changed=int((~holds(before, start, end)).sum()))
