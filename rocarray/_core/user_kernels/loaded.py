"""A user's module on one device: its kernels and its variables. Equal sources share one, for the process's life."""

import functools
import re
from typing import NamedTuple

from rocarray._core.drivers.errors import CompileError, DeviceError
from rocarray._core.drivers.functions import functions_of
from rocarray._core.runtime.device import Device
from rocarray._core.runtime.module import Module, toolchain
from rocarray._core.strided import Strided
from rocarray._core.user_kernels import program, signatures
from rocarray._core.user_kernels.launch import Function, variable_bytes
from rocarray._core.user_kernels.program import Entry, Program
from rocarray._core.user_kernels.signatures import Parameter

_SYMBOL = re.compile(r"[A-Za-z_$][\w$.]*", re.ASCII)

_functions_of = functools.cache(functions_of)


class Source(NamedTuple):
    """All that decides what a module is."""

    code: str | bytes  # C++, or the contents of a precompiled file
    options: tuple[str, ...] = ()
    expressions: tuple[str, ...] = ()


class LoadedModule:
    def __init__(self, source: Source, device: Device) -> None:
        self.source, self.device = source, device
        self.calls = _functions_of(device.kind, device.index)
        if isinstance(source.code, bytes):
            self.calls.check_code(source.code)
            self.program = Program(source.code, {}, "")
        else:
            self.program = self._build(source.code, source.expressions)
        self.module = Module(device, self.program.code)
        self.functions: dict[str, Function] = {}
        self.variables: dict[str, Strided] = {}  # those that the user has asked for

    def function(self, name: str) -> Function:
        """The kernel that a name expression or a symbol stands for."""
        if name not in self.functions:
            self.functions.setdefault(name, self._find(name))
        return self.functions[name]

    def variable(self, name: str) -> Strided:
        """The bytes of a `__device__` or `__constant__` variable."""
        if name not in self.variables:
            place = self.calls.find_global(self.module.address, name) if _SYMBOL.fullmatch(name) else None
            if place is None:
                raise DeviceError(
                    f"get_global: the module has no variable named {name!r}. It must be declared __device__ or "
                    "__constant__, outside any namespace, and neither static nor const"
                )
            self.variables.setdefault(name, variable_bytes(self.device, *place))
        return self.variables[name]

    def _build(self, code: str, expressions: tuple[str, ...]) -> Program:
        return program.build(code, self.source.options, expressions, *toolchain(self.device), str(self.device))

    def _find(self, name: str) -> Function:
        on_host = self.device.kind == "cpu"
        if entry := self.program.entries.get(name):
            address, parameters = self.module.function(entry.symbol), entry.parameters
            address, host_entry = (0, address) if on_host else (address, 0)
        else:
            address, host_entry = self._address(name), 0
            if described := self._describe(name):
                code, (symbol, parameters) = described
                host_entry = Module(self.device, code).function(symbol) if on_host else 0
            elif on_host:
                raise self._missing(name)
            else:
                sizes = self.calls.parameter_sizes(address, self.program.code, name)
                parameters = tuple(Parameter(signatures.UNKNOWN, size) for size in sizes)
        enter = self.module.function(signatures.HOST_ENTER) if on_host else 0
        return Function(self.device, self.calls, name, parameters, self.variables, address, host_entry, enter)

    def _address(self, name: str) -> int:
        try:
            if _SYMBOL.fullmatch(name):
                return self.module.function(name)
        except DeviceError as error:
            if "no kernel named" not in str(error):
                raise
        raise self._missing(name)

    def _missing(self, name: str) -> DeviceError:
        message = f"the module has no kernel named {name!r}"
        if isinstance(self.source.code, bytes):
            return DeviceError(f'{message}. In precompiled code, one that is not extern "C" goes by its mangled name')
        if self.program.entries:
            message += f"; it has {', '.join(map(repr, self.program.entries))}"
        return DeviceError(f"{message}. List others, such as a template's instances, in RawModule's name_expressions")

    def _describe(self, name: str) -> tuple[bytes, Entry] | None:
        """Compile the source again, for the signature of a kernel that the first compile was not asked about."""
        if isinstance(self.source.code, bytes):
            return None
        try:
            again = self._build(self.source.code, (name,))
        except CompileError:  # a mangled name
            return None
        return again.code, again.entries[name]


_loaded: dict[tuple[Source, Device], LoadedModule] = {}


def load(source: Source, device: Device) -> LoadedModule:
    """Compile and load a module, unless that has been done. Of threads that race, all get the first to finish."""
    key = (source, device)
    return _loaded.get(key) or _loaded.setdefault(key, LoadedModule(source, device))
