"""Operands whose sums of products are exact in any order and in every type, and what a product launches."""

import numpy

import rocarray
from rocarray import rocm


def whole(xp, shape, dtype, seed):
    """Small whole numbers."""
    random = numpy.random.default_rng(seed)
    values = random.integers(-3, 4, shape)
    if numpy.dtype(dtype).kind == "c":
        values = values + 1j * random.integers(-3, 4, shape)
    return xp.asarray(numpy.asarray(values).astype(dtype))


def random_view(random, shape, dtype):
    """Whole numbers of this shape, with their axes permuted, padded, stepped and reversed, in both libraries."""
    order = random.permutation(len(shape))
    steps = random.choice([1, 1, 1, 1, 2, -1], len(shape))
    stored = [shape[axis] * abs(step) + random.integers(2) for axis, step in zip(order, steps, strict=True)]
    host = numpy.asarray(random.integers(-3, 4, stored)).astype(dtype)
    stepped = tuple(slice(None, None, int(step)) for step in steps)
    cut = tuple(slice(shape[axis]) for axis in order)
    back = numpy.argsort(order).tolist()
    return [array[(*stepped, ...)][(*cut, ...)].transpose(back) for array in (host, rocarray.asarray(host))]


def kernels_of(compute):
    """The name of each launch that computing an array takes."""
    rocm.synchronize()
    with rocm.profiler.profile() as profile:
        result = compute()
        rocm.synchronize()
    del result  # only now, or it would never be computed
    return sorted(row.name for row in profile.kernels for _ in range(row.calls))
