"""The BLAS library."""

import numpy

import rocarray
from rocarray._cli.selftest.comparing import INEXACT, agree, same, sample
from rocarray._core.matmul import LEAST_SYRK_SHAPE
from rocarray.rocm import rocblas


def check_matrices() -> None:
    for dtype in ("float16", *INEXACT):
        agree(
            lambda xp, a, b: (a[0] @ b[0], a[0].T @ a[0], a @ b), sample((3, 40, 50), dtype), sample((3, 50, 30), dtype)
        )


def check_symmetric_products() -> None:
    """Only large ones have a routine of their own."""
    for dtype in INEXACT:
        agree(lambda xp, a: a @ a.T, sample(LEAST_SYRK_SHAPE, dtype))


def check_matrices_with_vectors() -> None:
    for dtype in INEXACT:
        agree(lambda xp, a, v: (a[0] @ v[0], a @ v), sample((3, 40, 50), dtype), sample((3, 50, 1), dtype))


def check_vectors() -> None:
    handle = rocblas.create_handle()
    for dtype in INEXACT:
        x, y = sample(1000, dtype) + 1, sample(1000, dtype, seed=1) + 1
        a, b = rocarray.asarray(x), rocarray.asarray(y)
        same((rocblas.dot(handle, a, b), rocblas.dot(handle, a, b, conjugate=True)), (x @ y, numpy.vdot(x, y)))
        same(rocblas.axpy(handle, a, b, 2), 2 * x + y)
