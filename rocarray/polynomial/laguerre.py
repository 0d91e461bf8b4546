"""Series of Laguerre polynomials. `_family` supplies the functions that every basis has."""

from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from rocarray._core.conversion import as_operand
from rocarray._core.ndarray import ndarray
from rocarray._routines.arithmetic import ufuncs
from rocarray.polynomial._basis import Basis
from rocarray.polynomial._family import Family
from rocarray.polynomial._series import Series

__all__ = ["Laguerre", "laggauss", "lagweight"]

_BASIS = Basis(lambda n: (-(n + 1), 2 * n + 1, -n, 1), outer=lambda n: -1, stride=1)
_FAMILY = Family("lag", _BASIS, domain=(0.0, 1.0))


class Laguerre(Series, family=_FAMILY):
    """A series of Laguerre polynomials, whose argument is mapped from `domain` to `window` first."""


def lagweight(x: ArrayLike) -> ndarray:
    """Return exp(-x), the weight under which the polynomials are orthogonal on [0, inf]."""
    return ufuncs.exp(-as_operand(x))


def laggauss(deg: int) -> tuple[ndarray, ndarray]:
    """Return the `deg` nodes and weights of Gauss's quadrature under `lagweight`."""
    return _FAMILY.quadrature(deg, 1)


_FAMILY.publish(globals())

if TYPE_CHECKING:

    def __getattr__(name: str) -> Any: ...
