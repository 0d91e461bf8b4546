"""The class `poly1d`."""

import operator
from collections.abc import Iterator
from typing import Any, Self

import numpy
from numpy.typing import ArrayLike

from rocarray._core.construction import is_scalar, to_scalar, zeros
from rocarray._core.conversion import as_operand
from rocarray._core.ndarray import ndarray
from rocarray._routines.arithmetic.elementwise import array_equal
from rocarray._routines.manipulation.padding import pad
from rocarray._routines.polynomials.coefficients import (
    Coefficients,
    polyadd,
    polyder,
    polydiv,
    polyint,
    polymul,
    polysub,
    polyval,
    without_leading_zeros,
)
from rocarray._routines.polynomials.fitting import poly, roots

__all__ = ["poly1d"]


def _is_number(value: Any) -> bool:
    return numpy.isscalar(value) or is_scalar(value)


class poly1d(Coefficients):
    """A polynomial in one variable, from its coefficients, the highest power first, or with `r` from its roots.

    Calling it evaluates it, `p[k]` is the coefficient of the k-th power, and as an operand it is its coefficients.
    """

    __module__ = "rocarray"
    __hash__ = None  # type: ignore[assignment]
    _variable: str

    def __new__(cls, c_or_r: Any, r: bool = False, variable: str | None = None) -> Self:
        given = c_or_r.coeffs if isinstance(c_or_r, poly1d) else poly(c_or_r) if r else as_operand(c_or_r)
        if given.ndim > 1:
            raise ValueError(f"poly1d: a polynomial must be 1-d, but the shape is {given.shape}")
        self = super().__new__(cls, without_leading_zeros(given if given.ndim else given[None]))
        self._variable = getattr(c_or_r, "variable", "x") if variable is None else variable
        return self

    def __init__(self, c_or_r: Any, r: bool = False, variable: str | None = None) -> None:
        """The base class takes the coefficients at creation, so `__new__` does the work."""

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.coeffs, False, self.variable)

    @property
    def coeffs(self) -> Any:
        """The coefficients, the highest power first."""
        return self.base

    @coeffs.setter
    def coeffs(self, value: ndarray) -> None:
        if value is not self.base:  # as after `p.coeffs *= 2`
            raise AttributeError("the coefficients of a poly1d can be changed in place, but not replaced")

    @property
    def variable(self) -> str:
        """The name of the variable."""
        return self._variable

    @property
    def order(self) -> int:
        """The degree."""
        return len(self.coeffs) - 1

    @property
    def roots(self) -> ndarray:
        """The roots."""
        return roots(self.coeffs)

    c = coef = coefficients = coeffs
    o, r = order, roots

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> numpy.ndarray:
        return self.coeffs.__array__(dtype, copy=copy)

    def __repr__(self) -> str:
        return repr(numpy.poly1d(self.coeffs.get()))

    def __str__(self) -> str:
        return str(numpy.poly1d(self.coeffs.get(), variable=self.variable))

    def __len__(self) -> int:
        return self.order

    def __iter__(self) -> Iterator[ndarray]:
        return iter(self.coeffs)

    def __getitem__(self, power: int) -> ndarray:
        if 0 <= power <= self.order:
            return self.coeffs[self.order - power]
        return to_scalar(zeros((), self.coeffs.dtype, device=self.coeffs.device))

    def __setitem__(self, power: int, value: Any) -> None:
        if operator.index(power) < 0:
            raise ValueError(f"poly1d has no negative powers, such as {power}")
        if power > self.order:
            self._stand_for(pad(self.coeffs, (power - self.order, 0)))
        self.coeffs[self.order - power] = value

    def __call__(self, val: Any) -> Any:
        return polyval(self.coeffs, val)

    def __eq__(self, other: object) -> bool:
        return array_equal(self.coeffs, other.coeffs) if isinstance(other, poly1d) else NotImplemented

    def __neg__(self) -> "poly1d":
        return poly1d(-self.coeffs)

    def __pos__(self) -> Self:
        return self

    def _operand(self, other: Any) -> "poly1d":
        return poly1d(as_operand(other, self.coeffs.device))

    def __add__(self, other: Any) -> "poly1d":
        return polyadd(self, self._operand(other))

    def __sub__(self, other: Any) -> "poly1d":
        return polysub(self, self._operand(other))

    def __rsub__(self, other: Any) -> "poly1d":
        return polysub(self._operand(other), self)

    def __mul__(self, other: Any) -> "poly1d":
        return poly1d(self.coeffs * other) if _is_number(other) else polymul(self, other)

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: Any) -> Any:
        return poly1d(self.coeffs / other) if _is_number(other) else polydiv(self, self._operand(other))

    def __rtruediv__(self, other: Any) -> Any:
        return poly1d(other / self.coeffs) if _is_number(other) else polydiv(self._operand(other), self)

    def __pow__(self, power: Any) -> "poly1d":
        if not _is_number(power) or int(power) != power or power < 0:
            raise ValueError(f"the power of a poly1d must be a whole number that is not negative, but is {power!r}")
        result = self._operand([1])
        for _ in range(int(power)):
            result = result * self
        return result

    def integ(self, m: int = 1, k: ArrayLike = 0) -> "poly1d":
        """Return the `m`-th antiderivative. `k` is the constant for each integration, or for all."""
        return polyint(self, m, k)

    def deriv(self, m: int = 1) -> "poly1d":
        """Return the `m`-th derivative."""
        return polyder(self, m)
