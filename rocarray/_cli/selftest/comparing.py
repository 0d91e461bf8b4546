"""Inputs for the checks, and the comparison with NumPy."""

from collections.abc import Callable
from typing import Any

import numpy

import rocarray

INEXACT = ("float32", "float64", "complex64", "complex128")
ROUNDINGS = 256  # a float may be off by this many times its precision, relative to the largest in its array


def sample(shape: int | tuple[int, ...], dtype: str = "float32", seed: int = 0) -> Any:
    """Repeatable values: floats between -1 and 1, and integers between -100 and 100."""
    real, imaginary = numpy.random.default_rng(seed).uniform(-1, 1, (2, *numpy.atleast_1d(shape)))
    kind = numpy.dtype(dtype).kind
    return (real + 1j * imaginary if kind == "c" else real if kind == "f" else (real * 100).astype(int)).astype(dtype)


def require(condition: object, fault: str) -> None:
    if not condition:
        raise AssertionError(fault)


def same(actual: Any, expected: Any, what: str = "") -> None:
    """Raise unless an array, or each of a tuple, has the expected type, shape and values."""
    if isinstance(expected, tuple):
        for position, pair in enumerate(zip(actual, expected, strict=True)):
            same(*pair, f"{what} (result {position})")
        return
    actual, expected = actual.get(), numpy.asarray(expected)
    what = f"{what} {expected.dtype}{list(expected.shape)}".strip()
    require(
        (actual.dtype, actual.shape) == (expected.dtype, expected.shape),
        f"{what}: got {actual.dtype}{list(actual.shape)}",
    )
    right = actual == expected
    if expected.dtype.kind in "fc":
        precision = numpy.finfo(expected.dtype).eps * (4 if expected.dtype.itemsize == 2 else ROUNDINGS)
        largest = numpy.abs(expected[numpy.isfinite(expected)]).max(initial=0)
        right = numpy.isclose(actual, expected, rtol=0, atol=float(precision) * float(largest), equal_nan=True)
    if not right.all():
        first = tuple(numpy.argwhere(~right)[0].tolist())
        count = numpy.count_nonzero(~right)
        raise AssertionError(
            f"{what}: {count} wrong, the first at {first}: {actual[first]} in place of {expected[first]}"
        )


def agree(action: Callable[..., Any], *inputs: Any, what: str = "") -> None:
    """Raise unless `action(xp, *arrays)` gives the same with rocarray as with NumPy."""
    with numpy.errstate(all="ignore"):
        expected = action(numpy, *map(numpy.copy, inputs))
    same(action(rocarray, *map(rocarray.asarray, inputs)), expected, what)
