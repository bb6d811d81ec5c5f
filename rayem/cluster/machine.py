"""The cores and the memory that a job may use on this machine.

Containers, Slurm and systemd set their limits through Linux's control groups (cgroups), which are
nested. Ray reads only the outermost one, and so misses the limits of Slurm and systemd.
"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import psutil

OWN_MEMORY = 1_000_000_000  # bytes, for Ray's daemons and the driver
PROCESS = Path("/proc/self")


def for_workers() -> tuple[int, int]:
    """The cores and the bytes of memory that workers can have."""
    return cores(), max(free_memory() - OWN_MEMORY, OWN_MEMORY // 10)


def cores() -> int:
    allowed = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return max(min([allowed, *_limits("cpu", _quota_v1, _quota_v2)]), 1)


def free_memory() -> int:
    limits = _limits("memory", _room_v1, _room_v2, lambda group: _room_v2(group, "memory.high"))
    return max(min([psutil.virtual_memory().available, *limits]), 0)


def _limits(controller: str, *readers: Callable[[Path], int]) -> Iterator[int]:
    for group in _groups(controller):
        for read in readers:
            # The file is absent in the other version of cgroups, and says "max" for no limit.
            with suppress(OSError, ValueError):
                yield read(group)


def _groups(controller: str) -> Iterator[Path]:
    """The folders of this process's group and of all the groups above it, in both versions."""
    try:
        lines = (PROCESS / "cgroup").read_text().splitlines()
        mounts = (PROCESS / "mountinfo").read_text(errors="replace").splitlines()
    except OSError:  # This is not Linux.
        return
    # Version 2 has one hierarchy, whose list of controllers is empty.
    memberships = (line.split(":", 2) for line in lines)
    paths = {name: Path(path) for _, names, path in memberships for name in names.split(",")}
    for mount in mounts:
        where, _, what = mount.partition(" - ")
        kind, options = what.split(" ")[0], what.split(" ")[-1].split(",")
        if kind == "cgroup2" or (kind == "cgroup" and controller in options):
            root, top = map(Path, where.split(" ")[3:5])
            own = paths.get("" if kind == "cgroup2" else controller, root)
            # A container sees only the part of the hierarchy below `root`.
            below = own.relative_to(root) if own.is_relative_to(root) else Path()
            yield from (top / group for group in (below, *below.parents))


def _quota_v1(group: Path) -> int:
    quota = _number(group / "cpu.cfs_quota_us")
    return quota // _number(group / "cpu.cfs_period_us") if quota > 0 else sys.maxsize


def _quota_v2(group: Path) -> int:
    quota, period = (group / "cpu.max").read_text().split()
    return int(quota) // int(period)


def _room_v1(group: Path) -> int:
    used = _number(group / "memory.usage_in_bytes") - _cached_files(group, "total_")
    return _number(group / "memory.limit_in_bytes") - used


def _room_v2(group: Path, limit: str = "memory.max") -> int:
    used = _number(group / "memory.current") - _cached_files(group, "")
    return _number(group / limit) - used


def _cached_files(group: Path, prefix: str) -> int:
    """These bytes count as used, but the kernel frees them when a process needs the memory."""
    counts = dict(line.split() for line in (group / "memory.stat").read_text().splitlines())
    return sum(int(counts.get(f"{prefix}{kind}_file", 0)) for kind in ("active", "inactive"))


def _number(file: Path) -> int:
    return int(file.read_text())
