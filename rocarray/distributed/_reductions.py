"""Reductions with NumPy's results for every dtype, from the few that the libraries have."""

import enum
import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy

import rocarray
from rocarray._core.dtypes import dtype_kind
from rocarray._core.ndarray import ndarray
from rocarray.distributed._plan import Plan
from rocarray.distributed._transport import Action, Step, Transport


class ReduceOp(enum.Enum):
    """How the ranks' values are combined."""

    __module__ = "rocarray.distributed"

    SUM = "sum"
    AVG = "avg"
    PRODUCT = "product"
    MIN = "min"
    MAX = "max"
    BAND = "band"
    BOR = "bor"
    BXOR = "bxor"


_UFUNCS = {
    "product": rocarray.multiply, "min": rocarray.minimum, "max": rocarray.maximum,
    "band": rocarray.bitwise_and, "bor": rocarray.bitwise_or, "bxor": rocarray.bitwise_xor,
}
_KINDS = {"avg": "fc", "band": "biu", "bor": "biu", "bxor": "biu"}  # for those that do not take every dtype
_FOR_BOOLS = {"sum": "max", "max": "max", "bor": "max", "product": "min", "min": "min", "band": "min"}


class _Encoding(NamedTuple):
    """A reduction by way of another dtype. Both functions make new arrays, or leave the cast to the caller."""

    op: str
    encode: Callable[[ndarray], ndarray]
    decode: Callable[[ndarray], ndarray] = lambda values: values


def _flip_negatives(bits: ndarray) -> ndarray:
    """Turn the bits of floats into integers in the same order, and back."""
    return rocarray.where(bits < 0, bits ^ numpy.iinfo(bits.dtype).max, bits)


def _ordered(op: str, dtype: numpy.dtype) -> _Encoding:
    """The libraries' minima and maxima skip NaNs, so they are given integers, among which NaN wins."""
    floats, integers = ("float64", "int64") if dtype.itemsize == 8 else ("float32", "int32")

    def encode(values: ndarray) -> ndarray:
        keys = _flip_negatives(values.astype(floats, copy=False).view(integers))
        return rocarray.where(rocarray.isnan(values), getattr(numpy.iinfo(integers), op), keys)

    return _Encoding(op, encode, lambda keys: _flip_negatives(keys).view(floats))


def _encoding(op: str, dtype: numpy.dtype, transport: Transport, size: int) -> _Encoding | None:
    """Return None if the library can take the values as they are."""
    kind = dtype_kind(dtype)
    if kind == "b":
        return _Encoding(_FOR_BOOLS.get(op, op), lambda values: values.astype("uint8"))
    if kind == "f" and op in ("min", "max"):
        return _ordered(op, dtype)
    if kind == "f" and op == "avg" and dtype.itemsize == 2:  # the sum may overflow where the mean does not
        return _Encoding("sum", lambda values: values.astype("float32"), lambda total: total / size)
    if kind != "c" and dtype.name not in transport.dtypes:
        return _Encoding(op, lambda values: values.astype("float32" if kind == "f" else "int32"))
    return None


def _as_reals(flat: ndarray) -> ndarray:
    return flat.view(flat.real.dtype) if flat.dtype.kind == "c" else flat


def add_reduction(plan: Plan, action: Action, source: ndarray, target: ndarray | None, op: ReduceOp, root: int) -> None:
    """Plan a reduction. `target` is `source` itself, None on a rank that gets nothing, or reduce_scatter's share."""
    if not isinstance(op, ReduceOp):
        raise TypeError(f"{plan.name}: op must be a ReduceOp, such as ReduceOp.SUM, not {op!r}")
    name, kind, transport = op.value, dtype_kind(source.dtype), plan.group.transport
    if kind not in _KINDS.get(name, kind):
        raise TypeError(f"{plan.name}: {op} needs {'floats' if name == 'avg' else 'integers'}, not {source.dtype}")
    encoding = _encoding(name, source.dtype, transport, plan.size)
    library_op = encoding.op if encoding else "sum" if name == "avg" else name

    if library_op not in transport.operations or (kind == "c" and library_op != "sum"):
        _gather_and_fold(plan, action, source, target, name)
    elif encoding:
        sent = encoding.encode(plan.reading(source))
        received = sent if target is source else None if target is None else plan.scratch(target.size, sent)
        plan.add(Step(action, sent, received, root, library_op))
        if target is not None and received is not None:
            plan.store(target, functools.partial(encoding.decode, received))
    else:
        received = None if target is None else _as_reals(plan.writing(target, reads=target is source))
        flat = received if target is source else _as_reals(plan.reading(source))
        plan.add(Step(action, flat, received, root, library_op))
        if name == "avg" and target is not None:
            plan.afterwards.append(lambda: rocarray.divide(target, plan.size, out=target))


def _gather_and_fold(plan: Plan, action: Action, source: ndarray, target: ndarray | None, name: str) -> None:
    gathered = plan.scratch(plan.size * source.size, source)
    plan.add(Step("all_gather", plan.reading(source), gathered))
    if target is not None:
        start = plan.rank * target.size if action == "reduce_scatter" else 0
        rows = gathered.reshape(plan.size, source.size)[:, start : start + target.size]
        plan.store(target, lambda: functools.reduce(_UFUNCS[name], rows))
