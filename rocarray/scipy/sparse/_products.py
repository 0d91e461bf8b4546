"""Products of sparse matrices: by the GPU's library where it has the types and sizes, and otherwise by our kernels."""

import weakref
from collections.abc import Callable
from typing import Any

import numpy

from rocarray._core import lending
from rocarray._core.construction import blank, zeros
from rocarray._core.joining import concatenate
from rocarray._core.ndarray import ndarray
from rocarray._core.primitives.kernel import Written
from rocarray._core.runtime.stream import Stream
from rocarray._core.storage import stamp
from rocarray._core.vendor.providers import SPARSE
from rocarray._core.vendor.sparse.interface import MAX_COUNT, TYPES, Csr, Sparse
from rocarray._routines.creation.ranges import arange
from rocarray.scipy.sparse._arranging import Arrangement, Rows, line_ranges, make_canonical, take_lines, unroll
from rocarray.scipy.sparse._kernels import dense, take, values_kernel
from rocarray.scipy.sparse._patterns import INT32, Lines, Pairs, Pattern, index_type

_MOST_EXPANDED = 2**24  # multiplications whose terms are held at once, at some 80 bytes each


class Factor:
    """A pattern as products want it: canonical rows, with 32-bit indices if those will do.

    The libraries take nothing else. Their kernels for a transpose add with atomics, in no fixed order.
    """

    def __init__(self, pattern: Pattern, flip: bool) -> None:
        lines, order, heads = make_canonical(pattern, flip)
        starts, indices = (dense(array, index_type(*lines.extents, lines.entries)) for array in lines.arrays)
        self.pattern = Lines(starts, indices, lines.extents, canonical=True)  # a new one: the old may hold this object
        self.is_narrow = indices.dtype == INT32
        self._arrangement = Arrangement(self.pattern, order, heads)
        self._kept: tuple[weakref.ref[ndarray], object, ndarray] | None = None
        self._plans: weakref.WeakKeyDictionary[Stream, dict[str, object]] = weakref.WeakKeyDictionary()

    @staticmethod
    def of(pattern: Pattern, flip: bool, keep: bool = True) -> "Factor":
        """The one that the pattern keeps, or a new one. What a capture makes has no values yet, so it is not kept."""
        if (factor := pattern.derived.get(flip)) is not None:
            return factor
        factor = Factor(pattern, flip)
        return pattern.derived.setdefault(flip, factor) if keep and not lending.has_captures(pattern.device) else factor

    def rows(self, data: ndarray, dtype: numpy.dtype) -> Rows:
        """The matrix with these values. A converted copy is kept until they are written."""
        capturing = lending.has_captures(self.pattern.device)  # a replay must read the values of its own time
        kept, now = self._kept, (stamp(data), dtype)
        if kept is not None and kept[0]() is data and kept[1] == now and not capturing:
            return Rows(self.pattern, kept[2])
        rows = self._arrangement.of(_aligned(data, dtype))
        if rows.values is not data and not capturing:
            self._kept = weakref.ref(data), now, rows.values
        return rows

    def provider(self, dtype: numpy.dtype) -> Sparse | None:
        """The library that multiplies it in this type, if there is one."""
        device = self.pattern.device
        return SPARSE[device] if self.is_narrow and dtype.char in TYPES and device.kind != "cpu" else None

    def plan(self, provider: Sparse, stream: Stream, matrix: Csr, x: int, y: int) -> object:
        """The library's plan for products by vectors on this stream, or None. A graph may be replayed on any."""
        if lending.has_captures(self.pattern.device):
            return None
        plans = self._plans.get(stream) or self._plans.setdefault(stream, {})
        if matrix.char not in plans:
            wanted = provider.plans_even_rows or self.pattern.report.uneven
            plans[matrix.char] = provider.plan(stream, matrix, x, y) if wanted else None
        return plans[matrix.char]


def _aligned(array: ndarray, dtype: numpy.dtype) -> ndarray:
    array = dense(array, dtype)
    return array if lending.is_aligned(array) else array.copy()


def _address(array: ndarray, stream: Stream, write: bool = False) -> int:
    return lending.address(array, stream, write, "sparse product")


def _traced(stream: Stream, name: str, nbytes: int, routine: Callable[..., Any], *arguments: Any) -> Any:
    return lending.traced(stream, name, name, nbytes, routine, stream, *arguments)


def _lend(rows: Rows, stream: Stream) -> Csr:
    pattern, values = rows
    addresses = _address(pattern.starts, stream), _address(pattern.indices, stream), _address(values, stream)
    return Csr(values.dtype.char, *pattern.extents, pattern.entries, *addresses)


def times_dense(factor: Factor, data: ndarray, x: ndarray) -> ndarray:
    """The product with a vector or a matrix, in C order."""
    pattern, device = factor.pattern, factor.pattern.device
    dtype, count = numpy.promote_types(data.dtype, x.dtype), pattern.extents[0]
    shape, width = (count, *x.shape[1:]), x.shape[1] if x.ndim == 2 else 1
    if not (pattern.entries and width):  # rocSPARSE would multiply the result's memory by zero, which keeps a NaN
        return zeros(shape, dtype, device=device)
    rows, x, provider = factor.rows(data, dtype), _aligned(x, dtype), factor.provider(dtype)
    if provider is None or (width > 1 and (count > provider.most_dense_rows or max(x.size, count * width) > MAX_COUNT)):
        y = blank(shape, dtype, None, device)
        parts = count if device.kind == "cpu" else y.size
        values_kernel("multiply_lines", y, pattern.indices.itemsize).for_each(
            parts, *pattern.arguments, rows.values, x, width, Written(y), cost=4 * pattern.entries * width // parts + 1
        )
        return y
    y, stream = blank(shape, dtype, provider.result_order, device), lending.stream_for(device)
    source, matrix, target = _address(x, stream), _lend(rows, stream), _address(y, stream, True)
    nbytes = rows.values.nbytes + pattern.indices.nbytes + pattern.starts.nbytes + x.nbytes + y.nbytes
    if width == 1:
        plan = factor.plan(provider, stream, matrix, source, target)
        if plan is not None and provider.plan_needs_zeros:
            y = zeros(shape, dtype, device=device)
            target = _address(y, stream, True)
        _traced(stream, "sparse @ vector", nbytes, provider.times_vector, matrix, plan, source, target)
        return y
    _traced(stream, "sparse @ dense", nbytes, provider.times_dense, matrix, width, source, target)
    y = dense(y)
    if provider.pads_with_first_row:
        values_kernel("mend_columns", y).for_each(y.size, *pattern.arguments, rows.values, x, width, Written(y))
    return y


def times_sparse(left: Rows, right: Rows, provider: Sparse | None) -> Rows:
    """The canonical product of two factors' rows, which are of one type. It may hold zeros."""
    extents, device = (left.pattern.extents[0], right.pattern.extents[1]), left.pattern.device
    firsts, offsets = line_ranges(right.pattern, left.pattern.indices)
    terms = int(offsets[-1])
    if terms == 0:
        return Rows(Lines.empty(extents, device), zeros(0, left.values.dtype, device=device))
    if provider is not None and terms <= MAX_COUNT and (rows := _by_library(left, right, provider)):
        return rows
    if terms > _MOST_EXPANDED and extents[0] > 1:
        halves = arange(extents[0] // 2, device=device), arange(extents[0] // 2, extents[0], device=device)
        return _stack(*(times_sparse(take_lines(left, half), right, provider) for half in halves))
    owners, places = unroll(firsts, offsets, terms)
    dtype = index_type(*extents, terms)
    coordinates = take(left.pattern.pairs()[0], owners), take(right.pattern.indices, places)
    pairs = Pairs(dense(coordinates[0], dtype), dense(coordinates[1], dtype), extents)
    return make_canonical(pairs, False).of(take(left.values, owners) * take(right.values, places))


def _by_library(left: Rows, right: Rows, provider: Sparse) -> Rows | None:
    extents, device = (left.pattern.extents[0], right.pattern.extents[1]), left.pattern.device
    stream, starts = lending.stream_for(device), blank(extents[0] + 1, INT32, None, device)
    made: list[ndarray] = []

    def allocate(entries: int) -> tuple[int, int]:
        made.extend(blank(entries, dtype, None, device) for dtype in (INT32, left.values.dtype))
        return _address(made[0], stream, True), _address(made[1], stream, True)

    operands = _lend(left, stream), _lend(right, stream), _address(starts, stream, True)
    nbytes = sum(rows.values.nbytes + rows.pattern.indices.nbytes for rows in (left, right))
    if not _traced(stream, "sparse @ sparse", nbytes, provider.times_sparse, *operands, allocate):
        return None
    return Rows(Lines(starts, made[0], extents, canonical=True), made[1])


def _stack(upper: Rows, lower: Rows) -> Rows:
    first, second = upper.pattern, lower.pattern
    extents = first.extents[0] + second.extents[0], first.extents[1]
    dtype = index_type(*extents, first.entries + second.entries)
    starts = concatenate([first.starts[:-1], second.starts.astype(dtype) + first.entries], dtype=dtype)
    indices = concatenate([first.indices, second.indices], dtype=dtype)
    return Rows(Lines(starts, indices, extents, canonical=True), concatenate([upper.values, lower.values]))
