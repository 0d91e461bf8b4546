"""The entry point that Dask loads when its setting `array.backend` is "rocarray"."""

from collections.abc import Callable
from functools import partial
from typing import Any

import dask.array
import numpy
from dask.array.backends import ArrayBackendEntrypoint, array_creation_dispatch
from dask.utils import Dispatch

import rocarray

_NUMPY_BACKEND = array_creation_dispatch.dispatch("numpy")
_to_rocarray = Dispatch("to_rocarray")


@_to_rocarray.register(object)
def _convert(chunk: Any, **keywords: Any) -> rocarray.ndarray:
    if isinstance(chunk, numpy.ma.MaskedArray):  # `asarray` would drop the mask
        raise TypeError("to_backend: rocarray has no masked arrays. Use dask.array.ma.filled first.")
    return rocarray.asarray(chunk, **keywords)


def _creator(name: str, keyword: str) -> Any:
    """Dask's routine for NumPy, given an array of ours as the model of its chunks."""

    def create(*arguments: Any, **keywords: Any) -> dask.array.Array:
        if keywords.get(keyword) is None:
            keywords[keyword] = rocarray.empty(())
        routine: Callable[..., dask.array.Array] = getattr(_NUMPY_BACKEND, name)
        return routine(*arguments, **keywords)

    create.__name__ = name
    return staticmethod(create)


class Backend(ArrayBackendEntrypoint):
    """Makes the chunks of Dask's creation routines, and of `dask.array.random`, on the device."""

    RandomState = rocarray.random.RandomState
    default_bit_generator = rocarray.random.Philox

    empty = _creator("empty", "meta")
    zeros = _creator("zeros", "meta")
    ones = _creator("ones", "meta")
    full = _creator("full", "meta")
    arange = _creator("arange", "like")

    @classmethod
    def to_backend_dispatch(cls) -> Dispatch:
        return _to_rocarray

    @staticmethod
    def to_backend(data: dask.array.Array, **keywords: Any) -> dask.array.Array:
        if isinstance(data._meta, rocarray.ndarray) and not keywords:
            return data
        convert = partial(_convert, **keywords)
        return data.map_blocks(convert, meta=convert(data._meta))  # a chunk that cannot be converted raises here
