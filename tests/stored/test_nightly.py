"""A nightly parse and extract that a release began go on growing."""

import io
import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import rayem
from rayem.storage.location import find, locate
from tests.stored.make import upload
from tests.stored.nightly import FORMATS, night, run

FIXTURES = sorted(path.stem for path in Path(__file__).parent.glob("nightly-*.txz"))


def rows(folder):
    found = []
    for entry in find(folder):
        data = locate(entry.uri).read()
        if entry.name.endswith(".parquet"):
            found += pq.read_table(io.BytesIO(data)).to_pylist()
        else:
            found += map(json.loads, data.splitlines())
    return found


@pytest.mark.parametrize("name", FIXTURES)
def test_the_next_night_adds_its_trees_and_rows(store, name):
    root = upload(name)
    trees = {entry for format in FORMATS for entry in find(f"{root}/trees-{format}")}
    before = {format: rows(f"{root}/rows-{format}") for format in FORMATS}
    with pytest.raises(rayem.RayemError, match="has left the input"):
        run("extract", f"{root}/trees-parquet", "--relations", "--out", f"{root}/rows-jsonl")
    assert rows(f"{root}/rows-jsonl") == before["jsonl"]

    night(root, 2)
    assert trees < {entry for format in FORMATS for entry in find(f"{root}/trees-{format}")}
    for format, earlier in before.items():
        grown = list(rayem.read_trees(f"{root}/trees-{format}"))
        expected = [row for tree in grown for row in tree.relations_table().to_pylist()]
        assert len(grown) == 6 and len(earlier) == 44
        assert rows(f"{root}/rows-{format}") == expected
        assert expected[: len(earlier)] == earlier
        assert locate(f"{root}/rows-{format}/_SUCCESS").exists()
