"""Vendor BLAS, LAPACK and FFT behind NumPy's names."""

from types import ModuleType

from workloads.common import GROUPS, Operation, Run, as_input, side, uniform


def library(name: str, full: int, op: Operation, dtype: str = "float32") -> None:
    def build(xp: ModuleType, scale: float) -> Run:
        n = side(full, scale)
        a = uniform(xp, (n, n), "float64", -1, 1)
        a = as_input((a @ a.T / n + xp.eye(n)).astype(dtype))
        b = uniform(xp, (n, n), dtype, -1, 1, seed=1)
        return lambda: op(xp, a, b)

    GROUPS["libraries"][name] = build


library("matmul_f32", 4096, lambda xp, a, b: a @ b)
library("matmul_f64_transposed", 4096, lambda xp, a, b: a.T @ b.T, "float64")
library("matmul_batched", 4096, lambda xp, a, b: a.reshape(-1, 16, 16) @ b.reshape(-1, 16, 16))
library("matvec", 8192, lambda xp, a, b: a @ b[0])
library("einsum", 2048, lambda xp, a, b: xp.einsum("ij,jk,ki->i", a, b, a, optimize=True))
library("solve", 4096, lambda xp, a, b: xp.linalg.solve(a, b), "float64")
library("cholesky", 4096, lambda xp, a, b: xp.linalg.cholesky(a), "float64")
library("eigvalsh", 2048, lambda xp, a, b: xp.linalg.eigvalsh(a), "float64")
library("fft2", 4096, lambda xp, a, b: xp.fft.fft2(b))
