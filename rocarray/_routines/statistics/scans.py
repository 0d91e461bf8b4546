"""Running sums and products."""

from typing import Any, SupportsIndex

from numpy.typing import ArrayLike, DTypeLike

from rocarray._core.axes import along
from rocarray._core.construction import blank_like
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import as_array, as_target, deliver
from rocarray._core.subclassing import as_type_of, has_gradient
from rocarray._core.ufuncs import ordered_calls
from rocarray._core.ufuncs.ufunc import UFUNCS
from rocarray._core.wrapping import also_a_method, keeps_type
from rocarray._routines.arguments import with_axis
from rocarray._routines.statistics.nan_reductions import without_nan

__all__ = ["cumprod", "cumsum", "cumulative_prod", "cumulative_sum", "nancumprod", "nancumsum"]


def _running(name: str, array: ndarray, axis: SupportsIndex | None, dtype: DTypeLike | None, out: Any) -> ndarray:
    array, place = with_axis(array, axis, scalar_is_vector=True)
    if has_gradient(array):
        return UFUNCS[name].accumulate(array, place, dtype, out)
    return ordered_calls.accumulate(name, array, place, dtype, out)


@also_a_method
@keeps_type("a")
def cumsum(a: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None, out: Any = None) -> ndarray:
    """Return the running sum along an axis, or of the flattened array. Small integers are summed in 64 bits."""
    return _running("add", as_array(a, out), axis, dtype, out)


@also_a_method
@keeps_type("a")
def cumprod(a: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None, out: Any = None) -> ndarray:
    """Return the running product along an axis, or of the flattened array. Small integers are multiplied in 64 bits."""
    return _running("multiply", as_array(a, out), axis, dtype, out)


@keeps_type("a")
def nancumsum(a: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None, out: Any = None) -> ndarray:
    """Return what `cumsum` does, with each NaN taken as zero."""
    return cumsum(without_nan(as_array(a, out), 0), axis, dtype, out)


@keeps_type("a")
def nancumprod(a: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None, out: Any = None) -> ndarray:
    """Return what `cumprod` does, with each NaN taken as one."""
    return cumprod(without_nan(as_array(a, out), 1), axis, dtype, out)


def _cumulative(name: str, x: ArrayLike, axis: int | None, dtype: Any, out: Any, include_initial: bool) -> ndarray:
    array = as_array(x, out)
    if axis is None and array.ndim > 1:
        raise ValueError(f"an array of {array.ndim} dimensions needs the argument axis")
    if not include_initial:
        return _running(name, array, axis, dtype, out)
    array, axis = with_axis(array, axis, scalar_is_vector=True)
    shape = tuple(extent + (each == axis) for each, extent in enumerate(array.shape))
    if out is None:
        running = _running(name, array, axis, dtype, None)
        target = as_type_of(blank_like(running, None, "K", shape, array.device), running)
        target[along(axis, slice(1, None))] = running
    else:
        target = as_target(out, array.device)
        if target.shape != shape:
            raise ValueError(f"out= has the shape {target.shape}, but the result has the shape {shape}")
        _running(name, array, axis, dtype, target[along(axis, slice(1, None))])
    target[along(axis, 0)] = UFUNCS[name].identity
    return target if out is None else deliver(target, out)


@keeps_type("x")
def cumulative_sum(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    include_initial: bool = False,
) -> ndarray:
    """Return the running sum along an axis, which only a vector may omit. `include_initial` puts a zero first."""
    return _cumulative("add", x, axis, dtype, out, include_initial)


@keeps_type("x")
def cumulative_prod(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    include_initial: bool = False,
) -> ndarray:
    """Return the running product along an axis, which only a vector may omit. `include_initial` puts a one first."""
    return _cumulative("multiply", x, axis, dtype, out, include_initial)
