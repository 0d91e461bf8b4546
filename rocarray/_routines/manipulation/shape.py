"""Functions that give an array's elements another shape or type, or describe them."""

import math
from types import SimpleNamespace
from typing import Any, SupportsIndex

import numpy
from numpy import broadcast_shapes
from numpy.typing import DTypeLike

from rocarray._core import views
from rocarray._core.attributes import locate
from rocarray._core.construction import asanyarray, is_scalar
from rocarray._core.conversion import as_operand, find_device
from rocarray._core.hints import AxisLike, DeviceLike, Order, ShapeLike
from rocarray._core.layout import normalize_axes
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import as_any_array
from rocarray._core.subclassing import as_type_of, plain
from rocarray._routines.arguments import adopted

__all__ = [
    "astype",
    "atleast_1d",
    "atleast_2d",
    "atleast_3d",
    "broadcast_arrays",
    "broadcast_shapes",
    "broadcast_to",
    "expand_dims",
    "flip",
    "imag",
    "isscalar",
    "may_share_memory",
    "moveaxis",
    "ndim",
    "permute_dims",
    "ravel",
    "real",
    "reshape",
    "shape",
    "shares_memory",
    "size",
    "squeeze",
    "swapaxes",
    "transpose",
]


def reshape(a: Any, /, shape: ShapeLike, order: Order = "C", *, copy: bool | None = None) -> ndarray:
    """Return the elements in another shape, as a view where that is possible."""
    if type(a) is ndarray:
        return views.reshape(a, shape, order, copy)
    return as_any_array(a).reshape(shape, order=order, copy=copy)


def ravel(a: Any, order: Order = "C") -> ndarray:
    """Return the elements as one contiguous axis, as a view where that is possible."""
    return views.ravel(a, order) if type(a) is ndarray else as_any_array(a).ravel(order)


def transpose(a: Any, axes: AxisLike | None = None) -> ndarray:
    """Return a view with the axes in the given order, or reversed."""
    return views.transpose(a, axes) if type(a) is ndarray else as_any_array(a).transpose(axes)


permute_dims = transpose


def swapaxes(a: Any, axis1: SupportsIndex, axis2: SupportsIndex) -> ndarray:
    """Return a view with two axes exchanged."""
    return views.swap_axes(a, axis1, axis2) if type(a) is ndarray else as_any_array(a).swapaxes(axis1, axis2)


def moveaxis(a: Any, source: AxisLike, destination: AxisLike) -> ndarray:
    """Return a view with the axes `source` at the places `destination`, and the others in their old order."""
    a = as_any_array(a)
    source, destination = normalize_axes(source, a.ndim), normalize_axes(destination, a.ndim)
    if len(source) != len(destination):
        raise ValueError("`source` and `destination` arguments must have the same number of elements")
    moved = dict(zip(destination, source, strict=True))
    others = (axis for axis in range(a.ndim) if axis not in source)
    return a.transpose([moved[place] if place in moved else next(others) for place in range(a.ndim)])


def squeeze(a: Any, axis: AxisLike | None = None) -> ndarray:
    """Return a view without the given axes of extent 1, or without all of them."""
    return views.squeeze(a, axis) if type(a) is ndarray else as_any_array(a).squeeze(axis)


def expand_dims(a: Any, axis: AxisLike) -> ndarray:
    """Return a view with a new axis of extent 1 at each of the given places."""
    a = asanyarray(a)
    return as_type_of(views.expand_dims(a, axis), a)


def flip(m: Any, axis: AxisLike | None = None) -> ndarray:
    """Return a view with the order of elements reversed along the given axes, or along all."""
    m = as_any_array(m)
    axes = range(m.ndim) if axis is None else normalize_axes(axis, m.ndim)
    return m[tuple(slice(None, None, -1 if place in axes else 1) for place in range(m.ndim))]


def broadcast_to(array: Any, shape: ShapeLike, subok: bool = False) -> ndarray:
    """Return a read-only view in which the array repeats to fill `shape`."""
    array = asanyarray(array)
    view = views.broadcast_to(array, shape)
    return as_type_of(view, array) if subok else view


def _together(values: tuple[Any, ...]) -> list[ndarray]:
    """Arrays, with host data put beside the first of ours."""
    device = find_device(values)
    return [asanyarray(value, device=None if isinstance(value, ndarray) else device) for value in values]


def broadcast_arrays(*args: Any, subok: bool = False) -> tuple[ndarray, ...]:
    """Return the arrays broadcast to one shape. Those whose shape changes become read-only views."""
    arrays = _together(args) if subok else [plain(array) for array in _together(args)]
    common = broadcast_shapes(*(array.shape for array in arrays))
    return tuple(array if array.shape == common else broadcast_to(array, common, True) for array in arrays)


def _at_least(values: tuple[Any, ...], *new_axes: tuple[int, ...]) -> Any:
    """Give an array of each rank the new axes that `new_axes` lists for that rank."""
    results = tuple(
        expand_dims(array, new_axes[array.ndim]) if array.ndim < len(new_axes) else array for array in _together(values)
    )
    return results[0] if len(results) == 1 else results


def atleast_1d(*arys: Any) -> Any:
    """Return each argument as an array of one axis or more; a tuple of them unless there is exactly one."""
    return _at_least(arys, (0,))


def atleast_2d(*arys: Any) -> Any:
    """Return each argument as an array of two axes or more. A vector becomes a row."""
    return _at_least(arys, (0, 1), (0,))


def atleast_3d(*arys: Any) -> Any:
    """Return each argument as an array of three axes or more. (N,) becomes (1, N, 1), and (M, N) becomes (M, N, 1)."""
    return _at_least(arys, (0, 1, 2), (0, 2), (2,))


def real(val: Any) -> Any:
    """Return the real part."""
    return (val if isinstance(val, int | float | complex) else as_any_array(val)).real


def imag(val: Any) -> Any:
    """Return the imaginary part."""
    return (val if isinstance(val, int | float | complex) else as_any_array(val)).imag


def astype(x: Any, dtype: DTypeLike | None, /, *, copy: bool = True, device: DeviceLike = None) -> ndarray:
    """Return the array cast to another type, and moved to `device` if one is given."""
    if not isinstance(x, ndarray | numpy.ndarray | numpy.generic):
        raise TypeError(f"astype: the input must be an array or a scalar, not {type(x).__name__}")
    if not isinstance(x, ndarray):
        return asanyarray(x, device=device).astype(dtype, copy=False)
    moved = x if device is None else x.to(device)
    return moved.astype(dtype, copy=copy and moved is x)


def shape(a: Any) -> tuple[int, ...]:
    """Return the extent of each axis."""
    a = adopted(a)
    return numpy.shape(a) if find_device(a) is None else as_operand(a).shape


def ndim(a: Any) -> int:
    """Return the number of axes."""
    return len(shape(a))


def size(a: Any, axis: AxisLike | None = None) -> int:
    """Return the number of elements, in all or along the given axes."""
    extents = shape(a)
    return math.prod(extents if axis is None else (extents[place] for place in normalize_axes(axis, len(extents))))


def isscalar(element: Any) -> bool:
    """Return whether the argument is a Python or NumPy scalar, or one of the 0-d arrays that stand for scalars."""
    return is_scalar(element) or numpy.isscalar(element)


def _outline(value: Any) -> tuple[object, Any]:
    """An address space, and a NumPy array that lies in it as `value` does. Its elements must never be touched."""
    value = adopted(value)
    if not isinstance(value, ndarray):
        return "cpu", value if find_device(value) is None else ()
    space, address = locate(value)
    if is_scalar(value) or value.size == 0:
        return space, ()
    interface = {"version": 3, "shape": value.shape, "strides": value.strides, "typestr": value.dtype.str}
    origin = 0 if value.device is space else 4096  # NumPy takes an address of 0 for a request to allocate
    return space, numpy.asarray(SimpleNamespace(__array_interface__={**interface, "data": (origin + address, True)}))


def shares_memory(a: Any, b: Any, /, max_work: Any = None) -> bool:
    """Return whether two arrays have an element's memory in common. `max_work` limits the search, as in NumPy."""
    (first_space, first), (second_space, second) = _outline(a), _outline(b)
    return first_space == second_space and numpy.shares_memory(first, second, max_work)


def may_share_memory(a: Any, b: Any, /, max_work: Any = None) -> bool:
    """Return whether the ranges of memory that two arrays span overlap."""
    (first_space, first), (second_space, second) = _outline(a), _outline(b)
    return first_space == second_space and numpy.may_share_memory(first, second, max_work)
