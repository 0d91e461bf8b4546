"""Activations and dropout as layers."""

from typing import Any

from rocarray._core.ndarray import ndarray
from rocarray.nn import functional
from rocarray.nn._functional.dropout import probability
from rocarray.nn._functional.operands import operand
from rocarray.nn._module import Module


class ReLU(Module):
    """Applies `functional.relu`."""

    def __init__(self, inplace: bool = False) -> None:
        super().__init__()
        self.inplace = inplace

    def forward(self, input: Any) -> ndarray:
        return functional.relu(operand(input), self.inplace)


class ReLU6(Module):
    """Applies `functional.relu6`."""

    def __init__(self, inplace: bool = False) -> None:
        super().__init__()
        self.inplace = inplace

    def forward(self, input: Any) -> ndarray:
        return functional.relu6(operand(input), self.inplace)


class LeakyReLU(Module):
    """Applies `functional.leaky_relu`."""

    _shown = ("negative_slope",)

    def __init__(self, negative_slope: float = 0.01, inplace: bool = False) -> None:
        super().__init__()
        self.negative_slope, self.inplace = negative_slope, inplace

    def forward(self, input: Any) -> ndarray:
        return functional.leaky_relu(operand(input), self.negative_slope, self.inplace)


class ELU(Module):
    """Applies `functional.elu`."""

    _shown = ("alpha",)

    def __init__(self, alpha: float = 1.0, inplace: bool = False) -> None:
        super().__init__()
        self.alpha, self.inplace = alpha, inplace

    def forward(self, input: Any) -> ndarray:
        return functional.elu(operand(input), self.alpha, self.inplace)


class Hardtanh(Module):
    """Applies `functional.hardtanh`."""

    _shown = ("min_val", "max_val")

    def __init__(self, min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False) -> None:
        super().__init__()
        self.min_val, self.max_val, self.inplace = min_val, max_val, inplace

    def forward(self, input: Any) -> ndarray:
        return functional.hardtanh(operand(input), self.min_val, self.max_val, self.inplace)


class SiLU(Module):
    """Applies `functional.silu`."""

    def __init__(self, inplace: bool = False) -> None:
        super().__init__()
        self.inplace = inplace

    def forward(self, input: Any) -> ndarray:
        return functional.silu(operand(input), self.inplace)


class GELU(Module):
    """Applies `functional.gelu`."""

    _shown = ("approximate",)

    def __init__(self, approximate: str = "none") -> None:
        super().__init__()
        self.approximate = approximate

    def forward(self, input: Any) -> ndarray:
        return functional.gelu(input, self.approximate)


class Softplus(Module):
    """Applies `functional.softplus`."""

    _shown = ("beta", "threshold")

    def __init__(self, beta: float = 1.0, threshold: float = 20.0) -> None:
        super().__init__()
        self.beta, self.threshold = beta, threshold

    def forward(self, input: Any) -> ndarray:
        return functional.softplus(input, self.beta, self.threshold)


class Sigmoid(Module):
    """Applies `functional.sigmoid`."""

    def forward(self, input: Any) -> ndarray:
        return functional.sigmoid(input)


class LogSigmoid(Module):
    """Applies `functional.logsigmoid`."""

    def forward(self, input: Any) -> ndarray:
        return functional.logsigmoid(input)


class Tanh(Module):
    """Applies `functional.tanh`."""

    def forward(self, input: Any) -> ndarray:
        return functional.tanh(input)


class Softmax(Module):
    """Applies `functional.softmax`."""

    _shown = ("dim",)

    def __init__(self, dim: int | None = None) -> None:
        super().__init__()
        self.dim = dim

    def forward(self, input: Any) -> ndarray:
        return functional.softmax(input, self.dim)


class LogSoftmax(Module):
    """Applies `functional.log_softmax`."""

    _shown = ("dim",)

    def __init__(self, dim: int | None = None) -> None:
        super().__init__()
        self.dim = dim

    def forward(self, input: Any) -> ndarray:
        return functional.log_softmax(input, self.dim)


class _Dropout(Module):
    _shown = ("p",)

    def __init__(self, p: float = 0.5, inplace: bool = False) -> None:
        super().__init__()
        self.p, self.inplace = probability(type(self).__name__, p), inplace


class Dropout(_Dropout):
    """In training, zeroes each element with the probability `p`, and divides the others by `1 - p`."""

    def forward(self, input: Any) -> ndarray:
        return functional.dropout(operand(input), self.p, self.training, self.inplace)


class Dropout2d(_Dropout):
    """Does what `Dropout` does to whole channels of the shape (N, C, H, W)."""

    def forward(self, input: Any) -> ndarray:
        return functional.dropout2d(operand(input), self.p, self.training, self.inplace)
