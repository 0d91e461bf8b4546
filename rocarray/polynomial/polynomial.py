"""Series of the powers of x, the constant first. `_family` supplies the functions that every basis has."""

from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from rocarray._core.ndarray import ndarray
from rocarray.polynomial._arguments import inexact
from rocarray.polynomial._basis import POWERS
from rocarray.polynomial._family import Family
from rocarray.polynomial._series import Series
from rocarray.polynomial._values import aligned

__all__ = ["Polynomial", "polypow", "polyvalfromroots"]

_FAMILY = Family("poly", POWERS)


class Polynomial(Series, family=_FAMILY):
    """A series of powers, whose argument is mapped from `domain` to `window` first."""


def polypow(c: ArrayLike, pow: int, maxpower: int | None = None) -> ndarray:
    """Return a whole power of a polynomial. One above `maxpower`, if that is given, is refused."""
    return _FAMILY.pow(c, pow, maxpower)


def polyvalfromroots(x: Any, r: ArrayLike, tensor: bool = True) -> ndarray:
    """Return the product of `x - r` over the first axis of `r`. `tensor` is as for `polyval`."""
    points, roots = aligned(x, inexact(r, x), tensor)
    if getattr(points, "ndim", 0) >= roots.ndim:
        raise ValueError(f"without tensor, x must have fewer axes than r, but has {points.ndim} to its {roots.ndim}")
    return (points - roots).prod(axis=0)


_FAMILY.publish(globals())

if TYPE_CHECKING:

    def __getattr__(name: str) -> Any: ...
