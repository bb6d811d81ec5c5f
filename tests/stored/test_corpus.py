"""A corpus that stored the rules' EDUs gets its text back, so that a model can cut it anew."""

import json
import tarfile
from dataclasses import replace
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import rayem
from rayem.core.table import SCHEMA, to_batch, with_edus
from rayem.legacy.corpus import upgraded


def unpacked(format, folder):
    with tarfile.open(Path(__file__).parent / f"articles-{format}.txz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.mark.parametrize("format", [1, 2, 3])
def test_an_upgraded_shard_still_gives_the_edus_that_it_stored(format, tmp_path):
    shards = list(unpacked(format, tmp_path).glob("*syntax/shard-*.parquet"))
    assert shards
    for stored in map(pq.read_table, shards):
        table = upgraded(stored)
        assert table.schema == SCHEMA
        assert with_edus(table, to_batch(table))["edus"].to_pylist() == stored["edus"].to_pylist()


def test_a_corpus_of_format_3_has_the_trees_of_its_text(tmp_path):
    root = unpacked(3, tmp_path / "stored")
    rayem.parse(root / "no-syntax", tmp_path / "out", model="en", workers=0)
    rows = map(json.loads, (root / "articles.jsonl").read_text().splitlines())
    found, expected = (
        [replace(tree, source="", columns={}) for tree in trees]
        for trees in (rayem.read_trees(tmp_path / "out"), rayem.load("en").parse_many(rows))
    )
    assert found == expected
