"""Linear operators: matrices that are known by their products."""

import operator
from collections.abc import Callable
from types import GenericAlias
from typing import Any

import numpy

from rocarray import atleast_2d, hstack, ndarray, rocm, zeros
from rocarray._core.caller import warn
from rocarray._core.operands import as_array
from rocarray._core.publishing import Versioned
from rocarray._core.runtime.device import Device
from rocarray.scipy.sparse._arguments import is_integer, is_scalar, is_scipys
from rocarray.scipy.sparse._base import issparse
from rocarray.scipy.sparse._formats import csr_array

_Product = Callable[[Any], Any]


class LinearOperator(Versioned):
    """Call it as `LinearOperator(shape, matvec, rmatvec=None, matmat=None, dtype=None, rmatmat=None)`, or subclass it.

    A subclass defines `_matvec` or `_matmat`, and for products with the adjoint `_rmatvec`, `_rmatmat` or `_adjoint`.
    """

    ndim = 2
    __array_ufunc__ = None  # an array on the left of an operator leaves the work to this
    __class_getitem__: Any = classmethod(GenericAlias)
    _device: Device | None = None  # where host operands go, if it is made of arrays

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        made = super().__new__(Functions if cls is LinearOperator else cls)
        if not (made._overrides("_matvec") or made._overrides("_matmat")):
            warn(f"{cls.__name__} should define _matvec or _matmat", RuntimeWarning)
        return made

    def __init__(self, dtype: Any, shape: Any) -> None:
        shape = tuple(shape)
        if len(shape) != 2 or not all(map(is_integer, shape)) or min(shape) < 0:
            raise ValueError(f"invalid shape {shape}: a linear operator has two dimensions")
        self.dtype: Any = None if dtype is None else numpy.dtype(dtype)
        self.shape = int(shape[0]), int(shape[1])

    def _overrides(self, method: str) -> bool:
        return getattr(type(self), method) is not getattr(LinearOperator, method)

    def _init_dtype(self) -> None:
        """Find the type, if it was not given, from a product with zeros of the narrowest one."""
        if self.dtype is None:
            try:
                self.dtype = self.matvec(zeros(self.shape[1], numpy.int8)).dtype
            except OverflowError:  # it multiplies by a Python integer that int8 does not hold
                self.dtype = numpy.dtype(int)

    def _matvec(self, x: ndarray) -> Any:
        return self.matmat(x.reshape(-1, 1))

    def _matmat(self, X: ndarray) -> Any:
        return hstack([self.matvec(X[:, j : j + 1]) for j in range(X.shape[1])])

    def _rmatvec(self, x: ndarray) -> Any:
        if self._overrides("_adjoint"):
            return self.H.matvec(x)
        if self._overrides("_rmatmat"):
            return self._rmatmat(x.reshape(-1, 1))
        raise NotImplementedError(f"{type(self).__name__} has no product with its adjoint")

    def _rmatmat(self, X: ndarray) -> Any:
        if self._overrides("_adjoint"):
            return self.H.matmat(X)
        return hstack([self.rmatvec(X[:, j : j + 1]) for j in range(X.shape[1])])

    def _adjoint(self) -> "LinearOperator":
        products = (self.rmatvec, self.matvec, self.rmatmat, self.matmat)
        return _derive(operator.attrgetter("H"), self.shape[::-1], self.dtype, (self,), *products)

    def _transpose(self) -> "LinearOperator":
        products = (self.rmatvec, self.matvec, self.rmatmat, self.matmat)
        return _derive(operator.attrgetter("T"), self.shape[::-1], self.dtype, (self,), *map(_conjugated, products))

    def _array(self, x: Any) -> Any:
        if type(x) is ndarray or issparse(x):
            return x
        if self._device is None:
            return as_array(x)
        with rocm.device(self._device):
            return as_array(x)

    def _on_vector(self, product: _Product, x: Any, given: int, made: int) -> ndarray:
        x = self._array(x)
        if x.shape != (given,) and x.shape != (given, 1):
            raise ValueError(f"dimension mismatch between an operator of shape {self.shape} and a vector of {x.shape}")
        y, shape = as_array(product(x), x), (made, 1)[: x.ndim]
        return y if y.shape == shape else y.reshape(shape)

    def _on_matrix(self, product: _Product, X: Any, given: int) -> Any:
        X = self._array(X)
        if X.ndim != 2 or X.shape[0] != given:
            raise ValueError(f"dimension mismatch between an operator of shape {self.shape} and a matrix of {X.shape}")
        if issparse(X) and not isinstance(self, _Matrix):
            raise TypeError("a linear operator cannot multiply a sparse matrix: wrap that in aslinearoperator first")
        return product(X)

    def matvec(self, x: Any) -> ndarray:
        """Return the product with a vector or a column, in that shape."""
        return self._on_vector(self._matvec, x, self.shape[1], self.shape[0])

    def rmatvec(self, x: Any) -> ndarray:
        """Return the adjoint's product with a vector or a column."""
        return self._on_vector(self._rmatvec, x, *self.shape)

    def matmat(self, X: Any) -> Any:
        """Return the product with a matrix."""
        return self._on_matrix(self._matmat, X, self.shape[1])

    def rmatmat(self, X: Any) -> Any:
        """Return the adjoint's product with a matrix."""
        return self._on_matrix(self._rmatmat, X, self.shape[0])

    def dot(self, x: Any) -> Any:
        """Return the product with an array, or the operator that is the product with a scalar or an operator."""
        if isinstance(x, LinearOperator):
            return _composition(self, x)
        if is_scalar(x):
            return _multiple(self, x)
        x = self._array(x)
        return self.matvec(x) if x.shape[1:] in ((), (1,)) else self.matmat(x)

    def __call__(self, x: Any) -> Any:
        return self @ x

    def __mul__(self, x: Any) -> Any:
        return self.dot(x)

    def __rmul__(self, x: Any) -> Any:
        return _multiple(self, x) if is_scalar(x) else self.T.dot(self._array(x).T).T

    def __matmul__(self, x: Any) -> Any:
        return self * _no_scalar(x)

    def __rmatmul__(self, x: Any) -> Any:
        return self.__rmul__(_no_scalar(x))

    def __truediv__(self, x: Any) -> "LinearOperator":
        if not is_scalar(x):
            raise ValueError("a linear operator can be divided only by a scalar")
        return _multiple(self, 1.0 / x)

    def __add__(self, other: Any) -> Any:
        return _sum(self, other) if isinstance(other, LinearOperator) else NotImplemented

    def __sub__(self, other: Any) -> Any:
        return _sum(self, -other) if isinstance(other, LinearOperator) else NotImplemented

    def __neg__(self) -> "LinearOperator":
        return _multiple(self, -1)

    def __pow__(self, power: Any) -> Any:
        return _power(self, power) if is_scalar(power) else NotImplemented

    def adjoint(self) -> "LinearOperator":
        """Return the conjugate transpose."""
        return self._adjoint()

    def transpose(self) -> "LinearOperator":
        return self._transpose()

    @property
    def H(self) -> "LinearOperator":
        return self.adjoint()

    @property
    def T(self) -> "LinearOperator":
        return self.transpose()

    def __repr__(self) -> str:
        kind = "unspecified dtype" if self.dtype is None else f"dtype={self.dtype}"
        return f"<{self.shape[0]}x{self.shape[1]} {type(self).__name__} with {kind}>"


class Functions(LinearOperator):
    """An operator that is given its products."""

    args: tuple[Any, ...] = ()
    _how: Any = None

    def __init__(
        self,
        shape: Any,
        matvec: _Product | None,
        rmatvec: _Product | None = None,
        matmat: _Product | None = None,
        dtype: Any = None,
        rmatmat: _Product | None = None,
    ) -> None:
        super().__init__(dtype, shape)
        self._vector, self._adjoint_vector, self._matrix, self._adjoint_matrix = matvec, rmatvec, matmat, rmatmat
        self._init_dtype()

    def __reduce__(self) -> tuple[Any, ...]:
        if self._how is not None:
            return self._how, self.args
        products = self._vector, self._adjoint_vector, self._matrix
        return LinearOperator, (self.shape, *products, self.dtype, self._adjoint_matrix)

    def _matvec(self, x: ndarray) -> Any:
        if self._vector is None and self._matrix is None:
            raise NotImplementedError("this operator was given no matvec")
        return (self._vector or super()._matvec)(x)

    def _matmat(self, X: ndarray) -> Any:
        return (self._matrix or super()._matmat)(X)

    def _rmatvec(self, x: ndarray) -> Any:
        if self._adjoint_vector is None:
            raise NotImplementedError("this operator was given no rmatvec")
        return self._adjoint_vector(x)

    def _rmatmat(self, X: ndarray) -> Any:
        return (self._adjoint_matrix or super()._rmatmat)(X)


class _Matrix(LinearOperator):
    """A dense or sparse matrix, which is not copied."""

    def __init__(self, A: Any) -> None:
        super().__init__(A.dtype, A.shape)
        self.A, self.args, self._device = A, (A,), A.device

    def __reduce__(self) -> tuple[Any, ...]:
        return aslinearoperator, (self.A,)

    def _matmat(self, X: ndarray) -> Any:
        return self.A @ X

    def _rmatmat(self, X: ndarray) -> Any:
        return (self.A.T @ X.conj()).conj() if self.dtype.kind == "c" else self.A.T @ X

    def _matvec(self, x: ndarray) -> Any:
        return self.A @ x

    def _transpose(self) -> LinearOperator:
        return _Matrix(self.A.T)


def _no_scalar(x: Any) -> Any:
    if is_scalar(x):
        raise ValueError("matmul: a scalar has no matrix product. To scale, use *")
    return x


def _conjugated(product: _Product) -> _Product:
    return lambda x: product(x.conj()).conj()


def _derive(how: Any, shape: Any, dtype: Any, args: tuple[Any, ...], *products: _Product) -> LinearOperator:
    """The operator `how(*args)`, from its matvec, rmatvec, matmat and rmatmat."""
    made = Functions(shape, products[0], products[1], products[2], dtype, products[3])
    made._how = how
    made.args, made._device = args, next(filter(None, (getattr(arg, "_device", None) for arg in args)), None)
    return made


def _products(A: LinearOperator) -> tuple[_Product, ...]:
    return A.matvec, A.rmatvec, A.matmat, A.rmatmat


def _common_type(*operands: Any) -> Any:
    types = [dtype for each in operands if (dtype := getattr(each, "dtype", type(each))) is not None]
    return numpy.result_type(*types) if types else None


def _sum(A: LinearOperator, B: LinearOperator) -> LinearOperator:
    if A.shape != B.shape:
        raise ValueError(f"cannot add {A} and {B}: shape mismatch")

    def both(first: _Product, second: _Product) -> _Product:
        return lambda x: first(x) + second(x)

    return _derive(operator.add, A.shape, _common_type(A, B), (A, B), *map(both, _products(A), _products(B)))


def _composition(A: LinearOperator, B: LinearOperator) -> LinearOperator:
    if A.shape[1] != B.shape[0]:
        raise ValueError(f"cannot multiply {A} and {B}: shape mismatch")

    def chain(left: _Product, right: _Product, is_adjoint: bool) -> _Product:
        return lambda x: right(left(x)) if is_adjoint else left(right(x))

    products = map(chain, _products(A), _products(B), (False, True) * 2)
    return _derive(operator.matmul, (A.shape[0], B.shape[1]), _common_type(A, B), (A, B), *products)


def _multiple(A: LinearOperator, factor: Any) -> LinearOperator:
    def scaled(product: _Product, by: Any) -> _Product:
        return lambda x: by * product(x)

    products = map(scaled, _products(A), (factor, factor.conjugate()) * 2)
    return _derive(operator.mul, A.shape, _common_type(A, factor), (A, factor), *products)


def _power(A: LinearOperator, power: Any) -> LinearOperator:
    if A.shape[0] != A.shape[1] or not is_integer(power) or power < 0:
        raise ValueError(f"a power needs a square operator and an integer >= 0, not {A} and {power!r}")

    def repeated(product: _Product) -> _Product:
        def apply(x: ndarray) -> ndarray:
            for _ in range(power):
                x = product(x)
            return x if power else x.copy()

        return apply

    return _derive(operator.pow, A.shape, A.dtype, (A, power), *map(repeated, _products(A)))


def aslinearoperator(A: Any) -> LinearOperator:
    """Return an operator for a dense or sparse matrix, or for an object that has `shape` and `matvec`."""
    if isinstance(A, LinearOperator):
        return A
    if is_scipys(A):
        A = csr_array(A)
    if issparse(A):
        return _Matrix(A)
    if isinstance(A, ndarray | numpy.ndarray):
        if A.ndim > 2:
            raise ValueError(f"aslinearoperator: an array must have at most 2 dimensions, not {A.ndim}")
        return _Matrix(atleast_2d(as_array(A)))
    if not (hasattr(A, "shape") and hasattr(A, "matvec")):
        raise TypeError(f"aslinearoperator: {type(A).__name__!r} is no matrix, and lacks `shape` or `matvec`")
    return Functions(A.shape, A.matvec, **{name: getattr(A, name, None) for name in ("rmatvec", "dtype", "rmatmat")})
