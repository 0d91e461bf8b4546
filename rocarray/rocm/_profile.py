"""A finished profile: its totals, its table and its timeline."""

import json
import os
from collections import Counter
from typing import NamedTuple

from rocarray._core.publishing import Transient
from rocarray._core.runtime.records import Record
from rocarray.rocm._tables import format_table

LINES_SHOWN = 3


class Row(NamedTuple):
    """The total of all records that have the same name, operations and source lines."""

    name: str
    calls: int
    seconds: float
    nbytes: int
    operations: tuple[str, ...]
    lines: tuple[tuple[str, int], ...]


class Profile(Transient):
    """What `profile` recorded. Each list of rows has the most costly first."""

    def __init__(self) -> None:
        self._records: list[Record] | None = None

    def _finish(self, records: list[Record]) -> None:
        self._records = records

    def _finished_records(self) -> list[Record]:
        if self._records is None:
            raise RuntimeError("the profile is still running: read it after the `with` block")
        return self._records

    def _rows(self, kind: str) -> list[Row]:
        groups: dict[object, list[Record]] = {}
        for record in self._finished_records():
            if record.kind == kind:
                groups.setdefault((record.name, record.operations, record.lines), []).append(record)
        return sorted(map(_total, groups.values()), key=lambda row: (row.seconds, row.calls), reverse=True)

    @property
    def kernels(self) -> list[Row]:
        """Kernels, library calls and graph replays, with the device's time and the bytes read and written."""
        return self._rows("kernel")

    @property
    def transfers(self) -> list[Row]:
        """Copies, named by their direction."""
        return self._rows("transfer")

    @property
    def compiles(self) -> list[Row]:
        """Compilations, named by their device."""
        return self._rows("compile")

    @property
    def flushes(self) -> list[Row]:
        """The moments at which deferred work was launched, named by their cause."""
        return self._rows("flush")

    @property
    def ranges(self) -> list[Row]:
        """Named ranges, with the host's time."""
        return self._rows("range")

    def table(self) -> str:
        """The profile as text."""
        flushed: Counter[object] = Counter()
        for record in self._finished_records():
            flushed[record.name, record.lines] += record.flushed
        timed, moved = ["calls", "time"], ["calls", "time", "bytes", "GB/s"]
        sections = [
            format_table(
                ["Kernels", *moved, "operations", "source"],
                [[row.name, *_traffic(row), _operations(row), _source(row)] for row in self.kernels],
            ),
            format_table(
                ["Transfers", *moved, "source"], [[row.name, *_traffic(row), _source(row)] for row in self.transfers]
            ),
            format_table(
                ["Compiles", *timed, "source"], [[row.name, *_time(row), _source(row)] for row in self.compiles]
            ),
            format_table(
                ["Flushes", "calls", "launched", "source"],
                [[row.name, str(row.calls), str(flushed[row.name, row.lines]), _source(row)] for row in self.flushes],
            ),
            format_table(["Ranges", *timed, "source"], [[row.name, *_time(row), _source(row)] for row in self.ranges]),
        ]
        return "\n\n".join(filter(None, sections)) or "Nothing ran during the profile."

    def __str__(self) -> str:
        return self.table()

    def export_chrome_trace(self, path: str | os.PathLike[str]) -> None:
        """Write the timeline in the Chrome trace format, with a track for each stream and thread."""
        text = json.dumps({"traceEvents": _trace_events(self._finished_records())})
        with open(os.fspath(path), "w", encoding="ascii") as file:
            file.write(text)


def _total(records: list[Record]) -> Row:
    first = records[0]
    seconds, nbytes = sum(record.seconds for record in records), sum(record.nbytes for record in records)
    return Row(first.name, len(records), seconds, nbytes, first.operations, first.lines)


def format_seconds(seconds: float) -> str:
    """A time with the unit that suits it."""
    if seconds >= 1:
        return f"{seconds:.2f} s"
    return f"{seconds * 1e3:.2f} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.1f} us"


def _time(row: Row) -> list[str]:
    return [str(row.calls), format_seconds(row.seconds)]


def _traffic(row: Row) -> list[str]:
    if not row.nbytes:
        return [*_time(row), "", ""]
    return [*_time(row), f"{row.nbytes:,}", f"{row.nbytes / row.seconds / 1e9:.1f}" if row.seconds > 0 else ""]


def _operations(row: Row) -> str:
    return ", ".join(name if count == 1 else f"{count} {name}" for name, count in Counter(row.operations).items())


def _source(row: Row) -> str:
    shown = [f"{os.path.basename(file)}:{line}" for file, line in row.lines[:LINES_SHOWN]]
    return ", ".join(shown) + (f" and {len(row.lines) - LINES_SHOWN} more" if len(row.lines) > LINES_SHOWN else "")


def _trace_events(records: list[Record]) -> list[dict[str, object]]:
    process = os.getpid()
    tracks = {track: number for number, track in enumerate(dict.fromkeys(record.track for record in records), 1)}
    events: list[dict[str, object]] = [
        {"name": "thread_name", "ph": "M", "pid": process, "tid": number, "args": {"name": track}}
        for track, number in tracks.items()
    ]
    for record in records:
        details = {
            "bytes": record.nbytes,
            "operations": record.operations,
            "launched": record.flushed,
            "source": [f"{file}:{line}" for file, line in record.lines],
        }
        extent = {"ph": "i", "s": "t"} if record.kind == "flush" else {"ph": "X", "dur": record.seconds * 1e6}
        events.append(
            {
                "name": f"{record.kind}: {record.name}" if record.kind in ("flush", "compile") else record.name,
                "cat": record.kind,
                "ts": (record.start - records[0].start) * 1e6,
                **extent,
                "pid": process,
                "tid": tracks[record.track],
                "args": {name: value for name, value in details.items() if value},
            }
        )
    return events
