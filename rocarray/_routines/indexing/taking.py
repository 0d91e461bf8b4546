"""Taking and putting elements by index."""

import math
import operator
from typing import Any, SupportsIndex

import numpy

from rocarray._core.axes import shape_along
from rocarray._core.conversion import as_operand
from rocarray._core.layout import normalize_axis
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import as_array, as_target, deliver, device_for
from rocarray._core.primitives.gather import gather
from rocarray._core.primitives.places import Index, as_int64, axes_of, check
from rocarray._core.primitives.scatter import scatter
from rocarray._core.strided import positions
from rocarray._core.subclassing import has_gradient, plain
from rocarray._core.ufuncs.ufunc import CLIP
from rocarray._core.upcalls import ROUTINES
from rocarray._core.views import broadcast_to
from rocarray._core.wrapping import also_a_method, keeps_type
from rocarray._routines.arguments import delivered
from rocarray._routines.indexing.advanced import along_axis, as_values, flat_indices, index_array

__all__ = ["put", "put_along_axis", "take", "take_along_axis"]

_MODES = ("clip", "wrap", "raise")  # NumPy also takes their numbers


def parse_mode(mode: Any) -> str:
    """What to do with an index that is out of range: "raise", "wrap" or "clip"."""
    if mode is None:
        return "raise"
    if not isinstance(mode, str):
        mode = dict(enumerate(_MODES)).get(operator.index(mode), mode)
    if mode not in _MODES:
        raise ValueError(f"mode must be one of 'clip', 'raise', or 'wrap', not {mode!r}")
    return mode


def confine(values: ndarray, extent: int, mode: str) -> ndarray:
    """Bring indices into the range of an axis that is not empty, by the mode "wrap" or "clip"."""
    return as_int64(values) % extent if mode == "wrap" else CLIP(as_int64(values), 0, extent - 1)


def integers(name: str, value: Any, like: ndarray) -> Any:
    """An argument that holds indices or counts. As in NumPy, a list of floats is truncated, but an array refused."""
    values = index_array(value, like.device)
    if not (isinstance(values, ndarray) or isinstance(value, numpy.ndarray)):
        fits = values.dtype.kind in "biu" and values.dtype != numpy.uint64
        return values if fits else numpy.asarray(value, numpy.intp)  # which refuses an integer that would wrap
    if values.dtype.kind not in "biu":
        raise TypeError(f"{name}: cannot cast array data from {values.dtype} to int64: it must hold integers")
    return values


def _index(name: str, indices: Any, a: ndarray, axis: int, extent: int, step: int, mode: Any) -> Index:
    values, mode = integers(name, indices, a), parse_mode(mode)
    if mode == "raise" or extent == 0:
        return along_axis(values, extent, step, axis, a.device)
    return Index(confine(as_operand(values, a.device), extent, mode), extent, step, None)


def flat_positions(name: str, a: ndarray, indices: Any, mode: Any = "raise") -> list[Index]:
    """The elements of `a` at the given positions in C order."""
    index = _index(name, indices, a, 0, a.size, a.itemsize, mode)
    if a.flags.c_contiguous:
        return [index]
    check([index])
    return flat_indices(a, index._replace(step=1).offsets())


def _suits(out: numpy.dtype[Any], elements: numpy.dtype[Any]) -> bool:
    """Whether any NumPy 2 lets `take` write to this type. The first rule is from 2.5 on."""
    return numpy.can_cast(elements, out, "same_kind") or numpy.can_cast(out, elements)


@also_a_method
@keeps_type("a")
def take(a: Any, indices: Any, axis: SupportsIndex | None = None, out: Any = None, mode: str = "raise") -> Any:
    """Return the elements at `indices` along an axis, or in the flattened array.

    An index out of range raises IndexError, which takes a wait for the device. The modes "wrap" and "clip" do not wait.
    """
    a = as_array(a, indices, out)
    if has_gradient(a):
        return ROUTINES["tensor.take"](a, indices, axis, out, mode)
    if axis is None or a.ndim == 0:
        normalize_axis(0 if axis is None else axis, 1)
        result = gather(a, flat_positions("take", a, indices, mode))
    else:
        axis, axes = normalize_axis(axis, a.ndim), axes_of(a)
        result = gather(a, [_index("take", indices, a, axis, *axes[axis], mode)], axes[:axis], axes[axis + 1 :])
    if isinstance(out, ndarray | numpy.ndarray) and not _suits(out.dtype, a.dtype):
        raise TypeError(f"take: an output array of {out.dtype} does not suit elements of {a.dtype}")
    return delivered(result, out)


def writeable(name: str, array: Any, *others: object) -> ndarray:
    """The array to change in place. For a NumPy array it is a copy beside the other operands, for `deliver`."""
    if not isinstance(array, ndarray | numpy.ndarray):
        raise TypeError(f"{name} changes an array in place, and was given a {type(array).__name__}")
    if not array.flags.writeable:
        raise ValueError(f"{name}: the output array is read-only")
    if isinstance(array, ndarray):
        return plain(array) if has_gradient(array) else array
    return as_target(array, device_for(*others))


def cycled(values: ndarray, shape: tuple[int, ...]) -> ndarray:
    """The elements of `values`, of which there are some, repeated or cut short to fill a shape in C order."""
    size = math.prod(shape)
    if values.size == 1:
        return broadcast_to(values.reshape(()), shape)
    return broadcast_to(values.reshape(-1), (-(-size // values.size), values.size)).reshape(-1)[:size].reshape(shape)


@also_a_method
def put(a: Any, ind: Any, v: Any, mode: str = "raise") -> None:
    """Set the elements at the flat indices `ind` to the values `v`, which repeat if they are too few."""
    target = writeable("put", a, ind, v)
    indices, values = flat_positions("put", target, ind, mode), as_values(v, target)
    if target.size == 0 and indices[0].values.size:
        raise IndexError("put: cannot replace elements of an empty array")
    if values.size:
        scatter(target, indices, cycled(values, indices[0].values.shape))
    deliver(target, a)


def _along(arr: ndarray, indices: Any, axis: SupportsIndex) -> tuple[Any, ...]:
    """The index that picks `indices` along one axis, and each element's own position along the others."""
    axis, indices = normalize_axis(axis, arr.ndim), index_array(indices, arr.device)
    if indices.dtype.kind not in "iu":
        raise IndexError("`indices` must be an integer array")
    if indices.ndim != arr.ndim:
        raise ValueError("`indices` and `arr` must have the same number of dimensions")
    shapes = [shape_along(other, arr.ndim, extent) for other, extent in enumerate(arr.shape)]
    return tuple(
        indices if other == axis else positions(arr.device, shape, (1,) * arr.ndim).astype(numpy.int64, "C")
        for other, shape in enumerate(shapes)
    )


@keeps_type("arr")
def take_along_axis(arr: Any, indices: Any, axis: SupportsIndex | None = -1) -> ndarray:
    """Return, from each line along an axis, the elements at the matching line of `indices`."""
    arr = as_array(arr, indices)
    if axis is None:
        arr, axis = arr.reshape(-1), 0
    return arr[_along(arr, indices, axis)]


def put_along_axis(arr: Any, indices: Any, values: Any, axis: SupportsIndex | None) -> None:
    """Set, in each line along an axis, the elements at the matching line of `indices`."""
    target = writeable("put_along_axis", arr, indices, values)
    if axis is not None:
        target[_along(target, indices, axis)] = values
    else:
        line = target.reshape(-1)
        line[_along(line, indices, 0)] = values
        if not target.flags.c_contiguous:
            target[...] = line.reshape(target.shape)
    deliver(target, arr)
