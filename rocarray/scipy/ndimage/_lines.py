"""Runs filters along one axis at a time, with the kernels of image_lines.h."""

import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy

from rocarray._core.construction import asarray, blank
from rocarray._core.ndarray import ndarray
from rocarray._core.primitives.blocks import constants, launch_blocks, parts_of
from rocarray._core.primitives.kernel import Written, compute_units, kernel
from rocarray._core.ufuncs.ufunc import where
from rocarray._routines.manipulation.joining import concatenate
from rocarray.scipy.ndimage._arguments import Edge, Output, arithmetic_type, dense, type_name

WEIGHTED, MEAN, LEAST, GREATEST = "Weighted", "Folded<Sum>", "Folded<Least>", "Folded<Greatest>"

_THREAD_BITS = 8
_GPU_RUN = 9
_TILE = 4096  # elements of shared memory
_MOST_COLUMN_BITS = 5
_HOST_RUN = 32
_HOST_TILE = 16384
_HOST_COLUMNS = 256
_HOST_TASKS_PER_THREAD = 4
_HOST_TASK_COST = 1 << 18  # the least elements times taps that are worth waking a thread for
_MOST_WIDTH = 1 << 30  # kernels count taps in 32 bits


class Pass(NamedTuple):
    """One filter along one axis."""

    filter: str
    axis: int
    width: int
    before: int
    edge: Edge
    weights: Any = None  # on the host or on the device


class _Tiling(NamedTuple):
    """As in image_lines_gpu.h."""

    column_bits: int
    part_bits: int
    column_groups: int
    pieces: int


@functools.cache
def source(filter: str, source: str, real: str, result: str, layout: str) -> str:
    """The kernel `filter_lines`, for these C++ types. The layout is "host", "tiled" or "direct"."""
    types = f"using In = {source};\nusing Real = {real};\nusing Out = {result};\n"
    sizes = constants(RUN=_HOST_RUN if layout == "host" else _GPU_RUN, THREADS=1 << _THREAD_BITS)
    return (
        f"{types}{sizes}#define TILE {_TILE * (layout == 'tiled')}\n"
        f'#include "image_lines.h"\nusing Filter = {filter};\n'
        f'#include "image_lines_{"host" if layout == "host" else "gpu"}.h"\n'
    )


@functools.lru_cache(maxsize=256)
def _tiling(outer: int, length: int, inner: int, width: int) -> tuple[int, _Tiling] | None:
    """The blocks and their shape: as many columns as fit in shared memory, and then the least idle threads."""
    for column_bits in range(min((inner - 1).bit_length(), _MOST_COLUMN_BITS), -1, -1):
        options = []
        for part_bits in range(_THREAD_BITS - column_bits, -1, -1):
            span, across = _GPU_RUN << part_bits, 1 << (_THREAD_BITS - part_bits)
            held = across * (span + width - 1)
            if held <= _TILE:
                tiling = _Tiling(column_bits, part_bits, parts_of(inner, 1 << column_bits), parts_of(length, span))
                blocks = parts_of(outer, across >> column_bits) * tiling.column_groups * tiling.pieces
                options.append((blocks * held, blocks, tiling))
        if options:
            return min(options)[1:]
    return None


def _taps(weights: Any, real: numpy.dtype, like: ndarray) -> ndarray:
    """The weights on the device, followed in float64 by their symmetry."""
    if real == numpy.float32:
        return asarray(weights, real, "C", device=like.device)
    weights = weights.astype(real, copy=False)
    half, epsilon = len(weights) // 2, numpy.finfo(real).eps
    left, right, odd = weights[:half], weights[::-1][:half], len(weights) % 2
    with numpy.errstate(invalid="ignore"):
        symmetric, antisymmetric = (abs(left - right) <= epsilon).all(), (abs(left + right) <= epsilon).all()
    if isinstance(weights, numpy.ndarray):
        return asarray(numpy.append(weights, odd * (1 if symmetric else -int(antisymmetric))), device=like.device)
    return concatenate([weights, (odd * where(symmetric, 1.0, where(antisymmetric, -1.0, 0.0)))[None]])


def _working_type(step: Pass, source: numpy.dtype, result: numpy.dtype, fill: float) -> numpy.dtype:
    if step.filter in (LEAST, GREATEST) and numpy.can_cast(source, "f") and fill.is_integer() and abs(fill) < 1 << 24:
        return numpy.dtype("f")  # which holds every value exactly
    return arithmetic_type(source, result)


def _run(step: Pass, array: ndarray, out: ndarray, cval: float) -> None:
    shape, device, width = array.shape, array.device, step.width
    outer, length, inner = math.prod(shape[: step.axis]), shape[step.axis], math.prod(shape[step.axis + 1 :])
    fill = cval if step.edge == Edge.FILLED else 0.0
    real = _working_type(step, array.dtype, out.dtype, fill)
    types = step.filter, type_name(array.dtype), type_name(real), type_name(out.dtype)
    if width > _MOST_WIDTH:
        raise ValueError(f"a filter of {width} elements is too wide: the limit is {_MOST_WIDTH}")
    if not out.size:
        return
    taps = None if step.weights is None else _taps(step.weights, real, array)
    lines = array, Written(out), taps, outer, length, inner, width, step.before, step.edge, fill
    if device.kind == "cpu":
        columns = min(inner, max(_HOST_RUN, min(_HOST_COLUMNS, _HOST_TILE // width)))
        span = min(length, max(_HOST_TILE // columns, width))
        tiles = outer * parts_of(length, span) * parts_of(inner, columns)
        tasks = min(tiles, compute_units(device) * _HOST_TASKS_PER_THREAD, 1 + out.size * width // _HOST_TASK_COST)
        room = (span + width - 1) * columns + _HOST_RUN
        scratch = Written(blank(2 * tasks * room, real, None, device))
        entry = kernel(device, source(*types, "host"), "filter_lines")
        entry.launch(tasks, 1, *lines, scratch, room, span, columns, parts_of(tiles, tasks))
    elif tiled := _tiling(outer, length, inner, width):
        entry = kernel(device, source(*types, "tiled"), "filter_lines")
        launch_blocks(entry, tiled[0], 1 << _THREAD_BITS, *lines, *tiled[1])
    else:
        entry = kernel(device, source(*types, "direct"), "filter_lines")
        entry.for_each(outer * parts_of(length, _GPU_RUN) * inner, *lines)


def filter_lines(passes: Sequence[Pass], array: ndarray, output: Output, cval: float) -> ndarray:
    """Apply the passes in turn to a real array. As in SciPy, each result is stored in the output's type."""
    if not passes:
        return array.astype(output.dtype, order="C")
    between = numpy.uint8 if output.dtype == bool else output.dtype  # SciPy keeps a bool's whole byte
    for number, step in enumerate(passes, 1):
        array = dense(array)
        read = [array, step.weights] if isinstance(step.weights, ndarray) else [array]
        out = output.room(*read) if number == len(passes) else blank(array.shape, between, "C", array.device)
        _run(step, array, out, float(cval))
        array = out
    return array
