"""SciPy's routines: from SciPy itself beside NumPy, `cupyx.scipy` beside CuPy, and `rocarray.scipy`."""

import importlib
from types import ModuleType

from workloads.common import Run, count, uniform, workload


def scipy_module(xp: ModuleType, name: str) -> ModuleType:
    """Return a submodule, such as "sparse.linalg", of the SciPy that goes with `xp`."""
    package = {"numpy": "scipy", "cupy": "cupyx.scipy"}.get(xp.__name__, "rocarray.scipy")
    return importlib.import_module(f"{package}.{name}")


@workload("scipy")
def gelu_with_erf(xp: ModuleType, scale: float) -> Run:
    erf, x = scipy_module(xp, "special").erf, uniform(xp, count(scale), low=-3, high=3)
    return lambda: 0.5 * x * (1 + erf(x * 0.5**0.5))
