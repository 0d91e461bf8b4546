"""The pickle format. Stored pickles must open for ever: see docs/compatibility.md. A change is a new version."""

import pickle
from collections.abc import Callable, Sequence
from typing import Any

import numpy

from rocarray._core.construction import blank, is_scalar, to_scalar
from rocarray._core.drivers import registry
from rocarray._core.drivers.errors import DeviceError
from rocarray._core.dtypes import device_dtype, is_bfloat16
from rocarray._core.runtime.device import Device, as_device, current_device
from rocarray._core.storage import become, is_exported
from rocarray._core.strided import Strided
from rocarray._core.subclassing import as_type, plain
from rocarray._core.transfer import upload

VERSION = 1
_reasons_to_use_current_device: list[Callable[[], bool]] = []


def describe(array: Strided, is_scalar: bool, protocol: int) -> tuple[Any, ...]:
    """Return what `__reduce_ex__` does."""
    return _unpickle_array, _fields(array, is_scalar, protocol)


def describe_instance(array: Strided) -> tuple[Any, ...]:
    """Return what a subclass's `__reduce__` does. As in NumPy, the third item is a tuple that it may add to."""
    return _unpickle_subclass, (type(array),), _fields(plain(array), False, 0)


def restore(array: Strided, state: tuple[Any, ...]) -> None:
    """Do what `__setstate__` does."""
    if is_scalar(array):
        raise TypeError("a scalar cannot be changed")
    if is_exported(array):
        raise ValueError("cannot replace the memory of an array whose address has been given out")
    become(array, _unpickle_array(*state))


def use_current_device_when(condition: Callable[[], bool]) -> None:
    """Make arrays be unpickled on the current device, whichever they came from, while `condition()` holds."""
    _reasons_to_use_current_device.append(condition)


def take_apart(array: Strided) -> tuple[str, tuple[int, ...], tuple[int, ...], memoryview]:
    """Return the dtype's name, the shape, the axes from outermost to innermost, and the bytes in that order."""
    host = array.get()
    axes = tuple(sorted(range(host.ndim), key=lambda axis: -host.strides[axis]))
    elements = host.transpose(axes).ravel().view(numpy.uint8)
    return "bfloat16" if is_bfloat16(host.dtype) else host.dtype.str, host.shape, axes, elements.data


def assemble(
    dtype: Any, shape: Sequence[int], axes: Sequence[int], data: Any, is_scalar: bool, device: Device
) -> Strided:
    """Undo `take_apart`."""
    dtype = device_dtype(dtype) if dtype == "bfloat16" else dtype
    host = numpy.frombuffer(data, dtype).reshape([shape[axis] for axis in axes]).transpose(numpy.argsort(axes))
    array = upload(host, device)
    return to_scalar(array) if is_scalar else array


def _fields(array: Strided, is_scalar: bool, protocol: int) -> tuple[Any, ...]:
    dtype, shape, axes, elements = take_apart(array)
    data = pickle.PickleBuffer(elements) if protocol >= 5 else elements.tobytes()
    return VERSION, dtype, shape, axes, data, is_scalar, str(array.device)


def _home(name: str) -> Device:
    """The device that an array came from or, if there is no such device, the current one."""
    # A forked worker that fails to unpickle its task dies, and its pool then waits for ever.
    if registry.is_inherited(name.partition(":")[0]):
        return Device.cpu()
    if any(condition() for condition in _reasons_to_use_current_device):
        return current_device()
    try:
        return as_device(name)
    except DeviceError:
        return current_device()


def _unpickle_array(version: int, *fields: Any) -> Strided:
    """Rebuild a pickled array."""
    if version != VERSION:
        raise pickle.UnpicklingError(
            f"this array was pickled in format {version!r}, and this rocarray reads format {VERSION}: upgrade rocarray"
        )
    dtype, shape, axes, data, is_scalar, device_name = fields
    return assemble(dtype, shape, axes, data, is_scalar, _home(device_name))


def _unpickle_subclass(kind: type) -> Strided:
    """Make the instance that `__setstate__` fills."""
    return as_type(blank(0, device="cpu"), kind, None)


# The names that pickles hold, so that this module is free to move.
_unpickle_array.__module__ = _unpickle_subclass.__module__ = "rocarray"
