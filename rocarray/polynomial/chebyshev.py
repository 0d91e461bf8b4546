"""Series of Chebyshev polynomials of the first kind. `_family` supplies the functions that every basis has."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

from numpy.typing import ArrayLike

from rocarray._core.construction import ones
from rocarray._core.conversion import as_operand
from rocarray._core.ndarray import ndarray
from rocarray._routines.arithmetic import ufuncs
from rocarray._routines.creation.ranges import arange, linspace
from rocarray._routines.products.matrix import dot
from rocarray.polynomial._arguments import natural, whole
from rocarray.polynomial._basis import Basis
from rocarray.polynomial._family import Family
from rocarray.polynomial._series import Series
from rocarray.polynomial.polyutils import mapdomain

__all__ = ["Chebyshev", "chebgauss", "chebinterpolate", "chebpts1", "chebpts2", "chebweight"]

_BASIS = Basis(lambda n: (1, 0, 1, 1 + (n > 0)), outer=lambda n: n, inner=lambda k: 1 + (k > 0), stride=2)
_FAMILY = Family("cheb", _BASIS)


class Chebyshev(Series, family=_FAMILY):
    """A series of Chebyshev polynomials of the first kind, whose argument is mapped from `domain` to `window` first."""

    @classmethod
    def interpolate(cls, func: Callable[..., Any], deg: int, domain: Any = None, args: Any = ()) -> Self:
        """Return the series that equals `func(x, *args)` at the Chebyshev points of the first kind in the domain."""
        interval = cls.domain if domain is None else domain
        return cls(chebinterpolate(lambda x: func(mapdomain(x, cls.window, interval), *args), deg), interval)


def chebweight(x: ArrayLike) -> ndarray:
    """Return 1 / sqrt(1 - x**2), the weight under which the polynomials are orthogonal on [-1, 1]."""
    points = as_operand(x)
    return 1.0 / (ufuncs.sqrt(1.0 + points) * ufuncs.sqrt(1.0 - points))


def chebgauss(deg: int) -> tuple[ndarray, ndarray]:
    """Return the `deg` nodes and weights of Gauss's quadrature under `chebweight`."""
    count = natural(deg, "deg", 1)
    return -chebpts1(count), ones(count) * (math.pi / count)


def chebpts1(npts: int) -> ndarray:
    """Return the Chebyshev points of the first kind, rising: the roots of the polynomial of degree `npts`."""
    count = whole(npts, "npts", 1)
    return ufuncs.sin(arange(1 - count, count, 2) * (math.pi / 2 / count))


def chebpts2(npts: int) -> ndarray:
    """Return the Chebyshev points of the second kind, rising: the extremes of the polynomial of degree `npts - 1`."""
    return ufuncs.cos(linspace(-math.pi, 0, whole(npts, "npts", 2)))


def chebinterpolate(func: Callable[..., Any], deg: int, args: Any = ()) -> ndarray:
    """Return the series that equals `func(x, *args)` at the `deg + 1` Chebyshev points of the first kind."""
    count = natural(deg, "deg") + 1
    points = chebpts1(count)
    series = dot(_FAMILY.vander(points, deg).T, func(points, *args)) / (count / 2)
    series[0] /= 2
    return series


_FAMILY.publish(globals())

if TYPE_CHECKING:

    def __getattr__(name: str) -> Any: ...
