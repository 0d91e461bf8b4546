"""BLAS routines under their own names, which update arrays in place. They work on every device.

Matrices are ordinary arrays in any layout, so `gemm(handle, a, b, c)` sets `c` to `a @ b`.
"""

import threading
from numbers import Complex
from typing import Any, Literal, Self

import numpy

from rocarray._core import matmul
from rocarray._core.dtypes import dtype_kind
from rocarray._core.hints import DeviceLike
from rocarray._core.ndarray import ndarray
from rocarray._core.publishing import Transient
from rocarray._core.publishing import publish as _publish
from rocarray._core.runtime.device import Device, as_device_or_index
from rocarray._core.ufuncs.ufunc_calls import apply
from rocarray._core.vendor.providers import BLAS
from rocarray._routines.arguments import widened
from rocarray._routines.products.matrix import conjugated
from rocarray.rocm import _vectors

__all__ = ["Handle", "axpy", "create_handle", "destroy_handle", "dot", "gemm", "gemv", "nrm2"]

Transpose = bool | Literal["N", "T", "C"]


class Handle(Transient):
    """The right to call BLAS on one device from one thread. As a context manager it is destroyed at the end."""

    def __init__(self, device: DeviceLike | int = None) -> None:
        self._device = as_device_or_index(device)
        self._owner = threading.current_thread()
        self._destroyed = False
        BLAS[self._device]  # reports a missing library now

    @property
    def device(self) -> Device:
        """The device of the arrays that it takes."""
        return self._device

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._destroyed = True

    def __repr__(self) -> str:
        return f"<{'destroyed ' if self._destroyed else ''}BLAS handle on {self._device}>"


def create_handle(device: DeviceLike | int = None) -> Handle:
    """Return a handle for the calling thread on a device, by default the current one. It follows the current stream."""
    return Handle(device)


def destroy_handle(handle: Handle) -> None:
    """End a handle's life, from any thread. Work that it has begun still completes."""
    _require_live("destroy_handle", handle)
    handle._destroyed = True


def _require_live(name: str, handle: Handle) -> None:
    if not isinstance(handle, Handle):
        raise TypeError(f"{name}: the first argument must be a handle from create_handle, not {type(handle).__name__}")
    if handle._destroyed:
        raise ValueError(f"{name}: the handle has been destroyed; make another with create_handle")


def _check(name: str, handle: Handle, **arrays: tuple[Any, int]) -> numpy.dtype:
    """Check the handle, and arrays given with their ranks. Return the type that they share."""
    _require_live(name, handle)
    if handle._owner is not threading.current_thread():
        raise ValueError(f"{name}: the handle belongs to the thread {handle._owner.name!r}; create one in this thread")
    for label, (array, rank) in arrays.items():
        if not isinstance(array, ndarray):
            raise TypeError(f"{name}: {label} must be a rocarray.ndarray, not {type(array).__name__}")
        if array.device is not handle.device:
            raise ValueError(f"{name}: {label} is on {array.device}, but the handle belongs to {handle.device}")
        if array.ndim != rank:
            raise ValueError(f"{name}: {label} must be {rank}-dimensional, but has the shape {array.shape}")
    dtype, *others = {array.dtype for array, _ in arrays.values()}
    if others or dtype_kind(dtype) not in "fc":
        given = ", ".join(f"{label} is {array.dtype}" for label, (array, _) in arrays.items())
        raise TypeError(f"{name}: the arrays must have one floating-point or complex type, but {given}")
    return dtype


def _factor(name: str, label: str, value: Any, dtype: numpy.dtype) -> complex:
    if isinstance(value, ndarray | numpy.ndarray | numpy.generic) and value.ndim == 0:
        value = value.item()
    if not isinstance(value, Complex):
        raise TypeError(f"{name}: {label} must be a number, not {type(value).__name__}")
    number = complex(value)
    if number.imag and dtype.kind != "c":
        raise TypeError(f"{name}: {label} is complex, but the arrays are {dtype}")
    return number if number.imag else number.real


def _operated(name: str, matrix: ndarray, how: Transpose) -> ndarray:
    if not isinstance(how, bool | numpy.bool | str) or how not in (False, True, "N", "T", "C"):
        raise ValueError(f"{name}: a transpose is False or 'N', True or 'T', or 'C' to conjugate as well, not {how!r}")
    return matrix if how in (False, "N") else conjugated(matrix.T) if how == "C" else matrix.T


def _update(name: str, a: ndarray, b: ndarray, c: ndarray, alpha: Any, beta: Any) -> ndarray:
    alpha, beta = _factor(name, "alpha", alpha, c.dtype), _factor(name, "beta", beta, c.dtype)
    if a.shape[1] != b.shape[0] or c.shape != a.shape[:1] + b.shape[1:]:
        raise ValueError(f"{name}: shapes {a.shape} and {b.shape}, as transposed, do not multiply to {c.shape}")
    if alpha == 1 and beta == 0:
        matmul.multiply(a, b, -1, c)
    elif alpha == 0 or b.shape[0] == 0:
        c[...] = widened(c) * beta if beta else 0
    elif not matmul.try_update(a, b, c, alpha, beta):
        product = matmul.multiply(widened(a), widened(b)) * alpha
        c[...] = product + widened(c) * beta if beta else product
    return c


def gemm(
    handle: Handle,
    a: ndarray,
    b: ndarray,
    c: ndarray,
    alpha: complex = 1.0,
    beta: complex = 0.0,
    trans_a: Transpose = False,
    trans_b: Transpose = False,
) -> ndarray:
    """Set `c` to `alpha * op(a) @ op(b) + beta * c`, and return it.

    `op` is chosen by `trans_a` and `trans_b`: False or "N", True or "T", or "C" for the conjugate transpose. As in
    BLAS, `c` is not read if `beta` is 0, nor `a` and `b` if `alpha` is. `c` may overlap them.
    """
    _check("gemm", handle, a=(a, 2), b=(b, 2), c=(c, 2))
    return _update("gemm", _operated("gemm", a, trans_a), _operated("gemm", b, trans_b), c, alpha, beta)


def gemv(
    handle: Handle,
    a: ndarray,
    x: ndarray,
    y: ndarray,
    alpha: complex = 1.0,
    beta: complex = 0.0,
    trans: Transpose = False,
) -> ndarray:
    """Set the vector `y` to `alpha * op(a) @ x + beta * y`, and return it. The rules are those of `gemm`."""
    _check("gemv", handle, a=(a, 2), x=(x, 1), y=(y, 1))
    return _update("gemv", _operated("gemv", a, trans), x, y, alpha, beta)


def _check_vectors(name: str, handle: Handle, x: ndarray, y: ndarray) -> numpy.dtype:
    dtype = _check(name, handle, x=(x, 1), y=(y, 1))
    if x.size != y.size:
        raise ValueError(f"{name}: x and y have different lengths, {x.size} and {y.size}")
    return dtype


def axpy(handle: Handle, x: ndarray, y: ndarray, alpha: complex = 1.0) -> ndarray:
    """Add `alpha * x` to the vector `y`, and return that. `x` is not read if `alpha` is 0."""
    alpha = _factor("axpy", "alpha", alpha, _check_vectors("axpy", handle, x, y))
    if alpha and not _vectors.try_axpy(x, y, alpha):
        y[...] = widened(x) * alpha + y
    return y


def dot(handle: Handle, x: ndarray, y: ndarray, conjugate: bool = False) -> ndarray:
    """Return the sum of `x * y`, or with `conjugate` of `conj(x) * y`, as a scalar on the device."""
    _check_vectors("dot", handle, x, y)
    result = _vectors.try_dot(x, y, bool(conjugate))
    return matmul.multiply(conjugated(x) if conjugate else x, y) if result is None else result


def nrm2(handle: Handle, x: ndarray) -> ndarray:
    """Return the Euclidean norm of a vector, as a scalar on the device. Its squares neither overflow nor underflow."""
    # Not rocBLAS's nrm2, which sums the squares unscaled.
    dtype = _check("nrm2", handle, x=(x, 1))
    real = x.real.dtype
    if real != numpy.float64:
        return _length(x.astype(numpy.complex128 if dtype.kind == "c" else numpy.float64)).astype(real)
    limits = numpy.finfo(real)
    scale = abs(x).max(initial=limits.tiny).clip(None, limits.max)
    return _length(abs(x) / scale) * scale


def _length(x: ndarray) -> ndarray:
    sizes = abs(x)
    return apply("sqrt", matmul.multiply(sizes, sizes))


_publish(globals())
