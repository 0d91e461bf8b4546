"""Functions that give an array's elements another shape or type, or describe them."""

import itertools

import numpy
from support import ALL_LAYOUTS, cpu_only, like_numpy


@like_numpy(layouts=ALL_LAYOUTS, raises=False)
def test_views_with_other_axes(xp, sample):
    a = sample((2, 1, 3, 4))
    views = [xp.transpose(a), xp.permute_dims(a, (1, 0, 3, 2)), xp.swapaxes(a, 0, 2), xp.squeeze(a), xp.flip(a)]
    views += [xp.moveaxis(a, 0, -1), xp.moveaxis(a, [0, 3], [2, 0]), xp.flip(a, (0, -1)), xp.expand_dims(a, (0, -2))]
    views += [xp.expand_dims(a, 4), xp.broadcast_to(a, (2, 2, 5, 3, 4))]
    return views, [xp.shares_memory(view, a) for view in views], xp.reshape(a, (4, 6)), xp.ravel(a, "F")


@like_numpy(raises=False, value=[2.5, [1, 2], [[1, 2]], numpy.ones((1, 2, 3)), numpy.ones((2, 1, 1, 2))])
def test_host_data_is_taken_for_an_array(xp, value):
    least = [make(value) for make in (xp.atleast_1d, xp.atleast_2d, xp.atleast_3d)]
    return least, xp.atleast_2d(value, 1), xp.ravel(value), xp.real(value), xp.shape(value), xp.size(value)


@like_numpy(raises=False)
def test_broadcast_arrays(xp, sample):
    a, b = sample((3, 1)), sample((3, 4))
    return xp.broadcast_arrays(a, b, [1, 2, 3, 4], 2), xp.broadcast_arrays(b, b)[1] is b, xp.broadcast_shapes(4, (3, 1))


@like_numpy(raises=ValueError)
def test_a_broadcast_view_is_read_only(xp):
    view = xp.broadcast_to(xp.arange(3.0), (500, 3))
    xp.multiply(view, 2, out=view)


@like_numpy(raises=False)
def test_descriptions(xp, sample):
    a = sample((2, 3), "complex128")
    scalars = [xp.isscalar(value) for value in (a, a[0, 0], a[0, 0, ...], 1, numpy.int8(1), [1], "text")]
    return scalars, xp.shape([a, a]), xp.ndim(a), xp.size(a), xp.size(a, -1), xp.real(a), xp.imag(a), xp.imag(2j)


@like_numpy(raises=False)
def test_astype(xp, sample):
    a = sample(3)
    return xp.astype(a, "float32"), xp.astype(a, "float64", copy=False) is a, xp.astype(a, "float64") is a


@like_numpy(raises=False)
def test_shared_memory_is_found_exactly(xp):
    a, other = xp.empty((4, 6)), xp.empty(24)
    arrays = [a, a[::2], a[1::2], a[:, :3], a[::-1, 3:], a[:0], a[3], a.view("u1")[:, 1::8], other, numpy.empty(24)]
    pairs = itertools.product(arrays, repeat=2)
    return [(xp.shares_memory(*pair), xp.may_share_memory(*pair)) for pair in pairs]


@like_numpy(raises=False)
def test_type_functions_take_arrays(xp):
    small, single = xp.empty(2, xp.uint8), xp.empty(2, xp.float32)
    types = xp.result_type(small, 1), xp.result_type(small, single, 1j), xp.result_type(small[0], "int8")
    limits = xp.finfo(single.dtype).bits, xp.iinfo(small.dtype).max
    return types, limits, xp.can_cast(small, "i2"), xp.can_cast(single, "f2"), xp.isrealobj(single), xp.iscomplexobj(1j)


@cpu_only
@like_numpy(
    raises=True,
    call=[
        ("moveaxis", 0, 2),
        ("moveaxis", [0, 1], 0),
        ("moveaxis", [0, 0], [0, 1]),
        ("expand_dims", 3),
        ("expand_dims", (0, 0)),
        ("expand_dims", 1.0),
        ("flip", 2),
        ("broadcast_to", (3,)),
        ("broadcast_to", (2, 4)),
        ("broadcast_to", (-1, 2, 3)),
        ("broadcast_to", (2**40, 2**40, 2, 3)),
        ("broadcast_arrays", [1, 2]),
    ],
)
def test_bad_arguments_are_refused(xp, call):
    return getattr(xp, call[0])(xp.empty((2, 3)), *call[1:])
