"""Maximum, average and adaptive pooling, with PyTorch's arguments."""

import math
import operator
from collections.abc import Sequence
from typing import Any

from rocarray._core.dnn.layout import has_channels_last
from rocarray._core.dnn.pooling import Windows, pool, pool_gradient
from rocarray._core.vendor.dnn.problems import Steps
from rocarray.nn._autograd import Function
from rocarray.nn._functional.images import Sizes, is_batched, lifted, lowered, on_one_device, per_axis


class _Pool(Function):
    @staticmethod
    def forward(ctx: Any, input: Any, rank: int, windows: Windows, with_indices: bool) -> Any:
        x = lifted(input, rank)
        if rank == 1:
            steps = windows.steps
            windows = windows._replace(
                outputs=(1, *windows.outputs),
                window=windows.window and (1, *windows.window),
                steps=steps and Steps((1, *steps.stride), (0, *steps.padding), (1, *steps.dilation)),
            )
        y, saved = pool(x, windows, ctx.needs_input_grad[0], with_indices)
        ctx.rank, ctx.batched, ctx.pooling = rank, input.ndim == rank + 2, (x.shape, has_channels_last(x), windows)
        if ctx.needs_input_grad[0]:
            ctx.save_for_backward(*saved)
        y = lowered(y, rank, ctx.batched)
        if not with_indices:
            return y
        indices = lowered(saved[0], rank, ctx.batched).astype("l")
        ctx.mark_non_differentiable(indices)
        return y, indices

    @staticmethod
    def backward(ctx: Any, gradient: Any, *of_indices: Any) -> tuple[Any, ...]:
        shape, channels_last, windows = ctx.pooling
        dx = pool_gradient(shape, channels_last, windows, ctx.saved_tensors, lifted(gradient, ctx.rank))
        return lowered(dx, ctx.rank, ctx.batched), None, None, None


def _input(name: str, input: Any, rank: int) -> Any:
    (input,) = on_one_device(name, input=input)
    is_batched(name, input, rank)
    return input


def _windows(
    name: str, image: tuple[int, ...], size: Any, stride: Any, padding: Any, dilation: Any, ceil_mode: bool
) -> Windows:
    """Return the windows of a maximum."""
    rank = len(image)
    size = per_axis(name, "kernel_size", size, rank, 1)
    absent = stride is None or (isinstance(stride, tuple | list) and not stride)
    stride = size if absent else per_axis(name, "stride", stride, rank, 1)
    steps = Steps(stride, per_axis(name, "padding", padding, rank, 0), per_axis(name, "dilation", dilation, rank, 1))
    outputs = []
    for extent, width, step, margin, gap in zip(image, size, *steps, strict=True):
        if 2 * margin > width:
            raise ValueError(f"{name}: the padding {steps.padding} must be at most half of the kernel_size {size}")
        room = extent + 2 * margin - (width - 1) * gap - 1
        count = (-(-room // step) if ceil_mode else room // step) + 1
        if ceil_mode and (count - 1) * step >= extent + margin:  # that window would start in the padding
            count -= 1
        if count < 1:
            raise ValueError(
                f"{name}: no window of {size} fits in an image of {image} with a padding of {steps.padding}"
            )
        outputs.append(count)
    return Windows(True, tuple(outputs), size, steps)


def _maximum(
    rank: int, input: Any, size: Any, stride: Any, padding: Any, dilation: Any, ceil_mode: bool, with_indices: bool
) -> Any:
    name = f"max_pool{rank}d"
    input = _input(name, input, rank)
    windows = _windows(name, input.shape[-rank:], size, stride, padding, dilation, ceil_mode)
    return _Pool.apply(input, rank, windows, bool(with_indices))


def _average(
    rank: int, input: Any, size: Any, stride: Any, padding: Any, ceil_mode: bool, counts_padding: bool, divisor: Any
) -> Any:
    name = f"avg_pool{rank}d"
    input = _input(name, input, rank)
    if divisor is not None and (divisor := operator.index(divisor)) == 0:
        raise ValueError(f"{name}: divisor_override must not be 0")
    windows = _windows(name, input.shape[-rank:], size, stride, padding, 1, ceil_mode)
    windows = windows._replace(maximum=False, counts_padding=bool(counts_padding), divisor=divisor)
    return _Pool.apply(input, rank, windows, False)


def _adaptive(rank: int, input: Any, size: Any, maximum: bool, with_indices: bool = False) -> Any:
    name = f"adaptive_{'max' if maximum else 'avg'}_pool{rank}d"
    input = _input(name, input, rank)
    if isinstance(size, tuple | list) and len(size) == rank:
        size = [own if wanted is None else wanted for own, wanted in zip(input.shape[-rank:], size, strict=True)]
    outputs = per_axis(name, "output_size", size, rank, 0)
    if not maximum and math.prod(outputs) == 1:  # a reduction shares each image among many threads
        return input.mean(tuple(range(-rank, 0)), keepdims=True)
    return _Pool.apply(input, rank, Windows(maximum, outputs), bool(with_indices))


def max_pool1d(
    input: Any,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    dilation: Sizes = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Any:
    """Take the maximum of each window of ([batch,] channels, length), and perhaps its flat index."""
    return _maximum(1, input, kernel_size, stride, padding, dilation, ceil_mode, return_indices)


def max_pool2d(
    input: Any,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    dilation: Sizes = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Any:
    """Take the maximum of each window of ([batch,] channels, height, width), and perhaps its flat index."""
    return _maximum(2, input, kernel_size, stride, padding, dilation, ceil_mode, return_indices)


def max_pool3d(
    input: Any,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    dilation: Sizes = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Any:
    """Take the maximum of each window of ([batch,] channels, depth, height, width), and perhaps its flat index."""
    return _maximum(3, input, kernel_size, stride, padding, dilation, ceil_mode, return_indices)


def avg_pool1d(
    input: Any,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
) -> Any:
    """Take the mean of each window of ([batch,] channels, length)."""
    return _average(1, input, kernel_size, stride, padding, ceil_mode, count_include_pad, None)


def avg_pool2d(
    input: Any,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Any:
    """Take the mean of each window of ([batch,] channels, height, width)."""
    return _average(2, input, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override)


def avg_pool3d(
    input: Any,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Any:
    """Take the mean of each window of ([batch,] channels, depth, height, width)."""
    return _average(3, input, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override)


def adaptive_max_pool1d(input: Any, output_size: int | Sequence[int | None], return_indices: bool = False) -> Any:
    """Take the maxima of windows that divide the length evenly. A size of None is the input's."""
    return _adaptive(1, input, output_size, True, return_indices)


def adaptive_max_pool2d(input: Any, output_size: int | Sequence[int | None], return_indices: bool = False) -> Any:
    """Take the maxima of windows that divide the image evenly. A size of None is the input's."""
    return _adaptive(2, input, output_size, True, return_indices)


def adaptive_max_pool3d(input: Any, output_size: int | Sequence[int | None], return_indices: bool = False) -> Any:
    """Take the maxima of windows that divide the image evenly. A size of None is the input's."""
    return _adaptive(3, input, output_size, True, return_indices)


def adaptive_avg_pool1d(input: Any, output_size: int | Sequence[int | None]) -> Any:
    """Take the means of windows that divide the length evenly. A size of None is the input's."""
    return _adaptive(1, input, output_size, False)


def adaptive_avg_pool2d(input: Any, output_size: int | Sequence[int | None]) -> Any:
    """Take the means of windows that divide the image evenly. A size of None is the input's."""
    return _adaptive(2, input, output_size, False)


def adaptive_avg_pool3d(input: Any, output_size: int | Sequence[int | None]) -> Any:
    """Take the means of windows that divide the image evenly. A size of None is the input's."""
    return _adaptive(3, input, output_size, False)
