"""Operators, products and functions of the elements."""

import operator
from collections.abc import Callable
from typing import Any, Self

import numpy

from rocarray._core.caller import warn
from rocarray._core.construction import zeros
from rocarray._core.foreign import is_opaque
from rocarray._core.ndarray import ndarray
from rocarray._core.ufuncs import ufunc_calls
from rocarray._core.ufuncs.ufunc import where
from rocarray._routines.arguments import widened
from rocarray._routines.manipulation.shape import broadcast_to
from rocarray.scipy.sparse._arguments import SparseEfficiencyWarning, as_extents, is_scalar, on_device, value_type
from rocarray.scipy.sparse._arranging import Rows, combine, take_indices, take_lines, without_zeros
from rocarray.scipy.sparse._base import CLASSES, Stored, sparray
from rocarray.scipy.sparse._patterns import INT32, INT64, index_type
from rocarray.scipy.sparse._products import Factor, times_dense, times_sparse

_Binary = Callable[[Any, Any], Any]


def _ufunc(name: str) -> Callable[..., ndarray]:
    return lambda *operands: ufunc_calls.apply(name, *operands)


def _elementwise(name: str) -> Callable[[Any], Any]:
    def method(self: "Arithmetic") -> Any:
        return self._map(_ufunc(name))

    method.__name__ = method.__qualname__ = name
    method.__doc__ = f"Return the {name} of each element."
    return method


def _difference(a: ndarray, b: ndarray) -> ndarray:
    return a != b if a.dtype == bool else a - b


class Arithmetic(Stored):
    """The result of two sparse operands has the left one's format, or CSR for COO, and stores no zeros."""

    __hash__: Any = None

    def _operand(self, other: Any) -> Any:
        """A scalar as it is, a sparse or dense operand on this device, or None for anything else."""
        if type(other) is ndarray and other.ndim:
            return widened(on_device(other, self.device))
        if is_scalar(other):
            return other
        if (relative := self._relative(other)) is not None:
            return relative
        unusable = getattr(other, "__array_ufunc__", True) is None or is_opaque(other)
        return None if unusable else widened(on_device(other, self.device))

    def _map(self, function: Callable[[ndarray], ndarray]) -> Self:
        """Apply a function that keeps zero to each element."""
        source = self._canonical()
        return source._with_data(function(source._parts()[1]), copy=source is self)

    def _combine(self, function: _Binary, other: Stored) -> Any:
        if other.shape != self.shape:
            raise ValueError(f"inconsistent shapes {self.shape} and {other.shape}")
        by_columns, dtype = self.format == "csc", numpy.promote_types(self.dtype, other.dtype)
        rows = combine(function, self._rows(by_columns, dtype), other._rows(by_columns, dtype))
        return self._make(*rows, by_columns)

    def _add(self, other: Any, function: _Binary, on_values: _Binary) -> Any:
        other = self._operand(other)
        if other is None:
            return NotImplemented
        if isinstance(other, Stored):
            return self._combine(on_values, other)
        if not is_scalar(other):
            return function(self.toarray(), broadcast_to(other, self.shape))
        if other != 0:
            raise NotImplementedError("a nonzero scalar cannot be added to a sparse array or subtracted from one")
        return self.copy()

    def __add__(self, other: Any) -> Any:
        return self._add(other, operator.add, operator.add)

    __radd__ = __add__

    def __sub__(self, other: Any) -> Any:
        return self._add(other, operator.sub, _difference)

    def __rsub__(self, other: Any) -> Any:
        result = self._add(other, lambda own, dense: dense - own, lambda own, values: _difference(values, own))
        return -result if is_scalar(other) else result

    def __neg__(self) -> Self:
        if self.dtype == bool:
            raise NotImplementedError("a boolean sparse array cannot be negated")
        return self._with_data(-self._parts()[1])

    def multiply(self, other: Any) -> Any:
        """Return the product of corresponding elements, with broadcasting. With a dense operand it is COO."""
        other = self._operand(other)
        if other is None:
            return NotImplemented
        if is_scalar(other):
            return self._with_data(self._parts()[1] * other)
        if other.shape == self.shape and isinstance(other, Stored):
            return self._combine(operator.mul, other)
        if other.ndim > 2:
            return self.toarray() * other
        try:
            shape = numpy.broadcast_shapes(self.shape, other.shape)
        except ValueError:
            raise ValueError(f"inconsistent shapes {self.shape} and {other.shape}") from None
        if isinstance(other, Stored):
            dtype = numpy.promote_types(self.dtype, other.dtype)
            product = combine(operator.mul, _broadcast(self, shape, dtype), _broadcast(other, shape, dtype))
            return self._make(*product, False, len(shape)).asformat("csc" if self.format == "csc" else "csr")
        source = self if shape == self.shape else self._make(*_broadcast(self, shape, None), False, len(shape))
        rows, columns, data = source._coordinates()
        factors = broadcast_to(other, source._extents)[rows, columns]
        return self._from_coordinates(rows.copy(), columns.copy(), data * factors, shape)

    def __mul__(self, other: Any) -> Any:
        return self.multiply(other)

    def __rmul__(self, other: Any) -> Any:
        return self.multiply(other)

    def __truediv__(self, other: Any) -> Any:
        other = self._operand(other)
        if other is None:
            return NotImplemented
        if isinstance(other, ndarray) and other.ndim:
            return self.multiply(1 / other)
        source = self.astype("d", copy=False) if self.dtype.kind != "c" else self
        if is_scalar(other):
            return source.multiply(1 / other)
        if other.shape != self.shape:
            raise ValueError(f"inconsistent shapes {self.shape} and {other.shape}")
        dividend, divisor = source.toarray(), other.toarray()
        return where((dividend == 0) & (divisor == 0), numpy.nan, dividend / divisor)  # a complex one's NaN is real

    def __imul__(self, other: Any) -> Any:
        if not is_scalar(other):
            return NotImplemented
        self._data *= other
        return self

    def __itruediv__(self, other: Any) -> Any:
        return self.__imul__(1.0 / other) if is_scalar(other) else NotImplemented

    def power(self, n: Any, dtype: Any = None) -> Self:
        """Return each element to the power of the scalar `n`."""
        if not is_scalar(n):
            raise NotImplementedError("power: the exponent must be a scalar")
        if not n:
            raise NotImplementedError("power: an exponent of zero would make the matrix dense. Use ones(A.shape)")
        return self._map(lambda values: (values if dtype is None else values.astype(value_type(dtype))) ** n)

    def __pow__(self, n: Any) -> Any:
        return self.power(n)

    def _times(self, other: Any) -> Any:
        """The matrix product with a dense or sparse operand."""
        if other.ndim not in (1, 2) or other.shape[0] != self._shape[-1]:
            raise ValueError(f"matmul: dimension mismatch between the shapes {self.shape} and {other.shape}")
        pattern, data = self._parts()
        if not isinstance(other, Stored):
            result = times_dense(Factor.of(pattern, self._flipped), data, other)
            return result if len(self._shape) == 2 else result[0]
        # The transpose of a product is that of the transposes, so that CSC operands need no sorting.
        by_columns, dtype = self.format == "csc", numpy.promote_types(self.dtype, other.dtype)
        other_pattern, other_data = other._parts()
        left = Factor.of(pattern, self._flipped != by_columns)
        right = Factor.of(other_pattern, (other._flipped != by_columns) != (other.ndim == 1))
        first, second = (left.rows(data, dtype), right.rows(other_data, dtype))[:: -1 if by_columns else 1]
        lines, values = without_zeros(times_sparse(first, second, left.provider(dtype) and right.provider(dtype)))
        lines = lines.astype(index_type(0, like=[lines.indices, pattern.indices, other_pattern.indices]))
        result = self._make(lines, values, by_columns, 2)
        if other.ndim == 2:
            return result if self.ndim == 2 else self._make(lines, values, False, 1).asformat(self.format)
        if self.ndim == 1:
            return result.toarray()[0, 0]
        return result.reshape(self.shape[0])

    def __matmul__(self, other: Any) -> Any:
        other = self._operand(other)
        if other is None:
            return NotImplemented
        if is_scalar(other):
            raise ValueError("matmul: a scalar has no matrix product. To scale, use *")
        return self._times(other)

    def __rmatmul__(self, other: Any) -> Any:
        other = self._operand(other)
        if other is None:
            return NotImplemented
        if is_scalar(other):
            raise ValueError("matmul: a scalar has no matrix product. To scale, use *")
        if other.shape[-1] != self.shape[0]:
            raise ValueError(f"matmul: dimension mismatch between the shapes {other.shape} and {self.shape}")
        result = self.T._times(other.T)
        return result.T if result.ndim == 2 else result

    def dot(self, other: Any) -> Any:
        """Return the matrix product, or the product with a scalar."""
        return self.multiply(other) if is_scalar(other) else self @ other

    def _compare(self, other: Any, function: _Binary, name: str) -> Any:
        """A comparison or an extreme, which may not give zero for two zeros."""
        other = self._operand(other)
        if other is None:
            return NotImplemented
        if not (isinstance(other, Stored) or is_scalar(other)):
            return function(self.toarray(), other)
        if isinstance(other, Stored) and other.shape != self.shape:
            if function in (operator.eq, operator.ne):
                return function is operator.ne
            raise ValueError(f"inconsistent shapes {self.shape} and {other.shape}")
        if function(zeros((), INT32, device=self.device), other if is_scalar(other) else 0):
            warn(f"{name} gives a nonzero for each zero of a sparse matrix, which is slow", SparseEfficiencyWarning)
            keeps_format = self.format != "coo" or (name.isalpha() and is_scalar(other))
            kind = CLASSES[self.format if keeps_format else "csr", isinstance(self, sparray)]
            return kind(function(self.toarray(), other if is_scalar(other) else other.toarray()))
        if isinstance(other, Stored):
            return self._combine(function, other)
        pattern, values = self._rows(self.format == "csc")
        return self._make(*without_zeros(Rows(pattern, function(values, other))), self.format == "csc")

    def __eq__(self, other: object) -> Any:
        return self._compare(other, operator.eq, "==")

    def __ne__(self, other: object) -> Any:
        return self._compare(other, operator.ne, "!=")

    def __lt__(self, other: Any) -> Any:
        return self._compare(other, operator.lt, "<")

    def __le__(self, other: Any) -> Any:
        return self._compare(other, operator.le, "<=")

    def __gt__(self, other: Any) -> Any:
        return self._compare(other, operator.gt, ">")

    def __ge__(self, other: Any) -> Any:
        return self._compare(other, operator.ge, ">=")

    def _extreme(self, other: Any, name: str) -> Any:
        result = self._compare(other, _ufunc(name), name)
        if result is NotImplemented:
            raise NotImplementedError(f"{name}: a sparse matrix cannot be compared with {type(other).__name__!r}")
        return result

    def maximum(self, other: Any) -> Any:
        """Return the greater of corresponding elements."""
        return self._extreme(other, "maximum")

    def minimum(self, other: Any) -> Any:
        """Return the lesser of corresponding elements."""
        return self._extreme(other, "minimum")

    def conjugate(self, copy: bool = True) -> Self:
        if self.dtype.kind == "c":
            return self._with_data(self._parts()[1].conj(), copy)
        return self.copy() if copy else self

    conj = conjugate

    @property
    def real(self) -> Self:
        return self._with_data(self._parts()[1].real)

    @property
    def imag(self) -> Self:
        return self._with_data(self._parts()[1].imag.copy())

    def __abs__(self) -> Self:
        return self._map(abs)

    def __round__(self, ndigits: int = 0) -> Self:
        return self._map(
            lambda values: values.round(ndigits) if values.dtype.kind in "fc" or ndigits else values.copy()
        )

    arcsin, arcsinh, arctan, arctanh = map(_elementwise, ("arcsin", "arcsinh", "arctan", "arctanh"))
    sin, sinh, tan, tanh, expm1, log1p = map(_elementwise, ("sin", "sinh", "tan", "tanh", "expm1", "log1p"))
    ceil, floor, rint, trunc, sign, sqrt = map(_elementwise, ("ceil", "floor", "rint", "trunc", "sign", "sqrt"))
    deg2rad, rad2deg = map(_elementwise, ("deg2rad", "rad2deg"))


def _broadcast(matrix: Stored, shape: tuple[int, ...], dtype: Any) -> Rows:
    rows, (height, width) = matrix._rows(False, dtype), as_extents(shape)
    if matrix._extents[1] != width:
        rows = take_indices(rows, zeros(width, INT64, device=matrix.device))
    if matrix._extents[0] != height:
        rows = take_lines(rows, zeros(height, INT64, device=matrix.device))
    return rows
