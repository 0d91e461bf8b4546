"""A raw launch among recorded work, streams, graphs and threads, and on arrays that may not be written."""

import sys
from concurrent.futures import ThreadPoolExecutor

import numpy
import pytest
from core.user_kernels.raw_sources import kernel, module

import rocarray
from rocarray import rocm
from rocarray._core.storage import is_exported
from rocarray.rocm import profiler


def axpy(a, x, y, **options):
    kernel("axpy")((2,), (32,), (a, x, y, y.size), **options)


@pytest.mark.parametrize("seed", range(4))
def test_random_programs_on_several_streams_keep_their_order(device, seed):
    rng = numpy.random.default_rng(seed)
    streams = [rocm.current_stream(), rocm.Stream(), rocm.Stream()]
    host = [rng.integers(-3, 3, 50).astype("f4") for _ in range(3)]
    ours = [rocarray.asarray(array) for array in host]
    for _ in range(30):
        (to, source), step, stream = rng.permutation(3)[:2], rng.integers(5), streams[rng.integers(3)]
        if step == 0:
            axpy(-1, ours[source], ours[to], stream=stream)
            host[to] -= host[source]
            continue
        with stream:
            if step == 1:
                axpy(1, ours[source] + 1, ours[to][10:])  # a temporary, which only the launch keeps alive
                host[to][10:] += host[source][:40] + 1
            for arrays in (host, ours):
                if step == 2:
                    arrays[to] = arrays[source] + 1
                elif step == 3:
                    arrays[to] += 1
    assert [array.tolist() for array in ours] == [array.tolist() for array in host]


def test_later_work_on_the_arrays_is_still_deferred(device):
    x, y = rocarray.ones(8, "f4"), rocarray.ones(8, "f4")
    axpy(2, x, y)
    assert not is_exported(x) and not is_exported(y)


def test_a_scalar_may_be_read_through_any_pointer(device):
    x, out = rocarray.arange(4, dtype="f4"), rocarray.zeros(2, "f4")
    kernel("read_one")((1,), (1,), (out, x.sum()))
    kernel("copy_one")((1,), (1,), (out[1:], x[2]))
    assert out.tolist() == [6, 2]


def test_a_write_to_a_scalar_raises_and_one_to_a_view_arrives(device):
    x = rocarray.arange(4, dtype="f4")
    scalar = x[1]
    with pytest.raises(ValueError, match=r"args\[0\] is a read-only scalar.*a\[i:i\+1\]"):
        kernel("copy_one")((1,), (1,), (scalar, None))
    assert (scalar.item(), x.tolist()) == (1, [0, 1, 2, 3])
    kernel("copy_one")((1,), (1,), (x[1, ...], None))
    assert x.tolist() == [0, -1, 2, 3]


def test_a_read_only_array_needs_a_pointer_to_const(device):
    x, out = rocarray.broadcast_to(rocarray.full(1, 5, "f4"), 3), rocarray.zeros(1, "f4")
    with pytest.raises(ValueError, match=r"args\[1\] is read-only.*pointer to const"):
        kernel("copy_one")((1,), (1,), (out, x))
    kernel("read_one")((1,), (1,), (out, x))
    assert out.tolist() == [5]


def test_a_graph_replays_launches_with_the_arguments_of_the_capture(device):
    x, y, graph = rocarray.ones(40, "f4"), rocarray.zeros(40, "f4"), rocm.Graph()
    with graph.capture():
        axpy(2, x * 3, y)
        y += 1
        axpy(10, x, y)
    assert not y.any()
    graph.replay()
    x += 1
    graph.replay()
    assert y.tolist() == [17 + 33] * 40


def test_a_replay_sees_a_variable_s_new_value(device):
    weigh, weights = module().get_function("weigh"), module().get_global("weights").view("f4")
    out, graph = rocarray.zeros(3, "f4"), rocm.Graph()
    with graph.capture():
        weigh((1,), (3,), (out,))
    with rocm.Stream():
        weights[:] = 4
    graph.replay()
    assert out.tolist() == [10] * 3


def test_a_capture_refuses_what_it_could_not_replay(device):
    x, other = rocarray.ones(4, "f4"), rocm.Stream()
    with pytest.raises(ValueError, match="a graph could not check"), rocm.Graph().capture():
        kernel("copy_one")((1,), (1,), (x, x[1]))
    with pytest.raises(RuntimeError, match="launching on another stream"), rocm.Graph().capture():
        axpy(1, x, x, stream=other)


def test_threads_may_share_a_kernel(device):
    shared = kernel("axpy")

    def work(a):
        with rocm.device(device), rocm.Stream():
            x, y = rocarray.ones(64, "f4"), rocarray.zeros(64, "f4")
            for _ in range(20):
                shared((4,), (16,), (a, x, y, 64))
            return y.tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(4))) == [[20 * a] * 64 for a in range(4)]


def test_the_profiler_shows_the_kernel_s_name_line_and_bytes(device):
    x, y = rocarray.asarray(numpy.ones(8, "f4")), rocarray.asarray(numpy.ones(8, "f4"))
    with profiler.profile() as profile:
        _, line = kernel("axpy")((1,), (8,), (1, x, y, 8)), sys._getframe().f_lineno
    [row] = profile.kernels
    assert (row.operations, row.calls, row.lines, row.nbytes) == (("axpy",), 1, ((__file__, line),), 64)
