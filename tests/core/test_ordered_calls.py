"""The ufunc methods `accumulate` and `reduceat`, and `reduce` where the order matters."""

import numpy
import pytest
from support import cpu_and_one_gpu, cpu_only, like_numpy

BINARY = sorted(
    {
        function.__name__
        for function in vars(numpy).values()
        if isinstance(function, numpy.ufunc) and (function.nin, function.nout, function.signature) == (2, 1, None)
    }
)


@pytest.mark.exhaustive
@cpu_only
@like_numpy(dtypes=["int64", "float64"], name=BINARY, rtol=1e-13)
def test_every_binary_ufunc_accumulates(xp, sample, name):
    return getattr(xp, name).accumulate(sample((4, 5), low=1, high=4), 1)


@like_numpy(name=["subtract", "maximum", "gcd"], raises=False)
def test_accumulate_and_reduceat_on_a_long_line(xp, sample, name):
    array, function = sample((5000, 2), "int64") * 6, getattr(xp, name)
    return function.accumulate(array), function.reduceat(array, [0, 3, 3, 4900, 70, 140, 4999, 1])


@cpu_and_one_gpu
@like_numpy(raises=False)
def test_the_first_element_is_kept_as_it_is(xp):
    return xp.hypot.accumulate(xp.asarray([-3.0, 4.0])), xp.gcd.accumulate(xp.asarray([-4, 6]))


@cpu_and_one_gpu
@like_numpy(raises=False)
def test_float16_is_rounded_at_each_step_where_the_order_matters(xp, sample):
    return xp.subtract.accumulate(sample(200, "float16"))


@cpu_only
@like_numpy(
    dtypes=["bool", "int64"], name=["equal", "ldexp", "divide", "sin", "divmod"], method=["accumulate", "reduce"]
)
def test_which_loops_can_be_carried(xp, sample, name, method):
    return getattr(getattr(xp, name), method)(sample(6, low=1, high=5))


@cpu_and_one_gpu
@like_numpy(layouts=["C", "F"], axis=[0, -1, (1,), (), None, (0, 1), 3], keepdims=[False, True])
def test_an_ordered_reduce(xp, sample, axis, keepdims):
    return xp.subtract.reduce(sample((3, 4, 5), "int64"), axis, keepdims=keepdims)


@cpu_and_one_gpu
@like_numpy(shape=[(), (0,), (4,), (0, 4), (3, 0), (3, 600)], initial=[False, True], masked=[False, True])
def test_an_ordered_reduce_with_initial_and_where(xp, sample, shape, initial, masked):
    keywords = {"initial": 7} if initial else {}
    if masked:
        keywords["where"] = sample(shape[-1:], bool)
    return xp.subtract.reduce(sample(shape, "int64"), **keywords)


@cpu_only
@like_numpy(raises=False)
def test_out_and_dtype(xp, sample):
    array, outs = sample((3, 4), "int64"), [xp.zeros(4), xp.zeros((3, 4)), xp.zeros((2, 4))]
    assert xp.subtract.reduce(array, out=outs[0]) is outs[0]
    assert xp.subtract.accumulate(array, out=(outs[1],)) is outs[1]
    assert xp.subtract.reduceat(array, [0, 2], out=outs[2]) is outs[2]
    return outs, xp.subtract.reduce(array, dtype="int8"), numpy.subtract.accumulate(array, axis=1)


@cpu_only
@like_numpy(values=[[-2, 3, 2], [2, -1, 2], [2, 3, -1]], method=["reduce", "accumulate", "reduceat"])
def test_negative_integer_exponents_are_refused(xp, values, method):
    return getattr(xp.power, method)(xp.asarray(values), *[[0, 2]] * (method == "reduceat"))


@cpu_and_one_gpu
@like_numpy(layouts=["C", "F", "reversed"], axis=[0, 1, -1], order=False, raises=False)
def test_reduceat_along_each_axis(xp, sample, axis):
    return xp.add.reduceat(sample((6, 7, 8), "int64"), sample(9, "int32", low=0, high=6), axis)


@cpu_only
@like_numpy(indices=[[], [4], [-1], [[0]], 0, [0.0, 2.0], [True]], as_array=[False, True])
def test_reduceat_checks_its_indices(xp, indices, as_array):
    return xp.add.reduceat(xp.arange(4), xp.asarray(indices) if as_array else indices)


@cpu_only
@like_numpy(shape=[(), (3,), (2, 3)], axis=[None, (0,), (0, 1), 2])
def test_accumulate_takes_one_axis(xp, sample, shape, axis):
    return xp.add.accumulate(sample(shape, "int64"), axis)
