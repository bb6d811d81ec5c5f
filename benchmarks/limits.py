"""The costs that no worker can share, and the cluster sizes at which they bind.

usage: python -m benchmarks.limits GUM_CONLLU_FOLDER
"""

import logging
import sys
import tempfile
import time
from functools import partial, reduce
from operator import add
from pathlib import Path

import numpy as np
import torch

import rayem
from benchmarks import measure, speed, steps
from rayem.api.jobs import cluster
from rayem.core.batch import Batch, Floats
from rayem.jobs.executor import Executor, Job
from rayem.models.trainable import Trainable
from rayem.options import ClusterOptions
from rayem.training.m_step import FAN_IN
from rayem.training.optimiser import Gradient, Optimiser
from rayem.training.recipes import Recipe
from tests import tiny_jobs as jobs

PIECES = PIECE_SIZE = 64  # as in jobs/news-train.yaml


class Hollow(Job):
    """Moves, adds and applies gradients of the true size, and computes none."""

    def __init__(self, model: Trainable, recipe: Recipe) -> None:
        self.optimiser = Optimiser(model, recipe.optimiser)

    def gradient(self) -> Gradient:
        return Gradient(np.ones(len(self.optimiser.weights) + 1, np.float32), [])

    def update(self, *gradients: Gradient) -> Floats:
        self.optimiser.step(reduce(add, gradients).to_torch("cpu"), 1, 0)
        return self.optimiser.weights.numpy()


def driver_seconds(folder: Path, name: str, *arguments: object, **options: object) -> float:
    job = partial(getattr(rayem, name), *arguments, folder / name, overwrite=True, **options)
    return measure.once(job)


def per_piece(folder: Path) -> None:
    """The driver's CPU time for 3,840 more gradient pieces, with their sums and updates."""
    files = jobs.write_documents(folder / "pieces", 320, edus=2)
    small = jobs.TINY | {"batch_size": PIECES, "piece_size": 1}
    _, short, long = (
        driver_seconds(folder, "train", files, recipe="paper", settings=small | {"epochs": epochs})
        for epochs in (1, 1, 13)
    )
    print(f"The driver: {(long - short) / (12 * 320) * 1e3:.2f} ms a gradient piece")


def per_update(executor: Executor, batch: Batch) -> None:
    for name in ("paper", "default"):
        model, recipe = steps.untrained(name, batch, batch_size=PIECE_SIZE, piece_size=PIECE_SIZE)
        work = measure.seconds(steps.m_steps(model, recipe, batch.take(np.arange(PIECE_SIZE))))
        job = executor.share(Hollow(model, recipe))
        sums = [executor.submit(job, Hollow.gradient, ()) for _ in range(FAN_IN)]

        def update(job: object = job, sums: list = sums) -> None:
            executor.get(executor.tell_trainer(job, Hollow.update, *sums))

        serial = measure.seconds(update, 21, time.monotonic)
        print(
            f"{name}: a gradient has {model.weights().nbytes / 1e6:.1f} MB. A worker takes "
            f"{work * 1e3:.0f} ms for a piece of {PIECE_SIZE} documents, and the trainer "
            f"{serial * 1e3:.1f} ms for {FAN_IN} sums and an update"
        )


def main(gum: str) -> None:
    logging.getLogger("rayem").setLevel(logging.ERROR)
    torch.set_num_threads(1)
    print(measure.machine(), flush=True)
    with tempfile.TemporaryDirectory() as name, cluster(ClusterOptions(workers="2")) as executor:
        folder = Path(name)
        rayem.prepare(gum, folder / "corpus")
        per_piece(folder)
        per_update(executor, speed.load(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
