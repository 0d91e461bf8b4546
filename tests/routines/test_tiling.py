"""Splitting, tiling, blocks, and turned and diagonal views."""

import numpy
import pytest
from support import ALL_LAYOUTS, cpu_and_one_gpu, cpu_only, like_numpy

import rocarray

pytestmark = cpu_and_one_gpu


@like_numpy(layouts=["C", "F", "reversed"], raises=False)
def test_splits_are_views(xp, sample):
    a = sample((4, 6, 2))
    parts = [xp.split(a, 2), xp.split(a, [1, 9], -2), xp.split(a, xp.array([3, -2]), 1), xp.array_split(a, 4, 1)]
    parts += [xp.array_split(a, 7), xp.hsplit(a, 3), xp.hsplit(a[0, 0], 2), xp.vsplit(a, []), xp.dsplit(a, 2.0)]
    return parts, xp.shares_memory(parts[0][1], a)


@pytest.mark.skipif(not hasattr(numpy, "unstack"), reason="NumPy 2.0 has no unstack to compare with")
@like_numpy(raises=False)
def test_unstack(xp, sample):
    return xp.unstack(sample((4, 3, 2)), axis=-1), xp.unstack(sample(3)), xp.unstack(sample((0, 2)))


@like_numpy(raises=False, shape=[(), (3,), (2, 1, 3), (0, 2)], reps=[1, 3, (), (2, 1), (1, 1, 1, 1), (2, 0), (3, 1, 2)])
def test_tile(xp, sample, shape, reps):
    return xp.tile(sample(shape, layout="F"), reps)


@like_numpy(raises=False, shape=[(), (2, 3), (0,)], new=[(), 4, (3, 5), (2, 6), (0, 2)])
def test_resize(xp, sample, shape, new):
    return xp.resize(sample(shape, layout="F"), new)


@like_numpy(layouts=["C", "F"], raises=False, new=[(3, 2), (4, 4), (2,), (0,), ()])
def test_resize_in_place(xp, sample, new):
    a = sample((2, 3)).copy("K")
    before = a + 1
    a.resize(new, refcheck=False)
    return a, before


def test_resizing_in_place_never_takes_memory_from_a_view():
    a = rocarray.arange(4)
    view = a[2:]
    with pytest.raises(ValueError, match="has views"):
        a.resize(9)
    with pytest.raises(ValueError, match="does not own"):
        view.resize(9)
    a.resize(1, 5, refcheck=False)
    assert (a.tolist(), view.tolist()) == ([[0, 1, 2, 3, 0]], [2, 3])
    shared = numpy.asarray(a, copy=False)
    with pytest.raises(ValueError, match="given out"):
        a.resize(9, refcheck=False)
    assert shared.tolist() == a.tolist()


@like_numpy(raises=False)
def test_blocks_and_appending(xp, sample):
    a, b = sample((2, 2)), sample((2, 3), "int16")
    blocks = [[a, b], [1, 2.5, sample(3)]], [a, a], [[[a]], [[a]]], [1, 2], a, 3
    joined = xp.append(a, b), xp.append(a, b, 1), xp.append(b, 7), xp.dstack([a, a]), xp.dstack([[1, 2], a[0]])
    return [xp.block(nested) for nested in blocks], joined, xp.shares_memory(xp.block(a), a)


@like_numpy(layouts=ALL_LAYOUTS, raises=False)
def test_turned_views(xp, sample):
    a = sample((2, 3, 4))
    turned = [xp.rot90(a, k, axes) for k in range(-1, 5) for axes in ((0, 1), (-1, 0))]
    rolled = [xp.rollaxis(a, axis, start) for axis in (0, 1, -1) for start in range(-3, 4)]
    return turned, rolled, xp.fliplr(a), xp.flipud(a), xp.matrix_transpose(a)


@like_numpy(["int8"], ["C", "reversed"], raises=False, axes=[(0, 1), (2, 0), (-1, 1)])
def test_diagonals(xp, sample, axes):
    a = sample((3, 4, 5))
    views = [xp.diagonal(a, offset, *axes) for offset in (-9, -2, 0, 1, 4)]
    return views, views[2].flags.writeable, xp.trace(a, 1, *axes), xp.trace(a[0], dtype="f8")


@cpu_only
@like_numpy(
    raises=True,
    call=[
        lambda xp, a: xp.split(a, 4, 1),
        lambda xp, a: xp.array_split(a, 0),
        lambda xp, a: xp.split(a, 1, 2),
        lambda xp, a: xp.dsplit(a, 1),
        lambda xp, a: xp.tile(a, -1),
        lambda xp, a: xp.tile(a, 1.5),
        lambda xp, a: xp.resize(a, (-1, 2)),
        lambda xp, a: xp.block([a, [a]]),
        lambda xp, a: xp.block([[a], (a,)]),
        lambda xp, a: xp.block([[]]),
        lambda xp, a: xp.append(a, [1], 0),
        lambda xp, a: xp.rot90(a, 1, (0, -2)),
        lambda xp, a: xp.rot90(a[0]),
        lambda xp, a: xp.fliplr(a[0]),
        lambda xp, a: xp.rollaxis(a, 0, 3),
        lambda xp, a: xp.diagonal(a, 0, 1, -1),
        lambda xp, a: xp.trace(a[0]),
        lambda xp, a: xp.lib.stride_tricks.sliding_window_view(a, (3, 1)),
        lambda xp, a: xp.lib.stride_tricks.sliding_window_view(a, 2),
        lambda xp, a: xp.lib.stride_tricks.sliding_window_view(a, -1, 0),
    ],
)
def test_bad_arguments(xp, sample, call):
    return call(xp, sample((2, 3)))


@like_numpy(layouts=["C", "F", "reversed"], raises=False)
def test_stride_tricks(xp, sample):
    a, tricks = sample((4, 5)), xp.lib.stride_tricks
    windows = [tricks.sliding_window_view(a, *given) for given in (((2, 3),), (5, -1), ((2, 2), (0, 0)), (0, 1))]
    beyond = tricks.as_strided(a[1:2, :1], (2, 3), (-a.strides[0], a.strides[1]), writeable=False)
    return windows, numpy.lib.stride_tricks.sliding_window_view(a, 2, 0), beyond, beyond.flags.writeable


def test_as_strided_allows_exactly_the_views_inside_the_memory():
    random, whole = numpy.random.default_rng(5), rocarray.arange(24)
    for _ in range(300):
        start, shape, steps = random.integers(24), random.integers(1, 5, 2), random.integers(-6, 7, 2)
        reached = start + numpy.tensordot(steps, numpy.indices(shape), 1)
        if reached.min() >= 0 and reached.max() < 24:
            assert rocarray.lib.stride_tricks.as_strided(whole[start:], shape, steps * 8).tolist() == reached.tolist()
        else:
            with pytest.raises(ValueError, match="memory spans only"):
                rocarray.lib.stride_tricks.as_strided(whole[start:], shape, steps * 8)
    with pytest.raises(ValueError, match="memory spans only"):
        rocarray.lib.stride_tricks.as_strided(whole, (25,), check_bounds=False)
    with pytest.raises(ValueError, match="multiples of 8"):
        rocarray.lib.stride_tricks.as_strided(whole, (2,), (3,))


def test_row_stack_is_a_deprecated_vstack():
    with pytest.warns(DeprecationWarning, match="vstack"):
        assert rocarray.row_stack([[1, 2], [3, 4]]).tolist() == [[1, 2], [3, 4]]
