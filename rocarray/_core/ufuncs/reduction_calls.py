"""A reduction in full: `dtype`, `out`, `where`, `initial`, host operands and empty input."""

from typing import Any

import numpy

from rocarray._core.caller import warn
from rocarray._core.codegen.folds import REORDERABLE
from rocarray._core.codegen.ops import OPS
from rocarray._core.construction import to_scalar
from rocarray._core.conversion import as_operand
from rocarray._core.dtypes import device_dtype, type_code
from rocarray._core.operands import (
    as_input,
    as_mask,
    as_target,
    deliver,
    device_for,
    single_output,
    warn_of_lost_imaginary_part,
)
from rocarray._core.strided import Strided
from rocarray._core.ufuncs import folding, ordered_calls, promotion
from rocarray._core.ufuncs.elementwise import kind_of
from rocarray._core.ufuncs.ufunc_calls import apply, choose
from rocarray._core.views import broadcast_to, complex_part
from rocarray._core.window.operation import Operation


class _Reduction:
    """The checked operands of one call, all on one device."""

    def __init__(self, array: Any, axis: Any, out: Any, keepdims: Any, where: Any, *, strict: bool) -> None:
        self.device = device_for(array, out, where)
        self.array: Any = as_operand(array, self.device)
        self.axes = folding.folded_axes(self.array, axis, strict)
        self.count = folding.folded_count(self.array, self.axes)
        self.keepdims = bool(keepdims)
        mask = as_mask(where, self.device)
        self.mask = None if mask is None else broadcast_to(mask, self.array.shape)
        self.out = out
        self.target = None if out is None or out is Ellipsis else as_target(out, self.device)
        if self.target is not None:
            folding.check_result(self.array, self.axes, self.keepdims, self.target)

    def resolve(self, name: str, array: Strided, dtype: Any, target: Strided | None) -> Operation:
        """The fold of a ufunc over `array`."""
        chosen = None if dtype is None else type_code(dtype)
        out_code = None if target is None else kind_of(target)
        operation = promotion.resolve_reduction(name, kind_of(array), chosen, out_code)
        code = type_code(operation.definition.inputs)
        warn_of_lost_imaginary_part((kind_of(array), code), (code, out_code))
        return operation

    def fold(self, operation: Operation, array: Strided, keepdims: bool, target: Any = None, divisor: int = 1) -> Any:
        """Fold all of `array`, into `target` or a new array."""
        if target is None:
            target = folding.new_result(array, self.axes, keepdims, type_code(operation.definition.outputs))
        return folding.fold(operation, array, None, self.axes, divisor, target)

    def masked(self, operation: Operation, array: Strided, neutral: Any) -> Strided:
        """`array`, with a value that the fold ignores in each place that the mask leaves out."""
        if self.mask is None:
            return array
        char = operation.definition.inputs
        if not isinstance(neutral, Strided):
            neutral = numpy.asarray(neutral).astype(device_dtype(char))[()]
        return choose(self.mask, array, neutral, type_code(char))

    def total(self, array: Strided, dtype: Any, keepdims: bool, target: Any = None) -> Any:
        """The sum of the selected elements of `array`."""
        operation = self.resolve("add", array, dtype, target)
        return self.fold(operation, self.masked(operation, array, 0), keepdims, target)

    def selected(self, keepdims: bool) -> Any:
        """How many elements go into each result: one number, or under a mask an array of them."""
        if self.mask is None:
            return numpy.int64(self.count)
        return self.fold(self.resolve("add", self.mask, None, None), self.mask, keepdims)

    def mean(self, dtype: Any, keepdims: bool, target: Any = None) -> Any:
        """The mean of the selected elements, summed in `dtype`."""
        code = type_code(self.resolve("add", self.array, dtype, target).definition.inputs)
        if self.mask is None and promotion.category(code) in "fc":
            return self.fold(promotion.moments(code)[0], self.array, keepdims, target, self.count)
        total = self.total(self.array, dtype, keepdims, target)
        return apply("divide", total, self.selected(keepdims), out=total, casting="unsafe")

    def finish(self, result: Strided) -> Any:
        """What the caller gets, once `result` (which is the target, if there is one) has been recorded."""
        if self.target is not None:
            return deliver(self.target, self.out)
        return result if self.out is Ellipsis else to_scalar(result)


def reduce(name: str, array: Any, axis: Any, dtype: Any, out: Any, keepdims: Any, initial: Any, where: Any) -> Any:
    """Do what `ufunc.reduce` does. `initial` is None if it is absent."""
    op = OPS[name]
    if (op.nin, op.nout) != (2, 1):
        raise ValueError(f"{name}: reduce is only supported for binary functions that return a single value")
    out = single_output(name, out)
    call = _Reduction(array, axis, out, keepdims, where, strict=False)
    if name not in REORDERABLE:
        return call.finish(_reduce_in_order(name, call, dtype, initial))
    operation = call.resolve(name, call.array, dtype, call.target)
    if initial is None:
        if op.identity is None and call.mask is not None:
            raise ValueError(f"reduction operation {name!r} has no identity, so a where mask needs 'initial'")
        if op.identity is None and call.count == 0:
            raise ValueError(f"zero-size array to reduction operation {name} which has no identity")
        selected = call.masked(operation, call.array, op.identity)
        return call.finish(call.fold(operation, selected, call.keepdims, call.target))

    char = operation.definition.inputs
    initial = _as_initial(initial, char, call)
    # The operations without an identity pick one of their operands, so repeats of `initial` change nothing.
    selected = call.masked(operation, call.array, initial if op.identity is None else op.identity)
    result = call.fold(operation, selected, call.keepdims)
    target = result if call.target is None else call.target
    return call.finish(apply(name, initial, result, out=target, signature=(device_dtype(char),) * 3, casting="unsafe"))


def _reduce_in_order(name: str, call: _Reduction, dtype: Any, initial: Any) -> Strided:
    """The reduction of a ufunc such as `subtract`, from left to right."""
    if call.axes.bit_count() > 1:
        raise ValueError(f"reduction operation {name!r} is not reorderable, so at most one axis may be specified")
    char = ordered_calls.loop_type(name, call.array, dtype, call.target)
    if initial is not None:
        initial = _as_initial(initial, char, call)
    elif call.mask is not None:
        raise ValueError(f"reduction operation {name!r} has no identity, so a where mask needs 'initial'")
    elif call.count == 0:
        raise ValueError(f"zero-size array to reduction operation {name} which has no identity")
    array, mask, axis = call.array, call.mask, call.axes.bit_length() - 1
    if not call.axes:
        array, mask, axis = array[None], None if mask is None else mask[None], 0
    result = ordered_calls.fold_in_order(name, array, axis, char, initial, mask)
    target = call.target
    if target is None:
        target = folding.new_result(call.array, call.axes, call.keepdims, type_code(char))
    return ordered_calls.store(result.reshape(target.shape), target)


def _as_initial(initial: Any, char: str, call: _Reduction) -> Any:
    if isinstance(initial, Strided):
        if initial.ndim:
            raise ValueError(f"initial= must be a scalar, not an array of shape {initial.shape}")
        return as_operand(initial, call.device)
    holder = numpy.empty((), device_dtype(char))
    holder.fill(initial)
    return holder[()]


def average(array: Any, axis: Any, dtype: Any, out: Any, keepdims: Any, where: Any) -> Any:
    """Do what `numpy.mean` does."""
    call = _Reduction(array, axis, out, keepdims, where, strict=True)
    if call.count == 0:
        warn("Mean of empty slice", RuntimeWarning)
    own = call.array.dtype
    if dtype is not None or own.kind == "c" or own in ("float32", "float64"):
        return call.finish(call.mean(dtype, call.keepdims, call.target))
    if own.kind in "biu":
        return call.finish(call.mean("float64", call.keepdims, call.target))
    # A sum of float16 overflows long before its mean does.
    mean = call.mean("float32", call.keepdims)
    target = call.target
    if target is None:
        target = folding.new_result(mean, 0, False, type_code(own))
    return call.finish(apply("positive", mean, out=target, casting="unsafe"))


def variance(
    root: bool, array: Any, axis: Any, dtype: Any, out: Any, ddof: Any, keepdims: Any, where: Any, mean: Any
) -> Any:
    """Do what `numpy.var` does, or `numpy.std` if `root` is set."""
    call = _Reduction(array, axis, out, keepdims, where, strict=True)
    if ddof >= call.count:
        warn("Degrees of freedom <= 0 for slice", RuntimeWarning)
    if dtype is None and call.array.dtype.kind in "biu":
        dtype = "float64"
    centre = call.mean(dtype, True) if mean is None else as_input(mean, call.device)
    deviation = apply("subtract", call.array, centre, out=...)
    if deviation.shape != call.array.shape:
        raise ValueError(f"mean= of shape {centre.shape} does not broadcast to the array's shape {call.array.shape}")
    if deviation.dtype.kind == "c":
        real, imaginary = (apply("square", complex_part(deviation, part)) for part in (False, True))
        squares = apply("add", real, imaginary)
    else:
        squares = apply("square", deviation)
    result = call.total(squares, dtype, call.keepdims, call.target)
    freedom = call.selected(call.keepdims) - ddof
    freedom = apply("maximum", freedom, 0) if isinstance(freedom, Strided) else max(freedom, numpy.int64(0))
    apply("divide", result, freedom, out=result, casting="unsafe")
    if root:  # NumPy truncates the root to an integer `dtype` only in a scalar
        scalar = result.ndim == 0 and call.target is None
        apply("sqrt", result, out=result, casting="unsafe" if scalar else "same_kind")
    return call.finish(result)
