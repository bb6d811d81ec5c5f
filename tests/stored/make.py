"""Makes the fixture of a new format version: python -m tests.stored.make

It needs spaCy's en_core_web_sm. A released version's fixture is never made again. The jobs run in a
bucket, whose URIs are the same on every machine.
"""

import gzip
import io
import json
import os
import tarfile
import tempfile
from contextlib import contextmanager, suppress
from importlib.resources import files
from pathlib import Path
from unittest.mock import patch

import boto3
import pyarrow as pa
import pyarrow.parquet as pq

import rayem
from rayem.cli.main import app
from rayem.storage.location import locate
from rayem.storage.output import FORMAT
from tests.servers import Store

SMALL = {"hashed_width": 8, "edu_width": 8, "lstm_width": 4, "mlp_width": 6, "negatives": 4}
SMALL |= {"epochs": 2, "init_epochs": 1, "weight_decay": 0}
NEURAL = {"word_width": 8, "word_rows": 256, "head_width": 8, "epochs": 2, "batch_size": 8}
# The arguments of `train` for each run. Formats 1 and 2 also hold runs of `guided` (as "default")
# and of `parser-free`.
RUNS = {
    "paper": {"recipe": "paper", "settings": SMALL},
    "neural": {"teacher": "prior", "settings": NEURAL},
}
CORPORA = {"syntax": "jsonl", "no-syntax": "parquet"}  # with the format of their trees
SHARD_MB = 0.002
# The sample articles are tidy. These have the marks that the prior's other cues look for.
PUNCTUATED = [
    "Is the harbour safe?\n\nThe report (which nobody had read) names three faults: the wall "
    "leans; the pumps, which date from 1950, are failing; and the gates — if they close at all — "
    "leak. Why was nothing done? Money was short. The engineer put it this way:\n\n"
    '"We knew it, and we said so, but nobody listened. The board met twice. Then it went home." '
    "She has since resigned. (Her deputy left in May.) 40 boats are still moored there.",
    "What to do in a flood\n\nThe council gives this advice:\n\n1. Turn off the gas, and go "
    "upstairs.\n\n2. Call a neighbour (if you can reach one, and the line is free), then wait.\n\n"
    "Who pays for the damage? Insurers do, as courts have held [see the ruling of 2019], although "
    "many refuse. One owner said one thing: leave early. 12 people did not; they were rescued.",
    'A mayor answers\n\n"Will it reopen?" he asked, and he answered himself: "It will." To sell '
    "the mill, which he had promised to keep, and to close the school would be wrong (he said it "
    "twice); voters agree. Here is his plan: He borrows. He builds — or so he hopes — and he "
    "repays the loan when rents rise.\n\nIs that enough? No. Critics, he admits, want more.",
]


def commands(root):
    """Each job that is stored both finished and stopped: its call, and the file that stops it."""
    rules = {"annotator": "rules", "shard_mb": SHARD_MB}
    model = {"model": f"{root}/paper", "shard_mb": SHARD_MB}
    gold = {"gold": f"{root}/gold.jsonl", "dev_split": 6, "dev_gold": f"{root}/paper-syntax"}
    return {
        "run": {
            "job": "train",
            "arguments": {"inputs": f"{root}/syntax", "checkpoint_seconds": 0} | RUNS["neural"],
            "stop_at": "checkpoints/epoch-000001-step-000000003",
        },
        "gold-run": {
            "job": "train",
            "arguments": {"inputs": f"{root}/syntax", "checkpoint_seconds": 0}
            | RUNS["neural"]
            | gold,
            "stop_at": "checkpoints/epoch-000001-step-000000003",
        },
        "corpus": {
            "job": "prepare",
            "arguments": {"inputs": f"{root}/archive", "dedupe": True} | rules,
            "stop_at": "_done/000002-000001",
        },
        "trees": {
            "job": "parse",
            "arguments": {"inputs": f"{root}/archive", "baseline": "prior"} | rules,
            "stop_at": "_done/000001-000001",
        },
        "rs3": {
            "job": "parse",
            "arguments": {"inputs": f"{root}/syntax", "format": "rs3"} | model,
            "stop_at": "_done/000002",
        },
    }


def nightly(root):
    """Command lines that are run again whenever the inbox has new files, by their outputs."""
    inbox, trees, table = (f"{root}/nightly/{name}" for name in ("inbox", "trees", "table"))
    parquet = ["--format", "parquet"]
    lines = {
        "trees": ["parse", inbox, "--keep-columns", "outlet"],
        "table": ["parse", inbox, "--keep-columns", "outlet", *parquet],
        "relations": ["extract", trees, "--relations"],
        "main": ["extract", table, "--main", *parquet],
    }
    return {
        name: [*line, "--out", f"{root}/nightly/{name}", "--workers", "0"]
        for name, line in lines.items()
    }


def run_night(root, day, rows, lines):
    """Puts a day's articles into the inbox, and runs the nightly commands."""
    articles = "".join(json.dumps(row | {"outlet": f"paper {day}"}) + "\n" for row in rows)
    locate(f"{root}/nightly/inbox/day-{day}.jsonl").write(articles.encode())
    for line in lines.values():
        app(line, standalone_mode=False)


def write_archive(folder, rows):
    """The sample articles as small text files and as large files of each kind, with a repeat."""

    def lines(some):
        return "".join(json.dumps(row) + "\n" for row in some).encode()

    table = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows[22:32]), table, row_group_size=3)
    (folder / "a.jsonl").write(lines(rows[:12]))
    (folder / "b.jsonl.gz").write(gzip.compress(lines([*rows[12:22], rows[0]]), mtime=0))
    (folder / "c.parquet").write(table.getvalue())
    for row in rows[32:]:
        (folder / f"texts/{row['id']}.txt").write(row["text"].encode())


class Killed(BaseException):
    pass


@contextmanager
def killed_at(file):
    """Stops the job inside as it is about to write a file whose URI starts so."""
    write = type(file).write

    def write_or_stop(location, data):
        if location.uri.startswith(file.uri):
            raise Killed
        write(location, data)

    with suppress(Killed), patch.object(type(file), "write", write_or_stop):
        yield
        raise AssertionError(f"The job never came to {file}.")


def make(root):
    sample = files("rayem") / "sample"
    text = b"".join((sample / name).read_bytes() for name in ("train.jsonl", "dev.jsonl"))
    articles = locate(f"{root}/articles.jsonl")
    more = (json.dumps({"id": f"marks-{k}", "text": each}) for k, each in enumerate(PUNCTUATED))
    articles.write(text + "\n".join(more).encode())
    rows = list(map(json.loads, text.splitlines()))
    write_archive(locate(f"{root}/archive"), rows)
    spacy = {"annotator": "spacy", "annotator_model": "en_core_web_sm"}
    rayem.prepare(articles.uri, f"{root}/syntax", shard_mb=2 * SHARD_MB, workers=0, **spacy)
    rayem.prepare(articles.uri, f"{root}/no-syntax", annotator="rules", workers=0)
    for name, arguments in RUNS.items():
        run = f"{root}/{name}"
        rayem.train(f"{root}/syntax", run, workers=0, **arguments)
        for corpus, format in CORPORA.items():
            rayem.parse(f"{root}/{corpus}", f"{run}-{corpus}", model=run, format=format, workers=0)
    parsed = b"".join(file.read() for file in _files(f"{root}/paper-syntax", "trees-"))
    locate(f"{root}/gold.jsonl").write(b"".join(parsed.splitlines(keepends=True)[:20]))

    for day in (1, 2):
        run_night(root, day, rows[2 * day - 2 : 2 * day], nightly(root))
    for name, command in commands(root).items():
        job = getattr(rayem, command["job"])
        job(out=f"{root}/finished-{name}", workers=0, **command["arguments"])
        with killed_at(locate(f"{root}/stopped-{name}/{command['stop_at']}")):
            job(out=f"{root}/stopped-{name}", workers=0, **command["arguments"])
    stored = {"runs": RUNS, "stopped": commands(root), "nightly": nightly(root)}
    locate(f"{root}/commands.json").write_json(stored)


def _files(folder, prefix):
    return [locate(entry.uri) for entry in locate(folder).walk() if entry.name.startswith(prefix)]


def upload(name):
    """Puts a fixture back into the bucket where it was made, and returns its folder."""
    root = f"s3://archive/{name}"
    with tarfile.open(Path(__file__).parent / f"{name}.txz") as archive:
        for member in archive:
            (locate(root) / member.name).write(archive.extractfile(member).read())
    return root


def archive_of(name, fill):
    """Lets `fill` run its jobs in a bucket of its own, and packs what they stored as a fixture."""
    root = f"s3://archive/{name}"
    with tempfile.TemporaryDirectory() as folder:
        store = Store(folder)
        store.start()
        try:
            os.environ.update(store.env)
            boto3.client("s3").create_bucket(Bucket="archive")
            fill(root)
            with tarfile.open(Path(__file__).parent / f"{name}.txz", "x:xz", preset=9) as archive:
                for entry in locate(root).walk():
                    member = tarfile.TarInfo(entry.name)
                    member.size = entry.size
                    archive.addfile(member, io.BytesIO(locate(entry.uri).read()))
        finally:
            store.stop()


if __name__ == "__main__":
    archive_of(f"articles-{FORMAT}", make)
