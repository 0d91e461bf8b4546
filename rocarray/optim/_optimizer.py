"""What optimizers share: groups of parameters with their options, and the state kept for each parameter."""

import copy
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar, TypeAlias

from rocarray._core.construction import array, asarray
from rocarray._core.dtypes import dtype_kind
from rocarray._core.ndarray import ndarray
from rocarray._core.publishing import Versioned
from rocarray.nn import Tensor
from rocarray.nn._autograd import enable_grad, grad_values, values

Options: TypeAlias = dict[str, Any]
Parameters: TypeAlias = Iterable[Tensor] | Iterable[Options]


class Optimizer(Versioned):
    """The base of optimizers. `params` yields parameters, or groups: dictionaries with "params" and their own options.

    A subclass overrides `step`, and finds its work in `param_groups` and `state`.
    """

    _non_negative: ClassVar[tuple[str, ...]] = ()  # names of options
    _required_state: ClassVar[tuple[str, ...]] = ()  # of a parameter that has any
    _elementwise_state: ClassVar[tuple[str, ...]] = ()  # what has the shape of its parameter

    def __init__(self, params: Parameters, defaults: Options) -> None:
        self.defaults = defaults
        self.param_groups: list[Options] = []
        self.state: dict[Tensor, dict[str, Any]] = defaultdict(dict)
        if isinstance(params, ndarray):
            raise TypeError(f"{self._name} takes an iterable of parameters, not one array: put it in a list")
        given: list[Any] = self._listed(params)
        if not given:
            raise ValueError(f"{self._name} got no parameters. If they came from an iterator, it may be used up")
        for group in given if isinstance(given[0], dict) else [{"params": given}]:
            self.add_param_group(group)

    @property
    def _name(self) -> str:
        return type(self).__name__

    def _listed(self, params: Iterable[Any]) -> list[Any]:
        if not isinstance(params, Iterable):
            raise TypeError(f"{self._name} takes parameters, not a {type(params).__name__}: pass model.parameters()")
        if isinstance(params, set | frozenset):
            raise TypeError(f"{self._name} needs its parameters in an order, by which their state is saved: not a set")
        return list(params)

    def _parameters(self) -> list[Tensor]:
        return [parameter for group in self.param_groups for parameter in group["params"]]

    def _check_options(self, group: Options) -> None:
        for name in self._non_negative:
            if not group[name] >= 0:
                raise ValueError(f"{self._name}: {name} must not be negative, but is {group[name]}")

    def add_param_group(self, param_group: Options) -> None:
        """Optimize further parameters, `param_group["params"]`, with the options in it or else the defaults."""
        if not isinstance(param_group, dict) or "params" not in param_group:
            raise TypeError(f"{self._name}: a group of parameters is a dictionary that has them under 'params'")
        given = param_group["params"]
        parameters = [given] if isinstance(given, ndarray) else self._listed(given)
        known = set(self._parameters())
        for parameter in parameters:
            if not isinstance(parameter, Tensor):
                raise TypeError(f"{self._name} optimizes nn.Parameter or nn.Tensor, not {type(parameter).__name__}")
            if not parameter.is_leaf:
                raise ValueError(f"{self._name} cannot optimize a tensor that was computed from others: detach it")
            if dtype_kind(parameter.dtype) == "c":
                raise TypeError(f"{self._name} cannot optimize complex parameters")
            if parameter in known:
                raise ValueError(f"{self._name}: a parameter of shape {parameter.shape} is given more than once")
            known.add(parameter)
        group = {**self.defaults, **param_group, "params": parameters}
        self._check_options(group)
        self.param_groups.append(group)

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Drop the gradients, or fill them with zeros."""
        for group in self.param_groups:
            for parameter in group["params"]:
                if set_to_none:
                    parameter.grad = None
                elif parameter.grad is not None:
                    values(parameter.grad)[...] = 0

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Update each parameter that has a gradient. A `closure` is called first, and its result returned."""
        loss = None
        if closure is not None:
            with enable_grad():
                loss = closure()
        for group in self.param_groups:
            for parameter in group["params"]:
                gradient = grad_values(parameter)
                if gradient is not None:
                    self._update(values(parameter), gradient, self.state[parameter], group)
        return loss

    def _update(self, value: ndarray, gradient: ndarray, state: dict[str, Any], group: Options) -> None:
        """Change `value` in place. Options enter as Python numbers, which are arguments of the one fused kernel."""
        raise NotImplementedError(f"{self._name} must define step()")

    def state_dict(self) -> dict[str, Any]:
        """Return the options and the state in PyTorch's layout, which numbers the parameters. No array is copied."""
        numbers = {parameter: number for number, parameter in enumerate(self._parameters())}
        return {
            "state": {number: dict(self.state[each]) for each, number in numbers.items() if self.state.get(each)},
            "param_groups": [
                {**group, "params": [numbers[each] for each in group["params"]]} for group in self.param_groups
            ],
        }

    def load_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Take a copy of what `state_dict()` returned, here or in PyTorch. After an error nothing has changed."""
        if not isinstance(state_dict, Mapping) or not {"state", "param_groups"} <= state_dict.keys():
            raise ValueError(f"{self._name}: the state of an optimizer has the keys 'state' and 'param_groups'")
        saved_groups = state_dict["param_groups"]
        ours, theirs = ([len(group["params"]) for group in groups] for groups in (self.param_groups, saved_groups))
        if ours != theirs:
            raise ValueError(f"{self._name} has groups of {ours} parameters, but the state has groups of {theirs}")
        groups = []
        by_number: dict[int, Tensor] = {}
        for group, saved in zip(self.param_groups, saved_groups, strict=True):
            if missing := sorted(self.defaults.keys() - saved.keys()):
                raise ValueError(f"{self._name}: the state lacks the options {missing}. Is it another optimizer's?")
            groups.append({**copy.deepcopy(saved), "params": group["params"]})
            self._check_options(groups[-1])
            by_number.update(zip(saved["params"], group["params"], strict=True))
        if unknown := [number for number in state_dict["state"] if number not in by_number]:
            raise ValueError(f"{self._name}: there is state for the parameters {unknown}, which are in no group")
        states = {by_number[n]: self._restored(n, by_number[n], saved) for n, saved in state_dict["state"].items()}
        self.param_groups, self.state = groups, defaultdict(dict, states)

    def _restored(self, number: int, parameter: Tensor, saved: Mapping[str, Any]) -> dict[str, Any]:
        if saved and (missing := [name for name in self._required_state if name not in saved]):
            raise ValueError(f"{self._name}: the state of parameter {number} lacks {missing}")
        state = {}
        for name, value in saved.items():
            if name == "step":
                value = int(value)
            elif hasattr(value, "shape"):
                if name in self._elementwise_state and tuple(value.shape) != parameter.shape:
                    raise ValueError(
                        f"{self._name}: {name!r} of parameter {number} has the shape {tuple(value.shape)}, "
                        f"but the parameter has {parameter.shape}"
                    )
                value = asarray(values(value), device=parameter.device)
                value = array(value, parameter.dtype if dtype_kind(value.dtype) == "f" else value.dtype)
            state[name] = value
        return state

    def __repr__(self) -> str:
        lines = [
            f"  {len(group['params'])} parameters: "
            + ", ".join(f"{name}={value!r}" for name, value in group.items() if name != "params")
            for group in self.param_groups
        ]
        return "\n".join([f"{self._name}(", *lines, ")"])
