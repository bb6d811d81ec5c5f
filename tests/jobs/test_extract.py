import json

import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

import rayem
from rayem.cli.main import app
from rayem.core.errors import RayemError, UsageError

TEXT = "Rain fell all night. The river rose.\n\n## Roads\n\nThe bridge is shut. Buses go round."
ROW = {"id": "a", "title": "Flood", "text": TEXT, "url": "u\x1b", "start": "May"}


@pytest.fixture
def trees(tmp_path):
    parser = rayem.load(baseline="prior", annotator="rules", title_column="title")
    parser(ROW).save(tmp_path / "trees.jsonl")
    return tmp_path / "trees.jsonl"


def extract(*arguments):
    found = CliRunner().invoke(app, ["extract", *map(str, arguments)], catch_exceptions=False)
    return list(map(json.loads, found.stdout.splitlines()))


def test_passages_have_offsets_headings_and_kept_columns(trees):
    first, second = extract(trees, "--passages", 50)
    assert first["text"] == f"Flood\n\n{TEXT[first['start'] : first['end']]}"
    assert second == {
        "id": "a",
        "source": "text",
        "language": "en",
        "start": TEXT.index("##"),
        "end": len(TEXT),
        "text": TEXT[TEXT.index("##") :],
        "headings": ["Flood", "Roads"],
        "title": "Flood",
        "url": "u\x1b",
        "input_start": "May",
    }


def test_each_tree_gets_one_summary(trees):
    [row] = extract(trees, "--summary", 5)
    assert (row["text"], row["headings"]) == (TEXT[row["start"] : row["end"]], ["Flood"])
    assert row["text"] == "Rain fell all night."
    assert [row["text"] for row in extract(trees, "--summary", 1)] == [""]


def test_a_folder_is_written_and_only_our_own_files_are_replaced(trees, tmp_path, monkeypatch):
    monkeypatch.setattr("rayem.jobs.extract.ROWS_PER_FILE", 2)
    out, wanted = tmp_path / "out", ("--passages", 40, "--overlap", 20)
    extract(trees, *wanted, "--out", out, "--format", "parquet")
    assert pq.read_table(out).to_pylist() == extract(trees, *wanted)
    with pytest.raises(RayemError, match="--overwrite"):
        extract(trees, "--summary", 9, "--out", out)
    extract(trees, "--summary", 9, "--out", out, "--overwrite")
    assert [path.name for path in out.glob("part*")] == ["part-000000-000000.jsonl"]
    (out / "part-000007.jsonl").write_text("mine")
    with pytest.raises(RayemError, match="did not write"):
        extract(trees, "--summary", 9, "--out", out, "--overwrite")


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "--passages 9 --summary 9",
        "--summary 9 --overlap 1",
        "--passages 9 --overlap 9",
        "--summary 0",
        "--passages 9 --format parquet",
    ],
)
def test_wrong_usage(flags):
    with pytest.raises(UsageError):
        extract("unread", *flags.split())


def test_trees_without_text_are_refused(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"id": "a", "edus": [{"start": 0, "end": 4}], "spans": []}')
    with pytest.raises(RayemError, match="--no-text"):
        extract(tmp_path, "--passages", 9)
