"""Limits of control groups, in folders laid out as Linux does."""

from types import SimpleNamespace

import pytest

from rayem.cluster import machine, overrides

GB, UNLIMITED_V1 = 10**9, 9223372036854771712


@pytest.fixture
def linux(tmp_path, monkeypatch):
    """A machine with 64 cores and 500 GB free. Mounts are (root, folder, type and options)."""
    monkeypatch.setattr(machine, "PROCESS", tmp_path)
    monkeypatch.setattr(machine.sys, "platform", "linux")
    monkeypatch.setattr(machine.os, "sched_getaffinity", lambda pid: range(64), raising=False)
    monkeypatch.setattr(
        machine.psutil, "virtual_memory", lambda: SimpleNamespace(available=500 * GB)
    )

    def lay_out(memberships, mounts, groups):
        (tmp_path / "cgroup").write_text(memberships)
        lines = [
            f"9 1 0:9 {root} {tmp_path / at} rw shared:4 - {kind}\n" for root, at, kind in mounts
        ]
        (tmp_path / "mountinfo").write_text(
            "".join(["1 0 8:1 / / rw - ext4 /dev/sda rw\n", *lines])
        )
        for group, files in groups.items():
            (tmp_path / group).mkdir(parents=True, exist_ok=True)
            for name, value in files.items():
                (tmp_path / group / name).write_text(f"{value}\n")
        return machine.cores(), machine.free_memory() / GB

    return lay_out


def v2(limit="max", high="max", used=0, cached=0, cpu="max"):
    stat = f"anon 1\nactive_file {cached * GB}\ninactive_file {cached * GB}"
    memory = {"max": limit, "high": high, "current": used * GB, "stat": stat}
    return {f"memory.{name}": value for name, value in memory.items()} | {"cpu.max": f"{cpu} 1000"}


def v1(limit=UNLIMITED_V1, used=0, cached=0):
    stat = f"inactive_file 0\ntotal_active_file 0\ntotal_inactive_file {cached * GB}"
    memory = {"limit_in_bytes": limit, "usage_in_bytes": used * GB, "stat": stat}
    return {f"memory.{name}": value for name, value in memory.items()}


def quota(microseconds):
    return {"cpu.cfs_quota_us": microseconds, "cpu.cfs_period_us": 1000}


UNIFIED = [("/", "fs", "cgroup2 cgroup2 rw")]


def test_slurm_limits_the_job_and_not_the_task_in_version_2(linux):
    groups = {"fs/job_7": v2(16 * GB, used=7, cached=2), "fs/job_7/step_0/task_0": v2(used=1)}
    groups["fs/job_8"] = v2(GB)
    assert linux("0::/job_7/step_0/task_0\n", UNIFIED, groups) == (64, 13)


def test_the_tightest_of_systemds_limits_counts(linux):
    groups = {
        "fs/user.slice": v2(32 * GB, used=20, cpu=3500),
        "fs/user.slice/a:b.scope": v2(20 * GB),
    }
    assert linux("0::/user.slice/a:b.scope\n", UNIFIED, groups) == (3, 12)
    groups["fs/user.slice/a:b.scope"] = v2(high=6 * GB, cpu=500)
    assert linux("0::/user.slice/a:b.scope\n", UNIFIED, groups) == (1, 6)


def test_version_1_has_a_hierarchy_for_each_controller(linux):
    mounts = [("/", "mem", "cgroup cgroup rw,memory"), ("/", "cpu", "cgroup cgroup rw,cpu,cpuacct")]
    groups = {"mem": v1(used=99), "mem/job": v1(8 * GB, used=5, cached=4), "mem/job/step": v1()}
    groups |= {"cpu": quota(-1), "cpu/unit": quota(4000), "cpu/job": quota(1000)}
    memberships = "5:cpuset:/job\n4:memory:/job/step\n3:cpu,cpuacct:/unit\n0::/\n"
    assert linux(memberships, mounts + UNIFIED, groups) == (4, 7)


@pytest.mark.parametrize("own", ["/docker/abc", "/docker/abc/inner", "/elsewhere"])
def test_a_container_sees_its_own_group_at_the_top(linux, own):
    mounts = [("/docker/abc", "mem", "cgroup cgroup rw,memory")]
    assert linux(f"4:memory:{own}\n", mounts, {"mem": v1(4 * GB, used=1)}) == (64, 3)


def test_without_limits_or_control_groups_the_whole_machine_counts(linux):
    assert machine.for_workers() == (64, 499 * GB)
    assert linux("0::/a\n", UNIFIED, {"fs/a": v2(used=3)}) == (64, 500)


def test_rays_object_store_is_a_share_of_what_the_job_may_use(linux):
    from ray._private.utils import resolve_object_store_memory

    linux("0::/a\n", UNIFIED, {"fs/a": v2(4 * GB)})
    with overrides.object_store_within_limits():
        assert resolve_object_store_memory(500 * GB) == 1.2 * GB
