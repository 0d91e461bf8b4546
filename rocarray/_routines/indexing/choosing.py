"""Elements chosen, place by place, from several arrays."""

from collections.abc import Sequence
from typing import Any

import numpy

from rocarray._core.conversion import as_operand
from rocarray._core.joining import concatenate
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import as_array, device_for
from rocarray._core.primitives.gather import gather
from rocarray._core.primitives.places import Index, as_int64
from rocarray._core.strided import positions
from rocarray._core.ufuncs.ufunc import where
from rocarray._core.views import broadcast_to
from rocarray._core.wrapping import also_a_method, keeps_type
from rocarray._routines.arguments import delivered
from rocarray._routines.indexing.taking import confine, parse_mode
from rocarray._routines.types import result_type

__all__ = ["choose", "select"]

_FEW_CHOICES = 8  # up to this many, a chain of selects is cheaper than stacking the choices


def _operands(values: Any, like: ndarray) -> list[Any]:
    """Arrays, but for Python's numbers, whose types are weak."""
    return [value if type(value) in (int, float, complex) else as_operand(value, like.device) for value in values]


def _in_type(operand: Any, dtype: numpy.dtype, like: ndarray) -> ndarray:
    if isinstance(operand, ndarray):
        return operand.astype(dtype, copy=False)
    return as_operand(numpy.asarray(operand).astype(dtype), like.device)


@also_a_method
@keeps_type("a")
def choose(a: Any, choices: Any, out: Any = None, mode: str = "raise") -> Any:
    """Return, for each element of `a`, the element at the same place in the choice that it numbers."""
    a, mode = as_array(a, choices, out), parse_mode(mode)
    if not numpy.can_cast(a.dtype, numpy.intp):
        raise TypeError(f"choose: cannot cast array data from {a.dtype} to int64 safely")
    operands = _operands(choices, a)
    if not operands:
        raise ValueError("choose: there are no choices")
    dtype, count = result_type(*operands), len(operands)
    arrays = [_in_type(operand, dtype, a) for operand in operands]
    shape = numpy.broadcast_shapes(a.shape, *(array.shape for array in arrays))
    if isinstance(out, ndarray | numpy.ndarray) and out.shape != shape:
        raise TypeError(f"choose: the output array has the shape {out.shape}, but the result {shape}")
    if mode != "raise":
        a = confine(a, count, mode)
    elif 0 not in shape and ((a < 0) | (a >= count)).any():
        raise ValueError(f"choose: invalid entry in choice array: each must be from 0 to {count - 1}")
    if count <= _FEW_CHOICES:
        chosen = broadcast_to(arrays[0], shape)
        for number, array in enumerate(arrays[1:], 1):
            chosen = where(a == number, array, chosen)
        return delivered(chosen.copy(), out)
    common = numpy.broadcast_shapes(*(array.shape for array in arrays))
    stacked = concatenate([broadcast_to(array, (1, *common)) for array in arrays])
    within = broadcast_to(stacked[0, ...], shape).strides
    offsets = positions(a.device, shape, within) + as_int64(a) * stacked.strides[0]
    return delivered(gather(stacked, [Index(offsets, stacked.nbytes, 1, None)]), out)


def select(condlist: Sequence[Any], choicelist: Sequence[Any], default: Any = 0) -> ndarray:
    """Return, at each place, the element of the first choice whose condition is true there, or else `default`."""
    if len(condlist) != len(choicelist):
        raise ValueError("list of cases must be same length as list of conditions")
    if len(condlist) == 0:
        raise ValueError("select with an empty condition list is not possible")
    device = device_for(condlist, choicelist, default)
    conditions = [as_operand(condition, device) for condition in condlist]
    for number, condition in enumerate(conditions):
        if condition.dtype != bool:
            raise TypeError(f"invalid entry {number} in condlist: should be boolean ndarray")
    operands = _operands([*choicelist, default], conditions[0])
    dtype = result_type(*operands)
    for choice in operands[:-1]:
        if dtype.kind == "u" and isinstance(choice, int) and not 0 <= choice <= numpy.iinfo(dtype).max:
            raise TypeError(f"select: the choice {choice} does not fit the result's type, {dtype}")
    *choices, result = (_in_type(operand, dtype, conditions[0]) for operand in operands)
    for condition, choice in zip(reversed(conditions), reversed(choices), strict=True):
        result = where(condition, choice, result)
    return result.astype(dtype, "C", copy=False)
