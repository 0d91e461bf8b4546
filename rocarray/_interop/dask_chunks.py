"""Our arrays as the chunks of `dask.array`.

Dask's defaults for `concatenate`, `take`, `tensordot`, `einsum` and `divide` call NumPy's functions, which call ours.
The dispatches here have no default, or one that makes a NumPy array.
"""

import math
from typing import Any

import numpy
from dask.array import dispatch, register_chunk_type
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import DTypeLike

from rocarray._core.ndarray import ndarray
from rocarray._routines.creation.basic import empty, full

register_chunk_type(ndarray)
dispatch.empty_lookup.register(ndarray, empty)
dispatch.percentile_lookup.register(ndarray, dispatch.percentile_lookup.dispatch(numpy.ndarray))
dispatch.to_numpy_dispatch.register(ndarray, ndarray.get)


@dispatch.numel_lookup.register(ndarray)
def _count(chunk: ndarray, axis: Any = None, keepdims: bool = False, dtype: DTypeLike = float, **_: Any) -> ndarray:
    """How many elements a reduction over `axis` folds into each of its results."""
    axes = range(chunk.ndim) if axis is None else normalize_axis_tuple(axis, chunk.ndim)
    kept = (place for place in range(chunk.ndim) if keepdims or place not in axes)
    shape = [1 if place in axes else chunk.shape[place] for place in kept]
    return full(shape, math.prod(chunk.shape[place] for place in axes), dtype, device=chunk.device)
