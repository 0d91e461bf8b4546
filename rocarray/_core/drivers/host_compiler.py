"""Build host kernels with the system's C++ compiler, and load what it builds."""

import ctypes
import itertools
import os
import platform
import re
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from rocarray._core.drivers import scratch
from rocarray._core.drivers.compiler import Compiled
from rocarray._core.drivers.errors import CompileError, DeviceError
from rocarray._core.drivers.target import Target

_COMPILER_NAMES = ("g++", "c++", "clang++", "amdclang++")
_REMEDY = (
    "Install one (`sudo apt install g++`, `sudo dnf install gcc-c++` or `conda install cxx-compiler`), "
    "or set CXX to its path."
)

_OPTIONS = (
    *("-std=c++17", "-O3", "-fopenmp-simd", "-w"),
    # NumPy's arithmetic: integers wrap, and every operation is rounded by itself.
    *("-fwrapv", "-fno-strict-aliasing", "-ffp-contract=off"),
    # Nothing reads errno or the floating-point flags, and keeping them right prevents vectorizing.
    *("-fno-math-errno", "-fno-trapping-math"),
    # Kernels need no C++ runtime, and linking against it would take longer than compiling.
    *("-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics", "-fno-stack-protector"),
    *("-fno-asynchronous-unwind-tables", "-fno-semantic-interposition", "-fPIC", "-shared", "-nostdlib", "-s", "-pipe"),
)
_GCC_OPTIONS = (
    "-fno-use-linker-plugin",  # loading it is a third of a small kernel's time
    "-fno-tree-pre",  # it turns the comparison of a selected value into a choice of bools, which does not vectorize
)
# From 13 on GCC tracks the ranges of floats, and when it threads jumps loses the NaN of inf + NaN: hypot goes wrong.
_GCC_13_OPTIONS = ("-fno-thread-jumps",)
_NATIVE_OPTIONS = {
    "x86_64": ("-march=native", "-mprefer-vector-width=512"),
    "aarch64": ("-mcpu=native", "-fsigned-char"),
    "ppc64le": ("-mcpu=native", "-fsigned-char"),
}
_LIBRARIES = ("-lm", "-lgcc")
_OWN_SYMBOLS_FIRST = "-Wl,-Bsymbolic"  # a user's kernel or variable may have the name of something in the C library

_NO_ROOM = re.compile("No space left on device|Disk quota exceeded")

_loads = itertools.count(1)


def _find_command() -> list[str]:
    """Return the words that start the compiler. CXX may hold several, as in `ccache g++`."""
    setting = os.environ.get("CXX", "").strip()
    if not setting:
        for name in _COMPILER_NAMES:
            if path := shutil.which(name):
                return [path]
        raise DeviceError(
            f"the cpu device needs a C++ compiler, and none of {', '.join(_COMPILER_NAMES)} is on the PATH. {_REMEDY}"
        )
    if path := shutil.which(setting):
        return [os.path.abspath(path)]
    with suppress(ValueError):  # an unbalanced quote
        program, *arguments = shlex.split(setting)
        if path := shutil.which(program):
            return [os.path.abspath(path), *arguments]
    raise DeviceError(f"the cpu device needs a C++ compiler, and CXX={setting!r} does not name a program. {_REMEDY}")


def _run(command: list[str], source: str = "", **variables: str) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command, input=source, capture_output=True, encoding="utf-8", errors="replace", env=os.environ | variables
        )
    except OSError as error:
        raise DeviceError(f"the C++ compiler {command[0]} could not be started: {error}. {_REMEDY}") from None


def _major(version: str) -> int:
    """Read GCC's first line, in which the packager's own text comes before the number, in brackets."""
    match = re.search(r"\) (\d+)\.", version)
    return int(match[1]) if match else 0


class HostCompiler:
    """Builds shared objects for the processor that this process runs on."""

    concurrent = True

    def __init__(self) -> None:
        command = _find_command()
        answer = _run([*command, "--version"], LC_ALL="C")
        if answer.returncode:
            raise DeviceError(f"`{shlex.join(command)} --version` failed: {answer.stderr.strip()}\n{_REMEDY}")
        version = answer.stdout.partition("\n")[0]
        is_gcc = "Free Software Foundation" in answer.stdout
        self._command = [
            *command,
            *_OPTIONS,
            *_NATIVE_OPTIONS.get(platform.machine(), ()),
            *(_GCC_OPTIONS if is_gcc else ()),
            *(_GCC_13_OPTIONS if is_gcc and _major(version) >= 13 else ()),
            *("-x", "c++", "-", *_LIBRARIES),
        ]
        self.path, self.version = command[0], version
        self.identity = f"{version}: {shlex.join(self._command)}"

    def compile(self, source: str, target: Target) -> bytes:
        """Return the bytes of a shared object. Its undefined symbols are looked up when it is loaded."""
        return self._build(source, ()).code

    def compile_with(
        self, source: str, target: Target, options: Sequence[str], expressions: Sequence[str] = ()
    ) -> Compiled:
        """Like `compile`, with options that come after the usual ones."""
        return self._build(source, (_OWN_SYMBOLS_FIRST, *options))

    def _build(self, source: str, options: Sequence[str]) -> Compiled:
        for private in scratch.private_folders():
            with private as folder:
                output = Path(folder, "kernel.so")
                result = _run([*self._command, *options, "-o", str(output)], source, TMPDIR=folder, LC_ALL="C")
                if result.returncode == 0 and output.exists():
                    return Compiled(output.read_bytes(), {}, result.stderr.strip())
                if not _NO_ROOM.search(result.stderr):
                    raise CompileError(f"{self._command[0]} could not compile a kernel:\n{result.stderr.strip()}")
        raise DeviceError(f"the C++ compiler {scratch.REMEDY}")


def _open(path: str) -> int:
    return ctypes.CDLL(path, os.RTLD_NOW | os.RTLD_LOCAL)._handle


def _load_from_memory(code: bytes, number: int) -> int:
    # The loader takes a path that it has seen before for the same object, and descriptors' numbers are reused.
    # Keeping them open would run out of them, so each load spells the path differently, by the bits of its number.
    spelling = "".join("./" if bit == "1" else "/" for bit in f"{number:b}")
    with open(os.memfd_create("rocarray-kernel"), "wb") as file:
        file.write(code)
        file.flush()
        # A debugger opens this path too, and would hang on its own descriptor if the path said "self".
        return _open(f"/proc/{os.readlink('/proc/self')}/fd/{spelling}{file.fileno()}")


def load_shared_object(code: bytes) -> int:
    """Load a shared object for good, and return the loader's handle. Only as a last resort is it written to a file."""
    number = next(_loads)
    try:
        return _load_from_memory(code, number)
    except (OSError, AttributeError) as error:  # a hardened system, no /proc, or a Python without memfd_create
        failure = error
    for private in scratch.private_folders():
        with private as folder, suppress(OSError):
            path = Path(folder, f"kernel-{number}.so")
            path.write_bytes(code)
            return _open(str(path))
    raise DeviceError(f"a compiled kernel could not be loaded: {failure}")
