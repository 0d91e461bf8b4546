"""Roots of series as eigenvalues, and Gauss quadrature from them."""

import collections
from typing import Any

from numpy.typing import ArrayLike

from rocarray._core.construction import array, ones, zeros
from rocarray._core.ndarray import ndarray
from rocarray._core.ufuncs.ufunc import where
from rocarray._routines.arithmetic import ufuncs
from rocarray._routines.creation.matrices import diag
from rocarray._routines.polynomials.fitting import eigenvalues
from rocarray._routines.sorting import sort
from rocarray.linalg import eigvalsh
from rocarray.polynomial._arguments import natural
from rocarray.polynomial._basis import POWERS, Basis, degrees
from rocarray.polynomial.polyutils import as_series


def _orthonormal(basis: Basis) -> Basis:
    """The same polynomials scaled to one norm, whose recurrence is symmetric. It has no derivative."""

    def link(n: Any) -> Any:
        (up, _, _, divisor), (_, _, down, next_divisor) = basis.terms(n), basis.terms(n + 1)
        return up / abs(up) * (up * down / (divisor * next_divisor)) ** 0.5

    def terms(n: Any) -> tuple[Any, Any, Any, Any]:
        _, same, _, divisor = basis.terms(n)
        return link(n), same / divisor, link(abs(n - 1)), 1

    return basis._replace(terms=terms)


class Roots:
    """The functions for roots. Each method is published under its module's prefix."""

    basis: Basis

    def companion(self, c: ArrayLike) -> ndarray:
        """Return a matrix whose eigenvalues are the series' roots. For one orthogonal polynomial it is symmetric."""
        (series,) = as_series([c])
        if len(series) < 2:
            raise ValueError("a companion matrix needs a series of at least the first degree")
        n = degrees(0, len(series) - 1, series)
        up, _, _, divisor = self.basis.terms(n)
        balanced = POWERS if self.basis is POWERS else _orthonormal(self.basis)
        below, same, above, _ = (band + 0 * n for band in balanced.terms(n))
        matrix = (diag(same) + diag(below[:-1], -1) + diag(above[1:], 1)).astype(series.dtype)
        # The other terms stand in for the highest, each in the units of the balanced basis.
        units = (up / divisor / below)[::-1].cumprod()[::-1] * below[-1]
        matrix[:, -1] -= series[:-1] / series[-1] * units
        return matrix

    def roots(self, c: ArrayLike) -> ndarray:
        """Return the roots of a series, sorted. They are complex unless the series and all of them are real."""
        (series,) = as_series([c])
        if len(series) < 3:
            return self.companion(series)[0] if len(series) == 2 else series[:0]
        return sort(eigenvalues(self.companion(series)[::-1, ::-1]))

    def quadrature(self, deg: int, mass: float) -> tuple[ndarray, ndarray]:
        """Return the nodes and weights of Gauss's rule. `mass` is the integral of the basis's weight function."""
        count, basis = natural(deg, "deg", 1), _orthonormal(self.basis)
        highest = zeros(count + 1)
        highest[-1] = 1

        def sweep(x: ndarray) -> tuple[ndarray, ndarray]:
            """The sum of the squares of the polynomials below P[count], and Newton's step toward a root of that."""
            squares, last = zeros(count), collections.deque([array(0.0)], maxlen=2)
            for member in basis.members(count + 1, ones(count), x.__mul__):
                squares += last[-1] ** 2
                last.append(member)
            # The derivative at a root, by the formula of Christoffel and Darboux. Far out, the squares overflow.
            step = last[1] * last[0] * basis.terms(count - 1)[0] / squares
            return where(ufuncs.isnan(squares), float("inf"), squares), where(ufuncs.isfinite(step), step, 0)

        nodes = eigvalsh(self.companion(highest))
        nodes -= sweep(nodes)[1]
        if not self.basis.terms(1)[1]:  # the weight function is even
            nodes = (nodes - nodes[::-1]) / 2
        weights = 1 / sweep(nodes)[0]
        return nodes, weights * (mass / weights.sum())
