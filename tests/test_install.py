"""The package, installed outside the checkout."""

import re
import shutil
import subprocess
import sysconfig
import venv

import pytest

from tests.servers import ROOT

pytestmark = pytest.mark.slow


def call(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def install(tmp_path, way):
    """The new environment's folder."""
    source, home = tmp_path / "source", tmp_path / "venv"
    shutil.copytree(ROOT / "rayem", source / "rayem", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    # The new environment borrows the dependencies, and builds with their setuptools.
    venv.create(home, symlinks=True)
    [packages] = home.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    python = home / "bin/python"
    offline = "--no-deps", "--no-index", "--no-build-isolation"
    if way == "wheel":
        call(python, "-m", "pip", "wheel", *offline, source, cwd=tmp_path)
        [package] = tmp_path.glob("*.whl")
    else:
        author = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
        for command in (["init"], ["add", "."], [*author, "commit", "-m", "test"]):
            call("git", *command, cwd=source)
        package = f"git+file://{source}"
    call(python, "-m", "pip", "install", "--ignore-installed", *offline, package, cwd=tmp_path)
    shutil.rmtree(source)

    assert str(packages) in call(python, "-c", "import rayem; print(rayem.__file__)", cwd=tmp_path)
    return home


def test_an_install_from_git_has_every_file(tmp_path):
    def files(folder):
        found = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
        return {path.relative_to(folder) for path in found if path.is_file()}

    home = install(tmp_path, "git")
    [package] = home.glob("lib/*/site-packages/rayem")
    assert files(package) == files(ROOT / "rayem")
    assert "parse" in call(home / "bin/rayem", "--help", cwd=tmp_path)


def test_the_demo_runs_from_a_wheel(tmp_path):
    home = install(tmp_path, "wheel")
    program = "import spacy; print(spacy.blank('en').has_factory('rayem'))"
    assert call(home / "bin/python", "-c", program, cwd=tmp_path) == "True\n"
    shown = call(home / "bin/rayem", "demo", "--out", "kept", cwd=tmp_path)
    assert "Span F1" in shown
    assert "(10 documents)" in shown
    before, after = re.search(r"Training took .* from (\S+) to (\S+)\.", shown).groups()
    assert float(after) > float(before) + 30
    assert (tmp_path / "kept/run/report.html").exists()
