"""What the machine and its container allow. Work that cannot fit is refused before it is allocated."""

import contextlib
import itertools
import math
import sys
from pathlib import Path

from yomp._runtime.errors import InputError

_TOO_SMALL_TO_CHECK = 64 << 20
_CGROUP_ROOT, _OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
# For versions 2 and 1: the limit, the use, and the lines of memory.stat for cache that can be dropped.
_CGROUP_FILES = (
    ("", "memory.max", "memory.current", ("inactive_file", "active_file", "slab_reclaimable")),
    ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", ("total_inactive_file", "total_active_file")),
)
_QUOTA_FILES = ("", ("cpu.max",)), ("cpu", ("cpu.cfs_quota_us", "cpu.cfs_period_us"))

SMALLER_JOB = "Give a budget, crop or coarsen the raster, or run surface or route block by block with {cluster:local}."


def require_memory(needed: int, what: str, remedy: str = SMALLER_JOB) -> None:
    if needed > _TOO_SMALL_TO_CHECK and needed > (available := available_memory()):
        raise InputError(
            f"{what} needs {needed:,} bytes of memory ({needed / 1e9:,.1f} GB), "
            f"and {available / 1e9:,.1f} GB is available.",
            remedy,
            code="too-large",
        )


def available_memory() -> int:
    """The least of what the machine, the container and the process's own limits leave."""
    import psutil

    room = [psutil.virtual_memory().available, *_container_room()]
    if sys.platform == "linux":
        import resource

        used = psutil.Process().memory_info()
        for limit, taken in ((resource.RLIMIT_AS, used.vms), (resource.RLIMIT_DATA, used.data)):
            if (soft := resource.getrlimit(limit)[0]) != resource.RLIM_INFINITY:
                room.append(soft - taken)
    return max(min(room), 0)


def _control_groups() -> set[Path]:
    groups = {Path()}
    with contextlib.suppress(OSError):
        for line in _OWN_CGROUPS.read_text().splitlines():
            group = Path(line.split(":", 2)[-1].lstrip("/"))
            groups |= {group, *group.parents}
    return groups


def container_cores() -> float:
    """The processor time that a container's quota allows, in cores; inf if there is none."""
    cores = [math.inf]
    for group, (controller, names) in itertools.product(_control_groups(), _QUOTA_FILES):
        with contextlib.suppress(OSError, ValueError):  # no such group, or its quota is "max"
            text = " ".join((_CGROUP_ROOT / controller / group / name).read_text() for name in names)
            quota, period = map(int, text.split())
            cores += [quota / period] * (quota > 0)
    return min(cores)


def _container_room() -> list[int]:
    room = []
    for group in _control_groups():
        for controller, limit, use, droppable in _CGROUP_FILES:
            folder = _CGROUP_ROOT / controller / group
            with contextlib.suppress(OSError, ValueError):  # no such group, or its limit is "max"
                free = int((folder / limit).read_text()) - int((folder / use).read_text())
                statistics = dict(line.split() for line in (folder / "memory.stat").read_text().splitlines())
                room.append(free + sum(int(statistics.get(line, 0)) for line in droppable))
    return room
