"""One draw: a sampler of kernels/random.h, recorded over the positions of a new array."""

import contextlib
import functools
import math
import operator
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol, TypeAlias

import numpy
from numpy.typing import DTypeLike

from rocarray._core.codegen.definitions import Loop
from rocarray._core.construction import asarray, blank
from rocarray._core.conversion import find_device
from rocarray._core.hints import ShapeLike
from rocarray._core.ndarray import ndarray
from rocarray._core.runtime.device import Device, current_device
from rocarray._core.strided import positions
from rocarray._core.window.operation import Operation, operation
from rocarray.random._record import record_draw, refuse_capture

Size: TypeAlias = "ShapeLike | None"

_COST = 100  # in additions: Philox's ten rounds and a transformation


class Source(Protocol):
    def _reserve(self, count: int) -> tuple[int, int]: ...


_Reserve: TypeAlias = Callable[[Source, int], tuple[int, int]]
_substitutes: dict[int, _Reserve] = {}  # by thread


def _reserve(source: Source, count: int) -> tuple[int, int]:
    return source._reserve(count)


@contextlib.contextmanager
def reserving_by(substitute: Callable[[_Reserve, Source, int], tuple[int, int]]) -> Iterator[None]:
    """Let `substitute(usual, source, count)` choose the key and position of this thread's draws, to note or replay."""
    thread = threading.get_ident()
    outer = _substitutes.get(thread)
    _substitutes[thread] = functools.partial(substitute, outer or _reserve)
    try:
        yield
    finally:
        if outer is None:
            del _substitutes[thread]
        else:
            _substitutes[thread] = outer


@functools.cache
def sampler(name: str, parameters: str = "", result: str = "d") -> Operation:
    """The operation that calls `draw::name`. Its operands are the key, the counter, a position, and the parameters."""
    arguments = ["draw::Stream{a, b + u64(c), 0}.borrowed()", *"defg"[: len(parameters)]]
    body = f"draw::{name}({', '.join(arguments)})"
    return operation(Loop(f"random.{name.partition('<')[0]}", f"LLl{parameters}", result, body, _COST))


def as_shape(size: Any) -> tuple[int, ...]:
    """The shape that a `size` argument asks for."""
    if size is None:
        return ()
    single = isinstance(size, int) or not numpy.iterable(size)
    shape = (operator.index(size),) if single else tuple(map(operator.index, size))
    if shape and min(shape) < 0:
        raise ValueError("negative dimensions are not allowed")
    return shape


def result_shape(size: Size, shapes: Sequence[tuple[int, ...]]) -> tuple[int, ...]:
    """`size`, to which parameters of these shapes must broadcast, or without one their common shape."""
    shape = as_shape(size)
    if not any(shapes):
        return shape
    common = numpy.broadcast_shapes(shape, *shapes)
    if size is not None and common != shape:
        raise ValueError(f"size {shape} is not compatible with parameters of shape {numpy.broadcast_shapes(*shapes)}")
    return common


def device_of_draw(*values: Any) -> Device:
    """Where a draw goes: to the device of its arrays, or else to the current one."""
    devices = {find_device(value) for value in values} - {None}
    if len(devices) > 1:
        names = " and ".join(sorted(map(str, devices)))
        raise ValueError(f"the arrays are on different devices, {names}: move one of them first, with .to()")
    device = next(iter(devices), None) or current_device()
    refuse_capture(device)
    return device


def draw(
    source: Source,
    what: Operation,
    parameters: Sequence[Any] = (),
    size: Size = None,
    *,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    device: Device | None = None,
) -> ndarray:
    """Record a draw with valid parameters: numbers, and NumPy's or our arrays. An error leaves `source` as it was."""
    device = device or device_of_draw(out, *parameters)
    operands = [asarray(p, device=device) if isinstance(p, numpy.ndarray) and p.ndim else p for p in parameters]
    shape = result_shape(size if out is None else out.shape, [p.shape for p in operands if isinstance(p, ndarray)])
    result = blank(shape, dtype or what.definition.outputs, device=device) if out is None else out
    steps = tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
    index = positions(device, shape, steps)
    substitute = _substitutes and _substitutes.get(threading.get_ident())
    key, counter = substitute(source, result.size) if substitute else source._reserve(result.size)
    record_draw(what, (key, counter, index, *operands), result, out is None and size is None and not shape)
    return result


def draw_floats(
    source: Source, name: str, parameters: Sequence[Any], size: Size, dtype: DTypeLike, out: ndarray | None
) -> ndarray:
    """A draw that offers `dtype` and `out`. A sampler without parameters is a template, and computes in that type."""
    chosen = numpy.dtype(dtype)
    if chosen not in (numpy.float32, numpy.float64):
        raise TypeError(f"Unsupported dtype {chosen!r} for {name}: it takes float32 or float64")
    if out is not None:
        if not isinstance(out, ndarray):
            raise TypeError(f"{name}: out must be a rocarray array, not {type(out).__module__}.{type(out).__name__}")
        if not (out.flags.writeable and (out.flags.c_contiguous or out.flags.f_contiguous)):
            raise ValueError(f"{name}: out must be contiguous and writable")
        if out.dtype != chosen:
            raise TypeError(f"{name}: out has dtype {out.dtype}, but the dtype argument is {chosen}")
        if size is not None and as_shape(size) != out.shape:
            raise ValueError(f"{name}: size must match out.shape when both are given")
    function = name if parameters else f"{name}<f{8 * chosen.itemsize}>"
    return draw(source, sampler(function, "d" * len(parameters), chosen.char), parameters, size, out=out)
