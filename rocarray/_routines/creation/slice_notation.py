"""The objects that build arrays from what is written between brackets: r_, c_, mgrid and ogrid."""

import math
from typing import Any

import numpy

from rocarray._core.construction import array
from rocarray._core.conversion import as_operand, find_device
from rocarray._core.joining import concatenate
from rocarray._core.ndarray import ndarray
from rocarray._core.runtime.device import Device
from rocarray._routines.arguments import host_number
from rocarray._routines.creation.ranges import arange, linspace
from rocarray._routines.manipulation.joining import stack
from rocarray._routines.manipulation.shape import broadcast_arrays

__all__ = ["c_", "mgrid", "ogrid", "r_"]


def _limits(piece: slice) -> tuple[Any, Any, Any]:
    """The start, stop and step as numbers on the host, since they decide a shape."""
    if not isinstance(piece, slice):
        raise TypeError(f"a grid is described by slices, not by a {type(piece).__name__}")
    given = (0 if piece.start is None else piece.start, piece.stop, 1 if piece.step is None else piece.step)
    start, stop, step = map(host_number, given)
    return start, stop, step


def _device_of(pieces: tuple[Any, ...]) -> Device | None:
    return find_device([(part.start, part.stop, part.step) if isinstance(part, slice) else part for part in pieces])


def _is_count(step: Any) -> bool:
    return isinstance(step, complex | numpy.complexfloating)


class _Grid:
    """Indexed with slices, gives the coordinates of a grid. An imaginary step is a number of points, stop included.

    `mgrid` stacks the coordinates of every point in one array. `ogrid` gives a tuple of vectors that broadcast.
    """

    def __init__(self, sparse: bool) -> None:
        self.sparse = sparse

    def __reduce__(self) -> str:
        return "ogrid" if self.sparse else "mgrid"

    def __getitem__(self, key: Any) -> Any:
        pieces = tuple(key) if isinstance(key, tuple | list) else (key,)
        device, limits = _device_of(pieces), [_limits(piece) for piece in pieces]
        if isinstance(key, slice) and not _is_count(limits[0][2]):
            return arange(*limits[0], device=device)
        numbers = [abs(value) if _is_count(value) else value for values in limits for value in values]
        dtype, vectors = numpy.result_type(0, *numbers), []
        for axis, (start, stop, step) in enumerate(limits):
            if _is_count(step):
                count = int(abs(step))
                step = 1 if count == 1 else (stop - start) / float(count - 1)
            else:
                count = math.ceil((stop - start) / step)
            if count < 0 and not self.sparse:
                raise ValueError(f"mgrid: the step {step} leads away from {stop}")
            counts = arange(count, dtype=dtype, device=device)
            along = (None,) * axis + (slice(None),) + (None,) * (len(limits) - axis - 1)
            # The two differ for limits that are arrays, which broadcast as they do in NumPy.
            vectors.append((counts * step + start)[along] if self.sparse else counts[along] * step + start)
        if isinstance(key, slice):
            return vectors[0]
        return tuple(vectors) if self.sparse else stack(broadcast_arrays(*vectors)).astype(dtype, "C", copy=False)


class _Joiner:
    """Indexed with arrays, numbers and slices, joins them: `r_` along the first axis, and `c_` as columns.

    A string such as "0,2,-1" may come first: the axis, the least number of axes, and where a piece's own axes go.
    """

    def __init__(self, *settings: int) -> None:
        self._settings = settings

    def __reduce__(self) -> str:
        return "r_" if self is r_ else "c_"

    def _directed(self, text: str) -> tuple[int, ...]:
        if text in ("r", "c"):
            raise ValueError(f"the directive {text!r} asks for a numpy.matrix, which rocarray lacks: use '0,2' or c_")
        try:
            given = tuple(map(int, text.split(",")[:3]))
        except ValueError:
            raise ValueError(f"unknown special directive {text!r}") from None
        return given + self._settings[len(given) :]

    def __getitem__(self, key: Any) -> ndarray:
        pieces = key if isinstance(key, tuple) else (key,)
        axis, rank, place = self._settings
        if pieces and isinstance(pieces[0], str):
            (axis, rank, place), pieces = self._directed(pieces[0]), pieces[1:]
        device, arrays, types = _device_of(pieces), [], []
        for piece in pieces:
            if isinstance(piece, str):
                raise ValueError("special directives must be the first entry.")
            if isinstance(piece, slice):
                start, stop, step = _limits(piece)
                if _is_count(step):
                    piece = linspace(start, stop, int(abs(step)), device=device)
                else:
                    piece = arange(start, stop, step, device=device)
            if type(piece) in (int, float, complex):
                arrays.append(piece)
                types.append(piece)
            else:
                arrays.append(_padded(as_operand(piece, device), rank, place))
                types.append(arrays[-1].dtype)
        if not arrays:
            raise ValueError("need at least one array to concatenate")
        dtype = numpy.result_type(*types)
        return concatenate([array(piece, dtype, copy=None, ndmin=rank, device=device) for piece in arrays], axis)


def _padded(piece: ndarray, rank: int, place: int) -> ndarray:
    """`piece` with at least `rank` axes, among which its own start at `place`, or end there if that is negative."""
    extra = rank - piece.ndim
    if extra <= 0:
        return piece
    before = min(max(place + extra + 1 if place < 0 else place, 0), extra)
    return piece.reshape((1,) * before + piece.shape + (1,) * (extra - before))


mgrid = _Grid(sparse=False)
ogrid = _Grid(sparse=True)
r_ = _Joiner(0, 1, -1)
c_ = _Joiner(-1, 2, 0)
_Grid.__module__ = _Joiner.__module__ = "rocarray"  # where a pickle of one of these looks for it
