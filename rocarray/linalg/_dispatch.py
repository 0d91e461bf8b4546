"""Hands arrays to the library that serves their device: a GPU's solver, or NumPy."""

import functools
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import numpy

from rocarray._core import lending
from rocarray._core.construction import blank, to_scalar
from rocarray._core.ndarray import ndarray
from rocarray._core.primitives.kernel import call_on_views
from rocarray._core.runtime.device import Device
from rocarray._core.runtime.settings import strict_transfers
from rocarray._core.runtime.stream import Stream
from rocarray._core.strided import positions
from rocarray._core.transfer import pinned_bytes, upload
from rocarray._core.vendor.providers import SOLVERS
from rocarray._core.vendor.solvers.interface import Solver, Stack
from rocarray.linalg._checks import common_type

MAX_ELEMENTS = 2**31 - 1  # in one argument of one call: the libraries compute offsets as ints
MAX_STACK = 65535  # the stack is an axis of a grid, and not every release splits it

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


def checked_stream(device: Device) -> Stream:
    """Return the current stream. A capture is refused: a replay could not raise LinAlgError."""
    return lending.uncaptured_stream(device, "factoring a matrix")


def solver_of(device: Device) -> Solver:
    """Return the solver of a GPU that has one."""
    solver = SOLVERS[device]
    assert solver is not None
    return solver


def or_by_numpy(on_gpu: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Where no solver can run a function, call the one in `numpy.linalg` with the same name and parameters."""
    name = on_gpu.__name__

    @functools.wraps(on_gpu)
    def choose(*arguments: Any, **keywords: Any) -> Any:
        common_type(*(each for each in arguments if isinstance(each, ndarray)))  # NumPy would let bfloat16 through
        device = arguments[0].device
        checked_stream(device)
        solver = None if device.kind == "cpu" else SOLVERS[device]
        if solver is None or (name in ("eig", "eigvals") and not solver.has_geev):
            return _by_numpy(name, device, arguments, keywords)
        return on_gpu(*arguments, **keywords)

    return choose


def _by_numpy(name: str, device: Device, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    results = []

    def compute(*on_host: Any) -> None:
        with numpy.errstate(all="ignore"):
            results.append(getattr(numpy.linalg, name)(*on_host, **keywords))

    if device.kind == "cpu":
        call_on_views(f"linalg.{name}", compute, *arguments)
    elif strict_transfers():
        raise TypeError(
            f"linalg.{name} has no routine on {device} and would be computed on the host, which "
            f"ROCARRAY_STRICT_TRANSFERS forbids. Use numpy.linalg.{name}(array.get()) where the copy is intended."
        )
    else:
        compute(*(each.get() if isinstance(each, ndarray) else each for each in arguments))

    def on_device(result: Any) -> ndarray:
        array: Any = upload(numpy.asarray(result), device)
        return to_scalar(array)

    (result,) = results
    return tuple(map(on_device, result)) if isinstance(result, tuple) else on_device(result)


class _Job:
    """Memory that is dropped after a call returns to the pool in the stream's order, so the call's work can use it."""

    def __init__(self, device: Device, routine: str) -> None:
        self.stream = checked_stream(device)
        self._routine = routine
        self._arrays: list[ndarray] = []
        self._pinned: list[numpy.ndarray] = []

    def _address(self, array: ndarray) -> int:
        self._arrays.append(array)
        return lending.address(array, self.stream, True, self._routine)

    def workspace(self, nbytes: int) -> int:
        return self._address(blank(max(nbytes, 1), numpy.uint8, "C", self.stream.device))

    def host_workspace(self, nbytes: int) -> int:
        if nbytes == 0:
            return 0
        self._pinned.append(numpy.frombuffer(pinned_bytes(self.stream.device, nbytes), numpy.uint8))
        return self._pinned[-1].ctypes.data

    def pointers(self, stack: Stack) -> int:
        table = blank(stack.size, numpy.int64, "C", self.stream.device)
        table[...] = positions(table.device, table.shape, (stack.addresses().step,), stack.address)
        return self._address(table)

    def stack(self, array: ndarray, start: int, stop: int) -> Stack:
        size, columns, rows = (len(array), 1, 1)[: 4 - array.ndim] + array.shape[1:]
        skipped = start * rows * columns * array.itemsize
        return Stack(self._address(array) + skipped, min(stop, size) - start, rows, columns, array.dtype)

    def finish(self) -> None:
        if self._pinned:
            lending.keep(self.stream, self._pinned)


def require_countable(rows: int, columns: int) -> None:
    """Refuse a matrix that the solvers cannot index."""
    if rows * columns > MAX_ELEMENTS:
        raise ValueError(
            f"linalg: a {rows} by {columns} matrix is too large for a GPU's solver, which counts in 32 bits: "
            f"a matrix may have {MAX_ELEMENTS} elements"
        )


def run(routine: str, *arguments: Any) -> None:
    """Call a method of Solver, unless an array is empty.

    Each array is C-contiguous, and holds a number, a vector or a transposed matrix for each index of its first axis.
    """
    arrays = [each for each in arguments if isinstance(each, ndarray)]
    if any(array.size == 0 for array in arrays):
        return
    device, size = arrays[0].device, len(arrays[0])
    method = getattr(solver_of(device), routine)
    piece = min(MAX_STACK, MAX_ELEMENTS * size // max(array.size for array in arrays))
    for start in range(0, size, piece):
        job = _Job(device, routine)
        stacks = [job.stack(each, start, start + piece) if isinstance(each, ndarray) else each for each in arguments]
        nbytes = sum(array.nbytes for array in arrays) // size * stacks[0].size
        try:
            lending.traced(job.stream, f"{routine} {arrays[0].dtype}", "linalg", nbytes, method, job, *stacks)
        finally:
            job.finish()
