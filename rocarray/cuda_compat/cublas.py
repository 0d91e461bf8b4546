"""BLAS on arrays. Products go to the device's library, and the rest are fused kernels."""

from typing import Any

import rocarray
from rocarray._core.ndarray import ndarray
from rocarray._core.publishing import publish as _publish
from rocarray.cuda_compat._names import missing_attributes
from rocarray.rocm import rocblas

__all__ = [
    "asum",
    "axpy",
    "batched_gesv",
    "dgmm",
    "dot",
    "dotc",
    "dotu",
    "geam",
    "gemm",
    "gemv",
    "ger",
    "gerc",
    "geru",
    "get_batched_gesv_limit",
    "iamax",
    "iamin",
    "nrm2",
    "sbmv",
    "scal",
    "set_batched_gesv_limit",
    "syrk",
]

_batched_gesv_limit = 256


def _check(name: str, **arrays: tuple[Any, int]) -> None:
    """Check arrays, each given with its rank."""
    for label, (array, rank) in arrays.items():
        if not isinstance(array, ndarray) or array.dtype.char not in "fdFD":
            raise TypeError(f"{name}: {label} must be an array of float32, float64, complex64 or complex128")
        if array.ndim != rank:
            raise ValueError(f"{name}: {label} must have {rank} axes, not {array.ndim}")
    if len(types := {array.dtype.name for array, _ in arrays.values()}) > 1:
        raise TypeError(f"{name}: the arrays must have one dtype, not {' and '.join(sorted(types))}")


def _operated(name: str, matrix: ndarray, how: Any) -> ndarray:
    if how not in ("N", "T", "H", 0, 1, 2):
        raise TypeError(f"{name}: a transpose is 'N', 'T' or 'H', not {how!r}")
    return matrix if how in ("N", 0) else matrix.T if how in ("T", 1) else matrix.T.conj()


def _scaled(factor: Any, array: ndarray) -> ndarray:
    return rocarray.asarray(factor, device=array.device).astype(array.dtype).reshape(()) * array


def _store(name: str, result: ndarray, out: Any, beta: Any = 0) -> Any:
    """Return `result + beta * out`, in `out` if there is one. That is not read where `beta` is 0."""
    if out is None:
        return result
    if out.shape != result.shape and (out.size, result.size) != (1, 1):
        raise ValueError(f"{name}: the result has shape {result.shape}, and is to go in {out.shape}")
    if isinstance(beta, ndarray) or beta != 0:
        result = rocarray.where(beta == 0, result, result + _scaled(beta, out))
    out[...] = result if isinstance(out, ndarray) else result.get()
    return out


def _sizes(name: str, x: ndarray) -> ndarray:
    _check(name, x=(x, 1))
    return abs(x.real) + abs(x.imag) if x.dtype.kind == "c" else abs(x)


def iamax(x: ndarray, out: Any = None) -> Any:
    """Return the index, from 1, of the first element with the largest `|real| + |imag|`."""
    return _store("iamax", (_sizes("iamax", x).argmax() + 1).astype("i"), out)


def iamin(x: ndarray, out: Any = None) -> Any:
    """Return the index, from 1, of the first element with the smallest `|real| + |imag|`."""
    return _store("iamin", (_sizes("iamin", x).argmin() + 1).astype("i"), out)


def asum(x: ndarray, out: Any = None) -> Any:
    """Return the sum of `|real| + |imag|`."""
    return _store("asum", _sizes("asum", x).sum(), out)


def nrm2(x: ndarray, out: Any = None) -> Any:
    """Return the Euclidean norm."""
    _check("nrm2", x=(x, 1))
    return _store("nrm2", rocblas.nrm2(rocblas.create_handle(x.device), x), out)


def axpy(a: Any, x: ndarray, y: ndarray) -> None:
    """Add `a * x` to `y`."""
    _check("axpy", x=(x, 1), y=(y, 1))
    _store("axpy", _scaled(a, x), y, 1)


def scal(a: Any, x: ndarray) -> None:
    """Multiply `x` by `a`."""
    _check("scal", x=(x, 1))
    x[...] = _scaled(a, x)


def dotu(x: ndarray, y: ndarray, out: Any = None) -> Any:
    """Return the sum of `x * y`."""
    _check("dot", x=(x, 1), y=(y, 1))
    return _store("dot", x @ y, out)


def dotc(x: ndarray, y: ndarray, out: Any = None) -> Any:
    """Return the sum of `conj(x) * y`."""
    _check("dotc", x=(x, 1), y=(y, 1))
    return _store("dotc", rocarray.vdot(x, y), out)


def gemv(transa: Any, alpha: Any, a: ndarray, x: ndarray, beta: Any, y: ndarray) -> None:
    """Set `y` to `alpha * op(a) @ x + beta * y`."""
    _check("gemv", a=(a, 2), x=(x, 1), y=(y, 1))
    _store("gemv", _scaled(alpha, _operated("gemv", a, transa) @ x), y, beta)


def geru(alpha: Any, x: ndarray, y: ndarray, a: ndarray) -> None:
    """Add `alpha * outer(x, y)` to `a`."""
    _check("ger", a=(a, 2), x=(x, 1), y=(y, 1))
    _store("ger", _scaled(alpha, x[:, None] * y), a, 1)


def gerc(alpha: Any, x: ndarray, y: ndarray, a: ndarray) -> None:
    """Add `alpha * outer(x, conj(y))` to `a`."""
    geru(alpha, x, rocarray.conj(y), a)


def _require_real(name: str, x: Any) -> None:
    if rocarray.iscomplexobj(x):
        raise TypeError(f"{name} is for real arrays: use {name}u, or {name}c to conjugate")


def dot(x: ndarray, y: ndarray, out: Any = None) -> Any:
    """Like `dotu`, for real vectors."""
    _require_real("dot", x)
    return dotu(x, y, out)


def ger(alpha: Any, x: ndarray, y: ndarray, a: ndarray) -> None:
    """Like `geru`, for real vectors."""
    _require_real("ger", x)
    geru(alpha, x, y, a)


def sbmv(k: int, alpha: Any, a: ndarray, x: ndarray, beta: Any, y: ndarray, lower: bool = False) -> ndarray:
    """Set `y` to `alpha * A @ x + beta * y`, where the rows of `a` are `k + 1` diagonals of the symmetric `A`."""
    _check("sbmv", a=(a, 2), x=(x, 1), y=(y, 1))
    if not 0 <= k < a.shape[0] or a.shape[1] != x.size:
        raise ValueError(f"sbmv: the shape {a.shape} does not hold {k + 1} diagonals of length {x.size}")
    total = a[0 if lower else k] * x
    for gap in range(1, min(k + 1, x.size)):
        diagonal = a[gap, :-gap] if lower else a[k - gap, gap:]
        total[gap:] += diagonal * x[:-gap]
        total[:-gap] += diagonal * x[gap:]
    return _store("sbmv", _scaled(alpha, total), y, beta)


def gemm(
    transa: Any, transb: Any, a: ndarray, b: ndarray, out: ndarray | None = None, alpha: Any = 1.0, beta: Any = 0.0
) -> ndarray:
    """Return `alpha * op(a) @ op(b) + beta * out`."""
    _check("gemm", a=(a, 2), b=(b, 2), out=(a if out is None else out, 2))
    return _store("gemm", _scaled(alpha, _operated("gemm", a, transa) @ _operated("gemm", b, transb)), out, beta)


def geam(
    transa: Any, transb: Any, alpha: Any, a: ndarray, beta: Any, b: ndarray, out: ndarray | None = None
) -> ndarray:
    """Return `alpha * op(a) + beta * op(b)`."""
    _check("geam", a=(a, 2), b=(b, 2), out=(a if out is None else out, 2))
    first, second = _operated("geam", a, transa), _operated("geam", b, transb)
    if first.shape != second.shape:
        raise ValueError(f"geam: the shapes {first.shape} and {second.shape}, as transposed, differ")
    return _store("geam", _scaled(alpha, first) + _scaled(beta, second), out)


def dgmm(side: Any, a: ndarray, x: ndarray, out: ndarray | None = None, incx: int = 1) -> ndarray:
    """Return `diag(x) @ a` for the side "L", or `a @ diag(x)` for "R", taking every `incx`-th element of `x`."""
    _check("dgmm", a=(a, 2), x=(rocarray.ravel(x), 1), out=(a if out is None else out, 2))
    if side not in ("L", "R", 0, 1):
        raise ValueError(f"dgmm: the side is 'L' or 'R', not {side!r}")
    left = side in ("L", 0)
    count = a.shape[0 if left else 1]
    if (count - 1) * abs(incx) >= x.size:
        raise ValueError(f"dgmm: x has {x.size} elements, too few for {count} that are {abs(incx)} apart")
    diagonal = x.ravel("K")[:: abs(incx)][:count][:: 1 if incx > 0 else -1] if incx else x.ravel("K")[:1]
    return _store("dgmm", a * (diagonal[:, None] if left else diagonal), out)


def syrk(
    trans: Any, a: ndarray, out: ndarray | None = None, alpha: Any = 1.0, beta: Any = 0.0, lower: bool = False
) -> ndarray:
    """Set one triangle of `out`, by default zeros, to that of `alpha * op(a) @ op(a).T + beta * out`."""
    _check("syrk", a=(a, 2), out=(a if out is None else out, 2))
    rows = _operated("syrk", a, trans)
    full = _scaled(alpha, rows @ rows.T)
    if out is None:
        return rocarray.tril(full) if lower else rocarray.triu(full)
    triangle = rocarray.tri(len(full), dtype=bool, device=a.device)
    rocarray.copyto(out, _store("syrk", full, out.copy(), beta), where=triangle if lower else triangle.T)
    return out


def batched_gesv(a: ndarray, b: ndarray) -> ndarray:
    """Solve a stack of systems. `b` has a vector or a matrix for each."""
    return rocarray.linalg.solve(a, b[..., None])[..., 0] if b.ndim == a.ndim - 1 else rocarray.linalg.solve(a, b)


def get_batched_gesv_limit() -> int:
    """Return what `set_batched_gesv_limit` was given."""
    return _batched_gesv_limit


def set_batched_gesv_limit(limit: int) -> None:
    """Take a hint about sizes, which changes no result. `linalg.solve` chooses its own method."""
    global _batched_gesv_limit
    _batched_gesv_limit = limit


__getattr__ = missing_attributes(__name__)


_publish(globals())
