"""A custom operator: Swish, x * sigmoid(x), as an `nn.Function` with one kernel forward and one backward.

It saves only its input. Written with array operations, it would save three arrays of that size.
"""

from typing import Any

import rocarray as np
from rocarray import nn

swish_forward = np.ElementwiseKernel("T x", "T y", "y = x / (T(1) + exp(-x))", "swish_forward")
swish_backward = np.ElementwiseKernel(
    "T x, T dy",
    "T dx",
    """
    T sigmoid = T(1) / (T(1) + exp(-x));
    dx = dy * sigmoid * (T(1) + x * (T(1) - sigmoid));
    """,
    "swish_backward",
)


class Swish(nn.Function):
    """Call it as `Swish.apply(x)`."""

    @staticmethod
    def forward(ctx: Any, x: np.ndarray) -> np.ndarray:
        ctx.save_for_backward(x)
        return swish_forward(x)

    @staticmethod
    def backward(ctx: Any, dy: np.ndarray) -> np.ndarray:
        (x,) = ctx.saved_tensors
        return swish_backward(x, dy)


def main() -> None:
    points = np.linspace(-6, 6, 1000)
    fused, composed = (nn.Tensor(points, requires_grad=True) for _ in range(2))
    Swish.apply(fused).sum().backward()
    (composed / (1 + np.exp(-composed))).sum().backward()
    print(f"device: {points.device}")
    print(f"largest difference from autograd's own gradient: {abs(fused.grad - composed.grad).max():.1e}")


if __name__ == "__main__":
    main()
