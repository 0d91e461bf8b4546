"""A basis of polynomials, given by its three-term recurrence, and what follows from that recurrence alone."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from rocarray._core.construction import zeros
from rocarray._core.ndarray import ndarray
from rocarray._routines.creation.ranges import arange

Map = Callable[[Any], Any]


class Basis(NamedTuple):
    """The polynomials P[n], with P[0] = 1. Each formula takes one degree, or an array of them."""

    # (up, same, down, divisor), for which: divisor x P[n] = up P[n + 1] + same P[n] + down P[n - 1]
    terms: Callable[[Any], tuple[Any, Any, Any, Any]]
    # P[n]' is outer(n) times the sum of inner(k) P[k], over k = n - 1 and, if there is a stride, on down by that.
    outer: Map
    inner: Map = lambda k: 1
    stride: int = 0

    def _step(self, n: int, current: Any, times_x: Map) -> Any:
        up, same, _, divisor = self.terms(n)
        raised = _scaled(times_x(current), divisor / up)
        return raised - _scaled(current, same / up) if same else raised

    def members(self, count: int, one: Any, times_x: Map) -> Iterator[Any]:
        """Yield P[0] to P[count - 1], each times `one`, in whatever form `times_x` multiplies by the variable."""
        previous, current = None, one
        for n in range(count):
            yield current
            if n + 1 < count:
                up, _, down, _ = self.terms(n)
                following = self._step(n, current, times_x)
                previous, current = current, following - _scaled(previous, down / up) if n and down else following

    def total(self, count: int, term: Map, times_x: Map) -> Any:
        """Return the sum of term(n) P[n] for n below `count`, by Clenshaw's recurrence."""
        later, current = None, term(count - 1)
        for n in range(count - 2, -1, -1):
            up, _, down, _ = self.terms(n + 1)
            earlier = self._step(n, current, times_x) + term(n)
            later, current = current, earlier if later is None or not down else earlier - _scaled(later, down / up)
        return current

    def shifter(self, model: ndarray) -> Map:
        """Return the function that multiplies coefficients like `model` by x. Their last must be zero."""
        *bands, divisor = self.terms(degrees(0, len(model) - 1, model))
        up, same, down = (None if isinstance(band, int) and not band else like(band / divisor, model) for band in bands)

        def times_x(c: ndarray) -> ndarray:
            product = zeros(len(c), c.dtype, device=c.device)
            product[1:] = c[:-1] * up
            if same is not None:
                product[:-1] += c[:-1] * same
            if down is not None:
                product[:-2] += (c[:-1] * down)[1:]
            return product

        return times_x

    def derivative(self, c: ndarray) -> ndarray:
        """Return the derivative of a series along the first axis, which has one coefficient fewer."""
        n = degrees(1, len(c), c)
        sums = c[1:] * like(self.outer(n), c)
        for start in range(self.stride):
            part = sums[::-1][start :: self.stride]
            part[...] = part.cumsum(0)
        return sums * like(self.inner(n - 1), c)

    def antiderivative(self, c: ndarray) -> ndarray:
        """Return the inverse of `derivative` whose first coefficient is zero."""
        n = degrees(1, len(c) + 1, c)
        result = zeros((len(c) + 1, *c.shape[1:]), c.dtype, device=c.device)
        result[1:] = sums = c / like(self.inner(n - 1), c)
        if self.stride:
            result[1:][: -self.stride] -= sums[self.stride :]
        result[1:] /= like(self.outer(n), c)
        return result


POWERS = Basis(lambda n: (1, 0, 0, 1), outer=lambda n: n)


def _scaled(value: Any, factor: float) -> Any:
    return value if factor == 1 else value * factor


def degrees(start: int, stop: int, c: ndarray) -> ndarray:
    """Return a range of degrees as floats, along the first axis of the coefficients `c`."""
    return arange(start, stop, dtype=float, device=c.device).reshape([stop - start] + [1] * (c.ndim - 1))


def like(factor: Any, c: ndarray) -> Any:
    """Return the value of a formula in a form that leaves the type of `c` alone."""
    return factor.astype(c.real.dtype, copy=False) if isinstance(factor, ndarray) else factor
