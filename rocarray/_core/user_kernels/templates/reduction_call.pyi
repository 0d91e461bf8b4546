from collections.abc import Sequence
from typing import Any, SupportsIndex

from rocarray._core.runtime.stream import Stream
from rocarray._core.user_kernels.templates.binding import Template
from rocarray._core.user_kernels.templates.parameters import Parameter

class ReductionCaller(Template):
    def __init__(
        self,
        name: str,
        inputs: tuple[Parameter, ...],
        outputs: tuple[Parameter, ...],
        reduce_dims: bool,
        has_identity: bool,
        reads_indices: bool,
    ) -> None: ...
    def __call__(
        self,
        *args: Any,
        out: Any = None,
        axis: SupportsIndex | Sequence[SupportsIndex] | None = None,
        keepdims: bool = False,
        stream: Stream | None = None,
    ) -> Any: ...
