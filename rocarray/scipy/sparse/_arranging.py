"""Sorts, selects and merges the entries of patterns."""

from collections.abc import Callable
from typing import NamedTuple

from rocarray._core.construction import blank, ones, zeros
from rocarray._core.ndarray import ndarray
from rocarray._core.primitives.gather import compact
from rocarray._core.primitives.kernel import Written
from rocarray._core.primitives.sort import search, sorting_indices
from rocarray.scipy.sparse._kernels import SEARCH_COST, dense, on_pattern, take, values_kernel
from rocarray.scipy.sparse._patterns import INT64, Lines, Pattern, index_type


class Rows(NamedTuple):
    """A compressed pattern and its values. They are a matrix's rows, or those of its transpose."""

    pattern: Lines
    values: ndarray


class Arrangement(NamedTuple):
    """A compressed pattern, and how its values come from those of another: see `take`."""

    pattern: Lines
    order: ndarray | None = None
    heads: ndarray | None = None

    def of(self, values: ndarray) -> Rows:
        unmoved = self.order is None and self.heads is None
        return Rows(self.pattern, values if unmoved else take(values, self.order, self.heads))


def sort(pattern: Pattern, flip: bool) -> Arrangement:
    """Put entries in order along the lines, or with `flip` across them. Duplicates keep their order."""
    if isinstance(pattern, Lines) and not flip and pattern.is_sorted:
        return Arrangement(pattern)
    lines, indices = pattern.pairs()[:: -1 if flip else 1]
    count, length = pattern.extents[:: -1 if flip else 1]
    if pattern.entries < 2 or (not flip and pattern.is_sorted):
        order = None
    elif flip and (isinstance(pattern, Lines) or pattern.is_sorted):  # the new indices ascend already
        order = sorting_indices(lines, 0)
    elif count * length < 2**63:
        order = sorting_indices(lines.astype(index_type(count * length), copy=False) * length + indices, 0)
    else:
        order = sorting_indices(indices, 0)
        order = take(order, sorting_indices(take(lines, order), 0))
    if order is not None:
        lines, indices = take(lines, order), take(indices, order)
    starts = blank(count + 1, indices.dtype, None, pattern.device)
    on_pattern("compress_lines", starts, count + 1, lines, pattern.entries, Written(starts))
    indices = indices.copy() if order is None else indices
    return Arrangement(Lines(starts, indices, (count, length), pattern.known_canonical), order)


def make_canonical(pattern: Pattern, flip: bool) -> Arrangement:
    """Sort entries, and join the duplicates."""
    ordered, order, _ = arrangement = sort(pattern, flip)
    if ordered.is_canonical:
        return arrangement
    lines, indices = ordered.pairs()
    is_head = ones(ordered.entries, bool, device=ordered.device)
    is_head[1:] = (lines[1:] != lines[:-1]) | (indices[1:] != indices[:-1])
    heads = compact(is_head)
    return Arrangement(_keep(ordered, heads, canonical=True), order, heads)


def _keep(pattern: Lines, places: ndarray, canonical: bool) -> Lines:
    starts = blank(pattern.starts.size, pattern.starts.dtype, None, pattern.device)
    on_pattern("shorten_lines", starts, starts.size, pattern.starts, places, places.size, Written(starts))
    return Lines(starts, take(pattern.indices, places), pattern.extents, canonical)


def without_zeros(rows: Rows, canonical: bool = False) -> Rows:
    """A copy of the entries that are not zero. `canonical` promises that those are."""
    places = compact(rows.values != 0)
    return Rows(_keep(rows.pattern, places, canonical or rows.pattern.known_canonical), take(rows.values, places))


def offsets_of(counts: ndarray) -> ndarray:
    """Where ranges of these lengths start when they are laid end to end, and then their total."""
    offsets = zeros(counts.size + 1, INT64, device=counts.device)
    counts.cumsum(out=offsets[1:])
    return offsets


def unroll(firsts: ndarray, offsets: ndarray, total: int) -> tuple[ndarray, ndarray]:
    """For ranges that are laid end to end: the range that each element is from, and its place in the original."""
    owners, places = (blank(total, INT64, None, firsts.device) for _ in range(2))
    on_pattern("unroll_ranges", places, total, firsts, offsets, firsts.size, Written(owners), Written(places))
    return owners, places


def line_ranges(pattern: Lines, lines: ndarray, window: range | None = None) -> tuple[ndarray, ndarray]:
    """The first entry of each of these lines, and their `offsets_of`. A window of indices needs sorted lines."""
    firsts, counts = (blank(lines.size, INT64, None, pattern.device) for _ in range(2))
    limits = (0, -1) if window is None else (window.start, window.start + len(window))
    arguments = (*pattern.arguments, dense(lines, INT64), *limits, Written(firsts), Written(counts))
    on_pattern("bound_lines", pattern.indices, lines.size, *arguments)
    return firsts, offsets_of(counts)


def take_lines(rows: Rows, lines: ndarray, window: range | None = None) -> Rows:
    """A copy of these lines, or of the part of each in a window of consecutive indices."""
    pattern = rows.pattern
    firsts, offsets = line_ranges(pattern, lines, window)
    _, places = unroll(firsts, offsets, int(offsets[-1]))
    dtype = index_type(lines.size, places.size, like=[pattern.indices])
    indices, length = take(pattern.indices, places), pattern.extents[1]
    if window is not None:
        indices, length = indices - window.start, len(window)
    taken = Lines(dense(offsets, dtype), dense(indices, dtype), (lines.size, length), pattern.known_canonical)
    return Rows(taken, take(rows.values, places))


def take_indices(rows: Rows, chosen: ndarray) -> Rows:
    """A copy of these elements of every line. They may repeat."""
    pattern, order = rows.pattern, sorting_indices(chosen, 0)
    ascending, indices = take(chosen, order), dense(pattern.indices, chosen.dtype)
    firsts = search(ascending, indices, False)
    offsets = offsets_of(search(ascending, indices, True) - firsts)
    owners, places = unroll(firsts, offsets, int(offsets[-1]))
    dtype = index_type(chosen.size, places.size, like=[pattern.indices])
    starts, indices = dense(take(offsets, pattern.starts), dtype), dense(take(order, places), dtype)
    return Rows(Lines(starts, indices, (pattern.extents[0], chosen.size)), take(rows.values, owners))


def locate(pattern: Lines, lines: ndarray, indices: ndarray) -> ndarray:
    """The places of the entries with these coordinates in a canonical pattern, and -1 where there is none."""
    places = blank(lines.size, INT64, None, pattern.device)
    arguments = (*pattern.arguments, dense(lines, INT64), dense(indices, INT64), Written(places))
    on_pattern("locate_entries", pattern.indices, lines.size, *arguments)
    return places


def combine(function: Callable[[ndarray, ndarray], ndarray], left: Rows, right: Rows) -> Rows:
    """The nonzero results of a function of canonical rows' elements, which must give zero for two zeros."""
    total, device = left.pattern.entries + right.pattern.entries, left.pattern.device
    dtype = index_type(total, like=[left.pattern.indices, right.pattern.indices])
    first, second = left.pattern.astype(dtype), right.pattern.astype(dtype)
    indices, from_left, from_right = (blank(total, kind, None, device) for kind in (dtype, INT64, INT64))
    outputs = Written(indices), Written(from_left), Written(from_right)
    on_pattern("merge_lines", indices, total, *first.arguments, *second.arguments, first.entries, *outputs)
    values = function(take(left.values, from_left), take(right.values, from_right))
    return without_zeros(Rows(Lines(first.starts + second.starts, indices, first.extents), values), canonical=True)


def densify(rows: Rows) -> ndarray:
    """The dense matrix, in C order, of rows that have no duplicates."""
    pattern, values = rows
    out = zeros(pattern.extents, values.dtype, device=pattern.device)
    values_kernel("densify_lines", values, pattern.indices.itemsize).for_each(
        pattern.entries, *pattern.arguments, dense(values), pattern.extents[1], Written(out), cost=SEARCH_COST
    )
    return out
