"""Module, the tree of parameters, buffers and other modules that a network is made of, and Parameter."""

import textwrap
from collections.abc import Callable, Iterator, Mapping
from typing import Any, ClassVar, Self

from numpy.typing import DTypeLike

from rocarray._core.construction import asarray, is_scalar
from rocarray._core.dtypes import device_dtype, dtype_kind
from rocarray._core.hints import DeviceLike
from rocarray._core.ndarray import ndarray
from rocarray._core.placement import choose_gpu
from rocarray._core.publishing import Versioned
from rocarray._core.runtime.device import Device, as_device, current_device
from rocarray.nn._autograd import Tensor, grad_values, rebind, values
from rocarray.nn._state import IncompatibleKeys, load_arrays


class Parameter(Tensor):
    """A tensor that a module counts among its parameters once it is an attribute. It shares the memory of `data`."""

    def __new__(cls, data: Any, requires_grad: bool = True) -> Self:
        return super().__new__(cls, data, requires_grad=requires_grad)


class _Role:
    """What a member is. These are plain strings, because pickles hold them."""

    PARAMETER = "parameter"
    BUFFER = "buffer"
    TRANSIENT = "non-persistent buffer"
    MODULE = "module"


_BUFFERS = (_Role.BUFFER, _Role.TRANSIENT)


def _dotted(prefix: str, name: str) -> str:
    return f"{prefix}.{name}" if prefix else name


class Module(Versioned):
    """The base of layers and networks. A subclass has parameters and layers as attributes, and defines `forward`."""

    _shown: ClassVar[tuple[str, ...]] = ()  # the attributes in its repr
    _optional_state: ClassVar[tuple[str, ...]] = ()  # what a checkpoint may lack

    def __init__(self) -> None:
        # Members are ordinary attributes, so that reading one costs nothing. This says which they are, in order.
        self._roles: dict[str, str] = {}
        self.training = True

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        """Compute the result. Call the module itself rather than this."""
        raise NotImplementedError(f"{type(self).__name__} has no forward method")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.forward(*args, **kwargs)

    # ---- members

    def __setattr__(self, name: str, value: Any) -> None:
        if isinstance(value, Parameter | Module):
            self._set(name, value, _Role.MODULE if isinstance(value, Module) else _Role.PARAMETER)
        elif role := vars(self).get("_roles", {}).get(name):
            self._set(name, value, role)
        else:
            super().__setattr__(name, value)

    def __delattr__(self, name: str) -> None:
        super().__delattr__(name)
        self._roles.pop(name, None)

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _roles=dict(self._roles))
        return twin

    def _set(self, name: str, value: Any, role: str) -> None:
        owner = type(self).__name__
        if "_roles" not in vars(self):
            raise AttributeError(f"{owner}.__init__ must call super().__init__() before it sets the {role} {name!r}")
        kind = {_Role.PARAMETER: Parameter, _Role.MODULE: Module}.get(role, ndarray)
        if value is not None and not isinstance(value, kind):
            given = f"{type(value).__module__}.{type(value).__name__}"
            raise TypeError(f"{owner}: the {role} {name!r} must be a rocarray {kind.__name__} or None, not {given}")
        if hasattr(Module, name) or name in ("training", "_roles"):
            raise KeyError(f"{owner}: a {role} cannot be named {name!r}, which every module needs for itself")
        self._roles[name] = role
        vars(self)[name] = asarray(value) if is_scalar(value) else value  # a scalar could not be loaded into

    def _register(self, name: str, value: Any, role: str) -> None:
        owner = type(self).__name__
        if not isinstance(name, str):
            raise TypeError(f"{owner}: the name of a {role} is a string, not {type(name).__name__}")
        if not name or "." in name:
            raise KeyError(f"{owner}: the name of a {role} cannot be empty or have a dot in it: {name!r}")
        earlier = vars(self).get("_roles", {}).get(name)
        if hasattr(self, name) and earlier != role and {earlier, role} != set(_BUFFERS):
            raise KeyError(f"{owner} already has an attribute {name!r}")
        self._set(name, value, role)

    def register_parameter(self, name: str, param: Parameter | None) -> None:
        """Add a parameter, or with None a place for one."""
        self._register(name, param, _Role.PARAMETER)

    def register_buffer(self, name: str, tensor: ndarray | None, persistent: bool = True) -> None:
        """Add an array that moves with the module, is not trained, and if `persistent` is in its `state_dict`."""
        self._register(name, tensor, _Role.BUFFER if persistent else _Role.TRANSIENT)

    def add_module(self, name: str, module: "Module | None") -> None:
        """Add a child."""
        self._register(name, module, _Role.MODULE)

    def _members(self, *roles: str) -> list[tuple[str, Any]]:
        found = ((name, vars(self)[name]) for name, role in self._roles.items() if role in roles)
        return [(name, value) for name, value in found if value is not None]

    def _children(self) -> list[tuple[str, "Module"]]:
        return self._members(_Role.MODULE)

    # ---- walking the tree

    def named_children(self) -> Iterator[tuple[str, "Module"]]:
        """Yield the modules directly beneath this one, each once, with their names."""
        return _distinct(iter(self._children()))

    def children(self) -> Iterator["Module"]:
        """Yield the modules directly beneath this one, each once."""
        return (child for _, child in self.named_children())

    def named_modules(self, *, prefix: str = "", remove_duplicate: bool = True) -> Iterator[tuple[str, "Module"]]:
        """Yield this module and all beneath it, parents first, with their dotted names."""
        seen, waiting = set(), [(prefix, self)]
        while waiting:
            path, module = waiting.pop()
            if not (remove_duplicate and id(module) in seen):
                seen.add(id(module))
                yield path, module
                waiting += [(_dotted(path, name), child) for name, child in reversed(module._children())]

    def modules(self) -> Iterator["Module"]:
        """Yield this module and all beneath it, each once."""
        return (module for _, module in self.named_modules())

    def _named(self, roles: tuple[str, ...], prefix: str, recurse: bool, once: bool) -> Iterator[tuple[str, Any]]:
        modules = self.named_modules(prefix=prefix, remove_duplicate=once) if recurse else [(prefix, self)]
        found = ((_dotted(path, name), value) for path, module in modules for name, value in module._members(*roles))
        return _distinct(found) if once else found

    def named_parameters(
        self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Parameter]]:
        """Yield the parameters with their dotted names. A shared one comes under its first name."""
        return self._named((_Role.PARAMETER,), prefix, recurse, remove_duplicate)

    def parameters(self, recurse: bool = True) -> Iterator[Parameter]:
        """Yield the parameters, each once."""
        return (parameter for _, parameter in self.named_parameters(recurse=recurse))

    def named_buffers(
        self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True
    ) -> Iterator[tuple[str, ndarray]]:
        """Yield the buffers with their dotted names."""
        return self._named(_BUFFERS, prefix, recurse, remove_duplicate)

    def buffers(self, recurse: bool = True) -> Iterator[ndarray]:
        """Yield the buffers, each once."""
        return (buffer for _, buffer in self.named_buffers(recurse=recurse))

    def apply(self, fn: Callable[["Module"], object]) -> Self:
        """Call `fn` on every module of the tree, children first."""
        for child in self.children():
            child.apply(fn)
        fn(self)
        return self

    # ---- training

    def train(self, mode: bool = True) -> Self:
        """Switch the tree to training or to evaluation, which dropout and batch normalization tell apart."""
        if not isinstance(mode, bool):
            raise ValueError(f"train takes True or False, not {type(mode).__name__}: it only sets the mode")
        self.training = mode
        for child in self.children():
            child.train(mode)
        return self

    def eval(self) -> Self:
        """Do `train(False)`. Gradients are still recorded, unless under `nn.no_grad()`."""
        return self.train(False)

    def requires_grad_(self, requires_grad: bool = True) -> Self:
        """Freeze all parameters, or thaw them."""
        for parameter in self.parameters():
            parameter.requires_grad = requires_grad
        return self

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Drop the parameters' gradients, or fill them with zeros."""
        for parameter in self.parameters():
            if set_to_none:
                parameter.grad = None
            elif parameter.grad is not None:
                values(parameter.grad)[...] = 0

    # ---- state

    def _state(self) -> Iterator[tuple[str, ndarray, bool]]:
        """Yield each key of `state_dict`, the array itself, and whether a checkpoint may lack it."""
        for path, module in self.named_modules(remove_duplicate=False):
            for name, array in module._members(_Role.PARAMETER) + module._members(_Role.BUFFER):
                yield _dotted(path, name), array, name in module._optional_state

    def state_dict(self, *, prefix: str = "") -> dict[str, ndarray]:
        """Return the parameters and persistent buffers by name, as plain arrays that share their memory."""
        return {prefix + key: values(array) for key, array, _ in self._state()}

    def load_state_dict(self, state_dict: Mapping[str, Any], strict: bool = True) -> IncompatibleKeys:
        """Copy arrays, from any device or library, into the parameters and buffers. After an error nothing has changed.

        Unless `strict`, keys that only one side has are returned rather than refused.
        """
        return load_arrays(type(self).__name__, list(self._state()), state_dict, strict)

    # ---- devices and types

    def to(self, device: Any = None, dtype: DTypeLike | None = None, non_blocking: bool = False) -> Self:
        """Move the tree to a device, cast its floating-point arrays, or both: `to("rocm:1")`, `to(float16)`, `to(x)`.

        Parameters keep their identity, so an optimizer that has taken no step yet stays valid.
        """
        if isinstance(device, ndarray):
            device, dtype = device.device, device.dtype
        elif device is not None and dtype is None and not _names_device(device):
            device, dtype = None, device
        place = None if device is None else as_device(device)
        kind = None if dtype is None else device_dtype(dtype)
        if kind is not None and dtype_kind(kind) != "f":
            raise TypeError(f"{type(self).__name__}.to casts to floating-point types only, not to {kind}")

        def convert(array: ndarray) -> ndarray:
            if kind is not None and dtype_kind(array.dtype) == "f":
                array = array.astype(kind, copy=False)
            return array if place is None else array.to(place, non_blocking)

        return self._convert(convert)

    def _convert(self, convert: Callable[[ndarray], ndarray]) -> Self:
        # All is converted before anything is replaced, so that a failure does not leave half of the tree behind.
        parameters = [(each, convert(values(each)), grad_values(each)) for each in self.parameters()]
        gradients = [None if gradient is None else convert(gradient) for _, _, gradient in parameters]
        buffers = {id(each): (each, convert(each)) for each in self.buffers()}  # kept alive, for their ids
        for (parameter, array, _), gradient in zip(parameters, gradients, strict=True):
            if (array.device, array.dtype) != (parameter.device, parameter.dtype):
                rebind(parameter, array)
                parameter.grad = gradient
        for module in self.modules():
            vars(module).update({name: buffers[id(each)][1] for name, each in module._members(*_BUFFERS)})
        return self

    def cpu(self) -> Self:
        """Move the tree to the CPU."""
        return self.to("cpu")

    def rocm(self, device: DeviceLike | int = None) -> Self:
        """Move the tree to an AMD GPU."""
        return self.to(choose_gpu("rocm", device, current_device()))

    def cuda(self, device: DeviceLike | int = None) -> Self:
        """Move the tree to a GPU of whichever kind is present."""
        return self.to(choose_gpu(None, device, current_device()))

    def half(self) -> Self:
        """Cast the floating-point arrays to float16."""
        return self.to(dtype="float16")

    def bfloat16(self) -> Self:
        """Cast the floating-point arrays to bfloat16."""
        return self.to(dtype="bfloat16")

    def float(self) -> Self:
        """Cast the floating-point arrays to float32."""
        return self.to(dtype="float32")

    def double(self) -> Self:
        """Cast the floating-point arrays to float64."""
        return self.to(dtype="float64")

    # ---- printing

    def extra_repr(self) -> str:
        """Return the settings that `repr` shows."""
        settings = {name: getattr(self, name) for name in self._shown}
        if "bias" in settings:
            settings["bias"] = settings["bias"] is not None
        return ", ".join(f"{name}={value!r}" for name, value in settings.items())

    def __repr__(self) -> str:
        children = [f"({name}): {child!r}" for name, child in self._children()]
        lines = self.extra_repr().splitlines() + children
        if len(lines) > 1 or children:
            return "\n".join([f"{type(self).__name__}(", textwrap.indent("\n".join(lines), "  "), ")"])
        return f"{type(self).__name__}({''.join(lines)})"


def _distinct(pairs: Iterator[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    seen = set()
    for name, value in pairs:
        if id(value) not in seen:
            seen.add(id(value))
            yield name, value


def _names_device(value: object) -> bool:
    return isinstance(value, Device) or (isinstance(value, str) and not value.startswith(("float", "bfloat")))
