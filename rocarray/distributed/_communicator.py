"""The life of a group's communicator. The library cannot be interrupted while it makes or ends one.

Joining waits for every rank, and destroying or aborting for those on the same machine, even if one is frozen. So a
thread does all three, and is left behind if it takes too long. The threads start with the group, because Python 3.12
may refuse to start one while the process exits.
"""

import os
import sys
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from rocarray._core.drivers import registry
from rocarray._core.runtime.device import Device
from rocarray._core.vendor import ccl
from rocarray.distributed._monitor import TICK, Monitor

if TYPE_CHECKING:
    from rocarray._core.drivers.gpu import GpuDriver

ABORT_SECONDS = 60.0
NEWS_SECONDS = 0.1  # an aborted kernel passes garbage on, so the other ranks get this long to hear of the failure


class Owner:
    """Holds `communicator`, once `join` has returned."""

    def __init__(self, device: Device) -> None:
        self.communicator: ccl.Communicator | None = None
        self._device, self._ending, self._aborted = device, threading.Event(), False

    def join(self, monitor: Monitor, unique_id: bytes) -> None:
        self._monitor = monitor
        self._life, self._guard = (
            threading.Thread(target=work, name="rocarray.distributed communicator", daemon=True)
            for work in (lambda: self._live(unique_id), self._exit_if_stuck)
        )
        self._life.start()
        self._guard.start()
        call = monitor.begin(f"joining {ccl.library_for(self._device).name}'s communicator")
        call.done = lambda: self.communicator is not None
        while not monitor.is_finished(call):
            monitor.raise_failure()
            time.sleep(TICK / 10)

    def abort(self, monitor: Monitor) -> None:
        if self.communicator is not None:
            self._aborted = True
            if monitor.cut_short:
                self._spoil(monitor.raise_failure)
        self._ending.set()

    def close(self) -> None:
        self._ending.set()
        if self._aborted:
            self._guard.join()
            self._spoil(None)
        elif self.communicator is not None:
            self._life.join(self._monitor.seconds)

    def _live(self, unique_id: bytes) -> None:
        monitor = self._monitor
        try:
            self.communicator = ccl.Communicator(self._device, monitor.size, unique_id, monitor.rank)
        except Exception as error:
            return monitor.fail(str(error))
        self._ending.wait()
        if monitor.failure is None:
            self.communicator.destroy()
        else:
            time.sleep(NEWS_SECONDS)
            self.communicator.abort()

    def _exit_if_stuck(self) -> None:
        self._ending.wait()
        if not self._aborted:
            return
        self._life.join(ABORT_SECONDS)
        if self._life.is_alive():  # the kernels may spin on, and a thread that waits for them cannot be woken
            name = ccl.library_for(self._device).name
            print(f"rocarray.distributed: {self._monitor.failure}", file=sys.stderr)
            print(f"{name} did not abort within {ABORT_SECONDS:g} s: exiting", file=sys.stderr, flush=True)
            os._exit(1)

    def _spoil(self, refuse: Callable[[], None] | None) -> None:
        cast("GpuDriver", registry.get_driver(self._device.kind)).spoil(self._device.index, refuse)
