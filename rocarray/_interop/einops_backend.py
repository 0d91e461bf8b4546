"""A backend for einops, which finds it among the subclasses of its base class."""

from collections.abc import Sequence
from typing import Any

import numpy
from einops._backends import AbstractBackend

import rocarray
from rocarray._core.dtypes import dtype_kind
from rocarray._core.ndarray import ndarray


class Backend(AbstractBackend):
    """The operations that einops does not find as methods of the array."""

    framework_name = "rocarray"

    def is_appropriate_type(self, tensor: object) -> bool:
        return isinstance(tensor, ndarray)

    def is_float_type(self, x: ndarray) -> bool:
        return dtype_kind(x.dtype) == "f"

    def from_numpy(self, x: numpy.ndarray) -> ndarray:
        return rocarray.asarray(x)

    def to_numpy(self, x: ndarray) -> numpy.ndarray:
        return x.get()

    def arange(self, start: int, stop: int) -> ndarray:
        return rocarray.arange(start, stop)

    def stack_on_zeroth_dimension(self, tensors: Sequence[ndarray]) -> ndarray:
        return rocarray.stack(tensors)

    def concat(self, tensors: Sequence[ndarray], axis: int) -> ndarray:
        return rocarray.concatenate(tensors, axis)

    def add_axis(self, x: ndarray, new_position: int) -> ndarray:
        return rocarray.expand_dims(x, new_position)

    def tile(self, x: ndarray, repeats: Sequence[int]) -> ndarray:
        return rocarray.tile(x, repeats)

    def einsum(self, pattern: str, *x: ndarray) -> Any:
        return rocarray.einsum(pattern, *x)
