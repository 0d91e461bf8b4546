from typing import Any, SupportsIndex

from rocarray._core.runtime.stream import Stream
from rocarray._core.user_kernels.templates.binding import Template
from rocarray._core.user_kernels.templates.parameters import Parameter

class ElementwiseCaller(Template):
    @property
    def no_return(self) -> bool: ...
    @property
    def return_tuple(self) -> bool: ...
    def __init__(
        self,
        name: str,
        inputs: tuple[Parameter, ...],
        outputs: tuple[Parameter, ...],
        reduce_dims: bool,
        no_return: bool,
        return_tuple: bool,
    ) -> None: ...
    def __call__(
        self,
        *args: Any,
        size: SupportsIndex | None = None,
        block_size: SupportsIndex = 128,
        stream: Stream | None = None,
    ) -> Any: ...
