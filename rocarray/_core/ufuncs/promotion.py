"""Chooses the loop for given operand types. NumPy decides, once for each combination, and raises the errors."""

import functools
from typing import Any

import numpy
from numpy._core import umath

from rocarray._core.codegen import folds
from rocarray._core.codegen.ops import CONSTANT_POWERS, OPS
from rocarray._core.codegen.types import FLOATS, ITEM_SIZES, TYPE_CHARS
from rocarray._core.dtypes import device_dtype, dtype_kind, type_char, type_code
from rocarray._core.window.operation import Operation, operation

PUBLIC_NAMES = tuple(name for name in OPS if not name.startswith("_"))
COMPARISONS = frozenset(("equal", "not_equal", "less", "less_equal", "greater", "greater_equal"))
FURTHER_MODELS: dict[str, Any] = {}  # for each ufunc that NumPy lacks, what has its `resolve_dtypes`


def model(name: str) -> numpy.ufunc:
    """NumPy's ufunc for a row of the table, or what stands in for it."""
    if name in FURTHER_MODELS:
        return FURTHER_MODELS[name]
    return getattr(umath, "clip") if name == "_clip" else getattr(numpy, name)  # noqa: B009 (NumPy's stubs omit it)


@functools.cache
def operand_type(kind: int) -> Any:
    """The dtype that has this code or, past the codes, the type of a Python scalar, which is weak."""
    return device_dtype(TYPE_CHARS[kind]) if kind < len(TYPE_CHARS) else (int, float, complex)[kind - len(TYPE_CHARS)]


def category(kind: int) -> str:
    """One of the letters of `dtype.kind`."""
    return dtype_kind(numpy.dtype(operand_type(kind)))


def _chars(dtypes: tuple) -> str:
    return "".join(type_char(dtype) for dtype in dtypes)


@functools.lru_cache(maxsize=4096)
def resolve(
    name: str,
    kinds: tuple[int, ...],
    out_kinds: tuple[int | None, ...] = (),
    signature: Any = None,
    casting: Any = "same_kind",
) -> Operation:
    """The loop of a call. An output that is not given has the kind None."""
    op = OPS[name]
    inputs = [operand_type(kind) for kind in kinds]
    if name == "_where":
        branches = [kind() if isinstance(kind, type) else kind for kind in inputs[1:]]
        return operation(op.loop("?" + _chars((numpy.result_type(*branches),)) * 2))
    if name in COMPARISONS and inputs[0] is inputs[1] is int:  # NumPy compares these as objects
        inputs[0] = numpy.dtype(int)
    outputs = [None if kind is None else operand_type(kind) for kind in out_kinds or (None,) * op.nout]
    if isinstance(signature, tuple) and any(type(each) is str and each == "bfloat16" for each in signature):
        type_code("bfloat16")  # this imports ml_dtypes, which tells NumPy the name
    chosen = {} if signature is None else {"signature": signature}
    dtypes = model(name).resolve_dtypes((*inputs, *outputs), casting=casting, **chosen)
    return operation(op.loop(_chars(dtypes[: op.nin]), _chars(dtypes[op.nin :])))


def constant_powers(code: int) -> dict[float, Operation]:
    """The operations that stand in for `power` in one type, by exponent."""
    char = TYPE_CHARS[code]
    loops = {value: loop for value, op in CONSTANT_POWERS.items() for loop in op.loops() if loop.inputs == char}
    return {value: operation(loop) for value, loop in loops.items()}


@functools.lru_cache(maxsize=4096)
def resolve_reduction(name: str, code: int, chosen_code: int | None = None, out_code: int | None = None) -> Operation:
    """The fold of `ufunc.reduce`, from the types of the array and, where given, of `dtype=` and `out=`."""
    chosen, out = (None if given is None else operand_type(given) for given in (chosen_code, out_code))
    dtypes = model(name).resolve_dtypes(
        (out, operand_type(code), None), signature=(chosen, None, None), casting="unsafe", reduction=True
    )
    return operation(folds.reduction(name, _chars(dtypes[-1:])))


def moments(code: int) -> tuple[Operation, ...]:
    """The folds of the mean, the variance and the standard deviation of an array of this type.

    Where float64 is wide enough to get the last two in one pass, those folds follow.
    """
    char = TYPE_CHARS[code] if category(code) in "fc" else "d"
    listed = [folds.mean(char), folds.squared_deviation(char), folds.squared_deviation(char, root=True)]
    if char in FLOATS and ITEM_SIZES[char] <= 4:
        listed += [folds.variance_in_one_pass(char), folds.variance_in_one_pass(char, root=True)]
    return tuple(map(operation, listed))


def arg_extreme(name: str, code: int, short: bool = True) -> Operation:
    """The fold of "argmin" or "argmax", over at most 2^32 elements if it is `short`."""
    return operation(folds.arg_extreme(name, TYPE_CHARS[code], short))
