"""Indexing and assignment with arrays, lists and masks."""

import numpy
import pytest
from support import ALL_LAYOUTS, INTEGERS, ONE_OF_EACH_KIND, assert_same, cpu_and_one_gpu, like_numpy
from support.samples import lay_out

import rocarray


def random_key(rng, shape):
    """Mostly valid: now and then an index is out of range, or the shapes do not agree."""
    parts, axis = [], 0
    common = rng.choice([0, 1, 2, 3], rng.integers(1, 3), p=[0.04, 0.16, 0.4, 0.4])
    while axis < len(shape) and rng.random() < 0.9:
        extent, kind = shape[axis], rng.choice(["array", "mask", "int", "slice"], p=[0.4, 0.15, 0.15, 0.3])
        if kind == "array":
            extents = [length if rng.random() < 0.8 else 1 for length in common[rng.integers(len(common)) :]]
            part = rng.integers(-extent, max(extent + (rng.random() < 0.1), 1), extents)
            parts.append(numpy.asfortranarray(part) if rng.random() < 0.2 else part)
        elif kind == "mask":
            extents = shape[axis : axis + rng.integers(1, 3)]
            parts.append(rng.random(extents) < 0.5)
            axis += len(extents) - 1
        elif kind == "int":
            parts.append(int(rng.integers(-extent, max(extent, 1))))
        else:
            parts.append(slice(rng.choice([None, 1]), None, rng.choice([1, 1, 2, -1])))
        axis += 1
    for extra, chance in ((None, 0.3), (Ellipsis, 0.3), (True, 0.08), (False, 0.02)):
        if rng.random() < chance:
            parts.insert(rng.integers(len(parts) + 1), extra)
    return tuple(parts)


def cases(seed, count):
    """NumPy's array and index, and ours, whose index arrays are on the device or on the host."""
    rng = numpy.random.default_rng(seed)
    for _ in range(count):
        shape = tuple(rng.choice([0, 1, 2, 3, 4], rng.integers(5), p=[0.03, 0.12, 0.25, 0.3, 0.3]))
        values, layout = numpy.arange(numpy.prod(shape, dtype=int)).reshape(shape), rng.choice(ALL_LAYOUTS)
        key = random_key(rng, shape)
        ours = [rocarray.array(part) if type(part) is numpy.ndarray and rng.random() < 0.7 else part for part in key]
        yield rng, lay_out(numpy, values, layout), key, lay_out(rocarray, values, layout), tuple(ours)


@pytest.mark.filterwarnings("error::DeprecationWarning")
def test_random_indices_read_what_numpy_reads(device):
    for _, model, key, ours, our_key in cases(1, 400):
        try:
            expected = model[key]
        except IndexError:
            with pytest.raises(IndexError):
                ours[our_key]
        except DeprecationWarning:  # older NumPy, of an index that is out of range for an empty result
            continue
        else:
            assert_same(ours[our_key], expected, where=f"{model.shape}{model.strides}[{key}]")


@pytest.mark.every_gpu
@pytest.mark.filterwarnings("error::DeprecationWarning")
def test_random_assignments_write_what_numpy_writes(device):
    for rng, model, key, ours, our_key in cases(2, 300):
        try:
            shape = model[key].shape
        except IndexError:
            with pytest.raises(IndexError):
                ours[our_key] = -1
        except DeprecationWarning:
            continue
        else:
            shape = [rng.choice([1, length, length]) for length in shape[rng.integers(3) :]]
            value = -1 - numpy.arange(numpy.prod(shape, dtype=int)).reshape(shape)
            model[tuple(part.copy() if type(part) is numpy.ndarray else part for part in key)] = value
            ours[our_key] = rocarray.array(value)
        assert_same(ours, model, where=f"{model.shape}[{key}]")


@cpu_and_one_gpu
@like_numpy(raises=False, last=[1, 3])
def test_the_layout_of_an_index_shows_only_when_it_picks_single_elements(xp, last):
    return xp.arange(4 * last).reshape(4, last)[xp.array([[0, 1], [2, 3]]).T]


@like_numpy(dtypes=[*ONE_OF_EACH_KIND, "complex64"], raises=False)
def test_elements_of_every_size_keep_their_values(sample):
    a, index, mask = sample(50, special=True), sample(70, "int64", low=-50, high=50), sample(50, "bool")
    read = a[index], a[mask]
    a[index] = sample(70, special=True)
    return read, a


@cpu_and_one_gpu
@like_numpy(dtypes=INTEGERS, raises=False)
def test_indices_of_any_integer_type_are_left_as_they_were(xp, sample):
    a, index = xp.arange(300), sample(40, low=-128, high=128)
    read = a[index]
    a[index] = xp.arange(40)
    return read, a, index


@like_numpy(raises=False, spread=[1, 7, 5000])
def test_the_last_of_repeated_indices_wins(xp, sample, spread):
    a = xp.zeros((5000, 2), int)
    a[sample(6000, "int64", low=0, high=spread)] = xp.arange(12000).reshape(-1, 2)
    return a


@like_numpy(raises=False, size=[1, 2047, 2049, 140_001], layouts=["C", "offset"])
def test_masks_span_blocks(xp, sample, size):
    a, mask = xp.arange(size), sample(size, "bool")
    return a[mask], xp.flatnonzero(mask), a[a < 0], a[a >= 0]


@like_numpy(raises=False)
def test_any_byte_but_zero_in_a_mask_is_true(xp):
    return xp.flatnonzero(xp.arange(256).astype("u1").view(bool))


@cpu_and_one_gpu
@like_numpy(raises=False)
def test_values_and_indices_may_overlap_the_target(xp, sample):
    a, b, c = xp.arange(600)[::-1].copy(), xp.arange(600), sample(600, "bool")
    a[a.copy() if xp is numpy else a] = xp.arange(600) * 2
    b[xp.arange(600)[::-1]] = b.copy() if xp is numpy else b  # NumPy 2.0 overlooks overlaps
    c[c[::-1].copy() if xp is numpy else c[::-1]] = False
    b[[1, 1, 2]] += 5
    return a, b, c


@pytest.mark.parametrize("culprit", [5, -6, 2**40, -(2**63)])
@pytest.mark.parametrize("convert", [list, rocarray.array])
def test_an_index_out_of_range_is_named_and_nothing_is_written(device, convert, culprit):
    a, index = rocarray.zeros((2, 5), int), convert([0, culprit, 1])
    message = f"index {culprit} is out of bounds for axis 1 with size 5"
    for key in ((0, index), (slice(None), index), ([0, 1, 0], index)):
        with pytest.raises(IndexError, match=message):
            a[key]
        with pytest.raises(IndexError, match=message):
            a[key] = 1
    assert not a.any()


@cpu_and_one_gpu
@like_numpy(
    key=[
        [],
        [[]],
        True,
        False,
        [True],
        [True, False, True],
        ([0, 1], [0, 1, 2]),
        ([0], 0, 0),
        ([0], 4),
        ([0], 1.0),
        ([0], ..., ...),
        (range(2),),
        ((0, 1), (1, 2)),
        [[0], [1, 2]],
        [2**70],
        numpy.ones((3, 5), bool),
    ]
)
def test_unusual_indices(xp, key):
    return xp.arange(12).reshape(3, 4)[key]


@cpu_and_one_gpu
@like_numpy(value=[300, 2.7, 2j, [1, 2], [[1, 2]], [[1]], [1, 2, 3], [], "x"], key=[[0, 2], [True, False, True]])
def test_assigned_values_are_converted_or_refused(xp, key, value):
    a = xp.zeros(3, "int8")
    a[key] = value
    return a


def test_a_number_through_a_mask_needs_no_wait(device):
    a, graph = rocarray.array([1, 5, 2, 7]), rocarray.rocm.Graph()
    with graph.capture():  # in which a wait is an error
        a[a > 4] = 0
    a[...] = rocarray.array([9, 1, 9, 2])
    graph.replay()
    assert a.tolist() == [0, 1, 0, 2]


@like_numpy(raises=False)
def test_indices_and_values_that_are_part_of_the_target(xp):
    first, second, third = (xp.asarray([3, 0, 1, 2, 5, 4]) for _ in range(3))
    first[first[:4]] = xp.asarray([5, 4, 4, 5])
    second[xp.asarray([1, 2, -3])] = second[:3]
    xp.add.at(third, xp.asarray([1, 2, -3]), third[:3])
    return first, second, third
