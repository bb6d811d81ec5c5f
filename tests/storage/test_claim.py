import subprocess
import sys

import pytest

from rayem.core.errors import RayemError
from rayem.storage import claim
from rayem.storage.location import locate
from tests.servers import until


@pytest.fixture(params=["disk", "bucket"])
def folder(request, tmp_path, monkeypatch):
    monkeypatch.setattr(claim, "BEAT", 0.2)
    monkeypatch.setattr(claim, "SILENCE", 3)
    return locate(tmp_path if request.param == "disk" else request.getfixturevalue("bucket"))


@pytest.mark.parametrize("elsewhere", [False, True])
def test_a_live_job_keeps_others_out(folder, monkeypatch, elsewhere):
    with claim.Claim(folder):
        if elsewhere:
            monkeypatch.setattr(claim, "_machine", lambda: "another")
        with pytest.raises(RayemError, match="is being written by process"), claim.Claim(folder):
            pass
    until(lambda: not claim.is_held(folder))


@pytest.mark.parametrize("elsewhere", [False, True])
@pytest.mark.slow
def test_a_dead_jobs_claim_is_taken_over(folder, monkeypatch, caplog, elsewhere):
    imports = "import os; from rayem.storage import claim, location"
    script = f"{imports}; claim.Claim(location.locate({folder.uri!r})).__enter__(); os._exit(0)"
    subprocess.run([sys.executable, "-c", script], check=True)
    if elsewhere:
        monkeypatch.setattr(claim, "_machine", lambda: "another")
    with caplog.at_level("INFO", "rayem"), claim.Claim(folder):
        assert claim.is_held(folder)
    assert ("Waiting up to" in caplog.text) == elsewhere


def test_a_job_that_was_taken_over_stops(folder):
    with claim.Claim(folder) as held, pytest.raises(RayemError, match="took over"):
        until(lambda: (folder / claim.NAME).write(b"{}") or held.check())
