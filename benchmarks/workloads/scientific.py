"""SciPy's routines: from SciPy itself beside NumPy, `cupyx.scipy` beside CuPy, and `rocarray.scipy`."""

import importlib
from types import ModuleType


def scipy_module(xp: ModuleType, name: str) -> ModuleType:
    """Return a submodule, such as "sparse.linalg", of the SciPy that goes with `xp`."""
    package = {"numpy": "scipy", "cupy": "cupyx.scipy"}.get(xp.__name__, "rocarray.scipy")
    return importlib.import_module(f"{package}.{name}")
