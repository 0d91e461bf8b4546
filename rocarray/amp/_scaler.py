"""A scale on the loss that is as large as the gradients allow."""

import math
import operator
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy

from rocarray._core.ndarray import ndarray
from rocarray._core.publishing import Versioned
from rocarray._routines.arithmetic.ufuncs import isfinite
from rocarray._routines.manipulation.joining import stack
from rocarray.amp._autocast import check_device_type
from rocarray.nn._autograd import grad_values

_LARGEST = float(numpy.finfo(numpy.float32).max)
_STATE = ("scale", "growth_factor", "backoff_factor", "growth_interval", "_growth_tracker")  # PyTorch's keys


class _Round:
    """What has been done for one optimizer since the last update."""

    def __init__(self, optimizer: Any, flags: list[ndarray]) -> None:
        self.optimizer = optimizer  # held, so that its id is not reused
        self.has_stepped = False
        self._flags, self._is_finite = flags, True

    def is_finite(self) -> bool:
        """Whether all its gradients were. The first call waits for their devices."""
        while self._flags:
            self._is_finite &= bool(self._flags.pop())
        return self._is_finite


def _as_scale(value: Any) -> numpy.float32:
    if not 0 < float(value) <= _LARGEST:
        raise ValueError(f"GradScaler: a scale must be positive and fit in float32, but is {value}")
    return numpy.float32(float(value))


class GradScaler(Versioned):
    """Multiplies the loss so that float16 gradients do not underflow, and skips the steps in which they overflow.

    The scale shrinks by `backoff_factor` at each skipped step, and grows by `growth_factor` after `growth_interval`
    steps in a row that were not. An optimizer is anything that has `param_groups` and `step()`.
    """

    def __init__(
        self,
        device: str = "rocm",
        init_scale: float = 2.0**16,
        growth_factor: float = 2.0,
        backoff_factor: float = 0.5,
        growth_interval: int = 2000,
        enabled: bool = True,
    ) -> None:
        check_device_type("GradScaler", device)
        self._enabled = bool(enabled)
        self._rounds: dict[int, _Round] = {}
        self._configure(init_scale, growth_factor, backoff_factor, growth_interval, 0)

    def __getstate__(self) -> dict[str, Any]:
        if self._rounds:
            raise RuntimeError("a GradScaler cannot be pickled or copied in the middle of a step: call update() first")
        return vars(self)

    def _configure(self, scale: float, growth: float, backoff: float, interval: int, streak: int) -> None:
        if not 0 < backoff < 1 < growth < math.inf:
            raise ValueError(
                f"GradScaler: 0 < backoff_factor < 1 < growth_factor must hold, but they are {backoff} and {growth}"
            )
        if operator.index(interval) < 1:
            raise ValueError(f"GradScaler: growth_interval must be at least 1, not {interval}")
        self._scale, self._streak = _as_scale(scale), operator.index(streak)
        self._growth, self._backoff, self._interval = float(growth), float(backoff), operator.index(interval)

    def scale(self, outputs: Any) -> Any:
        """Return a loss, or each of a list or tuple, times the scale and in at least float32."""
        if not self._enabled:
            return outputs
        if isinstance(outputs, list | tuple):
            return type(outputs)(map(self.scale, outputs))
        if not isinstance(outputs, ndarray):
            raise TypeError(
                f"GradScaler.scale takes a tensor, or a list or tuple of them, not {type(outputs).__name__}"
            )
        return outputs * self._scale

    def unscale_(self, optimizer: Any) -> None:
        """Divide an optimizer's gradients by the scale, so that they can be clipped or read before `step`."""
        if not self._enabled:
            return
        if known := self._rounds.get(id(optimizer)):
            earlier = "step" if known.has_stepped else "unscale_"
            raise RuntimeError(f"GradScaler.unscale_: {earlier}() has been called for this optimizer since update()")
        parameters = {id(each): each for group in optimizer.param_groups for each in group["params"]}
        gradients = [gradient for gradient in map(grad_values, parameters.values()) if gradient is not None]
        if any(gradient.dtype == numpy.float16 for gradient in gradients):
            raise ValueError("GradScaler: unscaled float16 gradients would underflow. Keep the parameters in float32.")
        inverse, flags = 1 / float(self._scale), defaultdict(list)
        for gradient in gradients:
            gradient *= inverse
            flags[gradient.device].append(isfinite(gradient).all())
        self._rounds[id(optimizer)] = _Round(optimizer, [stack(each).all() for each in flags.values()])

    def step(self, optimizer: Any, *arguments: Any, **keywords: Any) -> Any:
        """Unscale the gradients if that is yet to be done, and return `optimizer.step()` if all are finite."""
        if not self._enabled:
            return optimizer.step(*arguments, **keywords)
        if "closure" in keywords or any(map(callable, arguments)):
            raise RuntimeError("GradScaler.step takes no closure, whose gradients it could not unscale")
        if id(optimizer) not in self._rounds:
            self.unscale_(optimizer)
        current = self._rounds[id(optimizer)]
        if current.has_stepped:
            raise RuntimeError("GradScaler.step: step() has been called for this optimizer since update()")
        current.has_stepped = True
        return optimizer.step(*arguments, **keywords) if current.is_finite() else None

    def update(self, new_scale: Any = None) -> None:
        """End an iteration, once every optimizer has stepped: adjust the scale, or set it to `new_scale`."""
        if not self._enabled:
            return
        if new_scale is not None:
            self._scale = _as_scale(new_scale)
        elif not self._rounds:
            raise RuntimeError(
                "GradScaler.update: neither step() nor unscale_() has been called since the last update()"
            )
        elif not all(each.is_finite() for each in self._rounds.values()):
            self._rescale(self._backoff)
        elif self._streak + 1 >= self._interval:
            self._rescale(self._growth)
        else:
            self._streak += 1
        self._rounds = {}

    def _rescale(self, factor: float) -> None:
        self._streak = 0
        if 1 / _LARGEST < float(self._scale) * factor <= _LARGEST:  # from zero or infinity it could never return
            self._scale = numpy.float32(float(self._scale) * factor)

    def get_scale(self) -> float:
        """Return the scale, which is 1 if scaling is disabled."""
        return float(self._scale) if self._enabled else 1.0

    def is_enabled(self) -> bool:
        """Return whether this scales anything."""
        return self._enabled

    def state_dict(self) -> dict[str, Any]:
        """Return the settings and the progress as numbers, under PyTorch's keys. It is empty if scaling is disabled."""
        numbers = float(self._scale), self._growth, self._backoff, self._interval, self._streak
        return dict(zip(_STATE, numbers, strict=True)) if self._enabled else {}

    def load_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Continue from what `state_dict` gave."""
        if not self._enabled:
            return
        if missing := [key for key in _STATE if key not in state_dict]:
            raise ValueError(f"GradScaler.load_state_dict: the state lacks {missing}. A disabled scaler's is empty.")
        self._configure(*(state_dict[key] for key in _STATE))
