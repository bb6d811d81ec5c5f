"""What jobs need of the readers to work on large files."""

import gzip
import io

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from rayem.core.errors import FailedFile, Rejection
from rayem.inputs.records import read_records
from rayem.options import InputOptions


def read(data, name, *first):
    return list(read_records(io.BytesIO(data), name, name, InputOptions(), *first))


def test_a_piece_of_jsonl_keeps_the_line_numbers_of_its_file():
    found = read(b'[{"text": "a"}]\n\n{"text": "b"}\n', "a.jsonl", 7)
    assert [item.source for item in found] == ["a.jsonl:7", "a.jsonl:9"]
    assert type(found[0]) is Rejection
    assert read(b"\n\n", "a.jsonl", 7) == []


@pytest.mark.parametrize("first", [1, 2, 100, 101, 170, 250, 251])
def test_parquet_is_read_from_any_row(first):
    file = io.BytesIO()
    pq.write_table(pa.table({"text": list(map(str, range(250)))}), file, row_group_size=100)
    whole = read(file.getvalue(), "a.parquet")
    assert read(file.getvalue(), "a.parquet", first) == whole[first - 1 :]


def test_only_a_file_of_many_documents_fails_as_a_whole():
    cut = gzip.compress(b'{"text": "a"}\n' * 9)[:-4]
    assert type(read(cut, "a.jsonl.gz")[-1]) is FailedFile
    assert type(read(b"PAR1", "a.parquet")[-1]) is FailedFile
    assert type(read(gzip.compress(b"Prose.")[:-4], "a.txt.gz")[-1]) is Rejection
    assert type(read(b"", "a.jsonl")[-1]) is Rejection
