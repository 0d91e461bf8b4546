"""Assertions about arrays on the device or on the host, and about warnings and calls."""

import contextlib
import inspect
import unittest
import unittest.mock
import warnings
from collections.abc import Iterator
from typing import Any

import numpy

from rocarray import cuda_compat, testing
from rocarray.testing import (
    assert_allclose,
    assert_array_almost_equal,
    assert_array_almost_equal_nulp,
    assert_array_less,
    assert_array_max_ulp,
)

__all__ = [
    "AssertFunctionIsCalled",
    "NumpyAliasBasicTestBase",
    "NumpyAliasValuesTestBase",
    "assert_allclose",
    "assert_array_almost_equal",
    "assert_array_almost_equal_nulp",
    "assert_array_equal",
    "assert_array_less",
    "assert_array_list_equal",
    "assert_array_max_ulp",
    "assert_warns",
]


def assert_array_equal(
    actual: Any,
    desired: Any,
    err_msg: str = "",
    verbose: bool = True,
    *,
    strict: bool = False,
    strides_check: bool = False,
) -> None:
    """Raise AssertionError unless the elements are equal, and with `strides_check` the strides."""
    __tracebackhide__ = True
    testing.assert_array_equal(actual, desired, err_msg, verbose, strict=strict)
    if strides_check and actual.strides != desired.strides:
        raise AssertionError(f"Strides are not equal: {actual.strides} and {desired.strides}. {err_msg}".rstrip())


def assert_array_list_equal(xlist: Any, ylist: Any, err_msg: str = "", verbose: bool = True) -> None:
    """Raise AssertionError unless two lists, or two tuples, hold equal arrays."""
    __tracebackhide__ = True
    if type(xlist) is not type(ylist) or not isinstance(xlist, list | tuple):
        raise AssertionError(f"expected two lists or two tuples, not {type(xlist).__name__} and {type(ylist).__name__}")
    if len(xlist) != len(ylist):
        raise AssertionError(f"the lengths differ: {len(xlist)} and {len(ylist)}")
    for actual, desired in zip(xlist, ylist, strict=True):
        assert_array_equal(actual, desired, err_msg, verbose)


@contextlib.contextmanager
def assert_warns(expected: Any) -> Iterator[None]:
    """Raise AssertionError unless the `with` block issues a warning of this class."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        yield
    if not any(issubclass(warning.category, expected) for warning in caught or ()):
        raise AssertionError(f"no warning of the class {getattr(expected, '__name__', expected)} was issued")


@contextlib.contextmanager
def AssertFunctionIsCalled(*args: Any, times_called: int = 1, **keywords: Any) -> Iterator[None]:
    """Do `unittest.mock.patch`, and raise AssertionError unless the `with` block calls the mock so many times."""
    with unittest.mock.patch(*args, **keywords) as patched:
        yield
    if patched.call_count != times_called:
        raise AssertionError(f"{args[0]} was called {patched.call_count} times, not {times_called}")


class _AliasCase(unittest.TestCase):
    func: str

    @property
    def cupy_func(self) -> Any:
        return getattr(cuda_compat, self.func)

    @property
    def numpy_func(self) -> Any:
        return getattr(numpy, self.func)


class NumpyAliasBasicTestBase(_AliasCase):
    """Tests that the function named `func` has NumPy's signature, and a docstring of its own."""

    def test_argspec(self) -> None:
        self.assertEqual(inspect.signature(self.cupy_func), inspect.signature(self.numpy_func))

    def test_docstring(self) -> None:
        self.assertTrue(self.cupy_func.__doc__)
        self.assertIsNot(self.cupy_func.__doc__, self.numpy_func.__doc__)


class NumpyAliasValuesTestBase(_AliasCase):
    """Tests that the function named `func` gives NumPy's result for `args`."""

    args: tuple

    def test_values(self) -> None:
        self.assertEqual(self.cupy_func(*self.args), self.numpy_func(*self.args))
