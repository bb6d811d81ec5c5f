import shlex

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from rayem.api import job_file
from rayem.cli.main import app
from rayem.core.errors import UsageError
from tests.tiny_jobs import trees, write_documents

JOB = """
cluster: {gpu_workers: 4, workers_per_gpu: 2, task_timeout: 5}
steps: [{prepare: {inputs: a, out: b}}]
"""


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize("name", ["", *get_command(app).commands])
def test_help_shows_no_python_type_and_an_example_that_is_a_valid_command(name):
    shown = CliRunner().invoke(app, [*name.split(), "--help"], env={"COLUMNS": "200"}).output
    assert not [kind for kind in ("<bool>", "<str>", "<int>", "<float>", "list[") if kind in shown]
    if name:
        words = shlex.split(shown.partition("Example:")[2])
        assert words[:2] == ["rayem", name]
        get_command(app).commands[name].make_context(name, words[2:])


def test_a_flag_that_equals_its_default_overrides_the_job_file(tmp_path, monkeypatch):
    (tmp_path / "job.yaml").write_text(JOB)
    ran = []
    monkeypatch.setattr(job_file, "run_job", lambda job, **_: ran.append(job.cluster))
    monkeypatch.setattr(
        job_file,
        "submit",
        lambda _, __, flags: invoke("run", tmp_path / "job.yaml", *flags).exit_code,
    )
    for command in (["run"], ["submit", "--address=http://127.0.0.1:9"]):
        invoke(*command, tmp_path / "job.yaml", "--gpu-workers=0", "--task-timeout=1800")
    assert [(c.gpu_workers, c.workers_per_gpu, c.task_timeout) for c in ran] == [("0", 2, 1800)] * 2


@pytest.mark.parametrize(
    "flag",
    [
        "--workers=1000000000",
        "--gpu-workers=1000000000",
        "--workers=19000",
        "--task-timeout=nan",
        "--shard-mb=inf",
        *(f"--{name}={10**30}" for name in ("sample", "max-document-bytes", "max-chart-units")),
    ],
)
def test_an_absurd_option_is_refused(tmp_path, flag, monkeypatch):
    monkeypatch.setattr("rayem.cluster.session.embedded", None)  # nothing may be started
    files = write_documents(tmp_path / "in", 1)
    with pytest.raises(UsageError, match=flag[2:].partition("=")[0].replace("-", ".")):
        invoke("parse", files, "--baseline=prior", "--out", tmp_path / "out", flag)


def test_the_largest_limits_work(tmp_path):
    (tmp_path / "a.csv").write_text("text\nIt rained. We left.\n")
    limits = ["document-bytes", "unpacked-bytes", "edus", "chart-units", "sentence-tokens"]
    flags = [f"--{name}={10**15}" for name in ("sample", *(f"max-{limit}" for limit in limits))]
    flags += ["--annotator=rules", "--baseline=prior", "--task-timeout=inf"]
    invoke("parse", tmp_path / "a.csv", "--out", tmp_path / "out", *flags)
    assert len(trees(tmp_path / "out")) == 1
