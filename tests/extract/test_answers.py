"""Relations and main statements, and the job that extracts them."""

import json

import pyarrow.parquet as pq
import pytest

import rayem
from rayem.core.document import Edu
from rayem.extract.rows import Extraction
from rayem.jobs import extract as job
from rayem.jobs.executor import Executor
from rayem.storage.location import locate
from tests.inputs.files import jsonl
from tests.servers import ROOT

TEXT = "Mill shuts\r\n\r\nThe mill closed  because the\nriver rose.\tShe said\nthat it will open."


def test_a_rows_offsets_cut_exactly_its_text_out_of_the_input(tmp_path):
    (tmp_path / "a.txt").write_bytes(TEXT.encode())
    rayem.prepare(tmp_path / "a.txt", tmp_path / "corpus", annotator="rules")
    for name in ("a.txt", "corpus"):
        rayem.parse(tmp_path / name, tmp_path / f"{name}-trees")
        [tree] = rayem.read_trees(tmp_path / f"{name}-trees")
        rows = tree.relations_table().to_pylist()
        assert len(rows) == len(tree.edus) - 1 > 2
        for row, side in ((row, side) for row in rows for side in ("nucleus", "satellite")):
            assert TEXT[row[f"{side}_start"] : row[f"{side}_end"]] == row[side]


def test_relations_are_filtered_by_name_confidence_and_phrase():
    tree = rayem.Tree(
        "a", "", [Edu(text) for text in ("It shut", "as it flooded,", "and burned", "and fell.")],
        [(0, 4), (1, 4)], ["NS", "NNN"], [["span", "causal"], ["joint"] * 3],
        fine_relations=[["span", "causal-cause"], ["joint-list"] * 3], confidence=[0.9, 0.4],
    )  # fmt: skip

    def satellites(*names, **filters):
        return tree.relations_table(*names, **filters)["satellite"].to_pylist()

    cause = ["as it flooded, and burned and fell."]
    assert (
        satellites("causal")
        == satellites("Causal-cause")
        == satellites(min_confidence=0.5)
        == cause
    )
    assert satellites("joint") == ["and burned", "and fell."]
    assert satellites("joint", contains="IT  flooded") == ["and burned"]
    assert satellites("causal-result") == []


def test_the_main_statement_is_a_whole_sentence_and_no_headline_caption_or_dateline():
    texts = [
        "Mill shuts",
        "The mill in May. Photo: Ann Roe",
        "LEEDS (AP) —",
        "The mill closed",
        "as it flooded.",
    ]
    tree = rayem.Tree(
        "a", "", list(map(Edu, texts)), [(k, 5) for k in range(4)], ["NS"] * 4,
        sentences=[0, 1, 2, 3], paragraphs=[0, 1, 2],
    )  # fmt: skip
    assert tree.main_statement() == "The mill closed as it flooded."


def test_confidence_is_null_for_a_model_without_probabilities():
    assert all(0 < each < 1 for each in rayem.load().parse(TEXT).confidence)
    assert rayem.load(baseline="prior", annotator="rules").parse(TEXT).confidence is None


@pytest.mark.parametrize("format", ["jsonl", "parquet"])
def test_an_extraction_resumes_and_grows_with_its_trees(tmp_path, monkeypatch, format):
    monkeypatch.setattr(job, "SHARD_BYTES", 1000)
    rows = list(map(json.loads, (ROOT / "rayem/sample/dev.jsonl").read_text().splitlines()))
    (tmp_path / "in").mkdir()

    def extract(out):
        wanted, folder = Extraction(main=True), locate(tmp_path / out)
        return job.extract(str(tmp_path / "trees"), wanted, folder, format, False, Executor())

    for day, number in enumerate([1, 0.5]):
        lines = jsonl(row | {"n": number} for row in rows[3 * day : 3 * day + 3])
        (tmp_path / f"in/{day}.jsonl").write_bytes(lines)
        rayem.parse(
            tmp_path / "in", tmp_path / "trees", keep_columns="n", shard_mb=0.001, workers=0
        )
        assert extract("grown") == 3 * (day + 1)
    first, *_, last = sorted((tmp_path / "grown").glob("part-*"))
    stamp = first.stat().st_mtime_ns
    last.unlink()
    assert extract("grown") == extract("fresh") == 6 and first.stat().st_mtime_ns == stamp
    grown, fresh = (
        {f.name: f.read_bytes() for f in (tmp_path / o).glob("part-*")} for o in ("grown", "fresh")
    )
    assert grown == fresh
    if format == "parquet":
        assert pq.read_table(tmp_path / "grown")["n"].to_pylist() == [1] * 3 + [0.5] * 3
