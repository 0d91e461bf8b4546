"""Series of the physicists' Hermite polynomials. `_family` supplies the functions that every basis has."""

import math
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from rocarray._core.conversion import as_operand
from rocarray._core.ndarray import ndarray
from rocarray._routines.arithmetic import ufuncs
from rocarray.polynomial._basis import Basis
from rocarray.polynomial._family import Family
from rocarray.polynomial._series import Series

__all__ = ["Hermite", "hermgauss", "hermweight"]

_BASIS = Basis(lambda n: (1, 0, 2 * n, 2), outer=lambda n: 2 * n)
_FAMILY = Family("herm", _BASIS)


class Hermite(Series, family=_FAMILY):
    """A series of the physicists' Hermite polynomials, whose argument is mapped from `domain` to `window` first."""


def hermweight(x: ArrayLike) -> ndarray:
    """Return exp(-x**2), the weight under which the polynomials are orthogonal on the real line."""
    return ufuncs.exp(-(as_operand(x) ** 2))


def hermgauss(deg: int) -> tuple[ndarray, ndarray]:
    """Return the `deg` nodes and weights of Gauss's quadrature under `hermweight`."""
    return _FAMILY.quadrature(deg, math.sqrt(math.pi))


_FAMILY.publish(globals())

if TYPE_CHECKING:

    def __getattr__(name: str) -> Any: ...
