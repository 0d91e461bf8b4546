"""The discrete cosine and sine transforms of types 1 to 4."""

import operator
from typing import Any, Protocol, SupportsIndex

import numpy

import rocarray as xp
from rocarray._core.layout import normalize_axis
from rocarray._core.ndarray import ndarray
from rocarray.fft._calls import Length, Norm, damping_of
from rocarray.scipy.fft._arguments import lengths_and_axes, operand
from rocarray.scipy.fft._by_fourier import BY_TYPE
from rocarray.scipy.fft._fourier import named

_INVERSE_TYPES = {1: 1, 2: 3, 3: 2, 4: 4}


class _OfOneAxis(Protocol):
    def __call__(
        self,
        x: Any,
        type: int = 2,
        n: Length = None,
        axis: SupportsIndex = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
    ) -> ndarray: ...


class _OfAxes(Protocol):
    def __call__(
        self,
        x: Any,
        type: int = 2,
        s: Any = None,
        axes: Any = None,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
    ) -> ndarray: ...


def with_length(x: ndarray, n: int) -> ndarray:
    """Cut the last axis, or pad it with zeros."""
    return x[..., :n] if n <= x.shape[-1] else xp.pad(x, [(0, 0)] * (x.ndim - 1) + [(0, n - x.shape[-1])])


def _along(name: str, array: ndarray, type: int, n: Length, axis: int, norm: Norm, orthogonalize: Any) -> ndarray:
    if operator.index(type) not in BY_TYPE:
        raise ValueError(f"{name}: the type must be 1, 2, 3 or 4, not {type}")
    sine, orthogonal = "dst" in name, norm == "ortho" if orthogonalize is None else bool(orthogonalize)
    if name.startswith("i"):
        type = _INVERSE_TYPES[type]
    length = array.shape[axis] if n is None else operator.index(n)
    period = 2 * (length + (0 if type > 1 else 1 if sine else -1))
    if length < 1 or period < 1:
        raise ValueError(f"{name}: axis {axis} would have {length} points, too few for a transform of type {type}")
    dtype = numpy.dtype(float) if array.dtype.kind in "biu" else array.dtype
    result = xp.empty((*array.shape[:axis], length, *array.shape[axis + 1 :]), dtype, device=array.device)
    if result.size:
        x = with_length(xp.moveaxis(array.astype(dtype, copy=False), axis, -1), length)
        y = xp.moveaxis(result, axis, -1)
        for parts in [(x.real, y.real), (x.imag, y.imag)] if dtype.kind == "c" else [(x, y)]:
            BY_TYPE[type](*parts, sine, period ** -damping_of(name, norm), orthogonal)
    return result


def _of_one_axis(name: str, summary: str) -> _OfOneAxis:
    def transform(
        x: Any,
        type: int = 2,
        n: Length = None,
        axis: SupportsIndex = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
    ) -> ndarray:
        array = operand(name, x, norm, workers)
        return _along(name, array, type, n, normalize_axis(axis, array.ndim), norm, orthogonalize)

    return named(transform, name, summary)


def _of_axes(name: str, summary: str) -> _OfAxes:
    def transform(
        x: Any,
        type: int = 2,
        s: Any = None,
        axes: Any = None,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
    ) -> ndarray:
        array = operand(name, x, norm, workers)
        lengths, chosen = lengths_and_axes(name, array, s, axes)
        for place, axis in enumerate(chosen):
            array = _along(name, array, type, lengths[place] if lengths else None, axis, norm, orthogonalize)
        return array

    return named(transform, name, summary)


dct = _of_one_axis("dct", "Return the cosine transform along an axis. With norm='ortho' its matrix is orthogonal.")
dst = _of_one_axis("dst", "Return the sine transform along an axis. With norm='ortho' its matrix is orthogonal.")
idct = _of_one_axis("idct", "Return the inverse of `dct` of the same type.")
idst = _of_one_axis("idst", "Return the inverse of `dst` of the same type.")
dctn = _of_axes("dctn", "Return `dct` along several axes, by default all.")
dstn = _of_axes("dstn", "Return `dst` along several axes, by default all.")
idctn = _of_axes("idctn", "Return the inverse of `dctn` of the same type.")
idstn = _of_axes("idstn", "Return the inverse of `dstn` of the same type.")
