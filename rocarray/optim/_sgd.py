"""Stochastic gradient descent."""

from typing import Any

from rocarray import array
from rocarray._core.ndarray import ndarray
from rocarray._core.runtime.graph import is_capturing
from rocarray.optim._optimizer import Optimizer, Options, Parameters


class SGD(Optimizer):
    """Gradient descent, with heavy-ball or Nesterov momentum. `weight_decay` adds an L2 penalty to the gradient."""

    _non_negative = ("lr", "momentum", "weight_decay")
    _elementwise_state = ("momentum_buffer",)

    def __init__(
        self,
        params: Parameters,
        lr: float = 1e-3,
        momentum: float = 0,
        dampening: float = 0,
        weight_decay: float = 0,
        nesterov: bool = False,
        *,
        maximize: bool = False,
    ) -> None:
        options = {"lr": lr, "momentum": momentum, "dampening": dampening, "weight_decay": weight_decay}
        super().__init__(params, {**options, "nesterov": nesterov, "maximize": maximize})

    def _check_options(self, group: Options) -> None:
        super()._check_options(group)
        if group["nesterov"] and (group["momentum"] == 0 or group["dampening"] != 0):
            raise ValueError("SGD: nesterov=True needs a momentum, and no dampening")

    def _update(self, value: ndarray, gradient: ndarray, state: dict[str, Any], group: Options) -> None:
        if group["maximize"]:
            gradient = -gradient
        if decay := float(group["weight_decay"]):
            gradient = gradient + decay * value
        if momentum := float(group["momentum"]):
            velocity = state.get("momentum_buffer")
            if velocity is None:
                if is_capturing(value.device):
                    raise RuntimeError("SGD: take a step before the capture, or every replay would forget the momentum")
                velocity = state["momentum_buffer"] = array(gradient)  # a copy, and never a scalar
            else:
                velocity *= momentum
                velocity += (1 - float(group["dampening"])) * gradient if group["dampening"] else gradient
            gradient = gradient + momentum * velocity if group["nesterov"] else velocity
        value -= float(group["lr"]) * gradient
