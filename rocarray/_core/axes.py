"""Indices, shapes and orders that single out axes. No axis here is negative."""

from collections.abc import Sequence
from typing import Any


def along(axis: int, key: Any) -> tuple[Any, ...]:
    """Return the index that applies `key` to one axis."""
    return (slice(None),) * axis + (key,)


def shape_along(axis: int, rank: int, extent: int) -> tuple[int, ...]:
    """Return the shape of a vector that lies along one of `rank` axes."""
    return (1,) * axis + (extent,) + (1,) * (rank - axis - 1)


def inverse_order(axes: Sequence[int]) -> list[int]:
    """Return the order of axes that undoes a transposition by `axes`."""
    return sorted(range(len(axes)), key=axes.__getitem__)
