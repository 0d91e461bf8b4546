"""Activations. Each saves one array for its derivative, and computes 16-bit floats in float32."""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

from rocarray import exp, expm1, log1p, maximum, minimum, where
from rocarray import tanh as _tanh
from rocarray._core.codegen.definitions import Loop
from rocarray._core.ndarray import ndarray
from rocarray._core.ufuncs.elementwise import apply_loop
from rocarray._core.window.operation import Operation, operation
from rocarray._routines.arguments import widened
from rocarray.nn._autograd import Function, autocast_widen, transform
from rocarray.nn._functional.operands import floats, operand, to_change


class _Curve(NamedTuple):
    value: Callable[..., ndarray]  # of the input and the settings
    slope: Callable[..., ndarray]  # likewise, or with `from_result` of the result
    from_result: bool = False  # the next layer saves that too, so it costs no memory


class _Activation(Function):
    @staticmethod
    def forward(ctx: Any, x: ndarray, curve: _Curve, settings: tuple[float, ...]) -> ndarray:
        result = curve.value(widened(x), *settings).astype(x.dtype, copy=False)
        ctx.save_for_backward(result if curve.from_result else x)
        ctx.slope, ctx.settings = curve.slope, settings
        return result

    @staticmethod
    def backward(ctx: Any, gradient: ndarray) -> tuple[ndarray | None, ...]:
        return gradient * ctx.slope(widened(ctx.saved_tensors[0]), *ctx.settings), None, None


def _activate(name: str, curve: _Curve, input: Any, *settings: float, inplace: bool = False) -> ndarray:
    if inplace:
        earlier = to_change(input).copy("K")  # for the derivative
        input[...] = _activate(name, curve, earlier, *settings)
        return input
    return _Activation.apply(floats(name, input), curve, tuple(map(float, settings)))


def _relu_pullback(gradient: ndarray, result: ndarray) -> ndarray:
    return where(result <= 0, 0, gradient)


class _Relu(Function):
    @staticmethod
    def forward(ctx: Any, x: ndarray) -> ndarray:
        result = maximum(x, 0)
        ctx.save_for_backward(result)
        return result

    @staticmethod
    def backward(ctx: Any, gradient: ndarray) -> ndarray:
        return _relu_pullback(gradient, *ctx.saved_tensors)


def relu(input: Any, inplace: bool = False) -> ndarray:
    """Return `maximum(input, 0)`. Its derivative at 0 is 0."""
    if not inplace:
        return _Relu.apply(operand(input))
    transform(to_change(input), lambda x: maximum(x, 0, out=x), "relu", _relu_pullback)
    return input


def _logistic(x: ndarray) -> ndarray:
    return 1 / (1 + exp(-x))


@functools.cache
def _erfc(char: str) -> Operation:
    return operation(Loop("erfc", char, char, "special::erfc(a)", 40, preamble='#include "special_math.h"\n'))


def _normal_cdf(x: ndarray) -> Any:
    return 0.5 * apply_loop(_erfc(x.dtype.char), (x * -math.sqrt(0.5),), x.device)[0]


_GELU_SCALE, _GELU_CUBIC = math.sqrt(8 / math.pi), 0.044715


def _gelu_gate(x: ndarray) -> ndarray:
    """(1 + tanh(u)) / 2 is the logistic function of 2u, which does not cancel where x is negative."""
    return _logistic(_GELU_SCALE * (x + _GELU_CUBIC * x**3))


def _gelu_tanh_slope(x: ndarray) -> ndarray:
    gate = _gelu_gate(x)
    return gate + gate * (1 - gate) * x * _GELU_SCALE * (1 + 3 * _GELU_CUBIC * x * x)


def _silu_slope(x: ndarray) -> ndarray:
    gate = _logistic(x)
    return gate * (1 + x * (1 - gate))


_SIGMOID = _Curve(_logistic, lambda y: y * (1 - y), from_result=True)
_TANH = _Curve(_tanh, lambda y: 1 - y * y, from_result=True)
_SILU = _Curve(lambda x: x * _logistic(x), _silu_slope)
_GELUS = {
    "none": _Curve(
        lambda x: x * _normal_cdf(x), lambda x: _normal_cdf(x) + x * exp(-0.5 * x * x) / math.sqrt(2 * math.pi)
    ),
    "tanh": _Curve(lambda x: x * _gelu_gate(x), _gelu_tanh_slope),
}
_LEAKY_RELU = _Curve(lambda x, slope: where(x > 0, x, slope * x), lambda x, slope: where(x > 0, 1, x.dtype.type(slope)))
_ELU = _Curve(lambda x, alpha: where(x > 0, x, alpha * expm1(x)), lambda x, alpha: where(x > 0, 1, alpha * exp(x)))
_HARDTANH = _Curve(lambda x, low, high: x.clip(low, high), lambda x, low, high: (x > low) & (x < high))
_SOFTPLUS = _Curve(
    lambda x, beta, limit: where(beta * x > limit, x, log1p(exp(beta * x)) / beta),
    lambda x, beta, limit: where(beta * x > limit, 1, _logistic(beta * x)),
)
_LOGSIGMOID = _Curve(lambda x: minimum(x, 0) - log1p(exp(-abs(x))), lambda x: _logistic(-x))


def sigmoid(input: Any) -> ndarray:
    """Return `1 / (1 + exp(-input))`."""
    return _activate("sigmoid", _SIGMOID, input)


def logsigmoid(input: Any) -> ndarray:
    """Return `log(sigmoid(input))`, without overflow."""
    return _activate("logsigmoid", _LOGSIGMOID, input)


def tanh(input: Any) -> ndarray:
    """Return the hyperbolic tangent."""
    return _activate("tanh", _TANH, input)


def silu(input: Any, inplace: bool = False) -> ndarray:
    """Return `input * sigmoid(input)`, which is also called swish."""
    return _activate("silu", _SILU, input, inplace=inplace)


def gelu(input: Any, approximate: str = "none") -> ndarray:
    """Return `input` times its normal distribution function, or with "tanh" the usual approximation of that."""
    if approximate not in _GELUS:
        raise ValueError(f"gelu: approximate must be 'none' or 'tanh', not {approximate!r}")
    return _activate("gelu", _GELUS[approximate], input)


def leaky_relu(input: Any, negative_slope: float = 0.01, inplace: bool = False) -> ndarray:
    """Return `input` where it is positive, and `negative_slope * input` elsewhere."""
    return _activate("leaky_relu", _LEAKY_RELU, input, negative_slope, inplace=inplace)


def elu(input: Any, alpha: float = 1.0, inplace: bool = False) -> ndarray:
    """Return `input` where it is positive, and `alpha * expm1(input)` elsewhere."""
    return _activate("elu", _ELU, input, alpha, inplace=inplace)


def hardtanh(input: Any, min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False) -> ndarray:
    """Return `input` clipped to a range. Its derivative at the two ends is 0."""
    if min_val > max_val:
        raise ValueError(f"hardtanh needs min_val <= max_val, but got {min_val} and {max_val}")
    return _activate("hardtanh", _HARDTANH, input, min_val, max_val, inplace=inplace)


def relu6(input: Any, inplace: bool = False) -> ndarray:
    """Return `input` clipped to the range from 0 to 6."""
    return _activate("relu6", _HARDTANH, input, 0, 6, inplace=inplace)


def softplus(input: Any, beta: float = 1.0, threshold: float = 20.0) -> ndarray:
    """Return `log1p(exp(beta * input)) / beta`, or `input` itself where the exponent is above `threshold`."""
    return _activate("softplus", _SOFTPLUS, autocast_widen(operand(input)), beta, threshold)
