"""Finds the elements that sorting would put at given places in each row of a matrix."""

import functools

import numpy

from rocarray._core.construction import asarray, blank, zeros
from rocarray._core.primitives import host_sort
from rocarray._core.primitives.blocks import constants, key_source, launch_blocks, parts_of
from rocarray._core.primitives.kernel import Written, call_on_views, compute_units, kernel, kernels
from rocarray._core.strided import Strided
from rocarray._core.subclassing import has_gradient

_THREADS = 256  # as in select.h
_BIN_BITS = 11  # as in select_long.h
_SEARCH_WORDS = 4 + (1 << _BIN_BITS)
_LEAST_LENGTH = 257  # shorter rows are sorted, many to a block
_ITEMS = (4, 16, 32, 64)
_MOST_BYTES_OF_THREAD = 256
_SHARES_PER_UNIT = 8
_LEAST_SHARE = 16384
_MOST_SHARE = 1 << 31


@functools.cache
def select_source(dtype: numpy.dtype, items: int | None) -> str:
    """The text of the kernel for rows of up to `items` keys for each thread, or of those for longer rows."""
    if items is None:
        return f'{key_source(dtype)}#include "select_long.h"\n'
    return f'{key_source(dtype)}{constants(ITEMS=items)}#include "select_short.h"\n'


def can_select(rows: Strided, ranks_on_device: bool = False) -> bool:
    """Whether `select` takes this matrix, and is less work than sorting it."""
    if rows.device.kind == "cpu" and (ranks_on_device or rows.dtype.kind not in "biuf"):
        return False
    return rows.dtype.kind != "c" and rows.size > 0 and rows.shape[1] >= _LEAST_LENGTH and not has_gradient(rows)


def select(rows: Strided, rank: int | Strided) -> Strided:
    """Three columns: each row's element of this rank, the next or else the same again, and the last.

    `rank` must be in range. On a GPU it may be an int64 array with an element for each row.
    """
    device, (count, length) = rows.device, rows.shape
    out = blank((count, 3), rows.dtype, device=device)
    if device.kind == "cpu":
        call_on_views("select", host_sort.select, asarray(rows, order="C"), Written(out), rank, compute_units(device))
        return out
    ranks = (None, rank) if isinstance(rank, int) else (asarray(rank, order="C"), 0)
    selection = (asarray(rows, order="C"), Written(out), length, *ranks)
    for items in _ITEMS:
        if length <= items * _THREADS and items * rows.itemsize <= _MOST_BYTES_OF_THREAD:
            entry = kernel(device, select_source(rows.dtype, items), "select_in_short_rows")
            launch_blocks(entry, count, _THREADS, *selection)
            return out
    text = select_source(rows.dtype, None)
    share = parts_of(rows.size, compute_units(device) * _SHARES_PER_UNIT * _LEAST_SHARE) * _LEAST_SHARE
    share = min(share, _MOST_SHARE)
    shares = parts_of(length, share)
    searches = Written(zeros((count, _SEARCH_WORDS), "L", device=device))
    count_matches, choose_digit = kernels(device, text, "count_matches", "choose_digit")
    for shift in reversed(range(0, 8 * rows.itemsize, _BIN_BITS)):
        arguments = (*selection, searches, shift, shares, share)
        launch_blocks(count_matches, count * shares, _THREADS, *arguments)
        launch_blocks(choose_digit, count, _THREADS, *arguments)
    return out
