"""What the six classes of series share."""

import numbers
from collections.abc import Callable, Iterator
from typing import Any, ClassVar, Self

import numpy
from numpy.typing import ArrayLike

from rocarray._core.construction import is_scalar, zeros
from rocarray._core.foreign import is_opaque
from rocarray._core.ndarray import ndarray
from rocarray._routines.arguments import operands
from rocarray._routines.arithmetic.elementwise import array_equal
from rocarray._routines.creation.ranges import linspace
from rocarray.polynomial._arguments import whole
from rocarray.polynomial._family import Family
from rocarray.polynomial.polyutils import as_series, getdomain, mapdomain, mapparms, trimcoef

_FIELDS = ("coef", "domain", "window", "_symbol")  # the arguments that a pickle holds


def _operator(name: str, reflected: bool = False, part: int | None = None) -> Callable[..., Any]:
    """The method for an operator, from the family's function on two vectors of coefficients."""

    def method(self: "Series", other: Any) -> Any:
        if not isinstance(other, Series) and (is_opaque(other) or hasattr(other, "basis_name")):
            return NotImplemented
        pair = self.coef, self._coefficients_of(other)
        result = getattr(self._family, name)(*(pair[::-1] if reflected else pair))
        if name != "div":
            return self._with(result)
        return tuple(map(self._with, result)) if part is None else self._with(result[part])

    return method


class Series:
    """A series with the coefficients `coef`, whose argument is mapped from the interval `domain` to `window` first."""

    __hash__ = None  # type: ignore[assignment]
    __array_ufunc__ = None  # an array on the left of an operator leaves the work to the series

    maxpower = 100
    basis_name: ClassVar[str | None]
    domain: Any
    window: Any
    _family: ClassVar[Family]
    _printer: ClassVar[Any]  # NumPy's class

    def __init_subclass__(cls, family: Family | None = None) -> None:
        if family is not None:
            cls._family, cls._printer = family, getattr(numpy.polynomial, cls.__name__)
            cls.domain, cls.window, cls.basis_name = family.domain.copy(), family.domain.copy(), cls._printer.basis_name

    def __init__(self, coef: ArrayLike, domain: Any = None, window: Any = None, symbol: str = "x") -> None:
        given = operands(coef, self.domain if domain is None else domain, self.window if window is None else window)
        self.coef, self.domain, self.window = (as_series([each], trim=False)[0] for each in given)
        if len(self.domain) != 2 or len(self.window) != 2:
            raise ValueError(f"domain and window need two elements each, not {len(self.domain)} and {len(self.window)}")
        if not isinstance(symbol, str):
            raise TypeError(f"symbol must be a string, not {type(symbol).__name__}")
        if not symbol.isidentifier():
            raise ValueError(f"symbol must be a valid Python identifier, not {symbol!r}")
        self._symbol = symbol

    @property
    def symbol(self) -> str:
        """The name of the variable."""
        return self._symbol

    def _with(self, coef: ndarray) -> Self:
        return type(self)(coef, self.domain, self.window, self.symbol)

    def __reduce__(self) -> tuple[Any, ...]:
        others = {name: value for name, value in vars(self).items() if name not in _FIELDS}
        return type(self), tuple(getattr(self, name) for name in _FIELDS), others

    # Text

    def _on_host(self) -> Any:
        return self._printer(self.coef.get(), self.domain.get(), self.window.get(), self.symbol)

    def __repr__(self) -> str:
        return type(self).__name__ + repr(self._on_host()).removeprefix(self._printer.__name__)

    def __str__(self) -> str:
        return str(self._on_host())

    def __format__(self, style: str) -> str:
        return format(self._on_host(), style)

    def _repr_latex_(self) -> str:
        return self._on_host()._repr_latex_()

    # Comparison

    def has_samecoef(self, other: "Series") -> bool:
        """Return whether the coefficients are equal."""
        return array_equal(self.coef, other.coef)

    def has_samedomain(self, other: "Series") -> bool:
        """Return whether the domains are equal."""
        return array_equal(self.domain, other.domain)

    def has_samewindow(self, other: "Series") -> bool:
        """Return whether the windows are equal."""
        return array_equal(self.window, other.window)

    def has_sametype(self, other: object) -> bool:
        """Return whether `other` is a series of this class."""
        return isinstance(other, type(self))

    def _mismatch(self, other: "Series") -> str | None:
        if not self.has_sametype(other):
            return "classes"
        if not self.has_samedomain(other):
            return "domains"
        if not self.has_samewindow(other):
            return "windows"
        return None if self.symbol == other.symbol else "symbols"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Series) and self._mismatch(other) is None and self.has_samecoef(other)

    # Arithmetic

    def _coefficients_of(self, other: Any) -> Any:
        if not isinstance(other, Series):
            if numpy.ndim(other) > 1 or not numpy.size(other):
                raise TypeError(f"an array of shape {numpy.shape(other)} is not the coefficients of a series")
            return other
        if mismatch := self._mismatch(other):
            error = ValueError if mismatch == "symbols" else TypeError
            raise error(f"the two series have different {mismatch}: make them agree first, as `convert` does")
        return other.coef

    __add__, __radd__ = _operator("add"), _operator("add", True)
    __sub__, __rsub__ = _operator("sub"), _operator("sub", True)
    __mul__, __rmul__ = _operator("mul"), _operator("mul", True)
    __divmod__, __rdivmod__ = _operator("div"), _operator("div", True)
    __floordiv__, __rfloordiv__ = _operator("div", part=0), _operator("div", True, 0)
    __mod__, __rmod__ = _operator("div", part=1), _operator("div", True, 1)

    def __truediv__(self, other: Any) -> Self:
        if not (isinstance(other, numbers.Number) or is_scalar(other)) or isinstance(other, bool):
            raise TypeError(f"a series can be divided with / only by a number, not a {type(other).__name__}: use //")
        return self // other

    def __pow__(self, other: int) -> Self:
        return self._with(self._family.pow(self.coef, other, self.maxpower))

    def __neg__(self) -> Self:
        return self._with(-self.coef)

    def __pos__(self) -> Self:
        return self

    def __call__(self, arg: Any) -> Any:
        return self._family.val(mapdomain(arg, self.domain, self.window), self.coef)

    def __iter__(self) -> Iterator[ndarray]:
        return iter(self.coef)

    def __len__(self) -> int:
        return len(self.coef)

    # Other series from this one

    def copy(self) -> Self:
        """Return a copy."""
        return self._with(self.coef)

    def degree(self) -> int:
        """Return the number of coefficients less one, even if the last is zero."""
        return len(self) - 1

    def cutdeg(self, deg: int) -> Self:
        """Return the series without its terms above this degree."""
        return self.truncate(deg + 1)

    def truncate(self, size: int) -> Self:
        """Return the series of the first `size` terms."""
        return self._with(self.coef[: whole(size, "size", 1)])

    def trim(self, tol: float = 0) -> Self:
        """Return the series without the trailing coefficients that are no larger than `tol`."""
        return self._with(trimcoef(self.coef, tol))

    def convert(self, domain: Any = None, kind: Any = None, window: Any = None) -> Any:
        """Return the same polynomial in the class `kind`, or this one. The intervals default to that class's."""
        kind = kind or type(self)
        _, domain = operands(self.coef, kind.domain if domain is None else domain)
        return self(kind.identity(domain, window, self.symbol))

    def mapparms(self) -> tuple[ndarray, ndarray]:
        """Return the offset and the scale of the map from the domain to the window."""
        return mapparms(self.domain, self.window)

    def integ(self, m: int = 1, k: Any = (), lbnd: Any = None) -> Self:
        """Return the `m`-th antiderivative. Each has its value from `k` at `lbnd`, or at the zero of the window."""
        offset, scale = self.mapparms()
        start = 0 if lbnd is None else offset + scale * lbnd
        return self._with(self._family.integrate(self.coef, m, k, start, 1 / scale))

    def deriv(self, m: int = 1) -> Self:
        """Return the `m`-th derivative."""
        return self._with(self._family.der(self.coef, m, self.mapparms()[1]))

    def roots(self) -> ndarray:
        """Return the roots. Those far outside the domain are less accurate."""
        return mapdomain(self._family.roots(self.coef), self.window, self.domain)

    def linspace(self, n: int = 100, domain: Any = None) -> tuple[ndarray, ndarray]:
        """Return `n` evenly spaced points of an interval, by default the domain, and the values there."""
        ends = self.domain if domain is None else domain
        x = linspace(ends[0], ends[1], n, device=self.coef.device)
        return x, self(x)

    # Constructors

    @classmethod
    def _intervals(cls, points: Any, domain: Any, window: Any) -> tuple[Any, Any]:
        """A domain of None is the extent of the points, and an empty one is the class's."""
        if domain is None:
            domain = getdomain(points)
        return domain if len(domain) else cls.domain, cls.window if window is None else window

    @classmethod
    def fit(
        cls,
        x: ArrayLike,
        y: ArrayLike,
        deg: Any,
        domain: Any = None,
        rcond: float | None = None,
        full: bool = False,
        w: ArrayLike | None = None,
        window: Any = None,
        symbol: str = "x",
    ) -> Any:
        """Return the least-squares fit, on the extent of `x` unless a domain is given. See the module's function."""
        points, values = operands(x, y)
        chosen, window = cls._intervals(points, domain, window)
        if domain is None and chosen[0] == chosen[1]:
            chosen += numpy.array([-1, 1], chosen.dtype)
        found = cls._family.fit(mapdomain(points, chosen, window), values, deg, rcond, full, w)
        series = cls(found[0] if full else found, chosen, window, symbol)
        return (series, found[1]) if full else series

    @classmethod
    def fromroots(cls, roots: ArrayLike, domain: Any = (), window: Any = None, symbol: str = "x") -> Self:
        """Return the product of `x - root` over the roots. A domain of None is their extent."""
        (points,) = as_series([roots], trim=False)
        domain, window = cls._intervals(points, domain, window)
        offset, scale = mapparms(domain, window)
        return cls(cls._family.fromroots(offset + scale * points) / scale ** len(points), domain, window, symbol)

    @classmethod
    def identity(cls, domain: Any = None, window: Any = None, symbol: str = "x") -> Self:
        """Return the series whose value is its argument."""
        frame = cls([1], domain, window, symbol)
        return frame._with(cls._family.line(*mapparms(frame.window, frame.domain)))

    @classmethod
    def basis(cls, deg: int, domain: Any = None, window: Any = None, symbol: str = "x") -> Self:
        """Return the basis's own polynomial of this degree."""
        frame = cls([1], domain, window, symbol)
        coef = zeros(whole(deg, "deg", 0) + 1, device=frame.coef.device)
        coef[-1] = 1
        return frame._with(coef)

    @classmethod
    def cast(cls, series: Any, domain: Any = None, window: Any = None) -> Self:
        """Return another series, ours or NumPy's, as one of this class."""
        return series.convert(domain, cls, window)
