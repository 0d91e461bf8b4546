"""RandomState: NumPy's older interface, on the same samplers as Generator."""

from typing import Any

import numpy
from numpy.typing import DTypeLike

from rocarray._core.caller import warn
from rocarray._core.ndarray import ndarray
from rocarray.random import _multivariate, _sampling
from rocarray.random._bits import Philox
from rocarray.random._distributions import Distributions
from rocarray.random._draws import Size, draw_floats
from rocarray.random._integers import integers
from rocarray.random._parameters import LEGACY_LAWS, converted


class RandomState(Distributions):
    """The legacy interface, for a seed or a Philox. Its stream is that of `default_rng(seed)`, and not NumPy's."""

    __module__ = "rocarray.random"
    _laws = LEGACY_LAWS

    def __init__(self, seed: Any = None) -> None:
        self._bit_generator = seed if isinstance(seed, Philox) else Philox(seed)

    def seed(self, seed: Any = None) -> None:
        """Start again from a seed, or from fresh entropy."""
        self._bit_generator._seed(seed)

    def get_state(self, legacy: bool = True) -> dict[str, Any]:
        """Return the state for `set_state`. It is always a dictionary: the legacy tuple describes only MT19937."""
        return self._bit_generator.state

    def set_state(self, state: dict[str, Any]) -> None:
        """Go back to a state from `get_state`."""
        if isinstance(state, tuple | list):
            raise ValueError("a state of NumPy's MT19937 cannot be used: pass one from rocarray.random.get_state()")
        self._bit_generator.state = state

    def random_sample(self, size: Size = None) -> ndarray:
        """Draw float64 numbers evenly from [0, 1)."""
        return draw_floats(self._bit_generator, "random", (), size, numpy.float64, None)

    def random(self, size: Size = None) -> ndarray:
        """Draw float64 numbers evenly from [0, 1)."""
        return self.random_sample(size)

    def rand(self, *args: int) -> ndarray:
        """Draw an array with these extents evenly from [0, 1)."""
        return self.random_sample(args or None)

    def randn(self, *args: int) -> ndarray:
        """Draw an array with these extents from the standard normal distribution."""
        return self.standard_normal(args or None)

    def randint(self, low: Any, high: Any = None, size: Size = None, dtype: DTypeLike = int) -> ndarray:
        """Draw integers evenly from [low, high), or from [0, low) without `high`."""
        return integers(self._bit_generator, low, high, size, dtype, False)

    def random_integers(self, low: Any, high: Any = None, size: Size = None) -> ndarray:
        """Draw integers evenly from [low, high], or from [1, low] without `high`. NumPy deprecates it."""
        warn("random_integers is deprecated: call randint(low, high + 1)", DeprecationWarning)
        low, high = (1, low) if high is None else (low, high)
        return integers(self._bit_generator, low, high, size, numpy.int64, True)

    def tomaxint(self, size: Size = None) -> ndarray:
        """Draw evenly from all the non-negative int64 numbers."""
        return self.randint(2**63, size=size)

    def standard_normal(self, size: Size = None) -> ndarray:
        """Draw from the normal distribution with mean 0 and standard deviation 1."""
        return draw_floats(self._bit_generator, "standard_normal", (), size, numpy.float64, None)

    def standard_exponential(self, size: Size = None) -> ndarray:
        """Draw from the exponential distribution with mean 1."""
        return draw_floats(self._bit_generator, "standard_exponential", (), size, numpy.float64, None)

    def standard_gamma(self, shape: Any, size: Size = None) -> ndarray:
        """Draw from the gamma distribution with scale 1."""
        return self._draw("standard_gamma", size, shape)

    def choice(self, a: Any, size: Size = None, replace: bool = True, p: Any = None) -> ndarray:
        """Draw elements of the vector `a`, or integers below `a`, with the probabilities `p` or else evenly."""
        return _sampling.choice(self._bit_generator, a, size, replace, p, 0, only_vectors=True)

    def shuffle(self, x: Any) -> None:
        """Put the rows of an array, or the items of a list, in random order, in place."""
        _sampling.shuffle(self._bit_generator, x, 0)

    def permutation(self, x: Any) -> ndarray:
        """Return the rows of `x`, or the integers below `x`, in random order."""
        return _sampling.permutation(self._bit_generator, x, 0)

    def dirichlet(self, alpha: Any, size: Size = None) -> ndarray:
        """Draw vectors of shares that sum to 1, with the concentrations `alpha`. They lie along the last axis."""
        return _multivariate.dirichlet(self._bit_generator, alpha, size, allow_zero=False)

    def multinomial(self, n: Any, pvals: Any, size: Size = None) -> ndarray:
        """Draw how many of `n` trials have each outcome. The last outcome has the probability that the others leave."""
        if converted(pvals, "d", "pvals").ndim != 1:
            raise ValueError("pvals must be one-dimensional")
        return _multivariate.multinomial(self._bit_generator, n, pvals, size)

    def multivariate_normal(
        self, mean: Any, cov: Any, size: Size = None, check_valid: str = "warn", tol: float = 1e-8
    ) -> ndarray:
        """Draw normal vectors with this mean and covariance matrix. They lie along the last axis."""
        return _multivariate.normal(self._bit_generator, mean, cov, size, check_valid, tol, "svd")
