from collections.abc import Sequence
from typing import Any, SupportsIndex

from numpy.typing import DTypeLike

from rocarray._core.strided import Strided

def concatenate(
    arrays: Sequence[Any] | Strided,
    /,
    axis: SupportsIndex | None = 0,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    casting: str = "same_kind",
) -> Strided: ...
def rotate(array: Strided, shifts: list[int]) -> Strided: ...
