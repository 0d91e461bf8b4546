"""A ufunc call in full: keywords, host operands, masks, and the cases that depend on an operand's value."""

import functools
import math
from typing import Any

import numpy

from rocarray._core import foreign, upcalls, wrapping
from rocarray._core.codegen.types import INTEGERS
from rocarray._core.conversion import as_operand
from rocarray._core.dtypes import device_dtype, type_code
from rocarray._core.operands import (
    ABSENT,
    as_input,
    as_mask,
    as_target,
    deliver,
    device_for,
    warn_of_lost_imaginary_part,
)
from rocarray._core.strided import Strided
from rocarray._core.subclassing import all_plain, any_derived, any_tensor, as_type_of
from rocarray._core.transfer import download
from rocarray._core.ufuncs import folding, promotion
from rocarray._core.ufuncs.elementwise import Elementwise, kind_of
from rocarray._core.views import expand_dims
from rocarray._core.window.operation import Operation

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
