"""Two workers against one, and the time and memory of ten times the corpus.

usage: python -m benchmarks.scaling GUM_CONLLU_FOLDER [SECTION...]
"""

import logging
import shutil
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median

import rayem
from benchmarks import measure
from rayem.api.jobs import cluster
from rayem.core.run_options import ClusterOptions
from tests import servers

RECIPES = ("paper", "guided")
TRAINED, PARSED = 4, 24  # copies of GUM train
ROUNDS = 3


def copies(gum: Path, folder: Path, count: int) -> Path:
    for k in range(count):
        shutil.copytree(gum, folder / f"files-{count}" / str(k), dirs_exist_ok=True)
    return folder / f"files-{count}"


def workers(gum: Path, folder: Path) -> None:
    """Wall time on a Ray that has started. The two pools take turns, for a machine drifts."""
    small, large = folder / "small", folder / "large"
    rayem.prepare(copies(gum, folder, TRAINED), small)
    rayem.prepare(copies(gum, folder, PARSED), large)

    def epoch(recipe: str, **settings: int) -> float:
        settings |= {"epochs": 3, "init_epochs": 0}
        run = rayem.train(small, folder / recipe, recipe=recipe, settings=settings, overwrite=True)
        return median(line["seconds"] for line in run["epochs"][1:])

    def parse(recipe: str) -> float:
        options = {"model": folder / recipe, "format": "parquet", "overwrite": True}
        job = partial(rayem.parse, large, folder / "trees", **options)
        return measure.once(job, time.monotonic)

    jobs = {f"An epoch, {recipe}": partial(epoch, recipe) for recipe in RECIPES}
    jobs["An epoch, paper, 60 documents an update"] = partial(
        epoch, "paper", batch_size=60, piece_size=15
    )
    jobs |= {f"Bulk parse, {recipe}": partial(parse, recipe) for recipe in RECIPES}
    times: dict[str, tuple[list[float], list[float]]] = {name: ([], []) for name in jobs}
    for count in (1, 2) * ROUNDS:
        with cluster(ClusterOptions(workers=str(count))):
            for name, job in jobs.items():
                times[name][count - 1].append(job())
    for name, (one, two) in times.items():
        a, b = median(one), median(two)
        print(f"{name:<42}one worker {a:5.2f} s, two {b:5.2f} s: {a / b:.2f} times", flush=True)


def watched(*arguments: object) -> tuple[float, Counter[str]]:
    """A command's wall time, and the peak resident megabytes of each kind of its processes."""
    peaks: Counter[str] = Counter()
    started = time.monotonic()
    with servers.Command(*arguments) as job:
        while job.process.poll() is None:
            kinds = {
                kind.lower(): servers.actors(job.process, kind) for kind in ("Trainer", "Worker")
            }
            for kind, processes in ({"driver": [job.process]} | kinds).items():
                for process in processes:
                    with suppress(OSError, IndexError):
                        peaks[kind] = max(peaks[kind], measure.peak_megabytes(process.pid))
            time.sleep(0.2)
        job.finish()
    return time.monotonic() - started, peaks


def tenfold(gum: Path, folder: Path) -> None:
    """Whole commands with two workers, Ray's start included."""
    results = []
    for count in (1, 10, 100):
        corpus, run, trees = (folder / f"{name}-{count}" for name in ("corpus", "run", "trees"))
        commands = {
            "prepare": [copies(gum, folder, count), "--out", corpus],
            "train": [corpus, "--out", run, "--set=epochs=2", "--set=init_epochs=1"],
            "parse": [corpus, "--out", trees, "--model", run],
        }
        results.append({name: watched(name, *a, "--workers=2") for name, a in commands.items()})
    for name in commands:
        for (short, few), (long, many) in pairwise(result[name] for result in results):
            growth = ", ".join(f"{k} {many[k]:.0f} MB ({many[k] / few[k] - 1:+.0%})" for k in few)
            print(f"{name}: {short:.0f} to {long:.0f} s ({long / short:.1f} times); {growth}")


SECTIONS = {section.__name__: section for section in (workers, tenfold)}


def main(gum: str, *chosen: str) -> None:
    logging.getLogger("rayem").setLevel(logging.ERROR)
    print(measure.machine(), flush=True)
    for name in chosen or SECTIONS:
        with tempfile.TemporaryDirectory() as folder:
            SECTIONS[name](Path(gum), Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
