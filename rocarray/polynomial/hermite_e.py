"""Series of the probabilists' Hermite polynomials. `_family` supplies the functions that every basis has."""

import math
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from rocarray._core.conversion import as_operand
from rocarray._core.ndarray import ndarray
from rocarray._routines.arithmetic import ufuncs
from rocarray.polynomial._basis import Basis
from rocarray.polynomial._family import Family
from rocarray.polynomial._series import Series

__all__ = ["HermiteE", "hermegauss", "hermeweight"]

_BASIS = Basis(lambda n: (1, 0, n, 1), outer=lambda n: n)
_FAMILY = Family("herme", _BASIS)


class HermiteE(Series, family=_FAMILY):
    """A series of the probabilists' Hermite polynomials, whose argument is mapped from `domain` to `window` first."""


def hermeweight(x: ArrayLike) -> ndarray:
    """Return exp(-x**2 / 2), the weight under which the polynomials are orthogonal on the real line."""
    return ufuncs.exp(-0.5 * as_operand(x) ** 2)


def hermegauss(deg: int) -> tuple[ndarray, ndarray]:
    """Return the `deg` nodes and weights of Gauss's quadrature under `hermeweight`."""
    return _FAMILY.quadrature(deg, math.sqrt(2 * math.pi))


_FAMILY.publish(globals())

if TYPE_CHECKING:

    def __getattr__(name: str) -> Any: ...
