from collections.abc import Sequence
from pathlib import Path

from rocarray._core.drivers.compiler import Compiled
from rocarray._core.drivers.library import Library
from rocarray._core.drivers.target import Target

class RuntimeCompiler:
    library: Library
    identity: str
    concurrent: bool

class Hiprtc(RuntimeCompiler):
    uses_headers: bool | None
    def __init__(self, path: Path | None = None, *, beside: Path | None = None) -> None: ...
    def compile(self, source: str, target: Target) -> bytes: ...
    def compile_with(
        self, source: str, target: Target, options: Sequence[str], expressions: Sequence[str] = ()
    ) -> Compiled: ...

class Nvrtc(RuntimeCompiler):
    def __init__(self, path: Path | None = None, *, newest_major: int | None = None) -> None: ...
    def compile(self, source: str, target: Target) -> bytes: ...
    def compile_with(
        self, source: str, target: Target, options: Sequence[str], expressions: Sequence[str] = ()
    ) -> Compiled: ...
