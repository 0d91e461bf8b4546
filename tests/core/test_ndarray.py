"""The class itself: attributes, flags, lifetime, subclasses, and 0-d arrays that stand for scalars."""

import copy
import ctypes
import gc
import math
import operator
import weakref

import numpy
import pytest
from support import ALL_LAYOUTS, assert_same, like_numpy

import rocarray

FLAGS = ("C", "F", "W", "C_CONTIGUOUS", "F_CONTIGUOUS", "WRITEABLE", "ALIGNED", "FORC", "FNC")


@like_numpy(layouts=ALL_LAYOUTS, raises=False)
def test_attributes_and_flags(sample):
    a = sample((3, 4), "int16")
    return [
        (view.shape, view.ndim, view.size, view.itemsize, view.nbytes, view.dtype, [view.flags[key] for key in FLAGS])
        for view in (a, a.T, a[0], a[:1], a[:, :1], a[:0], a[0, 0, ...], a[0, 0])
    ]


@like_numpy(raises=False)
def test_the_base_is_the_array_that_owns_the_memory(xp):
    a = xp.zeros((3, 4))
    return a.base, a[1:][::2].T.base is a, a.T.flatten().base, a[0, 0].base, repr(a.flags), repr(a[::2].flags)


@like_numpy(raises=False)
def test_views_inherit_writeable_when_they_are_made(xp):
    a = xp.zeros(3)
    earlier = a[:]
    a.setflags(write=False)
    later = a[:]
    states = [array.flags.writeable for array in (a, earlier, later, a.copy())]
    with pytest.raises(ValueError, match="WRITEABLE"):
        later.flags.writeable = True
    a.flags["WRITEABLE"] = True
    later.flags.writeable = True
    later[0] = 1
    return states, a


def test_the_pointer_addresses_the_first_element_and_sees_pending_work():
    a = rocarray.zeros(4)
    a += 2
    assert a[1:].data.ptr - a.data.ptr == 8 and a.data.device is a.device
    seen = (ctypes.c_double * 4).from_address(a.data.ptr)
    assert list(seen) == [2] * 4
    a[3] = 5
    assert seen[3] == 5


def test_a_view_keeps_its_memory_and_the_last_reference_frees_it(device):
    gc.collect()
    before = rocarray.rocm.memory_stats()["allocated_bytes"]
    a = rocarray.array(numpy.arange(4096))
    reference, view = weakref.ref(a), a[-2:]
    del a
    assert view.tolist() == [4094, 4095] and reference() is view.base
    del view
    assert reference() is None and rocarray.rocm.memory_stats()["allocated_bytes"] == before


class Labelled(rocarray.ndarray):
    def __new__(cls, shape, label):
        array = super().__new__(cls, shape, "int64")
        array.label = label
        return array


def test_a_python_subclass_can_be_made_viewed_and_collected(device):
    a = Labelled((2, 3), "counts")
    a[...] = 4
    assert a.label == "counts" and (a + 1).tolist() == [[5] * 3] * 2
    plain = rocarray.asarray(a)
    assert type(plain) is rocarray.ndarray and rocarray.asanyarray(a) is a and plain.base is a
    again = plain.view(Labelled)
    again[0] = 1
    assert type(again) is Labelled and a.tolist() == [[1] * 3, [4] * 3]
    a.itself, reference = a, weakref.ref(a)
    del a, plain, again
    gc.collect()
    assert reference() is None


@like_numpy(layouts=["C", "F"], raises=False, duplicate=[copy.copy, copy.deepcopy])
def test_copies_are_independent_and_keep_the_order(xp, sample, duplicate):
    a = sample((3, 4))
    copied, scalar = duplicate(a), duplicate(a[0, 0])
    a[...] = 0
    return copied, scalar, xp.isscalar(scalar)


def test_clone_keeps_the_order(device):
    a = rocarray.ones((3, 4), order="F")
    clone = a.clone()
    a.fill(0)
    assert_same(clone, numpy.ones((3, 4), order="F"))


@like_numpy(raises=False)
def test_an_element_is_a_copy(xp):
    a = xp.arange(5)
    a[0], a[4] = a[4], a[0]
    first = a[0]
    a[:] = -1
    return a, first


@like_numpy(raises=False)
def test_in_place_operators_rebind_a_scalar_and_change_a_0d_array(xp):
    scalar = kept_scalar = xp.arange(4).sum()
    array = kept_array = xp.array(6)
    scalar += 0.5
    array += 1
    return scalar, kept_scalar, kept_array, array is kept_array


@like_numpy(raises=False)
def test_what_stays_a_scalar_and_what_becomes_a_writeable_array(xp):
    scalar = xp.array([1.5])[0]
    results = [scalar[()], scalar.T, scalar.real, scalar.imag, scalar.copy(), scalar.astype("f4"), scalar.view("i8")]
    results += [scalar.reshape(()), scalar.squeeze(), scalar.conj(), xp.array(1.5)[()], xp.array(1.5).copy()]
    results += [scalar[...], scalar[None], scalar.reshape(1), scalar.ravel(), xp.asarray(scalar), xp.copy(scalar)]
    kinds = [(xp.isscalar(result), result.flags.writeable) for result in results]
    for result in results:
        if result.flags.writeable:
            result[...] = 9
    return scalar, kinds, results


def test_item_assignment_changes_a_scalar_and_nothing_else(device):
    source = rocarray.array([-1.0, 2.0])
    low, high = source.min(), source.max()
    relatives = [low.T, low.real, low[()], low.astype("f8", copy=False).view("f8"), low + 0]
    others = [other for other in relatives if other is not low]
    low[low < 0] = 5
    high[high < 0] = 5
    assert (low, high) == (5, 2) and rocarray.isscalar(low) and not low.flags.writeable
    assert source.tolist() == [-1, 2] and others and all(other == -1 for other in others)
    with pytest.raises(ValueError):
        low[low > 0] = [1, 2]
    low[...] -= 1
    high[()] = 7
    assert (low, high) == (4, 7)


def test_item_assignment_to_an_element_raises_since_its_array_would_not_change(device):
    source = rocarray.zeros(2)
    for element in (source[0], *source):
        with pytest.raises(TypeError, match="copy of an array's element"):
            element[...] = 1


def test_a_scalars_memory_cannot_be_written(device):
    scalar = rocarray.ones(2).mean()
    assert scalar.data.ptr
    with pytest.raises(TypeError, match="item assignment"):
        scalar[()] = 2
    with pytest.raises(ValueError, match="scalars"):
        scalar.flags.writeable = True
    with pytest.raises(ValueError, match="read-only"):
        scalar.fill(2)
    assert scalar == 1


@like_numpy(raises=False)
def test_a_scalar_acts_as_a_number(xp):
    mean, top, z = xp.arange(4.0).mean(), xp.arange(4).max(), xp.array([1 + 2j])[0]
    texts = f"{mean:.2f}", f"{top:03d}", f"{mean}", "%g %d" % (mean, top), str(mean), repr(top), f"{z:.1f}"  # noqa: UP031
    numbers = round(mean), round(mean, 1), int(mean), float(top), complex(z), math.floor(mean), math.sqrt(top)
    whole = mean.is_integer(), (2 * mean).is_integer(), top.is_integer()
    indices = len(range(top)), "abcd"[top], [0] * top, top * (1,), hex(top), xp.zeros((top, 2)).shape
    return texts, numbers, indices, {3: "found"}[top], hash(mean), hash(z), bool(mean), sorted([top, mean]), whole


def test_a_nan_scalar_keeps_its_hash():
    nan = rocarray.full(1, numpy.nan)[0]
    table, clutter = {nan: "found"}, [float(number) for number in range(200)]
    assert table[nan] == "found" and nan not in clutter


@like_numpy(
    raises=True,
    case=[
        (hash, 1.0),
        (round, 1.0),
        (operator.index, 1.0),
        (operator.index, True),
        (operator.index, [1]),
        (float, 1j),
        (float, [1.0, 2.0]),
        (int, [1, 2]),
        (int, math.nan),
        (bool, [1, 2]),
        ("{:.2f}".format, [1.0]),
    ],
)
def test_an_array_is_not_a_number(xp, case):
    action, values = case
    return action(xp.array(values))


@like_numpy(raises=False, rtol=1e-14)
def test_arithmetic_methods_pass_their_arguments_on(sample):
    a, b = sample((3, 4)), sample((4, 2))
    square = sample((4, 4))
    a @= square
    return a.round(1), a.clip(-1, 1), a.clip(max=0), a.dot(b), a.dot(2.0), a[0].dot(a[1]), a @ b


@like_numpy(raises=False, write=[True, False])
def test_flags_that_combine_others(xp, write):
    arrays = [xp.empty((2, 3)), xp.empty((2, 3), order="F"), xp.empty(3)]
    for array in arrays:
        array.setflags(write, align=True, uic=False)
    keys = ["B", "CA", "FA"] if write else ["B", "CA"]  # against its own definition, NumPy's FA ignores WRITEABLE
    return [(a.flags.behaved, a.flags.carray, [a.flags[key] for key in keys]) for a in arrays]


@like_numpy(layouts=["C", "F", "reversed"], field=[("u4", 4), ("u1", 7), ("i8", 0), ("u4", 8), ("u1", -1)])
def test_a_field_is_a_view_of_part_of_each_element(sample, field):
    a = sample((2, 3), "int64")
    before, view = a.getfield(*field).copy(), a.getfield(*field)
    a.setfield([1, 2, 3], *field)
    return before, view, a


def test_to_device_moves_an_array_and_takes_no_stream(device):
    moved = rocarray.arange(3).to_device("cpu")
    assert moved.device.kind == "cpu" and moved.tolist() == [0, 1, 2]
    with pytest.raises(ValueError, match="takes no stream"):
        moved.to_device("cpu", stream=1)


def test_bytes_are_numpys(device):
    for host in (numpy.arange(6.0).reshape(2, 3).T, numpy.array([3]), numpy.array(3), numpy.array(0.5), numpy.ones(0)):
        assert bytes(rocarray.asarray(host)) == bytes(host)
