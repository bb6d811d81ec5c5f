"""Runs the examples of the README and the docs, each page in an empty folder of its own.

To keep it cheap, `rayem` commands run in this process, with no workers. A block below the comment
`<!-- not run: REASON -->` is only checked for its syntax and flags. So is one that names a bucket,
a cluster or a GPU. Lines that install something or start a benchmark are passed over.
"""

import csv
import re
import shlex
import socket
import subprocess

import pytest
from typer.main import get_command
from typer.testing import CliRunner

import rayem.api.spacy_component  # noqa: F401  An installed package registers it by entry point.
from rayem.api import jobs
from rayem.cli.main import app
from rayem.options import ClusterOptions
from tests.conftest import ROOT

BLOCK = re.compile(r"(<!-- not run: .+? -->\s*)?^```(sh|python)\n(.*?)^```", re.M | re.S)
ELSEWHERE = re.compile(r"s3://|https?://|--address|--gpu-workers|cuda")
PASSED_OVER = re.compile(r"(pip|make|source|git|cd|python -m venv|python (-m )?benchmarks)\b")
LOCAL = re.compile(r"(echo|printf|cat|head|ls|mkdir|cp|gzip)\b|#|$")
COMMAND = re.compile(r"(?:(?P<before>.*)\| *)?rayem (?P<arguments>[^|>]*)(?P<after>[|>].*)?")
QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")
PAGES = [
    page for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")] if BLOCK.search(page.read_text())
]


def shell(line, data=None):
    return subprocess.run(
        ["bash", "-ec", line], input=data, stdout=subprocess.PIPE, check=True
    ).stdout


def no_network(*arguments, **options):
    pytest.fail("This example needs the network. Mark it as not run.")


def run_line(line, only_check):
    masked = QUOTED.sub(lambda found: "x" * len(found[0]), line)  # a quoted | or > is no operator
    if not (found := COMMAND.fullmatch(masked)):
        if not (only_check or PASSED_OVER.match(line)):
            assert LOCAL.match(line), f"Mark this example as not run: {line}"
            shell(line)
        return
    before, arguments, after = (line[slice(*found.span(part))] for part in COMMAND.groupindex)
    name, *rest = arguments = shlex.split(arguments, comments=True)
    if only_check:
        get_command(app).commands[name].make_context(name, rest)
        return
    result = CliRunner().invoke(app, arguments, input=shell(before), catch_exceptions=False)
    assert result.exit_code == 0, f"{line}\n{result.output}"
    if after:
        shell(f"cat {after}", result.stdout_bytes)


def test_the_readme_shows_the_table_and_the_tree_that_its_first_commands_give(tmp_path):
    readme, trees = (ROOT / "README.md").read_text(), str(tmp_path / "trees")
    text = shell(re.search(r"^(echo .*?) \| rayem", readme, re.M | re.S)[1])
    CliRunner().invoke(app, ["parse", "-", "--out", trees, "--workers=0"], input=text)
    table = CliRunner().invoke(app, ["extract", trees, "--causes", "--format=csv"]).stdout
    rows = [
        f"| {row['cause']} | {row['effect']} | {row['attribution']} | {row['confidence']} |"
        for row in csv.DictReader(table.splitlines())
    ]
    assert re.search(r"\|---\|\n(.*?)\n\n", readme, re.S)[1].splitlines() == rows
    drawn = CliRunner().invoke(app, ["view", trees, "--format=tree"]).stdout
    assert re.search(r"```text\n(.*?)```", readme, re.S)[1].strip() in drawn


@pytest.mark.slow
@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    for name in "rayem", "jobs":
        (tmp_path / name).symlink_to(ROOT / name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(socket, "getaddrinfo", no_network)
    executor = jobs.OnDemand
    monkeypatch.setattr(jobs, "OnDemand", lambda _: executor(ClusterOptions(workers="0")))
    names = {}
    for marked, language, code in BLOCK.findall(page.read_text()):
        only_check = bool(marked or ELSEWHERE.search(code))
        if language == "python":
            program = compile(code, page.name, "exec")
            if not only_check:
                exec(program, names)
        else:
            for line in code.replace("\\\n", " ").splitlines():
                run_line(line, only_check)
