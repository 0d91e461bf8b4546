"""Arithmetic and calculus on the coefficients of series."""

import operator
from typing import Any

import numpy
from numpy.typing import ArrayLike

from rocarray._core.construction import array, ones, zeros
from rocarray._core.conversion import as_operand
from rocarray._core.layout import normalize_axis
from rocarray._core.ndarray import ndarray
from rocarray._routines.manipulation.shape import moveaxis
from rocarray._routines.products.convolution import convolve
from rocarray._routines.sorting import sort
from rocarray.polynomial._arguments import inexact, natural, padded
from rocarray.polynomial._basis import POWERS, Basis
from rocarray.polynomial.polyutils import as_series, trimcoef, trimseq


def rebased(c: ArrayLike, source: Basis, target: Basis) -> ndarray:
    """Return the coefficients of the same polynomial in another basis."""
    (series,) = as_series([c])
    one = padded(ones(1, series.dtype, device=series.device), len(series))
    return source.total(len(series), lambda n: series[n] * one, target.shifter(one))


def _termwise(operation: Any, c1: ArrayLike, c2: ArrayLike) -> ndarray:
    both = as_series([c1, c2], trim=False)
    return trimseq(operation(*(padded(series, max(map(len, both))) for series in both)))


class Algebra:
    """The functions from coefficients to coefficients. Each method is published under its module's prefix."""

    basis: Basis

    def line(self, off: Any, scl: Any) -> ndarray:
        """Return the series for `off + scl * x`."""
        up, same, _, divisor = self.basis.terms(0)
        if scl == 0:
            return array([off])
        return array([off + scl * same if same else off, scl * up if divisor == 1 else scl * up / divisor])

    def trim(self, c: ArrayLike, tol: float = 0) -> ndarray:
        """Return the coefficients without the trailing ones that are no larger than `tol`, or else a single zero."""
        return trimcoef(c, tol)

    def add(self, c1: ArrayLike, c2: ArrayLike) -> ndarray:
        """Return the sum of two series."""
        return _termwise(operator.add, c1, c2)

    def sub(self, c1: ArrayLike, c2: ArrayLike) -> ndarray:
        """Return the difference of two series."""
        return _termwise(operator.sub, c1, c2)

    def mulx(self, c: ArrayLike) -> ndarray:
        """Return the product of a series and its variable."""
        (series,) = as_series([c])
        if len(series) == 1 and series[0] == 0:
            return series
        longer = padded(series, len(series) + 1)
        return self.basis.shifter(longer)(longer)

    def _product(self, first: ndarray, second: ndarray) -> ndarray:
        if self.basis is POWERS:
            return convolve(first, second)
        shorter, longer = sorted((first, second), key=len)
        longer = padded(longer, len(first) + len(second) - 1)
        return self.basis.total(len(shorter), lambda n: shorter[n] * longer, self.basis.shifter(longer))

    def mul(self, c1: ArrayLike, c2: ArrayLike) -> ndarray:
        """Return the product of two series."""
        return trimseq(self._product(*as_series([c1, c2])))

    def div(self, c1: ArrayLike, c2: ArrayLike) -> tuple[ndarray, ndarray]:
        """Return the quotient and the remainder of two series."""
        rest, divisor = as_series([c1, c2])
        if divisor[-1] == 0:
            raise ZeroDivisionError("division by a series that is zero")
        steps = len(rest) - len(divisor) + 1
        if steps < 1:
            return rest[:1] * 0, rest
        if len(divisor) == 1:
            return rest / divisor[0], rest[:1] * 0
        quotient, longer = zeros(steps, rest.dtype, device=rest.device), padded(divisor, len(rest))
        multiples = list(self.basis.members(steps, longer, self.basis.shifter(longer)))
        for n in reversed(range(steps)):
            top = n + len(divisor) - 1
            quotient[n] = factor = rest[top] / multiples[n][top]
            rest[:top] -= factor * multiples[n][:top]
        return quotient, trimseq(rest[: len(divisor) - 1])

    def pow(self, c: ArrayLike, pow: int, maxpower: int | None = 16) -> ndarray:
        """Return a whole power of a series. One above `maxpower` is refused, as a guard against mistakes."""
        (series,), power = as_series([c]), int(pow)
        if power != pow or power < 0:
            raise ValueError(f"the power of a series must be a whole number that is not negative, but is {pow}")
        if maxpower is not None and power > maxpower:
            raise ValueError(f"the power {power} is above the limit of {maxpower}")
        result = series if power else ones(1, series.dtype, device=series.device)
        for _ in range(power - 1):
            result = self._product(result, series)
        return result

    def _with_roots(self, roots: ndarray) -> ndarray:
        if len(roots) > 1:  # each half is spread over the whole range, which keeps its coefficients small
            return self._product(self._with_roots(roots[::2]), self._with_roots(roots[1::2]))
        return self.line(-roots[0], 1)

    def fromroots(self, roots: ArrayLike) -> ndarray:
        """Return the series for the product of `x - root` over the roots."""
        given = as_operand(roots)
        if len(given) == 0:
            return ones(1, device=given.device)
        return self._with_roots(sort(as_series([given], trim=False)[0]))

    def der(self, c: ArrayLike, m: int = 1, scl: Any = 1, axis: int = 0) -> ndarray:
        """Return the `m`-th derivative of the series along an axis, multiplied by `scl` each time."""
        series, order = inexact(c, scl).copy("K"), natural(m, "the order of a derivative")
        axis = normalize_axis(axis, series.ndim)
        series = moveaxis(series, axis, 0)
        if order >= len(series):
            return moveaxis(series[:1] * 0, 0, axis)
        for _ in range(order):
            series *= scl
            series = self.basis.derivative(series)
        return moveaxis(series, 0, axis)

    def integrate(self, c: ArrayLike, m: Any = 1, k: Any = (), lbnd: Any = 0, scl: Any = 1, axis: Any = 0) -> ndarray:
        """Return the `m`-th antiderivative of the series along an axis, multiplied by `scl` each time.

        The successive antiderivatives have the values `k` at `lbnd`. Those that are not given are zero.
        """
        series, order = inexact(c, k, lbnd, scl).copy("K"), natural(m, "the order of an integral")
        constants = list(k) if numpy.iterable(k) else [k]
        if len(constants) > order:
            raise ValueError(f"there are {len(constants)} constants for {order} integrations")
        if numpy.ndim(lbnd) or numpy.ndim(scl):
            raise ValueError("lbnd and scl must be scalars")
        axis = normalize_axis(axis, series.ndim)
        series = moveaxis(series, axis, 0)
        for constant in constants + [0] * (order - len(constants)):
            series *= scl
            if len(series) > 1 or series.any():
                series = self.basis.antiderivative(series)
                series[0] -= self.basis.total(len(series), series.__getitem__, lambda value: value * lbnd)
            series[0] += constant
        return moveaxis(series, 0, axis)
