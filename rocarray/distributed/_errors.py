"""The exception of a group that has failed, and the reporting of it."""

import contextlib
import sys
from collections.abc import Iterable

MOST_NAMED = 8


class DistError(RuntimeError):
    """A rank is missing, has failed or is out of step. The process group cannot be used any more."""

    __module__ = "rocarray.distributed"


def name_ranks(ranks: Iterable[int]) -> str:
    """Return "rank 2" or "ranks 1, 2 and 5"."""
    names = [str(rank) for rank in sorted(ranks)]
    if len(names) > MOST_NAMED:
        names[MOST_NAMED - 1 :] = [f"{len(names) - MOST_NAMED + 1} more"]
    return f"rank {names[0]}" if len(names) == 1 else f"ranks {', '.join(names[:-1])} and {names[-1]}"


def flush_output() -> None:
    """Before an exit that Python does not see. A closed file or a broken pipe must not prevent that exit."""
    for file in filter(None, (sys.stdout, sys.stderr)):
        with contextlib.suppress(OSError, ValueError):
            file.flush()
