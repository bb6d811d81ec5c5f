"""A large file gives the trees of a small one, while it is being read, and its job resumes."""

import io
import itertools
import os
import shutil
import sys
import threading
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rayem import RayemError
from rayem.api.jobs import cluster
from rayem.core.errors import Skipped
from rayem.jobs.bulk import cutting, given_edus, text_reader
from rayem.jobs.bulk.driver import run_shards
from rayem.jobs.bulk.text_reader import TextReader
from rayem.options import ClusterOptions, InputOptions, OutputOptions
from rayem.storage.location import locate
from tests.archives import annotating, articles, content, ids, killed_after, news, parse, stopped_at
from tests.faults import DiesOnce
from tests.servers import until
from tests.tiny_jobs import count, rejected, trees

NAMES = ["a.jsonl", "a.parquet", "a.jsonl.gz"]
ROWS = [
    b'{"text": "Prices rose."}',
    b'{"text": "\xc3\xa9 fell."}',
    b"",
    b" ",
    b"[{}]",
    b"{",
    b"\xff",
]
LONG = b'{"text": "%s"}' % (b"long " * 200)


@settings(max_examples=15)
@given(
    st.lists(st.tuples(st.sampled_from([*ROWS, LONG]), st.sampled_from([b"\n", b"\r\n", b"\r"]))),
    st.sampled_from([b"", b"\xef\xbb\xbf"]),
    st.sampled_from([b"", ROWS[0], LONG]),
    st.integers(1, 90),
)
def test_byte_ranges_give_what_the_whole_file_gives(tmp_path_factory, lines, mark, end, size):
    folder = tmp_path_factory.mktemp("ranges")
    (folder / "a.jsonl").write_bytes(mark + ROWS[0] + b"\n" + b"".join(map(b"".join, lines)) + end)
    found = []
    for out, shard_mb in ((folder / "whole", 1), (folder / "ranges", size / 1e6)):
        parse(folder / "a.jsonl", out, shard_mb=shard_mb, max_rejected=1, max_document_bytes=50)
        found.append((trees(out), rejected(out)))
    assert found[0] == found[1]


@pytest.mark.parametrize("name", NAMES)
def test_trees_come_before_the_file_is_read_and_a_stopped_job_resumes(tmp_path, name):
    file, out = articles(tmp_path / name, news(range(600))), tmp_path / "out"
    copies = []
    with annotating(lambda texts: copies.append(count(out, "_parts"))):
        with stopped_at(400):
            parse(file, out, shard_mb=0.0004)
        finished = len(ids(out))
        if name == "a.jsonl":
            os.utime(file, (1, 1))
        with annotating() as seen:
            parse(file, out)
    assert 380 < finished == 600 - len(seen)
    assert (max(copies) <= 32) if name.endswith(".gz") else (max(copies) == 0)
    assert copies[0] <= 16
    parse(file, tmp_path / "whole")
    assert (trees(out), count(out, "_parts")) == (trees(tmp_path / "whole"), 0)


@pytest.mark.parametrize("name", NAMES)
def test_only_a_lost_part_is_made_again_and_a_change_is_refused(job, tmp_path, name, monkeypatch):
    monkeypatch.setattr(cutting, "STEP_SECONDS", 0)  # every step ends after one record
    file, out = job.write(tmp_path / name, news(range(100))), tmp_path / "out"
    with stopped_at(70, job.working):
        job.run(file, out, shard_mb=0.0005)
    whole = file.read_bytes()
    job.write(file, news(range(1, 101)))
    with pytest.raises(RayemError, match=f"{name} has changed"):
        job.run(file, out)
    file.write_bytes(whole)
    job.run(file, out)
    os.utime(file, (1, 1))
    (out / f"{job.prefix}-000000-000002.jsonl").unlink()
    with job.working() as seen:
        job.run(file, out)
    assert (job.ids(out), 0 < len(seen) < 25) == (list(range(100)), True)
    job.write(file, news([*range(99), 100]))
    with pytest.raises(RayemError, match=f"{name} has changed"):
        job.run(file, out)


def test_a_file_may_grow_although_its_reader_has_changed(tmp_path, monkeypatch):
    file, out = articles(tmp_path / "a.jsonl.gz", news(range(60))), tmp_path / "out"
    parse(file, out, shard_mb=0.0005)
    file.write_bytes(file.read_bytes() + content(".gz", news([60])))
    monkeypatch.setattr(text_reader, "_MOSTLY_EMPTY", ())
    parse(file, out)
    assert ids(out) == list(range(61))


def test_parquet_with_a_huge_row_group_is_copied(tmp_path, monkeypatch):
    monkeypatch.setattr(cutting, "GROUP_ROWS", 49)
    file, out = articles(tmp_path / "a.parquet", news(range(100))), tmp_path / "out"
    copies = []
    with annotating(lambda texts: copies.append(count(out, "_parts"))):
        parse(file, out, shard_mb=0.0005)
    assert (ids(out), min(copies) > 0) == (list(range(100)), True)


def test_standard_input_gives_trees_while_its_writer_pauses(tmp_path, monkeypatch):
    out, (reading, writing) = tmp_path / "out", os.pipe()

    def write():
        with open(writing, "wb", buffering=0) as pipe:
            pipe.write(content("", news(range(100))))
            until(lambda: list(out.glob("trees-*")), seconds=30)
            pipe.write(content("", news(range(100, 150))))

    def piped(rows):
        monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=io.BytesIO(content("", rows))))
        with annotating() as seen:
            parse("-", out, input_format="jsonl")
        return len(seen)

    threading.Thread(target=write).start()
    with open(reading) as pipe:
        monkeypatch.setattr(sys, "stdin", pipe)
        parse("-", out, input_format="jsonl", shard_mb=0.0005)
    assert ids(out) == list(range(150))
    assert piped(news(range(150))) == 0
    for other in (range(1, 151), range(100), range(149), ()):
        with pytest.raises(RayemError, match="stdin has changed"):
            piped(news(other))
    assert 50 <= piped(news(range(200))) < 75
    assert (ids(out), count(out, "_parts")) == (list(range(200)), 0)


@pytest.mark.parametrize("shard_mb", [0.5, 0.0005])
def test_records_that_are_no_article_are_counted_by_kind(tmp_path, monkeypatch, caplog, shard_mb):
    read = text_reader.read_records

    def crawl(*arguments):
        for record in read(*arguments):
            yield from (Skipped("request"), record if int(record.id) % 4 else Skipped("image"))

    monkeypatch.setattr(text_reader, "read_records", crawl)
    file = articles(tmp_path / "a.jsonl.gz", news([*range(80), 1]))
    with caplog.at_level("INFO", "rayem"):
        found = parse(file, tmp_path / "out", shard_mb=shard_mb, dedupe=True)
    assert (found["documents"], found["skipped"], found["rejected"]) == (60, 102, 0)
    assert found["skipped_kinds"] == {"request": 81, "image": 20}
    assert "1 skipped on request, 101 skipped as no article (request 81, image 20)" in caplog.text


def test_interleaved_files_of_edus_are_read_twice_each(tmp_path, monkeypatch):
    file, reads, read = articles(tmp_path / "a.jsonl", news(range(60))), [], given_edus.read_edus
    for first in range(6):
        rows = [
            {"id": k, "edus": ["Mill", f"{k} closed. Prices rose."]} for k in range(first, 60, 6)
        ]
        articles(tmp_path / f"edus/{first}.jsonl", rows)
    monkeypatch.setattr(given_edus, "read_edus", lambda *given: reads.append(1) or read(*given))
    parse(file, tmp_path / "out", edus=tmp_path / "edus", shard_mb=0.001)
    assert [tree["edus"][1]["text"] for tree in trees(tmp_path / "out")] == [
        f"{k} closed. Prices rose." for k in range(60)
    ]
    assert len(reads) == 12


@pytest.mark.slow
@pytest.mark.parametrize("format", ["jsonl", "rs3"])
def test_a_repair_that_is_killed_at_any_write_ends_with_each_document_once(tmp_path, format):
    files, out = tmp_path / "in", tmp_path / "out"
    options = {"shard_mb": 0.0005, "dedupe": True, "format": format}
    articles(files / "b.jsonl.gz", news(range(30, 70)))
    (files / "a.jsonl.gz").write_bytes(content(".gz", news([*range(20), 99, *range(20, 25)]))[:-3])
    (files / "c.parquet").write_bytes(b"PAR1")
    with pytest.raises(RayemError, match="and 1 other file could not be read"):
        parse(files, out, **options)
    articles(files / "a.jsonl.gz", news(range(40)))
    articles(files / "c.parquet", news(range(65, 75)))
    shutil.copytree(out, tmp_path / "before")
    for writes in itertools.count(1, 5 if format == "jsonl" else 23):
        shutil.rmtree(out)
        shutil.copytree(tmp_path / "before", out)
        with killed_after(writes) as killed:
            parse(files, out, **options)
        parse(files, out, **options)
        assert sorted(ids(out)) == list(range(75)), writes
        if not killed:
            break
    assert writes > 20


@pytest.mark.slow
def test_on_ray_a_stream_stays_with_its_worker_and_outlives_it(tmp_path):
    for number, name in enumerate(["a.jsonl.gz", "b.jsonl.gz", "c.jsonl", "d.parquet"]):
        articles(tmp_path / "in" / name, news(range(100 * number, 100 * number + 100)))
    reader = TextReader.of(InputOptions(annotator="rules"), locate(tmp_path / "corpus"))
    with cluster(ClusterOptions(workers="2")) as executor:
        writing = OutputOptions(shard_mb=0.0004)
        run_shards(
            DiesOnce(reader, {}, reader.options),
            "corpus",
            [str(tmp_path / "in")],
            writing,
            executor,
        )
    parse(tmp_path / "corpus", tmp_path / "trees")
    assert ids(tmp_path / "trees") == list(range(400))
    opened = sorted(path.name[7] for path in tmp_path.glob("opened-*"))
    assert opened == list("aabcd")
