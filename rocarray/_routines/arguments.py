"""How routines read their arguments, `out` included."""

import functools
import operator
from typing import Any, SupportsIndex

import numpy

from rocarray._core.axes import inverse_order
from rocarray._core.caller import warn
from rocarray._core.construction import to_scalar
from rocarray._core.conversion import as_operand, find_device, shared_view
from rocarray._core.layout import normalize_axis
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import as_target, deliver


def operands(*values: Any) -> list[ndarray]:
    """Return the values as arrays on one device."""
    device = find_device(values)
    return [as_operand(value, device) for value in values]


def adopted(value: Any) -> Any:
    """Return a view of another library's GPU array, which NumPy would take for one object, or else the value."""
    view = None if isinstance(value, ndarray) else shared_view(value)
    return value if view is None else view


def on_host(value: Any) -> Any:
    """Return a value that decides a shape, or is to be written out, as something that NumPy takes."""
    return value if find_device(value) is None else as_operand(value).get()


def host_number(value: Any) -> Any:
    """Return the NumPy scalar for one of our 0-d arrays, or else the value."""
    return value.get()[()] if isinstance(value, ndarray) else value


def where_it_is(value: Any) -> Any:
    """Return one of our arrays if the value holds any, and else NumPy's, which can be checked without a wait."""
    return numpy.asarray(value) if find_device(value) is None else as_operand(value)


def inexact(array: ndarray) -> ndarray:
    """Return booleans and integers as float64, and any other array as it is."""
    return array.astype(numpy.float64) if array.dtype.kind in "biu" else array


def widened(array: ndarray) -> ndarray:
    """Return 16-bit floats as float32, so that a formula is rounded once, at its end. The cast fuses."""
    return array.astype(numpy.float32) if array.itemsize == 2 and array.dtype.kind not in "iu" else array


def integer_tuple(given: Any) -> tuple[int, ...]:
    """Return one integer, or each of a sequence, as Python's."""
    given = on_host(given)
    return tuple(map(operator.index, given if numpy.iterable(given) else [given]))


def with_axis(array: ndarray, axis: SupportsIndex | None, *, scalar_is_vector: bool = False) -> tuple[ndarray, int]:
    """Return the array, flattened if the axis is None, and the axis as a number that is not negative."""
    if axis is None or (scalar_is_vector and array.ndim == 0):
        array = array.reshape(-1)
    return array, normalize_axis(0 if axis is None else axis, array.ndim)


def aligned_weights(weights: ndarray, shape: tuple[int, ...], axes: tuple[int, ...] | None) -> ndarray:
    """Return weights, given for each element or along `axes`, so that they broadcast to an array's shape."""
    if weights.shape == shape:
        return weights
    if axes is None:
        raise TypeError(f"an axis must be given when the array has the shape {shape} and its weights {weights.shape}")
    if weights.shape != tuple(shape[axis] for axis in axes):
        raise ValueError(f"weights of shape {weights.shape} do not fit the axes {axes} of the shape {shape}")
    weights = weights.transpose(inverse_order(axes))
    return weights.reshape([extent if axis in axes else 1 for axis, extent in enumerate(shape)])


def delivered(result: ndarray, out: Any) -> Any:
    """Return a new result, as a scalar if it has no axes, or else store it in `out`, which has the same shape."""
    if out is None:
        return to_scalar(result)
    target = as_target(out, result.device)
    if target.shape != result.shape:
        raise ValueError(f"out= has the shape {target.shape}, but the result has the shape {result.shape}")
    target[...] = result
    return deliver(target, out)


@functools.cache
def warn_once(message: str) -> None:
    """Tell the user, once in a process, that a call takes a slow path."""
    warn(message, RuntimeWarning)
