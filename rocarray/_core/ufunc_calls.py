"""A ufunc call in full: keywords, host operands, masks, and the cases that depend on an operand's value."""

import functools
import math
from collections.abc import Iterable
from typing import Any

import numpy

from rocarray._core import folding, foreign, promotion, upcalls, wrapping
from rocarray._core.caller import warn_of_discarded_imaginary
from rocarray._core.codegen.types import INTEGERS
from rocarray._core.conversion import as_operand, find_device
from rocarray._core.dtypes import device_dtype, dtype_kind, type_code
from rocarray._core.elementwise import Elementwise, kind_of
from rocarray._core.runtime.device import Device, current_device
from rocarray._core.strided import Strided
from rocarray._core.subclassing import all_plain, any_derived, any_tensor, as_type_of, plain
from rocarray._core.transfer import download, download_into, upload
from rocarray._core.views import expand_dims
from rocarray._core.window.operation import Operation


class _Absent:
    def __repr__(self) -> str:
        return "<no value>"


ABSENT: Any = _Absent()  # the default of an argument for which None means something
_KEYWORDS = {"out", "where", "casting", "order", "dtype", "subok", "signature"}

row = functools.cache(Elementwise)


def apply(name: str, /, *inputs: Any, **keywords: Any) -> Any:
    """Call the operation that has this name in the table."""
    return call(row(name), *inputs, **keywords)


def call(function: Elementwise, /, *arguments: Any, **keywords: Any) -> Any:
    """Do what NumPy's ufunc does with the same arguments."""
    name, nin, nout = function.name, function.nin, function.nout
    if not nin <= len(arguments) <= nin + nout:
        raise TypeError(
            f"{name}() takes from {nin} to {nin + nout} positional arguments but {len(arguments)} were given"
        )
    if unknown := keywords.keys() - _KEYWORDS:
        raise TypeError(f"{name}() got an unexpected keyword argument {min(unknown)!r}")
    inputs = arguments[:nin]
    scalars = keywords.get("out") is not Ellipsis
    outs = _outputs(function, arguments[nin:], keywords.pop("out", ABSENT))
    if owners := foreign.claimants((*inputs, *outs, keywords.get("where"))):
        if any(out is not None for out in outs):
            keywords["out"] = outs
        return foreign.delegate(owners, promotion.model(name), "__call__", inputs, keywords)
    if not any_derived(inputs + outs):
        return _compute(function, inputs, outs, scalars, **keywords)
    ufunc = foreign.OUR_UFUNCS[promotion.model(name)]
    if keywords or not scalars or outs[0] is not None or outs[-1] is not None:
        results = _compute(function, inputs, outs, scalars, **keywords)
    else:
        results = ufunc(*all_plain(inputs))
    subok = keywords.get("subok", True)
    return wrapping.wrap_call(ufunc, inputs, outs, results, subok, scalars)


def _outputs(function: Elementwise, positional: tuple, named: Any) -> tuple:
    """One array or None for each output."""
    if positional and named is not ABSENT:
        raise TypeError(f"{function.name}: cannot specify 'out' as both a positional and keyword argument")
    if named is ABSENT or named is Ellipsis:
        return positional + (None,) * (function.nout - len(positional))
    if not isinstance(named, tuple):
        if function.nout > 1:
            raise TypeError(f"{function.name}: 'out' must be a tuple of arrays")
        return (named,)
    if len(named) != function.nout:
        raise ValueError(f"{function.name}: the 'out' tuple must have exactly one entry per ufunc output")
    return named


def _compute(
    function: Elementwise,
    inputs: tuple,
    outs: tuple,
    scalars: bool,
    where: Any = True,
    casting: Any = "same_kind",
    order: Any = None,
    dtype: Any = None,
    subok: Any = True,
    signature: Any = None,
) -> Any:
    if not isinstance(subok, bool):
        raise TypeError(f"{function.name}: 'subok' must be a boolean")
    if dtype is not None:
        if signature is not None:
            raise TypeError(f"{function.name}: cannot specify both 'signature' and 'dtype'")
        signature = (None,) * function.nin + (dtype,) * function.nout

    device = device_for(inputs, outs, where)
    targets = [None if out is None else as_target(out, device) for out in outs]
    uploaded = {id(out): target for out, target in zip(outs, targets, strict=True) if out is not None}
    operands = [uploaded[id(value)] if id(value) in uploaded else as_input(value, device) for value in inputs]
    if function.nin == 1 and type(operands[0]) is int:  # with nothing to adapt to, a Python integer is not weak
        operands[0] = as_input(numpy.asarray(operands[0]), device)
    mask = as_mask(where, device)

    kinds = tuple(map(kind_of, operands))
    out_kinds = tuple(None if target is None else kind_of(target) for target in targets)
    operation = promotion.resolve(function.name, kinds, out_kinds, signature, casting)
    if function.compares and (signature is None or dtype is not None):
        operation, operands = _compare_exactly(function, operation, operands)
    loop = operation.definition
    if casting == "unsafe":
        warn_of_lost_imaginary_part(kinds, map(type_code, loop.inputs))
        warn_of_lost_imaginary_part(map(type_code, loop.outputs), out_kinds)
    operands = [_as_loop_input(value, char) for value, char in zip(operands, loop.inputs, strict=True)]
    if function.is_power and loop.inputs[1] in "bhil":
        _refuse_negative_powers(operands, loop.inputs[1], mask, targets)

    first, second = [*targets, None][:2]
    results = function.run(operation, tuple(operands), first, second, mask, order, device, scalars)
    results = list(results) if function.nout > 1 else [results]
    for position, (out, target) in enumerate(zip(outs, targets, strict=True)):
        if target is not None:
            if mask is not None:
                choose(mask, results[position], target, kind_of(target), target)
            results[position] = deliver(target, out)
    return tuple(results) if function.nout > 1 else results[0]


def device_for(*operands: object) -> Device:
    """The device of the first array among the operands, or else the current one."""
    return find_device(operands) or current_device()


def as_array(value: Any, *others: object) -> Strided:
    """`value` as a plain array. Host data goes to the device of the other operands."""
    return plain(value) if isinstance(value, Strided) else as_operand(value, device_for(value, *others))


def as_any_array(value: Any, *others: object) -> Strided:
    """Like `as_array`, but an instance of a subclass stays one, so that its own methods are called."""
    return value if isinstance(value, Strided) else as_operand(value, device_for(value, *others))


def as_input(value: Any, device: Device) -> Any:
    """A scalar, which travels as a kernel argument, or an array on the device."""
    if type(value) is numpy.ndarray and value.ndim == 0 and dtype_kind(value.dtype) in "biufc":
        value = value[()]
    return value if kind_of(value) >= 0 and not isinstance(value, Strided) else as_operand(value, device)


def as_mask(where: Any, device: Device) -> Any:
    """The argument `where` as a boolean array, or None if it is plainly true."""
    if where is True:
        return None
    if isinstance(where, Strided | numpy.ndarray) and where.dtype != bool:
        raise TypeError(f"where= must be boolean: cannot cast array data from {where.dtype} to bool safely")
    return as_operand(where, device, bool)


def as_target(out: Any, device: Device) -> Any:
    """The array on the device that takes a result meant for `out`. `deliver` finishes the job."""
    if isinstance(out, Strided):
        return as_operand(out, device)
    if not isinstance(out, numpy.ndarray):
        raise TypeError(f"out= must be an array, not {type(out).__name__}")
    if not out.flags.writeable:
        raise ValueError("output array is read-only")
    return upload(out, device)


def deliver(target: Strided, out: Any) -> Any:
    """Return `out`, after copying the result back if it is a NumPy array."""
    if not isinstance(out, Strided):
        download_into(target, out)
    return out


def warn_of_lost_imaginary_part(sources: Iterable[int], targets: Iterable[int | None]) -> None:
    """Give NumPy's warning for each of these casts between kinds that goes from a complex type to a real one."""
    for source, target in zip(sources, targets, strict=True):
        if target is not None and promotion.category(source) == "c" and promotion.category(target) in "iuf":
            warn_of_discarded_imaginary()


def _as_loop_input(value: Any, char: str) -> Any:
    """Cast a scalar as an array of it would be cast. Only a Python integer has its range checked."""
    if isinstance(value, Strided) or type(value) is int:
        return value
    if char not in "?FD":
        value = value.real
    return numpy.asarray(value).astype(device_dtype(char))[()]


def choose(mask: Strided, chosen: Any, otherwise: Any, code: int, out: Strided | None = None) -> Strided:
    """`where` in a given type, to which both branches are cast unchecked."""
    operation = promotion.resolve("_where", (kind_of(mask), code, code))
    return row("_where").run(operation, (mask, chosen, otherwise), out, scalars=False)


def _compare_exactly(function: Elementwise, operation: Operation, operands: list) -> tuple[Operation, list]:
    """Restate a comparison of integers in which a Python integer is outside the range of the loop's type."""
    left, right = operands
    if type(left) is int and type(right) is int:
        return operation, [(left > right) - (left < right), 0]
    for position, char in enumerate(operation.definition.inputs):
        value, other = operands[position], operands[1 - position]
        if type(value) is int and promotion.category(kind_of(other)) in "iu" and char in INTEGERS:
            limits = numpy.iinfo(char)
            if not limits.min <= value <= limits.max:
                # Every integer of the type lies on the same side of it, as of an infinity.
                infinity = numpy.float64(math.inf if value > 0 else -math.inf)
                operands = [other, infinity] if position else [infinity, other]
                return promotion.resolve(function.name, tuple(map(kind_of, operands))), operands
    return operation, operands


def _refuse_negative_powers(operands: list, char: str, mask: Strided | None, targets: list) -> None:
    exponent = operands[1]
    if any(isinstance(array, Strided) and array.size == 0 for array in (*operands, mask, *targets)):
        return
    if isinstance(exponent, Strided):
        if exponent.dtype.kind in "bu" and numpy.can_cast(exponent.dtype, char):
            return
        negative = apply("less", exponent, 0, signature=(char, char, None), casting="unsafe")
    elif not (negative := exponent < 0):
        return
    if mask is not None:
        negative = apply("logical_and", negative, mask)
    if not isinstance(negative, Strided) or _any(negative):
        raise ValueError("Integers to negative integer powers are not allowed.")


def _any(flags: Any) -> bool:
    """Whether a boolean array has a true element. This waits for the device."""
    axes, code = folding.folded_axes(flags, None, True), kind_of(flags)
    found = folding.new_result(flags, axes, False, code)
    return bool(download(folding.fold(promotion.resolve_reduction("logical_or", code), flags, None, axes, 1, found)))


def operate(function: Elementwise, left: Any, right: Any) -> Any:
    """Apply a binary operator, one of whose operands is an array, or return NotImplemented."""
    array, other = (left, right) if isinstance(left, Strided) else (right, left)
    if other is right and foreign.outranks(right, False):
        return NotImplemented
    if not foreign.is_opaque(other):
        return call(function, left, right)
    if function.name in ("equal", "not_equal") and foreign.equals_no_number(other):
        return call(function, array, numpy.float64(math.nan))  # which equals no number either
    return NotImplemented


def outer(function: Elementwise, first: Any, second: Any, /, **keywords: Any) -> Any:
    """Do what `ufunc.outer` does."""
    if function.nin != 2:
        raise ValueError(f"{function.name}: outer product only supported for binary functions")
    if owners := foreign.claimants((first, second)):
        return foreign.delegate(owners, promotion.model(function.name), "outer", (first, second), keywords)
    device = device_for(first, second, *keywords.values())
    first, second = (each if isinstance(each, Strided) else as_operand(each, device) for each in (first, second))
    spread = expand_dims(first, tuple(range(first.ndim, first.ndim + second.ndim)))
    return call(function, as_type_of(spread, first), second, **keywords)


def select(condition: Any, x: Any, y: Any) -> Any:
    """Do what `numpy.where` does."""
    if any(hasattr(type(value), "__dask_graph__") for value in (condition, x, y)):
        return numpy.where(condition, x, y)  # which hands it to Dask, so that it stays lazy as a ufunc's result does
    if x is ABSENT:
        return upcalls.ROUTINES["nonzero"](condition)
    if y is ABSENT:
        raise ValueError("where: either both or neither of x and y should be given")
    device = device_for(condition, x, y)
    if any_tensor((condition, x, y)):
        return upcalls.ROUTINES["tensor.where"](condition, x, y, device)
    operands = [as_input(value, device) for value in (condition, x, y)]
    operation = promotion.resolve("_where", tuple(map(kind_of, operands)))
    zero = numpy.zeros((), device_dtype(operation.definition.outputs))
    # Whether a Python integer that does not fit is an error or wraps around depends on the version of NumPy.
    operands[1:] = [numpy.where(True, value, zero)[()] if type(value) is int else value for value in operands[1:]]
    return row("_where").run(operation, tuple(operands), device=device, scalars=False)
