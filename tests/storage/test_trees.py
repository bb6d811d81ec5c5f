import pytest

from rayem.core.errors import RayemError
from rayem.formats.trees import FORMATS
from rayem.storage import trees as storage
from rayem.storage.location import locate
from rayem.storage.trees import load_trees, tree_files
from tests.trees import tree

IDS = ["../x", "/abs", "_hidden", ".dot", "news/a", "a", "a.dis/b", "b.out", "", "語" * 150]


def save_trees(trees, folder, format):
    for name, data in tree_files(trees, format):
        (folder / name).write(data)


@pytest.mark.parametrize("format", FORMATS)
def test_every_id_stays_in_the_folder_and_comes_back(tmp_path, format, monkeypatch):
    monkeypatch.setattr(storage, "TREES_PER_FILE", 3)
    out = tmp_path / "deep" / "out"
    save_trees((tree("(NS a b)", id) for id in IDS), locate(out), format)
    assert sorted(found.id for found in load_trees(out)) == sorted(IDS)
    assert all(out in path.parents for path in tmp_path.rglob("*") if path.is_file())


def test_a_repeated_id_is_refused_only_where_it_names_a_file(tmp_path):
    twins = [tree("a"), tree("b")]
    save_trees(twins, locate(tmp_path), "jsonl")
    assert len(list(load_trees(tmp_path))) == 2
    with pytest.raises(RayemError, match="Two trees have the id 'a'"):
        save_trees(twins, locate(tmp_path), "dis")


def test_other_files_are_passed_over_unless_named(tmp_path):
    (tmp_path / "wsj_0600.out.dis").write_text("( Root (leaf 1) (text _!a_!) )")
    for name in "wsj_0600.out", "wsj_0600.out.edus", "_rejected.jsonl":
        (tmp_path / name).write_text("a")
    for where in tmp_path, tmp_path / "*", tmp_path / "wsj_0600.out.dis":
        assert [found.id for found in load_trees(where)] == ["wsj_0600"]
    with pytest.raises(RayemError, match="ends in one of"):
        list(load_trees(tmp_path / "wsj_0600.out"))
    with pytest.raises(RayemError, match="no trees are there"):
        list(load_trees(tmp_path / "missing"))


def test_unfinished_and_newer_outputs(tmp_path, caplog):
    save_trees([tree("a")], locate(tmp_path), "jsonl")
    (tmp_path / "_manifest.json").write_text('{"format": 1, "kind": "trees"}')
    assert len(list(load_trees(tmp_path))) == 1
    (tmp_path / "_SUCCESS").touch()
    list(load_trees(tmp_path))
    assert caplog.text.count("is unfinished") == 1
    (tmp_path / "_manifest.json").write_text('{"format": 99, "kind": "trees"}')
    with pytest.raises(RayemError, match="later rayem"):
        list(load_trees(tmp_path))
