from typing import Any

from numpy.typing import DTypeLike

from rocarray._core.hints import DeviceLike, Order, ShapeLike
from rocarray._core.ndarray import ndarray

def blank(
    shape: ShapeLike, dtype: DTypeLike | None = None, order: Order = None, device: DeviceLike = None
) -> ndarray: ...
def blank_like(
    model: ndarray, dtype: DTypeLike | None, order: Order, shape: ShapeLike | None, device: DeviceLike
) -> ndarray: ...
def allocated(array: ndarray) -> ndarray: ...
def chosen_device(device: DeviceLike, like: Any) -> DeviceLike: ...
def to_scalar(array: ndarray) -> ndarray: ...
def is_scalar(value: object) -> bool: ...
def empty(
    shape: ShapeLike, dtype: DTypeLike | None = None, order: Order = "C", *, device: DeviceLike = None, like: Any = None
) -> ndarray: ...
def zeros(
    shape: ShapeLike, dtype: DTypeLike | None = None, order: Order = "C", *, device: DeviceLike = None, like: Any = None
) -> ndarray: ...
def ones(
    shape: ShapeLike, dtype: DTypeLike | None = None, order: Order = "C", *, device: DeviceLike = None, like: Any = None
) -> ndarray: ...
def array(
    object: Any,
    dtype: DTypeLike | None = None,
    *,
    copy: bool | None = True,
    order: Order = "K",
    subok: bool = False,
    ndmin: int = 0,
    ndmax: int | None = None,
    device: DeviceLike = None,
    like: Any = None,
) -> ndarray: ...
def asarray(
    a: Any,
    dtype: DTypeLike | None = None,
    order: Order = None,
    *,
    device: DeviceLike = None,
    copy: bool | None = None,
    like: Any = None,
) -> ndarray: ...
def asanyarray(
    a: Any,
    dtype: DTypeLike | None = None,
    order: Order = None,
    *,
    device: DeviceLike = None,
    copy: bool | None = None,
    like: Any = None,
) -> ndarray: ...
