"""Convolutions and transposed convolutions, with PyTorch's arguments."""

from typing import Any, NamedTuple

from rocarray._core.dnn import convolution
from rocarray._core.dnn.layout import dense, has_channels_last, padded
from rocarray._core.vendor.dnn.problems import Extents, Steps
from rocarray.nn._autograd import Function, autocast_narrow
from rocarray.nn._functional.images import Sizes, is_batched, lifted, lowered, on_one_device, per_axis


class _Form(NamedTuple):
    """A checked call. An image of one axis has been given a second."""

    rank: int
    steps: Steps
    groups: int
    surplus: Extents  # zeros that follow the input's images: the libraries pad both ends alike
    transposed_image: Extents | None  # the result's, if the convolution is transposed


class _Convolve(Function):
    """A transposed convolution is the gradient of a plain one, so each is the other's backward pass."""

    @staticmethod
    def forward(ctx: Any, input: Any, weight: Any, bias: Any, form: _Form) -> Any:
        rank, steps, groups, surplus, image = form
        x, w = lifted(input, rank), lifted(weight, rank)
        last = rank > 1 and (has_channels_last(x) or has_channels_last(w))
        ctx.form, ctx.shapes, ctx.batched, ctx.last = form, (x.shape, w.shape), input.ndim == rank + 2, last
        ctx.save_for_backward(input if ctx.needs_input_grad[1] else None, weight if ctx.needs_input_grad[0] else None)
        x = padded(x, (0,) * len(surplus), surplus)
        if image is None:
            y = convolution.convolve(x, w, steps, groups, last)
        else:
            y = convolution.input_gradient((len(x), w.shape[1] * groups, *image), w, x, steps, groups, last)
        y = lowered(y, rank, ctx.batched)
        return y if bias is None else y + bias.reshape((len(bias),) + (1,) * rank)

    @staticmethod
    def backward(ctx: Any, gradient: Any) -> tuple[Any, ...]:
        rank, steps, groups, surplus, image = ctx.form
        (input, weight), (x_shape, w_shape) = ctx.saved_tensors, ctx.shapes
        how = (steps, groups, ctx.last)
        dy = dense(lifted(gradient, rank), ctx.last)
        dx = dw = None
        dbias = dy.sum((0, *range(2, dy.ndim))) if ctx.needs_input_grad[2] else None
        if input is not None:
            x = padded(lifted(input, rank), (0,) * len(surplus), surplus)
            x, dy_of_plain = (x, dy) if image is None else (dy, x)
            dw = lowered(convolution.weight_gradient(x, w_shape, dy_of_plain, *how), rank, True)
        if weight is not None:
            if image is None:
                shape = (*x_shape[:2], *map(sum, zip(x_shape[2:], surplus, strict=True)))
                dx = convolution.input_gradient(shape, lifted(weight, rank), dy, *how)
            else:
                dx = convolution.convolve(dy, lifted(weight, rank), *how)
            dx = lowered(dx[tuple(map(slice, x_shape))] if any(surplus) else dx, rank, ctx.batched)
        return dx, dw, dbias, None


def _operands(name: str, rank: int, input: Any, weight: Any, bias: Any, groups: Any, transposed: bool) -> list[Any]:
    """Return the three arrays, as autocast makes them, once their types and channels agree."""
    arrays = on_one_device(name, ("input", "weight"), input=input, weight=weight, bias=bias)
    input, weight, bias = arrays = [autocast_narrow(each) for each in arrays]
    is_batched(name, input, rank)
    if weight.ndim != rank + 2 or 0 in weight.shape[2:]:
        raise ValueError(f"{name}: the weight must have {rank + 2} axes and some taps, but its shape is {weight.shape}")
    for what, other in (("weight", weight), ("bias", bias)):
        if other is not None and other.dtype != input.dtype:
            raise TypeError(f"{name}: the input is {input.dtype}, but the {what} is {other.dtype}: convert one of them")
    if len(weight) % groups:
        raise ValueError(f"{name}: {groups} groups do not divide the first axis of a weight of shape {weight.shape}")
    taken, made = weight.shape[1] * groups, len(weight)
    if transposed:
        taken, made = made, taken
    if input.shape[-rank - 1] != taken:
        raise ValueError(
            f"{name}: with groups={groups}, a weight of shape {weight.shape} takes {taken} channels, "
            f"but an input of shape {input.shape} has {input.shape[-rank - 1]}"
        )
    if bias is not None and bias.shape != (made,):
        raise ValueError(f"{name}: the bias must have the shape {(made,)}, not {bias.shape}")
    return arrays


def _form(rank: int, steps: Steps, groups: int, surplus: Extents, image: Extents | None) -> _Form:
    if rank == 1:
        steps = Steps((1, *steps.stride), (0, *steps.padding), (1, *steps.dilation))
        surplus, image = (0, *surplus), image and (1, *image)
    return _Form(rank, steps, groups, surplus, image)


def _convolve(
    rank: int, input: Any, weight: Any, bias: Any, stride: Any, padding: Any, dilation: Any, groups: Any
) -> Any:
    name = f"conv{rank}d"
    (groups,) = per_axis(name, "groups", groups, 1, 1)
    input, weight, bias = _operands(name, rank, input, weight, bias, groups, False)
    stride, dilation = per_axis(name, "stride", stride, rank, 1), per_axis(name, "dilation", dilation, rank, 1)
    margins = [step * (taps - 1) for step, taps in zip(dilation, weight.shape[2:], strict=True)]
    surplus = (0,) * rank
    if not isinstance(padding, str):
        padding = per_axis(name, "padding", padding, rank, 0)
    elif padding == "valid":
        padding = surplus
    elif padding != "same":
        raise ValueError(f"{name}: padding must be 'valid', 'same' or integers, not {padding!r}")
    elif max(stride) > 1:
        raise ValueError(f"{name}: padding='same' needs a stride of 1, not {stride}")
    else:
        padding, surplus = tuple(margin // 2 for margin in margins), tuple(margin % 2 for margin in margins)
    image = [extent + 2 * each + more for extent, each, more in zip(input.shape[-rank:], padding, surplus, strict=True)]
    if any(margin >= extent for margin, extent in zip(margins, image, strict=True)):
        reach = tuple(margin + 1 for margin in margins)
        raise ValueError(f"{name}: the kernel covers {reach}, which is more than the padded input's {tuple(image)}")
    return _Convolve.apply(input, weight, bias, _form(rank, Steps(stride, padding, dilation), groups, surplus, None))


def _transpose(
    rank: int, input: Any, weight: Any, bias: Any, stride: Any, padding: Any, extra: Any, groups: Any, dilation: Any
) -> Any:
    name = f"conv_transpose{rank}d"
    (groups,) = per_axis(name, "groups", groups, 1, 1)
    input, weight, bias = _operands(name, rank, input, weight, bias, groups, True)
    stride, dilation = per_axis(name, "stride", stride, rank, 1), per_axis(name, "dilation", dilation, rank, 1)
    padding, extra = per_axis(name, "padding", padding, rank, 0), per_axis(name, "output_padding", extra, rank, 0)
    if any(more >= max(steps) for more, *steps in zip(extra, stride, dilation, strict=True)):
        raise ValueError(f"{name}: output_padding {extra} must be less than the stride {stride} or dilation {dilation}")
    axes = zip(input.shape[-rank:], weight.shape[2:], stride, padding, dilation, extra, strict=True)
    image = tuple((n - 1) * step - 2 * each + gap * (taps - 1) + more + 1 for n, taps, step, each, gap, more in axes)
    if min(image) < 1:
        raise ValueError(f"{name}: a padding of {padding} leaves nothing of the result: its size would be {image}")
    surplus = tuple(more // step for more, step in zip(extra, stride, strict=True))
    return _Convolve.apply(input, weight, bias, _form(rank, Steps(stride, padding, dilation), groups, surplus, image))


def conv1d(
    input: Any,
    weight: Any,
    bias: Any = None,
    stride: Sizes = 1,
    padding: Sizes | str = 0,
    dilation: Sizes = 1,
    groups: int = 1,
) -> Any:
    """Cross-correlate ([batch,] channels, length) with (filters, channels / groups, *kernel)."""
    return _convolve(1, input, weight, bias, stride, padding, dilation, groups)


def conv2d(
    input: Any,
    weight: Any,
    bias: Any = None,
    stride: Sizes = 1,
    padding: Sizes | str = 0,
    dilation: Sizes = 1,
    groups: int = 1,
) -> Any:
    """Cross-correlate ([batch,] channels, height, width) with (filters, channels / groups, *kernel)."""
    return _convolve(2, input, weight, bias, stride, padding, dilation, groups)


def conv3d(
    input: Any,
    weight: Any,
    bias: Any = None,
    stride: Sizes = 1,
    padding: Sizes | str = 0,
    dilation: Sizes = 1,
    groups: int = 1,
) -> Any:
    """Cross-correlate ([batch,] channels, depth, height, width) with (filters, channels / groups, *kernel)."""
    return _convolve(3, input, weight, bias, stride, padding, dilation, groups)


def conv_transpose1d(
    input: Any,
    weight: Any,
    bias: Any = None,
    stride: Sizes = 1,
    padding: Sizes = 0,
    output_padding: Sizes = 0,
    groups: int = 1,
    dilation: Sizes = 1,
) -> Any:
    """Apply the transpose of `conv1d`, with a weight of shape (channels, filters / groups, *kernel)."""
    return _transpose(1, input, weight, bias, stride, padding, output_padding, groups, dilation)


def conv_transpose2d(
    input: Any,
    weight: Any,
    bias: Any = None,
    stride: Sizes = 1,
    padding: Sizes = 0,
    output_padding: Sizes = 0,
    groups: int = 1,
    dilation: Sizes = 1,
) -> Any:
    """Apply the transpose of `conv2d`, with a weight of shape (channels, filters / groups, *kernel)."""
    return _transpose(2, input, weight, bias, stride, padding, output_padding, groups, dilation)


def conv_transpose3d(
    input: Any,
    weight: Any,
    bias: Any = None,
    stride: Sizes = 1,
    padding: Sizes = 0,
    output_padding: Sizes = 0,
    groups: int = 1,
    dilation: Sizes = 1,
) -> Any:
    """Apply the transpose of `conv3d`, with a weight of shape (channels, filters / groups, *kernel)."""
    return _transpose(3, input, weight, bias, stride, padding, output_padding, groups, dilation)
