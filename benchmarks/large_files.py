"""How soon a large JSONL file gives trees, the memory that it takes, and the requests to a bucket.

usage: python -m benchmarks.large_files [first|memory|document|requests]...
"""

import gzip
import json
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from unittest.mock import patch

from botocore.client import BaseClient

import rayem
from benchmarks import measure
from rayem.storage.location import find, locate
from tests.servers import Command, bucket_of_its_own

NAMES = ("a.jsonl", "a.jsonl.gz")
FLAGS = ("--annotator=rules", "--baseline=prior")


def megabyte(name: str) -> bytes:
    """Rows of five sample articles each. The first has `rare` set. Gzip members can be joined."""
    sample = (files("rayem") / "sample/train.jsonl").read_text().splitlines()
    texts, data = [json.loads(line)["text"] for line in sample] * 100, b""
    while len(data) < 1e6:
        row = {"text": "\n".join(texts.pop() for _ in range(5)), "rare": not data}
        data += json.dumps(row).encode() + b"\n"
    return gzip.compress(data) if name.endswith(".gz") else data


def archive(folder: str, name: str, megabytes: int) -> Path:
    with (file := Path(folder, name)).open("wb") as stream:
        stream.writelines([megabyte(name)] * megabytes)
    return file


def peak(*arguments: object) -> float:
    """The most megabytes that a `parse` without workers held."""
    with Command("parse", "--workers=0", *arguments) as job:
        while job.process.poll() is None:
            with suppress(OSError, IndexError):  # the process has just ended
                most = measure.peak_megabytes(job.process.pid)
            time.sleep(0.1)
        job.finish()
    return most


def first() -> None:
    for name in NAMES:
        with tempfile.TemporaryDirectory() as folder:
            file, out = archive(folder, name, 1000), Path(folder, "out")
            started = time.monotonic()
            with Command("parse", file, "--out", out, "--workers=2", *FLAGS) as job:
                job.until(lambda out=out: list(out.glob("trees-*")))
                print(f"{name}, 1 GB: the first trees after {time.monotonic() - started:.1f} s")


def memory() -> None:
    """Every row is read, and one in each megabyte is parsed, so that the job ends in a minute."""
    for name in NAMES:
        for megabytes in (100, 1000):
            with tempfile.TemporaryDirectory() as folder:
                flags = "--out", f"{folder}/out", "--where=rare=true", *FLAGS
                most = peak(archive(folder, name, megabytes), *flags)
                print(f"{name}, {megabytes:,} MB: at most {most:.0f} MB resident", flush=True)


def document() -> None:
    """One text of 24 MB, with the limits raised so that it is not refused."""
    rows = megabyte(NAMES[0]).splitlines() * 24
    limits = "--max-edus=1000000", "--max-chart-units=1000000"
    for name, flags in (("the prior", FLAGS), ("en", ())):
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "a.txt")
            file.write_text("\n".join(json.loads(row)["text"] for row in rows))
            most = peak(file, f"--out={folder}/out", "--format=parquet", *limits, *flags)
            print(f"One document of 24 MB, {name}: at most {most:.0f} MB resident", flush=True)


def requests() -> None:
    """The job runs in this process, so that the workers' requests are counted too."""
    counts: Counter[str] = Counter()
    call = BaseClient._make_api_call

    def counted(client: BaseClient, operation: str, parameters: dict) -> object:
        counts[operation] += 1
        return call(client, operation, parameters)

    with bucket_of_its_own():
        for name in NAMES:
            file = locate(f"s3://archive/{name}")
            file.write(megabyte(name) * 2)
            for run in ("job", "the same command again"):
                counts.clear()
                with patch.object(BaseClient, "_make_api_call", counted):
                    options = {"annotator": "rules", "baseline": "RB_RB_RB", "workers": 0}
                    rayem.parse(file.uri, f"{file}-trees", shard_mb=0.035, **options)
                made, shards = dict(sorted(counts.items())), len(list(find(f"{file}-trees")))
                print(f"{name}, {shards} shards, {run}: {made}", flush=True)


PARTS = {part.__name__: part for part in (first, memory, document, requests)}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
