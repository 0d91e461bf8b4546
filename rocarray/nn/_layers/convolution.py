"""Convolutions and their transposes, along one to three axes."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from numpy.typing import DTypeLike

from rocarray._core.hints import DeviceLike
from rocarray._core.ndarray import ndarray
from rocarray.nn import functional
from rocarray.nn._functional.images import Sizes, per_axis
from rocarray.nn._functional.operands import operand
from rocarray.nn._layers.parameters import new_parameter, reset_by_fan_in
from rocarray.nn._module import Module

_PADDING_MODES = ("zeros", "reflect", "replicate", "circular")


class _Filters(Module):
    _rank: ClassVar[int]
    _function: ClassVar[Callable[..., ndarray]]
    _shown = ("in_channels", "out_channels", "kernel_size", "stride", "padding", "dilation", "groups", "bias")

    def __init__(
        self, in_channels: int, out_channels: int, kernel_size: Sizes, stride: Sizes, dilation: Sizes, groups: int
    ) -> None:
        super().__init__()
        if groups < 1 or in_channels % groups or out_channels % groups:
            raise ValueError(
                f"{type(self).__name__}: {in_channels} and {out_channels} channels cannot be put in {groups} groups"
            )
        self.in_channels, self.out_channels, self.groups = in_channels, out_channels, groups
        self.kernel_size = self._sizes("kernel_size", kernel_size, least=1)
        self.stride = self._sizes("stride", stride, least=1)
        self.dilation = self._sizes("dilation", dilation, least=1)

    def _sizes(self, what: str, value: Sizes, least: int) -> tuple[int, ...]:
        return per_axis(type(self).__name__, what, value, self._rank, least)

    def _make_parameters(self, whole: int, grouped: int, bias: bool, device: DeviceLike, dtype: Any) -> None:
        self.weight = new_parameter((whole, grouped // self.groups, *self.kernel_size), device, dtype)
        self.bias = new_parameter((self.out_channels,), device, dtype) if bias else None
        self.reset_parameters()

    def reset_parameters(self) -> None:
        """Draw the parameters anew."""
        reset_by_fan_in(self.weight, self.bias)

    def _spans(self) -> list[int]:
        """The distance from the first to the last element that a filter touches, along each axis."""
        return [step * (size - 1) for step, size in zip(self.dilation, self.kernel_size, strict=True)]


class _Convolution(_Filters):
    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        padding: Sizes | str = 0,
        dilation: Sizes = 1,
        groups: int = 1,
        bias: bool = True,
        padding_mode: str = "zeros",
        device: DeviceLike = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__(in_channels, out_channels, kernel_size, stride, dilation, groups)
        name = type(self).__name__
        if padding_mode not in _PADDING_MODES:
            raise ValueError(f"{name}: padding_mode must be one of {_PADDING_MODES}, not {padding_mode!r}")
        if isinstance(padding, str) and padding not in ("same", "valid"):
            raise ValueError(f"{name}: padding must be integers, 'same' or 'valid', not {padding!r}")
        if padding == "same" and set(self.stride) != {1}:
            raise ValueError(f"{name}: padding='same' needs a stride of 1")
        self.padding = padding if isinstance(padding, str) else self._sizes("padding", padding, least=0)
        self.padding_mode = padding_mode
        self._make_parameters(out_channels, in_channels, bias, device, dtype)

    def forward(self, input: Any) -> ndarray:
        padding: Any = self.padding
        if self.padding_mode != "zeros" and padding != "valid":
            totals = self._spans() if padding == "same" else [2 * width for width in padding]
            widths = [width for total in reversed(totals) for width in (total // 2, total - total // 2)]
            input, padding = functional.pad(operand(input, self.weight), widths, self.padding_mode), 0
        return type(self)._function(input, self.weight, self.bias, self.stride, padding, self.dilation, self.groups)


class _TransposedConvolution(_Filters):
    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        padding: Sizes = 0,
        output_padding: Sizes = 0,
        groups: int = 1,
        bias: bool = True,
        dilation: Sizes = 1,
        padding_mode: str = "zeros",
        device: DeviceLike = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__(in_channels, out_channels, kernel_size, stride, dilation, groups)
        if padding_mode != "zeros":
            raise ValueError(f"{type(self).__name__}: padding_mode can only be 'zeros', not {padding_mode!r}")
        self.padding = self._sizes("padding", padding, least=0)
        self.output_padding = self._sizes("output_padding", output_padding, least=0)
        self.padding_mode = padding_mode
        self._make_parameters(in_channels, out_channels, bias, device, dtype)

    def _padding_for(self, shape: tuple[int, ...], output_size: Sequence[int]) -> tuple[int, ...]:
        axes = zip(shape[-self._rank :], self.stride, self.padding, self._spans(), strict=True)
        least = [(extent - 1) * stride - 2 * padding + span + 1 for extent, stride, padding, span in axes]
        most = [size + stride - 1 for size, stride in zip(least, self.stride, strict=True)]
        wanted = self._sizes("output_size", tuple(output_size)[-self._rank :], least=1)
        if not all(low <= size <= high for low, size, high in zip(least, wanted, most, strict=True)):
            raise ValueError(f"{type(self).__name__}: output_size must be from {least} to {most}, not {wanted}")
        return tuple(size - low for size, low in zip(wanted, least, strict=True))

    def forward(self, input: Any, output_size: Sequence[int] | None = None) -> ndarray:
        x = operand(input, self.weight)
        extra = self.output_padding if output_size is None else self._padding_for(x.shape, output_size)
        settings = self.stride, self.padding, extra, self.groups, self.dilation
        return type(self)._function(x, self.weight, self.bias, *settings)


class Conv1d(_Convolution):
    """Correlates the shape (N, C, L) with learned filters."""

    _rank, _function = 1, functional.conv1d


class Conv2d(_Convolution):
    """Correlates the shape (N, C, H, W) with learned filters."""

    _rank, _function = 2, functional.conv2d


class Conv3d(_Convolution):
    """Correlates the shape (N, C, D, H, W) with learned filters."""

    _rank, _function = 3, functional.conv3d


class ConvTranspose1d(_TransposedConvolution):
    """The adjoint of `Conv1d`, in which a stride enlarges the input."""

    _rank, _function = 1, functional.conv_transpose1d


class ConvTranspose2d(_TransposedConvolution):
    """The adjoint of `Conv2d`, in which a stride enlarges the input."""

    _rank, _function = 2, functional.conv_transpose2d


class ConvTranspose3d(_TransposedConvolution):
    """The adjoint of `Conv3d`, in which a stride enlarges the input."""

    _rank, _function = 3, functional.conv_transpose3d
