"""Methods under PyTorch's names, for those that mean nothing else to an `ndarray`."""

import builtins
from typing import Any, Self

from rocarray import linalg
from rocarray._core import views
from rocarray._core.dtypes import device_dtype, dtype_kind
from rocarray._core.ndarray import ndarray
from rocarray._core.ufuncs.ufunc import where
from rocarray._core.upcalls import ROUTINES
from rocarray._routines.arithmetic import ufuncs as u
from rocarray._routines.creation.basic import ascontiguousarray
from rocarray._routines.indexing.taking import take_along_axis
from rocarray.nn._autograd.tracking import Tracked, untracked
from rocarray.nn._autograd.writing import changeable


def _listed(items: tuple[Any, ...]) -> Any:
    return items[0] if len(items) == 1 and isinstance(items[0], list | tuple) else items


def as_tensor(array: Any) -> Any:
    """Return the result of a routine as a tensor: those that keep no subclass give a plain one if none is recorded."""
    return array if isinstance(array, Tracked) else untracked(array)


def _cast(name: str) -> Any:
    def cast(self: Any) -> Any:
        return self.astype(device_dtype(name), copy=False)

    cast.__doc__ = f"Return the tensor as {name}: itself, if it is that already."
    return cast


def _ufunc(function: Any) -> Any:
    def call(self: Any, *others: Any) -> Any:
        return function(self, *others)

    call.__doc__ = f"Return `rocarray.{function.__name__}` of the tensor."
    return call


def _functional(name: str) -> Any:
    def call(self: Any, *arguments: Any, **keywords: Any) -> Any:
        return ROUTINES[f"nn.{name}"](self, *arguments, **keywords)

    call.__doc__ = f"Return `nn.functional.{name}` of the tensor."
    return call


def _in_place(function: Any) -> Any:
    def call(self: Any, other: Any, *, alpha: builtins.float = 1) -> Any:
        return function(self, other if alpha == 1 else alpha * other, out=changeable(self))

    call.__doc__ = f"Apply `rocarray.{function.__name__}` to the tensor and `alpha * other` in place, and return it."
    return call


class Habits(Tracked):
    """The part of `Tensor` that only gives other names to what NumPy's routines do."""

    __slots__ = ()

    def dim(self) -> builtins.int:
        """Return `ndim`."""
        return self.ndim

    def numel(self) -> builtins.int:
        """Return `size`."""
        return self.size

    def is_floating_point(self) -> builtins.bool:
        """Return whether the type is a real floating-point one."""
        return dtype_kind(self.dtype) == "f"

    def is_contiguous(self) -> builtins.bool:
        """Return whether the elements are dense and in C order."""
        return self.flags.c_contiguous

    def contiguous(self) -> Any:
        """Return the tensor if it is dense and in C order, or else a copy that is."""
        return self if self.flags.c_contiguous else as_tensor(ascontiguousarray(self))

    def type_as(self, other: Any) -> Any:
        """Return the tensor in the type of another array."""
        return self.astype(other.dtype, copy=False)

    def t(self) -> Any:
        """Return `T`."""
        return self.T

    def permute(self, *dims: Any) -> Any:
        """Return a view with the axes in the given order."""
        return self.transpose(_listed(dims))

    def unsqueeze(self, dim: builtins.int) -> Any:
        """Return a view with a new axis of extent 1."""
        return as_tensor(views.expand_dims(self, dim))

    def expand(self, *sizes: Any) -> Any:
        """Return a read-only view that is broadcast to a shape, in which -1 keeps an axis as it is."""
        sizes = _listed(sizes)
        own = (-1,) * (len(sizes) - self.ndim) + self.shape
        shape = [kept if size == -1 else size for size, kept in zip(sizes, own, strict=False)]
        return as_tensor(views.broadcast_to(self, shape))

    def expand_as(self, other: Any) -> Any:
        """Return a read-only view that is broadcast to the shape of another array."""
        return self.expand(other.shape)

    def view_as(self, other: Any) -> Any:
        """Return a view in the shape of another array."""
        return self.reshape(other.shape, copy=False)

    def split(self, size: Any, dim: builtins.int = 0) -> tuple[Any, ...]:
        """Return views along an axis that have this extent, the last perhaps less, or else a list's extents."""
        lines, start, parts = self.swapaxes(0, dim), 0, []
        if isinstance(size, list | tuple):
            if sum(size) != len(lines) or min(size, default=0) < 0:
                raise ValueError(f"split: the sizes {size} do not divide an axis of extent {len(lines)}")
        elif size <= 0:
            raise ValueError(f"split: the size must be positive, not {size}")
        else:
            size = [size] * max(-(-len(lines) // size), 1)
        for extent in size:
            parts.append(lines[start : start + extent].swapaxes(0, dim))
            start += extent
        return tuple(parts)

    def chunk(self, chunks: builtins.int, dim: builtins.int = 0) -> tuple[Any, ...]:
        """Return at most this many views along an axis, all of one extent but the last."""
        if chunks <= 0:
            raise ValueError(f"chunk: the number of chunks must be positive, not {chunks}")
        return self.split(max(-(-self.shape[dim] // chunks), 1), dim)

    def gather(self, dim: builtins.int, index: Any) -> Any:
        """Return, for each element of `index`, the one that it names along an axis."""
        within = [slice(extent) for extent in index.shape]
        within[dim] = slice(None)
        return take_along_axis(self[tuple(within)], index, dim)

    def masked_fill(self, mask: Any, value: Any) -> Any:
        """Return a copy that has `value` where `mask` is true."""
        return where(mask, value, self).astype(self.dtype, copy=False)

    def clamp(self, min: Any = None, max: Any = None) -> Any:
        """Return `clip(min, max)`."""
        return self.clip(min, max)

    def norm(self, p: Any = 2, dim: Any = None, keepdim: builtins.bool = False) -> Any:
        """Return the vector norm over the given axes."""
        return as_tensor(linalg.vector_norm(self, ord=p, axis=dim, keepdims=keepdim))

    def matmul(self, other: Any) -> Any:
        """Return `self @ other`."""
        return self @ other

    def zero_(self) -> Self:
        """Set every element to zero, and return the tensor."""
        return self.fill_(0)

    def fill_(self, value: Any) -> Self:
        """Set every element to one value, and return the tensor."""
        changeable(self).fill(value)
        return self

    def copy_(self, source: Any) -> Self:
        """Assign the elements of an array from any device, and return the tensor."""
        changeable(self)[...] = source.to(self.device) if isinstance(source, ndarray) else source
        return self

    def clamp_(self, min: Any = None, max: Any = None) -> Self:
        """Limit the elements to an interval in place, and return the tensor."""
        return self.clip(min, max, out=changeable(self))  # type: ignore[return-value]

    add_, sub_, mul_, div_ = map(_in_place, (u.add, u.subtract, u.multiply, u.divide))
    abs, neg, pow, square, sqrt = map(_ufunc, (u.absolute, u.negative, u.power, u.square, u.sqrt))
    exp, log, sin, cos, tanh = map(_ufunc, (u.exp, u.log, u.sin, u.cos, u.tanh))
    relu, sigmoid, softmax, log_softmax = map(_functional, ("relu", "sigmoid", "softmax", "log_softmax"))
    half, bfloat16, float, double = map(_cast, ("float16", "bfloat16", "float32", "float64"))
    bool, int, long = map(_cast, ("bool", "int32", "int64"))
