import logging
import os
import subprocess
import sys
from importlib import import_module

import pytest

from rayem.decode import cky, compiling, vector

FILES = {
    "kernel.py": """
from rayem.decode.compiling import compiled
from toy import limits
from toy.inner import inlined
from toy.limits import TABLE

@compiled
def total():
    return inlined() + TABLE[0] + limits.MOST + below()

@compiled
def below():
    return 0
""",
    "inner.py": """
from rayem.decode.compiling import compiled
from toy.limits import STEP

@compiled(inline="always")
def inlined():
    return 1 + STEP
""",
    "limits.py": "import numpy\nSTEP, MOST, TABLE = 10, 100, numpy.array([1000])\nUNUSED = 5\n",
}


@pytest.fixture
def package(tmp_path, monkeypatch):
    (folder := tmp_path / "toy").mkdir()
    for name, text in FILES.items():
        (folder / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    return folder


def run():
    """As a new process would: the kernel's result, and whether its code came from the disk."""
    compiling._digest.cache_clear()
    total = import_module("toy.kernel").total
    try:
        return total(), bool(total.stats.cache_hits)
    finally:
        for name in [name for name in sys.modules if name.partition(".")[0] == "toy"]:
            del sys.modules[name]


def test_code_is_compiled_again_exactly_when_something_in_it_has_changed(package):
    assert [run(), run()] == [(1111, False), (1111, True)]
    files = len(list(package.rglob("*.nb?")))
    for file, old, new, expected in [
        ("limits.py", "UNUSED = 5", "UNUSED = 6", (1111, True)),
        ("inner.py", "1 + STEP", "2 + STEP", (1112, False)),
        ("limits.py", "= 10,", "= 20,", (1122, False)),
        ("limits.py", " 100,", " 200,", (1222, False)),
        ("limits.py", "[1000]", "[2000]", (2222, False)),
    ]:
        (package / file).write_text((package / file).read_text().replace(old, new))
        assert run() == expected
    assert len(list(package.rglob("*.nb?"))) == files


def test_cky_depends_on_the_vector_instructions_of_another_file(monkeypatch):
    before, digest = compiling.fingerprint(cky.solve.py_func), compiling._digest
    monkeypatch.setattr(compiling, "_digest", lambda f: b"" if f == vector.__file__ else digest(f))
    assert compiling.fingerprint(cky.solve.py_func) != before


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_cache_that_was_cut_off_is_written_again(package, suffix):
    run()
    for file in package.rglob(f"*.{suffix}"):
        os.truncate(file, file.stat().st_size // 2)
    assert [run(), run()] == [(1111, False), (1111, True)]


def test_compiling_is_announced_once_and_loading_is_not(package, caplog):
    for _ in range(2):
        compiling._say_once.cache_clear()
        with caplog.at_level(logging.INFO, "rayem"):
            run()
        assert caplog.text.count("Compiling for this processor") == 1


def test_code_runs_where_no_cache_can_be_written(package, monkeypatch):
    (package / "__pycache__").touch()  # A file in the folder's place stops root too.
    monkeypatch.setenv("XDG_CACHE_HOME", os.devnull)
    monkeypatch.setenv("HOME", os.devnull)
    assert [run(), run()] == [(1111, False)] * 2


@pytest.mark.slow
@pytest.mark.parametrize("setting", [{"NUMBA_CPU_NAME": "generic"}, {"NUMBA_ENABLE_AVX": "0"}])
def test_instructions_that_numba_is_told_to_avoid_are_not_chosen(setting):
    script = (
        "from rayem.decode import vector; from rayem.models.neural import avx2;"
        "assert not avx2.suits(32, 128) and not {'+avx2', '+avx512f'} & vector.CPU_FEATURES"
    )
    subprocess.run([sys.executable, "-c", script], env=os.environ | setting, check=True)
