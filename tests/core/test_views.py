"""Reshaping, reordering and reinterpreting: the same strides as NumPy's, and a copy exactly where NumPy makes one."""

import math
import random

import numpy
import pytest
from support import ALL_LAYOUTS, COMPLEX, assert_same, cpu_only, like_numpy

import rocarray


def random_views(rng, shape):
    """The same view in NumPy and in rocarray, with axes that are permuted, stepped, reversed or broadcast."""
    axes = rng.sample(range(len(shape)), len(shape)) if rng.random() < 0.6 else list(range(len(shape)))
    steps = [rng.choice([1, 1, 1, 1, 1, -1, 2, 0]) for _ in shape]
    stored = [shape[axis] * abs(steps[axis]) if steps[axis] else 1 for axis in axes]
    values = numpy.arange(math.prod(stored)).reshape(stored)
    key = (*(slice(None, None, step or 1) for step in steps), ...)
    return [
        xp.broadcast_to(xp.array(values).transpose(numpy.argsort(axes).tolist())[key], shape)
        for xp in (numpy, rocarray)
    ]


def random_shape(rng, size):
    shape = []
    while size > 1 or rng.random() < 0.3:
        shape.append(rng.choice([factor for factor in range(1, size + 1) if size % factor == 0]))
        size //= shape[-1]
    return shape


def same_layout(ours, model):
    assert (ours.flags.c_contiguous, ours.flags.f_contiguous) == (model.flags.c_contiguous, model.flags.f_contiguous)
    pairs = zip(ours.strides, model.strides, model.shape, strict=True)
    assert ours.shape == model.shape and all(got == want for got, want, length in pairs if length > 1)


@cpu_only
def test_reshape_and_ravel_copy_exactly_where_numpy_does(device):
    rng = random.Random(3)
    for _ in range(1500):
        size = rng.choice([1, 8, 12, 24, 36])
        model, ours = random_views(rng, random_shape(rng, size))
        shape, order, flat_order = random_shape(rng, size), rng.choice("CFA"), rng.choice("CFAK")
        if shape and rng.random() < 0.3:
            shape[rng.randrange(len(shape))] = -1
        for got, want in (
            (ours.reshape(shape, order=order), model.reshape(shape, order=order)),
            (ours.ravel(flat_order), model.ravel(flat_order)),
        ):
            same_layout(got, want)
            assert rocarray.may_share_memory(got, ours) == numpy.may_share_memory(want, model)
            if numpy.may_share_memory(want, model):
                assert_same(got, want)


@cpu_only
def test_new_arrays_have_numpys_memory_order(device):
    rng = random.Random(4)
    for _ in range(1500):
        shape = [rng.choice([1, 2, 3]) for _ in range(rng.randint(1, 5))]
        (a, x), (b, y) = random_views(rng, shape), random_views(rng, shape)
        order, axis = rng.choice("CFAKKK"), rng.randrange(len(shape))
        same_layout(x.copy(order), a.copy(order))
        same_layout(x.astype("f4", order), a.astype("f4", order))
        same_layout(rocarray.array(a), numpy.array(a))
        same_layout(x.get(order=order), a.copy(order))
        same_layout(rocarray.empty_like(a, order=order), numpy.empty_like(a, order=order))
        same_layout(rocarray.add(x, y, order=order), numpy.add(a, b, order=order))
        same_layout(x + y[0], a + b[0])
        same_layout(rocarray.concatenate([x, y], axis), numpy.concatenate([a, b], axis))


def test_flattened_copies_of_random_views_have_numpys_values(device):
    rng = random.Random(5)
    for _ in range(40):
        model, ours = random_views(rng, [rng.choice([1, 2, 3]) for _ in range(3)])
        order = rng.choice("CFAK")
        assert_same(ours.flatten(order), model.flatten(order))
        assert ours.tobytes(order) == model.tobytes(order)


@like_numpy(layouts=ALL_LAYOUTS, raises=False)
def test_axes_are_reordered_and_dropped(sample):
    a = sample((2, 1, 3, 4))
    reordered = a.T, a.mT, a.transpose(), a.transpose(1, 0, -1, 2), a.transpose([3, 2, 0, 1]), a.swapaxes(0, -1)
    return reordered, a.squeeze(), a.squeeze(1), a[:1].squeeze((0, 1)), a.reshape(6, 4), a.reshape((4, -1), order="F")


@like_numpy(raises=False)
def test_empty_and_0d_arrays_reshape(xp):
    empty, single = xp.empty((3, 0)), xp.array(2.0)
    return empty.reshape(0, 5), empty.reshape(-1), empty.T.ravel(), single.reshape(1, 1), single.squeeze(0), single.T


BAD_CALLS = {
    "size": lambda a: a.reshape(5),
    "two unknowns": lambda a: a.reshape(-1, -1),
    "unknown of nothing": lambda a: a[:0].reshape(0, -1),
    "nothing to 0-d": lambda a: a[:0].reshape(()),
    "overflow": lambda a: a[:0].reshape(2**32, 2**32),
    "empty overflow": lambda a: a[:0].reshape(0, 2**62, 2**62),
    "float": lambda a: a.reshape(6.0),
    "no shape": lambda a: a.reshape(),
    "rank": lambda a: a.reshape((1,) * 64 + (6,)),
    "order K": lambda a: a.reshape(6, order="K"),
    "order": lambda a: a.ravel("Z"),
    "order type": lambda a: a.copy(1),
    "axes count": lambda a: a.transpose(0),
    "axes repeat": lambda a: a.transpose(0, 0),
    "axes range": lambda a: a.transpose(0, 2),
    "swap": lambda a: a.swapaxes(0, 2),
    "squeeze": lambda a: a.squeeze(0),
    "squeeze range": lambda a: a.squeeze(2),
    "mT": lambda a: a[0].mT,
    "view gaps": lambda a: a.T.view("u1"),
    "view remainder": lambda a: a.view("c16"),
    "view 0-d": lambda a: a[0, 0, ...].view("u1"),
    "cast": lambda a: a.astype(int, casting="same_kind"),
    "casting": lambda a: a.astype(int, casting="gently"),
    "imag": lambda a: setattr(a, "imag", 1),
    "delete": lambda a: a.__delitem__(0),
}


@cpu_only
@like_numpy(raises=True, name=BAD_CALLS)
def test_bad_arguments_are_refused(sample, name):
    return BAD_CALLS[name](sample((2, 3)))


def test_reshape_obeys_copy():
    a = rocarray.zeros((2, 3))
    assert not rocarray.shares_memory(a.reshape(6, copy=True), a)
    assert a.reshape(6, copy=False).base is a
    with pytest.raises(ValueError, match="avoid creating a copy"):
        a.T.reshape(6, copy=False)


def test_setting_the_shape_reshapes_in_place_or_leaves_the_array_alone(device):
    a = rocarray.array(numpy.arange(12))
    a.shape = (1, 2, 1, 3, 2)
    assert_same(a, numpy.arange(12).reshape(1, 2, 1, 3, 2))
    a.shape = (3, -1)
    transposed = a.T
    with pytest.raises(AttributeError, match="in-place"):
        transposed.shape = 12
    assert a.base is None
    assert_same(transposed, numpy.arange(12).reshape(3, 4).T)


@like_numpy(raises=False)
def test_a_view_as_another_type_shares_the_bytes(sample):
    a = sample((3, 4), "float64")
    views = a.view("u8"), a.view("u1"), a.view("c16"), a[::2, 1:3].view("f4"), a.T.view("i8"), a[:, :0].view("u2")
    a.view("i8")[0] = 1
    return a, views, a.view()


def test_a_view_that_would_be_misaligned_is_refused(device):
    data = rocarray.zeros((2, 9), "u1")
    for misaligned in (data[0, 1:], data[:, :8]):
        with pytest.raises(ValueError, match="aligned to 4 bytes"):
            misaligned.view("f4")
        assert not misaligned.copy().view("f4").get().any()
    assert data[:1, :8].view("f4").shape == (1, 2)
    with pytest.raises(TypeError, match="byte order"):
        data[0, :8].view(">f4")


@like_numpy(dtypes=COMPLEX, raises=False)
def test_parts_of_complex_numbers_are_views(sample):
    z = sample((3, 4))
    z.imag[0] = 2
    z.real = z.imag
    z.imag += 1
    return z, z.real, z.imag, z.conj()


@like_numpy(raises=False)
def test_a_real_array_is_its_own_real_part(sample):
    a = sample((3, 4), layout="F")
    return a.real is a, a.conj() is a, a.imag, a.imag.flags.writeable


@like_numpy(layouts=ALL_LAYOUTS, order_=list("CFAK"), raises=False)
def test_astype_without_copy_returns_the_array_where_numpy_does(sample, order_):
    a = sample((3, 4))
    return a.astype("f8", order_, copy=False) is a, a.astype("f4", order_, copy=False) is a, a.astype("f8") is a
