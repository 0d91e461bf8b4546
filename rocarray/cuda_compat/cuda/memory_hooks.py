"""Ready-made memory hooks."""

import json
import sys
import traceback
from collections import Counter
from typing import Any, TextIO

from rocarray._core.publishing import publish as _publish
from rocarray.cuda_compat.cuda.memory_hook import MemoryHook

__all__ = ["DebugPrintHook", "LineProfileHook"]


class DebugPrintHook(MemoryHook):
    """Prints a line of JSON for each allocation and release."""

    name = "DebugPrintHook"

    def __init__(self, file: TextIO | None = None, flush: bool = True) -> None:
        self.file, self.flush = file, flush

    def _print(self, event: str, details: dict[str, Any]) -> None:
        if "pmem_id" in details:
            details["pmem_id"] = hex(details["pmem_id"])
        print(json.dumps({"hook": event, **details}, separators=(",", ":")), file=self.file, flush=self.flush)

    def alloc_postprocess(self, **details: Any) -> None:
        self._print("alloc", details)

    def malloc_postprocess(self, **details: Any) -> None:
        self._print("malloc", details)

    def free_postprocess(self, **details: Any) -> None:
        self._print("free", details)


class LineProfileHook(MemoryHook):
    """Adds up the bytes allocated under each line of the program. A deferred result counts where it is launched."""

    name = "LineProfileHook"

    def __init__(self, max_depth: int = 0) -> None:
        self._max_depth = max_depth
        self._used: Counter[tuple[str, ...]] = Counter({(): 0})
        self._acquired: Counter[tuple[str, ...]] = Counter()

    def _count(self, totals: Counter[tuple[str, ...]], nbytes: int) -> None:
        lines = [
            f"{frame.f_code.co_filename}:{line}:{frame.f_code.co_name}"
            for frame, line in traceback.walk_stack(sys._getframe())
            if not frame.f_globals.get("__name__", "").startswith("rocarray.")
        ][: self._max_depth - 1 if self._max_depth else None][::-1]
        totals.update({tuple(lines[:depth]): nbytes for depth in range(len(lines) + 1)})

    def malloc_preprocess(self, **details: Any) -> None:
        self._count(self._used, details["mem_size"])

    def alloc_preprocess(self, **details: Any) -> None:
        self._count(self._acquired, details["mem_size"])

    def print_report(self, file: TextIO | None = None) -> None:
        """Print the tree of calls, with the bytes taken from the pool and, after them, those that the pool acquired."""
        for path in sorted(self._used):
            sizes = f"{_describe(self._used[path])}, {_describe(self._acquired[path])}"
            print(f"{'  ' * len(path)}{path[-1] if path else '_root'} ({sizes})", file=file)


def _describe(nbytes: int) -> str:
    power = min(max(nbytes.bit_length() - 1, 0) // 10, 4)
    return f"{nbytes / 1024**power:.2f}{('', 'K', 'M', 'G', 'T')[power]}B"


_publish(globals())
