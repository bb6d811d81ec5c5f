"""Folders as columns, --where, and the types of kept columns."""

import subprocess
import sys
from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rayem
from rayem.core.errors import RayemError, UsageError
from rayem.options import InputOptions
from tests.inputs.files import jsonl, parquet, read
from tests.tiny_jobs import trees

ROWS = [
    {"id": "a", "text": "A.", "n": 9, "at": datetime(2024, 4, 30, 23, 30, tzinfo=UTC)},
    {"id": "b", "text": "B.", "n": 10, "at": datetime(2024, 5, 1, 8, tzinfo=UTC)},
    {"id": "c", "text": "C.", "n": None, "at": None},
]
PLAIN = [row | {"at": row["at"] and row["at"].isoformat()} for row in ROWS]
CSV = "id,text,n,at\na,A.,9,2024-04-30 23:30\nb,B.,10,2024-05-01T08:00:00Z\nc,C.,,\n"


@pytest.mark.parametrize(
    "where, ids",
    [
        ("n>9", "b"),
        ("n <= 9.5", "a"),
        ("n!=9", "bc"),
        ("n=9;n=10;n<10", "a"),
        ("at<=2024-05-01", "ab"),
        ("at=2024-05-01", "b"),
        ("at>=2024-05", "b"),
        ("at<2025", "ab"),
        ("at>2024-05-01T01:00+02:00", "ab"),
        ("month>=5;desk=world news", "abc"),
        ("month>5", ""),
    ],
)
def test_where_means_the_same_in_every_format(where, ids):
    options = {"where": where.split(";")}
    for data, suffix in ((parquet(ROWS), "parquet"), (jsonl(PLAIN), "jsonl"), (CSV, "csv")):
        found = read(data, f"month=05/desk=world%20news/a.{suffix}", **options)
        assert "".join(r.id for r in found if r) == ids


def test_a_users_column_may_have_any_name(tmp_path):
    row = {
        "text": "The mill closed because the river rose in the night.",
        "$pending": 1,
        "$page": 2,
    }
    (tmp_path / "a.jsonl").write_bytes(jsonl([row]))
    options = {"keep_columns": "$pending,$page", "where": ["language=en"], "workers": 0}
    rayem.parse(tmp_path / "a.jsonl", tmp_path / "out", **options)
    assert [(tree["$pending"], tree["$page"]) for tree in trees(tmp_path / "out")] == [(1, 2)]


def test_what_cannot_be_compared_is_not_dropped_in_silence():
    [found] = read("text,at\nA.,01/02/2024\n", "a.csv", where=["at>2024-01-15"])
    assert "cannot compare 2024-01-15 with its at, '01/02/2024'" in found.reason
    with pytest.raises(UsageError, match="a date such as 2024-05-31"):
        InputOptions(where=["at>01/02/2024"])


def test_kept_columns_keep_their_types_through_a_corpus(tmp_path):
    columns = {
        "at": pa.array([ROWS[1]["at"], None], pa.timestamp("ms", "Europe/Berlin")),
        "day": pa.array([date(2024, 5, 1)] * 2),
        "price": pa.array([Decimal("1.50"), None], pa.decimal128(5, 2)),
        "count": pa.array([1, 2], pa.int16()),
        "note": pa.array([None, None], pa.string()),
        "hash": pa.array([b"\xff", b""]),
        "days": pa.array([[date(2024, 5, 1)], []]),
    }
    (folder := tmp_path / "lake/year=2024").mkdir(parents=True)
    pq.write_table(pa.table({"text": ["A.", "B."]} | columns), folder / "a.parquet")
    kept = ",".join([*columns, "year"])
    rayem.prepare(tmp_path / "lake", tmp_path / "corpus", annotator="rules", keep_columns=kept)
    for format in ("parquet", "jsonl"):
        rayem.parse(tmp_path / "corpus", tmp_path / format, format=format, baseline="prior")
    found = pq.read_table(tmp_path / "parquet")
    assert found.select(list(columns)).equals(pa.table(columns))
    first = trees(tmp_path / "jsonl")[0]
    assert (first["at"], first["count"], first["year"]) == ("2024-05-01T10:00:00+02:00", 1, "2024")


def test_nanoseconds_are_read_without_pandas(tmp_path):
    at = pa.array([1_700_000_000_123_456_789], pa.timestamp("ns"))
    pq.write_table(pa.table({"text": ["A."], "at": at}), tmp_path / "a.parquet")
    (tmp_path / "pandas.py").write_text("raise ImportError")
    program = f"""
import sys
sys.path.insert(0, {str(tmp_path)!r})
from rayem.inputs.records import read_records
from rayem.options import InputOptions
[found] = read_records(sys.stdin.buffer, "a.parquet", "a", InputOptions(keep_columns="at"))
print(found.columns["at"]["value"])
"""
    with (tmp_path / "a.parquet").open("rb") as file:
        printed = subprocess.check_output([sys.executable, "-c", program], stdin=file, text=True)
    assert printed == "2023-11-14T22:13:20.123456789\n"


@pytest.mark.parametrize(
    "log, kind",
    [
        ("_delta_log/0.json", "Delta"),
        (".hoodie/1.commit", "Hudi"),
        ("metadata/v1.metadata.json", "Iceberg"),
    ],
)
def test_a_table_whose_log_says_which_rows_count_is_refused(tmp_path, log, kind):
    table = tmp_path / "news"
    for name, data in ((log, b"{}"), ("data/year=2024/a.parquet", parquet(ROWS))):
        (table / name).parent.mkdir(parents=True)
        (table / name).write_bytes(data)
    for given in (table, table / "data/*/*.parquet", table / "data/year=2024/a.parquet"):
        with pytest.raises(RayemError, match=f"news is an? {kind} table"):
            rayem.prepare(given, tmp_path / "out", annotator="rules")


def test_a_file_that_links_lead_to_is_read_once_under_its_own_name(tmp_path):
    (folder := tmp_path / "in/may").mkdir(parents=True)
    (folder / "a.txt").write_text("The mill closed.")
    (folder / "b.txt").hardlink_to(folder / "a.txt")
    (tmp_path / "in/latest").symlink_to(folder)
    rayem.parse(tmp_path / "in", tmp_path / "out", annotator="rules", baseline="prior")
    assert [tree["id"] for tree in trees(tmp_path / "out")] == ["may/a"]
