"""Adam (Kingma and Ba, 2015), and its variant with decoupled weight decay (Loshchilov and Hutter, 2019)."""

import math
from typing import Any

from rocarray import maximum, sqrt, zeros_like
from rocarray._core.ndarray import ndarray
from rocarray._core.runtime.graph import is_capturing
from rocarray.optim._optimizer import Optimizer, Options, Parameters


class Adam(Optimizer):
    """Steps along the running mean of the gradient, divided by the root of the running mean of its square.

    `weight_decay` adds an L2 penalty to the gradient. `amsgrad` divides by the largest such root so far.
    """

    _non_negative = ("lr", "eps", "weight_decay")
    _required_state = ("step", "exp_avg", "exp_avg_sq")
    _elementwise_state = ("exp_avg", "exp_avg_sq", "max_exp_avg_sq")
    _decouples = False

    def __init__(
        self,
        params: Parameters,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        amsgrad: bool = False,
        *,
        maximize: bool = False,
    ) -> None:
        options = {"lr": lr, "betas": betas, "eps": eps, "weight_decay": weight_decay}
        super().__init__(params, {**options, "amsgrad": amsgrad, "maximize": maximize})

    def _check_options(self, group: Options) -> None:
        super()._check_options(group)
        if len(group["betas"]) != 2 or not all(0 <= beta < 1 for beta in group["betas"]):
            raise ValueError(f"{self._name}: betas must be two numbers in [0, 1), but is {group['betas']}")

    def _update(self, value: ndarray, gradient: ndarray, state: dict[str, Any], group: Options) -> None:
        if is_capturing(value.device):
            raise RuntimeError(f"{self._name} cannot be captured in a graph: every replay would count as the same step")
        rate, (beta1, beta2) = float(group["lr"]), map(float, group["betas"])
        if not state:
            state.update(step=0, exp_avg=zeros_like(value), exp_avg_sq=zeros_like(value))
        if group["maximize"]:
            gradient = -gradient
        if decay := float(group["weight_decay"]):
            if self._decouples or group.get("decoupled_weight_decay"):  # an option in PyTorch's states
                value *= 1 - rate * decay
            else:
                gradient = gradient + decay * value

        mean, square = state["exp_avg"], state["exp_avg_sq"]
        mean += (1 - beta1) * (gradient - mean)
        square *= beta2
        square += (1 - beta2) * gradient * gradient
        if group["amsgrad"]:
            square = state["max_exp_avg_sq"] = maximum(state.get("max_exp_avg_sq", 0), square)

        # Both means start from zero, and these two divisors make up for it.
        step = state["step"] = state["step"] + 1
        spread = sqrt(square) / math.sqrt(1 - beta2**step) + float(group["eps"])
        value -= rate / (1 - beta1**step) * (mean / spread)


class AdamW(Adam):
    """Adam whose `weight_decay` shrinks the parameters directly, and so is not divided by the gradient's size."""

    _decouples = True

    def __init__(
        self,
        params: Parameters,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 1e-2,
        amsgrad: bool = False,
        *,
        maximize: bool = False,
    ) -> None:
        super().__init__(params, lr, betas, eps, weight_decay, amsgrad, maximize=maximize)
