"""Timing against a float32 matmul in the same run, so that a figure carries to another machine."""

import platform
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np

Clock = Callable[[], float]


def seconds(
    work: Callable[[], object], repeats: int = 5, clock: Clock = time.process_time
) -> float:
    """The median, after one run that loads and compiles."""
    work()
    return median(once(work, clock) for _ in range(repeats))


def once(work: Callable[[], object], clock: Clock = time.process_time) -> float:
    started = clock()
    work()
    return clock() - started


def gflops() -> float:
    matrix = np.random.default_rng(0).random((1024, 1024), np.float32)
    return 2 * 1024**3 / 1e9 / seconds(lambda: matrix @ matrix)


def beside_matmul(work: Callable[[], object]) -> tuple[float, float]:
    """The CPU-seconds of one run, and the GFLOP/s around it."""
    before, taken = gflops(), once(work)
    return taken, (before + gflops()) / 2


def rate(
    name: str, count: int, work: Callable[[], object], repeats: int = 7, unit: str = "EDUs"
) -> None:
    """Print units per CPU-second, and that over the GFLOP/s measured around each run."""
    work()
    runs = [beside_matmul(work) for _ in range(repeats)]
    speed, ratio = median(count / s for s, _ in runs), median(count / s / g for s, g in runs)
    print(f"{name:<44}{speed:>10,.0f} {unit}/s{ratio:>9,.2f} per GFLOP/s", flush=True)


def machine() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(": ")[2] for line in lines if line.startswith("model name")]
    return f"{names[0] if names else platform.processor()}, {gflops():.0f} GFLOP/s a core"


def peak_megabytes(pid: int | str = "self") -> float:
    """The most that a process has had resident. Linux only."""
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
