"""A binary ufunc carried along an axis: every running result, or one result for each of some slices."""

import functools
import math
from typing import NamedTuple

from rocarray._core.codegen import scalar
from rocarray._core.codegen.body import memory_type
from rocarray._core.codegen.folds import REORDERABLE
from rocarray._core.codegen.ops import OPS
from rocarray._core.codegen.types import C_TYPES, COMPLEX, FLOATS, computed
from rocarray._core.construction import asarray, blank, blank_like
from rocarray._core.dtypes import type_char
from rocarray._core.primitives.blocks import launch_blocks, parts_of
from rocarray._core.primitives.kernel import Kernel, Written, compute_units, kernel, kernels, wave_size
from rocarray._core.primitives.places import with_plain_bools
from rocarray._core.runtime.device import Device
from rocarray._core.strided import Strided

_HOST_BAND = 512  # as in scan.h
_HOST_CHUNK = 1 << 16  # elements; fixed, so that results do not depend on the number of threads
_HOST_ENOUGH_PIECES = 4
_THREADS_PER_UNIT = 2048
_BLOCKS_PER_UNIT = 16
_SHORT_LINE = 64  # one thread scans a line this short
_WAVE_LINE = 2048  # and one wave a line this short
_WIDE = 16  # this many neighbouring lines are enough for a thread each to read them efficiently
_LONG_SEGMENTS = 4096  # on a longer line, a GPU thread skips through the totals of chunks


def _state(name: str, char: str) -> str:
    """The type of the running value. Where the order is free it is as wide as in a reduction."""
    if name not in REORDERABLE:
        return char
    return {"f": "d", "F": "D"}.get(char, computed(char)) if name == "add" else computed(char)


@functools.cache
def source(header: str, name: str, stored: str, char: str) -> str:
    """The text of the kernels in `header`, for the loop of a ufunc in the type `char` and an input of type `stored`."""
    state = _state(name, char)
    second = "l" if name == "ldexp" else state
    loop = OPS[name].loop(state + second, state)
    combine = f"RA_INLINE void combine(State a, State b, State& c) {{ ufunc(a, cast<{C_TYPES[second]}>(b), c); }}\n"
    includes = "".join(f'#include "{needed}"\n' for needed in scalar.headers([loop], stored))
    types = f"using Input = {C_TYPES[stored]};\nusing Stored = {memory_type(stored)};\n"
    types += f"using Element = {C_TYPES[char]};\nusing State = {C_TYPES[state]};\n"
    return f'{includes}{types}{scalar.loop_function(loop, "ufunc")}{combine}#include "{header}"\n'


class _Lines(NamedTuple):
    """A dense array's shape, as seen from one axis."""

    outer: int
    length: int
    inner: int


def _lines(array: Strided, axis: int) -> _Lines:
    return _Lines(math.prod(array.shape[:axis]), array.shape[axis], math.prod(array.shape[axis + 1 :]))


class _Method(NamedTuple):
    """The kernels of one header, which has the same figures."""

    header: str
    band: int  # the neighbouring lines in a piece
    threads: int = 0  # in the block that takes a piece; 0 if one thread does
    tile: int = 1  # a chunk is best a multiple of this


_BY_THREADS = _Method("scan_threads.h", 1)
_BY_BLOCKS = _Method("scan_blocks.h", 1, 256, 4096)
_BY_COLUMNS = _Method("scan_columns.h", 32, 512, 256)


def _plan(device: Device, lines: _Lines, in_order: bool) -> tuple[_Method, int]:
    """The kernels to use, and how much of a line one thread or block takes so that the device is full."""
    (outer, length, inner), units = lines, compute_units(device)
    if device.kind == "cpu":
        band = min(inner, _HOST_BAND)
        whole = in_order or outer * parts_of(inner, band) >= _HOST_ENOUGH_PIECES
        return _BY_THREADS._replace(band=band), length if whole else _HOST_CHUNK // band
    if in_order or length <= _SHORT_LINE or (inner >= _WIDE and outer * inner >= units * _THREADS_PER_UNIT):
        return _BY_THREADS, length
    method = _BY_BLOCKS if inner < _WIDE else _BY_COLUMNS
    pieces = outer * parts_of(inner, method.band)
    if pieces * method.threads >= units * _THREADS_PER_UNIT // 4:  # chunks would cost a second read
        return method, length
    return method, method.tile * parts_of(length, method.tile * (units * _BLOCKS_PER_UNIT // pieces))


def _scan_dense(name: str, array: Strided, lines: _Lines, char: str, out: Strided) -> None:
    device, (outer, length, inner) = array.device, lines
    # A product of floats taken in chunks can overflow in one, though it is small in the end. The CPU need not risk it.
    in_order = name not in REORDERABLE or (device.kind == "cpu" and name == "multiply" and char in FLOATS + COMPLEX)
    method, chunk_length = _plan(device, lines, in_order)
    chunks = parts_of(length, chunk_length)
    text = source(method.header, name, type_char(array.dtype), char)
    by_waves = method is _BY_BLOCKS and length <= _WAVE_LINE

    def run(entry: Kernel, arrays: tuple[Strided | Written | None, ...], length: int, chunk_length: int) -> None:
        chunks = parts_of(length, chunk_length)
        pieces = outer * chunks * parts_of(inner, method.band)
        arguments = (*arrays, length, inner, chunks, chunk_length)
        if method.threads:
            blocks = parts_of(pieces * wave_size(device), method.threads) if by_waves else pieces
            launch_blocks(entry, blocks, method.threads, pieces, *arguments)
        else:
            entry.for_each(pieces, *arguments, cost=2 * method.band * min(length, chunk_length))

    if chunks > 1:
        total_chunks, scan_totals, last = kernels(device, text, "total_chunks", "scan_totals", "scan_elements")
        totals = blank((outer, chunks, inner), _state(name, char), device=device)
        run(total_chunks, (array, None, Written(totals)), length, chunk_length)
        run(scan_totals, (totals, Written(totals), None), chunks, chunks)
    else:
        totals, (last,) = None, kernels(device, text, "scan_by_waves" if by_waves else "scan_elements")
    run(last, (array, Written(out), totals), length, chunk_length)


def scan(name: str, array: Strided, axis: int, char: str) -> Strided:
    """The running results of a ufunc's loop in the type `char`, along an axis that is not negative.

    The result is a new array whose axes lie in memory as those of `array` do.
    """
    out = blank_like(array, char, "K", None, array.device)
    if out.size:
        order = sorted(range(out.ndim), key=lambda each: -out.strides[each])
        dense = asarray(array.transpose(order), order="C")
        _scan_dense(name, dense, _lines(dense, order.index(axis)), char, out)
    return out


def fold_segments(
    name: str,
    array: Strided,
    axis: int,
    char: str,
    starts: Strided | None = None,
    initial: Strided | None = None,
    mask: Strided | None = None,
) -> Strided:
    """Fold, from left to right, the slices along an axis that `ufunc.reduceat` reads from the int64 `starts`.

    The starts must be in range. Without them the whole axis is one slice, which may begin with `initial`, of the type
    `char`; that allows an empty axis, and a `mask` of the array's shape. The result is in C order and keeps the axis.
    """
    device, count = array.device, 1 if starts is None else starts.size
    out = blank((*array.shape[:axis], count, *array.shape[axis + 1 :]), char, device=device)
    if not out.size:
        return out
    outer, length, inner = _lines(array, axis)
    text = source("segments.h", name, type_char(array.dtype), char)
    array = asarray(array, order="C")
    starts, mask = (None if each is None else asarray(each, order="C") for each in (starts, mask))
    initial = None if initial is None else with_plain_bools(initial)
    totals, chunks, chunk_length = None, 1, length
    if device.kind != "cpu" and name in REORDERABLE and mask is None and length > _LONG_SEGMENTS:
        chunk_length = math.isqrt(length)
        chunks = parts_of(length, chunk_length)
        totals = blank((outer, chunks, inner), _state(name, char), device=device)
        layout = (length, inner, chunks, chunk_length)
        kernel(device, text, "total_chunks").for_each(totals.size, array, None, Written(totals), *layout)
    arguments = (array, Written(out), starts, initial, mask, totals, length, inner, count, chunks, chunk_length)
    band = min(inner, _HOST_BAND) if device.kind == "cpu" else 1
    pieces = outer * count * parts_of(inner, band)
    kernel(device, text, "fold_segments").for_each(pieces, *arguments, cost=16 + 2 * band * length // count)
    return out
