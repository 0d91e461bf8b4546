"""The interface that every kernel compiler implements."""

from typing import Protocol

from rocarray._core.drivers.target import Target


class Compiler(Protocol):
    """Turns kernel source into what `Driver.load_module` takes. It needs no device, and threads may share it."""

    identity: str  # version and options: with the source and the target, it determines the code

    def compile(self, source: str, target: Target) -> bytes:
        """Build `source` for `target`, or raise CompileError."""
