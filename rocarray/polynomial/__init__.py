"""Series in six bases of polynomials, as in `numpy.polynomial`. Coefficients rise in degree, and live on a device."""

from numpy.polynomial import set_default_printstyle

from rocarray.polynomial import chebyshev, hermite, hermite_e, laguerre, legendre, polynomial, polyutils
from rocarray.polynomial.chebyshev import Chebyshev
from rocarray.polynomial.hermite import Hermite
from rocarray.polynomial.hermite_e import HermiteE
from rocarray.polynomial.laguerre import Laguerre
from rocarray.polynomial.legendre import Legendre
from rocarray.polynomial.polynomial import Polynomial

__all__ = [
    "Chebyshev",
    "Hermite",
    "HermiteE",
    "Laguerre",
    "Legendre",
    "Polynomial",
    "chebyshev",
    "hermite",
    "hermite_e",
    "laguerre",
    "legendre",
    "polynomial",
    "polyutils",
    "set_default_printstyle",
]
