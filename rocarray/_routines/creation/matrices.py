"""Diagonals, triangles and coordinate grids, computed on the device from each element's position."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, SupportsIndex

import numpy
from numpy.typing import DTypeLike

from rocarray._core.axes import shape_along
from rocarray._core.construction import blank, chosen_device, zeros
from rocarray._core.conversion import as_operand, find_device
from rocarray._core.hints import DeviceLike, Order
from rocarray._core.joining import concatenate
from rocarray._core.ndarray import ndarray
from rocarray._core.runtime.device import as_device
from rocarray._core.strided import positions
from rocarray._core.subclassing import as_type_of, has_gradient
from rocarray._core.ufuncs.ufunc import UFUNCS, where
from rocarray._core.upcalls import ROUTINES
from rocarray._core.views import restride
from rocarray._core.wrapping import keeps_type
from rocarray._routines.manipulation.shape import broadcast_arrays

__all__ = ["diag", "diagflat", "eye", "fromfunction", "identity", "indices", "meshgrid", "tri", "tril", "triu"]


def _by_diagonal(comparison: str, k: Any, result: ndarray) -> ndarray:
    """Fill a matrix with the comparison of each element's diagonal, its column minus its row, with `k`."""
    return UFUNCS[comparison](positions(result.device, result.shape, (-1, 1)), k, out=result)


def eye(
    N: SupportsIndex,
    M: SupportsIndex | None = None,
    k: SupportsIndex = 0,
    dtype: DTypeLike | None = float,
    order: Order = "C",
    *,
    device: DeviceLike = None,
    like: Any = None,
) -> ndarray:
    """Return an `N` by `M` matrix with ones on the `k`-th diagonal and zeros elsewhere."""
    result = blank((N, N if M is None else M), dtype, order, chosen_device(device, like))
    return _by_diagonal("equal", operator.index(k), result)


def identity(
    n: SupportsIndex, dtype: DTypeLike | None = None, *, device: DeviceLike = None, like: Any = None
) -> ndarray:
    """Return the `n` by `n` identity matrix."""
    return eye(n, dtype=dtype, device=device, like=like)


def tri(
    N: SupportsIndex,
    M: SupportsIndex | None = None,
    k: SupportsIndex = 0,
    dtype: DTypeLike | None = float,
    *,
    device: DeviceLike = None,
    like: Any = None,
) -> ndarray:
    """Return an `N` by `M` matrix with ones on and below the `k`-th diagonal and zeros above it."""
    shape = [max(operator.index(length), 0) for length in (N, N if M is None else M)]
    return _by_diagonal("less_equal", operator.index(k), blank(shape, dtype, None, chosen_device(device, like)))


def _triangle(comparison: str, m: Any, k: SupportsIndex) -> ndarray:
    m = as_operand(m)
    if m.ndim == 0:
        raise TypeError("a 0-d array has no triangle: it needs at least one axis")
    mask = blank(m.shape[-2:] if m.ndim > 1 else m.shape * 2, bool, None, m.device)
    return where(_by_diagonal(comparison, operator.index(k), mask), m, m.dtype.type(0))


def tril(m: Any, k: SupportsIndex = 0) -> ndarray:
    """Return a copy with zeros above the `k`-th diagonal of the last two axes."""
    return _triangle("less_equal", m, k)


def triu(m: Any, k: SupportsIndex = 0) -> ndarray:
    """Return a copy with zeros below the `k`-th diagonal of the last two axes."""
    return _triangle("greater_equal", m, k)


def _diagonal(matrix: ndarray, k: int) -> ndarray:
    corner = matrix[:, k:] if k >= 0 else matrix[-k:]
    return restride(corner, (min(corner.shape),), (sum(corner.strides),))


def diag(v: Any, k: SupportsIndex = 0) -> ndarray:
    """Return a matrix with the vector `v` on its `k`-th diagonal, or a read-only view of that diagonal of a matrix."""
    given, v, k = v, as_operand(v), operator.index(k)
    if has_gradient(v) and v.ndim in (1, 2):
        return ROUTINES["tensor.diag"](v, k)
    if v.ndim == 1:
        result = zeros((len(v) + abs(k),) * 2, v.dtype, device=v.device)
        _diagonal(result, k)[...] = v
    elif v.ndim == 2:
        result = as_type_of(_diagonal(v, k), given)
        result.setflags(write=False)
    else:
        raise ValueError("Input must be 1- or 2-d.")
    return result


@keeps_type("v")
def diagflat(v: Any, k: SupportsIndex = 0) -> ndarray:
    """Return a matrix with all the elements of `v`, in C order, on its `k`-th diagonal."""
    return diag(as_operand(v).reshape(-1), k)


def _unit_steps(rank: int) -> list[tuple[int, ...]]:
    return [tuple(int(other == axis) for other in range(rank)) for axis in range(rank)]


def meshgrid(*xi: Any, copy: bool = True, sparse: bool = False, indexing: str = "xy") -> tuple[ndarray, ...]:
    """Return, for each of the coordinate vectors, its value at every point of the grid that they span."""
    if indexing not in ("xy", "ij"):
        raise ValueError("Valid values for `indexing` are 'xy' and 'ij'.")
    axes = list(range(len(xi)))
    if indexing == "xy":
        axes[:2] = axes[1::-1]
    device = find_device(xi)
    grids = tuple(
        as_type_of(as_operand(x, device).reshape(shape_along(axis, len(xi), -1)), x)
        for x, axis in zip(xi, axes, strict=True)
    )
    if not sparse:
        grids = broadcast_arrays(*grids, subok=True)
    return tuple(grid.copy() for grid in grids) if copy else grids


def indices(
    dimensions: Sequence[SupportsIndex],
    dtype: DTypeLike | None = int,
    sparse: bool = False,
    *,
    device: DeviceLike = None,
) -> Any:
    """Return an array whose `i`-th part holds each point's index along axis `i`; with `sparse`, a tuple of vectors."""
    shape = tuple(map(operator.index, dimensions))
    rank, place = len(shape), as_device(device)
    steps = _unit_steps(rank)
    if sparse:
        return tuple(
            positions(place, shape_along(axis, rank, shape[axis]), steps[axis]).astype(dtype, "C")
            for axis in range(rank)
        )
    if rank == 0:
        return blank(0, dtype, None, place)
    parts = [positions(place, (1, *shape), (0, *step)) for step in steps]
    return concatenate(parts, dtype=numpy.dtype(dtype), casting="unsafe")


def fromfunction(
    function: Callable[..., Any],
    shape: Sequence[SupportsIndex],
    *,
    dtype: DTypeLike | None = float,
    device: DeviceLike = None,
    like: Any = None,
    **kwargs: Any,
) -> Any:
    """Return `function` of one array for each axis, which holds each point's index along that axis."""
    extents, place = tuple(map(operator.index, shape)), as_device(chosen_device(device, like))
    # Separate arrays, unlike the parts of `indices`, need never be stored.
    return function(
        *(positions(place, extents, step).astype(dtype, "C") for step in _unit_steps(len(extents))), **kwargs
    )
