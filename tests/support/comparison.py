"""Run a test under NumPy and under rocarray, and compare everything that it returns or raises."""

import functools
import importlib
import inspect
import warnings
import zlib

import ml_dtypes
import numpy
import pytest

import rocarray
from support.peers import need
from support.samples import Sampler

# What NumPy raises at bad input. Anything else is a fault in the test, even if both sides agree on it.
REFUSALS = (TypeError, ValueError, IndexError, ArithmeticError, MemoryError)


def like_numpy(dtypes=None, layouts=None, *, raises=None, order=True, signed_zeros=True, **settings):
    """Decorate `test(xp, sample, ...)` so that it runs on every device and must do what NumPy does.

    The test runs once for each of `dtypes` and `layouts`, which become the defaults of `sample`. It may also ask for
    `dtype`, `layout`, and any fixture or pytest parameter. `ulp`, `rtol`, `atol`, `order` and `signed_zeros` go to
    `assert_same`. Any other keyword, such as `axis=[0, -1]`, is one more parameter.

    A test that asks for `sp` is compared with SciPy: it gets `scipy` beside NumPy, and then `rocarray.scipy`.

    If NumPy refuses the input, rocarray must raise the same type. `raises=True` (or an exception type) requires that
    NumPy does refuse it, and `raises=False` that it does not.
    """
    if inspect.isfunction(dtypes):
        return like_numpy()(dtypes)
    checks = {name: settings.pop(name) for name in ("ulp", "rtol", "atol") if name in settings}
    checks.update(order=order, signed_zeros=signed_zeros)
    if dtypes is not None:
        settings["dtype"] = [numpy.dtype(dtype) for dtype in dtypes]
    if layouts is not None:
        settings["layout"] = layouts

    def decorate(test):
        wanted = inspect.signature(test).parameters
        seed = zlib.crc32(test.__name__.encode())

        def run(xp, given):
            sample = Sampler(xp, given.get("dtype", "float64"), given.get("layout", "C"), seed)
            given = {**given, "xp": xp, "sample": sample}
            if "sp" in wanted:
                given["sp"] = need("scipy") if xp is numpy else importlib.import_module("rocarray.scipy")
            return test(**{name: given[name] for name in wanted})

        @functools.wraps(test)
        def compare(**given):
            __tracebackhide__ = True
            expected, refusal = _outcome(lambda: run(numpy, given), raises)
            if refusal is None:
                assert expected is not None, "the test returns nothing to compare"
                assert_same(run(rocarray, given), expected, **checks)
            else:
                with pytest.raises(_public_type(refusal)):
                    run(rocarray, given)

        names = dict.fromkeys(["device", *settings, *(name for name in wanted if name not in ("xp", "sp", "sample"))])
        compare.__signature__ = inspect.Signature([inspect.Parameter(n, inspect.Parameter.KEYWORD_ONLY) for n in names])
        for name, values in settings.items():
            compare = pytest.mark.parametrize(name, list(values), ids=_label)(compare)
        return pytest.mark.like_numpy(compare)

    return decorate


def _label(value):
    # An address would give a test another name in each of xdist's workers.
    if isinstance(value, numpy.dtype | tuple | list | slice) and " at 0x" not in str(value):
        return str(value).replace(" ", "")
    return None


def _outcome(action, raises):
    """NumPy's result and its exception, one of which is None."""
    caught = {None: REFUSALS, True: REFUSALS, False: ()}.get(raises, raises)
    with numpy.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            result = action()
        except caught as error:
            return None, error
    assert not raises, "NumPy accepts this input"
    return result, None


def _public_type(error):
    return next(kind for kind in type(error).__mro__ if kind.__module__ in ("builtins", "numpy.exceptions"))


def assert_same(actual, expected, *, ulp=0, rtol=0, atol=0, order=True, signed_zeros=True, where="result"):
    """Assert that `actual` is NumPy's `expected`: an array, a Python value, or a tuple, list or dict of them.

    Arrays must have the same dtype, shape and (unless `order` is false) strides. Floats may differ by `ulp` units in
    the last place plus `rtol` of their size plus `atol`; each is a number or a dict by dtype, in which a complex type
    defaults to its real one. NaNs, infinities and (unless `signed_zeros` is false) the signs of zeros must match.
    """
    __tracebackhide__ = True
    checks = {"ulp": ulp, "rtol": rtol, "atol": atol, "order": order, "signed_zeros": signed_zeros}
    if isinstance(expected, tuple | list | dict):
        kind = next(kind for kind in (tuple, list, dict) if isinstance(expected, kind))
        assert isinstance(actual, kind), f"{where} is a {type(actual).__name__}, not a {kind.__name__}"
        assert len(actual) == len(expected), f"{where} has {len(actual)} parts, not {len(expected)}"
        for key in expected if kind is dict else range(len(expected)):
            assert_same(actual[key], expected[key], where=f"{where}[{key!r}]", **checks)
    elif isinstance(expected, numpy.ndarray | numpy.generic):
        assert hasattr(actual, "dtype"), f"{where} is a {type(actual).__name__}, not an array"
        assert actual.dtype == expected.dtype, f"{where} has dtype {actual.dtype}, not {expected.dtype}"
        assert actual.shape == expected.shape, f"{where} has shape {actual.shape}, not {expected.shape}"
        if order and expected.size:
            assert _steps(actual) == _steps(expected), f"{where} has strides {actual.strides}, not {expected.strides}"
        host = actual if isinstance(actual, numpy.ndarray | numpy.generic) else actual.get()
        _assert_values(numpy.asarray(host), numpy.asarray(expected), where, checks)
    elif type(expected) in (float, complex):
        assert type(actual) is type(expected), f"{where} is {actual!r}, not {expected!r}"
        _assert_values(numpy.asarray(actual), numpy.asarray(expected), where, checks)
    else:
        assert type(actual) is type(expected) and actual == expected, f"{where} is {actual!r}, not {expected!r}"


def _steps(array):
    return [stride for stride, length in zip(array.strides, array.shape, strict=True) if length > 1]


def _assert_values(actual, expected, where, checks):
    __tracebackhide__ = True
    if expected.dtype.kind in "fc" or expected.dtype == ml_dtypes.bfloat16:
        right = _floats_match(actual, expected, checks)
    elif expected.dtype.kind == "b":
        right = actual.view("u1") == expected.view("u1")  # a byte other than 0 or 1 would compare as true
    else:
        right = actual == expected
    if not right.all():
        wrong = [tuple(map(int, index)) for index in numpy.argwhere(~right)[:5]]
        lines = "".join(f"\n  at {index}: {actual[index]!r}, not {expected[index]!r}" for index in wrong)
        raise AssertionError(f"{where} differs from NumPy in {(~right).sum()} of {right.size} elements:{lines}")


def _tolerance(setting, dtype):
    if not isinstance(setting, dict):
        return setting
    by_dtype = {numpy.dtype(key): value for key, value in setting.items()}
    return by_dtype.get(dtype, by_dtype.get(ml_dtypes.finfo(dtype).dtype, 0))


def _floats_match(actual, expected, checks):
    ulp, rtol, atol = (_tolerance(checks[name], expected.dtype) for name in ("ulp", "rtol", "atol"))
    limits = ml_dtypes.finfo(expected.dtype)
    right = numpy.ones(expected.shape, bool)
    with numpy.errstate(all="ignore"):
        # The error in either part of a complex number is judged against the larger finite part.
        parts = [numpy.nan_to_num(part.astype("d"), posinf=0, neginf=0) for part in (expected.real, expected.imag)]
        size = numpy.maximum(*map(abs, parts))
        last_place = numpy.ldexp(float(limits.eps), numpy.frexp(numpy.maximum(size, float(limits.tiny)))[1] - 1)
        allowed = ulp * last_place + rtol * size + atol
        for got, want in ((actual.real, expected.real), (actual.imag, expected.imag)):
            got, want = got.astype("d"), want.astype("d")
            right &= (got == want) | (numpy.isnan(got) & numpy.isnan(want)) | (abs(got - want) <= allowed)
            if checks["signed_zeros"]:
                right &= (got != 0) | (want != 0) | (numpy.signbit(got) == numpy.signbit(want))
    return right
