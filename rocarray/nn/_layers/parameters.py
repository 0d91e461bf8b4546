"""How layers make their parameters."""

import math

from numpy.typing import DTypeLike

from rocarray._core.construction import blank
from rocarray._core.hints import DeviceLike
from rocarray.nn import init
from rocarray.nn._module import Parameter


def new_parameter(shape: tuple[int, ...], device: DeviceLike, dtype: DTypeLike | None) -> Parameter:
    """Return a parameter for `reset_parameters` to fill. The default type is float32."""
    return Parameter(blank(shape, "float32" if dtype is None else dtype, "C", device))


def reset_by_fan_in(weight: Parameter, bias: Parameter | None) -> None:
    """PyTorch's default for linear maps and convolutions: both are drawn evenly within 1 / sqrt(fan_in) of 0."""
    fan_in = math.prod(weight.shape[1:])
    bound = 1 / math.sqrt(fan_in) if fan_in else 0
    init.uniform_(weight, -bound, bound)
    if bias is not None:
        init.uniform_(bias, -bound, bound)


def reset_to_identity(weight: Parameter | None, bias: Parameter | None) -> None:
    """The default for the scale and shift of a normalization."""
    if weight is not None:
        init.ones_(weight)
    if bias is not None:
        init.zeros_(bias)
