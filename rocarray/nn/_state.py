"""Copies a dictionary of arrays into a module's own: all of them, or after any mismatch none."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from rocarray._core.construction import asarray
from rocarray._core.dtypes import dtype_kind
from rocarray._core.ndarray import ndarray
from rocarray.nn._autograd import values

_MOST_LISTED = 20


class IncompatibleKeys(NamedTuple):
    """What `load_state_dict` returns."""

    missing_keys: list[str]
    unexpected_keys: list[str]


def _listed(keys: Sequence[object]) -> str:
    rest = f" and {len(keys) - _MOST_LISTED} more" if len(keys) > _MOST_LISTED else ""
    return ", ".join(map(repr, keys[:_MOST_LISTED])) + rest


def _staged(value: Any, target: ndarray) -> ndarray:
    """Return `value` ready to be assigned to `target`. The error's text follows the key."""
    if not hasattr(value, "shape"):
        raise ValueError(f"is a {type(value).__name__}, not an array")
    if tuple(value.shape) != target.shape:
        raise ValueError(f"has the shape {tuple(value.shape)}, but the model's has {target.shape}")
    if not target.flags.writeable:
        raise ValueError("is read-only in the model")
    try:
        staged = asarray(values(value), device=target.device)
    except (TypeError, ValueError, BufferError) as error:
        raise ValueError(f"cannot be read: {error}") from error
    if dtype_kind(staged.dtype) == "c" and dtype_kind(target.dtype) != "c":
        raise ValueError(f"has the dtype {staged.dtype}, but the model's has {target.dtype}")
    return staged


def load_arrays(
    owner: str, targets: Sequence[tuple[str, ndarray, bool]], state: Mapping[str, Any], strict: bool
) -> IncompatibleKeys:
    """`targets` has each key, its array, and whether `state` may lack it."""
    if not isinstance(state, Mapping):
        raise TypeError(f"load_state_dict takes a dictionary, not {type(state).__name__}: nn.load(path) reads a file")
    # safetensors keeps a tied weight under one of its names.
    supplied = {id(array) for key, array, _ in targets if key in state}
    missing = [key for key, array, is_optional in targets if id(array) not in supplied and not is_optional]
    known = {key for key, _, _ in targets}
    unexpected = [key for key in state if key not in known]

    problems, copies = [], []
    if strict and missing:
        problems.append(f"missing: {_listed(missing)}")
    if strict and unexpected:
        problems.append(f"unexpected: {_listed(unexpected)}")
    for key, array, _ in targets:
        if key in state:
            try:
                copies.append((values(array), _staged(state[key], values(array))))
            except ValueError as error:
                problems.append(f"{key!r} {error}")
    if problems:
        heading = f"load_state_dict: the state does not fit, so {owner} is unchanged:"
        raise RuntimeError("\n  ".join([heading, *problems]))
    for target, source in copies:
        target[...] = source
    return IncompatibleKeys(missing, unexpected)
