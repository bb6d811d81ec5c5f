import json

import pytest

from rayem.core.errors import RayemError
from rayem.formats.trees import FORMATS
from rayem.jobs.convert import convert
from rayem.jobs.evaluate import evaluate
from rayem.jobs.view import view
from rayem.storage.location import locate
from rayem.storage.output import read_manifest
from rayem.storage.trees import load_trees
from tests.trees import SAMPLE

TREES = str(SAMPLE / "dev-trees.jsonl")


def facts(where):
    return {t.id: ([e.text for e in t.edus], t.spans, t.nuclearity) for t in load_trees(where)}


def test_through_every_format(tmp_path):
    where = TREES
    for format in FORMATS:
        assert convert(where, format, where := str(tmp_path / format)) == 10
    assert facts(where) == facts(TREES)
    assert (tmp_path / "dis" / "_SUCCESS").exists()
    assert read_manifest(locate(where))["kind"] == "conversion"


def test_nothing_is_replaced_unasked(tmp_path):
    out = str(tmp_path)
    convert(TREES, "dis", out)
    for trees, overwrite, message in [
        (TREES, False, "--overwrite"),
        (out, True, "holds the trees to be read"),
        (f"{out}-missing", True, "no trees are there"),
    ]:
        with pytest.raises(RayemError, match=message):
            convert(trees, "rs3", out, overwrite=overwrite)
        assert len(list(tmp_path.glob("*.dis"))) == 10
    convert(TREES, "rs3", out, overwrite=True)
    assert {path.suffix for path in tmp_path.glob("[!_]*")} == {".rs3"}
    (tmp_path / "mine.jsonl").touch()
    with pytest.raises(RayemError, match="did not write"):
        convert(TREES, "dis", out, overwrite=True)


def test_trees_in_a_bucket_are_converted_scored_and_shown(bucket):
    folder, page = f"{bucket}/größe 1", f"{bucket}/trees.html"
    assert convert(TREES, "rs3", folder) == 10
    assert convert(folder, "parquet", f"{bucket}/table") == 10
    assert evaluate([f"{bucket}/table"], folder)["span"]["f1"] == 100
    assert view(f"{bucket}/table", page, gold=folder) == 10
    assert b"Aldermoor" in locate(page).read()


@pytest.mark.parametrize("format", ["rs3", "jsonl"])
@pytest.mark.parametrize("listed", [True, False], ids=["finished", "stopped or format 1"])
def test_overwrite_never_removes_a_users_trees(tmp_path, format, listed):
    convert(TREES, format, str(tmp_path))
    if not listed:
        manifest = {"format": 1, "kind": "conversion", "converted_to": format}
        (tmp_path / "_manifest.json").write_text(json.dumps(manifest))
    (notes := tmp_path / "notes.txt").write_text("mine")
    (mine := tmp_path / f"mine.{format}").write_text("mine")
    with pytest.raises(RayemError, match=f"'mine.{format}', which rayem did not write"):
        convert(TREES, "dis", str(tmp_path), overwrite=True)
    mine.unlink()
    assert convert(TREES, "dis", str(tmp_path), overwrite=True) == 10
    assert notes.exists() and not list(tmp_path.glob(f"*.{format}"))
