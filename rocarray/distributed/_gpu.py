"""The backend for GPUs. Its steps are kernels on a stream, for which the host does not wait."""

from collections.abc import Sequence

from rocarray._core import lending
from rocarray._core.runtime.device import Device
from rocarray._core.runtime.stream import Event, Stream, get_current_stream
from rocarray._core.vendor import ccl
from rocarray.distributed._communicator import Owner
from rocarray.distributed._messages import ANY_RANK
from rocarray.distributed._monitor import Monitor
from rocarray.distributed._transport import Step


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


def _call(communicator: ccl.Communicator, step: Step, source: int, target: int, stream: int) -> None:
    byte = ccl.TYPES["uint8"]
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


class GpuTransport:
    dtypes = frozenset(ccl.TYPES)
    operations = frozenset(ccl.OPERATIONS) - {"avg"}

    def __init__(self, device: Device) -> None:
        self.library = ccl.library_for(device)
        self.name, self.device = ccl.NAMES[device.kind], device
        self.side_stream: Stream | None = Stream(device)
        self.owner = Owner(device)
        self._latest: _Launched | None = None

    def launch(self, name: str, steps: Sequence[Step], stream: Stream) -> _Launched:
        communicator = self.owner.communicator
        assert communicator is not None
        # Borrowing may launch kernels, so all of it comes before the group.
        addresses = [
            (
                lending.address(step.source, stream, False, "collective"),
                lending.address(step.target, stream, True, "collective"),
            )
            for step in steps
        ]
        if self._latest is not None:  # a communicator's kernels must run in one order on every rank
            self._latest.hold(stream)

        def call_library() -> None:
            self.library.group_start()
            try:
                for step, (source, target) in zip(steps, addresses, strict=True):
                    _call(communicator, step, source, target, lending.handle(stream))
            finally:
                communicator.group_end()

        nbytes = sum(array.nbytes for step in steps for array in (step.source, step.target) if array is not None)
        lending.traced(stream, name, "distributed", nbytes, call_library)
        self._latest = _Launched(stream)
        return self._latest

    def check(self) -> None:
        if self.owner.communicator is not None:
            self.owner.communicator.check()

    def abort(self, monitor: Monitor) -> None:
        self.owner.abort(monitor)

    def close(self) -> None:
        self.owner.close()
