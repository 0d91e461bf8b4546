"""The pickle format of tensors. Stored pickles must open for ever, so a change is a new version."""

import pickle
from typing import Any

from rocarray.nn._autograd.tracking import instance_of, values

VERSION = 1


def require_leaf(tensor: Any) -> None:
    """Refuse to copy the result of a recorded operation, whose record the copy would lack."""
    if not tensor.is_leaf:
        raise RuntimeError("only a leaf can be pickled or deep-copied: use .detach(), or .clone() to stay in the graph")


def describe(tensor: Any) -> tuple[Any, ...]:
    """Return what `__reduce__` does. The gradient and the hooks are left out."""
    require_leaf(tensor)
    return _unpickle_tensor, (VERSION, type(tensor), values(tensor), tensor.requires_grad), vars(tensor) or None


def _unpickle_tensor(version: int, *fields: Any) -> Any:
    """Rebuild a pickled tensor."""
    if version != VERSION:
        raise pickle.UnpicklingError(
            f"this tensor was pickled in format {version!r}, and this rocarray reads format {VERSION}: upgrade rocarray"
        )
    kind, array, requires_grad = fields
    return instance_of(kind, array).requires_grad_(requires_grad)


_unpickle_tensor.__module__ = "rocarray.nn"  # the name that pickles hold, so that this module is free to move
