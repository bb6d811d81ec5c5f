"""Two workers against one, and the time and memory of ten times the corpus.

usage: python -m benchmarks.scaling GUM_CONLLU ARTICLES.jsonl.gz [SECTION...] [--teacher RUN]
"""

import argparse
import gzip
import logging
import shutil
import tempfile
import time
from collections import Counter
from contextlib import suppress
from functools import partial
from itertools import islice, pairwise
from pathlib import Path
from statistics import median

import rayem
from benchmarks import measure
from rayem.api.jobs import cluster
from rayem.core.run_options import ClusterOptions
from tests import servers

TRAINED = 4  # copies of GUM train
PARSED = 2000  # articles
TAUGHT = 64  # of them, for a transformer
TINY_MB = 0.00003  # a shard of one sentence
ROUNDS = 3


def copies(gum: Path, folder: Path, count: int) -> Path:
    for k in range(count):
        shutil.copytree(gum, folder / f"files-{count}" / str(k), dirs_exist_ok=True)
    return folder / f"files-{count}"


def workers(given: argparse.Namespace, folder: Path) -> None:
    """Wall time on a Ray that has started. The two pools take turns, for a machine drifts."""
    gum, corpus = folder / "gum", folder / "corpus"
    many, few, tiny = (folder / f"{name}.jsonl" for name in ("many", "few", "tiny"))
    tiny.write_text("".join(f'{{"text": "Prices rose by {k}%."}}\n' for k in range(4)))
    rayem.prepare(copies(given.gum, folder, TRAINED), gum)
    for file, count in ((many, PARSED), (few, TAUGHT)):
        with gzip.open(given.articles) as lines:
            file.write_bytes(b"".join(islice(lines, count)))
    rayem.prepare(many, corpus, annotator="rules")

    def epoch(inputs: Path, options: dict, **settings: int) -> float:
        """The second, so that the workers have loaded all that they need."""
        settings |= {"epochs": 2}
        run = rayem.train(inputs, folder / "run", settings=settings, overwrite=True, **options)
        return run["epochs"][-1]["seconds"]

    def parse(articles: Path, **options: object) -> float:
        options |= {"format": "parquet", "overwrite": True}
        return measure.once(
            partial(rayem.parse, articles, folder / "trees", **options), time.monotonic
        )

    def teach() -> float:
        """Less a job of a few words, which takes as long as the loading of the model."""
        loading = parse(tiny, model=given.teacher, shard_mb=TINY_MB)
        return parse(few, model=given.teacher, shard_mb=0.01) - loading

    small, paper = {"teacher": "prior"}, {"recipe": "paper"}
    jobs = {
        "JSONL to Parquet, en": partial(parse, many, shard_mb=0.5),
        "An epoch on the articles, default": partial(epoch, corpus, small),
        "An epoch on GUM, default": partial(epoch, gum, small),
        "An epoch on GUM, paper": partial(epoch, gum, paper, init_epochs=0),
    }
    if given.teacher:
        jobs["The teacher's trees"] = teach
    times: dict[str, tuple[list[float], list[float]]] = {name: ([], []) for name in jobs}
    for count in (1, 2) * ROUNDS:
        with cluster(ClusterOptions(workers=str(count))):
            parse(few, shard_mb=0.01)  # Each worker imports what it needs.
            if given.teacher:
                parse(tiny, model=given.teacher, shard_mb=TINY_MB)
            for name, job in jobs.items():
                times[name][count - 1].append(job())
    for name, (one, two) in times.items():
        a, b = median(one), median(two)
        print(f"{name:<36}one worker {a:5.2f} s, two {b:5.2f} s: {a / b:.2f} times", flush=True)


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("gum", type=Path, help="GUM train's CoNLL-U files")
    parser.add_argument("articles", type=Path, help="unlabeled English text")
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)}; by default all")
    parser.add_argument("--teacher", help="a run of the recipe transformer")
    given = parser.parse_args()
    logging.getLogger("rayem").setLevel(logging.ERROR)
    print(measure.machine(), flush=True)
    for name in given.sections or SECTIONS:
        with tempfile.TemporaryDirectory() as folder:
            SECTIONS[name](given, Path(folder))


if __name__ == "__main__":
    main()
