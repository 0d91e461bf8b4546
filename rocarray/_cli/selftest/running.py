"""Runs the checks of a part in a child process, and goes on in another if one of them ends it."""

import importlib
import os
import queue
import threading
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from rocarray import rocm
from rocarray._cli import children
from rocarray._core.drivers.errors import MissingLibraryError
from rocarray._core.runtime.device import current_device
from rocarray._core.runtime.module import toolchain

PARTS = ("driver", "elementwise", "primitives", "kernels", "products", "linalg", "fft", "scipy", "nn", "distributed")
AT_ONCE = 4  # parts, because the time goes to compiling


class Outcome(NamedTuple):
    part: str
    check: str
    state: str  # "passed", "failed", or "skipped" for lack of a library
    detail: str = ""


def checks_of(part: str) -> dict[str, Callable[[], None]]:
    """A part's checks by their titles, in order."""
    members = vars(importlib.import_module(f"{__package__}.parts.{part}")).items()
    return {name.removeprefix("check_").replace("_", " "): each for name, each in members if name.startswith("check_")}


def _run_here(part: str, device: str, *titles: str) -> None:
    rocm.set_device(device)
    for title in titles:
        missing = "failed"  # nothing works without a compiler
        try:
            toolchain(current_device())
            missing = "skipped"
            with warnings.catch_warnings(record=True) as caught:
                checks_of(part)[title]()
                rocm.synchronize()
        except MissingLibraryError as error:
            children.report(state=missing, detail=str(error))
        except AssertionError as error:
            children.report(state="failed", detail=str(error))
        except Exception as error:
            children.report(state="failed", detail="".join(traceback.format_exception_only(error)).strip())
        else:  # a warning says that the answer came another way, and so that a library was not checked
            detours = dict.fromkeys(str(each.message) for each in caught if each.category is RuntimeWarning)
            children.report(state="passed", detail="\n".join(detours))


def run_part(part: str, device: str, patience: float) -> Iterator[Outcome]:
    """Yield the outcome of each check as it ends."""
    waiting = list(checks_of(part))
    while waiting:
        try:
            for facts in children.reports(_run_here, part, device, *waiting, patience=patience):
                yield Outcome(part, waiting.pop(0), **facts)
        except children.ChildError as error:
            yield Outcome(part, waiting.pop(0) if waiting else "exit", "failed", str(error))


def run_parts(parts: Sequence[str], device: str, patience: float) -> Iterator[Outcome]:
    """Like `run_part`, for several side by side."""
    results: queue.SimpleQueue[Outcome | Exception | None] = queue.SimpleQueue()
    waiting, stopped = iter(parts), threading.Event()

    def work() -> None:
        try:
            for outcome in (each for part in waiting for each in run_part(part, device, patience)):
                results.put(outcome)
                if stopped.is_set():
                    break
        except Exception as error:
            results.put(error)
        results.put(None)

    workers = min(AT_ONCE, len(os.sched_getaffinity(0)))
    try:
        for _ in range(workers):
            threading.Thread(target=work, daemon=True).start()  # Ctrl-C must not wait for a check that hangs
        for _ in range(workers):
            for result in iter(results.get, None):
                if isinstance(result, Exception):
                    raise result
                yield result
    finally:
        stopped.set()
