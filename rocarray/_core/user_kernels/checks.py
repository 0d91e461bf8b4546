"""The checks on what users' kernels are made from."""

import pickle
from collections.abc import Iterable

PICKLE_FORMAT = 1
MOST_PARAMETER_BYTES = 4096  # what every GPU takes. The CPU holds to it, so that a kernel that works there moves.


def text(value: object, what: str) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{what} must be a str, not {type(value).__name__}")
    if "\0" in value:
        raise ValueError(f"{what} may not hold a NUL character")
    return value


def texts(values: Iterable[str], what: str) -> tuple[str, ...]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise TypeError(f"{what} must be a tuple of strings, not {type(values).__name__}")
    return tuple(text(value, f"each of {what}") for value in values)


def check_parameter_bytes(kernel: str, nbytes: int) -> None:
    if nbytes > MOST_PARAMETER_BYTES:
        raise ValueError(
            f"{kernel}: its arguments take at least {nbytes} bytes, and a kernel may have {MOST_PARAMETER_BYTES}. "
            "Pass fewer, or put the values in one array"
        )


def check_pickle(version: int) -> None:
    if version != PICKLE_FORMAT:
        raise pickle.UnpicklingError("this kernel was pickled by a newer release of rocarray: upgrade to load it")
