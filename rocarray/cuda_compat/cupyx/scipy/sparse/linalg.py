"""`rocarray.scipy.sparse.linalg`, with CuPy's arguments: `tol` before CuPy 14, and `rtol` from then on."""

from typing import Any as _Any

from rocarray._core.ndarray import ndarray as _ndarray
from rocarray.cuda_compat._names import missing_attributes as _missing_attributes
from rocarray.scipy.sparse import linalg as _linalg
from rocarray.scipy.sparse.linalg import *  # noqa: F403


def _tolerances(name: str, tol: float | None, rtol: float | None, atol: float | None) -> dict[str, _Any]:
    if tol is not None and rtol is not None:
        raise TypeError(f"{name}: tol and rtol are two names for one argument")
    return {"rtol": tol if tol is not None else rtol if rtol is not None else 1e-5, "atol": atol or 0.0}


def cg(  # type: ignore[no-redef]
    A: _Any,
    b: _Any,
    x0: _Any = None,
    tol: float | None = None,
    maxiter: int | None = None,
    M: _Any = None,
    callback: _Any = None,
    atol: float | None = None,
    *,
    rtol: float | None = None,
) -> tuple[_ndarray, int]:
    """Solve `A @ x = b` by conjugate gradients."""
    return _linalg.cg(A, b, x0, maxiter=maxiter, M=M, callback=callback, **_tolerances("cg", tol, rtol, atol))


def gmres(  # type: ignore[no-redef]
    A: _Any,
    b: _Any,
    x0: _Any = None,
    tol: float | None = None,
    restart: int | None = None,
    maxiter: int | None = None,
    M: _Any = None,
    callback: _Any = None,
    atol: float | None = None,
    callback_type: str | None = None,
    *,
    rtol: float | None = None,
) -> tuple[_ndarray, int]:
    """Solve `A @ x = b` by GMRES. `maxiter` counts steps and not cycles, and the callback is given residuals."""
    length = max(min(restart or 20, A.shape[0]), 1)
    cycles = -(-(10 * A.shape[0] if maxiter is None else maxiter) // length)
    options = {"M": M, "callback": callback, "callback_type": callback_type or "pr_norm"}
    x, status = _linalg.gmres(
        A, b, x0, restart=restart, maxiter=cycles, **options, **_tolerances("gmres", tol, rtol, atol)
    )
    return x, status * length


__getattr__ = _missing_attributes(__name__)
