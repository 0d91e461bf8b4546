"""Work that may crash or hang, done in a child process that reports as it goes."""

import contextlib
import json
import os
import select
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from typing import Any

import rocarray

LAST_WORDS = 600  # characters of a dying child's output that are kept

_START = """
import importlib, sys
sys.path.insert(0, sys.argv[1])
from rocarray._cli import children
del sys.path[0]
children._channel = int(sys.argv[2])
getattr(importlib.import_module(sys.argv[3]), sys.argv[4])(*sys.argv[5:])
"""
_channel = 1


class ChildError(Exception):
    """A child died or fell silent."""


def report(**facts: object) -> None:
    """In a child, tell the parent something. Libraries print what they like, so it goes through a pipe of its own."""
    with open(_channel, "w", closefd=False) as stream:
        stream.write(json.dumps(facts) + "\n")


def _lines(descriptor: int, patience: float) -> Iterator[bytes]:
    unread, deadline = b"", time.monotonic() + patience
    while select.select([descriptor], [], [], max(deadline - time.monotonic(), 0))[0]:
        if not (more := os.read(descriptor, 1 << 16)):
            return
        *lines, unread = (unread + more).split(b"\n")
        yield from lines
        deadline = time.monotonic() + patience
    raise subprocess.TimeoutExpired("", patience)


def _describe(status: int) -> str:
    return f"was killed by signal {-status} ({signal.strsignal(-status)})" if status < 0 else f"exited with {status}"


def reports(function: Any, *arguments: str, patience: float) -> Iterator[dict[str, Any]]:
    """Call a module's function in a new process, and yield what it reports. It may be silent for `patience` seconds."""
    with contextlib.ExitStack() as stack:
        output = stack.enter_context(tempfile.TemporaryFile())
        reading, writing = os.pipe()
        stack.callback(os.close, reading)
        home = os.path.dirname(os.path.dirname(rocarray.__file__))
        words = [sys.executable, "-P", "-c", _START, home, str(writing), function.__module__, function.__name__]
        try:
            child = subprocess.Popen(
                [*words, *arguments], stdin=subprocess.DEVNULL, stdout=output, stderr=output, pass_fds=[writing]
            )
        finally:
            os.close(writing)
        try:
            yield from map(json.loads, _lines(reading, patience))
            if child.wait(patience) == 0:
                return
            ending = _describe(child.returncode)
        except subprocess.TimeoutExpired:
            ending = f"did not answer for {patience:g} s"
        finally:
            child.kill()
            with contextlib.suppress(subprocess.TimeoutExpired):  # one that is stuck in the GPU's driver cannot die
                child.wait(5)
        output.seek(max(output.seek(0, os.SEEK_END) - LAST_WORDS, 0))
        said = output.read().decode(errors="replace").strip()
        raise ChildError(f"the process {ending}" + (f", after printing:\n{said}" if said else ""))
