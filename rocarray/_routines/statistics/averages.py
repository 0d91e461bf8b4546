"""Weighted means, covariances and correlations."""

import math
from typing import Any

import numpy
from numpy.typing import ArrayLike, DTypeLike

from rocarray._core.caller import warn
from rocarray._core.construction import blank, to_scalar
from rocarray._core.conversion import as_operand
from rocarray._core.hints import AxisLike
from rocarray._core.joining import concatenate
from rocarray._core.layout import normalize_axes
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import as_array
from rocarray._core.views import broadcast_to
from rocarray._core.wrapping import keeps_type
from rocarray._routines.arguments import aligned_weights
from rocarray._routines.arithmetic import ufuncs
from rocarray._routines.creation.basic import full
from rocarray._routines.manipulation.rearranging import diagonal
from rocarray._routines.manipulation.shape import atleast_2d
from rocarray._routines.products.matrix import dot

__all__ = ["average", "corrcoef", "cov"]


@keeps_type("a", scalars=True)
def average(
    a: ArrayLike,
    axis: AxisLike | None = None,
    weights: ArrayLike | None = None,
    returned: bool = False,
    *,
    keepdims: bool = False,
) -> Any:
    """Return the weighted mean along the given axes, and with `returned` also the sum of the weights.

    With weights this waits for the device, to raise ZeroDivisionError if they sum to zero.
    """
    array = as_array(a, weights)
    axes = None if axis is None else tuple(normalize_axes(axis, array.ndim))
    if weights is None:
        mean = array.mean(axes, keepdims=keepdims)
        count = array.size / mean.size
        return (mean, to_scalar(full(mean.shape, count, mean.dtype, device=mean.device))) if returned else mean
    factors = aligned_weights(as_operand(weights, array.device), array.shape, axes)
    dtype = numpy.result_type(array.dtype, factors.dtype, *["float64"] * (array.dtype.kind in "biu"))
    scale = factors.sum(axes, dtype, keepdims=keepdims)
    mean = ufuncs.multiply(array, factors, dtype=dtype).sum(axes, keepdims=keepdims) / scale
    if (scale == 0).any():
        raise ZeroDivisionError("average: the weights sum to zero, and can't be normalized")
    if not returned:
        return mean
    return mean, scale if scale.shape == mean.shape else broadcast_to(scale, mean.shape).copy()


def _variables(name: str, array: ndarray, rowvar: bool) -> ndarray:
    """A row for each variable."""
    if array.ndim > 2:
        raise ValueError(f"cov: {name} has more than 2 dimensions: its shape is {array.shape}")
    rows = atleast_2d(array)
    return rows if rowvar or (array.ndim < 2 if name == "m" else len(rows) == 1) else rows.T


def _observation_weights(name: str, given: Any, data: ndarray) -> ndarray:
    weights = as_operand(given, data.device).astype(float, copy=False)
    if name == "fweights" and not (weights == ufuncs.rint(weights)).all():
        raise TypeError("cov: fweights must be integers")
    if weights.shape != data.shape[1:]:
        raise RuntimeError(f"cov: {name} has the shape {weights.shape}, but there are {data.shape[1]} observations")
    if (weights < 0).any():
        raise ValueError(f"cov: {name} cannot be negative")
    return weights


def cov(
    m: ArrayLike,
    y: ArrayLike | None = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    fweights: ArrayLike | None = None,
    aweights: ArrayLike | None = None,
    *,
    dtype: DTypeLike | None = None,
) -> ndarray:
    """Return the covariance matrix of the variables in `m` and `y`: their rows, or their columns if not `rowvar`.

    `fweights` counts how often each observation was made, and `aweights` says how much each matters.
    """
    if ddof is not None and ddof != int(ddof):
        raise ValueError(f"cov: ddof must be an integer, not {ddof}")
    ddof = int(not bias) if ddof is None else ddof
    parts = [_variables("m", as_array(m, y, fweights, aweights), rowvar)]
    if y is not None:
        parts.append(_variables("y", as_operand(y, parts[0].device), rowvar))
    if len(parts[0]) == 0:
        return blank((0, 0), float, None, parts[0].device)
    dtype = numpy.result_type(*(part.dtype for part in parts), float) if dtype is None else numpy.dtype(dtype)
    data = parts[0].astype(dtype, copy=False) if y is None else concatenate(parts, dtype=dtype, casting="unsafe")

    given = {"fweights": fweights, "aweights": aweights}
    factors = {name: _observation_weights(name, value, data) for name, value in given.items() if value is not None}
    weights: Any = math.prod(factors.values()) if factors else None
    mean, total = average(data, 1, weights, returned=True)
    freedom: Any = data.shape[1] - ddof
    if factors:
        total = total[0].real
        freedom = total - (ddof * (weights * factors["aweights"]).sum() / total if "aweights" in factors else ddof)
    if exhausted := bool(freedom <= 0):
        warn("Degrees of freedom <= 0 for slice", RuntimeWarning)
    scale = math.inf if exhausted else numpy.float64(1) / freedom
    centred = ufuncs.subtract(data, mean[:, None], dtype=dtype)
    weighted = centred * weights if factors else centred
    result = dot(centred, weighted.T.conj() if dtype.kind == "c" else weighted.T)
    result *= scale
    return result.squeeze()


def corrcoef(
    x: ArrayLike, y: ArrayLike | None = None, rowvar: bool = True, *, dtype: DTypeLike | None = None
) -> ndarray:
    """Return the matrix of Pearson's correlation coefficients. The arguments are as for `cov`."""
    covariance = cov(x, y, rowvar, dtype=dtype)
    if covariance.ndim == 0:
        return covariance / covariance
    spread = ufuncs.sqrt(diagonal(covariance).real)
    result = covariance / spread[:, None] / spread
    for part in (result.real, result.imag) if result.dtype.kind == "c" else (result,):
        part.clip(-1, 1, out=part)  # rounding can take a coefficient past them
    return result
