"""RawKernel and RawModule: kernels written in CUDA or HIP C++."""

import copyreg
import operator
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, Self, cast

from rocarray._core.drivers.errors import CompileError
from rocarray._core.drivers.functions import ATTRIBUTES
from rocarray._core.runtime.device import Device, current_device
from rocarray._core.user_kernels.checks import PICKLE_FORMAT, check_pickle, text, texts
from rocarray._core.user_kernels.launch import Function, Launcher
from rocarray._core.user_kernels.loaded import LoadedModule, Source, load

if TYPE_CHECKING:
    from rocarray._core.ndarray import ndarray

__all__ = ["RawKernel", "RawModule"]

_BACKENDS = ("nvrtc", "nvcc", "hiprtc", "hipcc")


class _Log(Protocol):
    def write(self, text: str, /) -> object: ...


def _expressions(values: Iterable[str]) -> tuple[str, ...]:
    expressions = texts(values, "name_expressions")
    for expression in expressions:
        if not expression.strip() or any(part in expression for part in ("\n", "\r", ";", '"', "\\", "#", "//", "/*")):
            raise ValueError(f"{expression!r} is not a name expression, which is a kernel's name such as 'add<float>'")
    return expressions


class RawModule:
    """Several kernels, and the variables that they share, from CUDA or HIP C++ source or from a precompiled file.

    Give either `code` or `path`. The source is compiled for a device when it is first needed there, and kept in the
    kernel cache. `options` are the compiler's, spelled as for NVRTC or hipRTC. `name_expressions` lists the instances
    of templates to compile, such as ``"add<float>"``. With `enable_cooperative_groups`, a GPU runs all of a launch's
    blocks at once, or refuses it. `backend`, `translate_cucomplex` and `jitify` are accepted and change nothing.
    """

    __module__ = "rocarray"

    def __init__(
        self,
        *,
        code: str | None = None,
        path: str | os.PathLike[str] | None = None,
        options: Iterable[str] = (),
        backend: str = "nvrtc",
        translate_cucomplex: bool = False,
        enable_cooperative_groups: bool = False,
        name_expressions: Iterable[str] | None = None,
        jitify: bool = False,
    ) -> None:
        if (code is None) == (path is None):
            raise TypeError("RawModule: give exactly one of `code` and `path`")
        if backend not in _BACKENDS:
            raise ValueError(f"unknown backend {backend!r}: the backends are {', '.join(map(repr, _BACKENDS))}")
        if path is not None and name_expressions is not None:
            raise ValueError("RawModule: name_expressions need source to compile, and `path` is compiled already")
        self.code = None if code is None else text(code, "code")
        self.file_path = None if path is None else os.path.abspath(os.fsdecode(path))
        self.options = texts(options, "options")
        self.backend = backend
        self.translate_cucomplex = bool(translate_cucomplex)
        self.enable_cooperative_groups = bool(enable_cooperative_groups)
        self.name_expressions = None if name_expressions is None else _expressions(name_expressions)
        self.jitify = bool(jitify)
        self._modules: dict[Device, LoadedModule] = {}

    def __repr__(self) -> str:
        return f"<RawModule from {'source' if self.file_path is None else repr(self.file_path)}>"

    def __getstate__(self) -> tuple[int, dict[str, Any]]:
        names = "code", "options", "backend", "translate_cucomplex", "enable_cooperative_groups", "name_expressions"
        arguments = {name: getattr(self, name) for name in names}
        return PICKLE_FORMAT, {**arguments, "path": self.file_path, "jitify": self.jitify}

    def __setstate__(self, state: tuple[int, dict[str, Any]]) -> None:
        check_pickle(state[0])
        RawModule.__init__(self, **state[1])

    def compile(self, log_stream: _Log | None = None) -> None:
        """Compile for the current device now, and write the compiler's messages to `log_stream`."""
        try:
            log = self._on(current_device()).program.log
        except CompileError as error:
            if log_stream is not None:
                log_stream.write(f"{error}\n")
            raise
        if log and log_stream is not None:
            log_stream.write(f"{log}\n")

    def get_function(self, name: str) -> "RawKernel":
        """The kernel with this name, or for one of `name_expressions`. It runs on any device."""
        kernel = RawKernel._in_module(self, name)
        kernel._function(current_device())
        return kernel

    def get_global(self, name: str) -> "ndarray":
        """The bytes of a ``__device__`` or ``__constant__`` variable on the current device, as a uint8 array.

        It is the variable's own memory: ``module.get_global("weights").view(float32)[:] = ...`` sets it.
        """
        return cast("ndarray", self._on(current_device()).variable(text(name, "a variable's name")))[...]

    def _on(self, device: Device) -> LoadedModule:
        if device not in self._modules:
            if self.code is not None:
                self._modules[device] = load(Source(self.code, self.options, self.name_expressions or ()), device)
            else:
                try:
                    self._modules[device] = load(Source(Path(str(self.file_path)).read_bytes()), device)
                except ValueError as error:
                    raise ValueError(f"RawModule cannot load {self.file_path!r} on {device}: {error}") from None
        return self._modules[device]


def _of_module(name: str) -> Any:
    return property(operator.attrgetter(f"_module.{name}"), doc="As it was given.")


def _attribute(name: str, doc: str, settable: bool = False) -> Any:
    def read(kernel: "RawKernel") -> int:
        return kernel._function(current_device()).attribute(name)

    def write(kernel: "RawKernel", value: int) -> None:
        kernel._function(current_device()).set_attribute(name, operator.index(value))

    return property(read, write if settable else None, doc=doc)


class RawKernel(Launcher):
    """The kernel `name` of CUDA or HIP C++ source. The other parameters are those of `RawModule`.

    ``kernel(grid, block, args, shared_mem=0, stream=None)`` launches it on the device of its arrays. `grid` counts
    blocks and `block` threads, along up to three axes. An array is passed as the address of its first element, whatever
    its strides, and None as a null pointer. A NumPy scalar, or a NumPy array of one element, is passed by value, which
    is the way to give a struct. A Python number is converted to the parameter's type.
    """

    __module__ = "rocarray"

    def __init__(
        self,
        code: str,
        name: str,
        options: Iterable[str] = (),
        backend: str = "nvrtc",
        *,
        translate_cucomplex: bool = False,
        enable_cooperative_groups: bool = False,
        jitify: bool = False,
    ) -> None:
        module = RawModule(
            code=text(code, "code"),
            options=options,
            backend=backend,
            translate_cucomplex=translate_cucomplex,
            enable_cooperative_groups=enable_cooperative_groups,
            jitify=jitify,
        )
        self._join(module, name)

    @classmethod
    def _in_module(cls, module: RawModule, name: str) -> Self:
        kernel = cls.__new__(cls)
        kernel._join(module, name)
        return kernel

    def _join(self, module: RawModule, name: str) -> None:
        self._module = module
        self.__name__ = text(name, "a kernel's name")
        Launcher.__init__(self, name, module.enable_cooperative_groups)

    def _function(self, device: Device) -> Function:
        return self._module._on(device).function(self.name)

    def __repr__(self) -> str:
        return f"<RawKernel {self.name!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return copyreg.__newobj__, (type(self),), (PICKLE_FORMAT, self._module, self.name)  # type: ignore[attr-defined]

    def __setstate__(self, state: tuple[int, RawModule, str]) -> None:
        check_pickle(state[0])
        self._join(*state[1:])

    def compile(self, log_stream: _Log | None = None) -> None:
        """Compile for the current device now, and write the compiler's messages to `log_stream`."""
        self._module.compile(log_stream)
        self._function(current_device())

    @property
    def attributes(self) -> dict[str, int]:
        """All the kernel's attributes on the current device. Those that mean nothing there are -1."""
        return {name: getattr(self, name) for name in ATTRIBUTES}

    code = _of_module("code")
    file_path = _of_module("file_path")
    options = _of_module("options")
    backend = _of_module("backend")
    name_expressions = _of_module("name_expressions")
    enable_cooperative_groups = _of_module("enable_cooperative_groups")

    max_threads_per_block = _attribute("max_threads_per_block", "The largest block that the kernel can run in.")
    shared_size_bytes = _attribute("shared_size_bytes", "A block's static shared memory.")
    const_size_bytes = _attribute("const_size_bytes", "The constant memory that the kernel uses.")
    local_size_bytes = _attribute("local_size_bytes", "A thread's private memory, outside registers.")
    num_regs = _attribute("num_regs", "A thread's registers.")
    ptx_version = _attribute("ptx_version", "The virtual architecture that it was compiled for.")
    binary_version = _attribute("binary_version", "The real architecture that it was compiled for.")
    cache_mode_ca = _attribute("cache_mode_ca", "Whether it was compiled to cache global loads at all levels.")
    max_dynamic_shared_size_bytes = _attribute(
        "max_dynamic_shared_size_bytes", "The `shared_mem` that it is set up for. A launch raises it as needed.", True
    )
    preferred_shared_memory_carveout = _attribute(
        "preferred_shared_memory_carveout", "The percentage of the L1 cache to use as shared memory, or -1.", True
    )
