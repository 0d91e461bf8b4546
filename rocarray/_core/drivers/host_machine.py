"""The processor and memory that this process may use."""

import hashlib
import math
import os
import platform
from functools import cache
from pathlib import Path

from rocarray._core import preferences

# What `-march=native` depends on, under the names that x86, Arm, POWER and RISC-V give it.
_MODEL_FIELDS = ("vendor_id", "cpu family", "model", "flags", "CPU implementer", "CPU part", "Features", "cpu", "isa")
_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")


def _first_record(path: str) -> dict[str, str]:
    """Read the `name: value` lines of a file in /proc, up to the first empty one."""
    fields = {}
    try:
        with open(path, errors="replace") as lines:
            for line in lines:
                name, colon, value = line.partition(":")
                if not colon:
                    break
                fields[name.strip()] = value.strip()
    except OSError:
        pass
    return fields


@cache
def _processor() -> dict[str, str]:
    return _first_record("/proc/cpuinfo")


def processor_name() -> str:
    """Return the processor's name, for people to read."""
    return _processor().get("model name", platform.machine())


def architecture() -> str:
    """Return a name that differs between processors whose native code may, since they can share a kernel cache."""
    processor = _processor()
    traits = [processor[field] for field in _MODEL_FIELDS if field in processor] or [platform.node()]
    traits += platform.libc_ver()  # kernels are linked against its math library
    digest = hashlib.sha256(repr(traits).encode())
    return f"{platform.machine()}-{digest.hexdigest()[:16]}"


def thread_count() -> int:
    """Return the setting, or else how many cores the affinity mask and a container's quota allow."""
    if chosen := preferences.get("num_threads"):
        return chosen
    cores = len(os.sched_getaffinity(0))
    try:
        quota, period = map(int, _CPU_QUOTA.read_text().split())
    except (OSError, ValueError):  # no control group, or a quota of "max"
        return cores
    return min(cores, math.ceil(quota / period))


def memory_info() -> tuple[int, int]:
    """Return the free and the total bytes of main memory. What the system caches counts as free."""
    page = os.sysconf("SC_PAGE_SIZE")
    available = _first_record("/proc/meminfo").get("MemAvailable")
    free = int(available.split()[0]) * 1024 if available else os.sysconf("SC_AVPHYS_PAGES") * page
    return free, os.sysconf("SC_PHYS_PAGES") * page
