"""Pooling along one to three axes."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from rocarray.nn import functional
from rocarray.nn._functional.images import Sizes
from rocarray.nn._module import Module


class _Pool(Module):
    _function: ClassVar[Callable[..., Any]]

    def forward(self, input: Any) -> Any:
        return type(self)._function(input, **{name: getattr(self, name) for name in self._shown})


class _MaxPool(_Pool):
    _shown = ("kernel_size", "stride", "padding", "dilation", "return_indices", "ceil_mode")

    def __init__(
        self,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Sizes = 0,
        dilation: Sizes = 1,
        return_indices: bool = False,
        ceil_mode: bool = False,
    ) -> None:
        super().__init__()
        self.kernel_size, self.stride = kernel_size, kernel_size if stride is None else stride
        self.padding, self.dilation, self.ceil_mode = padding, dilation, ceil_mode
        self.return_indices = return_indices


class _AvgPool(_Pool):
    _shown: ClassVar[tuple[str, ...]] = ("kernel_size", "stride", "padding", "ceil_mode", "count_include_pad")

    def __init__(
        self,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Sizes = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
    ) -> None:
        super().__init__()
        self.kernel_size, self.stride = kernel_size, kernel_size if stride is None else stride
        self.padding, self.ceil_mode, self.count_include_pad = padding, ceil_mode, count_include_pad


class _AvgPoolWithDivisor(_AvgPool):
    _shown = (*_AvgPool._shown, "divisor_override")

    def __init__(
        self,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Sizes = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> None:
        super().__init__(kernel_size, stride, padding, ceil_mode, count_include_pad)
        self.divisor_override = divisor_override


class _AdaptivePool(_Pool):
    _shown: ClassVar[tuple[str, ...]] = ("output_size",)

    def __init__(self, output_size: int | Sequence[int | None]) -> None:
        super().__init__()
        self.output_size = output_size


class _AdaptiveMaxPool(_AdaptivePool):
    _shown = ("output_size", "return_indices")

    def __init__(self, output_size: int | Sequence[int | None], return_indices: bool = False) -> None:
        super().__init__(output_size)
        self.return_indices = return_indices


class MaxPool1d(_MaxPool):
    """Takes the largest element of each window of the shape (N, C, L)."""

    _function = functional.max_pool1d


class MaxPool2d(_MaxPool):
    """Takes the largest element of each window of the shape (N, C, H, W)."""

    _function = functional.max_pool2d


class MaxPool3d(_MaxPool):
    """Takes the largest element of each window of the shape (N, C, D, H, W)."""

    _function = functional.max_pool3d


class AvgPool1d(_AvgPool):
    """Takes the mean of each window of the shape (N, C, L)."""

    _function = functional.avg_pool1d


class AvgPool2d(_AvgPoolWithDivisor):
    """Takes the mean of each window of the shape (N, C, H, W)."""

    _function = functional.avg_pool2d


class AvgPool3d(_AvgPoolWithDivisor):
    """Takes the mean of each window of the shape (N, C, D, H, W)."""

    _function = functional.avg_pool3d


class AdaptiveAvgPool1d(_AdaptivePool):
    """Averages the shape (N, C, L) down to `output_size`."""

    _function = functional.adaptive_avg_pool1d


class AdaptiveAvgPool2d(_AdaptivePool):
    """Averages the shape (N, C, H, W) down to `output_size`."""

    _function = functional.adaptive_avg_pool2d


class AdaptiveAvgPool3d(_AdaptivePool):
    """Averages the shape (N, C, D, H, W) down to `output_size`."""

    _function = functional.adaptive_avg_pool3d


class AdaptiveMaxPool1d(_AdaptiveMaxPool):
    """Takes maxima of the shape (N, C, L) down to `output_size`."""

    _function = functional.adaptive_max_pool1d


class AdaptiveMaxPool2d(_AdaptiveMaxPool):
    """Takes maxima of the shape (N, C, H, W) down to `output_size`."""

    _function = functional.adaptive_max_pool2d


class AdaptiveMaxPool3d(_AdaptiveMaxPool):
    """Takes maxima of the shape (N, C, D, H, W) down to `output_size`."""

    _function = functional.adaptive_max_pool3d
