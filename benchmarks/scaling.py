"""Training on two workers against one, and the time and memory of ten times the corpus.

usage: python -m benchmarks.scaling GUM_CONLLU ARTICLES.jsonl.gz [SECTION...] [OPTION...]
"""

import argparse
import gzip
import logging
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import copy_context
from functools import partial
from itertools import islice, pairwise
from pathlib import Path
from statistics import median

import rayem
from benchmarks import measure
from rayem.api.jobs import cluster
from rayem.cluster import session
from rayem.options import ClusterOptions
from tests import servers

TRAINED = 2  # copies of GUM train
SOME, FEW = 1000, 48  # articles
TINY_MB = 0.00003  # a shard of one document


def copies(gum: Path, folder: Path, count: int) -> Path:
    for k in range(count):
        shutil.copytree(gum, folder / f"files-{count}" / str(k), dirs_exist_ok=True)
    return folder / f"files-{count}"


@contextmanager
def pool(workers: int) -> Iterator[Callable[..., float]]:
    """A function that runs a job on this pool. Other pools can be open beside it."""
    context, stack = copy_context(), ExitStack()
    executor = context.run(stack.enter_context, cluster(ClusterOptions(workers=str(workers))))
    # A pool takes a Ray that is already running for a cluster, but this one is a single machine.
    executor.trainer_among_workers = True
    try:
        yield context.run
    finally:
        context.run(stack.close)


def timed_jobs(given: argparse.Namespace, folder: Path) -> dict[str, Callable[[], float]]:
    """Each does its work again when it is called, and returns the wall time."""
    gum, corpus, epochs = folder / "gum", folder / "corpus", Counter[str]()
    some, few, tiny = (folder / f"{name}.jsonl" for name in ("some", "few", "tiny"))
    tiny.write_text("".join(f'{{"text": "Prices rose by {k}%."}}\n' for k in range(4)))
    for file, size in ((some, SOME), (few, FEW)):
        with gzip.open(given.articles) as lines:
            file.write_bytes(b"".join(islice(lines, size)))
    rayem.prepare(copies(given.gum, folder, TRAINED), gum, workers=0)
    rayem.prepare(some, corpus, annotator="rules", workers=0)

    def epoch(run: str, inputs: Path, options: dict, **settings: int) -> float:
        epochs[run] += 1
        settings |= {"epochs": epochs[run]}
        made = rayem.train(inputs, folder / run, settings=settings, **options)
        return made["epochs"][-1]["seconds"]

    def parse(articles: Path, **options: object) -> float:
        options |= {"format": "parquet", "overwrite": True}
        return measure.once(
            partial(rayem.parse, articles, folder / "trees", **options), time.monotonic
        )

    def teach() -> float:
        """Less a job of a few words, which takes as long as the loading of the model."""
        loading = parse(tiny, model=given.teacher, shard_mb=TINY_MB)
        return parse(few, model=given.teacher, shard_mb=TINY_MB) - loading

    small, paper = {"teacher": "prior"}, {"recipe": "paper"}
    jobs = {
        "An epoch on the articles, default": partial(epoch, "articles", corpus, small),
        "The same in batches of 16": partial(epoch, "larger", corpus, small, batch_size=16),
        "An epoch on GUM, default": partial(epoch, "small", gum, small),
        "An epoch on GUM, paper": partial(epoch, "paper", gum, paper, init_epochs=0),
    }
    return jobs | ({"The teacher's trees": teach} if given.teacher else {})


def workers(given: argparse.Namespace, folder: Path) -> None:
    """A machine's speed drifts within a minute, so a gain is taken from two runs in a row.

    The first pair is left out, since in it the workers import what they need.
    """
    with session.embedded(3), pool(1) as one, pool(2) as two:
        for name, job in timed_jobs(given, folder).items():
            compare(name, [(one(job), two(job)) for _ in range(1 + given.pairs)][1:])


def compare(name: str, pairs: list[tuple[float, float]]) -> None:
    alone, together = map(median, zip(*pairs, strict=True))
    gains = sorted(a / b for a, b in pairs)
    print(
        f"{name:<36}one worker {alone:5.1f} s, two {together:5.1f} s: "
        f"{median(gains):.2f} times ({' '.join(f'{gain:.2f}' for gain in gains)})",
        flush=True,
    )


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


def tenfold(given: argparse.Namespace, folder: Path) -> None:
    """Whole commands with two workers, Ray's start included."""
    results = []
    for count in (1, 10):
        corpus, run, trees = (folder / f"{name}-{count}" for name in ("corpus", "run", "trees"))
        commands = {
            "prepare": [copies(given.gum, folder, count), "--out", corpus],
            "train": [corpus, "--out", run, "--set=epochs=1", "--set=batch_size=16"],
            "parse": [corpus, "--out", trees, "--model", run],
        }
        results.append({name: watched(name, *a, "--workers=2") for name, a in commands.items()})
    for name in commands:
        for (short, few), (long, many) in pairwise(result[name] for result in results):
            growth = ", ".join(f"{k} {many[k]:.0f} MB ({many[k] / few[k] - 1:+.0%})" for k in few)
            print(f"{name}: {short:.0f} to {long:.0f} s ({long / short:.1f} times); {growth}")


SECTIONS = {section.__name__: section for section in (workers, tenfold)}


def run_sections(sections: dict[str, Callable[..., None]], given: argparse.Namespace) -> None:
    """Those that the command names, or else all, each in a folder of its own."""
    logging.getLogger("rayem").setLevel(logging.ERROR)
    print(measure.machine(), flush=True)
    for name in given.sections or sections:
        with tempfile.TemporaryDirectory() as folder:
            sections[name](given, Path(folder))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("gum", type=Path, help="GUM train's CoNLL-U files")
    parser.add_argument("articles", type=Path, help="unlabeled English text")
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)}; by default all")
    parser.add_argument("--teacher", help="a run of the recipe transformer")
    parser.add_argument("--pairs", type=int, default=11, help="of runs, for each gain")
    run_sections(SECTIONS, parser.parse_args())


if __name__ == "__main__":
    main()
