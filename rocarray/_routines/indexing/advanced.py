"""Indexing and assignment with arrays, lists and masks."""

import operator
from typing import Any, TypeVar

import numpy
from numpy.lib.stride_tricks import as_strided

from rocarray._core import upcalls
from rocarray._core.axes import inverse_order
from rocarray._core.conversion import as_operand, find_device
from rocarray._core.ndarray import ndarray
from rocarray._core.primitives.gather import compact, gather
from rocarray._core.primitives.places import Axes, Index, axes_of, common_shape
from rocarray._core.primitives.scatter import scatter
from rocarray._core.runtime.device import Device
from rocarray._core.ufuncs.ufunc import where
from rocarray._core.views import broadcast_to

_Flat = TypeVar("_Flat", int, ndarray)
_VALID = (
    "only integers, slices (`:`), ellipsis (`...`), numpy.newaxis (`None`) and integer or boolean arrays "
    "are valid indices"
)


def index_array(value: Any, device: Device) -> Any:
    """`value` as one of our arrays if it holds any, and else as NumPy's, whose range can be checked without a wait."""
    if find_device(value) is not None:
        return as_operand(value, device)
    host = numpy.asarray(value)
    return host.astype(numpy.intp) if host.size == 0 and not isinstance(value, numpy.ndarray) else host


def along_axis(values: Any, extent: int, step: int, axis: int, device: Device) -> Index:
    """The Index for a result of `index_array`."""
    if isinstance(values, ndarray):
        return Index(values, extent, step, axis)
    values = values.astype(numpy.intp, copy=False)
    in_range = values.size == 0 or (-extent <= values.min() and values.max() < extent)
    return Index(as_operand(values, device), extent, step, None if in_range else axis)


def coordinates(flat: _Flat, shape: tuple[int, ...]) -> list[_Flat]:
    """The index along each axis of the elements that have these positions in C order."""
    found: list[_Flat] = []
    for extent in shape[:0:-1]:
        flat, within = divmod(flat, max(extent, 1))
        found.append(within)
    found.append(flat)
    return found[::-1]


def flat_indices(array: ndarray, flat: ndarray) -> list[Index]:
    """The indices of the elements that have these positions in C order, all from 0 up to the array's size."""
    if array.flags.c_contiguous:
        return [Index(flat, array.size, array.itemsize, None)]
    return [Index(part, *axis, None) for part, axis in zip(coordinates(flat, array.shape), axes_of(array), strict=True)]


def _parse(part: Any, device: Device) -> Any:
    """None, Ellipsis, a slice, an int, or an array of integers or booleans."""
    if part is None or part is Ellipsis or isinstance(part, slice):
        return part
    if hasattr(part, "__index__") and not isinstance(part, bool | numpy.bool | ndarray | numpy.ndarray):
        return operator.index(part)
    array = index_array(part, device)
    if array.dtype.kind not in "biu":
        is_array = isinstance(part, ndarray | numpy.ndarray)
        raise IndexError("arrays used as indices must be of integer (or boolean) type" if is_array else _VALID)
    return operator.index(array) if array.ndim == 0 and array.dtype != bool else array


def _is_array(part: Any) -> bool:
    return isinstance(part, ndarray | numpy.ndarray)


def _axes_taken(part: Any) -> int:
    if part is None or part is Ellipsis:
        return 0
    return part.ndim if _is_array(part) and part.dtype == bool else 1


class Selection:
    """An index, taken apart into a view and the arrays that pick from some of the view's axes."""

    def __init__(self, array: ndarray, key: Any) -> None:
        parts = [_parse(part, array.device) for part in (key if isinstance(key, tuple) else (key,))]
        taken = sum(map(_axes_taken, parts))
        if taken > array.ndim:
            raise IndexError(f"too many indices for array: array is {array.ndim}-dimensional, but {taken} were indexed")
        basic: list[Any] = []
        self._arrays: list[tuple[Any, int, int]] = []  # each with its first axis in the array and in the view
        axis = view_axis = 0
        for part in parts:
            count = array.ndim - taken if part is Ellipsis else _axes_taken(part)
            if _is_array(part):
                if part.dtype == bool:
                    _check_mask(part.shape, array.shape, axis)
                self._arrays.append((part, axis, view_axis))
                basic += [slice(None)] * count or [None]
            else:
                basic.append(part)
            axis += count
            view_axis += count if part is Ellipsis else 0 if isinstance(part, int) else max(count, 1)
        self.view = array[tuple(basic) if any(part is Ellipsis for part in parts) else (*basic, ...)]

        self.is_basic = not self._arrays
        picked = {first + k for part, _, first in self._arrays for k in range(max(_axes_taken(part), 1))}
        self.others = [axis for number, axis in enumerate(axes_of(self.view)) if number not in picked]
        # The indices' axes take the place of the picked ones if those, integers included, are neighbours.
        advanced = [number for number, part in enumerate(parts) if _is_array(part) or isinstance(part, int)]
        self.place = min(picked) if picked and advanced[-1] - advanced[0] < len(advanced) else 0

    def lone_mask(self) -> ndarray | None:
        """The mask, if it is the only array, with the axes that make it broadcast to the view."""
        if len(self._arrays) != 1 or self._arrays[0][0].dtype != bool:
            return None
        mask, _, first = self._arrays[0]
        if 0 in mask.shape:
            return None
        mask = as_operand(mask, self.view.device)
        return mask.reshape(mask.shape + (1,) * (self.view.ndim - first - mask.ndim))

    def indices(self) -> tuple[list[Index], tuple[int, ...]]:
        """The indices, and the shape to which they broadcast. A mask on the device makes this wait."""
        view, device = self.view, self.view.device
        found = []
        for part, axis, first in self._arrays:
            if part.dtype != bool:
                found.append(along_axis(part, view.shape[first], view.strides[first], axis, device))
                continue
            flat = compact(part) if isinstance(part, ndarray) else as_operand(numpy.flatnonzero(part), device)
            for number, values in enumerate(coordinates(flat, part.shape), first):
                found.append(Index(values, view.shape[number], view.strides[number], None))
        shapes = [index.values.shape for index in found]
        try:
            return found, common_shape(*shapes) if shapes[1:] else shapes[0]
        except ValueError:
            listed = " ".join(map(str, shapes))
            raise IndexError(
                f"shape mismatch: indexing arrays could not be broadcast together with shapes {listed}"
            ) from None

    def around(self) -> tuple[Axes, Axes]:
        """The result's axes before and after those of the indices."""
        return self.others[: self.place], self.others[self.place :]

    def result_shape(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        """The shape of the result, from that of the indices."""
        extents = [extent for extent, _ in self.others]
        return (*extents[: self.place], *shape, *extents[self.place :])


def _check_mask(mask: tuple[int, ...], shape: tuple[int, ...], first: int) -> None:
    for axis, extent in enumerate(mask, first):
        if extent not in (0, shape[axis]):
            raise IndexError(
                f"boolean index did not match indexed array along axis {axis}; "
                f"size of axis is {shape[axis]} but size of corresponding boolean axis is {extent}"
            )


def _by_step(steps: Any) -> list[int]:
    return sorted(range(len(steps)), key=lambda axis: -abs(steps[axis]))


def _memory_order(indices: list[Index], rank: int) -> list[int]:
    """The axes of the indices from slowest to fastest, as they would be in the result of a ufunc of them."""
    if rank < 2 or all(index.values.flags.c_contiguous for index in indices):
        return list(range(rank))
    outlines = [  # whose elements are never read
        as_strided(numpy.empty(1, bool), [min(extent, 2) for extent in index.values.shape], index.values.strides)
        for index in indices
    ]
    operands: list[Any] = [*outlines, None]
    return _by_step(numpy.nditer(operands, ["zerosize_ok"]).operands[-1].strides)


def get_advanced(array: ndarray, key: Any) -> ndarray:
    """`array[key]`. As in NumPy, the indices' axes are the slowest in memory, and the others keep their order."""
    selection = Selection(array, key)
    view, others = selection.view, selection.others
    if not others and (mask := selection.lone_mask()) is not None:
        return compact(mask, view)
    indices, shape = selection.indices()
    rank = len(shape)
    if rank + len(others) > 64:
        raise IndexError(f"number of dimensions must be within [0, 64], but the index asks for {rank + len(others)}")
    order = _memory_order(indices, rank) if all(extent == 1 for extent, _ in others) else list(range(rank))
    if order != sorted(order):
        indices = [index._replace(values=broadcast_to(index.values, shape).transpose(order)) for index in indices]
    rest = _by_step([step for _, step in others])
    result = gather(view, indices, after=[others[axis] for axis in rest])
    stored = [selection.place + axis for axis in order]
    stored += [axis if axis < selection.place else axis + rank for axis in rest]
    return result if stored == sorted(stored) else result.transpose(inverse_order(stored))


def as_values(value: Any, target: ndarray) -> ndarray:
    """`value` in the type of `target` and on its device, converted as by an assignment."""
    if isinstance(value, ndarray):
        return as_operand(value, target.device).astype(target.dtype, copy=False)
    return as_operand(numpy.asarray(value) if isinstance(value, numpy.ndarray) else value, target.device, target.dtype)


def fitted(values: ndarray, shape: tuple[int, ...]) -> ndarray:
    """`values` broadcast to the shape of an indexing result, without any extra leading axes of extent 1."""
    extra = max(values.ndim - len(shape), 0)
    try:
        return broadcast_to(values.reshape(values.shape[extra:]), shape)
    except ValueError:
        raise ValueError(
            f"shape mismatch: value array of shape {values.shape} could not be broadcast to indexing result of "
            f"shape {shape}"
        ) from None


def set_advanced(array: ndarray, key: Any, value: Any) -> None:
    """`array[key] = value`."""
    selection = Selection(array, key)
    view, mask = selection.view, selection.lone_mask()
    values = as_values(value, array)
    alone = key[0] if isinstance(key, tuple) and len(key) == 1 else key
    if values.ndim > 1 and mask is not None and not isinstance(alone, tuple) and numpy.shape(alone) == array.shape:
        raise TypeError(
            f"boolean array indexing assignment requires a 0 or 1-dimensional input, input has {values.ndim} dimensions"
        )
    # A select rewrites every element, so it would be wrong for a view in which several share their memory.
    if mask is not None and values.size == 1 and not _may_overlap_itself(view):
        view[...] = where(mask, values.reshape(()), view)
        return
    indices, shape = selection.indices()
    values = fitted(values, selection.result_shape(shape))
    scatter(view, indices, values, *selection.around(), distinct=mask is not None and not _may_overlap_itself(view))


def _may_overlap_itself(array: ndarray) -> bool:
    reach = array.itemsize
    for step, extent in sorted((abs(step), extent) for extent, step in axes_of(array) if extent > 1):
        if step < reach:
            return True
        reach += step * (extent - 1)
    return False


upcalls.register({"get_advanced": get_advanced, "set_advanced": set_advanced}, "ndarray.")
