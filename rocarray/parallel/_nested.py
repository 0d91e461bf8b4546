"""Arrays inside the tuples, lists and dictionaries that modules take and return."""

import copy
from collections.abc import Callable
from typing import Any

import numpy

import rocarray
from rocarray._core.ndarray import ndarray
from rocarray._core.runtime.device import Device


def map_arrays(function: Callable[..., Any], first: Any, *others: Any) -> Any:
    """Rebuild `first`, with `function` of the arrays at each place in it and the others. All else is kept."""
    if isinstance(first, ndarray | numpy.ndarray):
        return function(first, *others)
    if isinstance(first, dict):
        rebuilt = copy.copy(first)
        for key, value in first.items():
            rebuilt[key] = map_arrays(function, value, *(other[key] for other in others))
        return rebuilt
    if isinstance(first, tuple | list):
        items = [map_arrays(function, *group) for group in zip(first, *others, strict=True)]
        return type(first)(*items) if hasattr(first, "_fields") else type(first)(items)
    return first


def moved(array: ndarray | numpy.ndarray, device: Device) -> ndarray:
    """Return the array on a device. A tensor's gradient flows back."""
    return array.to(device) if isinstance(array, ndarray) else rocarray.asarray(array, device=device)
