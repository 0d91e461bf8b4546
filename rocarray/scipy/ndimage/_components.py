"""Numbers the connected components of a mask, with the kernels of image_labels.h."""

import functools

import numpy

from rocarray._core.construction import asarray, blank
from rocarray._core.ndarray import ndarray
from rocarray._core.primitives.blocks import constants, parts_of
from rocarray._core.primitives.kernel import Written, kernel
from rocarray.scipy.ndimage._arguments import dense

_LEAST_AXES = 3  # so images of up to three axes share their kernels
_GPU_RUN, _HOST_RUN = 8, 512
_MOST_NARROW = 2**31 - 3  # elements with labels of 32 bits, as in SciPy


@functools.cache
def source(index: str, leading: int, run: int) -> str:
    """The kernels for this C++ type of index."""
    return f'using Index = {index};\n{constants(LEADING=leading, RUN=run)}#include "image_labels.h"\n'


def label_type(size: int) -> numpy.dtype:
    """Return the type that can number the components of this many elements."""
    return numpy.dtype(numpy.int32 if size <= _MOST_NARROW else numpy.int64)


def components(mask: ndarray, structure: numpy.ndarray) -> tuple[ndarray, ndarray]:
    """Return the labels of a mask that is not empty, and their count. The structure is symmetric, with sides of 3."""
    device, dtype = mask.device, label_type(mask.size)
    added = max(_LEAST_AXES - mask.ndim, 0)
    *leading, length = (1,) * added + mask.shape
    steps = numpy.pad(numpy.argwhere(structure) - 1, ((0, 0), (added, 0)))[: numpy.count_nonzero(structure) // 2]
    in_row = ~steps[:, :-1].any(axis=1)
    neighbours = asarray(steps[~in_row], numpy.int64, "C", device=device)
    run = _HOST_RUN if device.kind == "cpu" else _GPU_RUN
    runs = parts_of(length, run)
    calls, text = mask.size // length * runs, source(f"u{8 * dtype.itemsize}", len(leading), run)
    labels, parents, totals = (blank(shape, dtype, "C", device) for shape in (mask.shape, mask.size, calls))
    bytes_, geometry = dense(mask), (len(neighbours), int(in_row.any()), length, runs, *leading)

    def launch(entry: str, count: int) -> None:
        arrays = bytes_, Written(parents), Written(totals), Written(labels), neighbours if len(neighbours) else None
        kernel(device, text, entry).for_each(count, *arrays, *geometry, cost=4 * mask.size // count)

    for entry in ("link_rows", "link_across", "count_roots"):
        launch(entry, calls)
    totals = totals.cumsum(dtype=dtype)
    launch("number_roots", calls)
    launch("spread_labels", mask.size)
    return labels, totals[-1]
