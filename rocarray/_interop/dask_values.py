"""What all of Dask asks of a value: its size, and a token that names its contents."""

from typing import Any

import numpy
from dask.sizeof import sizeof
from dask.tokenize import normalize_token

from rocarray._core.construction import is_scalar
from rocarray._core.ndarray import ndarray
from rocarray._core.storage import launch_pending


def without_repeats(array: ndarray) -> ndarray:
    """Return a view with one element along each axis that is broadcast, or the array if none is."""
    if not array.size or all(array.strides):
        return array
    return array[tuple(slice(None) if stride else slice(1) for stride in array.strides)]


@sizeof.register(ndarray)
def _size(array: ndarray) -> int:
    # A worker asks this of each result, in the task's thread. Work left deferred would keep the task's inputs alive
    # after Dask has written them off, and would run in the event loop when the result is sent.
    launch_pending(array, "Dask")
    return without_repeats(array).nbytes


@normalize_token.register(ndarray)
def _token(array: ndarray) -> Any:
    if type(array) is not ndarray:  # only its pickle has a subclass's attributes
        return normalize_token.dispatch(object)(array)
    distinct = without_repeats(array)
    contents = normalize_token(distinct.get(order="C").reshape(-1).view(numpy.uint8))
    return "rocarray", str(array.device), array.dtype.name, array.shape, distinct.shape, is_scalar(array), contents
