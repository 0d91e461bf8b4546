"""The special functions as ufuncs: types, keywords, dispatch and fusion. Also the sums of exponentials."""

import pickle

import numpy
import pytest
from support import assert_same, cpu_and_one_gpu, cpu_only, like_numpy, run_script
from support.fusion import fused_launches, unfused
from support.peers import need

import rocarray
from rocarray.scipy import special

INF = numpy.inf
CLOSE = {"rtol": {"f": 2e-6, "d": 1e-14}, "signed_zeros": False}


@cpu_only
@pytest.mark.parametrize(
    ("operands", "result"),
    [("?", "f"), ("h", "f"), ("i", "d"), ("L", "d"), ("e", "f"), ("f", "f"), ("F", "F"), ("fd", "d"), ("dF", "D")],
)
def test_the_narrowest_loop_that_holds_the_operands_is_chosen(device, operands, result):
    function = special.erf if len(operands) == 1 else special.xlogy
    assert function(*(rocarray.ones(0, char) for char in operands)).dtype == result


@cpu_only
@pytest.mark.parametrize(
    ("char", "scalar", "result"), [("f", 2, "f"), ("f", 2.0, "f"), ("b", 2, "f"), ("b", 2.0, "d"), ("d", 2j, "D")]
)
def test_a_python_scalar_adapts(device, char, scalar, result):
    assert special.xlogy(scalar, rocarray.ones(0, char)).dtype == result
    assert special.xlogy(2, 3).dtype == special.erf(1).dtype == "d"


@cpu_only
def test_out_where_and_dtype(device):
    x, out = rocarray.array([1.0, 2, 3, 4]), rocarray.zeros(4)
    assert special.gamma(x, out=out, where=x != 2) is out
    assert out.tolist() == [1, 0, 2, 6]
    assert_same(special.gamma(x, dtype="f"), numpy.array([1, 1, 2, 6], "f"))


@pytest.mark.exhaustive
@cpu_only
@like_numpy(**CLOSE)
def test_methods(xp, sp):
    x = xp.arange(2.0, 6)
    sp.special.xlogy.at(x, [0, 0], 3.0)
    return x, sp.special.xlogy.outer(x, x), sp.special.xlogy.reduce(x), sp.special.xlogy.accumulate(x)


@cpu_only
@like_numpy(
    raises=True,
    call=[
        lambda xp, special: special.j0(xp.ones(2, "D")),
        lambda xp, special: special.erf(xp.ones(2), out=xp.ones(2, int)),
        lambda xp, special: special.erf(xp.ones(2), dtype=int),
        lambda xp, special: special.erf(xp.ones(2), dtype="f", casting="safe"),
        lambda xp, special: special.beta(xp.ones(2)),
        lambda xp, special: special.beta(xp.ones(2), xp.ones(3)),
        lambda xp, special: special.logsumexp(xp.ones(2), axis=1),
        lambda xp, special: special.logsumexp(xp.ones(2), b=xp.ones(3)),
        lambda xp, special: special.softmax(xp.ones(0)),
    ],
)
def test_bad_input(xp, sp, call):
    return call(xp, sp.special)


@cpu_only
def test_scipys_own_ufunc_hands_over_the_call(device):
    script = """
        import pytest, rocarray, scipy.special
        x = rocarray.zeros(3)
        result = scipy.special.digamma(x + 1)
        assert type(result) is rocarray.ndarray and result.device == x.device and abs(result[0] + 0.5772157) < 1e-7
        with pytest.raises(TypeError, match="no counterpart of the ufunc airy"):
            scipy.special.airy(x)
    """
    run_script(script, device=str(device))


@cpu_only
def test_another_library_gets_our_ufunc_and_pickles_keep_it(device):
    class Other:
        def __array_ufunc__(self, ufunc, method, *inputs):
            return ufunc

    assert special.erf(Other()) is special.erf is pickle.loads(pickle.dumps(special.erf))


@cpu_and_one_gpu
def test_an_expression_is_one_kernel_with_the_unfused_bits(device):
    def expression():
        return special.ndtr(x * 2) * special.i0e(x) + special.erf(x)

    x = rocarray.linspace(-9, 9, 301)
    x.get()
    fused, kernels = fused_launches(lambda: expression().get())
    assert len(kernels) == 1
    with unfused():
        assert_same(expression(), fused)


@cpu_and_one_gpu
@like_numpy(name=["logsumexp", "softmax", "log_softmax"], axis=[None, -1], atol=1e-15, **CLOSE)
def test_sums_do_not_overflow(xp, sp, sample, name, axis):
    return getattr(sp.special, name)(sample((5, 67)) + 1000, axis=axis)


@cpu_only
@like_numpy(keepdims=[False, True], **CLOSE)
def test_logsumexp_of_extremes(xp, sp, keepdims):
    rows = [[0, -40], [-INF, -INF], [INF, 1], [INF, INF], [INF, -INF], [numpy.nan, 1], [3, 3], [-INF, 2]]
    return [sp.special.logsumexp(each, 1, keepdims=keepdims) for each in (xp.array(rows), xp.zeros((2, 0)))]


@cpu_only
@like_numpy(return_sign=[False, True], **CLOSE)
def test_logsumexp_with_weights(xp, sp, return_sign):
    a = xp.array([[0, -40], [INF, 1], [1, 2], [2, 2], [0, -1], [5, 5]])
    b = xp.array([[1, 1], [0, 2], [1, -1], [1, -1], [1, -9], [0, 0.0]])
    return sp.special.logsumexp(a, -1, b, return_sign=return_sign)


@cpu_only
@like_numpy("hl", **CLOSE)
def test_softmax_of_integers(xp, sp, dtype):
    return sp.special.softmax(xp.arange(4, dtype=dtype))


@pytest.mark.exhaustive
@cpu_only
@pytest.mark.parametrize("char", "lfD")
def test_logsumexp_types(device, char):
    x = (numpy.arange(6).reshape(2, 3) * (1 + 0.25j if char == "D" else 1)).astype(char)
    for keywords in ({"axis": (0, 1)}, {"b": 0.5}, {"axis": 0, "return_sign": True}):
        expected = need("scipy.special").logsumexp(x, **keywords)
        assert_same(special.logsumexp(rocarray.asarray(x), **keywords), expected, **CLOSE)
