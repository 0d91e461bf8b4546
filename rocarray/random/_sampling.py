"""Random orders and random selections. An order is that of sorted 64-bit random keys."""

import math
import operator
from collections.abc import MutableSequence
from typing import Any

import numpy

from rocarray._core.construction import asarray, is_scalar, to_scalar, zeros
from rocarray._core.conversion import find_device
from rocarray._core.layout import normalize_axis
from rocarray._core.ndarray import ndarray
from rocarray._core.runtime.device import Device
from rocarray._core.ufuncs.ufunc import where
from rocarray._routines.indexing.taking import take, take_along_axis
from rocarray._routines.sorting import argsort, searchsorted, sort
from rocarray._routines.statistics.scans import cumsum
from rocarray.random._draws import Size, Source, as_shape, device_of_draw, draw, sampler
from rocarray.random._integers import between
from rocarray.random._parameters import converted, refuse

_SPARSE = 8  # a population this many times a sample is not worth putting in order


def _order(source: Source, shape: tuple[int, ...], device: Device, axis: int = 0) -> ndarray:
    return argsort(draw(source, sampler("raw", "", "L"), (), shape, device=device), axis=axis, stable=True)


def _require_writeable(array: Any, name: str) -> None:
    if not array.flags.writeable:
        raise ValueError(f"{name} is read-only")


def shuffle(source: Source, x: Any, axis: int) -> None:
    """Reorder in place. A list or a NumPy array stays on the host, and only its new order comes from the device."""
    if not isinstance(x, ndarray | numpy.ndarray | MutableSequence):
        raise TypeError(f"shuffle works in place, on an array or a mutable sequence, not on a {type(x).__name__}")
    length = len(x)
    if isinstance(x, MutableSequence):
        if axis != 0:
            raise NotImplementedError("axis is supported only for arrays")
        items = list(x)
        for place, origin in enumerate(_order(source, (length,), device_of_draw()).tolist()):
            x[place] = items[origin]
        return
    _require_writeable(x, "the array")
    axis = normalize_axis(axis, x.ndim)
    order = _order(source, (x.shape[axis],), device_of_draw(x))
    if isinstance(x, ndarray):
        x[...] = take(x, order, axis, mode="clip")
    else:
        x[...] = x.take(order.get(), axis)


def permutation(source: Source, x: Any, axis: int) -> ndarray:
    """Return a reordered copy, or the order itself for an integer."""
    device = device_of_draw(x)
    if isinstance(x, int | numpy.integer) or (isinstance(x, ndarray) and is_scalar(x) and x.dtype.kind in "iu"):
        return _order(source, (max(operator.index(x), 0),), device)
    array = asarray(x, device=device)
    axis = normalize_axis(axis, array.ndim)
    return take(array, _order(source, (array.shape[axis],), device), axis, mode="clip")


def permuted(source: Source, x: Any, axis: int | None, out: ndarray | None) -> ndarray:
    """Reorder each line by itself."""
    device = device_of_draw(x, out)
    array = asarray(x, device=device)
    if array.ndim == 0 and axis is None:
        raise TypeError("permuted needs an array with at least one dimension")
    if out is None:
        out = array.copy(order="K")
    elif not isinstance(out, ndarray):
        raise TypeError("out must be a rocarray array")
    _require_writeable(out, "out")
    if out.shape != array.shape:
        raise ValueError("out must have the same shape as x")
    if not numpy.can_cast(array.dtype, out.dtype):
        raise TypeError(f"x has dtype {array.dtype}, which cannot be cast safely to out's, {out.dtype}")
    if axis is None:
        out[...] = permutation(source, array.reshape(-1), 0).reshape(array.shape)
    else:
        axis = normalize_axis(axis, array.ndim)
        out[...] = take_along_axis(array, _order(source, array.shape, device, axis), axis)
    return out


def _distinct(source: Source, population: int, count: int, device: Device) -> ndarray:
    """Draw different integers, in time and memory that follow `count` and not `population`."""
    tries = count + count // 4 + 32
    if population <= _SPARSE * tries:
        return _order(source, (population,), device)[:count].copy()
    while True:  # keep the first appearance of each number, which nearly always leaves enough
        drawn = between(source, 0, population - 1, tries, device)
        order = argsort(drawn, stable=True)
        ordered = take(drawn, order, mode="clip")
        order[1:] = where(ordered[1:] == ordered[:-1], tries, order[1:])
        firsts = sort(order)[:count]
        if firsts[-1] < tries:
            return take(drawn, firsts, mode="clip")


def _probabilities(p: Any, population: int, needed: int, device: Device) -> ndarray:
    """Check `p`, of which `needed` elements must be above zero."""
    given = getattr(p, "dtype", None)
    precision: Any = given if isinstance(given, numpy.dtype) and given.kind == "f" else numpy.dtype(float)
    p = converted(p, "d", "p")
    if p.ndim != 1:
        raise ValueError("p must be 1-dimensional")
    if p.size != population:
        raise ValueError("a and p must have same size")
    total = p.sum()
    refuse(
        [
            (total != total, "probabilities contain NaN", ValueError),
            (p < 0, "probabilities are not non-negative", ValueError),
            (abs(total - 1) > math.sqrt(numpy.finfo(precision).eps), "probabilities do not sum to 1", ValueError),
            ((p > 0).sum() < needed, "fewer non-zero entries in p than size", ValueError),
        ]
    )
    return asarray(p, device=device)


def _weighted(source: Source, p: ndarray, count: int, replace: bool) -> ndarray:
    if replace:
        # Sums of integers are exact in any order, so every device agrees, and an impossible item has no width.
        edges = cumsum((p * 2.0**62).astype(numpy.int64))
        return searchsorted(edges, between(source, 0, edges[-1] - 1, count, p.device), side="right")
    # A race of exponential clocks with rates p. The small scale keeps the time of a subnormal rate finite.
    times = draw(source, sampler("exponential", "d", "d"), (2.0**-100,), p.shape, device=p.device) / abs(p)
    return argsort(times, stable=True)[:count].copy()


def choice(source: Source, a: Any, size: Size, replace: bool, p: Any, axis: int, only_vectors: bool = False) -> ndarray:
    """Draw positions, and take them from `a` unless it is an integer."""
    device = device_of_draw(a, p)
    items: Any = numpy.asarray(a) if find_device(a) is None else asarray(a)
    shape = as_shape(size)
    count = math.prod(shape)
    if items.ndim == 0:
        if not isinstance(population := items.item(), int):
            raise ValueError(f"a must be a sequence or an integer, not {type(population).__name__}")
        if population > 2**63:
            raise ValueError("a is out of bounds for int64")
    else:
        if only_vectors and items.ndim != 1:
            raise ValueError("a must be 1-dimensional")
        items, axis = asarray(items, device=device), normalize_axis(axis, items.ndim)
        population = items.shape[axis]
    if population <= 0 and count:
        raise ValueError("a must be a positive integer or not empty, unless no samples are taken")
    if not replace and count > max(population, 0):
        raise ValueError("cannot take a larger sample than the population when replace is False")
    if p is not None:
        p = _probabilities(p, population, 0 if replace else count, device)

    if count == 0:
        index = zeros(0, numpy.int64, device=device)
    elif p is not None:
        index = _weighted(source, p, count, replace)
    elif replace:
        index = between(source, 0, population - 1, count, device)
    else:
        index = _distinct(source, population, count, device)
    result = index.reshape(shape) if items.ndim == 0 else take(items, index.reshape(shape), axis, mode="clip")
    if result.ndim == 0:
        return to_scalar(result) if size is None else asarray(result).reshape(1).copy().reshape(())
    return result
