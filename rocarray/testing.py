"""NumPy's assertions, for arrays on any device. They copy what they compare to the host, to report on it."""

import functools as _functools
import typing as _typing

import numpy.testing as _testing
from numpy.testing import assert_, assert_no_warnings, assert_raises, assert_raises_regex, assert_string_equal

from rocarray._core.construction import is_scalar as _is_scalar
from rocarray._core.ndarray import ndarray as _ndarray
from rocarray._core.publishing import publish as _publish

__all__ = [
    "assert_",
    "assert_allclose",
    "assert_almost_equal",
    "assert_approx_equal",
    "assert_array_almost_equal",
    "assert_array_almost_equal_nulp",
    "assert_array_equal",
    "assert_array_less",
    "assert_array_max_ulp",
    "assert_equal",
    "assert_no_warnings",
    "assert_raises",
    "assert_raises_regex",
    "assert_string_equal",
    "assert_warns",
]


def _fetched(value: _typing.Any) -> _typing.Any:
    if isinstance(value, _ndarray):
        return value.get()[()] if _is_scalar(value) else value.get()
    if isinstance(value, dict):
        return {key: _fetched(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(_fetched, value))
    return value


def _fetching(assertion: _typing.Callable[..., _typing.Any]) -> _typing.Callable[..., _typing.Any]:
    @_functools.wraps(assertion, assigned=("__name__", "__qualname__", "__doc__"))
    def check(*args: _typing.Any, **kwargs: _typing.Any) -> _typing.Any:
        __tracebackhide__ = True
        return assertion(*_fetched(args), **_fetched(kwargs))

    return check


assert_allclose = _fetching(_testing.assert_allclose)
assert_almost_equal = _fetching(_testing.assert_almost_equal)
assert_approx_equal = _fetching(_testing.assert_approx_equal)
assert_array_almost_equal = _fetching(_testing.assert_array_almost_equal)
assert_array_almost_equal_nulp = _fetching(_testing.assert_array_almost_equal_nulp)
assert_array_equal = _fetching(_testing.assert_array_equal)
assert_array_less = _fetching(_testing.assert_array_less)
assert_array_max_ulp = _fetching(_testing.assert_array_max_ulp)
assert_equal = _fetching(_testing.assert_equal)
assert_warns = _testing.assert_warns


_publish(globals())
