"""`pad`, in all its modes."""

import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy

from rocarray._core.axes import along
from rocarray._core.construction import blank, zeros
from rocarray._core.conversion import as_operand
from rocarray._core.dtypes import dtype_kind
from rocarray._core.layout import normalize_axis
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import as_array
from rocarray._core.storage import announce_pieces
from rocarray._core.subclassing import has_gradient
from rocarray._core.upcalls import ROUTINES
from rocarray._routines.arguments import on_host, warn_once, where_it_is
from rocarray._routines.arithmetic import ufuncs
from rocarray._routines.creation.ranges import linspace
from rocarray._routines.manipulation.shape import flip, moveaxis
from rocarray._routines.statistics.quantiles import median

__all__ = ["pad"]

_STATISTICS: dict[str, Callable[..., ndarray]] = {
    "maximum": ndarray.max,
    "minimum": ndarray.min,
    "mean": ndarray.mean,
    "median": median,
}
_OPTIONS: dict[str, dict[str, Any]] = {  # the keywords of each mode, with their defaults
    **{mode: {} for mode in ("empty", "edge", "wrap")},
    **{mode: {"stat_length": None} for mode in _STATISTICS},
    **{mode: {"reflect_type": "even"} for mode in ("reflect", "symmetric")},
    "constant": {"constant_values": 0},
    "linear_ramp": {"end_values": 0},
}
_MOST_PIECES = 9  # as many as share one kernel; beyond that, going axis by axis takes fewer operations

_Widths = list[tuple[int, int]]


def pad(array: Any, pad_width: Any, mode: str | Callable[..., Any] = "constant", **kwargs: Any) -> ndarray:
    """Return a copy with more elements before and after each axis.

    `pad_width` is one number, one pair, a pair for each axis, or a dict of either by axis. The modes, with their
    keywords: "constant" (`constant_values`), "edge", "wrap", "reflect" and "symmetric" (`reflect_type`, "even" or
    "odd"), "linear_ramp" (`end_values`), "maximum", "minimum", "mean" and "median" (`stat_length`), and "empty".
    A function `mode(vector, widths, axis, kwargs)` fills in the ends of one vector at a time, which is slow.
    """
    source = as_array(array, *kwargs.values()) if isinstance(mode, str) else as_operand(array)
    widths = _widths(pad_width, source.ndim)
    if has_gradient(source):
        return ROUTINES["tensor.pad"](source, widths, mode, kwargs)
    shape = [before + length + after for length, (before, after) in zip(source.shape, widths, strict=True)]
    middle = tuple(slice(before, before + length) for length, (before, _) in zip(source.shape, widths, strict=True))
    order = "F" if source.flags.fnc else "C"
    if callable(mode):
        result = zeros(shape, source.dtype, order, device=source.device)
        result[(*middle, ...)] = source
        _call_on_vectors(result, widths, mode, kwargs)
        return result

    option = _option(mode, kwargs)
    result = blank(shape, source.dtype, order, source.device)
    if mode not in ("constant", "empty"):
        for axis, length in enumerate(source.shape):
            if length == 0 and any(widths[axis]):
                raise ValueError(f"can't extend empty axis {axis} using modes other than 'constant' or 'empty'")
    if result.size == 0:
        return result
    if mode == "constant":
        _assemble(result, [((*middle, ...), source), *_constant_pieces(source, widths, middle, option)])
        return result
    only_copies = mode in ("edge", "wrap", "reflect", "symmetric") and option != "odd"
    if not (only_copies and _copy_pieces(result, source, widths, mode)):
        _axis_by_axis(result, source, widths, middle, mode, option)
    return result


def _option(mode: str, given: dict[str, Any]) -> Any:
    """The value of the mode's one keyword, if it has one."""
    if mode not in _OPTIONS:
        raise ValueError(f"pad: mode {mode!r} is not supported: choose from {sorted(_OPTIONS)}")
    if unknown := given.keys() - _OPTIONS[mode].keys():
        raise ValueError(f"pad: unsupported keyword arguments for mode {mode!r}: {sorted(unknown)}")
    return next(iter({**_OPTIONS[mode], **given}.values()), None)


def _pairs(name: str, given: Any, rank: int) -> list[tuple[Any, Any]]:
    """A value for each end of each axis. Values that are on a device stay there."""
    values = where_it_is(given)
    if values.ndim <= 2 and values.size in (1, 2) and values.shape != (2, 1):
        flat = values.reshape(-1)
        return [(flat[0], flat[-1])] * rank
    if values.ndim != 2 or values.shape[0] != rank or values.shape[1] not in (1, 2):
        raise ValueError(f"pad: {name} of shape {values.shape} does not broadcast to a pair for each of {rank} axes")
    return [(row[0], row[-1]) for row in values]


def _lengths(name: str, given: Any, rank: int) -> _Widths:
    if (given < 0).any():
        raise ValueError(f"pad: {name} can't contain negative values")
    return [(int(before), int(after)) for before, after in _pairs(name, given, rank)]


def _widths(given: Any, rank: int) -> _Widths:
    if isinstance(given, dict):
        by_axis = {normalize_axis(axis, rank): numpy.broadcast_to(on_host(width), 2) for axis, width in given.items()}
        given = [by_axis.get(axis, (0, 0)) for axis in range(rank)] or 0
    widths = numpy.asarray(on_host(given))
    if widths.dtype.kind not in "iu":
        raise TypeError(f"pad: pad_width must be of integral type, not {widths.dtype}")
    return _lengths("pad_width", widths, rank)


def _assemble(result: ndarray, pieces: list[tuple[Any, Any]]) -> None:
    """Fill all of `result` from pairs of an index and a value."""
    targets = [(target, value) for key, value in pieces if (target := result[key]).size]
    announce_pieces(result, len(targets))
    for target, value in targets:
        target[...] = value


def _constant_pieces(source: ndarray, widths: _Widths, middle: tuple[slice, ...], values: Any) -> Iterator[Any]:
    """The corners take the values of the later axis."""
    for axis, pair in enumerate(_pairs("constant_values", values, source.ndim)):
        ends = slice(middle[axis].start), slice(middle[axis].stop, None)
        for end, value, width in zip(ends, pair, widths[axis], strict=True):
            if not isinstance(value, ndarray):  # converted here, so that a refusal comes before any piece is recorded
                element = numpy.empty(1, source.dtype)
                element[:] = value
                value = element[0]
            if width:
                yield (*along(axis, end), *middle[axis + 1 :]), value


def _copy_pieces(result: ndarray, source: ndarray, widths: _Widths, mode: str) -> bool:
    """Fill `result` with views of `source`, in one kernel. Does nothing, and returns False, if that takes too many."""
    skip = int(mode == "reflect")
    by_axis = []
    for length, (before, after) in zip(source.shape, widths, strict=True):
        if mode == "edge" or length == 1:
            first, last = slice(1), slice(-1, None)
        elif max(before, after) > length - skip:
            return False
        elif mode == "wrap":
            first, last = slice(length - before, None), slice(after)
        else:
            first, last = slice(before - 1 + skip, 0 if skip else None, -1), slice(-1 - skip, -1 - skip - after, -1)
        ends = [(slice(before), first)] * (before > 0) + [(slice(before + length, None), last)] * (after > 0)
        by_axis.append([(slice(before, before + length), slice(None)), *ends])
    if math.prod(map(len, by_axis)) > _MOST_PIECES:
        return False
    boxes = itertools.product(*by_axis)
    _assemble(result, [((*(to for to, _ in box), ...), source[(*(of for _, of in box), ...)]) for box in boxes])
    return True


def _axis_by_axis(
    result: ndarray, source: ndarray, widths: _Widths, middle: tuple[slice, ...], mode: str, option: Any
) -> None:
    """Extend one axis after another, each over the padding of those before it."""
    options: list[Any] = [option] * source.ndim
    if mode == "linear_ramp":
        options = _pairs("end_values", option, source.ndim)
    elif mode in _STATISTICS and option is not None:
        options = _lengths("stat_length", numpy.round(on_host(option)), source.ndim)
    result[(*middle, ...)] = source
    for axis, (before, after) in enumerate(widths):
        if mode == "empty" or not (before or after):
            continue
        lines = moveaxis(result[(*along(axis, slice(None)), *middle[axis + 1 :])], axis, 0)
        start, stop = before, len(lines) - after
        if mode == "linear_ramp":
            _ramp(lines[:start], options[axis][0], lines[start])
            _ramp(flip(lines[stop:], 0), options[axis][1], lines[stop - 1])
        elif mode in _STATISTICS:
            _summarize(lines, start, stop, mode, options[axis] or (stop - start,) * 2)
        elif mode == "edge" or stop - start == 1:
            lines[:start], lines[stop:] = lines[start], lines[stop - 1]
        else:
            _repeat(lines, start, stop, mode, option == "odd")


def _ramp(target: ndarray, outer: Any, edge: ndarray) -> None:
    target[...] = linspace(outer, edge, len(target), endpoint=False, dtype=target.dtype)


def _summarize(lines: ndarray, start: int, stop: int, mode: str, lengths: tuple[int, int]) -> None:
    if 0 in lengths and mode in ("maximum", "minimum"):
        raise ValueError("pad: a stat_length of 0 yields no value for padding")
    known = lines[start:stop]
    for target, part in (
        (lines[:start], known[: lengths[0]]),
        (lines[stop:], known[max(len(known) - lengths[1], 0) :]),
    ):
        if len(target):
            value = _STATISTICS[mode](part, axis=0)
            target[...] = ufuncs.rint(value) if lines.dtype.kind in "iu" and dtype_kind(value.dtype) == "f" else value


def _repeat(lines: ndarray, start: int, stop: int, mode: str, odd: bool) -> None:
    """Grow the known part by a whole number of periods at a time, so that it at least doubles."""
    skip = int(mode == "reflect")
    period = stop - start - skip
    while start > 0 or stop < len(lines):
        reach = (stop - start - skip) // period * period
        before, after = min(reach, start), min(reach, len(lines) - stop)
        if mode == "wrap":
            first, last = lines[start + reach - before : start + reach], lines[stop - reach : stop - reach + after]
        else:
            first = flip(lines[start + skip : start + skip + before], 0)
            last = flip(lines[stop - skip - after : stop - skip], 0)
        if odd:
            first, last = 2 * lines[start] - first, 2 * lines[stop - 1] - last
        lines[start - before : start], lines[stop : stop + after] = first, last
        start, stop = start - before, stop + after


def _call_on_vectors(result: ndarray, widths: _Widths, function: Callable[..., Any], kwargs: dict[str, Any]) -> None:
    warn_once("pad calls a function given as `mode` once for each vector, which is slow: prefer a named mode")
    for axis in range(result.ndim):
        vectors = moveaxis(result, axis, -1)
        for index in numpy.ndindex(vectors.shape[:-1]):
            function(vectors[index], widths[axis], axis, kwargs)
