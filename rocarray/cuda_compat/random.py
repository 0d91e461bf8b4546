"""`rocarray.random`, with CuPy's `dtype` arguments, its names for generators, and its state for each device."""

import inspect as _inspect
import os as _os
from collections.abc import Callable as _Callable
from typing import Any as _Any

import numpy as _numpy

from rocarray import random as _random
from rocarray._core.construction import asarray as _asarray
from rocarray._core.ndarray import ndarray as _ndarray
from rocarray._core.runtime.device import Device as _Device
from rocarray._core.runtime.device import current_device as _current_device
from rocarray.cuda_compat._names import missing_attributes as _missing_attributes
from rocarray.random import BitGenerator as BitGenerator
from rocarray.random import Generator as Generator
from rocarray.random import default_rng as default_rng
from rocarray.random._draws import result_shape as _result_shape

_TYPED = """
    beta binomial chisquare dirichlet exponential f gamma geometric gumbel hypergeometric laplace logistic lognormal
    logseries negative_binomial noncentral_chisquare noncentral_f pareto poisson power rayleigh standard_cauchy
    standard_gamma standard_t triangular vonmises wald weibull zipf
""".split()  # noqa: SIM905
_OTHERS = """
    bytes choice get_state multinomial multivariate_normal normal permutation rand randint randn random random_integers
    random_sample set_state shuffle standard_exponential standard_normal uniform
""".split()  # noqa: SIM905


class Philox4x3210(_random.Philox):
    """Philox. The numbers are not cuRAND's, and `size`, the number of its states, is not needed."""

    def __init__(self, seed: _Any = None, *, size: int = -1) -> None:
        super().__init__(seed)


class XORWOW(Philox4x3210):
    """Philox, under the name of a generator that we lack."""


class MRG32k3a(Philox4x3210):
    """Philox, under the name of a generator that we lack."""


def _float_type(name: str, dtype: _Any) -> _numpy.dtype:
    if _numpy.dtype(dtype) not in (_numpy.float32, _numpy.float64):
        raise TypeError(f"{name}: dtype is float32 or float64, not {_numpy.dtype(dtype)}")
    return _numpy.dtype(dtype)


class RandomState(_random.RandomState):
    """The legacy interface, whose methods take a `dtype`. Every `method` of generating is Philox."""

    def __init__(self, seed: _Any = None, method: int | None = None) -> None:
        super().__init__(seed)

    def _draws(self) -> Generator:
        return Generator(self._bit_generator)

    def random_sample(self, size: _Any = None, dtype: _Any = float) -> _ndarray:
        """Draw evenly from [0, 1)."""
        return self._draws().random(size, _float_type("random_sample", dtype))

    random = random_sample

    def rand(self, *size: int, dtype: _Any = float) -> _ndarray:
        """Draw an array with these extents evenly from [0, 1)."""
        return self.random_sample(size or None, dtype)

    def randn(self, *size: int, dtype: _Any = float) -> _ndarray:
        """Draw an array with these extents from the standard normal distribution."""
        return self.standard_normal(size or None, dtype)

    def standard_normal(self, size: _Any = None, dtype: _Any = float) -> _ndarray:
        """Draw from the normal distribution with mean 0 and standard deviation 1."""
        return self._draws().standard_normal(size, _float_type("standard_normal", dtype))

    def standard_exponential(self, size: _Any = None, dtype: _Any = float) -> _ndarray:
        """Draw from the exponential distribution with mean 1."""
        drawn = self._draws().standard_exponential(size, "d" if _numpy.dtype(dtype) == float else "f")
        return drawn.astype(dtype, copy=False)

    def normal(self, loc: _Any = 0.0, scale: _Any = 1.0, size: _Any = None, dtype: _Any = float) -> _ndarray:
        """Draw from the normal distribution with mean `loc` and standard deviation `scale`."""
        if _float_type("normal", dtype) == _numpy.float32 and _are_numbers(loc, scale) and scale >= 0:
            return float(loc) + float(scale) * self.standard_normal(size, dtype)  # several times cheaper
        return super().normal(loc, scale, size).astype(dtype, copy=False)

    def uniform(self, low: _Any = 0.0, high: _Any = 1.0, size: _Any = None, dtype: _Any = float) -> _ndarray:
        """Draw evenly from [low, high)."""
        if _float_type("uniform", dtype) == _numpy.float64:
            return super().uniform(low, high, size)
        shape = _result_shape(size, [_numpy.shape(low), _numpy.shape(high)])
        low, high = (bound if _are_numbers(bound) else _asarray(bound) for bound in (low, high))
        # Drawn in float32, since a float64 just below 1 would round up to it.
        fractions = self.random_sample(None if size is None and not shape else shape, dtype)
        return (low + (high - low) * fractions).astype(dtype, copy=False)

    def multivariate_normal(
        self,
        mean: _Any,
        cov: _Any,
        size: _Any = None,
        check_valid: str = "ignore",
        tol: float = 1e-8,
        method: str = "cholesky",
        dtype: _Any = float,
    ) -> _ndarray:
        """Draw normal vectors with this mean and covariance matrix. They lie along the last axis."""
        drawn = self._draws().multivariate_normal(mean, cov, size, check_valid, tol, method=method)
        return drawn.astype(dtype, copy=False)

    def permutation(self, a: _Any) -> _ndarray:
        """Return the rows of `a`, or the integers below `a`, in random order."""
        return super().permutation(a)

    def shuffle(self, a: _Any) -> None:
        """Put the rows of an array in random order, in place."""
        super().shuffle(a)


def _are_numbers(*values: _Any) -> bool:
    return all(isinstance(value, int | float | _numpy.integer | _numpy.floating) for value in values)


def _with_dtype(name: str) -> _Callable[..., _ndarray]:
    draw = getattr(_random.RandomState, name)
    count = len(_inspect.signature(draw).parameters)

    def method(*args: _Any, dtype: _Any = None, **keywords: _Any) -> _ndarray:
        if len(args) == count + 1 and dtype is None:
            args, dtype = args[:-1], args[-1]
        drawn = draw(*args, **keywords)
        return drawn if dtype is None else drawn.astype(dtype, copy=False)

    method.__name__, method.__qualname__, method.__doc__ = name, f"RandomState.{name}", draw.__doc__
    return method


_states: dict[_Device, RandomState] = {}


def get_random_state() -> RandomState:
    """Return what this module's functions draw from on the current device. `CUPY_SEED` seeds it, if that is set."""
    device = _current_device()
    if device not in _states:
        seed = _os.environ.get("CUPY_SEED")
        _states.setdefault(device, RandomState(int(seed) if seed else None))
    return _states[device]


def set_random_state(rs: RandomState) -> None:
    """Make this module's functions draw from `rs` on the current device."""
    if not isinstance(rs, RandomState):
        raise TypeError(f"set_random_state takes this module's RandomState, not {type(rs).__name__}")
    _states[_current_device()] = rs


def reset_states() -> None:
    """Forget the state of every device."""
    _states.clear()


def seed(seed: _Any = None) -> None:
    """Start the current device's numbers again from a seed, or from fresh entropy."""
    get_random_state().seed(seed)


def _on_current_state(name: str) -> _Callable[..., _Any]:
    def function(*args: _Any, **keywords: _Any) -> _Any:
        return getattr(get_random_state(), name)(*args, **keywords)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = getattr(RandomState, name).__doc__
    return function


for _name in _TYPED:
    setattr(RandomState, _name, _with_dtype(_name))
globals().update({name: _on_current_state(name) for name in _TYPED + _OTHERS})
ranf = sample = globals()["random_sample"]

__getattr__ = _missing_attributes(__name__, _random)
