"""Routines that call a function of the user's."""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any, SupportsIndex

import numpy
from numpy.typing import ArrayLike

from rocarray._core.construction import asarray, blank, blank_like, is_scalar
from rocarray._core.conversion import as_operand, find_device
from rocarray._core.dtypes import dtype_kind
from rocarray._core.layout import normalize_axis
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import as_array
from rocarray._core.runtime.device import Device, current_device
from rocarray._core.user_kernels.python.refusal import Refusal
from rocarray._core.user_kernels.python.vectorized import Vectorized
from rocarray._core.views import expand_dims
from rocarray._core.wrapping import keeps_type
from rocarray._routines.arguments import on_host, warn_once
from rocarray._routines.manipulation.shape import moveaxis, ndim

__all__ = ["apply_along_axis", "apply_over_axes", "piecewise", "vectorize"]


@keeps_type("x")
def piecewise(x: ArrayLike, condlist: Any, funclist: Sequence[Any], *args: Any, **kw: Any) -> ndarray:
    """Return `funclist[i]` of the elements where `condlist[i]` holds, and zero elsewhere. Later conditions win.

    An entry of `funclist` is a value, or a function of a vector on the device, which also gets `args` and `kw`. One
    entry more than there are conditions applies where none holds.
    """
    array = as_array(x, condlist)
    is_one_condition = not isinstance(condlist, list | tuple) and ndim(condlist) == 0
    if is_one_condition or (array.ndim and ndim(condlist[0]) == 0):
        condlist = [condlist]
    conditions = [as_operand(condition, array.device).astype(bool, copy=False) for condition in condlist]
    if len(funclist) == len(conditions) + 1:
        conditions.append(~functools.reduce(ndarray.__or__, conditions))
    if len(funclist) != len(conditions):
        count = len(conditions)
        raise ValueError(f"piecewise: with {count} condition(s), either {count} or {count + 1} functions are expected")
    result = blank_like(array, None, "K", None, None)
    result.fill(0)
    for condition, piece in zip(conditions, funclist, strict=True):
        if not callable(piece):
            result[condition] = piece
        elif (chosen := array[condition]).size:
            result[condition] = piece(chosen, *args, **kw)
    return result


def apply_along_axis(func1d: Callable[..., Any], axis: SupportsIndex, arr: ArrayLike, *args: Any, **kwargs: Any) -> Any:
    """Call `func1d` on each vector along an axis. The axes of its results take that axis's place.

    The vectors stay on the device, but each is a call of its own, which is slow.
    """
    array = as_operand(arr)
    place = normalize_axis(axis, array.ndim)
    vectors = moveaxis(array, place, -1)
    others = vectors.shape[:-1]
    if 0 in others:
        raise ValueError(f"cannot apply_along_axis when any of the other dimensions is 0: the shape is {array.shape}")
    warn_once("apply_along_axis calls its function once for each vector, which is slow: prefer functions with an axis=")
    result: Any = None
    for index in numpy.ndindex(others):
        value = as_operand(func1d(vectors[index], *args, **kwargs), array.device)
        if result is None:
            result = blank(others + value.shape, value.dtype, None, array.device)
        result[(*index, ...)] = value
    added = result.ndim - len(others)
    return moveaxis(result, range(len(others), result.ndim), range(place, place + added))


def apply_over_axes(func: Callable[[ndarray, int], Any], a: ArrayLike, axes: Any) -> ndarray:
    """Call `func(array, axis)` for each of the axes in turn. An axis that it removes is put back with extent 1."""
    array = as_operand(a)
    for axis in numpy.atleast_1d(on_host(axes)).tolist():
        place = normalize_axis(axis, array.ndim)
        result = as_operand(func(array, place), array.device)
        if result.ndim not in (array.ndim, array.ndim - 1):
            raise ValueError(f"apply_over_axes: the function made the shape {result.shape} of the shape {array.shape}")
        array = result if result.ndim == array.ndim else expand_dims(result, place)
    return array


def _on_host_as_given(value: Any) -> Any:
    """NumPy tells a scalar from a 0-d array: only the array's element becomes one of Python's numbers."""
    if isinstance(value, ndarray) and is_scalar(value):
        return value.get()[()]
    return on_host(value)


def _returned(value: Any, device: Device | None) -> Any:
    if isinstance(value, tuple):
        return tuple(_returned(part, device) for part in value)
    return asarray(value, device=device) if dtype_kind(numpy.asarray(value).dtype) in "biufc" else value


class vectorize:
    """A Python function of numbers, made to take arrays. The arguments are those of `numpy.vectorize`.

    A function in the subset of Python that `rocarray.kernel` takes is translated, and runs on the device. For any other
    a call copies the arrays to the host, runs the function there on each element, and copies numeric results back. It
    warns of that once, with the reason.
    """

    def __init__(
        self,
        pyfunc: Callable[..., Any] | None = None,
        otypes: Any = None,
        doc: str | None = None,
        excluded: Iterable[int | str] | None = None,
        cache: bool = False,
        signature: str | None = None,
    ) -> None:
        self._make = functools.partial(
            numpy.vectorize, otypes=otypes, doc=doc, excluded=excluded, cache=cache, signature=signature
        )
        self._on_host: Any = None
        if pyfunc is not None:
            self._wrap(pyfunc)

    def __reduce__(self) -> tuple[Any, ...]:
        settings = dict(self._make.keywords)
        if self._on_host is not None:
            settings.update(otypes=self.otypes, excluded=self.excluded)
        return type(self), (getattr(self, "pyfunc", None), *settings.values())

    def _wrap(self, pyfunc: Callable[..., Any]) -> None:
        self._on_host = self._make(pyfunc)
        functools.update_wrapper(self, pyfunc, updated=())
        self.__doc__ = self._on_host.__doc__
        self.pyfunc, self.otypes, self.excluded = pyfunc, self._on_host.otypes, self._on_host.excluded
        self.cache, self.signature = self._on_host.cache, self._on_host.signature
        self._on_device = Vectorized(pyfunc)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self._on_host is None:  # `@vectorize(otypes=...)` is now given its function
            self._wrap(*args, **kwargs)
            return self
        given: dict[Any, Any] = {**dict(enumerate(args)), **kwargs}
        mapped = {key: value for key, value in given.items() if key not in self.excluded}
        device = find_device(tuple(mapped.values()))
        reason = "it has a signature"
        if self.signature is None:
            try:
                return self._on_device.run(given, self.excluded, self.otypes, device or current_device())
            except Refusal as refusal:
                reason = str(refusal)
        name = getattr(self.pyfunc, "__name__", "a function")
        warn_once(f"vectorize runs {name} on the host, one element at a time, which is slow: {reason}")
        given.update({key: _on_host_as_given(value) for key, value in mapped.items()})
        positional = [given.pop(index) for index in range(len(args))]
        return _returned(self._on_host(*positional, **given), device)
