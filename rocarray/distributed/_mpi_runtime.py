"""Starts and ends MPI. mpi4py would do both by itself, but would wait for ever for a rank that is missing."""

import atexit
import ctypes
import importlib
import os
import sys
import threading
import time
from typing import Any

from rocarray.distributed._errors import DistError, flush_output
from rocarray.distributed._monitor import poll

PARTING_SECONDS = 5.0

_failed_on: list[Any] = []  # the communicators of groups that have failed


def start(seconds: float) -> Any:
    """Return mpi4py's module MPI, ready for calls from several threads."""
    try:
        package = importlib.import_module("mpi4py")
        if "mpi4py.MPI" not in sys.modules:
            package.rc.initialize = False
        mpi = importlib.import_module("mpi4py.MPI")
    except (ImportError, RuntimeError) as error:  # the second if it finds no MPI library
        raise ImportError(f"the mpi backend needs mpi4py and an MPI: pip install 'rocarray[mpi]' ({error})") from error
    if mpi.Is_finalized():
        raise DistError("MPI has been finalized, and cannot start again")
    if not mpi.Is_initialized():
        _initialize(mpi, seconds)
    if mpi.Query_thread() < mpi.THREAD_MULTIPLE:
        raise DistError("the mpi backend watches the ranks from a thread, so MPI must start with MPI_THREAD_MULTIPLE")
    return mpi


def _initialize(mpi: Any, seconds: float) -> None:
    started, exiting = threading.Event(), threading.Event()
    process = os.getpid()

    def own_mpi() -> None:  # the thread that starts MPI has to end it. ctypes releases the GIL, as mpi4py does not.
        ctypes.CDLL(mpi.__file__).MPI_Init_thread(None, None, mpi.THREAD_MULTIPLE, ctypes.byref(ctypes.c_int()))
        started.set()
        exiting.wait()
        if not mpi.Is_finalized():
            mpi.Finalize()

    def finalize() -> None:
        if os.getpid() == process:
            exiting.set()
            owner.join()

    owner = threading.Thread(target=own_mpi, name="rocarray.distributed MPI", daemon=True)
    owner.start()
    if not started.wait(seconds):
        raise DistError(f"MPI did not start within {seconds:g} s: a rank has not arrived, and MPI does not say which")
    atexit.register(finalize)


def abort_at_exit(communicator: Any) -> None:
    """End the whole job when this process exits: with calls unmatched, finalizing MPI would never return."""
    _failed_on.append(communicator)


def exit_if_failed() -> None:
    """End the job if a group has failed. Call it at exit, before MPI is finalized."""
    for communicator in _failed_on:
        flush_output()
        poll(communicator.Ibarrier().Test, time.monotonic() + PARTING_SECONDS)  # for the others to report it too
        time.sleep(0.2)  # and for the launcher to pass their output on
        communicator.Abort(1)


os.register_at_fork(after_in_child=_failed_on.clear)
