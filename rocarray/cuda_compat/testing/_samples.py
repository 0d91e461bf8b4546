"""Arrays to test with, which hold the same values under NumPy and here."""

import math
from typing import Any

import numpy

from rocarray import cuda_compat

__all__ = ["generate_matrix", "shaped_arange", "shaped_linspace", "shaped_random", "shaped_reverse_arange"]


def _counted(counts: numpy.ndarray, shape: Any, dtype: Any) -> numpy.ndarray:
    kind = numpy.dtype(dtype).kind
    return (
        (counts % 2 == 0 if kind == "b" else counts * (1 + 1j) if kind == "c" else counts).astype(dtype).reshape(shape)
    )


def shaped_arange(shape: Any, xp: Any = cuda_compat, dtype: Any = numpy.float32, order: str = "C") -> Any:
    """Return 1, 2, 3 and so on: in both parts of complex numbers, and for bool whether each is even."""
    return xp.array(_counted(numpy.arange(math.prod(shape)) + 1, shape, dtype), order=order)


def shaped_reverse_arange(shape: Any, xp: Any = cuda_compat, dtype: Any = numpy.float32) -> Any:
    """Like `shaped_arange`, counting down to 1."""
    return xp.array(_counted(numpy.arange(math.prod(shape), 0, -1), shape, dtype))


def shaped_linspace(start: float, stop: float, shape: Any, xp: Any = cuda_compat, dtype: Any = numpy.float32) -> Any:
    """Return evenly spaced values, from no less than 0 for an unsigned type or bool, and to at most 1 for bool."""
    kind = numpy.dtype(dtype).kind
    ends = max(start, 0) if kind in "bu" else start, min(stop, 1) if kind == "b" else stop
    return xp.array(numpy.linspace(*ends, int(numpy.prod(shape))).astype(dtype).reshape(shape))


def shaped_random(
    shape: Any, xp: Any = cuda_compat, dtype: Any = numpy.float32, scale: float = 10, seed: Any = 0, order: str = "C"
) -> Any:
    """Return values drawn evenly from [0, scale) by NumPy's `RandomState(seed)`: each part of a complex number."""
    source, kind = numpy.random.RandomState(seed), numpy.dtype(dtype).kind
    values: Any = source.randint(2, size=shape) if kind == "b" else scale * source.random_sample(shape)
    if kind == "c":
        values = values + 1j * scale * source.random_sample(shape)
    return xp.asarray(numpy.asarray(values).astype(dtype), order=order)


def generate_matrix(
    shape: Any, xp: Any = cuda_compat, dtype: Any = numpy.float32, *, singular_values: Any = None
) -> Any:
    """Return a random matrix, or a stack of them, with the given singular values."""
    if len(shape) < 2:
        raise ValueError(f"generate_matrix: the shape {shape} has fewer than two axes")
    if singular_values is None or xp.iscomplexobj(singular_values) or numpy.dtype(dtype).kind not in "fc":
        raise TypeError("generate_matrix needs real singular_values, and a floating or complex dtype")
    values = xp.broadcast_to(xp.asarray(singular_values), (*shape[:-2], min(shape[-2:])))
    if (values < 0).any():
        raise ValueError("generate_matrix: a singular value is negative")
    noise = xp.random.standard_normal(shape)
    if numpy.dtype(dtype).kind == "c":
        noise = noise + 1j * xp.random.standard_normal(shape)
    left, _, right = xp.linalg.svd(noise, full_matrices=False)
    return ((left * values[..., None, :]) @ right).astype(dtype)
