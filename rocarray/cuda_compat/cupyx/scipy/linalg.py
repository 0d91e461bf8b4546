"""`rocarray.scipy.linalg`, with CuPy's rules where they are not SciPy's."""

from numpy.typing import ArrayLike as _ArrayLike

from rocarray._core.ndarray import ndarray as _ndarray
from rocarray._routines.arguments import operands as _operands
from rocarray.cuda_compat._names import missing_attributes as _missing_attributes
from rocarray.scipy import linalg as _linalg
from rocarray.scipy.linalg import *  # noqa: F403


def solve_triangular(  # type: ignore[no-redef]
    a: _ArrayLike,
    b: _ArrayLike,
    trans: int | str = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = False,
) -> _ndarray:
    """Solve `a @ x = b` with one triangle of `a`. A `b` with one axis fewer than `a` is a stack of vectors."""
    left, right = _operands(a, b)
    vectors = right.ndim == left.ndim - 1
    sides = right[..., None] if vectors else right
    solution = _linalg.solve_triangular(left, sides, trans, lower, unit_diagonal, overwrite_b, check_finite)
    return solution[..., 0] if vectors else solution


__getattr__ = _missing_attributes(__name__)
