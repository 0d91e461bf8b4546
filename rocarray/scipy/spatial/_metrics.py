"""`cdist`, and what each of its metrics does to the points before they are measured."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy
from numpy.typing import ArrayLike

from rocarray import linalg
from rocarray._core.construction import asarray
from rocarray._core.conversion import as_operand
from rocarray._core.ndarray import ndarray
from rocarray._core.ufuncs.ufunc import where
from rocarray._routines.arguments import delivered, operands
from rocarray._routines.arithmetic.ufuncs import sqrt
from rocarray._routines.manipulation.joining import concatenate
from rocarray._routines.statistics.averages import cov
from rocarray.scipy.spatial._pairs import measure


def _vector(name: str, given: Any, points: ndarray) -> ndarray:
    vector = asarray(as_operand(given, points.device), numpy.float64, "C")
    if vector.shape != points.shape[1:]:
        raise ValueError(f"{name} must have one element for each of {points.shape[1]} columns, not {vector.shape}")
    return vector


def _weights(w: Any, points: ndarray) -> ndarray | None:
    weights = None if w is None else _vector("w", w, points)
    if weights is not None and (weights < 0).any():
        raise ValueError("w has a negative weight")
    return weights


def _plain(metric: str, a: ndarray, b: ndarray, *, w: Any = None) -> ndarray:
    return measure(metric, a, b, _weights(w, a))


def _minkowski(a: ndarray, b: ndarray, *, p: float = 2.0, w: Any = None) -> ndarray:
    if not p > 0:
        raise ValueError(f"p must be greater than 0, not {p}")
    metric = {1: "CityBlock", 2: "Euclidean", math.inf: "Chebyshev"}.get(float(p), "Minkowski")
    return measure(metric, a, b, _weights(w, a), p)


def _angular(centred: bool, a: ndarray, b: ndarray, *, w: Any = None) -> ndarray:
    weights = _weights(w, a)

    def total(terms: ndarray) -> ndarray:
        return (terms if weights is None else terms * weights).sum(axis=1, keepdims=True)

    if centred:
        a, b = (points - total(points) / (a.shape[1] if weights is None else weights.sum()) for points in (a, b))
    return measure("Cosine", a / sqrt(total(a * a)), b / sqrt(total(b * b)), weights)


def _standardized(a: ndarray, b: ndarray, *, V: Any = None) -> ndarray:
    variances = concatenate([a, b]).var(axis=0, ddof=1) if V is None else _vector("V", V, a)
    return measure("Euclidean", a, b, 1 / variances)


def _mahalanobis(a: ndarray, b: ndarray, *, VI: Any = None) -> ndarray:
    count, size = len(a) + len(b), a.shape[1]
    if VI is None and count <= size:
        raise ValueError(f"{count} points in {size} dimensions have no inverse covariance: give VI")
    form = linalg.inv(cov(concatenate([a, b]).T).reshape(size, size)) if VI is None else as_operand(VI, a.device)
    if form.shape != (size, size):
        raise ValueError(f"VI must have the shape {(size, size)}, not {form.shape}")
    # Along the form's own axes it is a weighted sum of squares. One product turns all points, so equal ones stay equal.
    weights, axes = linalg.eigh((form.astype(numpy.float64) + form.T) / 2)
    points = concatenate([a, b])
    turned = (points - points[:1]) @ axes
    return measure("Euclidean", turned[: len(a)], turned[len(a) :], asarray(weights, None, "C"))


def _jensen_shannon(a: ndarray, b: ndarray) -> ndarray:
    first, second = a.sum(axis=1, keepdims=True), b.sum(axis=1, keepdims=True)
    valid = ((a >= 0).all(axis=1, keepdims=True) & (first != 0)) & ((b >= 0).all(axis=1) & (second[:, 0] != 0))
    return where(valid, measure("JensenShannon", a / first, b / second, None), math.inf)


def _of_bits(formula: Callable[..., ndarray], a: ndarray, b: ndarray, *, w: Any = None) -> ndarray:
    """A formula of how many coordinates are true in both points, only in the first, only in the second, and in none."""
    weights = _weights(w, a)
    firsts = [bits * (1.0 if weights is None else weights) for bits in (a != 0, a == 0)]
    seconds = [bits.astype(numpy.float64).T for bits in (b != 0, b == 0)]
    both, first, second, neither = (left @ right for left in firsts for right in seconds)
    return formula(both, first, second, neither)


def _share(part: ndarray, whole: ndarray) -> ndarray:
    return where(part == 0, 0.0, part / whole)


_FORMULAS: dict[str, Callable[..., ndarray]] = {
    "dice": lambda tt, tf, ft, ff: (tf + ft) / (2 * tt + tf + ft),
    "jaccard jacc ja j": lambda tt, tf, ft, ff: _share(tf + ft, tt + tf + ft),
    "rogerstanimoto": lambda tt, tf, ft, ff: 2 * (tf + ft) / (tt + ff + 2 * (tf + ft)),
    "russellrao": lambda tt, tf, ft, ff: (tf + ft + ff) / (tt + tf + ft + ff),
    "sokalsneath": lambda tt, tf, ft, ff: 2 * (tf + ft) / (tt + 2 * (tf + ft)),
    "yule": lambda tt, tf, ft, ff: _share(2 * tf * ft, tt * ff + tf * ft),
}
# Each metric's name comes first, and then its abbreviations.
_METRICS: dict[str, Callable[..., ndarray]] = {
    "braycurtis": functools.partial(_plain, "BrayCurtis"),
    "canberra": functools.partial(_plain, "Canberra"),
    "chebyshev chebychev cheby cheb ch": functools.partial(_plain, "Chebyshev"),
    "cityblock cblock cb c": functools.partial(_plain, "CityBlock"),
    "correlation co": functools.partial(_angular, True),
    "cosine cos": functools.partial(_angular, False),
    "euclidean euclid eu e": functools.partial(_plain, "Euclidean"),
    "hamming matching hamm ha h": functools.partial(_plain, "Hamming"),
    "jensenshannon js": _jensen_shannon,
    "mahalanobis mahal mah": _mahalanobis,
    "minkowski mi m pnorm": _minkowski,
    "seuclidean se s": _standardized,
    "sqeuclidean sqeuclid sqe": functools.partial(_plain, "Squares"),
    **{names: functools.partial(_of_bits, formula) for names, formula in _FORMULAS.items()},
}
_BY_NAME = {name: function for names, function in _METRICS.items() for name in names.split()}


def cdist(XA: ArrayLike, XB: ArrayLike, metric: str = "euclidean", *, out: Any = None, **kwargs: Any) -> ndarray:
    """Return the distance from each row of `XA` to each row of `XB`, in float64.

    The metric is any of SciPy's, by name. Most take weights `w`; "minkowski" takes `p`, "seuclidean" the variances
    `V`, and "mahalanobis" the inverse covariance `VI`.
    """
    first, second = operands(XA, XB)
    for name, points in (("XA", first), ("XB", second)):
        if points.ndim != 2:
            raise ValueError(f"{name} needs a row for each point, but has the shape {points.shape}")
        if points.dtype.kind == "c":
            raise ValueError(f"{name} must have real coordinates, not {points.dtype}")
    if first.shape[1] != second.shape[1]:
        raise ValueError(f"the points of XA have {first.shape[1]} coordinates, and those of XB {second.shape[1]}")
    if not isinstance(metric, str):
        raise TypeError("metric must be a name: a Python function cannot be called for each pair on the device")
    if metric.lower() not in _BY_NAME:
        known = ", ".join(sorted(names.split()[0] for names in _METRICS))
        raise ValueError(f"there is no metric {metric!r}: choose among {known}")
    if out is not None and getattr(out, "dtype", numpy.float64) != numpy.float64:
        raise ValueError(f"out must have the type float64, not {out.dtype}")
    first, second = (points.astype(numpy.float64, copy=False) for points in (first, second))
    return delivered(_BY_NAME[metric.lower()](first, second, **kwargs), out)
