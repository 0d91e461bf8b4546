"""The values of series at points, and series fitted to values."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy
from numpy.typing import ArrayLike

from rocarray._core.construction import blank, zeros
from rocarray._core.conversion import as_operand
from rocarray._core.ndarray import ndarray
from rocarray._routines.arguments import on_host, operands
from rocarray._routines.manipulation.shape import moveaxis
from rocarray._routines.polynomials.fitting import fit_columns, observations
from rocarray.polynomial._arguments import inexact, natural
from rocarray.polynomial._basis import POWERS, Basis


def aligned(x: Any, c: ndarray, tensor: bool) -> tuple[Any, ndarray]:
    """Return the points as an operand and, if `tensor` is set, `c` with a new last axis for each of theirs."""
    if isinstance(x, list | tuple | numpy.ndarray | ndarray):
        x = as_operand(x, c.device)
        c = c.reshape(c.shape + (1,) * x.ndim) if tensor else c
    return x, c


class Values:
    """The functions between coefficients and values. Each method is published under its module's prefix."""

    basis: Basis

    def val(self, x: Any, c: ArrayLike, tensor: bool = True) -> Any:
        """Return the value at `x` of the series along the first axis of `c`. `x` may itself be a series object.

        With `tensor`, every series is evaluated at every point. Without it, the points broadcast against the series.
        """
        x, series = aligned(x, inexact(c, x), tensor)
        terms = list(series)
        if len(terms) < 2 or self.basis is POWERS:  # the result takes its shape, and any NaN, from x
            terms[-1] = x * 0 + terms[-1]
        return self.basis.total(len(terms), terms.__getitem__, lambda value: x * value)

    def valnd(self, pts: Iterable[ArrayLike], c: ArrayLike) -> ndarray:
        """Return the value of a series in several variables at each point. `pts` has an array for each variable."""
        result, *points = operands(c, *pts)
        if len({each.shape for each in points}) > 1:
            raise ValueError(f"the coordinates must have one shape, not {[each.shape for each in points]}")
        for position, each in enumerate(points):
            result = self.val(each, result, tensor=position == 0)
        return result

    def val2d(self, x: ArrayLike, y: ArrayLike, c: ArrayLike) -> ndarray:
        """Return the value of a series in two variables at each point (x, y)."""
        return self.valnd((x, y), c)

    def val3d(self, x: ArrayLike, y: ArrayLike, z: ArrayLike, c: ArrayLike) -> ndarray:
        """Return the value of a series in three variables at each point (x, y, z)."""
        return self.valnd((x, y, z), c)

    def grid2d(self, x: ArrayLike, y: ArrayLike, c: ArrayLike) -> ndarray:
        """Return the values of a series in two variables at every pair of an `x` and a `y`."""
        return self.val(y, self.val(x, inexact(c, x, y)))

    def grid3d(self, x: ArrayLike, y: ArrayLike, z: ArrayLike, c: ArrayLike) -> ndarray:
        """Return the values of a series in three variables at every triple of an `x`, a `y` and a `z`."""
        return self.val(z, self.grid2d(x, y, inexact(c, x, y, z)))

    def vander(self, x: ArrayLike, deg: int) -> ndarray:
        """Return the polynomials of the basis up to degree `deg` at each of `x`, along a new last axis."""
        count, points = natural(deg, "deg") + 1, inexact(x)
        table = blank((count, *points.shape), points.dtype, None, points.device)
        for n, values in enumerate(self.basis.members(count, 1, points.__mul__)):
            table[n] = values if n else points * 0 + 1  # NaN for a point that is not finite
        return moveaxis(table, 0, -1)

    def _products(self, deg: Sequence[int], *coordinates: ArrayLike) -> ndarray:
        if len(deg) != len(coordinates):
            raise ValueError(f"deg must have a degree for each of the {len(coordinates)} variables, not {len(deg)}")
        table, *others = map(self.vander, as_operand(operands(*coordinates)), deg)
        for other in others:
            table = table[..., None] * other[..., None, :]
            table = table.reshape(*table.shape[:-2], table.shape[-2] * table.shape[-1])
        return table

    def vander2d(self, x: ArrayLike, y: ArrayLike, deg: Sequence[int]) -> ndarray:
        """Return the products P[i](x) P[j](y) up to the two degrees, along a new last axis with j the faster."""
        return self._products(deg, x, y)

    def vander3d(self, x: ArrayLike, y: ArrayLike, z: ArrayLike, deg: Sequence[int]) -> ndarray:
        """Return the products P[i](x) P[j](y) P[k](z) up to the three degrees, along a new last axis in C order."""
        return self._products(deg, x, y, z)

    def fit(
        self, x: ArrayLike, y: ArrayLike, deg: Any, rcond: float | None = None, full: bool = False, w: Any = None
    ) -> Any:
        """Return the series nearest to `y`, or to each of its columns, in the sense of least squares.

        `deg` is the degree, or a list of the only terms to use. `w` weights the residuals before they are squared.
        With `full`, a list follows: the sums of squares, the rank, the singular values and their relative cutoff.
        """
        chosen = numpy.asarray(on_host(deg))
        if chosen.ndim > 1 or chosen.dtype.kind not in "iu" or chosen.size == 0:
            raise TypeError(f"deg must be an integer or a list of them, not {deg!r}")
        natural(chosen.min(), "deg")
        points, values, weights = observations(x, y, w)
        table = self.vander(points, chosen.max())
        terms = numpy.sort(chosen) if chosen.ndim else slice(None)
        found = fit_columns(table[:, terms], values, weights, rcond, quiet=full)
        series = zeros((table.shape[1], *values.shape[1:]), found.solution.dtype, device=table.device)
        series[terms] = found.solution
        return (series, [found.residuals, found.rank, found.singular_values, found.rcond]) if full else series
