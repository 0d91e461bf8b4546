"""Normalization over the batch, a layer, or groups of channels."""

from collections.abc import Sequence
from typing import Any, ClassVar

from numpy.typing import DTypeLike

from rocarray._core.construction import ones, zeros
from rocarray._core.hints import DeviceLike
from rocarray._core.ndarray import ndarray
from rocarray.nn import functional, init
from rocarray.nn._functional.operands import operand
from rocarray.nn._layers.parameters import new_parameter, reset_to_identity
from rocarray.nn._module import Module


class _BatchNorm(Module):
    _layouts: ClassVar[dict[int, str]]  # by the number of axes
    _shown = ("num_features", "eps", "momentum", "affine", "track_running_stats")
    _optional_state = ("num_batches_tracked",)  # many published weights are older than it

    running_mean: ndarray | None
    running_var: ndarray | None
    num_batches_tracked: ndarray | None

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        device: DeviceLike = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__()
        self.num_features, self.eps, self.momentum = num_features, eps, momentum
        self.affine, self.track_running_stats = affine, track_running_stats
        self.weight = new_parameter((num_features,), device, dtype) if affine else None
        self.bias = new_parameter((num_features,), device, dtype) if affine else None
        dtype, tracks = "float32" if dtype is None else dtype, track_running_stats
        self.register_buffer("running_mean", zeros(num_features, dtype, device=device) if tracks else None)
        self.register_buffer("running_var", ones(num_features, dtype, device=device) if tracks else None)
        self.register_buffer("num_batches_tracked", zeros((), "int64", device=device) if tracks else None)
        reset_to_identity(self.weight, self.bias)

    def reset_running_stats(self) -> None:
        """Forget the batches seen so far."""
        for buffer, start in ((self.running_mean, 0), (self.running_var, 1), (self.num_batches_tracked, 0)):
            if buffer is not None:
                init.constant_(buffer, start)

    def reset_parameters(self) -> None:
        """Go back to the state of a new layer."""
        self.reset_running_stats()
        reset_to_identity(self.weight, self.bias)

    def forward(self, input: Any) -> ndarray:
        x = operand(input, self.running_mean if self.weight is None else self.weight)
        if x.ndim not in self._layouts or x.shape[1] != self.num_features:
            layouts = " or ".join(self._layouts.values()).replace("C", str(self.num_features))
            raise ValueError(f"{type(self).__name__} takes the shape {layouts}, not {x.shape}")
        mean, variance, count, momentum = self.running_mean, self.running_var, self.num_batches_tracked, self.momentum
        if not self.training:
            return functional.batch_norm(x, mean, variance, self.weight, self.bias, mean is None, 0.0, self.eps)
        if count is None or not self.track_running_stats:
            return functional.batch_norm(x, None, None, self.weight, self.bias, True, 0.0, self.eps)
        count += 1  # first, or it would come between the normalization and an activation that can share its kernel
        if momentum is None:
            momentum = 1 / int(count)  # a plain mean of all batches
        return functional.batch_norm(x, mean, variance, self.weight, self.bias, True, momentum, self.eps)


class BatchNorm1d(_BatchNorm):
    """Standardizes each channel of (N, C) or (N, C, L): by the batch in training, and else by running statistics."""

    _layouts: ClassVar = {2: "(N, C)", 3: "(N, C, L)"}


class BatchNorm2d(_BatchNorm):
    """Standardizes each channel of (N, C, H, W): by the batch in training, and else by running statistics."""

    _layouts: ClassVar = {4: "(N, C, H, W)"}


class BatchNorm3d(_BatchNorm):
    """Standardizes each channel of (N, C, D, H, W): by the batch in training, and else by running statistics."""

    _layouts: ClassVar = {5: "(N, C, D, H, W)"}


class LayerNorm(Module):
    """Standardizes the last axes of each sample, then scales and shifts each element."""

    _shown = ("normalized_shape", "eps", "elementwise_affine")

    def __init__(
        self,
        normalized_shape: int | Sequence[int],
        eps: float = 1e-5,
        elementwise_affine: bool = True,
        bias: bool = True,
        device: DeviceLike = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__()
        shape = tuple(normalized_shape) if isinstance(normalized_shape, Sequence) else (normalized_shape,)
        self.normalized_shape, self.eps, self.elementwise_affine = shape, eps, elementwise_affine
        self.weight = new_parameter(shape, device, dtype) if elementwise_affine else None
        self.bias = new_parameter(shape, device, dtype) if elementwise_affine and bias else None
        self.reset_parameters()

    def reset_parameters(self) -> None:
        """Set the scale to 1 and the shift to 0."""
        reset_to_identity(self.weight, self.bias)

    def forward(self, input: Any) -> ndarray:
        x = operand(input, self.weight)
        return functional.layer_norm(x, self.normalized_shape, self.weight, self.bias, self.eps)


class GroupNorm(Module):
    """Standardizes groups of channels in each sample of (N, C, ...), then scales and shifts each channel."""

    _shown = ("num_groups", "num_channels", "eps", "affine")

    def __init__(
        self,
        num_groups: int,
        num_channels: int,
        eps: float = 1e-5,
        affine: bool = True,
        device: DeviceLike = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__()
        if num_groups < 1 or num_channels % num_groups:
            raise ValueError(f"GroupNorm: {num_channels} channels cannot be put in {num_groups} equal groups")
        self.num_groups, self.num_channels, self.eps, self.affine = num_groups, num_channels, eps, affine
        self.weight = new_parameter((num_channels,), device, dtype) if affine else None
        self.bias = new_parameter((num_channels,), device, dtype) if affine else None
        self.reset_parameters()

    def reset_parameters(self) -> None:
        """Set the scale to 1 and the shift to 0."""
        reset_to_identity(self.weight, self.bias)

    def forward(self, input: Any) -> ndarray:
        return functional.group_norm(operand(input, self.weight), self.num_groups, self.weight, self.bias, self.eps)
