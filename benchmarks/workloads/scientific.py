"""SciPy's routines: from SciPy itself beside NumPy, `cupyx.scipy` beside CuPy, and `rocarray.scipy`."""

import importlib
from types import ModuleType

from workloads.common import Array, Run, count, side, uniform, workload


def scipy_module(xp: ModuleType, name: str) -> ModuleType:
    """Return a submodule, such as "sparse.linalg", of the SciPy that goes with `xp`."""
    package = {"numpy": "scipy", "cupy": "cupyx.scipy"}.get(xp.__name__, "rocarray.scipy")
    return importlib.import_module(f"{package}.{name}")


@workload("scipy")
def gelu_with_erf(xp: ModuleType, scale: float) -> Run:
    erf, x = scipy_module(xp, "special").erf, uniform(xp, count(scale), low=-3, high=3)
    return lambda: 0.5 * x * (1 + erf(x * 0.5**0.5))


def poisson_matrix(xp: ModuleType, n: int) -> Array:
    """The five-point Laplacian of an n by n grid, as CSR."""
    sparse = scipy_module(xp, "sparse")
    line, identity = sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(n, n)), sparse.identity(n)
    return (sparse.kron(identity, line, format="csr") + sparse.kron(line, identity, format="csr")).tocsr()


@workload("scipy")
def sparse_matvec(xp: ModuleType, scale: float) -> Run:
    matrix = poisson_matrix(xp, side(2048, scale))
    x = uniform(xp, matrix.shape[1], "float64", -1, 1)
    return lambda: matrix @ x


@workload("scipy")
def cg_poisson(xp: ModuleType, scale: float) -> Run:
    cg, n = scipy_module(xp, "sparse.linalg").cg, side(1024, scale)
    matrix, b = poisson_matrix(xp, n), uniform(xp, n * n, "float64", -1, 1)
    return lambda: cg(matrix, b, rtol=1e-10, maxiter=n // 4)[0]  # too few to converge, so all do the same work
