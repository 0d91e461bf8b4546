"""The array that records the operations on it, so that their gradients can be found."""

import copy
import functools
import math
import operator
import weakref
from collections.abc import Callable
from typing import Any

import numpy
from numpy.typing import DTypeLike

from rocarray._core import protocols
from rocarray._core.construction import asarray, ones
from rocarray._core.layout import normalize_axis
from rocarray._core.ndarray import ndarray
from rocarray._core.subclassing import plain
from rocarray._core.ufuncs.ufunc import CLIP
from rocarray._core.upcalls import ROUTINES
from rocarray.nn._autograd import calls, errors, products, reductions, storing, tracking, writing
from rocarray.nn._autograd.habits import Habits
from rocarray.nn._autograd.tracking import needs_grad, untracked, values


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
            errors.check_reader()
        return method(values(self), *arguments, **keywords)

    read.__name__, read.__doc__ = name, method.__doc__
    return read


def _in_numpys_words(keywords: dict[str, Any]) -> dict[str, Any]:
    renamed = {{"dim": "axis", "keepdim": "keepdims"}.get(name, name): value for name, value in keywords.items()}
    if len(renamed) < len(keywords):
        raise TypeError("dim is another name for axis, and keepdim for keepdims: give only one of each")
    return renamed


def _with_dim(method: Any) -> Any:
    """A reduction that also takes PyTorch's keywords."""

    @functools.wraps(method)
    def call(self: "Tensor", *arguments: Any, **keywords: Any) -> Any:
        return method(self, *arguments, **_in_numpys_words(keywords)) if keywords else method(self, *arguments)

    return call


def _on_values(name: str) -> Any:
    """A method whose result is of a kind that has no gradient."""
    method = getattr(ndarray, name)

    def call(self: "Tensor", *arguments: Any, **keywords: Any) -> Any:
        result = method(values(self), *map(values, arguments), **_in_numpys_words(keywords))
        return untracked(result) if type(result) is ndarray else result

    call.__name__, call.__doc__ = name, method.__doc__
    return call


def _retain(owner: "weakref.ref[Tensor]", gradient: ndarray) -> None:
    if (tensor := owner()) is not None:
        tensor._keep_gradient(gradient)


class Tensor(Habits):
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

    def retain_grad(self) -> None:
        """Make backward passes add to this tensor's `grad` even if it is not a leaf."""
        if not self.requires_grad:
            raise RuntimeError("retain_grad: this tensor does not require a gradient")
        if not self.is_leaf:
            self._gradient_hooks()["retain"] = functools.partial(_retain, weakref.ref(self))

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

    @_with_dim
    def sum(
        self, axis: Any = None, dtype: Any = None, out: Any = None, keepdims: bool = False, initial: Any = None,
        where: Any = True,
    ) -> Any:  # fmt: skip
        """Return the sum over the given axes."""
        return reductions.reduce("add", self, axis, dtype, out, keepdims, initial, where)

    @_with_dim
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

    cumsum, cumprod, prod, argsort = map(_with_dim, (ndarray.cumsum, ndarray.cumprod, ndarray.prod, ndarray.argsort))

    def view(self, *arguments: Any, **keywords: Any) -> Any:
        """Return a view in the shape that integers give. Otherwise as `ndarray.view`, which has no derivative."""
        shape = arguments[0] if len(arguments) == 1 and isinstance(arguments[0], list | tuple) else arguments
        if arguments and not keywords and all(isinstance(extent, int | numpy.integer) for extent in shape):
            return self.reshape(shape, copy=False)
        view = ndarray.view(self.detach(), *arguments, **keywords)
        if not needs_grad(self):
            return view
        if view.dtype != self.dtype or not isinstance(view, Tensor):
            raise errors.no_derivative("a view as another type")
        return self[...]

    def transpose(self, *axes: Any) -> Any:
        """As `ndarray.transpose`. Given two of more axes, it exchanges them."""
        if len(axes) != 2:
            return super().transpose(*axes)
        if self.ndim == 2 and [normalize_axis(axis, 2) for axis in axes] == [0, 1]:
            raise ValueError(
                f"transpose{axes} of a matrix changes nothing in NumPy, and exchanges its axes in PyTorch. "
                f"Write swapaxes{axes} to exchange them, or transpose({axes}) for NumPy's meaning."
            )
        return self.swapaxes(*axes)

    def flatten(self, start_dim: Any = 0, end_dim: int = -1, *, order: Any = None) -> Any:  # type: ignore[override]
        """Return a copy with one axis, as `ndarray.flatten` does. With other axes given, merge just those."""
        if isinstance(start_dim, str) or (start_dim, end_dim) == (0, -1):
            return super().flatten(start_dim or order or "C")
        start, end = normalize_axis(start_dim, self.ndim), normalize_axis(end_dim, self.ndim) + 1
        if start >= end:
            raise ValueError(f"flatten: start_dim, {start_dim}, comes after end_dim, {end_dim}")
        return self.reshape(*self.shape[:start], math.prod(self.shape[start:end]), *self.shape[end:])

    def clip(self, min: Any = None, max: Any = None, out: Any = None, **keywords: Any) -> Any:
        """Return the elements limited to an interval. One that lies on a bound keeps its whole gradient."""
        if not needs_grad(self):
            return super().clip(min, max, out, **keywords)
        return CLIP(self, -math.inf if min is None else min, math.inf if max is None else max, out=out, **keywords)

    def to(self, device: Any = None, non_blocking: Any = False, *, dtype: DTypeLike | None = None) -> Any:
        """Return the tensor on a device, in a type, or both: `to(device, dtype)`, one of the two, or `to(array)`."""
        if isinstance(device, ndarray):
            device, dtype = device.device, device.dtype
        elif isinstance(device, type | numpy.dtype):
            device, dtype = None, device
        if isinstance(non_blocking, type | numpy.dtype):
            non_blocking, dtype = False, non_blocking
        moved = self if device is None else super().to(device, non_blocking)
        return moved if dtype is None else moved.astype(dtype, copy=False)

    # Changes in place

    def fill(self, value: Any) -> None:
        """Set every element to one value."""
        if numpy.ndim(value):
            raise ValueError("setting an array element with a sequence.")
        self[...] = value

    def sort(self, axis: Any = -1, *arguments: Any, **keywords: Any) -> None:
        """Sort the elements along an axis, in place."""
        self[...] = ROUTINES["sort"](self, operator.index(axis), *arguments, **keywords)

    def partition(self, kth: Any, axis: Any = -1, *arguments: Any, **keywords: Any) -> None:
        """Put the `kth` elements along an axis where sorting would, with no larger one before them, in place."""
        self[...] = ROUTINES["partition"](self, kth, operator.index(axis), *arguments, **keywords)

    def resize(self, *new_shape: Any, refcheck: bool = True) -> None:
        """As `ndarray.resize`, for a tensor that requires no gradient."""
        if self.requires_grad:
            raise RuntimeError("a tensor that requires a gradient cannot be resized in place: use reshape")
        super().resize(*new_shape, refcheck=refcheck)

    @property
    def flat(self) -> Any:
        """The elements in C order. Indexing them has no derivative: index `reshape(-1)`."""
        return ROUTINES["flatiter"](plain(self))

    @flat.setter
    def flat(self, value: Any) -> None:
        self.flat[...] = value

    # Copies that are new leaves

    def __reduce__(self) -> tuple[Any, ...]:
        return storing.describe(self)

    def __setstate__(self, state: Any) -> None:
        vars(self).update(state)

    def __deepcopy__(self, memo: Any) -> Any:
        storing.require_leaf(self)
        twin = memo[id(self)] = tracking.instance_of(type(self), values(self).clone())
        twin.requires_grad, twin.grad = self.requires_grad, copy.deepcopy(self.grad, memo)
        vars(twin).update(copy.deepcopy(vars(self), memo))
        return twin

    # Leaving the graph

    get, numpy, item, tolist, tobytes = map(_reading, ("get", "numpy", "item", "tolist", "tobytes"))
    to_numpy, __float__, __complex__ = map(_reading, ("to_numpy", "__float__", "__complex__"))
    __bool__, __int__, __trunc__, is_integer = map(_on_values, ("__bool__", "__int__", "__trunc__", "is_integer"))
    argmin, argmax, any, all = map(_on_values, ("argmin", "argmax", "any", "all"))
    __str__, __format__ = map(_on_values, ("__str__", "__format__"))

    @property
    def data(self) -> Any:
        """The memory, as for an `ndarray`. What PyTorch calls `data` is `detach()`."""
        if needs_grad(self):
            raise errors.no_derivative("`data`, which is an array's memory (PyTorch's `data` is `detach()`),")
        return plain(self).data if self.requires_grad else super().data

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
