"""The derivatives of the ufuncs. Where one has a kink or a tie, it takes the value that PyTorch gives it."""

import inspect
import math
from collections.abc import Callable
from typing import Any

from rocarray._core.construction import asarray
from rocarray._core.ufuncs.ufunc import where
from rocarray._routines.arithmetic import ufuncs as u
from rocarray._routines.creation.basic import zeros_like
from rocarray.nn._autograd.dispatch import define_ufunc
from rocarray.nn._autograd.tracking import unchanged

_LN2, _LN10 = math.log(2), math.log(10)


def _rule(rows: str, *pullbacks: Callable[..., Any] | None, widens: bool = False) -> None:
    """Enter a pullback for each input. Its parameters' names say what is saved for it: inputs x, y and z, or out."""
    places = {"x": 0, "y": 1, "z": 2, "out": len(pullbacks)}
    names = [() if each is None else list(inspect.signature(each).parameters) for each in pullbacks]
    picks = tuple(tuple(places[name] for name in each[1:]) for each in names)
    for row in rows.split():
        define_ufunc(row, pullbacks, picks, widens)


def _zero(g: Any) -> Any:
    return zeros_like(g)


def _as(g: Any, value: Any) -> Any:
    """A ufunc would put a lone Python number on the current device, in float64."""
    return asarray(value, g.dtype, device=g.device)


def _power_base(g: Any, x: Any, y: Any) -> Any:
    if isinstance(y, int | float):
        return g * (y * x) if y == 2 else g * (y * x ** (y - 1)) if y else _zero(g)
    y = _as(g, y)
    return where(y == 0, 0, g * (y * x ** (y - 1)))


def _power_exponent(g: Any, x: Any, y: Any, out: Any) -> Any:
    x = _as(g, x)
    return where((x == 0) & (y >= 0), 0, g * (out * u.log(x)))


def _share(g: Any, tied: Any, beaten: Any) -> Any:
    return where(beaten, 0, where(tied, g * 0.5, g))


def _over_squared_radius(g: Any, x: Any, y: Any) -> Any:
    squared = x * x + y * y
    return where(squared == 0, 0, g / squared)


_rule("positive conjugate", unchanged)
_rule("negative", lambda g: -g)
_rule("add", unchanged, unchanged)
_rule("subtract", unchanged, lambda g: -g)
_rule("multiply", lambda g, y: g * y, lambda g, x: g * x)
_rule("divide", lambda g, y: g / y, lambda g, x, y: -g * (x / y / y))
_rule("remainder", unchanged, lambda g, x, y: -g * (x // y))
_rule("fmod", unchanged, lambda g, x, y: -g * u.rint((x - u.fmod(x, y)) / y))
_rule("power float_power", _power_base, _power_exponent, widens=True)
_rule("square", lambda g, x: g * (2 * x), widens=True)
_rule("reciprocal", lambda g, out: -g * (out * out), widens=True)
_rule("absolute fabs", lambda g, x: g * u.sign(x))
_rule("copysign", lambda g, x, out: g * (u.sign(x) * u.sign(out)), _zero)
_rule("ldexp", lambda g, y: u.ldexp(g, y), None)
_rule("nextafter", unchanged, _zero)
_rule("floor ceil trunc rint sign spacing", _zero)
_rule("floor_divide", _zero, _zero)
_rule("heaviside", _zero, lambda g, x: where(x == 0, g, 0))

_rule("sqrt", lambda g, out: g / (2 * out))
_rule("cbrt", lambda g, out: g / (3 * out * out))
_rule("hypot", lambda g, x, out: g * (x / out), lambda g, y, out: g * (y / out))
_rule("exp", lambda g, out: g * out, widens=True)
_rule("exp2", lambda g, out: g * out * _LN2, widens=True)
_rule("expm1", lambda g, x: g * u.exp(x), widens=True)
_rule("log", lambda g, x: g / x, widens=True)
_rule("log2", lambda g, x: g / (x * _LN2), widens=True)
_rule("log10", lambda g, x: g / (x * _LN10), widens=True)
_rule("log1p", lambda g, x: g / (1 + x), widens=True)
_rule("logaddexp", lambda g, x, y: g / (1 + u.exp(y - x)), lambda g, x, y: g / (1 + u.exp(x - y)))
_rule("logaddexp2", lambda g, x, y: g / (1 + u.exp2(y - x)), lambda g, x, y: g / (1 + u.exp2(x - y)))

_rule("sin", lambda g, x: g * u.cos(x))
_rule("cos", lambda g, x: -g * u.sin(x))
_rule("tan", lambda g, out: g * (1 + out * out), widens=True)
_rule("arcsin", lambda g, x: g / u.sqrt((1 - x) * (1 + x)), widens=True)
_rule("arccos", lambda g, x: -g / u.sqrt((1 - x) * (1 + x)), widens=True)
_rule("arctan", lambda g, x: g / (1 + x * x))
_rule("arctan2", lambda g, x, y: _over_squared_radius(g, x, y) * y, lambda g, x, y: -_over_squared_radius(g, x, y) * x)
_rule("sinh", lambda g, x: g * u.cosh(x), widens=True)
_rule("cosh", lambda g, x: g * u.sinh(x), widens=True)
_rule("tanh", lambda g, out: g * (1 - out * out))
_rule("arcsinh", lambda g, x: g / u.hypot(x, 1))
_rule("arccosh", lambda g, x: g / (u.sqrt(x - 1) * u.sqrt(x + 1)))
_rule("arctanh", lambda g, x: g / ((1 - x) * (1 + x)))
_rule("deg2rad radians", lambda g: u.deg2rad(g))
_rule("rad2deg degrees", lambda g: u.rad2deg(g))

_rule("maximum", lambda g, x, y: _share(g, x == y, x < y), lambda g, x, y: _share(g, x == y, x > y))
_rule("minimum", lambda g, x, y: _share(g, x == y, x > y), lambda g, x, y: _share(g, x == y, x < y))
_rule("fmax", lambda g, x, y: where((x >= y) | (y != y), g, 0), lambda g, x, y: where((x >= y) | (y != y), 0, g))
_rule("fmin", lambda g, x, y: where((x <= y) | (y != y), g, 0), lambda g, x, y: where((x <= y) | (y != y), 0, g))
_rule("_where", _zero, lambda g, x: where(x, g, 0), lambda g, x: where(x, 0, g))
_rule(
    "_clip",
    lambda g, x, y, z: where((x >= y) & (x <= z), g, 0),
    lambda g, x, y, z: where((x < y) & (y < z), g, 0),
    lambda g, x, y, z: where((x > z) | (z < y), g, 0),
)

# Of `scipy.special`, those whose derivatives are elementary.
_rule("expit", lambda g, out: g * (out * (1 - out)))
_rule("log_expit", lambda g, x: g / (1 + u.exp(x)))
_rule("logit", lambda g, x: g / (x * (1 - x)))
_rule("erf", lambda g, x: g * (2 / math.sqrt(math.pi) * u.exp(-x * x)))
_rule("erfc", lambda g, x: g * (-2 / math.sqrt(math.pi) * u.exp(-x * x)))
_rule("ndtr", lambda g, x: g * (u.exp(-x * x / 2) / math.sqrt(math.tau)))
