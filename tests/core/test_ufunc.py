"""The ufunc type, and the keywords of a call."""

import inspect
import pickle
import sys

import numpy
import pytest
from support import ALL_LAYOUTS, assert_same, cpu_only, like_numpy

import rocarray
from rocarray._core.ufuncs.ufunc import UFUNCS


@pytest.mark.parametrize("name", UFUNCS)
def test_attributes(name):
    ours, model = getattr(rocarray, name), getattr(numpy, name)
    for attribute in ("__name__", "nin", "nout", "nargs", "identity", "signature"):
        assert getattr(ours, attribute) == getattr(model, attribute)
    assert repr(ours) == repr(model)
    assert ours.ntypes == len(ours.types) > 0
    assert ours.__doc__.startswith(name + str(inspect.signature(ours)).replace("(None, None)", "None"))
    assert pickle.loads(pickle.dumps(ours)) is ours


def test_ufuncs_cannot_be_made():
    with pytest.raises(TypeError, match="cannot create"):
        rocarray.ufunc()
    with pytest.raises(TypeError, match="cannot create"):
        rocarray.ufunc.__new__(rocarray.ufunc)


def test_the_usual_calls_run_no_python_code():
    a, b = rocarray.ones((4, 4)), rocarray.ones((4, 4))
    mask, add, exp, where = a > 0, rocarray.add, rocarray.exp, rocarray.where
    entered = []

    def calls():
        return a + b, a * 2.0, a**2, -a, a < 1, exp(a), add(a, 1.0, out=b), where(mask, a, 0), a.sum(), a.mean(axis=0)

    calls()
    rocarray.rocm.synchronize()
    sys.setprofile(lambda frame, event, _: entered.append(frame.f_code.co_name) if event == "call" else None)
    try:
        calls()
    finally:
        sys.setprofile(None)
    assert entered == ["calls"]


@like_numpy(layouts=ALL_LAYOUTS)
def test_every_way_to_give_out(xp, sample):
    a, b = sample((5, 7)), sample(7)
    outs = [sample((5, 7)) for _ in range(3)]
    results = xp.add(a, b, outs[0]), xp.add(a, b, out=outs[1]), xp.add(a, b, out=(outs[2],))
    return outs, [result is out for result, out in zip(results, outs, strict=True)], xp.add(a, b, out=None)


@like_numpy
def test_out_may_be_larger_than_the_inputs_and_of_another_type(xp, sample):
    return xp.add(sample(7), 1.5, out=sample((3, 7), "float32")), xp.add(1, 2, out=sample(4))


@like_numpy
def test_two_outputs(xp, sample):
    a, b = sample(33), sample(33)
    first, second = sample(33), sample(33, "float32")
    return xp.divmod(a, b), xp.divmod(a, b, first), xp.divmod(a, b, out=(None, second)), first, second


@like_numpy
def test_two_outputs_may_replace_the_inputs(xp, sample):
    a, b = sample(33), sample(33)
    xp.divmod(a, b, out=(b, a))
    return a, b


@like_numpy(layouts=["C", "reversed"])
def test_a_numpy_array_as_out(xp, sample):
    host = numpy.arange(12.0).reshape(3, 4).T[::-1]
    result = xp.multiply(sample((4, 3)), host, out=host)
    host += sample(3)
    xp.negative(sample((4, 3)), out=host, where=sample(3, bool))
    return host, result is host


def test_out_as_an_ellipsis_gives_a_true_array(device):
    result = rocarray.add(rocarray.array(1.0), 2, out=...)
    result[...] += 1
    assert not rocarray.isscalar(result)
    assert_same(result, numpy.array(4.0))


@like_numpy(layouts=["C", "F"])
def test_where_leaves_the_rest_of_out_alone(xp, sample):
    divisor = sample((6, 5), special=True)
    return (
        xp.divide(2, divisor, out=sample((6, 5)), where=divisor != 0),
        xp.divide(2, divisor, out=sample((6, 5), "float32"), where=[1, 0, 0, 1, 1]),
        xp.divide(2, divisor, out=sample((6, 5)), where=False),
    )


@like_numpy
def test_where_with_two_outputs(xp, sample):
    return xp.modf(sample(9), out=(sample(9), sample(9)), where=sample(9, bool))


@like_numpy
def test_the_mask_may_be_the_output(xp, sample):
    mask = sample(40, bool)
    return xp.greater(sample(40), 0, out=mask, where=mask[::-1])


@like_numpy
def test_where_without_out_takes_part_in_broadcasting(xp, sample):
    return xp.add(sample(3), 1, where=xp.ones((2, 1), bool), out=None)


@like_numpy
def test_dtype_sets_the_precision_of_the_arithmetic(xp, sample):
    small = sample(20, "uint8", low=200, high=256)
    return xp.add(small, small, dtype="int16"), xp.divide(sample(20, "float32"), 3, dtype="float64")


@like_numpy
def test_lists_and_numpy_arrays_are_operands(xp, sample):
    a, host = sample(3), numpy.arange(3.0)
    results = a * [1, 2, 3], (1, 2, 3) - a, host * a, a * host, a + range(3), xp.sqrt([4.0, 9.0]), a - [a[0], 1, 2]
    host[:] = -1
    return results


@cpu_only
@like_numpy
def test_host_operands_of_odd_make(xp, sample):
    class Weight(float):
        pass

    a = sample(3, "float32")
    return (
        a + numpy.arange(3, dtype=">f4"),
        a + numpy.array(2, ">f8"),
        a * numpy.array(2, "q"),
        a.astype("d") * Weight(2),
    )


@like_numpy(shift=[1, -1, 70])
def test_overlap_reads_the_values_from_before_the_call(xp, sample, shift):
    u = sample(1200, "int64")
    u[100:-100] -= u[100 + shift : shift - 100]
    xp.add(u, u[::-1], out=u)
    u += u[:1]
    return u


@like_numpy
def test_overlap_with_a_transpose_and_a_row(xp, sample):
    m = sample((37, 37))
    m += m.T
    m -= m[3]
    return m


def random_operand(xp, random, shape):
    """An array that broadcasts to `shape`, with its axes in any order and some of them strided or reversed."""
    shape = [1 if random.random() < 0.2 else extent for extent in shape[random.integers(0, 2) :]]
    order = random.permutation(len(shape))
    steps = random.choice([1, 1, 1, 2, -1], len(shape))
    stored = numpy.asarray(random.integers(0, 9, [shape[axis] * abs(steps[axis]) for axis in order]), float)
    array = xp.array(stored).transpose(numpy.argsort(order).tolist())
    return array[(*(slice(None, None, int(step)) for step in steps), ...)]


@cpu_only
@like_numpy(letter="KACF", raises=False)
def test_the_memory_order_of_results(xp, letter):
    random, strides = numpy.random.default_rng(7), []
    for _ in range(300):
        shape = random.integers(2, 4, random.integers(1, 5)).tolist()
        result = xp.add(random_operand(xp, random, shape), random_operand(xp, random, shape), order=letter)
        strides.append([step for step, extent in zip(result.strides, result.shape, strict=True) if extent > 1])
    return strides


@like_numpy(seed=range(3), raises=False)
def test_random_calls(xp, seed):
    random, results = numpy.random.default_rng(seed), []
    for _ in range(3):
        shape = random.integers(1, 6, random.integers(2, 4)).tolist()
        a, b, mask = (random_operand(xp, random, shape) for _ in range(3))
        results += [a - b, xp.subtract(a, b, out=xp.ones(shape), where=mask > 3)]
    return results


@like_numpy(layouts=["C", "F"])
def test_outer(xp, sample):
    a, b = sample((3, 4)), sample(5)
    return xp.subtract.outer(a, b), xp.subtract.outer([1.0, 2.0], b, out=sample((2, 5))), xp.subtract.outer(b, 2.0)


@cpu_only
@like_numpy
def test_outer_takes_python_scalars_as_arrays(xp, sample):
    return xp.add.outer(sample(3, "uint8"), 300)


BAD_CALLS = {
    "too few": lambda xp, a: xp.add(a),
    "too many": lambda xp, a: xp.add(a, a, a, a),
    "unknown keyword": lambda xp, a: xp.add(a, a, axis=0),
    "out twice": lambda xp, a: xp.add(a, a, a, out=a),
    "out too long": lambda xp, a: xp.add(a, a, out=(a, a)),
    "out not a tuple": lambda xp, a: xp.divmod(a, a, out=a),
    "out a list": lambda xp, a: xp.add(a, a, out=[0.0] * 3),
    "out a scalar": lambda xp, a: xp.add(1, 2, out=a[0]),
    "out too small": lambda xp, a: xp.add(a, a, out=a[:1]),
    "second out too small": lambda xp, a: xp.divmod(a, 2, out=(a, a[:1])),
    "masked out too small": lambda xp, a: xp.add(a[:1], 1, out=a[:1], where=a > 0),
    "out read-only": lambda xp, a: xp.add(a, a, out=xp.broadcast_to(a, (2, 3))),
    "host out read-only": lambda xp, a: xp.add(a, a, out=numpy.broadcast_to(0.0, 3)),
    "shapes": lambda xp, a: xp.add(a, a[:2]),
    "mask shape": lambda xp, a: xp.add(a, a, out=a, where=[True, False]),
    "mask type": lambda xp, a: xp.add(a, a, out=a, where=a),
    "order": lambda xp, a: xp.add(a, a, out=a, order="X"),
    "casting": lambda xp, a: xp.add(a, a, out=a, casting="never"),
    "subok": lambda xp, a: xp.add(a, a, out=a, subok=1),
    "dtype and signature": lambda xp, a: xp.add(a, a, dtype="d", signature="dd->d"),
    "text": lambda xp, a: xp.add(a, "1"),
    "None": lambda xp, a: xp.add(a, None),
    "ragged": lambda xp, a: xp.add(a, [1, [2, 3]]),
    "unary outer": lambda xp, a: xp.sqrt.outer(a, a),
}


@pytest.mark.parametrize("case", BAD_CALLS)
def test_a_bad_call_raises_as_in_numpy_and_writes_nothing(case):
    with pytest.raises((TypeError, ValueError)) as expected:
        BAD_CALLS[case](numpy, numpy.arange(3.0))
    a = rocarray.array([0.0, 1.0, 2.0])
    with pytest.raises(TypeError if isinstance(expected.value, TypeError) else ValueError):
        BAD_CALLS[case](rocarray, a)
    assert a.tolist() == [0, 1, 2]


@pytest.mark.parametrize(("operand", "cause"), [("x", "strings"), (None, "objects"), (numpy.longdouble(1), "extended")])
def test_an_unsupported_operand_is_named(operand, cause):
    with pytest.raises(TypeError, match=cause):
        rocarray.add(rocarray.ones(2), operand)


def test_losing_an_imaginary_part_warns_at_the_line_of_the_call():
    with pytest.warns(numpy.exceptions.ComplexWarning) as caught:
        rocarray.add(rocarray.ones(0, complex), 1, out=rocarray.ones(0), casting="unsafe")
    assert [warning.filename for warning in caught] == [__file__]


MIXED_CALLS = {
    "operator": lambda here, there: here + there,
    "out": lambda here, there: rocarray.sqrt(here, out=there),
    "mask": lambda here, there: rocarray.sqrt(here, out=here, where=there > 0),
    "scalar": lambda here, there: here * there.sum(),
    "in a list": lambda here, there: here - [there[0], 1.0],
    "where": lambda here, there: rocarray.where(here > 0, 1, there),
    "reduction out": lambda here, there: here.sum(axis=(), out=there),
    "reduction initial": lambda here, there: here.max(initial=there[0]),
    "argmax out": lambda here, there: here.argmax(out=rocarray.zeros((), int, device=there.device)),
    "mean of var": lambda here, there: here.var(mean=there[:1]),
}


@pytest.mark.parametrize("case", MIXED_CALLS)
def test_mixing_devices_is_an_error_that_names_both(gpu, case):
    with pytest.raises(ValueError, match="different devices") as caught:
        MIXED_CALLS[case](rocarray.ones(2), rocarray.ones(2, device="cpu"))
    assert "cpu" in str(caught.value) and str(gpu) in str(caught.value)


def test_host_operands_join_the_arrays_and_not_the_current_device(gpu):
    a = rocarray.ones(2, device="cpu")
    results = [
        a - [1, 2],
        rocarray.add([1.0, 2.0], 1, out=a),
        rocarray.where([True, False], 1.0, a),
        rocarray.clip([1.0, 2.0], a, 3),
        rocarray.isclose(a, 1.0),
        rocarray.sum([1.0, 2.0], where=a > 0),
    ]
    assert {result.device for result in results} == {a.device}
    assert rocarray.add(1, 2).device is gpu


def test_a_mask_on_a_comparison_with_an_integer_out_of_range(device):  # NumPy 2.4 crashes on this
    out = rocarray.ones(3, bool)
    rocarray.less(rocarray.ones(3, "uint8"), -1, out=out, where=[True, False, True])
    assert out.tolist() == [False, True, False]
