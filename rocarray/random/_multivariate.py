"""The distributions of vectors."""

import operator
from collections.abc import Callable
from typing import Any

import numpy

from rocarray._core.caller import warn
from rocarray._core.construction import asarray, zeros
from rocarray._core.ndarray import ndarray
from rocarray._core.runtime.device import Device
from rocarray._core.ufuncs.ufunc import where
from rocarray._routines.creation.matrices import tril
from rocarray._routines.creation.ranges import arange
from rocarray._routines.manipulation.joining import concatenate
from rocarray._routines.manipulation.shape import broadcast_to
from rocarray.random._draws import Size, Source, as_shape, device_of_draw, draw, result_shape, sampler
from rocarray.random._parameters import LARGEST_URN, converted, refuse


def dirichlet(source: Source, alpha: Any, size: Size, allow_zero: bool) -> ndarray:
    """Normalize gamma variates, through their logarithms, because small concentrations make them all underflow."""
    device = device_of_draw(alpha)
    alpha = converted(alpha, "d", "alpha")
    if alpha.ndim != 1:
        raise ValueError(f"alpha must be one-dimensional, but has shape {alpha.shape}")
    refuse([(alpha < 0, "alpha < 0", ValueError) if allow_zero else (alpha <= 0, "alpha <= 0", ValueError)])
    shape = (*as_shape(size), len(alpha))
    if 0 in shape:
        return zeros(shape, device=device)
    alpha = abs(alpha)  # no negative zero
    unit = numpy.minimum(alpha.max(), 1.0)
    logs = draw(source, sampler("scaled_log_gamma", "dd"), (alpha, unit), shape, device=device)
    shares: Any = numpy.exp((logs - logs.max(-1, keepdims=True)) / unit)
    return where(asarray(alpha, device=device) == 0, 0.0, shares / shares.sum(-1, keepdims=True))


def _share_out(
    total: Any, weights: Any, shape: tuple[int, ...], device: Device, split: Callable[[Any, Any, Any], ndarray]
) -> ndarray:
    """Divide `total` among the last axis of `weights`, by halves, so that k kinds take log2(k) draws.

    `split(counts, left, right)` draws how many of `counts` go to the kinds that weigh `left`.
    """
    kinds = weights.shape[-1]
    level = zeros((*weights.shape[:-1], 1 << (kinds - 1).bit_length()), weights.dtype, device=device)
    level[..., :kinds] = weights
    halves = []
    while half := level.shape[-1] // 2:
        halves.append((level[..., :half], level[..., half:]))
        level = level[..., :half] + level[..., half:]
    counts = broadcast_to(asarray(total, numpy.int64, device=device)[..., None], (*shape, 1))
    for left, right in reversed(halves):
        taken = split(counts, left, right)
        counts = concatenate([taken, counts - taken], axis=-1)
    return counts[..., :kinds].copy()


def multinomial(source: Source, n: Any, pvals: Any, size: Size) -> ndarray:
    """Split the trials by binomial draws."""
    device = device_of_draw(n, pvals)
    n, pvals = converted(n, "l", "n"), converted(pvals, "d", "pvals")
    if pvals.ndim == 0 or pvals.shape[-1] == 0:
        raise ValueError("pvals must have at least one dimension, and the last must not be empty")
    others = pvals[..., :-1].sum(-1)
    refuse(
        [
            (~((pvals >= 0) & (pvals <= 1)), "pvals < 0, pvals > 1 or pvals contains NaNs", ValueError),
            (others > 1 + 1e-12, "sum(pvals[:-1]) > 1.0, when summed in float64", ValueError),
            (n < 0, "n < 0", ValueError),
        ]
    )
    shape = result_shape(size, [n.shape, pvals.shape[:-1]])
    weights = pvals.copy()
    weights[..., -1] = numpy.maximum(1 - others, 0.0)

    def split(counts: Any, left: Any, right: Any) -> ndarray:
        return draw(source, sampler("binomial", "ld", "l"), (counts, where(left > 0, left / (left + right), 0.0)))

    return _share_out(n, weights, shape, device, split)


def hypergeometric(source: Source, colors: Any, nsample: int, size: Size, method: str) -> ndarray:
    """Split the sample by hypergeometric draws."""
    device = device_of_draw(colors)
    if method not in ("count", "marginals"):
        raise ValueError('method must be "count" or "marginals"')
    try:
        nsample = operator.index(nsample)
    except TypeError:
        raise ValueError("nsample must be an integer") from None
    if nsample < 0:
        raise ValueError("nsample must be nonnegative")
    colors = asarray(colors, device=device)
    invalid = "colors must be a one-dimensional sequence of nonnegative integers that fit in int64"
    if colors.ndim != 1 or (colors.size and colors.dtype.kind not in "iu"):
        raise ValueError(invalid)
    colors = colors.astype(numpy.int64)
    limit = LARGEST_URN if method == "marginals" else 2**60
    refuse(
        [
            (colors < 0, invalid, ValueError),
            (colors.sum(dtype=float) >= limit, f"sum(colors) must be less than {limit} for this method", ValueError),
            (colors.sum() < nsample, "nsample must not exceed sum(colors)", ValueError),
        ]
    )
    if colors.size == 0:
        return zeros((*as_shape(size), 0), numpy.int64, device=device)

    def split(counts: Any, left: Any, right: Any) -> ndarray:
        return draw(source, sampler("hypergeometric", "lll", "l"), (left, right, counts))

    return _share_out(nsample, colors, as_shape(size), device, split)


def _factor_on_host(cov: Any, method: str) -> Any:
    if method == "cholesky":
        return numpy.linalg.cholesky(cov)
    if method == "eigh":
        values, vectors = numpy.linalg.eigh(cov)
    else:
        vectors, values, _ = numpy.linalg.svd(cov)
    return vectors * numpy.sqrt(abs(values))


def _factor_on_device(cov: Any, definite: bool) -> Any:
    """Cholesky's factor with the largest pivot first, which also suits a singular matrix. Rows keep their order."""
    length = len(cov)
    index, factor = arange(length, device=cov.device), zeros(cov.shape, device=cov.device)
    noise = abs(cov.diagonal()) * (length * numpy.finfo(float).eps)
    rest = cov
    for step in range(length):
        pivots = where(rest.diagonal() > noise, rest.diagonal(), 0.0)
        pivot, chosen = pivots.max(), index == pivots.argmax()
        column = where(pivot > 0, where(chosen, rest, 0.0).sum(1) / numpy.sqrt(pivot), 0.0)
        factor[:, step] = column
        rest = where(chosen | chosen[:, None], 0.0, rest - column[:, None] * column)
    faults = [(~numpy.isfinite(cov), "cov has an element that is not finite", numpy.linalg.LinAlgError)]
    if definite:
        faults.append((pivot <= 0, "cov is not positive definite", numpy.linalg.LinAlgError))
    refuse(faults)
    return factor


def normal(source: Source, mean: Any, cov: Any, size: Size, check_valid: str, tol: float, method: str) -> ndarray:
    """Multiply standard normal vectors by a factor of the covariance."""
    device = device_of_draw(mean, cov)
    if method not in ("svd", "eigh", "cholesky"):
        raise ValueError("method must be 'svd', 'eigh' or 'cholesky'")
    if check_valid not in ("warn", "raise", "ignore"):
        raise ValueError("check_valid must be 'warn', 'raise' or 'ignore'")
    mean, cov = converted(mean, "d", "mean"), converted(cov, "d", "cov")
    if mean.ndim != 1 or mean.size == 0:
        raise ValueError("mean must be one-dimensional and not empty")
    if cov.shape != mean.shape * 2:
        raise ValueError(f"cov must be square and as long as mean, {mean.shape * 2}, but has shape {cov.shape}")
    shape = (*as_shape(size), len(mean))
    on_device = isinstance(cov, ndarray)
    if method != "svd":  # the others read only the lower triangle
        triangle: Any = tril if on_device else numpy.tril
        cov = triangle(cov) + triangle(cov, -1).T
    factor = _factor_on_device(cov, method == "cholesky") if on_device else _factor_on_host(cov, method)
    if check_valid != "ignore" and method != "cholesky":
        # Rounding errors in an element scale with the two standard deviations, even where the element is zero.
        spread = numpy.sqrt(abs(cov.diagonal()))
        if not (abs(factor @ factor.T - cov) <= tol + tol * spread * spread[:, None]).all():
            message = "covariance is not symmetric positive-semidefinite."
            if check_valid == "raise":
                raise ValueError(message)
            warn(message, RuntimeWarning)
    standard = draw(source, sampler("standard_normal<f64>", "", "d"), (), shape, device=device)
    return (standard.reshape(-1, len(mean)) @ asarray(factor, device=device).T).reshape(shape) + mean
