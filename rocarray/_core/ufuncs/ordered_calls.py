"""The ufunc methods that take elements in order: `accumulate`, `reduceat`, and `reduce` where the order matters."""

from typing import Any

import numpy

from rocarray._core.axes import along
from rocarray._core.codegen.ops import OPS
from rocarray._core.codegen.types import SIGNED, TYPE_CHARS
from rocarray._core.construction import asarray, blank_like
from rocarray._core.conversion import as_operand
from rocarray._core.dtypes import device_dtype, type_code
from rocarray._core.layout import normalize_axes
from rocarray._core.operands import as_target, deliver, device_for, single_output, warn_of_lost_imaginary_part
from rocarray._core.primitives.scan import fold_segments, scan
from rocarray._core.strided import Strided
from rocarray._core.ufuncs import promotion
from rocarray._core.ufuncs.elementwise import kind_of


def loop_type(name: str, array: Strided, dtype: Any, target: Strided | None) -> str:
    """The type of the result that a ufunc carries along `array`."""
    chosen = None if dtype is None else device_dtype(dtype)
    dtypes = promotion.model(name).resolve_dtypes(
        (None if target is None else target.dtype, array.dtype, None),
        signature=(chosen, None, None),
        casting="unsafe",
        reduction=True,
    )
    code = type_code(dtypes[-1])
    warn_of_lost_imaginary_part((kind_of(array), code), (code, None if target is None else kind_of(target)))
    return TYPE_CHARS[code]


def store(result: Strided, target: Strided) -> Strided:
    """Cast `result` into `target`, for which `loop_type` has given any warning, and return that."""
    target[...] = result.real if target.dtype.kind not in "bc" else result
    return target


def _refuse_negative_powers(negative: Any) -> None:
    if negative.any():
        raise ValueError("Integers to negative integer powers are not allowed.")


def _as_exponents(name: str, array: Strided, char: str) -> Strided | None:
    """The elements in the loop's type, if a negative one among them would be an error."""
    return array.real.astype(char, copy=False) if name == "power" and char in SIGNED else None


def fold_in_order(name: str, array: Strided, axis: int, char: str, initial: Any, mask: Strided | None) -> Strided:
    """Reduce along one axis, which the result keeps. `initial` is a scalar or None."""
    if initial is not None:
        initial = asarray(initial, device=array.device).astype(char)
    if (exponents := _as_exponents(name, array, char)) is not None:
        negative = exponents < 0 if mask is None else (exponents < 0) & mask
        _refuse_negative_powers(negative[along(axis, slice(1 if initial is None else 0, None))])
    return fold_segments(name, array, axis, char, None, initial, mask)


class _Call:
    """The checked operands of `accumulate` or `reduceat`."""

    def __init__(self, name: str, method: str, array: Any, axis: Any, dtype: Any, out: Any, *others: Any) -> None:
        self.label = f"{name}.{method}"
        if (OPS[name].nin, OPS[name].nout) != (2, 1):
            raise ValueError(f"{name}: {method} is only supported for binary functions that return a single value")
        out = single_output(name, out)
        self.device = device_for(array, out, *others)
        self.array = as_operand(array, self.device)
        rank = self.array.ndim
        axes = () if axis is None or (rank == 0 and axis in (0, -1)) else normalize_axes(axis, rank)
        if rank == 0:
            raise TypeError(f"{self.label} needs an array with an axis, not a scalar")
        if name == "ldexp":
            raise TypeError(f"{self.label} needs a loop whose two inputs have one type, and ldexp has none")
        axes = tuple(range(rank)) if axis is None else axes
        if len(axes) != 1:
            raise ValueError(f"{self.label} works along exactly one axis, not {len(axes)}")
        self.axis = axes[0]
        self.out = out
        self.target = None if out is None or out is Ellipsis else as_target(out, self.device)
        self.char = loop_type(name, self.array, dtype, self.target)

    def finish(self, result: Strided) -> Any:
        """What the caller gets."""
        if self.target is None:
            return result
        if self.target.shape != result.shape:
            raise ValueError(f"{self.label}: out= has the shape {self.target.shape}, but the result has {result.shape}")
        return deliver(store(result, self.target), self.out)


def accumulate(name: str, array: Any, axis: Any, dtype: Any, out: Any) -> Any:
    """Do what `ufunc.accumulate` does."""
    call = _Call(name, "accumulate", array, axis, dtype, out)
    if (exponents := _as_exponents(name, call.array, call.char)) is not None:
        _refuse_negative_powers(exponents[along(call.axis, slice(1, None))] < 0)
    return call.finish(scan(name, call.array, call.axis, call.char))


def _starts(indices: Any, call: _Call) -> Strided:
    """The indices of `reduceat`, checked where they are: those from the host need no wait for the device."""
    if not isinstance(indices, Strided | numpy.ndarray):
        indices = numpy.array(indices, "l")
    if not numpy.can_cast(indices.dtype, "l"):
        raise TypeError(f"{call.label}: indices of type {indices.dtype} cannot be cast safely to int64")
    if indices.ndim != 1:
        raise ValueError(f"{call.label}: the indices must have one dimension, not {indices.ndim}")
    indices, length = indices.astype("l", copy=False), call.array.shape[call.axis]
    if ((indices < 0) | (indices >= length)).any():
        wrong = int(indices.min()) if indices.min() < 0 else int(indices.max())
        raise IndexError(f"index {wrong} out-of-bounds in {call.label} [0, {length})")
    return as_operand(indices, call.device)


def reduceat(name: str, array: Any, indices: Any, axis: Any, dtype: Any, out: Any) -> Any:
    """Do what `ufunc.reduceat` does."""
    call = _Call(name, "reduceat", array, axis, dtype, out, indices)
    starts = _starts(indices, call)
    if (exponents := _as_exponents(name, call.array, call.char)) is not None:
        # A slice has a negative exponent if it has more negative elements than its base accounts for.
        negative = exponents < 0
        in_slice = fold_segments("add", negative, call.axis, "l", starts)
        _refuse_negative_powers(in_slice > negative[along(call.axis, starts)])
    result = fold_segments(name, call.array, call.axis, call.char, starts)
    if call.target is None and not call.array.flags.c_contiguous:
        result = store(result, blank_like(call.array, call.char, "K", result.shape, call.device))
    return call.finish(result)
