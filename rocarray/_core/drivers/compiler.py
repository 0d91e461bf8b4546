"""The interface that every kernel compiler implements."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from rocarray._core.drivers.target import Target


class Compiled(NamedTuple):
    """What a compiler makes of a user's source."""

    code: bytes
    symbols: dict[str, str]  # for each name expression; empty on the host, where none is needed
    log: str  # warnings


class Compiler(Protocol):
    """Turns kernel source into what `Driver.load_module` takes. It needs no device, and threads may share it."""

    identity: str  # version and options: with the source and the target, it determines the code
    concurrent: bool  # whether threads compile at the same time, or only take turns

    def compile(self, source: str, target: Target) -> bytes:
        """Build `source` for `target`, or raise CompileError."""

    def compile_with(
        self, source: str, target: Target, options: Sequence[str], expressions: Sequence[str] = ()
    ) -> Compiled:
        """Build a user's source with the user's options. `expressions` name kernels in C++, such as `add<float>`."""
