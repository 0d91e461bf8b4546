"""Schedules, which set an optimizer's learning rates each time that their `step` is called."""

import collections
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from rocarray._core.publishing import Versioned
from rocarray._core.publishing import publish as _publish
from rocarray.optim._optimizer import Optimizer as _Optimizer

__all__ = ["CosineAnnealingLR", "LRScheduler", "LambdaLR", "MultiStepLR", "StepLR"]


class LRScheduler(Versioned):
    """The base of schedules. A subclass defines `get_lr`, from `last_epoch` and `base_lrs` or the present rates."""

    def __init__(self, optimizer: _Optimizer, last_epoch: int = -1) -> None:
        name = type(self).__name__
        if not isinstance(optimizer, _Optimizer):
            raise TypeError(f"{name} takes an optimizer, not {type(optimizer).__name__}")
        if last_epoch != -1 and any("initial_lr" not in group for group in optimizer.param_groups):
            raise KeyError(f"{name}: to resume at last_epoch={last_epoch}, first load the optimizer's state")
        self.optimizer = optimizer
        self.base_lrs: list[Any] = [group.setdefault("initial_lr", group["lr"]) for group in optimizer.param_groups]
        self.last_epoch = last_epoch
        self.step()

    def get_lr(self) -> list[float]:
        """Return the rate of each group for `last_epoch`."""
        raise NotImplementedError(f"{type(self).__name__} must define get_lr()")

    def get_last_lr(self) -> list[float]:
        """Return the rates that the last `step` set."""
        return list(self._last_lr)

    def step(self) -> None:
        """Go on to the next epoch."""
        self.last_epoch += 1
        self._set_rates(self.get_lr())

    def _rates(self) -> list[float]:
        return [group["lr"] for group in self.optimizer.param_groups]

    def _set_rates(self, rates: Sequence[float]) -> None:
        groups = self.optimizer.param_groups
        if len(rates) != len(groups):
            raise ValueError(f"{type(self).__name__} has {len(rates)} rates, but the optimizer {len(groups)} groups")
        self._last_lr = list(rates)
        for group, rate in zip(groups, rates, strict=True):
            group["lr"] = rate

    def state_dict(self) -> dict[str, Any]:
        """Return the schedule's settings and position, without the optimizer or any function."""
        return {name: value for name, value in vars(self).items() if name not in ("optimizer", "lr_lambdas")}

    def load_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Go back to what `state_dict()` returned, and give the optimizer the rates of that moment."""
        names = self.state_dict().keys()
        if missing := sorted(names - state_dict.keys()):
            raise ValueError(f"{type(self).__name__}: the state lacks {missing}. Is it another schedule's?")
        self._set_rates(state_dict["_last_lr"])
        vars(self).update({name: state_dict[name] for name in names})


class StepLR(LRScheduler):
    """Multiplies the rates by `gamma` once in every `step_size` epochs."""

    def __init__(self, optimizer: _Optimizer, step_size: int, gamma: float = 0.1, last_epoch: int = -1) -> None:
        if step_size < 1:
            raise ValueError(f"StepLR: step_size must be at least 1, but is {step_size}")
        self.step_size, self.gamma = step_size, gamma
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        is_due = self.last_epoch > 0 and self.last_epoch % self.step_size == 0
        return [rate * self.gamma if is_due else rate for rate in self._rates()]


class MultiStepLR(LRScheduler):
    """Multiplies the rates by `gamma` at each of the epochs in `milestones`."""

    def __init__(
        self, optimizer: _Optimizer, milestones: Iterable[int], gamma: float = 0.1, last_epoch: int = -1
    ) -> None:
        self.milestones, self.gamma = dict(collections.Counter(map(int, milestones))), gamma
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        return [rate * self.gamma ** self.milestones.get(self.last_epoch, 0) for rate in self._rates()]


class CosineAnnealingLR(LRScheduler):
    """Lowers the rates to `eta_min` along half a cosine wave of `T_max` epochs. After that they rise again."""

    def __init__(self, optimizer: _Optimizer, T_max: int, eta_min: float = 0.0, last_epoch: int = -1) -> None:
        if T_max < 1:
            raise ValueError(f"CosineAnnealingLR: T_max must be at least 1, but is {T_max}")
        self.T_max, self.eta_min = T_max, eta_min
        self._last_lr: list[float] = []
        super().__init__(optimizer, last_epoch)

    def _height(self, epoch: int) -> float:
        return (1 + math.cos(math.pi * epoch / self.T_max)) / 2

    def get_lr(self) -> list[float]:
        if self.last_epoch == 0:
            return self._rates()
        now, before = self._height(self.last_epoch), self._height(self.last_epoch - 1)
        if before == 0 or not self._last_lr:  # at the trough, or when resuming, there is nothing to scale
            return [self.eta_min + (base - self.eta_min) * now for base in self.base_lrs]
        # Scaling the present rates keeps what another schedule, or the user, has done to them.
        return [self.eta_min + (rate - self.eta_min) * now / before for rate in self._rates()]


class LambdaLR(LRScheduler):
    """Sets the rates to the first ones times `lr_lambda(epoch)`, which may be a function for each group."""

    def __init__(
        self,
        optimizer: _Optimizer,
        lr_lambda: Callable[[int], float] | Sequence[Callable[[int], float]],
        last_epoch: int = -1,
    ) -> None:
        count = len(optimizer.param_groups)
        self.lr_lambdas = [lr_lambda] * count if callable(lr_lambda) else list(lr_lambda)
        if len(self.lr_lambdas) != count:
            raise ValueError(f"LambdaLR got {len(self.lr_lambdas)} functions for {count} groups of parameters")
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        return [base * factor(self.last_epoch) for base, factor in zip(self.base_lrs, self.lr_lambdas, strict=True)]


_publish(globals())
