import json
import os
import pty
import re
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rayem
from tests.tiny_jobs import TINY, write_documents

ARTICLE = "Prices rose because supply fell. Buyers stayed \x1baway.\n"


def run(*arguments, status=0, python=(), **options):
    command = [sys.executable, *python, "-m", "rayem", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == status, done.stderr
    return done


def imported(done):
    return set(re.findall(r"^import time:.*\| +(\w+)", done.stderr, re.M))


def test_help_imports_nothing_heavy():
    modules = imported(run("--help", python=["-X", "importtime"]))
    assert "typer" in modules
    assert not modules & {"torch", "ray", "numba", "pyarrow"}


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["--baseline=prior", "--annotator=rules"]])
def test_one_article_imports_only_what_it_needs(flags):
    done = run("parse", "-", *flags, input=ARTICLE, python=["-X", "importtime"])
    assert json.loads(done.stdout)["spans"] == [[0, 3], [0, 2]]
    assert "numba" in imported(done)
    assert not imported(done) & {"ray", "boto3", "torch", "stanza", "transformers"}


@pytest.mark.slow
def test_kept_nanoseconds_need_no_pandas(tmp_path):
    rows = pa.table({"text": [ARTICLE], "at": pa.array([1], pa.timestamp("ns"))})
    pq.write_table(rows, tmp_path / "a.parquet")
    rayem.prepare(tmp_path / "a.parquet", tmp_path / "corpus", annotator="rules", keep_columns="at")
    (tmp_path / "pandas.py").write_text("raise ImportError")  # `python -m` looks here first
    assert "1970-01-01T00:00:00.000000001" in run("parse", "corpus", cwd=tmp_path).stdout


@pytest.mark.slow
def test_a_command_ends_quietly_when_torch_has_imported_triton():
    pytest.importorskip("triton")
    script = "import triton.language; from rayem.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", script, "--version"], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.slow
def test_a_drawn_tree_holds_no_control_character():
    drawn = run("parse", "-", "--annotator=rules", "--format=tree", input=ARTICLE).stdout
    assert "because supply fell." in drawn
    assert "\x1b" not in drawn


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        ("parse absent\x1b.txt --baseline prior", 1, "absent\\x1b.txt: there is no such file"),
        ("parse - --baseline RB", 2, "There is no initialiser 'RB'"),
        ("parse - --model .", 1, "holds no model"),
        ("prepare x --out y --workers many", 2, "such as 2:64"),
        ("status .", 1, "is no output of rayem"),
    ],
)
def test_a_mistake_gets_one_line(tmp_path, arguments, status, message):
    [line] = run(*arguments.split(), status=status, cwd=tmp_path).stderr.splitlines()
    assert message in line


def test_a_terminal_gets_a_bar_with_rate_and_time_left(tmp_path):
    files, (ours, theirs) = write_documents(tmp_path / "in", 4), pty.openpty()
    command = ["prepare", files, "--out", tmp_path / "out", "--workers=0", "--shard-mb=0.0001"]
    env = os.environ | {"TERM": "xterm", "COLUMNS": "120"}
    subprocess.run([sys.executable, "-m", "rayem", *command], stderr=theirs, env=env, check=True)
    shown = b""
    while b"written" not in shown:
        shown += os.read(ours, 1 << 16)
    assert re.search(r"4 of 4 shards, [\d,]+ EDUs/s, 0:00:00 left", shown.decode())


@pytest.mark.slow
def test_status_and_inspect(tmp_path):
    files, out = write_documents(tmp_path / "in", 5), tmp_path / "run"
    rayem.train(files, out, recipe="paper", settings=TINY | {"epochs": 2}, workers=0)
    found = json.loads(run("status", out, "--json").stdout)
    assert (found["state"], found["epochs_done"]) == ("finished", 2)
    assert found["checkpoint"] in run("status", out).stdout
    shown = run("inspect", files, "--model", out, "--top=4").stdout
    scores = [float(x) for x in re.findall(r"^(\S+)  d\d  EDUs \[", shown, re.M)]
    assert len(scores) == 4
    assert scores == sorted(scores, reverse=True)
