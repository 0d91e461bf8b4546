"""Short programs that between them make every call of the driver, and the first calls of each math library.

Each takes what existed before it, and yields arrays as soon as it has them, beside the values that they must have.
"""

import contextlib
import functools
import types
import uuid

import numpy
from support.fusion import fused

import rocarray
from rocarray import rocm
from rocarray.cuda_compat.cuda import runtime

VALUES = numpy.arange(48.0).reshape(6, 8) % 7
LONG = numpy.arange(150_000.0) % 11  # too long to be staged, or to be summed by one block
SQUARE = VALUES[:, :6] + 30 * numpy.eye(6)


def existing():
    """What a program made before the failure, and must be able to go on with."""
    arrays = {name: rocarray.asarray(values) for name, values in EXISTING.items()}
    return types.SimpleNamespace(**arrays, side=rocm.Stream(), event=rocm.Event())


EXISTING = {"x": VALUES, "long": LONG, "square": SQUARE}


def transfers(old):
    small, large = rocarray.asarray(VALUES), rocarray.asarray(LONG)
    yield small, VALUES
    yield large, LONG
    yield small.to("cpu"), VALUES
    other = rocarray.empty_like(large)
    runtime.memcpyAsync(other.data.ptr, large.data.ptr, large.nbytes, runtime.memcpyDeviceToDevice, 0)
    yield other, LONG
    foreign = types.SimpleNamespace(__cuda_array_interface__=small.__cuda_array_interface__, owner=small)
    yield rocarray.asarray(foreign), VALUES


def fusion(old):
    with fused():
        dying = rocarray.asarray(VALUES)
        twice = dying * 2  # which takes over the memory of its input
        thrice = twice + dying
        del dying
        yield twice, 2 * VALUES
        yield thrice, 3 * VALUES
    with fused():
        updated = rocarray.asarray(LONG)
        updated += 1
        yield updated, LONG + 1
        yield updated.sum(), (LONG + 1).sum()  # in two launches, of which the first has the update


def primitives(old):
    yield rocarray.sort(old.x, axis=None), numpy.sort(VALUES, axis=None)
    yield old.x[old.x > 3], VALUES[VALUES > 3]


def streams(old):
    start = rocm.Event()
    start.record()
    with rocm.Stream() as new:
        first = old.x * 2
        yield first, 2 * VALUES
    with old.side:
        second = first * 2
        yield second, 4 * VALUES
        old.event.record()
    del first
    new.query()
    old.event.wait()
    assert start.elapsed_time(old.event) > -1000 and old.event.query()


def graphs(old):
    graph, state = rocm.Graph(), rocarray.asarray(VALUES)
    with graph.capture():
        result = state * 2
    graph.replay()
    with old.side:
        graph.replay()
    yield state, VALUES
    yield result, 2 * VALUES


def profiles(old):
    with rocm.profiler.profile() as profile:
        yield old.x * 2, 2 * VALUES
    assert profile.kernels


def memory(old):
    blocks = [rocarray.empty(3 << 20, "uint8") for _ in range(3)]
    assert rocm.memory_stats()["allocated_bytes"] > sum(block.nbytes for block in blocks)
    del blocks
    rocm.empty_cache()
    try:
        rocm.set_allocator_settings(managed_memory=True)
        yield rocarray.asarray(LONG), LONG
    finally:
        rocm.set_allocator_settings(managed_memory=False)


def peers(old):
    if rocm.device_count() > 1:
        yield old.x.to(f"{old.x.device.kind}:1"), VALUES


@functools.cache
def _module():
    source = f"""// {uuid.uuid4()} is in no cache
        __device__ double factor = 3;
        template <class T> __global__ void scale(const T* x, T* y) {{ y[threadIdx.x] = x[threadIdx.x] * factor; }}
    """
    return rocarray.RawModule(code=source, name_expressions=["scale<double>"])


def compiling(old):
    kernel = _module().get_function("scale<double>")
    yield _module().get_global("factor").view("float64"), [3.0]
    for together in (False, True):
        result = rocarray.empty_like(old.x)
        kernel((1,), (result.size,), (old.x, result), enable_cooperative_groups=together)
        yield result, 3 * VALUES
    yield -old.x, -VALUES


def rejected(old):
    with contextlib.suppress(rocm.CompileError):
        rocarray.RawModule(code="#error which gives the compiler a log").compile()
    yield old.x, VALUES


def products(old):
    yield old.square @ old.x, SQUARE @ VALUES
    with old.side:
        yield old.x @ old.x[0], VALUES @ VALUES[0]


def solvers(old):
    yield rocarray.linalg.solve(old.square, old.x), numpy.linalg.solve(SQUARE, VALUES)


def transforms(old):
    yield rocarray.fft.fft(rocarray.asarray(VALUES + 1j), axis=0), numpy.fft.fft(VALUES + 1j, axis=0)


def sparse(old):
    starts, columns = (rocarray.asarray(numpy.arange(count, dtype="int32")) for count in (7, 6))
    matrix = rocarray.scipy.sparse.csr_array((rocarray.asarray(SQUARE[0]), columns, starts), shape=(6, 6))
    yield matrix @ old.x, numpy.diag(SQUARE[0]) @ VALUES
    yield (matrix @ matrix).data, SQUARE[0] ** 2


def convolutions(old):
    image, weight = (rocarray.asarray(values.astype("float32")[None, None]) for values in (VALUES, VALUES[:1, :1] + 2))
    yield rocarray.nn.functional.conv2d(image, weight), 2 * VALUES[None, None]


COMPILING = (compiling, rejected)
DRIVER = (transfers, fusion, primitives, streams, graphs, profiles, memory, peers, *COMPILING)
LIBRARIES = (products, solvers, transforms, sparse, convolutions)
