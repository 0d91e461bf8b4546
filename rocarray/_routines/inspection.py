"""Small questions about arrays, and conversions that depend on the answers."""

import math
from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy
from numpy import ScalarType, sctypeDict, typecodes, typing
from numpy.typing import ArrayLike, DTypeLike

from rocarray._core.construction import asanyarray, asarray, ones, to_scalar, zeros
from rocarray._core.conversion import as_operand
from rocarray._core.dtypes import dtype_kind
from rocarray._core.hints import DeviceLike, Order
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import as_array
from rocarray._core.publishing import Transient
from rocarray._core.wrapping import keeps_type
from rocarray._routines.arguments import on_host, operands
from rocarray._routines.arithmetic import ufuncs
from rocarray._routines.manipulation.shape import broadcast_arrays

__all__ = [
    "ScalarType",
    "array_equiv",
    "asarray_chkfinite",
    "broadcast",
    "common_type",
    "fix",
    "iscomplex",
    "isfortran",
    "isreal",
    "iterable",
    "min_scalar_type",
    "mintypecode",
    "ndenumerate",
    "real_if_close",
    "require",
    "sctypeDict",
    "typecodes",
    "typing",
]

_REQUIREMENTS = {
    **{name: name[0] for name in ("C_CONTIGUOUS", "CONTIGUOUS", "F_CONTIGUOUS", "FORTRAN")},
    **{name: name[0] for name in ("ALIGNED", "WRITEABLE", "OWNDATA", "ENSUREARRAY", *"CFAWOE")},
}


def iscomplex(x: ArrayLike) -> ndarray:
    """Return where the imaginary part is not zero."""
    array = as_operand(x)
    return array.imag != 0 if array.dtype.kind == "c" else to_scalar(zeros(array.shape, bool, device=array.device))


@keeps_type("x", scalars=True)
def isreal(x: ArrayLike) -> ndarray:
    """Return where the imaginary part is zero."""
    array = as_operand(x)
    if array.dtype.kind == "c":
        return array.imag == 0
    return to_scalar(ones(array.shape, bool, "F" if array.flags.fnc else "C", device=array.device))


@keeps_type("a")
def real_if_close(a: ArrayLike, tol: float = 100) -> ndarray:
    """Return the real part if every imaginary part is below `tol`, which above 1 counts in machine epsilons."""
    array = as_operand(a)
    if array.dtype.kind != "c":
        return array
    limit = numpy.finfo(array.dtype).eps * tol if tol > 1 else tol
    return array.real if (abs(array.imag) < limit).all() else array


@keeps_type("x", scalars=True)
def fix(x: ArrayLike, out: Any = None) -> ndarray:
    """Round towards zero."""
    return ufuncs.trunc(as_array(x, out), out=out)


def array_equiv(a1: ArrayLike, a2: ArrayLike) -> bool:
    """Return whether two arrays broadcast together and are then equal. This waits for the device."""
    first, second = operands(a1, a2)
    fits = all(m == n or 1 in (m, n) for m, n in zip(first.shape[::-1], second.shape[::-1], strict=False))
    return fits and bool((first == second).all())


def asarray_chkfinite(a: ArrayLike, dtype: DTypeLike | None = None, order: Order = None) -> ndarray:
    """Do what `asarray` does, and raise ValueError at a NaN or an infinity. This waits for the device."""
    array = asarray(a, dtype, order)
    if dtype_kind(array.dtype) in "fc" and not ufuncs.isfinite(array).all():
        raise ValueError("array must not contain infs or NaNs")
    return array


def require(
    a: ArrayLike,
    dtype: DTypeLike | None = None,
    requirements: Iterable[str] | None = None,
    *,
    device: DeviceLike = None,
    like: Any = None,
) -> ndarray:
    """Return the array, copied if that is needed to make it "C" or "F" contiguous, "W"riteable or "O"wning its data."""
    wanted = {_REQUIREMENTS[name.upper()] for name in requirements or ()}
    if wanted >= {"C", "F"}:
        raise ValueError('require: cannot specify both "C" and "F" order')
    order = "C" if "C" in wanted else "F" if "F" in wanted else "A"
    array = (asarray if "E" in wanted else asanyarray)(a, dtype, order, device=device, like=like)
    return array if all(array.flags[flag] for flag in wanted & {"W", "O"}) else array[...].copy(order)


def isfortran(a: Any) -> bool:
    """Return whether an array is contiguous in Fortran's order and not in C's."""
    return bool(a.flags.fnc)


def iterable(y: object) -> bool:
    """Return whether `iter(y)` works."""
    return y.ndim > 0 if isinstance(y, ndarray) else numpy.iterable(y)


def _stand_in(value: Any) -> Any:
    """For an array of ours, an empty NumPy array of its type."""
    return numpy.empty(0, value.dtype) if isinstance(value, ndarray) else value


def common_type(*arrays: Any) -> type:
    """Return the floating-point or complex scalar type that holds the arrays' elements. Integers count as float64."""
    return numpy.common_type(*map(_stand_in, arrays))


def min_scalar_type(a: Any, /) -> numpy.dtype:
    """Return the smallest type that holds a scalar's value, or an array's own type."""
    return a.dtype if isinstance(a, ndarray) and a.ndim else numpy.min_scalar_type(on_host(a))


def mintypecode(typechars: Iterable[Any], typeset: str = "GDFgdf", default: str = "d") -> str:
    """Return the character of the smallest type in `typeset` that holds all the given types, or arrays."""
    given = [typechars] if isinstance(typechars, ndarray) and len(typechars) else typechars
    return numpy.mintypecode([_stand_in(item) for item in given], typeset, default)


def _element(array: ndarray, number: int) -> tuple[tuple[int, ...], ndarray]:
    """The index and the value of an element, by its number in C order."""
    if number >= array.size:
        raise StopIteration
    index = tuple(map(int, numpy.unravel_index(number, array.shape)))
    return index, array[index]


class ndenumerate(Transient, Iterator[tuple[tuple[int, ...], ndarray]]):
    """An iterator over the index and the value of each element, in C order."""

    def __init__(self, arr: ArrayLike) -> None:
        self._array, self._number = as_operand(arr), 0

    def __next__(self) -> tuple[tuple[int, ...], ndarray]:
        item = _element(self._array, self._number)
        self._number += 1
        return item


class broadcast(Transient):
    """The shape to which arrays broadcast, and an iterator over the tuples of their elements that meet."""

    def __init__(self, *arrays: ArrayLike) -> None:
        self._arrays = broadcast_arrays(*arrays)
        self.shape: tuple[int, ...] = self._arrays[0].shape if arrays else ()
        self.ndim = self.nd = len(self.shape)
        self.size = math.prod(self.shape)
        self.numiter = len(arrays)
        self.index = 0

    @property
    def iters(self) -> tuple[Any, ...]:
        """A new flat iterator over each of the broadcast arrays."""
        return tuple(array.flat for array in self._arrays)

    def reset(self) -> None:
        """Start the iteration again."""
        self.index = 0

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> tuple[ndarray, ...]:
        if self.index >= self.size:
            raise StopIteration
        self.index += 1
        return tuple(_element(array, self.index - 1)[1] for array in self._arrays)
