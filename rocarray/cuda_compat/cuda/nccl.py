"""CuPy's calls of NCCL, which go to RCCL on an AMD GPU. They take addresses, and have no timeout."""

import contextlib
import operator
from collections.abc import Iterator, Sequence
from typing import Self

from rocarray._core.drivers.errors import DeviceError
from rocarray._core.publishing import Transient
from rocarray._core.publishing import publish as _publish
from rocarray._core.runtime.device import current_device
from rocarray._core.vendor import ccl
from rocarray.cuda_compat._names import missing_attributes
from rocarray.cuda_compat.cuda.device import Device

_IMPORTED = set(globals())

NCCL_SUM, NCCL_PROD, NCCL_MAX, NCCL_MIN, NCCL_AVG = (
    ccl.OPERATIONS[name] for name in ("sum", "product", "max", "min", "avg")
)
NCCL_INT8 = NCCL_CHAR = ccl.TYPES["int8"]
NCCL_UINT8 = ccl.TYPES["uint8"]
NCCL_INT32 = NCCL_INT = ccl.TYPES["int32"]
NCCL_UINT32 = ccl.TYPES["uint32"]
NCCL_INT64 = ccl.TYPES["int64"]
NCCL_UINT64 = ccl.TYPES["uint64"]
NCCL_FLOAT16 = NCCL_HALF = ccl.TYPES["float16"]
NCCL_FLOAT32 = NCCL_FLOAT = ccl.TYPES["float32"]
NCCL_FLOAT64 = NCCL_DOUBLE = ccl.TYPES["float64"]
NCCL_BFLOAT16 = ccl.TYPES["bfloat16"]

NcclError = ccl.CclError
NcclError.__module__, NcclError.__qualname__ = __name__, "NcclError"  # the name that pickles hold


def _library() -> ccl.Library:
    return ccl.library_for(current_device())


def get_version() -> int:
    """Return the library's version as one number: 22707 for 2.27.7."""
    return _library().version


def get_build_version() -> int:
    """Return the loaded library's version too: none is needed to build."""
    return get_version()


def get_unique_id() -> bytes:
    """Return the id of a new communicator, to be given to each of its ranks."""
    return _library().unique_id()


def groupStart() -> None:
    """Hold back this thread's calls until `groupEnd`, which starts them together."""
    _library().group_start()


def groupEnd() -> None:
    """Start the calls made since `groupStart`."""
    _library().group_end()


@contextlib.contextmanager
def _grouped() -> Iterator[None]:
    groupStart()
    try:
        yield
    finally:
        groupEnd()


class NcclCommunicator(Transient):
    """Rank `rank` of `ndev`, on the current device. It is freed by `destroy` or `abort`, and not when it is dropped."""

    def __init__(self, ndev: int, commId: bytes | Sequence[int], rank: int) -> None:
        unique_id = bytes(byte % 256 for byte in commId)  # CuPy 13's ids are tuples of signed numbers
        self._own = ccl.Communicator(current_device(), ndev, unique_id, rank)

    @classmethod
    def initAll(cls, devices: int | Sequence[int]) -> list[Self]:
        """Return a communicator for each of some devices of this process, or of the first so many."""
        places = [Device(index) for index in (range(devices) if isinstance(devices, int) else devices)]
        unique_id, communicators = get_unique_id(), []
        with _grouped():
            for rank, place in enumerate(places):
                with place:
                    communicators.append(cls(len(places), unique_id, rank))
        return communicators

    def destroy(self) -> None:
        """Wait for the communicator's work, and free it."""
        self._own.destroy()

    def abort(self) -> None:
        """End the communicator's work, and free it."""
        self._own.abort()

    def check_async_error(self) -> None:
        """Raise an error that the library has met in the background."""
        self._own.check()

    def device_id(self) -> int:
        """Return the number of the communicator's device."""
        return self._own.device.index

    def rank_id(self) -> int:
        """Return this end's rank."""
        return self._own.rank

    def size(self) -> int:
        """Return the number of ranks."""
        return self._own.size

    def allReduce(self, sendbuf: int, recvbuf: int, count: int, datatype: int, op: int, stream: int) -> None:
        """Combine `count` elements of all ranks, for all of them."""
        self._own.all_reduce(sendbuf, recvbuf, count, datatype, op, _handle(stream))

    def reduce(self, sendbuf: int, recvbuf: int, count: int, datatype: int, op: int, root: int, stream: int) -> None:
        """Combine `count` elements of all ranks, for `root`."""
        self._own.reduce(sendbuf, recvbuf, count, datatype, op, root, _handle(stream))

    def reduceScatter(self, sendbuf: int, recvbuf: int, recvcount: int, datatype: int, op: int, stream: int) -> None:
        """Combine the elements of all ranks, and give each `recvcount` of them."""
        self._own.reduce_scatter(sendbuf, recvbuf, recvcount, datatype, op, _handle(stream))

    def broadcast(self, sendbuff: int, recvbuff: int, count: int, datatype: int, root: int, stream: int) -> None:
        """Copy `count` elements from `root` to all ranks."""
        self._own.broadcast(sendbuff, recvbuff, count, datatype, root, _handle(stream))

    def bcast(self, buff: int, count: int, datatype: int, root: int, stream: int) -> None:
        """As `broadcast`, in place."""
        self.broadcast(buff, buff, count, datatype, root, stream)

    def allGather(self, sendbuf: int, recvbuf: int, count: int, datatype: int, stream: int) -> None:
        """Give all ranks `count` elements of each."""
        self._own.all_gather(sendbuf, recvbuf, count, datatype, _handle(stream))

    def send(self, sendbuf: int, count: int, datatype: int, peer: int, stream: int) -> None:
        """Send `count` elements to a rank."""
        self._own.send(sendbuf, count, datatype, peer, _handle(stream))

    def recv(self, recvbuf: int, count: int, datatype: int, peer: int, stream: int) -> None:
        """Receive `count` elements from a rank."""
        self._own.receive(recvbuf, count, datatype, peer, _handle(stream))


def _handle(stream: int) -> int:
    return 0 if operator.index(stream) == 1 else stream  # CUDA's other name for the default stream


_missing = missing_attributes(__name__)


def __getattr__(name: str) -> object:
    if name != "available":
        return _missing(name)
    try:
        _library()
    except DeviceError:
        return False
    return True


__all__ = [name for name in globals() if name not in _IMPORTED and not name.startswith("_")]
_publish(globals())
