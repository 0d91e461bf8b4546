"""What a `for` loop can run over."""

from collections.abc import Callable
from typing import NamedTuple

from rocarray._core.user_kernels.python import arrays
from rocarray._core.user_kernels.python.arithmetic import convert, operate
from rocarray._core.user_kernels.python.values import Array, Constant, Tuple, Value, describe, lift, require_integer
from rocarray._core.user_kernels.python.writer import Writer

ZERO, ONE = Constant(0), Constant(1)


class Range(NamedTuple):
    """A loop that counts as it runs. `item` makes what the loop's variable gets of the count."""

    start: Value
    stop: Value
    step: Value
    item: Callable[[Value], Value] = lambda count: count
    pragma: str = ""


def range_of(*bounds: Value) -> Range:
    if not 1 <= len(bounds) <= 3:
        raise TypeError(f"range takes one, two or three arguments, and was given {len(bounds)}")
    for bound in bounds:
        require_integer(bound, "each argument of range")
    start, stop, step = (ZERO, *bounds, ONE) if len(bounds) == 1 else (*bounds, ONE)[:3]
    if isinstance(step, Constant) and step.value == 0:
        raise ValueError("the step of a range cannot be zero")
    return Range(start, stop, step)


def rounds(writer: Writer, source: Value) -> Range | tuple[Value, ...]:
    """A count, or else the items, each of which gets its own copy of the loop's body."""
    held = source.value if isinstance(source, Constant) else None
    if isinstance(held, Range):
        return held
    if isinstance(held, range):
        return range_of(*map(lift, (held.start, held.stop, held.step)))
    if isinstance(source, Array) and source.shape:
        return range_of(source.shape[0])._replace(item=lambda count: arrays.get(writer, source, count))
    if isinstance(source, Tuple) or hasattr(held, "__len__"):
        return arrays.items_of(writer, source)
    raise TypeError(f"a loop runs over a range, a tuple or an array, not over {describe(source)}")


def _as_int(writer: Writer, value: Value) -> Value:
    require_integer(value, "the start")
    return Constant(int(value.value)) if isinstance(value, Constant) else convert(writer, value, "l", True)


def enumerated(writer: Writer, iterable: Value, start: Value = ZERO) -> Value:
    found, first = rounds(writer, iterable), _as_int(writer, start)
    if not isinstance(found, Range):
        return Tuple(tuple(Tuple((operate(writer, "add", first, Constant(k)), each)) for k, each in enumerate(found)))

    def item(count: Value) -> Value:
        distance = operate(writer, "subtract", count, _as_int(writer, found.start))
        done = operate(writer, "floor_divide", distance, _as_int(writer, found.step))
        return Tuple((operate(writer, "add", first, done), found.item(count)))

    return Constant(found._replace(item=item))
