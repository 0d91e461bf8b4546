"""What the profiler collects."""

from typing import Literal, NamedTuple


class Record(NamedTuple):
    """One thing that happened while profiling."""

    kind: Literal["kernel", "transfer", "compile", "flush", "range"]
    name: str  # for a flush, its cause
    start: float  # in seconds, on the clock of time.perf_counter
    seconds: float  # the device's time for kernels and transfers, the host's for the rest
    track: str  # the stream or thread on which it ran
    nbytes: int = 0
    operations: tuple[str, ...] = ()  # those fused into a kernel
    lines: tuple[tuple[str, int], ...] = ()  # the files and lines of the user's code that asked for it
    flushed: int = 0  # how many operations a flush launched
