"""CuPy's kernels in Python, on the translator of `rocarray.kernel`."""

import typing as _typing

from rocarray._core.publishing import publish as _publish
from rocarray.cuda_compat.cupyx.jit import cg as cg
from rocarray.cuda_compat.cupyx.jit._device import *  # noqa: F403
from rocarray.cuda_compat.cupyx.jit._interface import rawkernel as rawkernel


def __getattr__(name: str) -> _typing.Any:
    message = f"module 'cupyx.jit' has no attribute {name!r}"
    if name in ("cub", "thrust"):
        message += (
            f": {name} is NVIDIA's own library. In a kernel use loops, shfl_down_sync and shared_memory; "
            "outside one, cupy.sort, cupy.cumsum and the reductions"
        )
    raise AttributeError(message)


_publish(globals())
