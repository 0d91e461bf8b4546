"""SciPy's rules for the arguments of a transform."""

import operator
from typing import Any

from rocarray._core.conversion import as_operand
from rocarray._core.layout import normalize_axis
from rocarray._core.ndarray import ndarray
from rocarray._routines.arguments import integer_tuple, widened
from rocarray.fft._calls import Norm, damping_of


def operand(name: str, x: Any, norm: Norm, workers: int | None, plan: object = None) -> ndarray:
    """Return `x` as an array, with 16-bit floats widened, after checking the arguments that every transform has."""
    if plan is not None:
        raise NotImplementedError(f"{name}: plans are made and cached by themselves, so `plan` must be None")
    if workers is not None and operator.index(workers) == 0:
        raise ValueError(f"{name}: workers must not be zero")
    damping_of(name, norm)  # checked even if no axis is transformed
    return widened(as_operand(x))


def _integers(name: str, parameter: str, given: Any) -> tuple[int, ...]:
    try:
        return integer_tuple(given)
    except TypeError:
        raise ValueError(f"{name}: {parameter} must be an integer or a sequence of them, not {given!r}") from None


def lengths_and_axes(name: str, array: ndarray, s: Any, axes: Any) -> tuple[tuple[int, ...] | None, tuple[int, ...]]:
    """Return `s`, with the array's own length for each -1, and the axes, which by default are the last ones."""
    lengths = None if s is None else _integers(name, "s", s)
    if axes is None:
        if lengths is not None and len(lengths) > array.ndim:
            raise ValueError(f"{name}: s has {len(lengths)} lengths, but the array has only {array.ndim} axes")
        chosen = tuple(range(0 if lengths is None else array.ndim - len(lengths), array.ndim))
    else:
        chosen = tuple(normalize_axis(axis, array.ndim) for axis in _integers(name, "axes", axes))
    if len(set(chosen)) < len(chosen):
        raise ValueError(f"{name}: an axis is repeated in {chosen}")
    if lengths is None:
        return None, chosen
    if len(lengths) != len(chosen):
        raise ValueError(f"{name}: s has {len(lengths)} lengths, but there are {len(chosen)} axes")
    return tuple(array.shape[axis] if n == -1 else n for axis, n in zip(chosen, lengths, strict=True)), chosen
