"""Linear and nearest-neighbour interpolation between the nodes of a grid."""

import functools
import itertools
import math
import operator
from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike

import rocarray as xp
from rocarray._core.ndarray import ndarray
from rocarray._routines.arguments import inexact, operands

_SPLINES = ("slinear", "cubic", "quintic", "pchip", "splinef2d")


def _ascending(nodes: ndarray, values: ndarray, axis: int) -> tuple[ndarray, ndarray]:
    if nodes.shape != (values.shape[axis],) or nodes.size == 0:
        raise ValueError(f"interpn: dimension {axis} has {values.shape[axis]} values and points of shape {nodes.shape}")
    nodes = nodes.astype(float)
    if (nodes[1:] > nodes[:-1]).all():
        return nodes, values
    if not (nodes[1:] < nodes[:-1]).all():
        raise ValueError(f"interpn: the points of dimension {axis} repeat or change direction")
    return nodes[::-1], xp.flip(values, axis)


def _locate(nodes: ndarray, x: ndarray) -> tuple[ndarray, ndarray, ndarray]:
    """Return the nodes below and above each x, or the outermost two, and how far between them it lies."""
    below = (xp.searchsorted(nodes, x, "right") - 1).clip(0, max(len(nodes) - 2, 0))
    if len(nodes) == 1:
        return below, below, xp.zeros_like(x)
    return below, below + 1, (x - nodes[below]) / (nodes[below + 1] - nodes[below])


def interpn(
    points: Sequence[ArrayLike],
    values: ArrayLike,
    xi: Any,
    method: str = "linear",
    bounds_error: bool = True,
    fill_value: Any = math.nan,
) -> ndarray:
    """Interpolate `values`, given on the grid with the coordinates `points`, at each row of `xi`.

    `method` is "linear" or "nearest". A place outside the grid raises ValueError, or without `bounds_error` gives
    `fill_value`, or is extrapolated if that is None.
    """
    if method in _SPLINES:
        raise NotImplementedError(f"interpn: there is no method {method!r}; ndimage.map_coordinates has splines")
    if method not in ("linear", "nearest"):
        raise ValueError(f"interpn: the method must be 'linear' or 'nearest', not {method!r}")
    rank = len(points)
    table, *arrays = operands(values, *points, *(xi if isinstance(xi, tuple) else [xi]))
    grid, given = arrays[:rank], arrays[rank:]
    if not 0 < rank <= table.ndim:
        raise ValueError(f"interpn: there are {rank} arrays of points, but values has {table.ndim} dimensions")
    places = xp.stack(xp.broadcast_arrays(*given), -1) if len(given) > 1 else xp.atleast_1d(given[0])
    places = (places.reshape(-1, rank) if places.ndim == 1 else places).astype(float, copy=False)
    if places.shape[-1] != rank:
        raise ValueError(f"interpn: the places in xi have {places.shape[-1]} coordinates, but the grid has {rank}")
    table = inexact(table)
    trailing = (..., *[None] * (table.ndim - rank))

    cells, outside = [], xp.zeros(places.shape[:-1], bool, device=table.device)
    for axis, nodes in enumerate(grid):
        nodes, table = _ascending(nodes, table, axis)
        x = places[..., axis]
        if bounds_error and not ((x >= nodes[0]) & (x <= nodes[-1])).all():
            raise ValueError(f"interpn: a place in xi is outside the grid along dimension {axis}")
        outside = outside | (x < nodes[0]) | (x > nodes[-1])
        cells.append(_locate(nodes, x))

    if method == "nearest":
        result = table[tuple(xp.where(fraction <= 0.5, below, above) for below, above, fraction in cells)]
    else:
        sides = [((below, 1 - part), (above, part)) for below, above, part in cells]
        corners = (zip(*corner, strict=True) for corner in itertools.product(*sides))
        terms = (table[indices] * functools.reduce(operator.mul, weights)[trailing] for indices, weights in corners)
        result = functools.reduce(operator.add, terms)
    if not bounds_error and fill_value is not None:
        result = xp.where(outside[trailing], fill_value, result)
    return xp.where(xp.isnan(places).any(-1)[trailing], math.nan, result)
