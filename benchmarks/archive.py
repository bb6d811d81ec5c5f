"""`parse` of real articles on real workers: ten times the articles, and two workers against one.

usage: python -m benchmarks.archive $DATA/text [tenfold|running|commands]... [--articles N]
"""

import argparse
import gzip
import json
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from random import Random

import rayem
from benchmarks import measure
from benchmarks.scaling import compare, pool, run_sections, watched
from rayem.cluster import session
from rayem.jobs.status import status
from tests import servers

SOURCES = "wikinews", "en-slate", "wikipedia"  # English, and about 700 words an article
A_FILE, COMPARED = 10_000, 1000  # articles


def write_archive(text: Path, folder: Path, count: int) -> Path:
    """The sources come round again as often as needed, with another id and last sentence."""
    articles = []
    for name in SOURCES:
        with gzip.open(text / f"{name}.jsonl.gz") as lines:
            articles += [json.loads(line)["text"] for line in lines]
    Random(0).shuffle(articles)
    rows = (
        {"id": k, "text": f"{x}\n\nThis was report {k}."} for k, x in enumerate(cycle(articles))
    )
    folder.mkdir()
    for first in range(0, count, A_FILE):
        with (folder / f"{first:07}.jsonl").open("w") as file:
            file.writelines(f"{json.dumps(x)}\n" for x in islice(rows, min(A_FILE, count - first)))
    return folder


def command(files: Path, workers: int) -> tuple[object, ...]:
    out = tempfile.mkdtemp(dir=files.parent)
    return "parse", files, "--format=parquet", f"--workers={workers}", "--out", out


def tenfold(given: argparse.Namespace, folder: Path) -> None:
    for count in (given.articles // 10, given.articles):
        files = write_archive(given.text, folder / str(count), count)
        seconds, peaks = watched(*(arguments := command(files, given.workers)))
        found, size = status(arguments[-1]), sum(file.stat().st_size for file in files.iterdir())
        print(
            f"{found['documents']:,} of {count:,} articles ({size / 1e6:,.1f} MB, "
            f"{found['edus']:,} EDUs) on {given.workers} workers: {seconds:.1f} s. "
            f"The driver peaks at {peaks['driver']:.0f} MB, and a worker at {peaks['worker']:.0f}.",
            flush=True,
        )


def running(given: argparse.Namespace, folder: Path) -> None:
    """Workers that are running already, as for the later steps of a job file."""
    files = write_archive(given.text, folder / "in", COMPARED)
    few = write_archive(given.text, folder / "few", COMPARED // 10)

    def parse(articles: Path, **options: float) -> float:
        job = partial(rayem.parse, articles, tempfile.mkdtemp(dir=folder), format="parquet")
        return measure.once(partial(job, **options), time.monotonic)

    with session.embedded(3), pool(1) as one, pool(2) as two:
        for each in (one, two):  # The workers load what they need.
            each(parse, few, shard_mb=0.02)
        pairs = [(one(parse, files), two(parse, files)) for _ in range(given.pairs)]
    compare(f"{COMPARED:,} articles, running workers", pairs)


def commands(given: argparse.Namespace, folder: Path) -> None:
    """Whole commands, from Python's start to Ray's end."""
    files = write_archive(given.text, folder / "in", COMPARED)

    def timed(workers: int) -> float:
        return measure.once(partial(servers.rayem, *command(files, workers)), time.monotonic)

    pairs = [(timed(1), timed(2)) for _ in range(given.pairs)]
    compare(f"{COMPARED:,} articles, whole commands", pairs)


SECTIONS: dict[str, Callable[..., None]] = {x.__name__: x for x in (tenfold, running, commands)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("text", type=Path, help="the folder of unlabeled text")
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)}; by default all")
    parser.add_argument("--articles", type=int, default=100_000, help="for tenfold")
    parser.add_argument("--workers", type=int, default=2, help="for tenfold")
    parser.add_argument("--pairs", type=int, default=5, help="of runs, for each gain")
    run_sections(SECTIONS, parser.parse_args())


if __name__ == "__main__":
    main()
