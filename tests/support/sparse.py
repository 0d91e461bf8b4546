"""Seeded sparse matrices for SciPy and for rocarray, and a comparison of what each makes of them."""

import warnings

import numpy
import pytest

import rocarray
import rocarray.scipy.sparse
from support.comparison import assert_same
from support.peers import need

KINDS = [f"{format}_{family}" for family in ("array", "matrix") for format in ("csr", "csc", "coo")]
REFUSALS = (ValueError, TypeError, IndexError, NotImplementedError, ZeroDivisionError)


def small_numbers(rng, shape, dtype):
    """Values whose sums and products are exact in any order. None is zero."""
    real, imaginary = rng.choice([-4, -2, -1, 1, 2, 3], (2, *shape))
    kind = numpy.dtype(dtype).kind
    return (real + 1j * imaginary if kind == "c" else abs(real) if kind == "u" else real).astype(dtype)


def sample(sparse, kind, shape, dtype="d", seed=0, messy=False, density=0.4):
    """A matrix with an empty row and column. A messy one is unsorted, and has duplicates and a stored zero."""
    rng = numpy.random.default_rng(seed)
    mask = rng.random(shape) < density
    if min(shape) > 2:
        mask[rng.integers(shape[0])] = mask[:, rng.integers(shape[1])] = False
    by_columns = kind.startswith("csc")
    lines, indices = (each.astype("i") for each in numpy.nonzero(mask.T if by_columns else mask))
    if messy and lines.size:
        picks = rng.integers(lines.size, size=2 * lines.size)
        picks = picks if kind.startswith("coo") else picks[numpy.argsort(lines[picks], kind="stable")]
        lines, indices = lines[picks], indices[picks]
    data = small_numbers(rng, lines.shape, dtype)
    data[: int(messy)] = 0
    if kind.startswith("coo"):
        return getattr(sparse, kind)((data, (lines, indices)), shape=shape)
    starts = numpy.searchsorted(lines, numpy.arange(shape[by_columns] + 1)).astype("i")
    return getattr(sparse, kind)((data, indices, starts), shape=shape)


def describe(value, counts=True):
    """A result of either library as what `assert_same` compares. Our matrices go through SciPy's checks."""
    if isinstance(value, tuple | list):
        return [describe(each, counts) for each in value]
    if rocarray.scipy.sparse.issparse(value):
        host = value.get()
        if host.format != "coo":
            host.check_format()
            assert (value.has_sorted_indices, value.has_canonical_format) == (
                bool(host.has_sorted_indices),
                bool(host.has_canonical_format),
            )
        value = host
    if need("scipy.sparse").issparse(value):
        value = value.asformat({"dia": "csr", "bsr": "coo"}.get(value.format))
        return {"class": type(value).__name__, "dense": value.toarray(), "stored": counts and int(value.nnz)}
    if isinstance(value, bool | str | None):
        return value
    return numpy.asarray(value.get() if isinstance(value, rocarray.ndarray) else value)


def check(action, counts=True, where="result", **tolerances):
    """`action(xp, sparse)` must do what it does with NumPy and SciPy, errors included. Return if it raised."""
    __tracebackhide__ = True
    with warnings.catch_warnings(), numpy.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        try:
            expected = describe(action(numpy, need("scipy.sparse")), counts)
        except REFUSALS as error:
            with pytest.raises(next(kind for kind in REFUSALS if isinstance(error, kind))):
                print(f"{where} was accepted: {action(rocarray, rocarray.scipy.sparse)!r}, where SciPy says: {error}")
            return True
        actual = describe(action(rocarray, rocarray.scipy.sparse), counts)
    assert_same(actual, expected, order=False, signed_zeros=False, where=where, **tolerances)
    return False


def poisson(sparse, side, dtype="d"):
    """The five-point Laplacian of a square grid."""
    line = sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(side, side), dtype=dtype)
    return sparse.kronsum(line, line, format="csr")
