"""A program of many kinds of operation on small whole numbers, which has one right answer on every device."""

import numpy

import rocarray
from rocarray import rocm

OPERATIONS = 242  # that a call of `arithmetic` makes


def arithmetic(xp, x):
    """Deferred work: views, ufuncs, updates in place and reductions."""
    for _ in range(OPERATIONS // 11):
        y = x[::-1] * 3 + x
        y[1:] += x[:-1]
        x = xp.where(y > y.min(), y, 5.0) % 11
    return x


def routines(xp, x):
    """Transfers, and the primitives that have kernels of their own."""
    order = xp.argsort(x, stable=True)
    return xp.cumsum(x[order] + xp.asarray(numpy.arange(x.size, dtype=float)))[::-1] % 13 + x[x >= 0]


def libraries(xp, x):
    """The math libraries, each of which has a handle or a plan to share."""
    square = x[:16].reshape(4, 4)
    solved = xp.linalg.solve(square + xp.asarray(99 * numpy.eye(4)), square @ square + 99 * square)
    return xp.rint(xp.fft.ifft(xp.fft.fft(x[:16] + 0j)).real + solved.ravel())


def replayed(x):
    """Twice the values, by a graph."""
    graph = rocm.Graph()
    with graph.capture():
        result = x + x
    graph.replay()
    return result


def start_of(seed, size):
    return numpy.random.default_rng(seed).integers(0, 11, size).astype(float)


def check(x, values, parts=(arithmetic, routines, libraries)):
    for part in parts:
        numpy.testing.assert_array_equal(part(rocarray, x).get(), part(numpy, values), part.__name__)
