"""Where a matrix's entries are. A pattern's indices are known to be in range, for as long as `describes` says so.

A pattern does not know rows from columns: a matrix and its transpose share one.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy

from rocarray._core.construction import blank, zeros
from rocarray._core.lending import has_captures
from rocarray._core.ndarray import ndarray
from rocarray._core.primitives.kernel import Written
from rocarray._core.storage import stamp
from rocarray.scipy.sparse._kernels import dense, on_pattern

INT32, INT64 = numpy.dtype(numpy.int32), numpy.dtype(numpy.int64)
_MAX_INT32 = 2**31 - 1
_LONG_LINE, _LONG_LINE_RATIO = 1024, 16  # a line is long past this many entries more than that many times the average


def index_type(*counts: int, like: Sequence[ndarray] = ()) -> numpy.dtype:
    """The one of int32 and int64 that holds these numbers and the types of these arrays."""
    narrow = max(counts) <= _MAX_INT32 and all(numpy.can_cast(array.dtype, INT32) for array in like)
    return INT32 if narrow else INT64


class Report(NamedTuple):
    """What an inspection finds, as in sparse_pattern.h."""

    entries: int = 0
    bad_start: int = 0
    bad_end: int = 0
    decreasing: int = 0
    first_outside: int = 0
    second_outside: int = 0
    unsorted: int = 0
    repeated: int = 0
    uneven: int = 0


class Pattern:
    """Two dense vectors of one index type, which place entries in `extents[0]` lines of length `extents[1]`.

    It is canonical if the entries are in order and none repeats. The constructor trusts what it is given.
    """

    def __init__(self, first: ndarray, indices: ndarray, extents: tuple[int, int], canonical: bool = False) -> None:
        self.arrays, self.indices, self.extents, self.entries = (first, indices), indices, extents, indices.size
        self.device = indices.device
        self.known_canonical = canonical
        self.derived: dict[Any, Any] = {}  # what products have worked out from it
        self._report: Report | None = None
        self._watch(first, indices)

    def _watch(self, first: ndarray, second: ndarray) -> None:
        self.sources, self._stamps = (first, second), (stamp(first), stamp(second))
        self._awaits_replay = has_captures(self.device)  # until then its arrays hold anything

    def describes(self, first: ndarray, second: ndarray) -> bool:
        """Whether these are the arrays that it was made from, and nothing can have written to them since."""
        if self._awaits_replay and not has_captures(self.device):
            return False
        return first is self.sources[0] and second is self.sources[1] and self._stamps == (stamp(first), stamp(second))

    @property
    def report(self) -> Report:
        """The first use waits for the device."""
        if self._report is None:
            found = zeros(len(Report._fields), INT64, device=self.device)
            self._inspect(Written(found))
            self._report = Report(*found.tolist())
            self.known_canonical = not (self._report.unsorted or self._report.repeated)
        return self._report

    @property
    def is_sorted(self) -> bool:
        return self.known_canonical or not self.report.unsorted

    @property
    def is_canonical(self) -> bool:
        return self.known_canonical or not (self.report.unsorted or self.report.repeated)

    def astype(self, dtype: numpy.dtype, copy: bool = False) -> Self:
        """The same pattern with an index type that holds it."""
        if dtype == self.indices.dtype and not copy:
            return self
        first, indices = (array.astype(dtype) for array in self.arrays)
        other = type(self)(first, indices, self.extents, self.known_canonical)
        other._report = self._report
        return other

    def copy(self) -> Self:
        return self.astype(self.indices.dtype, copy=True)

    def pairs(self) -> tuple[ndarray, ndarray]:
        """Each entry's line, and its index in that."""
        raise NotImplementedError

    def _inspect(self, report: Written) -> None:
        raise NotImplementedError

    @classmethod
    def _unchecked(cls, first: ndarray, second: ndarray, extents: tuple[int, int], names: Sequence[str]) -> Self:
        for name, array in zip(names, (first, second), strict=True):
            if array.ndim != 1:
                raise ValueError(f"{name} must be 1-D, but has the shape {array.shape}")
            if array.dtype.kind not in "biu":
                raise ValueError(f"{name} must hold integers, but has the type {array.dtype}")
        if first.device != second.device:
            raise ValueError(f"{names[0]} is on {first.device}, but {names[1]} is on {second.device}")
        dtype = index_type(*extents, second.size, like=(first, second))
        pattern = cls(dense(first, dtype), dense(second, dtype), extents)
        pattern._watch(first, second)
        return pattern


class Lines(Pattern):
    """A compressed pattern. Its first array has where each line starts, and then where the last one ends."""

    @property
    def starts(self) -> ndarray:
        return self.arrays[0]

    @property
    def arguments(self) -> tuple[ndarray, ndarray, int]:
        """The kernels' struct Pattern."""
        return *self.arrays, self.extents[0]

    @classmethod
    def empty(cls, extents: tuple[int, int], device: Any) -> Self:
        dtype = index_type(*extents)
        return cls(zeros(extents[0] + 1, dtype, device=device), zeros(0, dtype, device=device), extents, True)

    @classmethod
    def checked(cls, indptr: ndarray, indices: ndarray, extents: tuple[int, int]) -> Self:
        """The pattern in a user's arrays, or a ValueError. Indices past the last line's end are not part of it."""
        pattern = cls._unchecked(indptr, indices, extents, ("indptr", "indices"))
        if indptr.size != extents[0] + 1:
            raise ValueError(f"the index pointer has size {indptr.size}, but should have {extents[0] + 1}")
        report = pattern.report
        if report.bad_start:
            raise ValueError(f"the index pointer begins at {indptr[0]} instead of 0")
        if report.bad_end:
            raise ValueError(f"the index pointer ends at {report.entries}, but there are only {indices.size} indices")
        if report.decreasing:
            raise ValueError("the index pointer goes down somewhere, so a line would end before it starts")
        if report.second_outside:
            raise _outside("indices", indices[: report.entries], extents[1])
        if report.entries < pattern.entries:
            pattern.entries, pattern.indices = report.entries, pattern.indices[: report.entries]
            pattern.arrays = pattern.starts, pattern.indices
        return pattern

    def pairs(self) -> tuple[ndarray, ndarray]:
        lines = blank(self.entries, self.indices.dtype, None, self.device)
        on_pattern("expand_lines", lines, self.entries, *self.arguments, Written(lines))
        return lines, self.indices

    def _inspect(self, report: Written) -> None:
        lines, length = self.extents
        long_line = _LONG_LINE + _LONG_LINE_RATIO * self.entries // max(lines, 1)
        count = max(lines, self.entries, 1)
        on_pattern("inspect_lines", self.indices, count, *self.arguments, length, self.entries, long_line, report)


class Pairs(Pattern):
    """A pattern of coordinates. Its first array has the line of each entry."""

    @classmethod
    def checked(cls, first: ndarray, second: ndarray, extents: tuple[int, int], names: Sequence[str]) -> Self:
        """The pattern in a user's arrays, or a ValueError."""
        pattern = cls._unchecked(first, second, extents, names)
        if first.size != second.size:
            raise ValueError(f"{names[0]} has {first.size} indices, but {names[1]} has {second.size}")
        if pattern.report.first_outside:
            raise _outside(names[0], first, extents[0])
        if pattern.report.second_outside:
            raise _outside(names[1], second, extents[1])
        return pattern

    def pairs(self) -> tuple[ndarray, ndarray]:
        return self.arrays

    def _inspect(self, report: Written) -> None:
        on_pattern("inspect_pairs", self.indices, self.entries, *self.arrays, *self.extents, report)


def _outside(name: str, indices: ndarray, extent: int) -> ValueError:
    least = int(indices.min())
    culprit = least if least < 0 else int(indices.max())
    return ValueError(f"{name} must be >= 0 and < {extent}, but has the index {culprit}")
