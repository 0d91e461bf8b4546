"""A ufunc's call or method on tensors, in full: keywords, host operands, and results that go to `out`."""

import functools
from typing import Any

from rocarray._core import foreign
from rocarray._core.conversion import as_operand, find_device
from rocarray._core.dtypes import dtype_kind
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import as_input, as_mask, device_for
from rocarray._core.runtime.device import Device
from rocarray._core.ufuncs.ufunc import where as select
from rocarray._routines.arithmetic import ufuncs as u
from rocarray._routines.creation.basic import zeros_like
from rocarray._routines.products.matrix import GENERALIZED
from rocarray.nn._autograd import errors, reductions
from rocarray.nn._autograd.dispatch import autocast_narrow, track_ufunc, ufunc_inputs
from rocarray.nn._autograd.tracking import Tracked, needs_grad, untracked, values, write_unrecorded
from rocarray.nn._autograd.writing import apart_from, scatter_sum, store


def _operand(value: Any, device: Device) -> Any:
    """A number or an array on the device: what a derivative can save."""
    return value if isinstance(value, Tracked) else as_input(value, device)


def where(condition: Any, x: Any, y: Any, device: Device) -> Any:
    inputs = tuple(_operand(value, device) for value in (condition, x, y))
    return track_ufunc(select(*map(values, inputs)), "_where", inputs)


def _as_tensors(results: Any) -> Any:
    if isinstance(results, tuple):
        return tuple(map(_as_tensors, results))
    return untracked(values(results)) if isinstance(results, ndarray) else results


def _unrecorded(function: Any, inputs: tuple[Any, ...], outs: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """Make a call on the values. Tensors among `outs` keep their records."""
    keywords = {name: values(value) for name, value in keywords.items()}
    if not outs:
        return _as_tensors(function(*map(values, inputs), **keywords))
    targets = tuple(map(values, outs))
    call = functools.partial(function, *map(values, inputs), out=targets if len(outs) > 1 else targets[0], **keywords)
    results = write_unrecorded(outs[0], lambda _: call()) if isinstance(outs[0], Tracked) else call()
    if len(outs) == 1:
        return outs[0]
    return tuple(_as_tensors(result) if out is None else out for result, out in zip(results, outs, strict=True))


def _pair(name: str, inputs: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[Any, Any]:
    """The results of a ufunc that has two, from ufuncs that have one."""
    if name == "divmod":
        return u.floor_divide(*inputs, **keywords), u.remainder(*inputs, **keywords)
    (x,) = inputs
    if name == "modf":
        return select(u.isinf(x), u.copysign(zeros_like(x), x), u.fmod(x, 1, **keywords)), u.trunc(x, **keywords)
    exponent = untracked(u.frexp(values(x), **keywords)[1])
    return u.ldexp(x, -exponent), exponent


def _call(ufunc: Any, inputs: tuple[Any, ...], outs: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    name, outs = ufunc.__name__, outs or (None,) * ufunc.nout
    for out in outs:
        inputs = tuple(apart_from(out, value) for value in inputs)
    mask = keywords.pop("where", True)
    if ufunc.nout == 2:
        results = _pair(name, inputs, keywords)
    else:
        row = "_clip" if name == "clip" else name
        if outs[0] is None and not keywords.keys() & {"dtype", "signature"}:
            inputs = ufunc_inputs(row, inputs)
        results = (track_ufunc(ufunc(*map(values, inputs), **keywords), row, inputs),)  # type: ignore[assignment]
    stored = []
    for result, out in zip(results, outs, strict=True):
        if mask is not True:
            result = select(as_mask(mask, result.device), result, zeros_like(result) if out is None else out)
        stored.append(store(name, result, out, keywords.get("casting", "same_kind")))
    return tuple(stored) if ufunc.nout > 1 else stored[0]


def _product(name: str, inputs: tuple[Any, ...], outs: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    out = outs[0] if outs else None
    a, b = (as_operand(apart_from(out, value), find_device(inputs)) for value in inputs)
    result = GENERALIZED[name].on_arrays(a, b, None, keywords)
    return store(name, result if isinstance(result, Tracked) else untracked(result), out)


def _at(name: str, target: Any, key: Any, operand: Any = None) -> None:
    if not isinstance(target, Tracked):
        raise errors.plain_target()
    if name not in ("add", "subtract"):
        raise errors.no_derivative(f"{name}.at")
    target[...] = target + scatter_sum(target, key, operand if name == "add" else -as_operand(operand, target.device))


def array_ufunc(ufunc: Any, method: str, inputs: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """Do what `Tensor.__array_ufunc__` does."""
    name, outs = ufunc.__name__, keywords.pop("out", ())
    outs = outs if isinstance(outs, tuple) else (outs,)
    others = [value for value in (*inputs, *outs) if not isinstance(value, Tracked)]
    if foreign.claimants(others):
        return NotImplemented
    ours = foreign.OUR_UFUNCS.get(ufunc, ufunc)
    if ours not in foreign.OUR_UFUNCS.values():
        raise TypeError(f"rocarray has no counterpart of the ufunc {name}, and leaves tensors where they are")
    device = device_for(inputs, outs, keywords.get("where"))
    if method == "__call__":
        inputs = tuple(_operand(value, device) for value in inputs)
        if name in GENERALIZED and not outs and not keywords.keys() & {"dtype", "signature"}:
            inputs = tuple(map(autocast_narrow, inputs))
    elif method == "outer":
        first, second = (as_operand(value, device) for value in inputs)
        result = ours(first[(..., *(None,) * second.ndim)], second, **keywords, **({"out": outs} if outs else {}))
        return result if outs or isinstance(result, Tracked) else _as_tensors(result)

    if not any(map(needs_grad, (*inputs, *outs))):
        if method == "at" and isinstance(inputs[0], Tracked):
            return write_unrecorded(inputs[0], ours.at, *map(values, inputs[1:]))
        return _unrecorded(ours if method == "__call__" else getattr(ours, method), inputs, outs, keywords)
    if method == "__call__" and name in GENERALIZED:
        return _product(name, inputs, outs, keywords)
    if method == "__call__":
        return _call(ours, inputs, outs, keywords)
    if method == "at":
        return _at(name, *inputs)
    out, axis, dtype = outs[0] if outs else None, keywords.get("axis", 0), keywords.get("dtype")
    if method == "reduce" and name in reductions.FOLDED_UFUNCS:
        rest = keywords.get("keepdims", False), keywords.get("initial"), keywords.get("where", True)
        return reductions.reduce(name, inputs[0], axis, dtype, out, *rest)
    if method == "accumulate" and name in ("add", "multiply"):
        return reductions.accumulate(name, inputs[0], axis, dtype, out)
    result = _unrecorded(getattr(ours, method), inputs, (), keywords)
    if dtype_kind(result.dtype) in "fc" and any(map(needs_grad, inputs)):
        raise errors.no_derivative(f"{name}.{method}")
    return store(name, result, out)


RULES = (errors.plain_target, where)
