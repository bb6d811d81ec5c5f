"""No document is lost or doubled without a word, whatever happens to the input."""

import gzip
import itertools
import shutil
import zipfile
from unittest.mock import patch

import pytest

import rayem
from rayem import RayemError
from rayem.api import jobs
from rayem.options import InputOptions
from tests.archives import annotating, articles, content, ids, killed_after, news, parse, snapshot
from tests.tiny_jobs import rejected

SMALL, LARGE = 0.5, 0.001  # --shard-mb at which the test's files are small or large


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.mark.parametrize("shard_mb", [SMALL, LARGE])
@pytest.mark.parametrize("name", ["a.jsonl.gz", "a.parquet"])
def test_a_file_cut_short_fails_the_job_until_it_is_repaired(job, tmp_path, out, name, shard_mb):
    file, whole = tmp_path / "in" / name, job.content(name, news(range(300)))
    job.write(tmp_path / "in/b.jsonl", news(range(300, 500)))
    file.write_bytes(whole[: len(whole) * 2 // 3])
    for accept in (False, True, False):
        if accept:
            assert job.run(file.parent, out, allow_incomplete=True)["failed_files"] == 1
        else:
            with pytest.raises(RayemError, match=f"{name} could not be read to the end"):
                job.run(file.parent, out, shard_mb=shard_mb, max_rejected=1)
        assert (out / "_SUCCESS").exists() == accept
    kept = len(job.ids(out)) - 200
    # A compressed file of trees is unpacked whole.
    assert kept > 100 if (name, job.prefix) == ("a.jsonl.gz", "trees") else kept == 0
    assert [row["source"] for row in rejected(out)] == [str(file)]

    file.write_bytes(whole)
    with job.working() as seen:
        job.run(file.parent, out, shard_mb=shard_mb)
    assert (job.ids(out), rejected(out)) == (list(range(500)), [])
    assert shard_mb == SMALL or len(seen) < 300 - kept + 40


@pytest.mark.parametrize("format", ["jsonl", "rs3"])
def test_a_repair_replaces_garbled_rows_and_dedupe_follows(tmp_path, out, format):
    files, rows = tmp_path / "in", news(range(120))
    articles(files / "b.jsonl.gz", news(range(100, 200)))
    garbled = [*rows[:50], *news(range(1000, 1020)), *rows[50:80]]
    (files / "a.jsonl.gz").write_bytes(content("a.jsonl.gz", garbled)[:-3])
    options = {"shard_mb": LARGE, "dedupe": True, "format": format}
    with pytest.raises(RayemError, match=r"a\.jsonl\.gz could not be read"):
        parse(files, out, **options)
    articles(files / "a.jsonl.gz", rows)
    assert parse(files, out, **options)["skipped"] == 20
    assert sorted(ids(out)) == list(range(200))


@pytest.mark.parametrize("shard_mb", [SMALL, LARGE])
def test_a_damaged_member_of_an_archive_can_be_repaired(tmp_path, out, shard_mb):
    def pack(cut):
        with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
            archive.writestr("a.jsonl.gz", content(".gz", news(range(100)))[:cut])
            archive.writestr("b.jsonl", content("", news(range(100, 200))))
        return tmp_path / "a.zip"

    with pytest.raises(RayemError, match=r"a\.zip could not be read"):
        parse(pack(300), out, shard_mb=shard_mb)
    assert 0 < len(ids(out)) < 200
    parse(pack(None), out)
    assert ids(out) == list(range(200))


def test_a_small_file_may_be_repaired_into_a_large_one(tmp_path, out):
    files = articles(tmp_path / "in/b.jsonl", news([300])).parent
    (files / "a.jsonl.gz").write_bytes(gzip.compress(b"")[:5])
    with pytest.raises(RayemError, match="could not be read"):
        rayem.prepare(files, out, annotator="rules", workers=0, shard_mb=LARGE)
    with pytest.raises(RayemError, match="unfinished"):
        parse(out, tmp_path / "trees")
    articles(files / "a.jsonl.gz", news(range(300)))
    rayem.prepare(files, out, annotator="rules", workers=0, shard_mb=LARGE)
    parse(out, tmp_path / "trees")
    assert sorted(ids(tmp_path / "trees")) == list(range(301))
    assert len(list(out.glob("*.parquet"))) > 5


@pytest.mark.parametrize("shard_mb", [SMALL, LARGE])
def test_rows_appended_during_the_work_are_parsed_by_the_next_run(job, tmp_path, out, shard_mb):
    file, more = job.write(tmp_path / "a.jsonl", news(range(60))), [job.content("", news([60, 61]))]

    def append(texts):
        with file.open("ab") as stream:
            stream.write(more.pop() if more else b"")

    with job.working(append), pytest.raises(RayemError, match=r"a\.jsonl changed or vanished"):
        job.run(file, out, shard_mb=shard_mb)
    assert not (out / "_SUCCESS").exists()
    job.run(file, out, shard_mb=shard_mb)
    assert job.ids(out) == list(range(62))


@pytest.mark.parametrize("returns", [True, False])
def test_a_file_that_is_briefly_missing_is_not_rejected(job, tmp_path, out, returns):
    files = [job.write(tmp_path / f"in/{k}.jsonl", news([k])) for k in range(3)]
    away, one_file = tmp_path / "away", 0.0001 if job.prefix == "trees" else 0.00004

    def move(texts):
        if "Mill 0" in texts[0]:
            files[1].rename(away)
        elif returns and away.exists():
            away.rename(files[1])

    if not returns:
        with job.working(move), pytest.raises(RayemError, match=r"1\.jsonl changed or vanished"):
            job.run(tmp_path / "in", out, shard_mb=one_file, max_rejected=1)
        assert job.ids(out) == [0, 2]
        away.rename(files[1])
    with job.working(move):
        job.run(tmp_path / "in", out, shard_mb=one_file)
    assert job.ids(out) == [0, 1, 2]


@pytest.mark.parametrize("error", [MemoryError(), RuntimeError("CUDA out of memory.")])
def test_a_lack_of_memory_is_tried_again_and_rejects_nothing(job, tmp_path, out, error):
    file, faults = job.write(tmp_path / "a.jsonl", news([7])), [error] * 3

    def fail(texts):
        if faults:
            raise faults.pop()

    with job.working(fail):
        with pytest.raises(RayemError, match="memory or GPU failed"):
            job.run(file, out, max_rejected=1)
        assert job.run(file, out)["rejected"] == 0
    assert (job.ids(out), faults) == ([7], [])


@pytest.mark.parametrize("shard_mb", [SMALL, LARGE])
def test_a_renamed_or_deleted_input_is_refused_by_name(job, tmp_path, out, shard_mb, caplog):
    files = job.write(tmp_path / "in/a.jsonl", news(range(50))).parent
    job.write(files / "b.jsonl", news([50]))
    job.run(files, out, shard_mb=shard_mb)
    before = snapshot(out)
    for change in (
        lambda: (files / "a.jsonl").rename(files / "c.jsonl"),
        (files / "c.jsonl").unlink,
    ):
        change()
        with pytest.raises(RayemError, match=r"a\.jsonl has left the input"):
            job.run(files, out)
        assert snapshot(out) == before
    job.write(files / "d.jsonl", news([51]))
    job.run(files, out, allow_incomplete=True)
    assert (job.ids(out), "a.jsonl has left" in caplog.text) == (list(range(52)), True)


def test_a_link_to_nothing_fails_the_job_until_its_file_is_there(job, tmp_path, out):
    files = job.write(tmp_path / "in/a.jsonl", news([0])).parent
    (files / "b.jsonl").symlink_to(tmp_path / "b.jsonl")
    with pytest.raises(RayemError, match="a link to nothing"):
        job.run(files, out, max_rejected=1)
    job.write(tmp_path / "b.jsonl", news([1]))
    job.run(files, out)
    assert job.ids(out) == [0, 1]


def test_hidden_files_are_named_and_links_that_loop_are_passed_over(tmp_path, caplog):
    files = articles(tmp_path / "in/a.jsonl", news([0])).parent
    for name in ("_draft.txt", "_SUCCESS", ".DS_Store"):
        (files / name).write_text("A draft.")
    (files / "here").symlink_to(files)
    (files / "in").symlink_to("in")
    for _ in range(2):
        caplog.clear()
        assert parse(files, files / "trees")["documents"] == 1
        assert [line.partition(" ")[0] for line in caplog.messages if "left out" in line] == [
            str(files / "_draft.txt")
        ]
    caplog.clear()
    assert parse([files, files / "_draft.txt"], files / "trees")["documents"] == 2
    assert "left out" not in caplog.text


def test_a_deleted_tree_file_is_made_again_and_an_edited_one_stays(tmp_path, out):
    file = articles(tmp_path / "a.jsonl", news(range(3)))
    parse(file, out, format="rs3")
    tree = (out / "1.rs3").read_bytes()
    (out / "1.rs3").unlink()
    (out / "2.rs3").write_text("edited")
    parse(file, out, format="rs3")
    assert ((out / "1.rs3").read_bytes(), (out / "2.rs3").read_text()) == (tree, "edited")


def test_an_option_of_a_later_release_redoes_nothing(tmp_path, out):
    file, dump = articles(tmp_path / "a.jsonl", news(range(3))), InputOptions.model_dump

    def earlier(options, **arguments):
        return {k: v for k, v in dump(options, **arguments).items() if k != "title_column"}

    with patch.object(InputOptions, "model_dump", earlier):
        parse(file, out)
    with annotating() as seen:
        parse(file, out)
    assert seen == []
    with pytest.raises(RayemError, match="begun without --title-column"):
        parse(file, out, title_column="odd")


@pytest.mark.parametrize("shard_mb", [SMALL, LARGE])
@pytest.mark.parametrize("damage", [b"", b"{}", None])
def test_only_a_damaged_result_is_made_again(job, tmp_path, out, damage, shard_mb):
    job.run(job.write(tmp_path / "in/a.jsonl", news(range(60))).parent, out, shard_mb=shard_mb)
    job.write(tmp_path / "in/b.jsonl", news([60]))
    job.run(tmp_path / "in", out)
    first = min(out.glob(f"{job.prefix}-*"))
    sound, own = first.read_bytes(), first.with_suffix(".coded.xlsx")
    own.write_text("mine")
    first.unlink() if damage is None else first.write_bytes(damage)
    with job.working() as seen:
        job.run(tmp_path / "in", out)
    assert (first.read_bytes(), own.read_text()) == (sound, "mine")
    assert len(seen) == sound.count(b"\n") < 61


@pytest.mark.parametrize("shard_mb", [SMALL, LARGE])
def test_an_output_grows_with_its_input_and_refuses_any_other(job, tmp_path, out, shard_mb):
    files = job.write(tmp_path / "in/a.jsonl", news(range(50))).parent
    job.run(files, out, shard_mb=shard_mb)
    job.write(files / "b.jsonl", news([60, 61]))
    with job.working() as seen:
        job.run(files, out)
    assert len(seen) == 2
    job.write(files / "a.jsonl", news(range(60)))
    job.run(files, out)
    with pytest.raises(RayemError, match="which is not named"):
        job.run(job.write(tmp_path / "other.jsonl", news([99])), out)
    job.write(files / "a.jsonl", news(range(100, 160)))
    with pytest.raises(RayemError, match=r"a\.jsonl has changed"):
        job.run(files, out)
    assert job.ids(out) == list(range(62))


def test_the_documents_of_a_gone_file_outlast_the_growth_of_its_neighbour(job, tmp_path, out):
    files = job.write(tmp_path / "in/a.jsonl", news([0])).parent
    job.write(files / "b.jsonl", news([1]))
    job.run(files, out)
    (files / "a.jsonl").unlink()
    job.write(files / "b.jsonl", news([1, 2]))
    with pytest.raises(RayemError, match="Put it back"):
        job.run(files, out, allow_incomplete=True)
    assert job.ids(out) == [0, 1]


def test_a_job_that_is_killed_at_any_write_ends_with_each_document_once(job, tmp_path, out):
    files, options = tmp_path / "in", {"shard_mb": LARGE, "format": "parquet"}
    job.run(job.write(files / "a.jsonl", news(range(3))).parent, tmp_path / "before", **options)
    job.write(files / "a.jsonl", news(range(5)))
    job.write(files / "b.jsonl", news(range(5, 50)))
    for writes in itertools.count(1, 2):
        shutil.copytree(tmp_path / "before", out)
        with killed_after(writes) as killed:
            job.run(files, out, **options)
        job.run(files, out, **options)
        assert job.ids(out) == list(range(50)), writes
        shutil.rmtree(out)
        if not killed:
            break
    assert writes > 10


@pytest.mark.parametrize("format", ["jsonl", "rs3"])
def test_what_other_jobs_made_of_an_input_folder_is_no_input(tmp_path, format):
    files = articles(tmp_path / "in/a.jsonl", news(range(3))).parent
    parse(files, files / "first", format=format)
    jobs.extract(files / "first", files / "rows", main=True, workers=0)
    assert parse(files, files / "second")["documents"] == 3
