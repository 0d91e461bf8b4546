"""How the routines of ndimage read their arguments, `output` included. The exceptions' types are SciPy's."""

import enum
import functools
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

import numpy

from rocarray._core.caller import warn
from rocarray._core.codegen.types import C_TYPES
from rocarray._core.construction import asarray, blank
from rocarray._core.conversion import as_operand, find_device
from rocarray._core.ndarray import ndarray
from rocarray._core.strided import Strided
from rocarray._routines.arguments import integer_tuple, on_host
from rocarray._routines.manipulation.shape import may_share_memory

Axes: TypeAlias = int | Iterable[int] | None
Ints: TypeAlias = int | Sequence[int]
Floats: TypeAlias = float | Sequence[float]
Modes: TypeAlias = str | Sequence[str]


class Edge(enum.IntEnum):
    """How an image continues past its ends, as in image.h."""

    NEAREST = 0
    REFLECT = 1
    MIRROR = 2
    PERIODIC = 3
    FILLED = 4
    CUT_OFF = 5  # the constant, with no interpolation toward it
    OVERLAPPING = 6  # periodic, with the last element on top of the first


_FILTER_EDGES = {
    "reflect": Edge.REFLECT,
    "constant": Edge.FILLED,
    "nearest": Edge.NEAREST,
    "mirror": Edge.MIRROR,
    "wrap": Edge.PERIODIC,
    "grid-mirror": Edge.REFLECT,
    "grid-constant": Edge.FILLED,
    "grid-wrap": Edge.PERIODIC,
}
_SPLINE_EDGES = _FILTER_EDGES | {"constant": Edge.CUT_OFF, "wrap": Edge.OVERLAPPING}


def edge_of(mode: Any, *, interpolating: bool = False) -> Edge:
    """Return the edge that one mode names."""
    edges = _SPLINE_EDGES if interpolating else _FILTER_EDGES
    if not isinstance(mode, str) and numpy.iterable(mode):
        raise RuntimeError("give one mode: only separable filters take one for each axis")
    if mode not in edges:
        raise RuntimeError(f"there is no mode {mode!r}: choose among {', '.join(edges)}")
    return edges[mode]


def image(input: Any, *others: Any) -> ndarray:
    """Return the input as an array, on the device of the first argument that has one."""
    return as_operand(input, find_device(input) or find_device(others))


def real_image(input: Any, *others: Any) -> ndarray:
    """The same, for routines that need an order."""
    array = image(input, *others)
    if array.dtype.kind == "c":
        raise TypeError("this needs a real image: complex numbers have no order")
    return array


@functools.cache
def type_name(dtype: numpy.dtype) -> str:
    """Return a real type's name in kernel source."""
    if dtype.kind not in "biuf" or dtype == numpy.float16:
        raise RuntimeError(f"images cannot be {dtype}: use bool, an integer type, float32 or float64")
    return C_TYPES[{"q": "l", "Q": "L"}.get(dtype.char, dtype.char)]


def dense(array: ndarray) -> ndarray:
    """Return the elements as kernels read them: in memory, in C order, and with bools as bytes."""
    array = asarray(array, None, "C")
    return array.view(numpy.uint8) if array.dtype == bool else array


def arithmetic_type(source: numpy.dtype, result: numpy.dtype) -> numpy.dtype:
    """Return the type that sums are taken in: float32 from float32 to float32, and otherwise float64."""
    return numpy.dtype("f" if source == result == numpy.float32 else "d")


def per_axis(given: Any, count: int) -> list[Any]:
    """Return a value for each of `count` axes."""
    if isinstance(given, int | float | str) or given is None:
        return [given] * count
    given = on_host(given)
    if not numpy.iterable(given):
        return [given] * count
    values = [on_host(value) for value in given]
    if len(values) != count:
        raise RuntimeError(f"an argument has {len(values)} values, where there are {count} axes")
    return values


def chosen_axes(axes: Any, ndim: int) -> tuple[int, ...]:
    """Return the axes to work along, none of them negative."""
    if axes is None:
        return tuple(range(ndim))
    if not (numpy.isscalar(axes) or isinstance(axes, Iterable)):
        raise ValueError(f"axes takes one integer, several, or None for all, not {axes!r}")
    given = integer_tuple(list(axes) if isinstance(axes, Iterable) else axes)
    for axis in given:
        if not -ndim <= axis < ndim:
            raise ValueError(f"an image of {ndim} dimensions has no axis {axis}")
    chosen = tuple(axis % ndim for axis in given)
    if len(set(chosen)) < len(chosen):
        raise ValueError(f"an axis is repeated in {given}")
    return chosen


def reach_before(size: int, origin: int) -> int:
    """Return how many elements of a window come before the one that gets its result."""
    before = size // 2 + operator.index(origin)
    if not 0 <= before < size:
        raise ValueError(f"invalid origin {origin}: it must be from {-(size // 2)} to {(size - 1) // 2} for this size")
    return before


def mirrored_origins(origins: Iterable[int], sizes: Iterable[int]) -> list[int]:
    """Return the origins that go with a window once it is reversed."""
    return [-origin - (size % 2 == 0) for origin, size in zip(origins, sizes, strict=False)]


def placed(
    name: str, shape: tuple[int, ...], origin: Any, axes: tuple[int, ...], ndim: int
) -> tuple[tuple[int, ...], list[int]]:
    """Return the shape and the origins, on all axes, of a window that is given for some."""
    if len(shape) != len(axes) or 0 in shape:
        raise RuntimeError(f"the {name} must have {len(axes)} axes, none of them empty, and not the shape {shape}")
    origins = per_axis(origin, len(axes))
    if len(axes) == ndim:
        return shape, origins
    sizes, shifts = dict(zip(sorted(axes), shape, strict=True)), dict(zip(axes, origins, strict=True))
    return tuple(sizes.get(axis, 1) for axis in range(ndim)), [shifts.get(axis, 0) for axis in range(ndim)]


def is_array(output: Any) -> bool:
    """Return whether an `output` argument is an array, and not a type or None."""
    return isinstance(output, Strided | numpy.ndarray)


class Output:
    """Where a result goes: into the array that the caller gave, or into a new one of the type that it asked for."""

    def __init__(self, output: Any, input: ndarray, shape: Sequence[int] | None = None, is_complex: bool = False):
        self.shape = input.shape if shape is None else tuple(shape)
        self._device, self._given = input.device, output if is_array(output) else None
        if output is None:
            self.dtype = numpy.promote_types(input.dtype, "F") if is_complex else input.dtype
        elif self._given is None:
            self.dtype = numpy.dtype(output)
            if is_complex and self.dtype.kind != "c" and not isinstance(output, str):
                warn(f"the result is complex, and not {self.dtype} as `output` asks", UserWarning)
                self.dtype = numpy.promote_types(self.dtype, "F")
        else:
            self.dtype = output.dtype
            if output.shape != self.shape:
                raise RuntimeError(f"the output has the shape {output.shape}, and the result {self.shape}")
            if not output.flags.writeable:
                raise ValueError("the output is read-only")
            if isinstance(output, Strided):
                as_operand(output, self._device)  # refuses another device
        if is_complex and self.dtype.kind != "c":
            raise RuntimeError(f"a complex result cannot go into an output of {self.dtype}")
        if self.dtype.kind not in "biufc":
            raise RuntimeError(f"numbers cannot go into an output of {self.dtype}")
        self.dtype = self.dtype.newbyteorder("=")

    def new(self) -> ndarray:
        """Return a new array of the result's shape and type."""
        return blank(self.shape, self.dtype, "C", self._device)

    def room(self, *read: ndarray) -> ndarray:
        """Return a dense array for a kernel to fill while it reads these. It is the caller's own if that will do."""
        given: Any = self._given
        suits = type(given) is ndarray and given.flags.c_contiguous
        return given if suits and not any(may_share_memory(given, array) for array in read) else self.new()

    def deliver(self, result: ndarray) -> Any:
        """Return what the routine returns, given a result that nothing else refers to."""
        if self._given is None:
            return result if result.dtype == self.dtype else result.astype(self.dtype)
        if result is not self._given:
            self._given[...] = result if isinstance(self._given, Strided) else result.get()
        return self._given

    def copy_of(self, input: ndarray) -> Any:
        """Return what the routine returns when it leaves the input as it is."""
        return self.deliver(input.astype(self.dtype, order="C"))

    def by_parts(self, input: ndarray, cval: Any, compute: Callable[[ndarray, "Output", float], ndarray]) -> Any:
        """Return `compute(input, output, cval)`, which is linear and is applied to each part of a complex input."""
        if input.dtype.kind != "c":
            return self.deliver(compute(input, self, cval))
        part, cval = self.part(input), complex(cval)
        return self.from_parts(compute(input.real, part, cval.real), compute(input.imag, part, cval.imag))

    def part(self, input: ndarray) -> "Output":
        """Return the output for one part of a complex result."""
        return Output(numpy.finfo(self.dtype).dtype, input, self.shape)

    def from_parts(self, real: ndarray, imaginary: ndarray) -> Any:
        """Return what the routine returns, given the parts of a complex result."""
        result = self.new()
        result.real[...], result.imag[...] = real, imaginary
        return self.deliver(result)


def linear_output(output: Any, input: ndarray, shape: Sequence[int] | None = None) -> Output:
    """Return the output of a routine whose result is complex if its input is."""
    return Output(output, input, shape, input.dtype.kind == "c")
