"""Documents that reach no gradient. They score each epoch's model, and calibrate its confidence."""

from dataclasses import dataclass
from typing import NamedTuple

from rayem.core.labelled import Parsed
from rayem.jobs.executor import Executor
from rayem.models.trainable import Trainable
from rayem.training.dev import DevSet
from rayem.training.e_step import fixed_targets
from rayem.training.job import TrainingJob
from rayem.training.shards import each_shard


class Scores(NamedTuple):
    dev_f1: float | None = None  # of spans, against the dev set's gold trees
    dev_full_f1: float | None = None  # with nuclearity and relations, if both sides have them
    agreement: float | None = None  # full F1 against the teachers, on the held-out documents


@dataclass(frozen=True)
class Validation:
    dev: DevSet | None
    held_out: Parsed | None  # with the teachers' trees

    def scores(self, model: Trainable) -> Scores:
        scores = Scores(*self.dev.scores(model.parse(self.dev.batch))) if self.dev else Scores()
        if self.held_out is None:
            return scores
        # Over the same EDUs both trees have as many nodes, so F1 is the share that agree.
        same = model.parse(self.held_out.batch).agree_with(self.held_out.trees)
        return scores._replace(agreement=round(100 * float(same.mean()), 2))

    def calibrate(self, model: Trainable) -> None:
        if examples := self.dev.examples() if self.dev else self.held_out:
            model.calibrate(examples)


def label_held_out(job: TrainingJob, executor: Executor) -> Parsed | None:
    """The workers label them once, and the run keeps those trees. None if they have no node."""
    if not (shards := job.plan.held_out):
        return None
    labelled = each_shard("Labelling held-out documents", job, fixed_targets, shards, executor)
    found = Parsed.join([examples for _, (examples, _) in labelled])
    return found if len(found.batch.opens) > len(found.batch) else None
