"""What the top level of the package offers for networks: `rocarray.randn`, `relu` and `batch_norm`."""

from typing import Any

from numpy.typing import DTypeLike

from rocarray._core.construction import blank
from rocarray._core.hints import DeviceLike
from rocarray._core.ndarray import ndarray
from rocarray.nn import functional, init
from rocarray.nn._autograd import Tensor
from rocarray.nn.functional import relu

__all__ = ["batch_norm", "randn", "relu"]


def randn(
    *shape: Any, dtype: DTypeLike | None = None, device: DeviceLike = None, requires_grad: bool = False
) -> ndarray:
    """Draw from the standard normal distribution, in float32 by default: `randn(2, 3)` or `randn((2, 3))`.

    `rocarray.random.seed` seeds it. With `requires_grad` the result is an `nn.Tensor`.
    """
    extents = shape[0] if len(shape) == 1 else shape
    array = init.normal_(blank(extents, "float32" if dtype is None else dtype, "C", device))
    return Tensor(array, requires_grad=True) if requires_grad else array


def batch_norm(
    input: Any,
    running_mean: Any = None,
    running_var: Any = None,
    weight: Any = None,
    bias: Any = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> ndarray:
    """Standardize each channel of the shape (N, C, ...), by the batch's own statistics unless running ones are given.

    The arguments are those of `nn.functional.batch_norm`.
    """
    training = training or (running_mean is None and running_var is None)
    return functional.batch_norm(input, running_mean, running_var, weight, bias, training, momentum, eps)


randn.__module__ = batch_norm.__module__ = "rocarray"  # the names that pickles hold
