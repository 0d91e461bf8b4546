"""Arrays from and to NumPy, and host memory for fast transfers."""

from typing import Any

import numpy
from numpy.typing import DTypeLike

from rocarray._core.construction import blank
from rocarray._core.conversion import as_operand, find_device
from rocarray._core.hints import DeviceLike, Order, ShapeLike
from rocarray._core.ndarray import ndarray
from rocarray._core.runtime.device import as_device
from rocarray._core.transfer import pinned_bytes, upload
from rocarray._routines.arguments import adopted

__all__ = ["asnumpy", "empty_pinned", "from_numpy"]


def from_numpy(array: numpy.ndarray, device: DeviceLike = None, non_blocking: bool = False) -> ndarray:
    """Return a copy of a NumPy array on `device`, or on the current device.

    With `non_blocking` the call does not wait for a GPU. An array from `empty_pinned` is then read later, in stream
    order, and must stay unchanged until the stream has been synchronized. Any other array is read at the call.
    """
    if not isinstance(array, numpy.ndarray):
        raise TypeError(f"from_numpy takes a NumPy array, not {type(array).__name__}: asarray takes anything")
    return upload(numpy.asarray(array), as_device(device), non_blocking)


def asnumpy(a: Any, *, order: Order = "K", out: numpy.ndarray | None = None) -> numpy.ndarray:
    """Return an array, or anything else that `numpy.asarray` takes, as a NumPy array: a new one, or `out`."""
    a = adopted(a)
    if find_device(a) is not None:
        return as_operand(a).get(order=order, out=out)
    if out is None:
        return numpy.asarray(a, order=order)  # type: ignore[arg-type]
    numpy.copyto(out, a, "equiv")
    return out


def empty_pinned(
    shape: ShapeLike, dtype: DTypeLike | None = None, order: Order = "C", *, device: DeviceLike = None
) -> numpy.ndarray:
    """Return a NumPy array, its elements not set, that `device` or the current one copies to and from at full speed.

    Its memory is page-locked, so use it for transfers that recur: `from_numpy(pinned)` and `array.get(out=pinned)`.
    """
    model = blank(shape, dtype, order, "cpu")  # its size is bounded by the host's memory, not the device's
    memory = pinned_bytes(as_device(device), max(model.nbytes, 1))
    return numpy.ndarray(model.shape, model.dtype, memory, 0, model.strides)
