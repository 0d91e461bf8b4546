"""An array cut into views."""

import itertools
from typing import Any, SupportsIndex

from rocarray._core.axes import along
from rocarray._core.conversion import as_operand
from rocarray._core.layout import normalize_axis
from rocarray._core.ndarray import ndarray
from rocarray._core.wrapping import keeps_type
from rocarray._routines.arguments import on_host

__all__ = ["array_split", "dsplit", "hsplit", "split", "unstack", "vsplit"]


def _split(ary: Any, cuts: Any, axis: SupportsIndex, *, evenly: bool) -> list[ndarray]:
    array, cuts = as_operand(ary), on_host(cuts)
    place = normalize_axis(axis, array.ndim)
    length = array.shape[place]
    if hasattr(cuts, "__len__") and getattr(cuts, "ndim", 1) > 0:
        bounds = [0, *cuts, length]
    else:
        if evenly and length % cuts:
            raise ValueError(f"array split does not result in an equal division: {length} elements, {cuts} sections")
        sections = int(cuts)
        if not 0 < sections < 2**31:
            raise ValueError(f"the number of sections must be larger than 0 and below 2**31, not {cuts}")
        each, longer = divmod(length, sections)
        bounds = [section * each + min(section, longer) for section in range(sections + 1)]
    return [array[along(place, slice(start, stop))] for start, stop in itertools.pairwise(bounds)]


@keeps_type("ary")
def array_split(ary: Any, indices_or_sections: Any, axis: SupportsIndex = 0) -> list[ndarray]:
    """Cut an array into views, at the given indices or into that many sections, of which the first may be longer."""
    return _split(ary, indices_or_sections, axis, evenly=False)


@keeps_type("ary")
def split(ary: Any, indices_or_sections: Any, axis: SupportsIndex = 0) -> list[ndarray]:
    """Cut an array into views, at the given indices or into that many equal sections."""
    return _split(ary, indices_or_sections, axis, evenly=True)


def _of_rank(name: str, ary: Any, least: int) -> ndarray:
    array = as_operand(ary)
    if array.ndim < least:
        raise ValueError(f"{name} only works on arrays of {least} or more dimensions, not of shape {array.shape}")
    return array


@keeps_type("ary")
def hsplit(ary: Any, indices_or_sections: Any) -> list[ndarray]:
    """Split along the second axis, or a vector along its only one."""
    array = _of_rank("hsplit", ary, 1)
    return split(array, indices_or_sections, min(array.ndim - 1, 1))


@keeps_type("ary")
def vsplit(ary: Any, indices_or_sections: Any) -> list[ndarray]:
    """Split along the first axis."""
    return split(_of_rank("vsplit", ary, 2), indices_or_sections, 0)


@keeps_type("ary")
def dsplit(ary: Any, indices_or_sections: Any) -> list[ndarray]:
    """Split along the third axis."""
    return split(_of_rank("dsplit", ary, 3), indices_or_sections, 2)


@keeps_type("x")
def unstack(x: Any, /, *, axis: SupportsIndex = 0) -> tuple[ndarray, ...]:
    """Return the views at each index of an axis: the inverse of `stack`."""
    array = _of_rank("unstack", x, 1)
    place = normalize_axis(axis, array.ndim)
    return tuple(array[along(place, index)] for index in range(array.shape[place]))
