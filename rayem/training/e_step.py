"""The E-step: each document gets a target tree, which the paper calls its positive tree.

In the paper that is the initialiser's tree in the first epochs, and then the decoder's best under
the present weights. With teachers it is a committee's best. Slices need nothing of one another, so
any number of workers can share the step.
"""

from collections import Counter
from contextlib import suppress

import numpy as np

from rayem.core.batch import Floats
from rayem.core.forest import Forest, holds, nodes
from rayem.storage.arrays import DamagedError, load_arrays, save_arrays
from rayem.training.corpus import parse_arrays
from rayem.training.job import TrainingJob
from rayem.training.schedule import Slice


def e_step(job: TrainingJob, epoch: int, part: Slice, weights: Floats | None) -> Counter[str]:
    """Store the slice's target trees, unless they are stored. Returns counts for the report."""
    file, shard = job.run.trees(epoch) / part.name, job.shards[part.shard]
    with suppress(FileNotFoundError, DamagedError):
        counts = Counter(load_arrays(file)[1])
        if counts["excluded"] == len(shard.excluded):
            return counts
    if weights is not None:
        job.model.set_weights(weights)
    examples = job.targets(epoch)(shard, job.rows(part), job.model, job.device)

    forest = examples.trees.forest
    counts = _shape(forest) + _changes(job, epoch, part, forest)
    counts["excluded"] = len(shard.excluded)
    save_arrays(file, parse_arrays(examples), counts)
    return counts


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
    if epoch == 1 or not job.later_targets.uses_model:
        return Counter()
    if job.recipe.loop.epoch_size and job.recipe.initial:
        shard = job.shards[part.shard]
        before = job.first_targets(shard, job.rows(part), job.model, job.device).trees.forest
    else:
        before = forest[:0]
        with suppress(FileNotFoundError, DamagedError):
            before = load_arrays(job.run.trees(epoch - 1) / part.name)[0]["forest"]
    if len(before) != len(forest):  # The EDUs differ, so the spans cannot be compared.
        return Counter()
    start, _, end = nodes(forest)
    return Counter(compared=len(start), changed=int((~holds(before, start, end)).sum()))
