"""The methods that Generator and RandomState have in common."""

import operator
from typing import Any

import numpy

from rocarray._core.ndarray import ndarray
from rocarray.random._bits import Philox
from rocarray.random._draws import Size, device_of_draw, draw, sampler
from rocarray.random._parameters import LAWS, checked


class Distributions:
    """Parameters broadcast to `size`. With scalar parameters and no `size`, a draw is a scalar."""

    _bit_generator: Philox
    _laws = LAWS

    def _draw(self, name: str, size: Size, *parameters: Any) -> ndarray:
        law, device = self._laws[name], device_of_draw(*parameters)
        what = sampler(name, law.types, law.result)
        return draw(self._bit_generator, what, checked(law, parameters), size, device=device)

    def __repr__(self) -> str:
        return f"{self} at 0x{id(self):X}"

    def __str__(self) -> str:
        return f"{type(self).__name__}({type(self._bit_generator).__name__})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._bit_generator,)

    def beta(self, a: Any, b: Any, size: Size = None) -> ndarray:
        """Draw from the beta distribution on [0, 1], with positive shapes `a` and `b`."""
        return self._draw("beta", size, a, b)

    def binomial(self, n: Any, p: Any, size: Size = None) -> ndarray:
        """Draw the number of successes in `n` trials that each succeed with probability `p`."""
        return self._draw("binomial", size, n, p)

    def chisquare(self, df: Any, size: Size = None) -> ndarray:
        """Draw from the chi-square distribution with `df` degrees of freedom."""
        return self._draw("chisquare", size, df)

    def exponential(self, scale: Any = 1.0, size: Size = None) -> ndarray:
        """Draw from the exponential distribution whose mean is `scale`."""
        return self._draw("exponential", size, scale)

    def f(self, dfnum: Any, dfden: Any, size: Size = None) -> ndarray:
        """Draw from the F distribution, with these degrees of freedom above and below."""
        return self._draw("f", size, dfnum, dfden)

    def gamma(self, shape: Any, scale: Any = 1.0, size: Size = None) -> ndarray:
        """Draw from the gamma distribution, whose mean is `shape * scale`."""
        return self._draw("gamma", size, shape, scale)

    def geometric(self, p: Any, size: Size = None) -> ndarray:
        """Draw the number of trials up to and including the first success, each with probability `p`."""
        return self._draw("geometric", size, p)

    def gumbel(self, loc: Any = 0.0, scale: Any = 1.0, size: Size = None) -> ndarray:
        """Draw from the Gumbel distribution of maxima, whose mode is `loc`."""
        return self._draw("gumbel", size, loc, scale)

    def hypergeometric(self, ngood: Any, nbad: Any, nsample: Any, size: Size = None) -> ndarray:
        """Draw the number of good items among `nsample` that are taken without replacement."""
        return self._draw("hypergeometric", size, ngood, nbad, nsample)

    def laplace(self, loc: Any = 0.0, scale: Any = 1.0, size: Size = None) -> ndarray:
        """Draw from the double exponential distribution around `loc`."""
        return self._draw("laplace", size, loc, scale)

    def logistic(self, loc: Any = 0.0, scale: Any = 1.0, size: Size = None) -> ndarray:
        """Draw from the logistic distribution around `loc`."""
        return self._draw("logistic", size, loc, scale)

    def lognormal(self, mean: Any = 0.0, sigma: Any = 1.0, size: Size = None) -> ndarray:
        """Draw numbers whose logarithm is normal, with this mean and standard deviation."""
        return self._draw("lognormal", size, mean, sigma)

    def logseries(self, p: Any, size: Size = None) -> ndarray:
        """Draw integers k >= 1 with probability proportional to `p**k / k`."""
        return self._draw("logseries", size, p)

    def negative_binomial(self, n: Any, p: Any, size: Size = None) -> ndarray:
        """Draw the number of failures before `n` successes, each with probability `p`."""
        return self._draw("negative_binomial", size, n, p)

    def noncentral_chisquare(self, df: Any, nonc: Any, size: Size = None) -> ndarray:
        """Draw from the chi-square distribution with noncentrality `nonc`."""
        return self._draw("noncentral_chisquare", size, df, nonc)

    def noncentral_f(self, dfnum: Any, dfden: Any, nonc: Any, size: Size = None) -> ndarray:
        """Draw from the F distribution whose numerator has noncentrality `nonc`."""
        return self._draw("noncentral_f", size, dfnum, dfden, nonc)

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Size = None) -> ndarray:
        """Draw from the normal distribution with mean `loc` and standard deviation `scale`."""
        return self._draw("normal", size, loc, scale)

    def pareto(self, a: Any, size: Size = None) -> ndarray:
        """Draw from the Pareto distribution of the second kind (Lomax), which starts at 0."""
        return self._draw("pareto", size, a)

    def poisson(self, lam: Any = 1.0, size: Size = None) -> ndarray:
        """Draw from the Poisson distribution whose mean is `lam`."""
        return self._draw("poisson", size, lam)

    def power(self, a: Any, size: Size = None) -> ndarray:
        """Draw from [0, 1] with density `a * x**(a - 1)`."""
        return self._draw("power", size, a)

    def rayleigh(self, scale: Any = 1.0, size: Size = None) -> ndarray:
        """Draw from the Rayleigh distribution whose mode is `scale`."""
        return self._draw("rayleigh", size, scale)

    def standard_cauchy(self, size: Size = None) -> ndarray:
        """Draw from the Cauchy distribution with median 0 and half-width 1."""
        return self._draw("standard_cauchy", size)

    def standard_t(self, df: Any, size: Size = None) -> ndarray:
        """Draw from Student's t distribution with `df` degrees of freedom."""
        return self._draw("standard_t", size, df)

    def triangular(self, left: Any, mode: Any, right: Any, size: Size = None) -> ndarray:
        """Draw from `left` to `right`, with a density that rises in a line to `mode` and then falls."""
        return self._draw("triangular", size, left, mode, right)

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Size = None) -> ndarray:
        """Draw evenly from `low` up to `high`, which only rounding can reach."""
        return self._draw("uniform", size, low, high)

    def vonmises(self, mu: Any, kappa: Any, size: Size = None) -> ndarray:
        """Draw angles in [-pi, pi] around `mu`, with concentration `kappa`."""
        return self._draw("vonmises", size, mu, kappa)

    def wald(self, mean: Any, scale: Any, size: Size = None) -> ndarray:
        """Draw from the inverse Gaussian distribution, whose variance is `mean**3 / scale`."""
        return self._draw("wald", size, mean, scale)

    def weibull(self, a: Any, size: Size = None) -> ndarray:
        """Draw from the Weibull distribution with shape `a` and scale 1."""
        return self._draw("weibull", size, a)

    def zipf(self, a: Any, size: Size = None) -> ndarray:
        """Draw integers k >= 1 with probability proportional to `k**-a`."""
        return self._draw("zipf", size, a)

    def bytes(self, length: int) -> bytes:
        """Return `length` random bytes. They are on the host, so this waits for the device."""
        if operator.index(length) < 0:
            raise ValueError("length must be non-negative")
        words = draw(self._bit_generator, sampler("raw", "", "L"), (), (operator.index(length) + 7) // 8)
        return numpy.asarray(words.get(), "<u8").tobytes()[:length]
