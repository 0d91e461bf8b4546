"""Lets our arrays through the peer-to-peer rechunking that `dask.distributed` chooses for large arrays.

It measures shards with `memoryview`, which takes only host memory, and offers no dispatch. So this wraps the function
that measures.
"""

from collections.abc import Iterable
from typing import Any

from dask.core import flatten
from distributed.shuffle import _core as shuffle

from rocarray._core.ndarray import ndarray

_measure_on_host = shuffle._mean_shard_size


def _mean_shard_size(shards: Iterable[Any]) -> int:
    sizes = [shard.nbytes for shard in flatten(shards, container=(tuple, list)) if isinstance(shard, ndarray)]
    return sum(sizes) // len(sizes) if sizes else _measure_on_host(shards)


shuffle._mean_shard_size = _mean_shard_size
