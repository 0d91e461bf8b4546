"""The parameters of each distribution, and the values that they may take.

Host data is checked on the host. An array on a device is checked there, and one flag is read.
"""

import functools
import inspect
import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy

from rocarray._core.construction import asarray
from rocarray._core.conversion import find_device
from rocarray._core.ndarray import ndarray

LARGEST_MEAN = 2.0**63 - 10 * 2.0**31.5  # of a Poisson law that stays within int64
LARGEST_URN = 10**9


class Rule(NamedTuple):
    """A fault that some of a distribution's parameters can have."""

    names: tuple[str, ...]
    is_broken: Callable[..., Any]  # elementwise, on NumPy's scalars and arrays and on ours
    message: str
    error: type[Exception] = ValueError


class Law(NamedTuple):
    """The signature of a sampler."""

    names: tuple[str, ...]
    types: str
    result: str
    rules: tuple[Rule, ...]


def converted(value: Any, char: str, name: str) -> Any:
    """A parameter as float64 ("d") or int64 ("l"): one of our arrays if it has any, else NumPy's array or scalar."""
    if type(value) in (float, int) and char == "d":
        return numpy.float64(value)
    on_device = find_device(value) is not None
    array: Any = asarray(value) if on_device else numpy.asarray(value)
    typed = on_device or (isinstance(value, numpy.ndarray) and value.ndim > 0)
    if array.dtype.kind == "c" or (typed and not numpy.can_cast(array.dtype, char)):
        raise TypeError(f"{name} has dtype {array.dtype}, which cannot be cast safely to {numpy.dtype(char)}")
    return array.astype(char, copy=False) if on_device else numpy.asarray(value, char)[()]


def refuse(faults: Sequence[tuple[Any, str, type[Exception]]]) -> None:
    """Raise the error of the first mask that is true anywhere. Valid arrays cost one wait for the device in all."""
    flags = [mask.any() if mask.ndim else mask for mask, _, _ in faults]
    on_device = [flag for flag in flags if isinstance(flag, ndarray)]
    any_on_device = bool(on_device) and bool(functools.reduce(operator.or_, on_device))
    for flag, (_, message, error) in zip(flags, faults, strict=True):
        if (any_on_device or not isinstance(flag, ndarray)) and flag:
            raise error(message)


def checked(law: Law, values: Sequence[Any]) -> list[Any]:
    """Convert a distribution's parameters, and raise as NumPy does for any that is out of range."""
    named = {name: converted(value, char, name) for name, char, value in zip(law.names, law.types, values, strict=True)}
    with numpy.errstate(all="ignore"):
        refuse([(rule.is_broken(*map(named.get, rule.names)), rule.message, rule.error) for rule in law.rules])
    return list(named.values())


def _rule(is_broken: Callable[..., Any], message: str, error: type[Exception] = ValueError) -> Rule:
    return Rule(tuple(inspect.signature(is_broken).parameters), is_broken, message, error)


def _not_negative(name: str) -> Rule:
    return Rule((name,), lambda x: numpy.signbit(x) & (x == x), f"{name} < 0")


def _positive(name: str) -> Rule:
    return Rule((name,), lambda x: x <= 0, f"{name} <= 0")


def _count(name: str) -> Rule:
    return Rule((name,), lambda x: x < 0, f"{name} < 0")


def _law(names: str, *rules: Rule, types: str = "", result: str = "d") -> Law:
    return Law(tuple(names.split()), types or "d" * len(names.split()), result, rules)


_POSSIBLE = _rule(lambda p: ~((p > 0) & (p <= 1)), "p <= 0, p > 1 or p is NaN")
_FINITE_RANGE = _rule(lambda low, high: ~numpy.isfinite(high - low), "high - low exceeds valid bounds", OverflowError)
_URN = (
    *map(_count, ("ngood", "nbad", "nsample")),
    _rule(lambda ngood, nbad, nsample: ngood + nbad < nsample, "ngood + nbad < nsample"),
)

LAWS = {
    **{name: _law("loc scale", _not_negative("scale")) for name in ("normal", "laplace", "gumbel", "logistic")},
    **{name: _law("scale", _not_negative("scale")) for name in ("exponential", "rayleigh")},
    **{name: _law("df", _positive("df")) for name in ("chisquare", "standard_t")},
    **{name: _law("a", _positive("a")) for name in ("pareto", "power")},
    "beta": _law("a b", _positive("a"), _positive("b")),
    "f": _law("dfnum dfden", _positive("dfnum"), _positive("dfden")),
    "gamma": _law("shape scale", _not_negative("shape"), _not_negative("scale")),
    "lognormal": _law("mean sigma", _not_negative("sigma")),
    "noncentral_chisquare": _law("df nonc", _positive("df"), _not_negative("nonc")),
    "noncentral_f": _law("dfnum dfden nonc", _positive("dfnum"), _positive("dfden"), _not_negative("nonc")),
    "standard_cauchy": _law(""),
    "standard_gamma": _law("shape", _not_negative("shape")),
    "triangular": _law(
        "left mode right",
        _rule(lambda left, mode: left > mode, "left > mode"),
        _rule(lambda mode, right: mode > right, "mode > right"),
        _rule(lambda left, right: left == right, "left == right"),
    ),
    "uniform": _law("low high", _FINITE_RANGE, _rule(lambda low, high: numpy.signbit(high - low), "high - low < 0")),
    "vonmises": _law("mu kappa", _not_negative("kappa")),
    "wald": _law("mean scale", _positive("mean"), _positive("scale")),
    "weibull": _law("a", _not_negative("a")),
    "binomial": _law(
        "n p", _rule(lambda p: ~((p >= 0) & (p <= 1)), "p < 0, p > 1 or p is NaN"), _count("n"), types="ld", result="l"
    ),
    "geometric": _law("p", _POSSIBLE, result="l"),
    "hypergeometric": _law(
        "ngood nbad nsample",
        _rule(
            lambda ngood, nbad: (ngood >= LARGEST_URN) | (nbad >= LARGEST_URN),
            f"both ngood and nbad must be less than {LARGEST_URN}",
        ),
        *_URN,
        types="lll",
        result="l",
    ),
    "logseries": _law("p", _rule(lambda p: ~((p >= 0) & (p < 1)), "p < 0, p >= 1 or p is NaN"), result="l"),
    "negative_binomial": _law(
        "n p",
        _rule(lambda n: ~(n > 0), "n <= 0 or n is NaN"),
        _POSSIBLE,
        _rule(lambda n, p: (1 - p) / p * (n + 10 * numpy.sqrt(n)) > LARGEST_MEAN, "n too large or p too small"),
        result="l",
    ),
    "poisson": _law(
        "lam",
        _rule(lambda lam: ~(lam >= 0), "lam < 0 or lam is NaN"),
        _rule(lambda lam: lam > LARGEST_MEAN, "lam value too large"),
        result="l",
    ),
    "zipf": _law("a", _rule(lambda a: ~(a > 1), "a <= 1 or a is NaN"), result="l"),
}

LEGACY_LAWS = {
    **LAWS,
    "hypergeometric": LAWS["hypergeometric"]._replace(rules=(*_URN, _rule(lambda nsample: nsample < 1, "nsample < 1"))),
    "negative_binomial": _law(
        "n p", _positive("n"), _rule(lambda p: ~((p >= 0) & (p <= 1)), "p < 0, p > 1 or p is NaN"), result="l"
    ),
    "uniform": _law("low high", _FINITE_RANGE),
}
