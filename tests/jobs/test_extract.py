import codecs
import csv
import io
import json
import re

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

import rayem
from rayem.cli.main import app
from rayem.core.errors import RayemError, UsageError
from rayem.extract.rows import Extraction
from rayem.jobs.bulk import cutting
from rayem.jobs.convert import convert
from rayem.jobs.status import status
from tests.archives import articles, content, extracted, ids, news, parse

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


def test_a_folder_has_the_rows_that_are_printed(trees, tmp_path):
    out, wanted = tmp_path / "out", ("--passages", 40, "--overlap", 20)
    extract(trees, *wanted, "--out", out, "--format", "parquet")
    assert pq.read_table(out).to_pylist() == extract(trees, *wanted)
    with pytest.raises(RayemError, match="--overwrite"):
        extract(trees, "--summary", 9, "--out", out)
    extract(trees, "--summary", 9, "--out", out, "--overwrite")
    assert [path.name for path in out.glob("part*")] == ["part-000000-000000.jsonl"]


@pytest.mark.parametrize("format", ["jsonl", "parquet"])
def test_rows_follow_a_parse_that_grows_and_not_one_that_starts_over(tmp_path, format):
    files, trees, out = tmp_path / "in", tmp_path / "trees", tmp_path / "out"
    options = {"format": format, "keep_columns": "odd", "shard_mb": 0.001}

    def nightly(name, rows, **more):
        articles(files / name, rows)
        parse(files, trees, **options, **more)
        extract(trees, "--main", "--format", format, "--out", out, "--workers", 0)
        return sorted(int(row["id"]) for row in extracted(out))

    articles(files / "b.jsonl", news([50]))
    assert nightly("a.jsonl", news([0])) == [0, 50]
    assert nightly("a.jsonl", news([0, 1])) == [0, 1, 50]  # The new tree is not its file's last.
    (files / "b.jsonl").write_bytes(
        (files / "b.jsonl").read_bytes() + content("", news(range(51, 99)))
    )
    assert nightly("a.jsonl", news(range(50))) == list(range(99))  # The first file of trees goes.
    assert nightly("c.jsonl", [news([99])[0] | {"odd": 0.5}]) == list(range(100))
    if format == "parquet":
        assert pq.read_table(out)["odd"].to_pylist()[-2:] == [0, 0.5]
    with pytest.raises(RayemError, match=r"has changed|has left"):
        nightly("a.jsonl", news(range(200, 250)), overwrite=True)
    assert len(extracted(out)) == 100


def test_the_trees_of_a_failed_parse_give_no_success(tmp_path):
    file, trees, out = tmp_path / "a.jsonl", tmp_path / "trees", tmp_path / "out"
    file.write_bytes(content("", news(range(3)))[:-9])
    with pytest.raises(RayemError, match="could not be read"):
        parse(file, trees)
    for command in (
        lambda: extract(trees, "--main"),
        lambda: extract(trees, "--main", "--out", out),
        lambda: convert(str(trees), "rs3", str(out)),
    ):
        with pytest.raises(RayemError, match="is unfinished"):
            command()
    assert not out.exists()
    extract(trees, "--main", "--out", out, "--allow-incomplete")
    assert len(extracted(out)) == 2
    parse(articles(file, news(range(3))), trees)
    extract(trees, "--main", "--out", out)
    assert len(extracted(out)) == 3


def test_a_damaged_file_of_trees_fails_the_job_until_its_parse_mends_it(tmp_path):
    file, trees, out = (
        articles(tmp_path / "a.jsonl", news(range(3))),
        tmp_path / "t",
        tmp_path / "o",
    )
    parse(file, trees)
    (trees / "trees-000000.jsonl").write_bytes(b"")
    with pytest.raises(RayemError, match="not what its job wrote"):
        extract(trees, "--main", "--out", out)
    assert not (out / "_SUCCESS").exists()
    parse(file, trees)
    extract(trees, "--main", "--out", out)
    assert len(extracted(out)) == 3


def test_an_output_inside_the_trees_leaves_them_as_they_were(tmp_path):
    file, trees = articles(tmp_path / "a.jsonl", news(range(3))), tmp_path / "trees"
    parse(file, trees)
    convert(str(trees), "rs3", str(trees / "rs3"))
    for _ in range(2):
        extract(trees, "--main", "--out", trees / "main")
    assert (ids(trees), ids(trees / "rs3"), len(extracted(trees / "main"))) == (
        [0, 1, 2],
        [0, 1, 2],
        3,
    )
    parse(file, tmp_path / "table", format="parquet")
    with pytest.raises(UsageError, match="as one table"):
        extract(tmp_path / "table", "--main", "--out", tmp_path / "table/main")
    with pytest.raises(RayemError, match="another command"):
        extract(trees, "--main", "--out", tmp_path / "table", "--overwrite")


@pytest.mark.parametrize("way", ["output", "in parts", "copied", "converted", "python"])
def test_kept_columns_keep_their_types(tmp_path, monkeypatch, way):
    kept = pa.table(
        {
            "time": pa.array([1_700_000_000_123_456_789, None], pa.timestamp("ns", "UTC")),
            "hash": pa.array([7, 2**64 - 1], pa.uint64()),
            "tags": pa.array([[("a", 1)], []], pa.map_(pa.string(), pa.int8())),
            "score": pa.array([0.5, None], pa.float32()),
            "empty": pa.array([None, None], pa.date32()),
        }
    )
    file, trees, out = tmp_path / "a.parquet", tmp_path / "trees", tmp_path / "out"
    pq.write_table(kept.append_column("text", [["Prices rose.", "Sales fell."]]), file)
    parse(file, trees, format="parquet", keep_columns=",".join(kept.column_names))
    if way == "python":
        found = Extraction(main=True).table(list(rayem.read_trees(trees)))
    else:
        if way == "converted":
            convert(str(trees), "parquet", str(trees := tmp_path / "converted"))
        elif way != "output":
            trees = trees / "trees-000000.parquet"
            monkeypatch.setattr(cutting, "GROUP_ROWS", 1 if way == "copied" else 2)
        extract(trees, "--main", "--format=parquet", "--shard-mb=1e-6", "--workers=0", "--out", out)
        found = pq.read_table(out)
    assert found.select(kept.column_names).equals(kept)


def test_a_language_without_relations_is_counted_and_fails_the_table(tmp_path, caplog):
    file, trees, out = tmp_path / "a.jsonl", tmp_path / "trees", tmp_path / "out"
    welsh = (
        "Dywedodd y gweinidog fod y bont yn ddiogel. Bydd y ffordd yn agor eto yr wythnos nesaf."
    )
    english = "The minister said that the bridge was safe. The road will open again next week."
    articles(file, [{"text": text} for text in (english, welsh, welsh)])
    told = r"2 trees have no relations \(cy 2\).* --model large"
    rayem.parse(file, trees, workers=0)
    assert re.search(told, caplog.text)
    for flags in ((), ("--out", out), ("--out", out)):
        with pytest.raises(RayemError, match=told):
            extract(trees, "--relations", "--relation", "attribution", *flags)
    assert status(out)["state"] == "some trees have no relations"
    with pytest.raises(RayemError, match="1 tree has no relations"):
        list(rayem.read_trees(trees))[1].relations_table()
    extract(trees, "--relations", "--relation", "attribution", "--out", out, "--allow-incomplete")
    assert (out / "_SUCCESS").exists() and {row["language"] for row in extracted(out)} == {"en"}
    assert len(extract(trees, "--main")) == 3


def test_offsets_fit_the_kept_text_of_a_column_with_html(tmp_path):
    html = "<p>The road shut <b>because</b> the river rose.</p><p>Roe said it would open.</p>"
    file = articles(tmp_path / "a.jsonl", [{"text": html}])
    parse(file, tmp_path / "trees", keep_columns="text")
    rows = extract(tmp_path / "trees", "--passages", 40)
    assert len(rows) == 2
    assert all(row["input_text"][row["start"] : row["end"]] == row["text"] for row in rows)


def test_in_csv_text_stays_text(tmp_path):
    kept = ["=1+1", " @SUM(A1)", "-x", "007", "1-2", 'a;=b,"c"\nd', "é\x1b", -3, [1], None]
    said = '"The wall will hold," Ann Roe said.'
    rows = [{"id": "a", "text": said, "=note": value} for value in kept]
    for k, row in enumerate(rows):
        rayem.load()(row).save(tmp_path / f"trees/{k}.jsonl")
    command = ["extract", str(tmp_path / "trees"), "--quotes", "--format", "csv"]
    printed = CliRunner().invoke(app, command, catch_exceptions=False).stdout_bytes
    extract(*command[1:], "--out", tmp_path / "out")
    [file] = (tmp_path / "out").glob("*.csv")
    assert file.read_bytes() == printed and printed.startswith(codecs.BOM_UTF8)
    found = list(csv.DictReader(io.StringIO(printed.decode("utf-8-sig"), newline="")))
    assert [row["'=note"] for row in found] == [
        "'=1+1", "' @SUM(A1)", "'-x", "'007", "'1-2", kept[5], "é\\x1b", "-3", "[1]", "",
    ]  # fmt: skip
    assert (found[0]["quote"], found[0]["parts"]) == ('"The wall will hold,"', "[[0, 21]]")

    file.write_bytes(coded := printed.replace(b'"id"', b'"my code","id"'))
    extract(*command[1:], "--out", tmp_path / "out")
    assert [each.read_bytes() for each in (tmp_path / "out/_edited").iterdir()] == [coded]
    assert file.read_bytes() == printed


def test_trees_without_confidence_do_not_drop_out_of_a_filter(tmp_path):
    (tmp_path / "a.brackets").write_text("(NS:span,cause (EDU It shut) (EDU as it flooded.))")
    with pytest.raises(RayemError, match="has no confidence"):
        extract(tmp_path, "--relations", "--min-confidence", 0.5)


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
