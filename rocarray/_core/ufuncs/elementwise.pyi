from typing import Any, final

from rocarray._core.runtime.device import Device
from rocarray._core.strided import Strided
from rocarray._core.window.operation import Operation

def kind_of(operand: object) -> int: ...

@final
class Elementwise:
    name: str
    nin: int
    nout: int
    compares: bool
    is_power: bool
    def __init__(self, name: str) -> None: ...
    def run(
        self,
        operation: Operation,
        operands: tuple[object, ...],
        out: Strided | None = None,
        second: Strided | None = None,
        mask: Strided | None = None,
        order: str | None = None,
        device: Device | None = None,
        scalars: bool = True,
    ) -> Any: ...

def apply_loop(operation: Operation, operands: tuple[object, ...], device: Device) -> list[Strided]: ...
