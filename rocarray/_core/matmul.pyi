from typing import Any

from rocarray._core.strided import Strided

def multiply(a: Strided, b: Strided, code: int = -1, out: Strided | None = None, order: str = "K") -> Any: ...
