"""Padding, as a concatenation, which fuses and has a derivative."""

from collections.abc import Sequence
from typing import Any

from rocarray import concatenate, full
from rocarray._core.axes import along
from rocarray._core.ndarray import ndarray
from rocarray.nn._functional.operands import operand

MODES = ("constant", "reflect", "replicate", "circular")


def _pad_axis(x: ndarray, axis: int, before: int, after: int, mode: str, value: float) -> ndarray:
    def part(*bounds: int | None) -> ndarray:
        return x[along(axis, slice(*bounds))]

    def block(width: int) -> ndarray:
        return full((*x.shape[:axis], width, *x.shape[axis + 1 :]), value, x.dtype, device=x.device)

    extent = x.shape[axis]
    cut = max(-before, 0), extent - max(-after, 0)
    widest = {"reflect": extent - 1, "circular": extent, "replicate": None if extent else 0}.get(mode)
    if cut[0] > cut[1] or (widest is not None and max(before, after) > widest):
        raise ValueError(f"pad: an axis of {extent} elements is too short for {mode} padding of {(before, after)}")
    before, after = max(before, 0), max(after, 0)
    if mode == "constant":
        left, right = [block(before)], [block(after)]
    elif mode == "replicate":
        left, right = [part(1)] * before, [part(-1, None)] * after
    elif mode == "reflect":
        left, right = [part(before, 0, -1)], [part(-2, -2 - after, -1)]
    else:
        left, right = [part(extent - before, None)], [part(after)]
    return concatenate([*left, part(*cut), *right], axis)


def pad(input: Any, pad: Sequence[int], mode: str = "constant", value: float | None = None) -> ndarray:
    """Widen axes. `pad` has the widths before and after the last axis, then those of the one before, and so on.

    A negative width crops. `mode` is "constant", "reflect", "replicate" or "circular".
    """
    x = operand(input)
    if mode not in MODES:
        raise ValueError(f"pad: mode must be one of {MODES}, not {mode!r}")
    if len(pad) % 2 or len(pad) > 2 * x.ndim:
        raise ValueError(f"pad takes two widths for each of at most {x.ndim} axes, but got {tuple(pad)}")
    if value and mode != "constant":
        raise ValueError(f"pad: mode={mode!r} takes no value")
    for place, (before, after) in enumerate(zip(pad[::2], pad[1::2], strict=True)):
        x = _pad_axis(x, x.ndim - 1 - place, before, after, mode, value or 0)
    return x
