import pytest
import typer
from typer.testing import CliRunner

from rayem.cli import view as command
from rayem.core.errors import RayemError
from rayem.formats.trees import write_trees
from rayem.jobs.view import view
from tests.trees import SAMPLE, tree

TREES = str(SAMPLE / "dev-trees.jsonl")


def test_a_large_output_is_cut_and_both_page_and_log_say_so(tmp_path, caplog):
    page = tmp_path / "page.html"
    assert view(TREES, str(page), first=10) == 10
    assert "Only the first" not in page.read_text() + caplog.text
    assert view(TREES, str(page), first=3) == 3
    assert "Only the first 3" in page.read_text() and "Only the first 3" in caplog.text


def test_mistakes_are_named(tmp_path):
    page, other = str(tmp_path / "page.html"), tmp_path / "other.jsonl"
    other.write_bytes(write_trees([tree("a")], "jsonl"))
    with pytest.raises(RayemError, match="no tree for 'nope'"):
        view(TREES, page, ids=["rent-cap", "nope"])
    with pytest.raises(RayemError, match="Ids must match"):
        view(TREES, page, gold=str(other))
    with pytest.raises(RayemError, match="name of a tree file"):
        view(str(other), str(other))


def test_the_command_draws_chosen_trees():
    app = typer.Typer()
    app.command()(command.view)
    lines = CliRunner().invoke(app, [TREES, "--id", "rent-cap", "--format", "tree"]).stdout
    assert lines.splitlines()[:2] == ["rent-cap", "┬S─ Council votes to cap rents"]


@pytest.mark.parametrize("name", ["notes", "index.html", "figure.svg"])
def test_only_our_own_file_is_replaced(tmp_path, name):
    mine = tmp_path / name
    mine.write_text("<!doctype html><title>My notes on rayem</title>")
    with pytest.raises(RayemError, match="did not write it"):
        view(TREES, str(mine), first=1)
    assert "My notes" in mine.read_text()
    mine.write_text("")
    assert view(TREES, str(mine), first=1) == view(TREES, str(mine), first=1) == 1
