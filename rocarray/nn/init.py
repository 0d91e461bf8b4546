"""Initializers. Each fills an array or tensor in place, outside autograd, from the stream of `rocarray.random.seed`."""

import math
from typing import TypeVar

from rocarray import eye
from rocarray._core.ndarray import ndarray
from rocarray._core.publishing import publish as _publish
from rocarray.nn._autograd import changeable, values
from rocarray.nn._functional.operands import draw_like

__all__ = [
    "calculate_gain",
    "constant_",
    "eye_",
    "kaiming_normal_",
    "kaiming_uniform_",
    "normal_",
    "ones_",
    "uniform_",
    "xavier_normal_",
    "xavier_uniform_",
    "zeros_",
]

_Array = TypeVar("_Array", bound=ndarray)

_CONVOLUTIONS = [f"conv{kind}{rank}d" for kind in ("", "_transpose") for rank in (1, 2, 3)]
_GAINS = {**dict.fromkeys(["linear", "sigmoid", *_CONVOLUTIONS], 1.0), "tanh": 5 / 3, "relu": 2**0.5, "selu": 3 / 4}


def calculate_gain(nonlinearity: str, param: float | None = None) -> float:
    """Return the factor on the weights that makes up for a nonlinearity. `param` is the slope of "leaky_relu"."""
    if nonlinearity == "leaky_relu":
        return math.sqrt(2 / (1 + (0.01 if param is None else param) ** 2))
    if nonlinearity not in _GAINS:
        raise ValueError(f"calculate_gain knows leaky_relu, {', '.join(_GAINS)}, but not {nonlinearity!r}")
    return _GAINS[nonlinearity]


def _fans(tensor: ndarray) -> dict[str, int]:
    """How many inputs feed each output of a weight, and the reverse. An empty weight counts as having one."""
    if tensor.ndim < 2:
        raise ValueError(f"this initializer needs a weight with at least two axes, but the shape is {tensor.shape}")
    outputs, inputs, *window = tensor.shape
    return {"fan_in": max(inputs * math.prod(window), 1), "fan_out": max(outputs * math.prod(window), 1)}


def _fill(tensor: _Array, source: ndarray | float) -> _Array:
    values(changeable(tensor))[...] = source
    return tensor


def constant_(tensor: _Array, val: float) -> _Array:
    """Fill with one value."""
    return _fill(tensor, val)


def zeros_(tensor: _Array) -> _Array:
    """Fill with zeros."""
    return constant_(tensor, 0)


def ones_(tensor: _Array) -> _Array:
    """Fill with ones."""
    return constant_(tensor, 1)


def eye_(tensor: _Array) -> _Array:
    """Fill a matrix with ones on its diagonal and zeros elsewhere."""
    if tensor.ndim != 2:
        raise ValueError(f"eye_ needs a matrix, but the shape is {tensor.shape}")
    return _fill(tensor, eye(tensor.shape[0], tensor.shape[1], dtype=tensor.dtype, device=tensor.device))


def uniform_(tensor: _Array, a: float = 0.0, b: float = 1.0) -> _Array:
    """Fill with numbers drawn evenly between `a` and `b`."""
    if not a <= b:
        raise ValueError(f"uniform_ needs a <= b, but got {a} and {b}")
    return _fill(tensor, a + (b - a) * draw_like("random", tensor))


def normal_(tensor: _Array, mean: float = 0.0, std: float = 1.0) -> _Array:
    """Fill with numbers from a normal distribution."""
    if not std >= 0:
        raise ValueError(f"normal_ needs std >= 0, but got {std}")
    return _fill(tensor, mean + std * draw_like("standard_normal", tensor))


def _uniform_with_deviation(tensor: _Array, std: float) -> _Array:
    return uniform_(tensor, -math.sqrt(3) * std, math.sqrt(3) * std)


def _xavier_deviation(tensor: ndarray, gain: float) -> float:
    return gain * math.sqrt(2 / sum(_fans(tensor).values()))


def xavier_uniform_(tensor: _Array, gain: float = 1.0) -> _Array:
    """Fill evenly, with the variance `2 gain² / (fan_in + fan_out)` (Glorot and Bengio, 2010)."""
    return _uniform_with_deviation(tensor, _xavier_deviation(tensor, gain))


def xavier_normal_(tensor: _Array, gain: float = 1.0) -> _Array:
    """Fill from a normal distribution with the variance of `xavier_uniform_`."""
    return normal_(tensor, 0, _xavier_deviation(tensor, gain))


def _kaiming_deviation(tensor: ndarray, slope: float, mode: str, nonlinearity: str) -> float:
    if mode not in ("fan_in", "fan_out"):
        raise ValueError(f"mode must be 'fan_in' or 'fan_out', not {mode!r}")
    return calculate_gain(nonlinearity, slope) / math.sqrt(_fans(tensor)[mode])


def kaiming_uniform_(tensor: _Array, a: float = 0, mode: str = "fan_in", nonlinearity: str = "leaky_relu") -> _Array:
    """Fill evenly, with the variance `gain² / fan` (He et al., 2015). `a` is the slope of "leaky_relu"."""
    return _uniform_with_deviation(tensor, _kaiming_deviation(tensor, a, mode, nonlinearity))


def kaiming_normal_(tensor: _Array, a: float = 0, mode: str = "fan_in", nonlinearity: str = "leaky_relu") -> _Array:
    """Fill from a normal distribution with the variance of `kaiming_uniform_`."""
    return normal_(tensor, 0, _kaiming_deviation(tensor, a, mode, nonlinearity))


_publish(globals())
