"""What to use in place of each of CuPy's names that we lack."""

import importlib
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy

PACKAGE = "rocarray.cuda_compat"

_SCIPY = "copy the array with .get() and use SciPy"
_SPARSE = "use cupyx.scipy.sparse"
_COMPILING = "use cupy.RawModule, which compiles source and loads code objects"
_MANAGED = "use cupy.cuda.malloc_managed, whose memory moves when it is used"
_NETWORKS = "there is no interface to cuDNN; rocarray.nn.functional has convolution and pooling"
_PEERS = "move an array with `array.to(device)`, or with cupy.asarray inside `with device:`"
_PROFILER = "use `with rocarray.rocm.profiler.profile():`, which reports kernels, transfers and flushes"
_POOLS = "use cupy.get_default_memory_pool(), which is ordered by stream"

# The longest key that a name begins with decides. A key that ends in * covers every name with that beginning.
_ADVICE = {
    "cupy.array_api": "the namespace itself follows the Array API standard",
    "cupy.cudnn": _NETWORKS,
    "cupy.cusolver": "use cupy.linalg",
    "cupy.cusparse": _SPARSE,
    "cupy.cutensor": "use cupy.einsum",
    "cupy.make_aligned_dtype": "arrays hold no records; for a kernel's struct, use numpy.dtype(..., align=True)",
    "cupy.ndarray.cstruct": "pass the array, its shape and its strides as separate arguments",
    "cupy.ndarray.mdspan": "pass the array, its shape and its strides as separate arguments",
    "cupy.prof": "use cupyx.profiler.time_range",
    "cupy.sparse": _SPARSE,
    "cupy.cuda.CFunctionAllocator": "call the two functions through ctypes in a PythonFunctionAllocator",
    "cupy.cuda.Device.cusolver_handle": "use cupy.linalg",
    "cupy.cuda.Device.cusparse_handle": _SPARSE,
    "cupy.cuda.Device.from_pci_bus_id": "choose devices by number, or with HIP_VISIBLE_DEVICES",
    "cupy.cuda.Device.pci_bus_id": "tell devices apart by `id`",
    "cupy.cuda.Graph.debug_dot_str": _PROFILER,
    "cupy.cuda.Event.ptr": "order other libraries' work with Stream.from_external and wait_event",
    "cupy.cuda.Function": _COMPILING,
    "cupy.cuda.ManagedMemory.*": "leave the hint out: managed memory moves when it is used",
    "cupy.cuda.Module": _COMPILING,
    "cupy.cuda.compile_with_cache": _COMPILING,
    "cupy.cuda.compiler": _COMPILING,
    "cupy.cuda.cub": "reductions, scans and sorts need no accelerator; use cupy.sum, cumsum and sort",
    "cupy.cuda.cublas": "use the array functions in cupy.cublas, or `@`",
    "cupy.cuda.cudnn": _NETWORKS,
    "cupy.cuda.cufft": "use cupy.fft, which makes and caches its own plans",
    "cupy.cuda.curand": "use cupy.random",
    "cupy.cuda.cusolver": "use cupy.linalg",
    "cupy.cuda.cusparse": _SPARSE,
    "cupy.cuda.cutensor": "use cupy.einsum",
    "cupy.cuda.driver": f"for kernels, {_COMPILING}; for the rest, cupy.cuda.runtime",
    "cupy.cuda.function": _COMPILING,
    "cupy.cuda.jitify": _COMPILING,
    "cupy.cuda.memory.CFunctionAllocator": "call the two functions through ctypes in a PythonFunctionAllocator",
    "cupy.cuda.memory.malloc_*": _MANAGED,
    "cupy.cuda.nccl": "use NcclCommunicator, or rocarray.distributed",
    "cupy.cuda.nvrtc": _COMPILING,
    "cupy.cuda.profile*": _PROFILER,
    "cupy.cuda.runtime": "use the classes in cupy.cuda: Device, Stream, Event, Graph and MemoryPointer",
    "cupy.cuda.runtime.deviceEnablePeerAccess": _PEERS,
    "cupy.cuda.runtime.ipc*": "send the array to the other process: it pickles",
    "cupy.cuda.runtime.mallocArray": "use cupy.cuda.texture.CUDAarray",
    "cupy.cuda.runtime.mallocManaged": _MANAGED,
    "cupy.cuda.runtime.memAdvise": _MANAGED,
    "cupy.cuda.runtime.memPool*": _POOLS,
    "cupy.cuda.runtime.memPrefetchAsync": _MANAGED,
    "cupy.cuda.runtime.memcpy*": "assign to a slice of an array, or use runtime.memcpy",
    "cupy.cuda.runtime.hostRegister": "allocate the host array with cupyx.empty_pinned",
    "cupy.cuda.runtime.profiler*": _PROFILER,
    "cupy.cuda.thrust": "use cupy.sort, argsort and lexsort",
    "cupy.fft.config": "apply the step before or after the transform, on one device",
    "cupy.testing.shaped_sparse_random": "give cupyx.scipy.sparse.csr_matrix the result of scipy.sparse.random",
    "cupy_backends": "use cupy.cuda.runtime",
    "cupyx.DeviceSynchronized": _PROFILER,
    "cupyx.GeneralizedUFunc": "write the function for stacks of operands, with broadcasting",
    "cupyx.allow_synchronize": _PROFILER,
    "cupyx.cudnn": _NETWORKS,
    "cupyx.cusolver": "use cupy.linalg",
    "cupyx.cusparse": _SPARSE,
    "cupyx.cutensor": "use cupy.einsum",
    "cupyx.distributed": "use rocarray.distributed, or cupy.cuda.nccl",
    "cupyx.fallback_mode": "copy the array with .get() and use NumPy",
    "cupyx.lapack": "use cupy.linalg",
    "cupyx.optimizing": "remove it: reductions choose their own launch sizes",
    "cupyx.scipy": _SCIPY,
    "cupyx.scipy.fftpack": "use cupyx.scipy.fft",
    "cupyx.signal": _SCIPY,
}


def own_name(name: str) -> str:
    """Return our name for one of CuPy's."""
    top, dot, rest = name.partition(".")
    return {"cupy": PACKAGE, "cupyx": f"{PACKAGE}.cupyx"}.get(top, top) + dot + rest


def cupy_name(name: str) -> str:
    """Return CuPy's name for one of ours."""
    if not f"{name}.".startswith(f"{PACKAGE}."):
        return name
    rest = name.removeprefix(PACKAGE)
    return rest[1:] if f"{rest}.".startswith(".cupyx.") else f"cupy{rest}"


def is_private(name: str) -> bool:
    """Return whether a part of a dotted name begins with one underscore."""
    return any(part.startswith("_") and not part.endswith("__") for part in name.split("."))


def explain(name: str) -> str:
    """Say what to do about a name that is known to be missing."""
    if is_private(name):
        return f"{name} is private to CuPy: use its public API"
    keys = [key for key in _ADVICE if f"{name}.".startswith(key[:-1] if key.endswith("*") else f"{key}.")]
    if keys:
        return f"rocarray has no {name}: {_ADVICE[max(keys, key=len)]}"
    if name.startswith("cupy.") and _lookup(numpy, name.split(".")[1:]):
        return f"rocarray has no {name}: use numpy{name.removeprefix('cupy')}, and give it array.get() for an array"
    return f"rocarray has no {name}: check the spelling, and see the porting guide for what takes its place"


def _lookup(found: Any, parts: list[str]) -> bool:
    for part in parts:
        if not isinstance(found, ModuleType | type):
            return True  # what an instance has can be known only when the program runs
        if isinstance(getattr(type(found), part, None), property):  # reading it may warn
            return True
        if not hasattr(found, part):
            return False
        found = getattr(found, part)
    return True


def advice(dotted_name: str) -> str | None:
    """Return None if a name such as "cupy.cuda.Stream" works, and otherwise what to use instead."""
    name = cupy_name(dotted_name)
    top, *parts = name.split(".")
    if top not in ("cupy", "cupyx", "cupy_backends", "cupy_builder"):
        raise ValueError(f"advice: {dotted_name!r} is not a name in CuPy")
    if top in ("cupy", "cupyx") and not is_private(name) and _lookup(importlib.import_module(own_name(top)), parts):
        return None
    return explain(name)


class Lacking:
    """An attribute that CuPy's class of the same name has. Asking for it raises an error with the advice."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = f"cupy.cuda.{owner.__name__}.{name}"

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        raise AttributeError(explain(self._name))


def missing_attributes(module: str, beneath: ModuleType | None = None) -> Callable[[str], Any]:
    """Return a module's `__getattr__`, which gives the public names of `beneath`, and advice about any other."""

    def find(name: str) -> Any:
        if beneath is not None and not name.startswith("_") and hasattr(beneath, name):
            value = vars(sys.modules[module])[name] = getattr(beneath, name)
            return value
        raise AttributeError(explain(f"{cupy_name(module)}.{name}"), name=name, obj=sys.modules[module])

    return find
