"""Taking and putting elements by index or by condition."""

import math
import operator
from collections.abc import Sequence
from typing import Any, SupportsIndex

import numpy

from rocarray._core.construction import blank, zeros
from rocarray._core.conversion import as_operand
from rocarray._core.joining import concatenate
from rocarray._core.layout import normalize_axis
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import as_array, as_target, deliver, device_for
from rocarray._core.primitives.gather import compact, gather
from rocarray._core.primitives.places import Index, as_int64, axes_of, check
from rocarray._core.primitives.scatter import scatter
from rocarray._core.strided import positions
from rocarray._core.subclassing import has_gradient, plain
from rocarray._core.ufuncs.ufunc import CLIP, where
from rocarray._core.upcalls import ROUTINES
from rocarray._core.views import broadcast_to
from rocarray._core.wrapping import also_a_method, keeps_type
from rocarray._routines.arguments import delivered, with_axis
from rocarray._routines.indexing.advanced import along_axis, as_values, coordinates, flat_indices, index_array

__all__ = [
    "argwhere",
    "choose",
    "compress",
    "extract",
    "flatnonzero",
    "nonzero",
    "place",
    "put",
    "put_along_axis",
    "putmask",
    "repeat",
    "select",
    "take",
    "take_along_axis",
]

_MODES = ("clip", "wrap", "raise")  # NumPy also takes their numbers
_FEW_CHOICES = 8  # up to this many, a chain of selects is cheaper than stacking the choices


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
    shapes = [(1,) * other + (extent,) + (1,) * (arr.ndim - other - 1) for other, extent in enumerate(arr.shape)]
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


def _common_type(operands: Sequence[Any]) -> numpy.dtype:
    return numpy.result_type(*(getattr(operand, "dtype", operand) for operand in operands))


def _operands(values: Any, like: ndarray) -> list[Any]:
    """Arrays, but for Python's numbers, whose types are weak."""
    return [value if type(value) in (int, float, complex) else as_operand(value, like.device) for value in values]


def _in_type(operand: Any, dtype: numpy.dtype, like: ndarray) -> ndarray:
    if isinstance(operand, ndarray):
        return operand.astype(dtype, copy=False)
    return as_operand(numpy.asarray(operand).astype(dtype), like.device)


@also_a_method
@keeps_type("a")
def choose(a: Any, choices: Any, out: Any = None, mode: str = "raise") -> Any:
    """Return, for each element of `a`, the element at the same place in the choice that it numbers."""
    a, mode = as_array(a, choices, out), parse_mode(mode)
    if not numpy.can_cast(a.dtype, numpy.intp):
        raise TypeError(f"choose: cannot cast array data from {a.dtype} to int64 safely")
    operands = _operands(choices, a)
    if not operands:
        raise ValueError("choose: there are no choices")
    dtype, count = _common_type(operands), len(operands)
    arrays = [_in_type(operand, dtype, a) for operand in operands]
    shape = numpy.broadcast_shapes(a.shape, *(array.shape for array in arrays))
    if isinstance(out, ndarray | numpy.ndarray) and out.shape != shape:
        raise TypeError(f"choose: the output array has the shape {out.shape}, but the result {shape}")
    if mode != "raise":
        a = confine(a, count, mode)
    elif 0 not in shape and ((a < 0) | (a >= count)).any():
        raise ValueError(f"choose: invalid entry in choice array: each must be from 0 to {count - 1}")
    if count <= _FEW_CHOICES:
        chosen = broadcast_to(arrays[0], shape)
        for number, array in enumerate(arrays[1:], 1):
            chosen = where(a == number, array, chosen)
        return delivered(chosen.copy(), out)
    common = numpy.broadcast_shapes(*(array.shape for array in arrays))
    stacked = concatenate([broadcast_to(array, (1, *common)) for array in arrays])
    within = broadcast_to(stacked[0, ...], shape).strides
    offsets = positions(a.device, shape, within) + as_int64(a) * stacked.strides[0]
    return delivered(gather(stacked, [Index(offsets, stacked.nbytes, 1, None)]), out)


def select(condlist: Sequence[Any], choicelist: Sequence[Any], default: Any = 0) -> ndarray:
    """Return, at each place, the element of the first choice whose condition is true there, or else `default`."""
    if len(condlist) != len(choicelist):
        raise ValueError("list of cases must be same length as list of conditions")
    if len(condlist) == 0:
        raise ValueError("select with an empty condition list is not possible")
    device = device_for(condlist, choicelist, default)
    conditions = [as_operand(condition, device) for condition in condlist]
    for number, condition in enumerate(conditions):
        if condition.dtype != bool:
            raise TypeError(f"invalid entry {number} in condlist: should be boolean ndarray")
    operands = _operands([*choicelist, default], conditions[0])
    dtype = _common_type(operands)
    for choice in operands[:-1]:
        if dtype.kind == "u" and isinstance(choice, int) and not 0 <= choice <= numpy.iinfo(dtype).max:
            raise TypeError(f"select: the choice {choice} does not fit the result's type, {dtype}")
    *choices, result = (_in_type(operand, dtype, conditions[0]) for operand in operands)
    for condition, choice in zip(reversed(conditions), reversed(choices), strict=True):
        result = where(condition, choice, result)
    return result.astype(dtype, "C", copy=False)


def _truth(a: ndarray) -> ndarray:
    return a if a.dtype == bool else a != 0


def flatnonzero(a: Any) -> ndarray:
    """Return the positions in C order of the elements that are not zero. This waits for the device, to count them."""
    return compact(_truth(as_operand(a)))


def argwhere(a: Any) -> ndarray:
    """Return a row of indices for each element that is not zero."""
    a = as_operand(a)
    flat = flatnonzero(a)
    result = blank((flat.size, a.ndim), numpy.intp, "F", a.device)
    for axis, values in enumerate(coordinates(flat, a.shape)[: a.ndim]):
        result[:, axis] = values
    return result


@also_a_method
def nonzero(a: Any) -> tuple[ndarray, ...]:
    """Return the indices of the elements that are not zero, an array for each axis."""
    a = as_operand(a)
    if a.ndim == 0:
        raise ValueError("Calling nonzero on 0d arrays is not allowed. Use atleast_1d(scalar).nonzero() instead.")
    return tuple(coordinates(flatnonzero(a), a.shape))


@also_a_method
@keeps_type("a")
def compress(condition: Any, a: Any, axis: SupportsIndex | None = None, out: Any = None) -> Any:
    """Return the slices along an axis, or the elements of the flattened array, for which `condition` is true."""
    a = as_array(a, condition, out)
    condition = as_operand(condition, a.device)
    if condition.ndim != 1:
        raise ValueError("compress: condition must be a 1-d array")
    if axis is None and out is None and condition.size == a.size and not has_gradient(a):
        return compact(_truth(condition), a)
    return take(a, flatnonzero(condition), axis, out)


@keeps_type("arr")
def extract(condition: Any, arr: Any) -> ndarray:
    """Return the elements of `arr` for which `condition` is true, both being flattened."""
    return compress(as_array(condition, arr).reshape(-1), arr)


def _mask_for(name: str, array: ndarray, mask: Any) -> ndarray:
    mask = as_operand(mask, array.device)
    if mask.size != array.size:
        raise ValueError(f"{name}: mask and data must be the same size, but have {mask.size} and {array.size} elements")
    return _truth(mask).reshape(array.shape)


def _safe_values(name: str, value: Any, target: ndarray) -> ndarray:
    is_array = isinstance(value, numpy.ndarray) or (isinstance(value, ndarray) and value.ndim > 0)
    if is_array and not numpy.can_cast(value.dtype, target.dtype):
        raise TypeError(f"{name}: cannot cast array data from {value.dtype} to {target.dtype} safely")
    return as_values(value, target)


def place(arr: Any, mask: Any, vals: Any) -> None:
    """Set the elements where `mask` is true to the first of `vals` in turn, which repeat if they are too few."""
    target = writeable("place", arr, mask, vals)
    mask, values = _mask_for("place", target, mask), _safe_values("place", vals, target)
    if values.size == 1:
        target[mask] = values.reshape(())
    elif (flat := compact(mask)).size:
        if values.size == 0:
            raise ValueError("place: cannot insert from an empty array")
        scatter(target, flat_indices(target, flat), cycled(values, flat.shape), distinct=True)
    deliver(target, arr)


def putmask(a: Any, /, mask: Any, values: Any) -> None:
    """Set each element where `mask` is true to the one at the same flat position in `values`, which repeat."""
    target = writeable("putmask", a, mask, values)
    mask, values = _mask_for("putmask", target, mask), _safe_values("putmask", values, target)
    if values.size:
        target[...] = where(mask, cycled(values, target.shape), target)
    deliver(target, a)


@also_a_method
@keeps_type("a")
def repeat(a: Any, repeats: Any, axis: SupportsIndex | None = None) -> ndarray:
    """Return the slices along an axis, or the flattened elements, each as many times as `repeats` says."""
    a = as_array(a, repeats)
    counts = integers("repeat", repeats, a)
    a, axis = with_axis(a, axis, scalar_is_vector=True)
    before, extent, after = a.shape[:axis], a.shape[axis], a.shape[axis + 1 :]
    if counts.ndim > 1 or counts.size not in (1, extent):
        raise ValueError(f"repeat: counts of shape {counts.shape} do not suit an axis of size {extent}")
    if has_gradient(a):
        return ROUTINES["tensor.repeat"](a, counts, axis)
    if counts.size == 1:
        count = int(counts.item())
        if count < 0 and extent:
            raise ValueError("repeats may not contain negative values.")
        result = blank((*before, extent * count, *after), a.dtype, None, a.device)
        if result.size:
            before, after = (tuple(n for n in part if n != 1) for part in (before, after))  # room for one more axis
            result.reshape(*before, extent, count, *after)[...] = a.reshape(*before, extent, 1, *after)
        return result
    counts = as_int64(as_operand(counts, a.device))
    negative, total = (counts < 0).any(), counts.sum(dtype=float)
    if negative:
        raise ValueError("repeats may not contain negative values.")
    if total >= 2.0**62:
        raise ValueError(f"repeat: an axis of {float(total):.3g} elements is too large")
    # Mark where each slice's copies start with the distance from the last slice that has any, and sum the marks.
    used = flatnonzero(counts)
    marks = zeros(int(counts.sum()), numpy.int64, device=a.device)
    if used.size:
        starts = gather(counts.cumsum() - counts, [Index(used, extent, 8, None)])
        distances = concatenate([used[:1], used[1:] - used[:-1]])
        scatter(marks, [Index(starts, marks.size, 8, None)], distances, distinct=True)
    axes = axes_of(a)
    return gather(a, [Index(marks.cumsum(), *axes[axis], None)], axes[:axis], axes[axis + 1 :])
