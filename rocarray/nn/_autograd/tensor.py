"""The array that records the operations on it, so that their gradients can be found."""

import math
import sys
from collections.abc import Callable
from typing import Any

import numpy
from numpy.typing import DTypeLike

from rocarray._core import protocols
from rocarray._core.construction import asarray, ones
from rocarray._core.ndarray import ndarray
from rocarray._core.ufunc import CLIP
from rocarray.nn._autograd import calls, errors, products, reductions, tracking, writing
from rocarray.nn._autograd.tracking import Tracked, needs_grad, untracked, values

# Routines that show or store an array. Any other that read a tensor on the host would go on to compute with it.
_MAY_READ = ("printing", "formatting", "files", "devices", "testing", "nn", "amp", "optim", "cuda_compat")


class Hook:
    """A registered function, until `remove` is called or its `with` block ends."""

    def __init__(self, hooks: dict[object, Any], function: Callable[..., Any]) -> None:
        self._hooks, self._key = hooks, object()
        hooks[self._key] = function

    def remove(self) -> None:
        """Stop calling the function."""
        self._hooks.pop(self._key, None)

    def __enter__(self) -> "Hook":
        return self

    def __exit__(self, *exception: object) -> None:
        self.remove()


def _reading(name: str) -> Any:
    """A method that gives the elements to the host, which is how a user leaves the graph."""
    method = getattr(ndarray, name)

    def read(self: "Tensor", *arguments: Any, **keywords: Any) -> Any:
        if needs_grad(self):
            caller = sys._getframe(1)
            path = caller.f_globals.get("__name__", "").split(".")
            if path[0] == "rocarray" and not any(part in _MAY_READ for part in path):
                raise errors.no_derivative(f"this argument of {caller.f_code.co_name}")
        return method(values(self), *arguments, **keywords)

    read.__name__, read.__doc__ = name, method.__doc__
    return read


def _on_values(name: str) -> Any:
    """A method whose result is of a kind that has no gradient."""
    method = getattr(ndarray, name)

    def call(self: "Tensor", *arguments: Any, **keywords: Any) -> Any:
        result = method(values(self), *map(values, arguments), **keywords)
        return untracked(result) if type(result) is ndarray else result

    call.__name__, call.__doc__ = name, method.__doc__
    return call


class Tensor(Tracked):
    """An array that can require a gradient. The results of operations on it are tensors too.

    `Tensor(data, dtype=None, *, requires_grad=False, device=None)` is a new leaf with the elements of `asarray(data)`,
    so it shares the memory of an array that already has that type and device.
    """

    __array_priority__ = 10.0
    __hash__ = object.__hash__

    def __new__(
        cls, data: Any, dtype: DTypeLike | None = None, *, requires_grad: bool = False, device: Any = None
    ) -> Any:
        tensor = tracking.instance_of(cls, values(asarray(values(data), dtype, device=device)))
        tensor.requires_grad = requires_grad
        return tensor

    # The graph

    def requires_grad_(self, requires_grad: bool = True) -> "Tensor":
        """Set `requires_grad`, and return the tensor."""
        self.requires_grad = requires_grad
        return self

    def detach(self) -> "Tensor":
        """Return a tensor on the same memory that requires no gradient."""
        return untracked(values(self))

    def backward(self, gradient: Any = None, retain_graph: bool | None = False) -> None:
        """Add this tensor's gradient to the `grad` of each leaf that it was computed from.

        With several elements it needs `gradient`, their weights. Saved values are freed, unless `retain_graph`.
        """
        if not self.requires_grad:
            raise RuntimeError(
                "backward: this tensor does not require a gradient: it was computed under no_grad, or from no tensor "
                "that requires one"
            )
        if gradient is None:
            if self.size != 1:
                raise RuntimeError(f"backward: a tensor of shape {self.shape} needs a gradient; reduce it, or pass one")
            gradient = ones(self.shape, self.dtype, device=self.device)
        gradient = asarray(values(gradient), device=self.device)
        if gradient.shape != self.shape:
            raise ValueError(f"backward: the gradient has the shape {gradient.shape}, and the tensor {self.shape}")
        self._backward(gradient, bool(retain_graph))

    def register_hook(self, hook: Callable[["Tensor"], Any]) -> Hook:
        """Call `hook(gradient)` when a pass has this tensor's whole gradient. It may return one to use instead."""
        if not self.requires_grad:
            raise RuntimeError("register_hook: this tensor does not require a gradient")
        return Hook(self._gradient_hooks(), lambda gradient: hook(untracked(gradient)))

    def register_post_accumulate_grad_hook(self, hook: Callable[["Tensor"], None]) -> Hook:
        """Call `hook(leaf)` when a pass has added its whole gradient to this leaf's `grad`."""
        if not self.requires_grad or not self.is_leaf:
            raise RuntimeError("register_post_accumulate_grad_hook: this tensor is not a leaf that requires a gradient")
        return Hook(self._accumulation_hooks(), hook)

    # Operations that `ndarray` would not hand over

    def __array_ufunc__(self, ufunc: Any, method: str, /, *inputs: Any, **keywords: Any) -> Any:
        return calls.array_ufunc(ufunc, method, inputs, keywords)

    def __matmul__(self, other: Any) -> Any:
        return products.multiply(self, other) if isinstance(other, ndarray) else protocols.matmul(self, other)

    def __rmatmul__(self, other: Any) -> Any:
        return products.multiply(other, self) if isinstance(other, ndarray) else protocols.matmul(other, self)

    __getitem__ = writing.get_item
    __setitem__ = writing.set_item

    def sum(
        self, axis: Any = None, dtype: Any = None, out: Any = None, keepdims: bool = False, initial: Any = None,
        where: Any = True,
    ) -> Any:  # fmt: skip
        """Return the sum over the given axes."""
        return reductions.reduce("add", self, axis, dtype, out, keepdims, initial, where)

    def mean(
        self, axis: Any = None, dtype: Any = None, out: Any = None, keepdims: bool = False, *, where: Any = True
    ) -> Any:
        """Return the mean over the given axes."""
        return reductions.mean(self, axis, dtype, out, keepdims, where)

    def var(
        self, axis: Any = None, dtype: Any = None, out: Any = None, ddof: float = 0, keepdims: bool = False, *,
        where: Any = True, mean: Any = None,
    ) -> Any:  # fmt: skip
        """Return the variance over the given axes."""
        return reductions.variance("var", self, axis, dtype, out, ddof, keepdims, where, mean)

    def std(
        self, axis: Any = None, dtype: Any = None, out: Any = None, ddof: float = 0, keepdims: bool = False, *,
        where: Any = True, mean: Any = None,
    ) -> Any:  # fmt: skip
        """Return the standard deviation over the given axes."""
        return reductions.variance("std", self, axis, dtype, out, ddof, keepdims, where, mean)

    def clip(self, min: Any = None, max: Any = None, out: Any = None, **keywords: Any) -> Any:
        """Return the elements limited to an interval. One that lies on a bound keeps its whole gradient."""
        if not needs_grad(self):
            return super().clip(min, max, out, **keywords)
        return CLIP(self, -math.inf if min is None else min, math.inf if max is None else max, out=out, **keywords)

    def to(self, device: Any = None, non_blocking: Any = False, *, dtype: DTypeLike | None = None) -> Any:
        """Return the tensor on a device, in a type, or both: `to(device)`, `to(dtype)` or `to(device, dtype)`."""
        if isinstance(device, type | numpy.dtype):
            device, dtype = None, device
        if isinstance(non_blocking, type | numpy.dtype):
            non_blocking, dtype = False, non_blocking
        moved = self if device is None else super().to(device, non_blocking)
        return moved if dtype is None else moved.astype(dtype, copy=False)

    # Leaving the graph

    get, numpy, item, tolist, tobytes = map(_reading, ("get", "numpy", "item", "tolist", "tobytes"))
    __float__, __complex__ = map(_reading, ("__float__", "__complex__"))
    __bool__, __int__, __trunc__, is_integer = map(_on_values, ("__bool__", "__int__", "__trunc__", "is_integer"))
    argmin, argmax, any, all = map(_on_values, ("argmin", "argmax", "any", "all"))
    __str__, __format__ = map(_on_values, ("__str__", "__format__"))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        if needs_grad(self):
            raise errors.no_derivative("conversion to NumPy")
        return values(self).__array__(dtype, copy)

    def __repr__(self) -> str:
        text = repr(self.detach()) if self.requires_grad else super().__repr__()
        text = type(self).__name__ + text[text.index("(") :]
        if not self.requires_grad:
            return text
        return f"{text[:-1]}, {'requires_grad=True' if self.is_leaf else f'grad_fn={self.grad_fn!r}'})"


Tensor.__module__ = "rocarray.nn"
tracking.register_result_type(Tensor)
