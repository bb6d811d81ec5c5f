"""No document is lost or doubled without a word, whatever happens to the input."""

import gzip
import zipfile
from unittest.mock import patch

import pytest

import rayem
from rayem import RayemError
from rayem.options import InputOptions
from tests.archives import annotating, articles, content, ids, news, parse, snapshot
from tests.tiny_jobs import rejected

SMALL, LARGE = 0.5, 0.001  # --shard-mb at which the test's files are small or large


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.mark.parametrize("shard_mb", [SMALL, LARGE])
@pytest.mark.parametrize("name", ["a.jsonl.gz", "a.parquet"])
def test_a_file_cut_short_fails_the_job_until_it_is_repaired(tmp_path, out, name, shard_mb):
    file, whole = tmp_path / "in" / name, content(name, news(range(300)))
    articles(tmp_path / "in/b.jsonl", news(range(300, 500)))
    file.write_bytes(whole[: len(whole) * 2 // 3])
    for accept in (False, True, False):
        if accept:
            assert parse(file.parent, out, allow_incomplete=True)["failed_files"] == 1
        else:
            with pytest.raises(RayemError, match=f"{name} could not be read to the end"):
                parse(file.parent, out, shard_mb=shard_mb, max_rejected=1)
        assert (out / "_SUCCESS").exists() == accept
    kept = len(ids(out)) - 200
    assert kept > 100 if name.endswith(".gz") else kept == 0
    assert [row["source"] for row in rejected(out)] == [str(file)]

    file.write_bytes(whole)
    with annotating() as seen:
        parse(file.parent, out, shard_mb=shard_mb)
    assert (ids(out), rejected(out)) == (list(range(500)), [])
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
def test_rows_appended_during_the_work_are_parsed_by_the_next_run(tmp_path, out, shard_mb):
    file, more = articles(tmp_path / "a.jsonl", news(range(60))), [content("", news([60, 61]))]

    def append(texts):
        with file.open("ab") as stream:
            stream.write(more.pop() if more else b"")

    with annotating(append), pytest.raises(RayemError, match=r"a\.jsonl changed or vanished"):
        parse(file, out, shard_mb=shard_mb)
    assert not (out / "_SUCCESS").exists()
    parse(file, out, shard_mb=shard_mb)
    assert ids(out) == list(range(62))


@pytest.mark.parametrize("returns", [True, False])
def test_a_file_that_is_briefly_missing_is_not_rejected(tmp_path, out, returns):
    files = [articles(tmp_path / f"in/{k}.jsonl", news([k])) for k in range(3)]
    away = tmp_path / "away"

    def move(texts):
        if "Mill 0" in texts[0]:
            files[1].rename(away)
        elif returns and away.exists():
            away.rename(files[1])

    if not returns:
        with annotating(move), pytest.raises(RayemError, match=r"1\.jsonl changed or vanished"):
            parse(tmp_path / "in", out, shard_mb=0.0001, max_rejected=1)
        assert ids(out) == [0, 2]
        away.rename(files[1])
    with annotating(move):
        parse(tmp_path / "in", out, shard_mb=0.0001)
    assert ids(out) == [0, 1, 2]


@pytest.mark.parametrize("error", [MemoryError(), RuntimeError("CUDA out of memory.")])
def test_a_lack_of_memory_is_tried_again_and_rejects_nothing(tmp_path, out, error):
    file, faults = articles(tmp_path / "a.jsonl", news([7])), [error] * 3

    def fail(texts):
        if faults:
            raise faults.pop()

    with annotating(fail):
        with pytest.raises(RayemError, match="memory or GPU failed"):
            parse(file, out, max_rejected=1)
        assert parse(file, out)["rejected"] == 0
    assert (ids(out), faults) == ([7], [])


@pytest.mark.parametrize("shard_mb", [SMALL, LARGE])
def test_a_renamed_or_deleted_input_is_refused_by_name(tmp_path, out, shard_mb, caplog):
    files = articles(tmp_path / "in/a.jsonl", news(range(50))).parent
    articles(files / "b.jsonl", news([50]))
    parse(files, out, shard_mb=shard_mb)
    before = snapshot(out)
    for change in (
        lambda: (files / "a.jsonl").rename(files / "c.jsonl"),
        (files / "c.jsonl").unlink,
    ):
        change()
        with pytest.raises(RayemError, match=r"a\.jsonl has left the input"):
            parse(files, out)
        assert snapshot(out) == before
    articles(files / "d.jsonl", news([51]))
    parse(files, out, allow_incomplete=True)
    assert (ids(out), "a.jsonl has left" in caplog.text) == (list(range(52)), True)


def test_a_link_to_nothing_fails_the_job_until_its_file_is_there(tmp_path, out):
    files = articles(tmp_path / "in/a.jsonl", news([0])).parent
    (files / "b.jsonl").symlink_to(tmp_path / "b.jsonl")
    with pytest.raises(RayemError, match="a link to nothing"):
        parse(files, out, max_rejected=1)
    articles(tmp_path / "b.jsonl", news([1]))
    parse(files, out)
    assert ids(out) == [0, 1]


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
