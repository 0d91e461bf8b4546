"""Arrays made from a shape, a value or existing data."""

from decimal import Decimal
from fractions import Fraction

import numpy
import pytest
from support import ALL_DTYPES, ALL_LAYOUTS, ONE_OF_EACH_KIND, cpu_only, like_numpy

import rocarray


@like_numpy(dtypes=ALL_DTYPES, raises=False)
def test_constant_arrays(xp, dtype):
    made = [xp.zeros((3, 67), dtype), xp.ones((3, 67), dtype, "F"), xp.full(5, 3, dtype), xp.zeros((2, 0), dtype)]
    return made, xp.empty((3, 4), dtype, "F").strides, xp.empty((0, 4), dtype).strides


@like_numpy(raises=False)
def test_shapes_in_every_form(xp):
    shapes = [(), 3, [2, 3], numpy.int8(2), numpy.array([2, 1]), xp.array([2, 1]), xp.array(2), range(1, 3), (1,) * 64]
    return [xp.empty(shape).shape for shape in shapes]


@cpu_only
@like_numpy(
    raises=True,
    make=["empty", "zeros"],
    shape=[-1, (2, -1), 2.0, (2, None), True, "2", (2**32, 2**32), (0, 2**62, 2**62), 2**64, (1,) * 65, 2**59],
)
def test_a_bad_shape_is_refused(xp, make, shape):
    return getattr(xp, make)(shape)


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (["a"], "strings"),
        ([b"a"], "strings"),
        ([None], "Python objects"),
        ([2**70], "Python objects"),
        (numpy.zeros(1, "M8[s]"), "dates"),
        (numpy.zeros(1, "m8[s]"), "time differences"),
        (numpy.zeros(1, "i4,i4"), "records"),
        (numpy.zeros(1, "g"), "extended precision"),
    ],
    ids=repr,
)
def test_an_unsupported_type_is_named(value, cause):
    dtype = numpy.asarray(value).dtype
    for make in (rocarray.array, lambda _: rocarray.zeros(1, dtype), lambda _: rocarray.ones(1).astype(dtype)):
        with pytest.raises(TypeError, match=cause):
            make(value)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@like_numpy(value=[True, 3, 2**63, 2.5, 1j, numpy.float32(2), [1, 2, 3], [1, 2]], dtype_=[None, "complex128"])
def test_full_takes_its_type_from_the_value(xp, value, dtype_):
    return xp.full((2, 3), value, dtype_)


@like_numpy(value=[2.7, 300, numpy.int64(300), "3", None])
def test_full_casts_as_numpy_does(xp, value):
    return xp.full(2, value, "int8")


@like_numpy(layouts=ALL_LAYOUTS, raises=False)
def test_like_functions_keep_the_order(xp, sample):
    a = sample((2, 3, 4)).transpose(1, 0, 2)
    shaped = [xp.zeros_like(a, order=order, shape=shape) for order in "CFAK" for shape in (None, (4, 5, 6), (2, 3))]
    return shaped, xp.ones_like(a, "i2"), xp.full_like(a, a[0, 0, 0]), xp.empty_like(a).strides, xp.ones_like([[1, 2]])


@like_numpy(
    value=[2, 2.5, [], [[]], [1, 2.5], [[True], [False]], (1, 2j), range(3), [numpy.ones(2, "f4")] * 2, [[1], [2, 3]]]
)
def test_array_of_host_data(xp, value):
    return xp.array(value), xp.array(value, "complex128", order="F", ndmin=3)


@like_numpy(raises=False)
def test_array_of_nested_arrays(xp, sample):
    a, small = sample(3), sample(3, "int16")
    mixed = xp.array([[a[0], 1], (2, a[2])]), xp.array([small, [1, 2, 3]]), xp.array([small, small]), xp.array([a[:0]])
    return xp.array([a, a * 2]), mixed, xp.array([[a, numpy.ones(3)]], "float32", order="F")


@like_numpy(raises=ValueError, other=[1.0, [1.0], [[1.0, 2.0]]])
def test_ragged_nested_arrays_are_refused(xp, other):
    return xp.array([xp.ones(2), other])


def test_a_list_that_holds_itself_is_refused():
    endless = []
    endless.append(endless)
    with pytest.raises(ValueError, match="nested"):
        rocarray.array(endless)


@like_numpy(layouts=ALL_LAYOUTS, raises=False)
def test_conversions_copy_only_where_numpy_does(xp, sample):
    a = sample((3, 4))
    results = [xp.asarray(a, order=order) for order in (None, "C", "F", "A", "K")]
    results += [xp.ascontiguousarray(a), xp.asfortranarray(a), xp.array(a), xp.array(a, copy=None), xp.copy(a)]
    results += [xp.asarray(a, "float32"), xp.asanyarray(a), xp.asarray(a, copy=True), xp.array(a, copy=False, ndmin=3)]
    return results, [(result is a, xp.shares_memory(result, a)) for result in results], xp.ascontiguousarray(2.0)


@like_numpy(raises=ValueError, keywords=[{"dtype": "f4"}, {"order": "F"}])
def test_copy_false_is_refused_where_a_copy_is_needed(xp, keywords):
    return xp.asarray(xp.empty((2, 3)), copy=False, **keywords)


def test_host_data_is_copied_on_the_cpu_too():
    with pytest.raises(ValueError, match="always copied"):
        rocarray.asarray(numpy.ones(2), copy=False)


@like_numpy(dtypes=ONE_OF_EACH_KIND, source=[True, 300, 1.5, numpy.int16(3), [1, 0, 1], [1, 0]])
def test_copyto_obeys_the_casting_rule(xp, dtype, source):
    a = xp.zeros(3, dtype)
    xp.copyto(a, source)
    return a


@like_numpy(raises=False)
def test_copyto_with_a_mask(xp, sample):
    a, b = sample((2, 3)), sample((2, 3))
    xp.copyto(a, b[0], where=b > 0)
    xp.copyto(b, 7, where=[True, False, True])
    return a, b


@like_numpy(raises=True, mask=[numpy.ones(3, int), numpy.ones((2, 3), bool)])
def test_copyto_refuses_a_bad_mask(xp, mask):
    xp.copyto(xp.zeros(3), 1, where=mask)


@pytest.mark.exhaustive
@cpu_only
@like_numpy(raises=False)
def test_elements_past_2_to_the_32(xp):
    v = xp.zeros(2**32 + 300, "u1")
    v += 5
    v[-1] = 9
    return v[:2].copy(), v[2**32 - 2 : 2**32 + 2].copy(), v[-2:].copy(), v.item(-1)


def test_a_lost_imaginary_part_is_reported_at_the_users_line():
    z = rocarray.empty(0, complex)
    with pytest.warns(numpy.exceptions.ComplexWarning) as caught:
        z.astype(float), rocarray.ascontiguousarray(z, float), rocarray.copyto(z.real, z, "unsafe")
    assert [warning.filename for warning in caught] == [__file__] * 3


@like_numpy(raises=False)
def test_arrays_from_bytes_iterables_and_text(xp):
    squares, pairs = (n * n for n in range(9)), zip(range(3), range(3, 6), strict=True)
    made = [xp.fromiter(squares, "u1", 4), xp.fromiter(squares, float), xp.fromiter(pairs, (int, 2))]
    return made, xp.frombuffer(bytearray(range(9)), "i2", 3, 1), xp.fromstring("1.5, 2, 3", count=2, sep=",")


def test_fromiter_takes_no_item_if_it_refuses():
    items = iter([1, 2])
    with pytest.raises(TypeError, match="Python objects"):
        rocarray.fromiter(items, rocarray.object_)
    assert list(items) == [1, 2]


@pytest.mark.parametrize(
    ("name", "cause"), [("str_", "strings"), ("datetime64", "dates"), ("longdouble", "extended"), ("void", "records")]
)
def test_a_type_that_no_device_holds_can_be_named_and_is_refused_with_the_cause(name, cause):
    assert not rocarray.issubdtype(float, getattr(rocarray, name))
    with pytest.raises(TypeError, match=cause):
        rocarray.zeros(1, getattr(rocarray, name))


@like_numpy(raises=False)
def test_any_kind_of_number_fills_an_array(xp):
    return xp.full(2, Fraction(1, 4), float), xp.full_like(xp.empty(2), Decimal("1.5"))


@pytest.mark.skipif(numpy.lib.NumpyVersion(numpy.__version__) < "2.4.0", reason="this NumPy has no ndmax")
@like_numpy(ndmax=[-1, 0, 1, 2, 3, 65], ndmin=[0, 3])
def test_array_with_a_limit_on_its_axes(xp, ndmax, ndmin):
    return xp.array([[1, 2]], ndmin=ndmin, ndmax=ndmax)
