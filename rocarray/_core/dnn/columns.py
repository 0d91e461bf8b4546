"""Convolutions as matrix products, on any device: the CPU's way, and a GPU's where its library has none.

Each window of the input is copied into a column, so that each group is one product on the device's BLAS.
"""

import math
from collections.abc import Iterator

from rocarray._core.codegen.types import C_TYPES, computed
from rocarray._core.construction import blank
from rocarray._core.dnn.layout import Array, padded
from rocarray._core.primitives.blocks import parts_of
from rocarray._core.primitives.kernel import Written, kernel
from rocarray._core.vendor.dnn.problems import Steps, Unknown
from rocarray._core.views import restride

HOST_BYTES = 1 << 23  # of columns at a time, unless one sample has more: the cache should still hold them
GPU_BYTES = 1 << 28
_HOST_RUN = 1024  # elements of a row that are summed side by side; a GPU has a thread for each


def source(char: str, run: int) -> str:
    """The text of the kernel that sums columns into images."""
    return f'using Element = {C_TYPES[char]};\nconstexpr int RUN = {run};\n#include "columns.h"\n'


def _parts(x: Array, w: Array, y: Array) -> Iterator[slice]:
    nbytes = x.shape[1] * math.prod(w.shape[2:]) * math.prod(y.shape[2:]) * max(x.itemsize, 4)
    size = max((HOST_BYTES if x.device.kind == "cpu" else GPU_BYTES) // nbytes, 1)
    return (slice(start, start + size) for start in range(0, len(x), size))


def _columns_of(x: Array, taps: tuple[int, ...], outputs: tuple[int, ...], steps: Steps) -> Array:
    """Return (channels, *taps, batch, *outputs)."""
    x = padded(x, steps.padding, steps.padding)
    sample_step, channel_step, *pixel_steps = x.strides

    def scaled(factors: tuple[int, ...], extents: tuple[int, ...]) -> list[int]:
        axes = zip(pixel_steps, factors, extents, strict=True)
        return [step * factor if extent > 1 else 0 for step, factor, extent in axes]

    strides = (channel_step, *scaled(steps.dilation, taps), sample_step, *scaled(steps.stride, outputs))
    windows: Array = restride(x, (x.shape[1], *taps, len(x), *outputs), strides)
    return windows.astype(computed(x.dtype.char), order="C")


def _sum_columns(columns: Array, x: Array, taps: tuple[int, ...], outputs: tuple[int, ...], steps: Steps) -> None:
    """Fill `x` with the sums of what `_columns_of` would have copied from each element."""
    direct = x.flags.c_contiguous and x.dtype == columns.dtype
    images = x if direct else blank(x.shape, columns.dtype, "C", x.device)
    axes = [(1, 1, 1, 1, 0, 1)] * (5 - x.ndim) + list(zip(x.shape[2:], outputs, taps, *steps, strict=True))
    run, width = _HOST_RUN if x.device.kind == "cpu" else 1, x.shape[-1]
    arguments = (columns, Written(images), *x.shape[:2], *(number for axis in axes for number in axis))
    entry = kernel(x.device, source(columns.dtype.char, run), "sum_columns")
    entry.for_each(x.size // width * parts_of(width, run), *arguments, cost=min(run, width) * math.prod(taps))
    if not direct:
        x[...] = images


def solve(unknown: Unknown, x: Array, w: Array, y: Array, steps: Steps, groups: int) -> None:
    """Fill the unknown one of three arrays, none of them empty. Halves are computed in float32."""
    char, taps, outputs = computed(x.dtype.char), w.shape[2:], y.shape[2:]
    filters, depth = len(w) // groups, w.size // len(w)

    def columns(part: slice) -> Array:
        return _columns_of(x[part], taps, outputs, steps).reshape(groups, depth, -1)

    def rows(part: slice) -> Array:
        return y[part].swapaxes(0, 1).astype(char, order="C", copy=False).reshape(groups, filters, -1)

    if unknown == Unknown.WEIGHT:
        total: Array = sum(rows(part) @ columns(part).swapaxes(1, 2) for part in _parts(x, w, y))
        w[...] = total.reshape(w.shape)
        return
    matrices = w.astype(char, order="C", copy=False).reshape(groups, filters, depth)
    for part in _parts(x, w, y):
        if unknown == Unknown.OUTPUT:
            y[part] = (matrices @ columns(part)).reshape(len(w), -1, *outputs).swapaxes(0, 1)
        else:
            terms = (matrices.swapaxes(1, 2) @ rows(part)).astype(char, order="C", copy=False)
            _sum_columns(terms, x[part], taps, outputs, steps)
