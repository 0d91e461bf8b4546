"""The backend for GPUs. Its steps are kernels on a stream, for which the host does not wait."""

import os
import sys
import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, cast

from rocarray._core.drivers import registry
from rocarray._core.runtime.device import Device
from rocarray._core.runtime.stream import Event, Stream, get_current_stream
from rocarray._core.vendor import ccl
from rocarray.distributed import _borrow
from rocarray.distributed._messages import ANY_RANK
from rocarray.distributed._monitor import TICK, Monitor
from rocarray.distributed._transport import Step

if TYPE_CHECKING:
    from rocarray._core.drivers.gpu import GpuDriver

ABORT_SECONDS = 60.0


class _Launched:
    sender = ANY_RANK

    def __init__(self, stream: Stream) -> None:
        self._stream, self._event = stream, Event(enable_timing=False)
        self._event.record(stream)

    def done(self) -> bool:
        return self._event.query()

    def hold(self, stream: Stream) -> None:
        if stream is not self._stream:
            stream.wait_event(self._event)

    def hold_stream(self) -> None:
        self.hold(get_current_stream(self._stream.device))


class GpuTransport:
    dtypes = frozenset(ccl.TYPES)
    operations = frozenset(ccl.OPERATIONS) - {"avg"}
    _communicator: ccl.Communicator

    def __init__(self, device: Device) -> None:
        self.library = ccl.library_for(device)
        self.name, self.device = ccl.NAMES[device.kind], device
        self.side_stream: Stream | None = Stream(device)
        self._joined = False
        self._latest: _Launched | None = None
        self._aborting: threading.Thread | None = None

    def join(self, monitor: Monitor, unique_id: bytes) -> None:
        """Make the communicator. That cannot be interrupted, so it has a thread, which a failure leaves behind."""
        def work() -> None:
            try:
                self._communicator = ccl.Communicator(self.device, monitor.size, unique_id, monitor.rank)
                self._joined = True
            except Exception as error:
                monitor.fail(str(error))

        call = monitor.begin(f"joining {self.library.name}'s communicator")
        thread = threading.Thread(target=work, name="rocarray.distributed join", daemon=True)
        thread.start()
        while not self._joined:
            thread.join(TICK)
            monitor.raise_failure()
        call.done = lambda: True
        monitor.is_finished(call)

    def launch(self, name: str, steps: Sequence[Step], stream: Stream) -> _Launched:
        # Borrowing may launch kernels, so all of it comes before the group.
        addresses = [
            (_borrow.address(step.source, stream, False), _borrow.address(step.target, stream, True)) for step in steps
        ]
        if self._latest is not None:  # a communicator's kernels must run in one order on every rank
            self._latest.hold(stream)

        def call_library() -> None:
            self.library.group_start()
            try:
                for step, (source, target) in zip(steps, addresses, strict=True):
                    self._call(step, source, target, _borrow.handle(stream))
            finally:
                self._communicator.group_end()

        nbytes = sum(array.nbytes for step in steps for array in (step.source, step.target) if array is not None)
        _borrow.traced(stream, name, nbytes, call_library)
        self._latest = _Launched(stream)
        return self._latest

    def _call(self, step: Step, source: int, target: int, stream: int) -> None:
        communicator, byte = self._communicator, ccl.TYPES["uint8"]
        array = step.target if step.source is None or step.action == "reduce_scatter" else step.source
        assert array is not None
        if array.size == 0:  # the other end skips it too
            return
        if step.op:
            reduction = array.size, ccl.TYPES[array.dtype.name], ccl.OPERATIONS[step.op]
        match step.action:
            case "all_reduce":
                communicator.all_reduce(source, target, *reduction, stream)
            case "reduce":
                communicator.reduce(source, target, *reduction, step.peer, stream)
            case "reduce_scatter":
                communicator.reduce_scatter(source, target, *reduction, stream)
            case "broadcast":
                communicator.broadcast(source or target, source or target, array.nbytes, byte, step.peer, stream)
            case "all_gather":
                communicator.all_gather(source, target, array.nbytes, byte, stream)
            case "send":
                communicator.send(source, array.nbytes, byte, step.peer, stream)
            case "receive":
                communicator.receive(target, array.nbytes, byte, step.peer, stream)

    def check(self) -> None:
        if self._joined:
            self._communicator.check()

    def abort(self, monitor: Monitor) -> None:
        if self._joined:
            if monitor.cut_short:
                self._spoil(monitor.raise_failure)
            self._aborting = threading.Thread(target=self._abort_or_exit, args=(monitor,), daemon=True)
            self._aborting.start()

    def _abort_or_exit(self, monitor: Monitor) -> None:
        aborting = threading.Thread(target=self._communicator.abort, name="rocarray.distributed abort", daemon=True)
        aborting.start()
        aborting.join(ABORT_SECONDS)
        if aborting.is_alive():  # the kernels spin on, and a thread that waits for them cannot be woken
            print(f"rocarray.distributed: {monitor.failure}", file=sys.stderr)
            print(f"{self.library.name} did not abort within {ABORT_SECONDS:g} s: exiting", file=sys.stderr, flush=True)
            os._exit(1)

    def _spoil(self, refuse: Callable[[], None] | None) -> None:
        cast("GpuDriver", registry.get_driver(self.device.kind)).spoil(self.device.index, refuse)

    def close(self) -> None:
        if self._aborting is not None:
            self._aborting.join()
            self._spoil(None)
        elif self._joined:
            self._communicator.destroy()
