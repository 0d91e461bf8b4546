"""The functions at the top of `cupyx`."""

import contextlib
import io
from collections.abc import Iterator
from typing import Any

import numpy

import rocarray
from rocarray._core.construction import blank
from rocarray.cuda_compat.cuda.pinned_memory import alloc_pinned_memory

__all__ = [
    "empty_like_pinned",
    "empty_pinned",
    "errstate",
    "get_runtime_info",
    "geterr",
    "rsqrt",
    "scatter_add",
    "scatter_max",
    "scatter_min",
    "seterr",
    "zeros_like_pinned",
    "zeros_pinned",
]


def rsqrt(x: Any, out: Any = None, **keywords: Any) -> rocarray.ndarray:
    """Return `1 / sqrt(x)`."""
    return rocarray.reciprocal(rocarray.sqrt(x, dtype=keywords.get("dtype")), out=out, **keywords)


def scatter_add(a: rocarray.ndarray, slices: Any, value: Any) -> None:
    """Do `a[slices] += value`, once for each time that an index occurs."""
    rocarray.add.at(a, slices, value)


def scatter_max(a: rocarray.ndarray, slices: Any, value: Any) -> None:
    """Raise `a[slices]` to `value`, once for each time that an index occurs."""
    rocarray.maximum.at(a, slices, value)


def scatter_min(a: rocarray.ndarray, slices: Any, value: Any) -> None:
    """Lower `a[slices]` to `value`, once for each time that an index occurs."""
    rocarray.minimum.at(a, slices, value)


def _pinned(model: Any) -> numpy.ndarray:
    memory: Any = alloc_pinned_memory(max(model.nbytes, 1))
    return numpy.ndarray(model.shape, model.dtype, memory, 0, model.strides)


def empty_pinned(shape: Any, dtype: Any = float, order: Any = "C") -> numpy.ndarray:
    """Return a NumPy array in page-locked memory, its elements not set."""
    return _pinned(blank(shape, dtype, order, "cpu"))


def empty_like_pinned(
    a: Any, dtype: Any = None, order: Any = "K", subok: None = None, shape: Any = None
) -> numpy.ndarray:
    """Like `empty_pinned`, with whatever is None taken from `a`, an array of ours or NumPy's."""
    if subok is not None:
        raise TypeError("empty_like_pinned: subok is not supported, since the result is always a plain NumPy array")
    if isinstance(a, rocarray.ndarray):  # only its layout is read
        a = numpy.lib.stride_tricks.as_strided(numpy.empty(1, a.dtype), a.shape, a.strides)
    return _pinned(numpy.empty_like(a, dtype, order, False, shape))


def zeros_pinned(shape: Any, dtype: Any = float, order: Any = "C") -> numpy.ndarray:
    """Like `empty_pinned`, filled with zeros."""
    result = empty_pinned(shape, dtype, order)
    result.fill(0)
    return result


def zeros_like_pinned(
    a: Any, dtype: Any = None, order: Any = "K", subok: None = None, shape: Any = None
) -> numpy.ndarray:
    """Like `empty_like_pinned`, filled with zeros."""
    result = empty_like_pinned(a, dtype, order, subok, shape)
    result.fill(0)
    return result


def geterr() -> dict[str, Any]:
    """Return the handling of errors, which is fixed: `linalg` raises as NumPy's does, and arithmetic never."""
    return {"divide": None, "over": None, "under": None, "invalid": None, "linalg": "raise", "fallback_mode": "ignore"}


def seterr(*, linalg: str | None = None, fallback_mode: str | None = None, **arithmetic: None) -> dict[str, Any]:
    """Check the settings, and return `geterr()`. `linalg` raises LinAlgError even if it is set to "ignore"."""
    for name, value in arithmetic.items():
        if name not in ("divide", "over", "under", "invalid"):
            raise TypeError(f"seterr has no setting {name!r}")
        if value not in (None, "ignore"):
            raise NotImplementedError(f"seterr: {name}={value!r} is not possible, since devices keep no such flags")
    if linalg not in (None, "ignore", "raise"):
        raise ValueError(f"seterr: linalg is 'ignore' or 'raise', not {linalg!r}")
    return geterr()


@contextlib.contextmanager
def errstate(**settings: Any) -> Iterator[None]:
    """Like `seterr`, for a `with` block."""
    seterr(**settings)
    yield


def get_runtime_info(full: bool = True) -> str:
    """Return what `show_config` prints."""
    with contextlib.redirect_stdout(io.StringIO()) as text:
        rocarray.show_config()
    return text.getvalue()
