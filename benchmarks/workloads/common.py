"""The table of workloads, their sizes and their inputs."""

import functools
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

Array = Any  # of whichever module is being timed
Result = Array | tuple[Array, ...]
Run = Callable[[], Result]
Build = Callable[[ModuleType, float], Run]
Operation = Callable[[ModuleType, Array, Array], Result]
Shape = int | tuple[int, ...]

GROUPS: dict[str, dict[str, Build]] = {
    group: {} for group in ("calls", "kernels", "libraries", "programs", "applications", "scipy")
}
BYTES_MOVED: dict[str, int] = {}  # a kernel's least bytes read plus written, for each element of `count(scale)`
INPUTS: list[Array] = []  # the arrays made for the current workload, so that the harness can change them


def workload(group: str) -> Callable[[Build], Build]:
    def register(build: Build) -> Build:
        GROUPS[group][build.__name__] = build
        return build

    return register


def count(scale: float) -> int:
    return side(8192, scale) ** 2


def side(full: int, scale: float, dims: int = 2) -> int:
    return max(16, int(full * scale ** (1 / dims)) // 16 * 16)


@functools.lru_cache(maxsize=4)
def host_uniform(shape: Shape, dtype: str, low: float, high: float, seed: int) -> np.ndarray:
    values = np.random.default_rng(seed).random(shape, dtype=np.float32)
    return (values * (high - low) + low).astype(dtype)


def as_input(array: Array) -> Array:
    INPUTS.append(array)
    return array


def uniform(
    xp: ModuleType, shape: Shape, dtype: str = "float32", low: float = 0.0, high: float = 1.0, seed: int = 0
) -> Array:
    return as_input(xp.array(host_uniform(shape, dtype, low, high, seed)))


def integers(xp: ModuleType, shape: Shape, high: int, dtype: str = "int64", seed: int = 0) -> Array:
    return as_input(xp.asarray(np.random.default_rng(seed).integers(0, high, shape, dtype=dtype)))
