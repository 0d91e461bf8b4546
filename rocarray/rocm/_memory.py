"""Control of the memory pool, and reports on it."""

import contextlib
import linecache
import os
from collections.abc import Iterator
from types import EllipsisType
from typing import NamedTuple, SupportsIndex

from rocarray._core import preferences
from rocarray._core.publishing import Transient
from rocarray._core.runtime.buffer import get_ledgers
from rocarray._core.runtime.deferred import flush_all
from rocarray._core.runtime.device import Device, as_device_or_index, reconfigure
from rocarray._core.runtime.memory import describe_size, empty_cache, memory_stats
from rocarray._core.runtime.memory_lines import Ledger
from rocarray.rocm._tables import format_table

LINES_SHOWN = 20


def set_allocator_settings(
    *,
    max_split_size_mb: float | EllipsisType | None = ...,
    garbage_collection_threshold: float | EllipsisType | None = ...,
    memory_limit: int | str | EllipsisType | None = ...,
    managed_memory: bool | EllipsisType | None = ...,
) -> None:
    """Change how every device's pool works from now on. What is left out stays, and None undoes an earlier call.

    Cached blocks of `max_split_size_mb` or more are not cut up. Past the share `garbage_collection_threshold` of its
    limit, a pool frees what it can before it grows. `memory_limit` is bytes, or text such as "6 GiB" or "80%".
    `managed_memory` takes memory that the host and a GPU share.
    """
    given = {
        "max_split_size_mb": max_split_size_mb,
        "garbage_collection_threshold": garbage_collection_threshold,
        "memory_limit": memory_limit,
        "managed_memory": managed_memory,
    }
    flush_all("allocator settings")
    preferences.choose("set_allocator_settings", **{name: value for name, value in given.items() if value is not ...})
    for device in reconfigure():
        empty_cache(device)  # it was filled under the old rules


def memory_summary(device: Device | str | SupportsIndex | None = None) -> str:
    """`memory_stats` of a device (by default the current one), as a table to print."""
    device = as_device_or_index(device)
    stats = memory_stats(device)
    rows = [
        ("held by arrays", stats["allocated_bytes"], stats["peak_allocated_bytes"]),
        ("cached", stats["reserved_bytes"] - stats["allocated_bytes"], None),
        ("reserved", stats["reserved_bytes"], stats["peak_reserved_bytes"]),
        ("limit", stats["limit_bytes"], None),
        ("free on the device", stats["free_bytes"], None),
        ("the device's total", stats["total_bytes"], None),
    ]
    cells = [[name, describe_size(now), "" if peak is None else describe_size(peak)] for name, now, peak in rows]
    return format_table([f"Memory on {device}", "now", "peak"], cells)


class Line(NamedTuple):
    """The memory that the arrays made by one line of source held at the peak."""

    file: str
    line: int
    nbytes: int
    arrays: int


class MemoryProfile(Transient):
    """What `memory_profiler` has seen so far. Print it for a table."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    @property
    def peak_bytes(self) -> int:
        """The most that arrays have held, counting those that are older than the profile."""
        return self._ledger.peak

    @property
    def lines(self) -> list[Line]:
        """Who held it then, largest first."""
        lines = [Line(*(place or ("<unknown>", 0)), *held) for place, held in self._ledger.at_peak.items()]
        return sorted(lines, key=lambda line: -line.nbytes)

    def __str__(self) -> str:
        lines = self.lines
        rows = [
            [
                f"{os.path.basename(file)}:{line}",
                describe_size(nbytes),
                str(arrays),
                linecache.getline(file, line).strip(),
            ]
            for file, line, nbytes, arrays in lines[:LINES_SHOWN]
        ]
        if rest := lines[LINES_SHOWN:]:
            rows.append([f"{len(rest)} more lines", describe_size(sum(line.nbytes for line in rest)), "", ""])
        if older := self.peak_bytes - sum(line.nbytes for line in lines):
            rows.append(["before the profile", describe_size(older), "", ""])
        title = f"Peak on {self._ledger.device}: {describe_size(self.peak_bytes)}"
        return format_table([title, "held", "arrays", "source"], rows) or title


@contextlib.contextmanager
def memory_profiler(
    device: Device | str | SupportsIndex | None = None, *, show: bool = True
) -> Iterator[MemoryProfile]:
    """Find the peak of a device's memory during a `with` block, and the source lines whose arrays made it.

    The table is printed as the block ends, also if memory has run out, unless `show` is false.
    """
    device, ledgers = as_device_or_index(device), get_ledgers()
    flush_all("memory profile")
    ledger = Ledger(device)
    if ledgers.setdefault(device, ledger) is not ledger:
        raise RuntimeError(f"memory_profiler: another profile of {device} is already running")
    profile = MemoryProfile(ledger)
    try:
        yield profile
        flush_all("memory profile")
    finally:
        del ledgers[device]
        if show:
            print(profile)
