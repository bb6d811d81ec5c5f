"""Files of short articles, and ways to disturb a job that reads them."""

import gzip
import io
import json
from contextlib import contextmanager, suppress
from functools import partial
from types import SimpleNamespace
from unittest.mock import patch

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rayem
from rayem.api import jobs
from rayem.extract.rows import Extraction
from rayem.storage.local import LocalLocation
from rayem.text.rules import Rules

parse = partial(rayem.parse, annotator="rules", baseline="RB_RB_RB", workers=0)


def news(numbers):
    return [{"id": k, "text": f"Mill {k} closed. Prices rose.", "odd": k % 2} for k in numbers]


def as_trees(rows):
    """Each row as a tree of one EDU."""
    return [{"id": row["id"], "edus": [{"text": row["text"]}], "spans": []} for row in rows]


def content(name, rows):
    if name.endswith(".parquet"):
        file = io.BytesIO()
        pq.write_table(pa.Table.from_pylist(rows), file, row_group_size=50)
        return file.getvalue()
    lines = "".join(json.dumps(row) + "\n" for row in rows).encode()
    return gzip.compress(lines) if name.endswith(".gz") else lines


def articles(file, rows):
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(content(file.name, rows))
    return file


def ids(out):
    return [int(tree.id) for tree in rayem.read_trees(out)]


def extracted(out):
    """The rows of an extraction, in order."""
    return [
        row
        for file in sorted(out.glob("part-??????-??????.*"))
        for row in (
            pq.read_table(file).to_pylist()
            if file.suffix == ".parquet"
            else map(json.loads, file.read_bytes().splitlines())
        )
    ]


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@contextmanager
def annotating(action=lambda texts: None):
    """Calls `action` whenever a shard is being annotated, and yields all the texts that were."""
    seen, tokenize = [], Rules.tokenize

    def spy(annotator, texts):
        action(texts)
        seen.extend(texts)
        return tokenize(annotator, texts)

    with patch.object(Rules, "tokenize", spy):
        yield seen


@contextmanager
def extracting(action=lambda texts: None):
    """The same for each tree whose rows are being made."""
    seen, rows = [], Extraction._rows

    def spy(wanted, tree):
        action([tree.edus[0].text])
        seen.append(tree.edus[0].text)
        return rows(wanted, tree)

    with patch.object(Extraction, "_rows", spy):
        yield seen


@contextmanager
def stopped_at(number, working=annotating):
    """The job inside gets a Ctrl-C when it comes to this article."""

    def stop(texts):
        if any(text.startswith(f"Mill {number} ") for text in texts):
            raise KeyboardInterrupt

    with working(stop), pytest.raises(KeyboardInterrupt):
        yield


@contextmanager
def killed_after(changes):
    """The job inside can write or delete only so many files. The list fills if it wanted more."""
    made, killed = [], []

    def limited(method):
        def call(file, *data):
            if not file.uri.endswith("_claim.json"):
                made.append(file)
                if len(made) > changes:
                    killed.append(file)
                    raise KeyboardInterrupt
            method(file, *data)

        return patch.object(LocalLocation, method.__name__, call)

    with suppress(KeyboardInterrupt), limited(LocalLocation.write), limited(LocalLocation.delete):
        yield killed


# Jobs of the one engine, each with a way to write its input, to watch it and to read its result.
JOBS = {
    "parse": SimpleNamespace(
        run=parse, content=content, write=articles, working=annotating, ids=ids, prefix="trees"
    ),
    "extract": SimpleNamespace(
        run=partial(jobs.extract, main=True, workers=0),
        content=lambda name, rows: content(name, as_trees(rows)),
        write=lambda file, rows: articles(file, as_trees(rows)),
        working=extracting,
        ids=lambda out: [int(row["id"]) for row in extracted(out)],
        prefix="part",
    ),
}
