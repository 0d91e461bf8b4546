"""Arrays put together from other arrays, or from the parts of one."""

import random
import threading

import numpy
import pytest
from support import ALL_LAYOUTS, assert_same, cpu_only, like_numpy
from support.fusion import fused_launches

import rocarray


@like_numpy(layouts=ALL_LAYOUTS, raises=False)
def test_concatenate_and_stack_along_every_axis(xp, sample):
    a, b = sample((3, 67)), sample((3, 67))
    joined = [xp.concatenate([a, b[:2]]), xp.concatenate((a[:, :0], a, b[:, 1:]), -1), xp.concatenate([a, b], None)]
    return joined, [xp.stack([a, b], axis) for axis in (0, 1, -1)]


@like_numpy(raises=False)
def test_types_are_promoted_and_host_data_is_taken(xp, sample):
    a, small = sample(3, "float32"), sample(3, "int16")
    promoted = xp.concatenate([a, small]), xp.concat([[1, 2], small]), xp.concatenate([small, 7], axis=None)
    return promoted, xp.concatenate([a, a], dtype="int16", casting="unsafe"), xp.concatenate(sample((2, 3)))


def test_out_may_overlap_the_pieces_or_be_on_the_host(device):
    a, host = rocarray.array(range(6)), numpy.zeros((2, 6))
    assert rocarray.concatenate([a[4:], a[:4]], out=a) is a and rocarray.stack([a, a], out=host) is host
    assert host.tolist() == [a.tolist()] * 2 == [[4, 5, 0, 1, 2, 3]] * 2


def test_a_read_only_output_and_a_length_that_overflows_are_refused():
    a = rocarray.ones(2, bool)
    with pytest.raises(ValueError, match="read-only"):
        rocarray.concatenate([a], out=rocarray.broadcast_to(a, 2))
    with pytest.raises(ValueError, match="too large"):
        rocarray.concatenate([rocarray.broadcast_to(a[:1], 2**62)] * 4)


@like_numpy(shape=[(), (0,), (3,), (2, 3), (2, 1, 3)], join=["hstack", "vstack", "column_stack", "stack"], raises=False)
def test_stacking_arrays_of_every_rank(xp, sample, shape, join):
    return getattr(xp, join)([sample(shape), sample(shape)])


BAD_CALLS = {
    "nothing": lambda xp, a: xp.concatenate([]),
    "generator": lambda xp, a: xp.concatenate(row for row in a),
    "0-d": lambda xp, a: xp.concatenate([a[0, 0], a[0, 0]]),
    "ranks": lambda xp, a: xp.concatenate([a, a[0]]),
    "extents": lambda xp, a: xp.concatenate([a, a.T]),
    "axis": lambda xp, a: xp.concatenate([a, a], 2),
    "cast": lambda xp, a: xp.concatenate([a, a], dtype=int),
    "casting": lambda xp, a: xp.concatenate([a, a.astype("f4")], casting="no"),
    "out shape": lambda xp, a: xp.concatenate([a, a], out=a),
    "out type": lambda xp, a: xp.concatenate([a], out=a.astype(int)),
    "out and dtype": lambda xp, a: xp.concatenate([a], out=a, dtype=float),
    "stack nothing": lambda xp, a: xp.stack([]),
    "stack shapes": lambda xp, a: xp.stack([a, a[:1]]),
    "stack axis": lambda xp, a: xp.stack([a, a], 3),
    "stack generator": lambda xp, a: xp.vstack(row for row in a),
    "roll axis": lambda xp, a: xp.roll(a, 1, 2),
    "roll pairs": lambda xp, a: xp.roll(a, (1, 2, 3), (0, 1)),
    "roll rank": lambda xp, a: xp.roll(a, [[1]], 0),
}


@cpu_only
@like_numpy(raises=True, name=BAD_CALLS)
def test_bad_arguments_are_refused(xp, sample, name):
    return BAD_CALLS[name](xp, sample((2, 3)))


@like_numpy(layouts=ALL_LAYOUTS, raises=False)
def test_roll(xp, sample):
    a = sample((5, 67))
    pairs = [(1, 0), (-70, 1), (0, 0), (3, None), ((1, 2), (0, 1)), ((1, 2), 1), (2, (0, -1)), (2**70, 1)]
    return [xp.roll(a, shift, axis) for shift, axis in pairs], xp.roll(a[:0], 1, 0), xp.roll(a[0, 0], 1)


def test_random_rolls_and_joins(device):
    rng = random.Random(8)
    for _ in range(25):
        shape = [rng.randint(1, 5) for _ in range(3)]
        host = numpy.arange(numpy.prod(shape)).reshape(shape)
        shifts, axis = [rng.randint(-6, 6) for _ in range(3)], rng.randrange(3)
        ours, model = (
            xp.concatenate([xp.roll(xp.array(host), shifts, (0, 1, 2)), host], axis) for xp in (rocarray, numpy)
        )
        assert_same(ours, model)


def test_pieces_share_a_kernel_with_their_readers(device):
    host = numpy.arange(64.0 * 64).reshape(64, 64)
    a = rocarray.array(host)
    result, kernels = fused_launches(lambda: (rocarray.roll(a, 1, 0) + rocarray.roll(a, -1, 1)).get())
    assert_same(result, numpy.roll(host, 1, 0) + numpy.roll(host, -1, 1))
    assert len(kernels) == 1


def test_threads_join_their_own_pieces(device):
    results = {}

    def work(number):
        piece = rocarray.full(50, number, device=device)
        results[number] = [rocarray.concatenate([piece, piece + turn]) for turn in range(40)]

    threads = [threading.Thread(target=work, args=(number,)) for number in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert_same(results, {n: [numpy.repeat([n, n + turn], 50) for turn in range(40)] for n in range(4)})
