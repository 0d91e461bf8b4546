"""Names for the kinds of argument that many functions take, for annotations."""

from collections.abc import Sequence
from typing import SupportsIndex, TypeAlias

from rocarray._core.runtime.device import Device

ShapeLike: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
AxisLike: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
ReducedAxes: TypeAlias = int | tuple[int, ...] | None
DeviceLike: TypeAlias = Device | str | None
Order: TypeAlias = str | None  # "C", "F", "A" or "K"
