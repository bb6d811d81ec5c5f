"""Slips and changes that must cost no tree, and give no wrong one."""

import os
import time

import duckdb
import pandas
import pyarrow.parquet as pq
import pytest

import rayem
from rayem.core.errors import RayemError, UsageError
from rayem.jobs.convert import convert
from tests import servers
from tests.inputs.files import jsonl, parquet
from tests.tiny_jobs import trees

ROWS = [{"id": str(k), "text": f"Prices rose by {k}.", "country": "FR"} for k in range(12)]


@pytest.fixture
def parse(tmp_path):
    def run(data=None, name="in.jsonl", **options):
        if data is not None:
            (tmp_path / name).write_bytes(data)
        rayem.parse(tmp_path / name, tmp_path / "out", workers=0, **options)
        return tmp_path / "out"

    return run


@pytest.mark.parametrize("format", ["jsonl", "parquet", "rs3"])
def test_no_reader_goes_on_without_a_file_of_an_output(parse, tmp_path, format):
    out = parse(jsonl(ROWS), format=format, shard_mb=0.0002)
    sorted(out.glob(f"[!_]*.{format}"))[1].unlink()
    for where in (out, f"{out}/*.{format}"):
        with pytest.raises(RayemError, match="has lost"):
            convert(str(where), "dis", str(tmp_path / "dis"))


def test_no_reader_takes_a_shortened_shard(parse):
    [shard] = parse(jsonl(ROWS)).glob("trees-*")
    shard.write_bytes(shard.read_bytes().splitlines(keepends=True)[0])
    with pytest.raises(RayemError, match="not what its job wrote"):
        list(rayem.read_trees(shard.parent))


@pytest.mark.parametrize(
    "slip", [{"text_column": "story"}, {"where": "country=XX"}, {"input_format": "conllu"}]
)
def test_overwrite_removes_nothing_until_there_is_a_result(parse, slip):
    before = trees(out := parse(jsonl(ROWS)))
    with pytest.raises(RayemError, match="left as it is"):
        parse(overwrite=True, **slip)
    assert trees(out) == before and (out / "_SUCCESS").exists()


def test_a_file_that_keeps_its_size_and_time_is_still_seen_to_change(parse, tmp_path):
    parse(jsonl(ROWS))
    file, times = tmp_path / "in.jsonl", (tmp_path / "in.jsonl").stat()
    time.sleep(0.02)
    file.write_bytes(jsonl(ROWS).replace(b"rose", b"fell"))
    os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))
    with pytest.raises(RayemError, match="has changed"):
        parse()


@pytest.mark.parametrize("shard_mb", [1, 0.0002])
def test_a_file_that_is_being_written_is_finished_by_the_same_command(parse, tmp_path, shard_mb):
    with pytest.raises(RayemError, match="middle of line 6"):
        parse(jsonl(ROWS[:6])[:-9], shard_mb=shard_mb)
    assert not (tmp_path / "out/_SUCCESS").exists()
    for size in (8, 12):
        out = parse(jsonl(ROWS[:size]), shard_mb=shard_mb)
        assert [tree["id"] for tree in trees(out)] == [row["id"] for row in ROWS[:size]]


@pytest.mark.parametrize(
    "values, expected",
    [
        ([1, 2.5], [1.0, 2.5]),
        ([None, "a"], [None, "a"]),
        ([1, "a"], ["1", "a"]),
        ([2**60 + 1, 0.5], [str(2**60 + 1), "0.5"]),
        ([[], ["a"]], [[], ["a"]]),
    ],
)
def test_parquet_shards_share_one_schema(parse, values, expected):
    rows = [row | {"n": value} for row, value in zip(ROWS, values, strict=False)]
    options = {"format": "parquet", "keep_columns": "n", "shard_mb": 0.00001}
    out = parse(jsonl(rows), **options)
    files = sorted(out.glob("*.parquet"))
    assert len(files) == 2
    assert pq.read_table(out)["n"].to_pylist() == expected and len(pandas.read_parquet(out)) == 2
    assert [n for (n,) in duckdb.sql(f"select n from '{out}/*.parquet'").fetchall()] == expected
    stamps = [file.stat().st_mtime_ns for file in files]
    parse(**options)
    assert [file.stat().st_mtime_ns for file in files] == stamps


@pytest.mark.parametrize("option", [{"where": "contry=FR"}, {"keep_columns": "contry"}])
@pytest.mark.parametrize("name, write", [("in.jsonl", jsonl), ("in.parquet", parquet)])
def test_a_column_that_no_row_has_is_a_usage_error(parse, tmp_path, option, name, write):
    with pytest.raises(UsageError, match="Did you mean 'country'"):
        parse(write(ROWS), name, **option)
    assert not (tmp_path / "out").exists()


def test_a_column_that_only_the_last_row_has_is_kept(parse):
    out = parse(jsonl([*ROWS, ROWS[0] | {"rare": 1}]), keep_columns="rare")
    assert [tree["rare"] for tree in trees(out)] == [None] * 12 + [1]


@pytest.mark.slow
def test_every_rejection_is_named_when_trees_are_printed(tmp_path):
    (tmp_path / "in.jsonl").write_bytes(jsonl([ROWS[0], *[{"text": " "}] * 8]))
    told = servers.rayem("parse", tmp_path / "in.jsonl", "--max-rejected=1")
    assert all(f"in.jsonl:{line}:" in told for line in range(2, 10))
