"""Generator, and default_rng, which makes one."""

from typing import Any, Self

import numpy
from numpy.typing import DTypeLike

from rocarray._core.ndarray import ndarray
from rocarray.random import _multivariate, _sampling
from rocarray.random._bits import Philox, require_philox
from rocarray.random._distributions import Distributions
from rocarray.random._draws import Size, device_of_draw, draw_floats
from rocarray.random._integers import integers
from rocarray.random._legacy import RandomState
from rocarray.random._parameters import LAWS, checked


class Generator(Distributions):
    """Draws from many distributions, with the bits of a `Philox`. `default_rng(seed)` makes one.

    A result is on the device of the array parameters, or else on the current one. Threads may share a generator.
    """

    __module__ = "rocarray.random"

    def __init__(self, bit_generator: Philox) -> None:
        self._bit_generator = require_philox(bit_generator)

    @property
    def bit_generator(self) -> Philox:
        """The source of the bits, which holds the state."""
        return self._bit_generator

    def spawn(self, n_children: int) -> list[Self]:
        """Return new generators that are independent of this one and of each other."""
        return [type(self)(child) for child in self._bit_generator.spawn(n_children)]

    def random(self, size: Size = None, dtype: DTypeLike = numpy.float64, out: ndarray | None = None) -> ndarray:
        """Draw float64 or float32 numbers evenly from [0, 1)."""
        return draw_floats(self._bit_generator, "random", (), size, dtype, out)

    def integers(
        self, low: Any, high: Any = None, size: Size = None, dtype: DTypeLike = numpy.int64, endpoint: bool = False
    ) -> ndarray:
        """Draw integers evenly from [low, high), or from [0, low) without `high`. `endpoint` includes the upper end."""
        return integers(self._bit_generator, low, high, size, dtype, endpoint)

    def standard_normal(
        self, size: Size = None, dtype: DTypeLike = numpy.float64, out: ndarray | None = None
    ) -> ndarray:
        """Draw from the normal distribution with mean 0 and standard deviation 1."""
        return draw_floats(self._bit_generator, "standard_normal", (), size, dtype, out)

    def standard_exponential(
        self, size: Size = None, dtype: DTypeLike = numpy.float64, method: str = "zig", out: ndarray | None = None
    ) -> ndarray:
        """Draw from the exponential distribution with mean 1. Every `method` inverts the distribution function."""
        return draw_floats(self._bit_generator, "standard_exponential", (), size, dtype, out)

    def standard_gamma(
        self, shape: Any, size: Size = None, dtype: DTypeLike = numpy.float64, out: ndarray | None = None
    ) -> ndarray:
        """Draw from the gamma distribution with scale 1."""
        device_of_draw(shape, out)
        parameters = checked(LAWS["standard_gamma"], (shape,))
        return draw_floats(self._bit_generator, "standard_gamma", parameters, size, dtype, out)

    def choice(
        self, a: Any, size: Size = None, replace: bool = True, p: Any = None, axis: int = 0, shuffle: bool = True
    ) -> ndarray:
        """Draw slices of `a` along `axis`, or integers below `a`, with the probabilities `p` or else evenly.

        The result is in random order whatever `shuffle` is.
        """
        return _sampling.choice(self._bit_generator, a, size, replace, p, axis)

    def shuffle(self, x: Any, axis: int = 0) -> None:
        """Put the slices of an array along `axis`, or the items of a list, in random order, in place."""
        _sampling.shuffle(self._bit_generator, x, axis)

    def permutation(self, x: Any, axis: int = 0) -> ndarray:
        """Return the slices of `x` along `axis`, or the integers below `x`, in random order."""
        return _sampling.permutation(self._bit_generator, x, axis)

    def permuted(self, x: Any, *, axis: int | None = None, out: ndarray | None = None) -> ndarray:
        """Return `x` with each line along `axis` in a random order of its own, or with all its elements mixed."""
        return _sampling.permuted(self._bit_generator, x, axis, out)

    def dirichlet(self, alpha: Any, size: Size = None) -> ndarray:
        """Draw vectors of shares that sum to 1, with the concentrations `alpha`. They lie along the last axis."""
        return _multivariate.dirichlet(self._bit_generator, alpha, size, allow_zero=True)

    def multinomial(self, n: Any, pvals: Any, size: Size = None) -> ndarray:
        """Draw how many of `n` trials have each outcome. The last outcome has the probability that the others leave."""
        return _multivariate.multinomial(self._bit_generator, n, pvals, size)

    def multivariate_hypergeometric(
        self, colors: Any, nsample: int, size: Size = None, method: str = "marginals"
    ) -> ndarray:
        """Draw how many items of each kind are among `nsample` that are taken from `colors` without replacement."""
        return _multivariate.hypergeometric(self._bit_generator, colors, nsample, size, method)

    def multivariate_normal(
        self,
        mean: Any,
        cov: Any,
        size: Size = None,
        check_valid: str = "warn",
        tol: float = 1e-8,
        *,
        method: str = "svd",
    ) -> ndarray:
        """Draw normal vectors with this mean and covariance matrix. They lie along the last axis.

        `method` factors a `cov` that is host data. One on a device is factored there, by pivoted Cholesky.
        """
        return _multivariate.normal(self._bit_generator, mean, cov, size, check_valid, tol, method)


def default_rng(seed: Any = None) -> Generator:
    """Return a Generator for a seed: non-negative integers, a SeedSequence, or None for fresh entropy.

    A Generator is returned as it is, and the state of a Philox or a RandomState is shared.
    """
    if isinstance(seed, Generator):
        return seed
    if isinstance(seed, RandomState):
        return Generator(seed._bit_generator)
    return Generator(seed if isinstance(seed, Philox) else Philox(seed))


default_rng.__module__ = "rocarray.random"
