"""The sources of the sparse kernels, and gathering with them. They trust the places that they are given."""

import functools
from typing import Any

import numpy

from rocarray._core.codegen.types import C_TYPES
from rocarray._core.construction import asarray, blank
from rocarray._core.ndarray import ndarray
from rocarray._core.primitives.blocks import constants
from rocarray._core.primitives.gather import RANDOM_ACCESS_COST
from rocarray._core.primitives.kernel import Kernel, Written, kernel

SEARCH_COST = 16  # in additions


@functools.cache
def pattern_source(index_size: int) -> str:
    """The kernels on indices of this many bytes."""
    return f'using Index = i{8 * index_size};\n#include "sparse_pattern.h"\n'


@functools.cache
def values_source(dtype: numpy.dtype, index_size: int) -> str:
    """The kernels on values of this type."""
    element = f"u{8 * dtype.itemsize}" if dtype.kind in "biu" else C_TYPES[dtype.char]
    types = f"using Index = i{8 * index_size};\nusing Element = {element};\n"
    return f'{types}{constants(LOGICAL=dtype.kind == "b")}#include "sparse_values.h"\n'


def on_pattern(name: str, model: ndarray, count: int, *arguments: Any) -> None:
    """Run a kernel of sparse_pattern.h for `count` items, with the device and the index type of `model`."""
    if count:
        kernel(model.device, pattern_source(model.itemsize), name).for_each(count, *arguments, cost=SEARCH_COST)


def values_kernel(name: str, values: ndarray, index_size: int = 4) -> Kernel:
    """A kernel of sparse_values.h."""
    return kernel(values.device, values_source(values.dtype, index_size), name)


def dense(array: ndarray, dtype: Any = None) -> ndarray:
    """The array in C order and of this type, copied only if it has to be."""
    return asarray(array, dtype, "C")


def take(values: ndarray, order: ndarray | None, heads: ndarray | None = None) -> ndarray:
    """A new vector of the values at the places in `order`, with zero for -1, and summed from each head to the next."""
    total = values.size if order is None else order.size
    out = blank(total if heads is None else heads.size, values.dtype, None, values.device)
    if out.size:
        order = None if order is None else dense(order, numpy.int64)
        values_kernel("collect_values", values).for_each(
            out.size, dense(values), order, heads, out.size, total, Written(out), cost=RANDOM_ACCESS_COST
        )
    return out
