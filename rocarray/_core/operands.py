"""How every call reads its arrays: inputs, masks and `out`, which may each be on the host."""

from collections.abc import Iterable
from typing import Any

import numpy

from rocarray._core.caller import warn_of_discarded_imaginary
from rocarray._core.conversion import as_operand, find_device
from rocarray._core.dtypes import dtype_kind
from rocarray._core.runtime.device import Device, current_device
from rocarray._core.strided import Strided
from rocarray._core.subclassing import plain
from rocarray._core.transfer import download_into, upload
from rocarray._core.ufuncs import promotion
from rocarray._core.ufuncs.elementwise import kind_of


class _Absent:
    def __repr__(self) -> str:
        return "<no value>"


ABSENT: Any = _Absent()  # the default of an argument for which None means something


def device_for(*operands: object) -> Device:
    """The device of the first array among the operands, or else the current one."""
    return find_device(operands) or current_device()


def as_array(value: Any, *others: object) -> Strided:
    """`value` as a plain array. Host data goes to the device of the other operands."""
    return plain(value) if isinstance(value, Strided) else as_operand(value, device_for(value, *others))


def as_any_array(value: Any, *others: object) -> Strided:
    """Like `as_array`, but an instance of a subclass stays one, so that its own methods are called."""
    return value if isinstance(value, Strided) else as_operand(value, device_for(value, *others))


def as_input(value: Any, device: Device) -> Any:
    """A scalar, which travels as a kernel argument, or an array on the device."""
    if type(value) is numpy.ndarray and value.ndim == 0 and dtype_kind(value.dtype) in "biufc":
        value = value[()]
    return value if kind_of(value) >= 0 and not isinstance(value, Strided) else as_operand(value, device)


def as_mask(where: Any, device: Device) -> Any:
    """The argument `where` as a boolean array, or None if it is plainly true."""
    if where is True:
        return None
    if isinstance(where, Strided | numpy.ndarray) and where.dtype != bool:
        raise TypeError(f"where= must be boolean: cannot cast array data from {where.dtype} to bool safely")
    return as_operand(where, device, bool)


def single_output(name: str, out: Any) -> Any:
    """The argument `out` of a call that has one result, without any tuple around it."""
    if not isinstance(out, tuple):
        return out
    if len(out) != 1:
        raise ValueError(f"{name}: the 'out' tuple must have exactly one entry")
    return out[0]


def as_target(out: Any, device: Device) -> Any:
    """The array on the device that takes a result meant for `out`. `deliver` finishes the job."""
    if isinstance(out, Strided):
        return as_operand(out, device)
    if not isinstance(out, numpy.ndarray):
        raise TypeError(f"out= must be an array, not {type(out).__name__}")
    if not out.flags.writeable:
        raise ValueError("output array is read-only")
    return upload(out, device)


def deliver(target: Strided, out: Any) -> Any:
    """Return `out`, after copying the result back if it is a NumPy array."""
    if not isinstance(out, Strided):
        download_into(target, out)
    return out


def warn_of_lost_imaginary_part(sources: Iterable[int], targets: Iterable[int | None]) -> None:
    """Give NumPy's warning for each of these casts between kinds that goes from a complex type to a real one."""
    for source, target in zip(sources, targets, strict=True):
        if target is not None and promotion.category(source) == "c" and promotion.category(target) in "iuf":
            warn_of_discarded_imaginary()
