"""The two dense layouts of a batch of images. The shape is (batch, channels, *image) in both."""

from typing import Any, TypeAlias

from rocarray._core.construction import blank
from rocarray._core.primitives.kernel import starts_aligned
from rocarray._core.runtime.device import Device
from rocarray._core.vendor.dnn.problems import ALIGNMENT

Array: TypeAlias = Any  # a plain `ndarray`, whose class is in a layer above


def has_channels_last(array: Array) -> bool:
    """Whether the channels of a pixel lie closer together than the pixels of a row, in an array not in C order."""
    if array.flags.c_contiguous:
        return False
    steps = [abs(step) for step, extent in zip(array.strides[2:], array.shape[2:], strict=True) if extent > 1]
    return array.shape[1] > 1 and bool(steps) and 0 < array.strides[1] < min(steps)


def new_images(shape: tuple[int, ...], dtype: Any, device: Device, channels_last: bool) -> Array:
    """Return a dense array that is yet to be filled."""
    if not channels_last:
        return blank(shape, dtype, "C", device)
    last = len(shape) - 1
    return blank((shape[0], *shape[2:], shape[1]), dtype, "C", device).transpose(0, last, *range(1, last))


def dense(array: Array, channels_last: bool) -> Array:
    """Return the array, or a copy of it, in this layout and aligned."""
    in_memory_order = array.transpose(0, *range(2, array.ndim), 1) if channels_last else array
    if in_memory_order.flags.c_contiguous and starts_aligned(array, ALIGNMENT):
        return array
    copy = new_images(array.shape, array.dtype, array.device, channels_last)
    copy[...] = array
    return copy


def padded(array: Array, before: tuple[int, ...], after: tuple[int, ...]) -> Array:
    """Return the array, or a copy with zeros around each image."""
    if not any(before) and not any(after):
        return array
    image = array.shape[2:]
    shape = (*array.shape[:2], *map(sum, zip(before, image, after, strict=True)))
    result = new_images(shape, array.dtype, array.device, has_channels_last(array))
    result[...] = 0
    result[..., *(slice(start, start + extent) for start, extent in zip(before, image, strict=True))] = array
    return result
