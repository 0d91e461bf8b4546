"""Series of Legendre polynomials. `_family` supplies the functions that every basis has."""

from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from rocarray._core.conversion import as_operand
from rocarray._core.ndarray import ndarray
from rocarray.polynomial._basis import Basis
from rocarray.polynomial._family import Family
from rocarray.polynomial._series import Series

__all__ = ["Legendre", "leggauss", "legweight"]

_BASIS = Basis(lambda n: (n + 1, 0, n, 2 * n + 1), outer=lambda n: 1, inner=lambda k: 2 * k + 1, stride=2)
_FAMILY = Family("leg", _BASIS)


class Legendre(Series, family=_FAMILY):
    """A series of Legendre polynomials, whose argument is mapped from `domain` to `window` first."""


def legweight(x: ArrayLike) -> ndarray:
    """Return 1, the weight under which the polynomials are orthogonal on [-1, 1]."""
    return as_operand(x) * 0.0 + 1.0


def leggauss(deg: int) -> tuple[ndarray, ndarray]:
    """Return the `deg` nodes and weights of Gauss's quadrature under `legweight`."""
    return _FAMILY.quadrature(deg, 2)


_FAMILY.publish(globals())

if TYPE_CHECKING:

    def __getattr__(name: str) -> Any: ...
