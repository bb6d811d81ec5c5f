import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from rayem.storage import s3
from rayem.storage.location import find, locate
from tests.servers import SECRET, free_port, rayem


@pytest.fixture(params=["disk", "bucket"])
def folder(request, tmp_path):
    return locate(tmp_path if request.param == "disk" else request.getfixturevalue("bucket"))


def test_files_are_written_listed_read_and_deleted(folder):
    names = sorted(["a b.txt", "a/é ü+%20?#.txt", "a.b/[1].txt", "中文"])
    for name in names:
        (folder / name).write(name.encode())
    assert [(e.name, locate(e.uri).read()) for e in folder.walk()] == [
        (n, n.encode()) for n in names
    ]
    assert not (folder / "a").exists()
    (folder / "a").clear()
    assert len(list(folder.walk())) == 3
    with pytest.raises(FileNotFoundError):
        (folder / "a/é ü+%20?#.txt").read()


def test_globs_and_bookkeeping(folder):
    for name in ("x.txt", "y.md", "d/x.txt", "d/e/x.txt", "_done/x.txt", ".x.txt", "[1].txt"):
        (folder / name).write(b"")

    def names(pattern):
        return [entry.name for entry in find(folder / pattern)]

    assert names("*.txt") == ["[1].txt", "x.txt"]
    assert names("**/x.txt") == ["d/e/x.txt", "d/x.txt", "x.txt"]
    assert names("d") == ["e/x.txt", "x.txt"]
    assert names("[1].txt") == ["[1].txt"]


def test_a_race_to_swap_has_one_winner(folder, store):
    if not store.minio and folder.uri.startswith("s3"):
        pytest.skip("moto's conditional writes are not atomic")
    file = folder / "claim"
    with ThreadPoolExecutor(8) as threads:
        for lap in range(3):
            before = file.read() if lap else None
            values = [f"{lap} {k}".encode() for k in range(8)]
            won = list(threads.map(file.swap, [before] * 8, values))
            assert sum(won) == 1
            assert file.read() == values[won.index(True)]


def test_a_listing_has_each_name_and_stamp_as_it_was_written(folder):
    names = [" a b+c.txt", "100%41.txt", "<é&>.txt"]
    stamps = [(folder / name).write_stamped(b"abc") for name in names]
    found = [(entry.name, entry.stamp, entry.size) for entry in folder.walk()]
    assert found == [(name, stamp, 3) for name, stamp in zip(names, stamps, strict=True)]


def test_a_listing_goes_past_a_thousand_keys_or_jumps_over_them(bucket):
    names = ["a", *(f"b/{k:04}" for k in range(1010)), "b0", "c/d"]
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda name: locate(f"{bucket}/{name}").write(b""), names))
    assert [entry.name for entry in find(bucket)] == names
    assert [entry.name for entry in locate(bucket).walk_without("b")] == ["a", "b0", "c/d"]


def test_a_large_object_is_streamed(bucket, monkeypatch):
    monkeypatch.setattr(s3, "BLOCK", 1000)
    data, file = os.urandom(10_500), locate(f"{bucket}/größe 1+1%20.bin")
    file.write(data)
    with file.open() as stream:
        assert stream.read(1500) == data[:1500]
        stream.seek(-8, os.SEEK_END)
        assert stream.read() == data[-8:]


@pytest.mark.parametrize(
    "name, env, message",
    [
        ("archive", {"AWS_SECRET_ACCESS_KEY": f"{SECRET}-2"}, "secret key is wrong"),
        ("archive", {"AWS_ACCESS_KEY_ID": "nobody"}, "does not know this access key"),
        ("archive", {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{free_port()}"}, "does not answer"),
        ("absent", {}, "no such bucket"),
    ],
)
def test_wrong_access_is_one_line(store, name, env, message, tmp_path):
    if not store.minio and "key" in message:
        pytest.skip("moto takes any key")
    log = rayem("prepare", f"s3://{name}/in", "--out", tmp_path, "--workers=2", env=env, status=1)
    [line] = log.splitlines()
    assert message in line
    assert SECRET not in line
