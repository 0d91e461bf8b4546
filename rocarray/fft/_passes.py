"""Cuts a transform along any axes of any array into passes that a provider takes."""

import functools
import math
from typing import Any, NamedTuple, TypeAlias

import numpy

from rocarray._core.vendor.fft.interface import MAX_AXES, REAL_KINDS, Fft, Kind, Transform

Order: TypeAlias = tuple[int, ...]  # an array's axes, from the slowest in memory to the fastest

_COMPLEX_KINDS = {Kind.REAL_FORWARD: Kind.FORWARD, Kind.REAL_INVERSE: Kind.INVERSE}


class Stage(NamedTuple):
    """A transform along distinct axes, each cut or padded to its length. A real one halves the last of them."""

    kind: Kind
    axes: tuple[int, ...]
    lengths: tuple[int, ...]


class Form(NamedTuple):
    """What a dense array must be like."""

    dtype: numpy.dtype[Any]
    shape: tuple[int, ...]
    order: Order


class Pass(NamedTuple):
    """One call of a provider."""

    transform: Transform
    axes: list[int]
    source: Form
    target: Form


class _Group(NamedTuple):
    kind: Kind
    axes: list[int]  # from the slowest; a real transform's halved axis is the last


@functools.lru_cache(maxsize=256)
def schedule(
    provider: Fft, stage: Stage, given_shape: tuple[int, ...], order: Order, double: bool, damping: float
) -> tuple[Pass, ...]:
    """Return the passes for an array that is not empty. There are none if every length is 1."""
    lengths, halved = dict(zip(stage.axes, stage.lengths, strict=True)), stage.axes[-1]
    shape = [lengths.get(axis, extent) for axis, extent in enumerate(given_shape)]
    if stage.kind is Kind.REAL_INVERSE:
        shape[halved] = shape[halved] // 2 + 1
    passes = []
    for group in _choose_groups(provider, stage.kind, lengths, shape, order):
        arranged, outer, inner = _arrange(provider, group, shape, order)
        transform = Transform(group.kind, double, outer, tuple(lengths[axis] for axis in group.axes), inner, damping)
        forms = []
        for extents, char in transform.sides():
            shape[group.axes[-1]] = extents[-1]
            forms.append(Form(numpy.dtype(char), tuple(shape), arranged))
        passes.append(Pass(transform, group.axes, *forms))
    return tuple(passes)


def _choose_groups(provider: Fft, kind: Kind, lengths: dict[int, int], shape: list[int], order: Order) -> list[_Group]:
    """Group the axes, the fastest together. Those of length 1 need no pass."""
    halved = next(reversed(lengths))
    axes = [axis for axis in order if lengths.get(axis, 1) > 1]
    complex_kind = _COMPLEX_KINDS.get(kind, kind)
    if kind not in REAL_KINDS or lengths[halved] == 1:
        return _complex_groups(complex_kind, axes)
    axes.remove(halved)
    joined, rest = axes[1 - MAX_AXES :], axes[: 1 - MAX_AXES]
    if joined and not provider.joins_real_axis(lengths[halved], lengths[joined[-1]]):
        joined, rest = [], axes
    if kind is Kind.REAL_FORWARD:
        return [_Group(kind, [*joined, halved]), *_complex_groups(complex_kind, rest)]
    if joined and _batch(provider, _Group(complex_kind, joined), shape, order):
        # A pass of their own replaces the copy that would keep the input from being overwritten.
        return [*_complex_groups(complex_kind, rest), _Group(complex_kind, joined), _Group(kind, [halved])]
    return [*_complex_groups(complex_kind, rest), _Group(kind, [*joined, halved])]


def _complex_groups(kind: Kind, axes: list[int]) -> list[_Group]:
    return [_Group(kind, axes[max(end - MAX_AXES, 0) : end]) for end in range(len(axes), 0, -MAX_AXES)]


def _batch(provider: Fft, group: _Group, shape: list[int], order: Order) -> tuple[int, int] | None:
    """Return the outer and inner counts of a pass, if the provider can make it in this order."""
    axes = [axis for axis in order if shape[axis] > 1]
    start = axes.index(group.axes[0])
    end = start + len(group.axes)
    if axes[start:end] != group.axes:
        return None
    outer, inner = math.prod([shape[axis] for axis in axes[:start]]), math.prod([shape[axis] for axis in axes[end:]])
    return (outer, inner) if inner == 1 or provider.interleaves(group.kind, outer, math.prod(shape)) else None


def _arrange(provider: Fft, group: _Group, shape: list[int], order: Order) -> tuple[Order, int, int]:
    """Return the order in which a pass is made, which is the given one if possible, and its outer and inner counts."""
    if counts := _batch(provider, group, shape, order):
        return order, *counts
    others = [axis for axis in order if axis not in group.axes]
    return (*others, *group.axes), math.prod([shape[axis] for axis in others]), 1
