import os
import shutil
import subprocess
import sys

import pytest

from tests.servers import ROOT


@pytest.mark.slow
def test_compiled_code_loads_where_neither_the_package_nor_a_home_can_be_written(tmp_path):
    shutil.copytree(
        ROOT / "rayem", tmp_path / "rayem", ignore=shutil.ignore_patterns("__pycache__")
    )
    for package in list(tmp_path.rglob("__init__.py")):
        package.with_name("__pycache__").touch()  # a file in the folder's place stops root too
    (scratch := tmp_path / "scratch").mkdir()
    env = {"HOME": os.devnull, "TMPDIR": str(scratch)}
    command = [sys.executable, "-c", "import numba, rayem.decode.cky"]
    subprocess.run(command, cwd=tmp_path, env=env, check=True)
    assert not list(scratch.iterdir())
