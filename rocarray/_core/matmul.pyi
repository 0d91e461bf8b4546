from typing import Any

from rocarray._core.strided import Strided

LEAST_SYRK_SHAPE: tuple[int, int]

def try_update(a: Strided, b: Strided, c: Strided, alpha: complex, beta: complex) -> bool: ...
def multiply(a: Strided, b: Strided, code: int = -1, out: Strided | None = None, order: str = "K") -> Any: ...
