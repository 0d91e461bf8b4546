"""Linear maps, embeddings, and the layers that only pass their input on."""

import math
from collections.abc import Sequence
from typing import Any, Self

from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import DTypeLike

from rocarray._core.hints import DeviceLike
from rocarray._core.ndarray import ndarray
from rocarray.nn import functional, init
from rocarray.nn._autograd import values
from rocarray.nn._functional.operands import floats, operand
from rocarray.nn._layers.parameters import new_parameter, reset_by_fan_in
from rocarray.nn._module import Module, Parameter


class Identity(Module):
    """Returns its input. It ignores any arguments, so that it can stand in for another layer."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__()

    def forward(self, input: Any) -> Any:
        return input


class Flatten(Module):
    """Merges the axes from `start_dim` to `end_dim`, both included."""

    _shown = ("start_dim", "end_dim")

    def __init__(self, start_dim: int = 1, end_dim: int = -1) -> None:
        super().__init__()
        self.start_dim, self.end_dim = start_dim, end_dim

    def forward(self, input: Any) -> ndarray:
        x = operand(input)
        first, last = (normalize_axis_index(axis, x.ndim, "Flatten") for axis in (self.start_dim, self.end_dim))
        if first > last:
            raise ValueError(f"Flatten: start_dim={self.start_dim} comes after end_dim={self.end_dim} in {x.shape}")
        return x.reshape(*x.shape[:first], math.prod(x.shape[first : last + 1]), *x.shape[last + 1 :])


class Unflatten(Module):
    """Splits the axis `dim` into axes of the given extents, one of which may be -1."""

    _shown = ("dim", "unflattened_size")

    def __init__(self, dim: int, unflattened_size: Sequence[int]) -> None:
        super().__init__()
        self.dim, self.unflattened_size = dim, tuple(unflattened_size)

    def forward(self, input: Any) -> ndarray:
        x = operand(input)
        axis = normalize_axis_index(self.dim, x.ndim, "Unflatten")
        return x.reshape(*x.shape[:axis], *self.unflattened_size, *x.shape[axis + 1 :])


class Linear(Module):
    """Maps the last axis from `in_features` to `out_features`: `input @ weight.T + bias`."""

    _shown = ("in_features", "out_features", "bias")

    def __init__(
        self,
        in_features: int,
        out_features: int,
        bias: bool = True,
        device: DeviceLike = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__()
        self.in_features, self.out_features = in_features, out_features
        self.weight = new_parameter((out_features, in_features), device, dtype)
        self.bias = new_parameter((out_features,), device, dtype) if bias else None
        self.reset_parameters()

    def reset_parameters(self) -> None:
        """Draw the parameters anew."""
        reset_by_fan_in(self.weight, self.bias)

    def forward(self, input: Any) -> ndarray:
        return functional.linear(input, self.weight, self.bias)


class Embedding(Module):
    """A table with a row for each integer below `num_embeddings`. The row `padding_idx` starts at 0, and stays."""

    _shown = ("num_embeddings", "embedding_dim", "padding_idx")

    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        padding_idx: int | None = None,
        *,
        device: DeviceLike = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__()
        if padding_idx is not None and not -num_embeddings <= padding_idx < num_embeddings:
            raise ValueError(f"Embedding: padding_idx={padding_idx} is not one of the {num_embeddings} rows")
        self.num_embeddings, self.embedding_dim = num_embeddings, embedding_dim
        self.padding_idx = None if padding_idx is None else padding_idx % num_embeddings
        self.weight = new_parameter((num_embeddings, embedding_dim), device, dtype)
        self.reset_parameters()

    @classmethod
    def from_pretrained(cls, embeddings: Any, freeze: bool = True, padding_idx: int | None = None) -> Self:
        """Return a layer whose table is the given matrix."""
        table = floats("Embedding", values(embeddings))
        if table.ndim != 2:
            raise ValueError(f"Embedding: the table must be a matrix, but its shape is {table.shape}")
        layer = cls(len(table), 0, padding_idx, device=table.device)
        layer.embedding_dim, layer.weight = table.shape[1], Parameter(table, not freeze)
        return layer

    def reset_parameters(self) -> None:
        """Draw the table anew, from the standard normal distribution."""
        init.normal_(self.weight)
        if self.padding_idx is not None:
            values(self.weight)[self.padding_idx] = 0

    def forward(self, input: Any) -> ndarray:
        return functional.embedding(input, self.weight, self.padding_idx)
