"""Where `ndarray`'s transfer methods put the elements."""

import operator
from typing import Any

import numpy

from rocarray._core.drivers import registry
from rocarray._core.drivers.errors import DeviceError
from rocarray._core.runtime.device import Device, as_device, current_device
from rocarray._core.strided import Strided
from rocarray._core.transfer import download_into


def choose_gpu(kind: str | None, wanted: Any, own: Device) -> Device:
    """Return the GPU of `kind` (None: the kind that is present) that `wanted`, an index, a name or None, asks for."""
    if isinstance(wanted, str | Device):
        named, _, index = str(wanted).partition(":")
        if named not in ("rocm", kind or "cuda") or (index and not index.isdecimal()):
            raise ValueError(
                f".{kind or 'cuda'}() cannot move an array to {str(wanted)!r}: give it a GPU's index, or use .to()"
            )
        wanted = int(index) if index else None
    kinds = [kind] if kind else ["rocm", "cuda"]
    near = own if own.kind in kinds else current_device()
    if near.kind in kinds:
        return near if wanted is None else as_device(f"{near.kind}:{operator.index(wanted)}")
    kind = kind or registry.default_kind()
    if kind == "cpu":
        raise DeviceError(f".cuda() needs a GPU: {registry.explain_absence('rocm')}")
    return as_device(kind if wanted is None else f"{kind}:{operator.index(wanted)}")


def get_on(stream: Any, array: Strided, order: Any, out: Any) -> Any:
    """Do what `array.get` does, on a stream of ours or of `cuda_compat`."""
    if not hasattr(stream, "wait_event"):
        raise TypeError(f"get: the first argument is a stream, not {type(stream).__name__}: name order= and out=")
    with stream._as_current() if hasattr(stream, "_as_current") else stream:
        return array.get(order=order, out=out)


def get_into(array: Strided, out: Any) -> Any:
    """Fill the NumPy array `out` with the elements of `array`, and return it."""
    if not isinstance(out, numpy.ndarray):
        raise TypeError(f"get: out must be a NumPy array, not {type(out).__name__}")
    if out.dtype.newbyteorder("=") != array.dtype:
        raise TypeError(f"get: out has dtype {out.dtype}, but the array has dtype {array.dtype}")
    if not out.flags.writeable:
        raise ValueError("get: out is read-only")
    download_into(array, out)
    return out
