import datetime
import gzip
import io
import json
import random
from dataclasses import asdict

import pyarrow as pa
import pytest

from rayem.core.cells import plain
from rayem.core.document import Record
from rayem.core.errors import BadDocumentError, Rejection, UsageError
from rayem.inputs.records import read_edus, read_records
from rayem.inputs.table import document_id, siblings
from rayem.options import InputOptions
from rayem.text.preparer import Preparer
from tests.inputs.files import parquet, read

ROWS = [{"id": "a", "text": 'It rained, "hard".\nWe left.'}, {"id": "b", "text": "Größe; 好"}]
JSONL = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
CSV = 'id,text\na,"It rained, ""hard"".\nWe left."\nb,"Größe; 好"\n'


def pairs(records):
    return [
        {"id": r.id, "text": r.text.replace("\r\n", "\n").replace(" \n", "\n")} for r in records
    ]


def zstd(data):
    return pa.compress(data, "zstd", asbytes=True)


def test_zstd_with_the_largest_window():
    """A frame as `zstd --long=31` starts it, with one block that is stored as it is."""
    data = JSONL.encode()
    frame = b"\x28\xb5\x2f\xfd\x00\xa8" + (len(data) << 3 | 1).to_bytes(3, "little") + data
    assert [record.text for record in read(frame, "a.jsonl.zst")] == [row["text"] for row in ROWS]


@pytest.mark.parametrize(("suffix", "pack"), [("", bytes), (".gz", gzip.compress), (".ZST", zstd)])
def test_formats_plain_and_packed(suffix, pack):
    assert pairs(read(pack(JSONL.encode()), "in.jsonl" + suffix)) == ROWS
    assert pairs(read(pack(CSV.encode()), "in.csv" + suffix)) == ROWS
    assert pairs(read(pack(b"Hi."), "x/a.1.txt" + suffix)) == [{"id": "x/a.1", "text": "Hi."}]


@pytest.mark.parametrize(("name", "clean"), [("in.jsonl", JSONL), ("in.csv", CSV)])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", " \n"),
        lambda text: "\n" + text + "\n \n",
        lambda text: text.rstrip(),
        lambda text: text.replace("text", "Text").replace("id", "ID"),
    ],
)
def test_files_as_people_save_them(name, clean, save):
    assert pairs(read(save(clean), name)) == ROWS


@pytest.mark.parametrize("delimiter", [";", "\t", "|", ", "])
@pytest.mark.parametrize("above", ["", "sep=;\n", "Articles of May\n\n"])
def test_csv_separators_and_lines_above_the_header(delimiter, above):
    text = CSV.replace("id,", "id" + delimiter).replace(',"', delimiter + '"')
    assert pairs(read(above + text, "in.csv")) == ROWS


def test_broken_csv_rows():
    found = read('id,text\na,one, two\nb,fine\nc\nd,"open\ne,swallowed\n', "in.csv")
    assert [r.source for r in found] == ["in.csv:2", "in.csv:3", "in.csv:4", "in.csv"]
    assert "3 cells under a header of 2" in found[0].reason
    assert found[1].text == "fine"
    assert "null" in found[2].reason
    assert "lines 5 to 6" in found[3].reason


def test_broken_jsonl_lines_cost_only_themselves():
    lines = [b'{"text": "a"', b'{"id": "n", "text": null}', b"[1]", b'{"text": "\xfc"}']
    lines += [b'{"body": "a"}', b'{"text": 5}', b"[" * 100_000]
    *bad, numbered, unnamed = read(
        b"\n".join([*lines, b'{"id": 7, "text": "a"}', b'{"text": "b"}']), "in.jsonl"
    )
    causes = ["broken JSON", "null", "not a JSON object", "line 4 has the byte 0xfc"]
    causes += ["(found: 'body'). Name the right one with --text-column", "int", "too deep"]
    for number, (rejection, cause) in enumerate(zip(bad, causes, strict=True), 1):
        assert rejection.source == f"in.jsonl:{number}"
        assert cause in rejection.reason
    assert (bad[1].id, numbered.id, unnamed.id) == ("n", "7", "in.jsonl:9")


def test_columns_are_chosen_filtered_and_kept():
    day = datetime.date(2024, 5, 1)
    rows = [
        {"key": 1, "body": "Hi.", "head": "T", "lang": "en", "day": day, "source": "wire"},
        {"key": 2, "body": None, "head": None, "lang": "de", "day": day, "source": None},
    ]
    columns = {"text_column": "body", "id_column": "key", "title_column": "head"}
    options = columns | {"where": ("lang=en", "lang=fr"), "keep_columns": "day, source:outlet"}
    first, second = read(parquet(rows), "in.parquet", **options)
    assert second is None
    kept = {"day": first.columns["day"], "outlet": "wire"}
    assert plain(kept["day"]) == "2024-05-01"
    assert first == Record("1", "in.parquet:1", "Hi.", title="T", columns=kept)
    assert Record(**json.loads(json.dumps(asdict(first)))) == first


@pytest.mark.parametrize("option", ["text_column", "id_column", "title_column", "keep_columns"])
def test_a_wrong_column_is_named(option):
    for data, name in ((CSV, "in.csv"), (parquet(ROWS), "in.parquet")):
        (rejection,) = read(data, name, **{option: "nope"})
        assert "no column 'nope' (found: 'id', 'text')" in rejection.reason
        assert "--" + option.replace("_", "-") in rejection.reason


@pytest.mark.parametrize("bad", [{"where": ("en",)}, {"encoding": "x"}])
def test_options_that_cannot_work(bad):
    with pytest.raises(UsageError, match="--" + next(iter(bad)).replace("_", "-")):
        InputOptions(**bad)


def test_encodings():
    assert read("Größe".encode("utf-16"), "a")[0].text == "Größe"  # as Notepad saves "Unicode"
    for encoding in ("cp1252", "utf-16-le"):
        data = "Size\nGröße".encode(encoding)
        assert "--encoding" in read(data, "a")[0].reason
        assert read(data, "a", encoding=encoding)[0].text == "Size\nGröße"
    assert read("\ufeffa\r\nb", "a")[0].text == "a\r\nb"
    assert read(CSV.encode("utf-16"), "a.csv", encoding="utf-16")[1].text == "Größe; 好"
    assert "binary" in read(b"\x89PNG\r\n\x1a\n\0\0", "a.png")[0].reason


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.conllu", "a.parquet", "a.dis", "a.zst"])
@pytest.mark.parametrize("data", [b"", b"\x00\xff junk"])
def test_empty_files_and_junk_are_rejected(name, data):
    (found,) = read(data, name)
    assert isinstance(found, Rejection) or found.text == ""


@pytest.mark.parametrize(("suffix", "pack"), [(".gz", gzip.compress), (".zst", zstd)])
def test_a_file_that_breaks_half_way_keeps_its_first_part(suffix, pack):
    rng = random.Random(0)
    data = pack(
        "".join(f'{{"text": "{rng.randbytes(500).hex()}"}}\n' for _ in range(4000)).encode()
    )
    *good, last = read(data[: len(data) * 3 // 4], "in.jsonl" + suffix)
    assert len(good) > 1000 and all(isinstance(record, Record) for record in good)
    assert last.reason.startswith(f"damaged after {good[-1].source}")


@pytest.mark.parametrize("name", ["a.txt", "a.jsonl.gz", "a.csv.zst", "a.parquet"])
def test_a_failing_disk_is_not_the_files_fault(name):
    class Failing(io.BytesIO):
        def read(self, size=-1):
            raise ConnectionResetError("gone")

    with pytest.raises(ConnectionResetError):
        list(read_records(Failing(b"x" * 99), name, name, InputOptions()))


def test_a_pipe_is_read_as_far_as_needed():
    class Endless:
        def seekable(self):
            return False

        def read(self, size):
            return b'{"text": "abc"}\n' * (size // 16)

    rows = read_records(Endless(), "-", "-", InputOptions(input_format="jsonl"))
    assert next(rows).text == "abc"
    as_text = InputOptions(input_format="text", max_document_bytes=10**6)
    (text,) = read_records(Endless(), "-", "-", as_text)
    assert (text.id, "--max-document-bytes" in text.reason) == ("stdin", True)


def test_size_limits():
    data = b'{"text": "' + b"a" * 10**7 + b'"}\n{"text": "b"}\n'
    for name, stored in (("a.jsonl", data), ("a.jsonl.gz", gzip.compress(data))):
        large, small = read(stored, name, max_document_bytes=1000)
        assert "--max-document-bytes" in large.reason
        assert (small.source, small.text) == (f"{name}:2", "b")
    (bomb,) = read(stored, name, max_document_bytes=1000, max_unpacked_bytes=10**6)
    assert "--max-unpacked-bytes" in bomb.reason


def test_ids_and_siblings():
    names = ["wsj_0600.out", "wsj_0600.out.dis", "wsj_0600.out.edus"]
    assert set(map(document_id, names)) == {"wsj_0600"}
    assert siblings(names) == [("wsj_0600.out", "wsj_0600.out.dis")]
    assert siblings(names[1:]) == [("wsj_0600.out.dis", None)]
    assert siblings(["a.md", "a.txt"]) == [("a.txt", None), ("a.md", None)]
    assert siblings(["a.conllu", "a.tok"]) == [("a.conllu", None)]
    assert siblings(["TRAINING/wsj_0600.out.rst/1.lisp.name"]) == []


def test_rst_dts_three_files_give_one_document():
    edus = ["The mill closed", "because rain fell.", "It will reopen.", "Nobody (yet) knows when."]
    files = {
        "w.out": "{} {} \n{} \n\n{} \n".format(*edus),
        "w.out.edus": "".join(f"   {edu}\n" for edu in edus),
        "w.out.dis": f"""( Root (span 1 4)
  ( Nucleus (span 1 2) (rel2par span)
    ( Nucleus (leaf 1) (rel2par span) (text _!{edus[0]}_!) )
    ( Satellite (leaf 2) (rel2par reason) (text _!{edus[1]}_!) )
  )
  ( Satellite (span 3 4) (rel2par elaboration-additional)
    ( Nucleus (leaf 3) (rel2par span) (text _!{edus[2]}<P>_!) )//TT_ERR
    ( Satellite (leaf 4) (rel2par comment) (text _!{edus[3]}_!) )
  )
)""",
    }
    records = [read(text, name)[0] for name, text in files.items()]
    stream = io.BytesIO(files["w.out.dis"].encode())
    ((_, records[0].edus),) = read_edus(stream, "w.out.dis", "", InputOptions())
    docs = Preparer(InputOptions(annotator="rules"))(records)
    for doc in docs:
        assert (doc.id, [edu.text for edu in doc.edus], doc.sentences) == ("w", edus, [0, 2, 3])
    assert [doc.paragraphs for doc in docs] == [[0, 3], [0], [0, 3]]


def test_edus_from_jsonl():
    def edus(line):
        return list(read_edus(io.BytesIO(line), "e.jsonl", "e.jsonl", InputOptions()))

    assert edus(b'{"id": "a", "edus": [{"text": "x"}, "y"]}') == [("a", ["x", "y"])]
    with pytest.raises(BadDocumentError, match=r"e\.jsonl:1 marks no EDUs"):
        edus(b'{"text": "x"}')
