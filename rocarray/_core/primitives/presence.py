"""Finds the distinct values among integers of a narrow range, with a table instead of a sort."""

import functools

import numpy

from rocarray._core.construction import blank, zeros
from rocarray._core.primitives.blocks import key_source, parts_of
from rocarray._core.primitives.gather import compact
from rocarray._core.primitives.kernel import Kernel, Written, compute_units, kernels
from rocarray._core.strided import Strided

_THREADS = 512  # these two are as in presence.h
_SHARED_BITS = 8192 * 32
_BLOCKS_PER_UNIT = 2
_LEAST_SHARE = 32768  # each share has a table to clear and to pass on
_LEAST_SIZE = 4096  # fewer keys are sorted sooner than their range is known
_MOST_SPAN_PER_KEY = 4


@functools.cache
def presence_source(dtype: numpy.dtype) -> str:
    """The kernels `mark_keys` and `read_marks`, for integers of this type."""
    return f'{key_source(dtype)}#include "presence.h"\n'


def _kernels(keys: Strided) -> tuple[Kernel, ...]:
    return kernels(keys.device, presence_source(keys.dtype), "mark_keys", "read_marks")


def _mark(keys: Strided, bits: int) -> tuple[Strided, Strided]:
    """A table of at least this many bits, and the extremes, as in presence.h."""
    device, words = keys.device, 1 << ((bits - 1) // 32).bit_length()
    table, extremes = zeros(words, "I", device=device), zeros(2, "L", device=device)
    share = max(parts_of(keys.size, compute_units(device) * _BLOCKS_PER_UNIT * 8192) * 8192, _LEAST_SHARE)
    mark, _ = _kernels(keys)
    mark.launch(parts_of(keys.size, share), _THREADS, keys, keys.size, share, Written(table), words, Written(extremes))
    return table, extremes


def distinct_integers(keys: Strided) -> Strided | None:
    """The distinct elements in order, or None if sorting is the way to find them. This waits for the device."""
    if keys.dtype.kind not in "iu" or keys.size < _LEAST_SIZE:
        return None
    keys, most = keys.ravel(), _MOST_SPAN_PER_KEY * keys.size
    table, extremes = _mark(keys, min(_SHARED_BITS, most))
    least = extremes.item(0) ^ (2**64 - 1)
    span = extremes.item(1) - least + 1
    if span > 32 * table.size:
        if span > most:
            return None
        table, _ = _mark(keys, span)
    present = blank(span, bool, device=keys.device)
    _, read = _kernels(keys)
    read.for_each(span, table, table.size, least, Written(present))
    return compact(present).astype(keys.dtype) + (least + int(numpy.iinfo(keys.dtype).min))
