"""Finds the objects in an image."""

import functools
import operator
from typing import Any

import numpy
from numpy.typing import ArrayLike

from rocarray._core.construction import zeros
from rocarray._core.primitives.blocks import constants
from rocarray._core.primitives.kernel import Written, kernel
from rocarray._routines.arguments import on_host
from rocarray.scipy.ndimage._arguments import Output, dense, is_array, real_image, type_name
from rocarray.scipy.ndimage._binary import neighbourhood, truth
from rocarray.scipy.ndimage._components import components, label_type

_LEAST_AXES = 3  # so images of up to three axes share their kernel


def _most_labels(dtype: numpy.dtype) -> int:
    if dtype.kind in "fc":
        return 2 ** (numpy.finfo(dtype).nmant + 1)
    return 1 if dtype.kind == "b" else numpy.iinfo(dtype).max


def label(input: ArrayLike, structure: ArrayLike | None = None, output: Any = None) -> Any:
    """Return the connected objects, numbered from 1 in the order of their first elements, and how many there are.

    Given an output array, return only the count. Reading the count waits for the device.
    """
    mask = truth(real_image(input))
    links = neighbourhood(mask.ndim, 1) if structure is None else numpy.asarray(on_host(structure), bool)
    if links.ndim != mask.ndim:
        raise RuntimeError(f"the structure has {links.ndim} axes, and the image {mask.ndim}")
    if set(links.shape) - {3}:
        raise ValueError(f"the structure needs sides of 3, but has the shape {links.shape}")
    if is_array(output) and output.shape != mask.shape:
        raise ValueError(f"the output has the shape {output.shape}, and the image {mask.shape}")
    result = Output(label_type(mask.size) if output is None else output, mask)
    if not mask.ndim or not mask.size:
        labels, total = mask.astype(result.dtype), mask.sum()
    elif numpy.array_equal(links, numpy.flip(links)):
        labels, total = components(mask, links)
    else:
        raise AssertionError("the structure must equal its mirror image")  # the type that SciPy raises
    if (count := int(total)) > _most_labels(result.dtype):
        raise RuntimeError(f"an output of {result.dtype} cannot number {count} objects")
    labels = result.deliver(labels)
    return count if is_array(output) else (labels, count)


@functools.cache
def boxes_source(label: str, leading: int) -> str:
    """The kernel `find_boxes`, for this C++ type of label."""
    return f'using Label = {label};\n{constants(LEADING=leading)}#include "image_boxes.h"\n'


def find_objects(input: ArrayLike, max_label: int = 0) -> list[tuple[slice, ...] | None]:
    """Return the slices of the least box around each label from 1 up, or None for one that is absent."""
    labels = dense(real_image(input))
    count = max(operator.index(labels.max().item() if max_label < 1 else max_label), 0)
    if labels.dtype.kind == "f":
        labels = labels.astype(numpy.int64)
    added = max(_LEAST_AXES - labels.ndim, 0)
    *leading, length = (1,) * added + labels.shape
    bounds = zeros((count, len(leading) + 1, 2), numpy.int64, device=labels.device)
    if count and labels.size:
        entry = kernel(labels.device, boxes_source(type_name(labels.dtype), len(leading)), "find_boxes")
        entry.for_each(labels.size, labels, Written(bounds), count, length, *leading)
    return [
        tuple(slice(~start, stop) for start, stop in box[added:]) if box[-1][1] else None for box in bounds.tolist()
    ]
