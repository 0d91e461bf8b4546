"""The backend for the CPU, over mpi4py's calls for buffers. None of them pickles, and none blocks."""

import threading
import time
from collections.abc import Sequence
from typing import Any

from rocarray._core import lending
from rocarray._core.ndarray import ndarray
from rocarray._core.runtime.device import Device
from rocarray._core.runtime.stream import Stream
from rocarray.distributed import _messages, _mpi_runtime
from rocarray.distributed._errors import DistError
from rocarray.distributed._messages import ANY_RANK, Message
from rocarray.distributed._monitor import Monitor, poll
from rocarray.distributed._transport import Step

TYPES = {
    **{f"{sign}int{bits}": f"{sign}int{bits}_t".upper() for sign in ("", "u") for bits in (8, 16, 32, 64)},
    "float32": "FLOAT",
    "float64": "DOUBLE",
}
OPERATIONS = {"sum": "SUM", "product": "PROD", "max": "MAX", "min": "MIN", "band": "BAND", "bor": "BOR", "bxor": "BXOR"}

_in_flight: set[object] = set()  # MPI may use their memory for ever, if their group has failed


class _Requests:
    def __init__(self, mpi: Any, steps: Sequence[Step]) -> None:
        self.sender = ANY_RANK
        self.requests: list[Any] = []
        self._mpi, self._steps, self._lock = mpi, steps, threading.Lock()
        self._error: str | None = None
        if steps:
            _in_flight.add(self)

    def done(self) -> bool:
        with self._lock:
            if self.requests and self._error is None:
                self._test()
            if self._error is not None:
                raise DistError(self._error)
            return not self.requests

    def _test(self) -> None:
        statuses = [self._mpi.Status() for _ in self.requests]
        try:
            if not self._mpi.Request.Testall(self.requests, statuses):
                return
        except self._mpi.Exception as error:
            self._error = self._explain(error, statuses)
            return
        for step, status in zip(self._steps, statuses, strict=True):
            if step.action == "receive" and step.target is not None:
                self.sender = status.source
                if (sent := status.Get_count(self._mpi.BYTE)) != step.target.nbytes:
                    self._error = f"rank {status.source} sent {sent} bytes for an array of {step.target.nbytes}"
        self.requests, self._steps = [], ()
        _in_flight.discard(self)

    def _explain(self, error: Any, statuses: Sequence[Any]) -> str:
        for step, status in zip(self._steps, statuses, strict=True):
            if self._mpi.Get_error_class(status.error) == self._mpi.ERR_TRUNCATE:
                sender = f"rank {status.source}" if step.action == "receive" else "another rank"
                return f"{sender} sent more than the array holds"
        return f"MPI reports: {error}"

    def hold_stream(self) -> None:
        pass


class MpiLinks:
    """Links over a communicator of their own. The launcher ends the job when a rank dies, so none ever closes."""

    def __init__(self, mpi: Any, communicator: Any) -> None:
        self._mpi, self._communicator = mpi, communicator
        self._sending: list[Any] = []

    def send(self, rank: int, message: Message) -> None:
        self._sending = [request for request in self._sending if not request.Test()]
        self._sending.append(self._communicator.Isend(message.pack(), rank))

    def receive(self, seconds: float) -> list[tuple[int, Message | None]]:
        arrivals, status, record = [], self._mpi.Status(), bytearray(_messages.SIZE)
        while self._communicator.Iprobe(status=status):
            self._communicator.Recv(record, status.source)
            arrivals.append((status.source, _messages.unpack(bytes(record))))
        if not arrivals:
            time.sleep(seconds)
        return arrivals

    def close(self) -> None:
        # The communicator is not freed: a later one in its place would receive the messages that came too late.
        if not poll(lambda: self._mpi.Request.Testall(self._sending), time.monotonic() + 1):
            _in_flight.add(self)


class MpiTransport:
    name = "mpi"
    side_stream: Stream | None = None
    dtypes = frozenset(TYPES)
    operations = frozenset(OPERATIONS)

    def __init__(self, seconds: float) -> None:
        self.device = Device.cpu()
        self._mpi = _mpi_runtime.start(seconds)
        self.rank, self.size = self._mpi.COMM_WORLD.rank, self._mpi.COMM_WORLD.size
        self._communicator, self._control = self._duplicate(seconds), self._duplicate(seconds)
        self.links = MpiLinks(self._mpi, self._control)
        self._failed = False

    def _duplicate(self, seconds: float) -> Any:
        """Our messages must not meet the program's own."""
        communicator, request = self._mpi.COMM_WORLD.Idup()
        if not poll(request.Test, time.monotonic() + seconds):
            _in_flight.add(communicator)
            _mpi_runtime.abort_at_exit(self._mpi.COMM_SELF)
            raise DistError(f"some rank did not call init_process_group within {seconds:g} s")
        communicator.Set_errhandler(self._mpi.ERRORS_RETURN)
        return communicator

    def launch(self, name: str, steps: Sequence[Step], stream: Stream) -> _Requests:
        launched = _Requests(self._mpi, steps)
        buffers = [
            (self._lend(step, step.source, stream, False), self._lend(step, step.target, stream, True))
            for step in steps
        ]
        for step, (source, target) in zip(steps, buffers, strict=True):
            launched.requests.append(self._start(step, source, target))
        return launched

    def _lend(self, step: Step, array: ndarray | None, stream: Stream, write: bool) -> Any:
        if array is None:
            return None
        memory = self._mpi.buffer.fromaddress(lending.address(array, stream, write, "collective"), array.nbytes)
        return memory, getattr(self._mpi, TYPES[array.dtype.name] if step.op else "BYTE")

    def _start(self, step: Step, source: Any, target: Any) -> Any:
        mpi, communicator = self._mpi, self._communicator
        op = step.op and getattr(mpi, OPERATIONS[step.op])
        source = mpi.IN_PLACE if step.source is step.target else source
        match step.action:
            case "all_reduce":
                return communicator.Iallreduce(source, target, op)
            case "reduce":
                return communicator.Ireduce(source, target, op, step.peer)
            case "reduce_scatter":
                return communicator.Ireduce_scatter_block(source, target, op)
            case "broadcast":
                return communicator.Ibcast(source or target, step.peer)
            case "all_gather":
                return communicator.Iallgather(source, target)
            case "send":
                return communicator.Isend(source, step.peer, step.tag + 1)
            case "receive":
                return communicator.Irecv(target, mpi.ANY_SOURCE if step.peer == ANY_RANK else step.peer, step.tag + 1)

    def check(self) -> None:
        pass

    def abort(self, monitor: Monitor) -> None:
        self._failed = True
        _mpi_runtime.abort_at_exit(self._control)

    def close(self) -> None:
        if not self._failed:
            self._communicator.Free()
