"""Threads keep within a container's share of the processor."""

import os

import pytest

from yomp._runtime import memory, threads


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({"job/cpu.max": "250000 100000\n"}, 3),
        ({"cpu.max": "50000 100000\n", "job/cpu.max": "max 100000\n"}, 1),
        ({"cpu/job/cpu.cfs_quota_us": "200000\n", "cpu/job/cpu.cfs_period_us": "100000\n"}, 2),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 64),
    ],
)
def test_a_quota_limits_the_threads(here, monkeypatch, files, cores):
    for name, text in (files | {"own": "0::/job\n"}).items():
        (here / name).parent.mkdir(parents=True, exist_ok=True)
        (here / name).write_text(text)
    monkeypatch.setattr(memory, "_CGROUP_ROOT", here)
    monkeypatch.setattr(memory, "_OWN_CGROUPS", here / "own")
    monkeypatch.setattr(threads, "_quota", memory.container_cores)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert threads.ThreadPool.of().threads == cores
