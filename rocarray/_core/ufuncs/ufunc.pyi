from inspect import Signature
from typing import Any, final

import numpy
from numpy.typing import DTypeLike

@final
class ufunc:
    __name__: str
    __qualname__: str
    @property
    def __signature__(self) -> Signature: ...
    @property
    def nin(self) -> int: ...
    @property
    def nout(self) -> int: ...
    @property
    def nargs(self) -> int: ...
    @property
    def types(self) -> list[str]: ...
    @property
    def ntypes(self) -> int: ...
    @property
    def identity(self) -> float | None: ...
    @property
    def signature(self) -> None: ...
    def __call__(
        self,
        *arguments: Any,
        out: Any = ...,
        where: Any = True,
        casting: str = "same_kind",
        order: str | None = "K",
        dtype: DTypeLike | None = None,
        subok: bool = True,
        signature: str | tuple[DTypeLike | None, ...] = ...,
    ) -> Any: ...
    def resolve_dtypes(
        self,
        dtypes: tuple[numpy.dtype | type | None, ...],
        *,
        signature: str | tuple[DTypeLike | None, ...] = ...,
        casting: str = ...,
        reduction: bool = False,
    ) -> tuple[numpy.dtype, ...]: ...
    def outer(self, A: Any, B: Any, /, **keywords: Any) -> Any: ...
    def accumulate(self, array: Any, axis: int = 0, dtype: DTypeLike | None = None, out: Any = None) -> Any: ...
    def reduceat(
        self, array: Any, indices: Any, axis: int = 0, dtype: DTypeLike | None = None, out: Any = None
    ) -> Any: ...
    def at(self, a: Any, indices: Any, b: Any = None, /) -> None: ...
    def reduce(
        self,
        array: Any,
        axis: int | tuple[int, ...] | None = 0,
        dtype: DTypeLike | None = None,
        out: Any = None,
        keepdims: bool = False,
        initial: Any = None,
        where: Any = True,
    ) -> Any: ...

UFUNCS: dict[str, ufunc]
CLIP: ufunc

def new_ufunc(name: str, module: str = "rocarray", original: str = "numpy") -> ufunc: ...
def where(condition: Any, x: Any = ..., y: Any = ..., /) -> Any: ...
