from numpy.typing import DTypeLike

from rocarray._core.runtime.device import Device
from rocarray._core.strided import Strided

def as_operand(value: object, device: Device | None = None, dtype: DTypeLike | None = None) -> Strided: ...
def find_device(value: object) -> Device | None: ...
