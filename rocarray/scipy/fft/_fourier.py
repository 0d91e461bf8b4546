"""The Fourier transforms, with SciPy's parameters. `overwrite_x` and `workers` change nothing."""

from typing import Any, Protocol, SupportsIndex, TypeVar

from rocarray._core.ndarray import ndarray
from rocarray._core.vendor.fft.interface import REAL_KINDS, Kind
from rocarray.fft._calls import Length, Norm, along_many, along_one
from rocarray.scipy.fft._arguments import lengths_and_axes, operand

_Function = TypeVar("_Function")


class _OfOneAxis(Protocol):
    def __call__(
        self,
        x: Any,
        n: Length = None,
        axis: SupportsIndex = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
    ) -> ndarray: ...


class _OfAxes(Protocol):
    def __call__(
        self,
        x: Any,
        s: Any = None,
        axes: Any = ...,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
    ) -> ndarray: ...


def named(function: _Function, name: str, summary: str) -> _Function:
    """Make a function that a factory has made look as if it were defined in the package."""
    for attribute, value in dict(name=name, qualname=name, doc=summary, module=__package__).items():
        setattr(function, f"__{attribute}__", value)
    return function


def _of_one_axis(name: str, kind: Kind, summary: str) -> _OfOneAxis:
    def transform(
        x: Any,
        n: Length = None,
        axis: SupportsIndex = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
    ) -> ndarray:
        return along_one(name, kind, operand(name, x, norm, workers, plan), n, axis, norm, None)

    return named(transform, name, summary)


def _of_axes(name: str, kind: Kind, summary: str) -> _OfAxes:
    def transform(
        x: Any,
        s: Any = None,
        axes: Any = (-2, -1) if name[-1] == "2" else None,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
    ) -> ndarray:
        array = operand(name, x, norm, workers, plan)
        s, axes = lengths_and_axes(name, array, s, axes)
        if not axes and kind in REAL_KINDS:
            raise ValueError(f"{name}: at least one axis must be transformed")
        if name.startswith("hfft"):
            array = array.conj()
        result = along_many(name, kind, array, s, axes, norm, None)  # the name says which way `norm` scales
        return result.conj() if name.startswith("ihfft") else result

    return named(transform, name, summary)


fft = _of_one_axis("fft", Kind.FORWARD, "Return the transform along an axis, first cut or padded to `n` points.")
ifft = _of_one_axis("ifft", Kind.INVERSE, "Return the inverse of `fft`.")
rfft = _of_one_axis("rfft", Kind.REAL_FORWARD, "Return `fft` of a real signal, without the negative frequencies.")
irfft = _of_one_axis("irfft", Kind.REAL_INVERSE, "Return the real signal of `n` points that has this `rfft`.")
hfft = _of_one_axis(
    "hfft", Kind.REAL_INVERSE, "Return `fft` of a Hermitian signal of `n` points, given its first half."
)
ihfft = _of_one_axis("ihfft", Kind.REAL_FORWARD, "Return the inverse of `hfft`.")

fftn = _of_axes(
    "fftn", Kind.FORWARD, "Return the transform along several axes, first cut or padded to the lengths `s`."
)
ifftn = _of_axes("ifftn", Kind.INVERSE, "Return the inverse of `fftn`.")
rfftn = _of_axes("rfftn", Kind.REAL_FORWARD, "Return `fftn` of a real array, halved along the last of `axes`.")
irfftn = _of_axes("irfftn", Kind.REAL_INVERSE, "Return the real array, of the lengths `s`, that has this `rfftn`.")
hfftn = _of_axes("hfftn", Kind.REAL_INVERSE, "Return `fftn` of a Hermitian array, given half of the last of `axes`.")
ihfftn = _of_axes("ihfftn", Kind.REAL_FORWARD, "Return the inverse of `hfftn`.")

fft2 = _of_axes("fft2", Kind.FORWARD, "Return `fftn`, by default along the last two axes.")
ifft2 = _of_axes("ifft2", Kind.INVERSE, "Return `ifftn`, by default along the last two axes.")
rfft2 = _of_axes("rfft2", Kind.REAL_FORWARD, "Return `rfftn`, by default along the last two axes.")
irfft2 = _of_axes("irfft2", Kind.REAL_INVERSE, "Return `irfftn`, by default along the last two axes.")
hfft2 = _of_axes("hfft2", Kind.REAL_INVERSE, "Return `hfftn`, by default along the last two axes.")
ihfft2 = _of_axes("ihfft2", Kind.REAL_FORWARD, "Return `ihfftn`, by default along the last two axes.")
