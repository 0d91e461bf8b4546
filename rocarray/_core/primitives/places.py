"""Describes the elements that index arrays pick, in the form that gathers and scatters take."""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy

from rocarray._core.strided import Strided, positions
from rocarray._core.ufuncs.ufunc import UFUNCS, where

Axes: TypeAlias = Sequence[tuple[int, int]]  # the extent of each, and its step in bytes

_ITEM_TYPES = {1: "u8", 2: "u16", 4: "u32", 8: "u64", 16: "c128"}


def item_type(dtype: numpy.dtype) -> str:
    """The C++ type in which kernels move elements. Types of one size and alignment share it, and so their kernels."""
    return "c64" if dtype == numpy.complex64 else _ITEM_TYPES[dtype.itemsize]


def axes_of(array: Strided) -> list[tuple[int, int]]:
    """The extent and the step of each axis."""
    return list(zip(array.shape, array.strides, strict=True))


def as_int64(index: Strided) -> Strided:
    """Indices of any integer type, as NumPy reads them."""
    return index.astype(numpy.int64, copy=False)


def as_readable(index: Strided) -> Strided:
    """The same as int32 or int64, the types that kernels read."""
    return index if index.dtype == numpy.int32 else as_int64(index)


def with_plain_bools(array: Strided) -> Strided:
    """The same values, safe to read as C++'s `bool`: a view of bytes may hold true as any number but zero."""
    return array.view(numpy.uint8) != 0 if array.dtype == bool else array


def common_shape(*shapes: tuple[int, ...]) -> tuple[int, ...]:
    """`numpy.broadcast_shapes`, which takes only 32 axes at a time."""
    rank = max(map(len, shapes), default=0)
    if rank <= 32:
        return numpy.broadcast_shapes(*shapes)
    return common_shape(*(shape[:-32] for shape in shapes)) + common_shape(*(shape[-32:] for shape in shapes))


class Index(NamedTuple):
    """Positions along one axis, of which the negative ones count from its end."""

    values: Strided
    extent: int
    step: int
    axis: int | None  # for the error. None says that the values are known to be in range.

    def _outside(self) -> Strided:
        values = as_int64(self.values)
        return (values < -self.extent) | (values >= self.extent)

    def error(self) -> IndexError:
        """The error for the first value that is out of range."""
        culprit = self.values.item(int(self._outside().argmax()))
        return IndexError(f"index {culprit} is out of bounds for axis {self.axis} with size {self.extent}")

    def offsets(self) -> Strided:
        """A new array of the distances in bytes from the start of the axis."""
        values = as_int64(self.values)
        return where(values < 0, values + self.extent, values) * self.step


def check(indices: Sequence[Index]) -> None:
    """Raise IndexError if a value is out of range. This waits for the device, unless all are known to be in range."""
    flags = [(index, index._outside().any()) for index in indices if index.axis is not None]
    for index, flag in flags:
        if flag:
            raise index.error()


def offsets_of(indices: Sequence[Index]) -> Strided:
    """Check the indices, and return a new array of the offsets of the elements that they pick together."""
    total = indices[0].offsets()
    for index in indices[1:]:
        total = total + index.offsets()
    check(indices)
    return total


def _merge(axes: Axes) -> tuple[int, int, int]:
    """How many of the last axes act as one, and that one's extent and step."""
    count, extent, step = 0, 1, 0
    for length, stride in reversed(axes):
        if extent == 1:
            step = stride
        elif length != 1 and stride != extent * step:
            break
        count, extent = count + 1, extent * length
    return count, extent, step


class Places:
    """Elements that form an array of the shape (*before, *offsets.shape, *after), as places.h sees them.

    Kernels walk one outer and one inner axis. `spread` adds any other axes to the offsets.
    """

    def __init__(self, before: Axes, shape: tuple[int, ...], after: Axes) -> None:
        self.shape = (*(extent for extent, _ in before), *shape, *(extent for extent, _ in after))
        self.size = math.prod(self.shape)
        outer_axes, self.outer, self._outer_step = _merge(before)
        if outer_axes < len(before):
            outer_axes, self.outer, self._outer_step = 1, *before[0]
        inner_axes, self.inner, self._inner_step = _merge(after)
        self._loose = before[outer_axes:], after[: len(after) - inner_axes]
        self.is_spread = any(self._loose)
        self.groups = slice(outer_axes), slice(outer_axes, len(self.shape) - inner_axes)
        self.count = math.prod(self.shape[self.groups[1]])

    def spread(self, offsets: Strided) -> Strided:
        """The offset of each row, dense and in C order."""
        if not self.is_spread:
            return offsets.astype(offsets.dtype, "C", copy=False)
        before, after = self._loose
        steps = (*(step for _, step in before), *(0,) * offsets.ndim, *(step for _, step in after))
        loose = positions(offsets.device, self.shape[self.groups[1]], steps)
        return UFUNCS["add"](loose, offsets[(..., *(None,) * len(after))], order="C")

    def arguments(self) -> tuple[int, ...]:
        """The members of `struct Places`."""
        return self.outer, self._outer_step, self.count, self.inner, self._inner_step

    def runs(self, array: Strided) -> tuple[int, int]:
        """How many runs a kernel on this array's device makes, and how many elements each has."""
        return (self.outer * self.count, self.inner) if array.device.kind == "cpu" else (self.size, 1)
