"""The Hankel transform of a sequence at logarithmic intervals: FFTLog, as in Hamilton, MNRAS 312 (2000), appendix B."""

import math
from typing import Any

import rocarray as xp
from rocarray._core.caller import warn
from rocarray._core.ndarray import ndarray
from rocarray.fft import irfft, rfft
from rocarray.scipy.fft._arguments import operand
from rocarray.scipy.special import loggamma


def _log_multiplier(y: Any, mu: float, offset: float, bias: float) -> ndarray:
    """The logarithm of the Bessel function's Mellin transform at bias + 2iy, shifted by the offset."""
    ratio = loggamma((mu + 1 + bias) / 2 + 1j * y) - loggamma((mu + 1 - bias) / 2 - 1j * y)
    return ratio + bias * math.log(2) + 2j * (math.log(2) - offset) * y


def _multiplier_at_zero(mu: float, bias: float) -> float:
    """2^bias gamma(above) / gamma(below), where either may be at a pole."""
    above, below = (mu + 1 + bias) / 2, (mu + 1 - bias) / 2
    above_is_pole, below_is_pole = (x <= 0 and x == math.floor(x) for x in (above, below))
    if above_is_pole != below_is_pole:
        return math.inf if above_is_pole else 0
    if above_is_pole:  # the ratio of the residues
        return 2**bias * (-1) ** int(bias) * math.exp(math.lgamma(1 - below) - math.lgamma(1 - above))
    sign = math.prod(-1 if x < 0 and math.floor(x) % 2 else 1 for x in (above, below))
    return 2**bias * sign * math.exp(math.lgamma(above) - math.lgamma(below))


def _transform(name: str, given: Any, dln: float, mu: float, offset: float, bias: float) -> ndarray:
    array, inverse = operand(name, given, None, None), name == "ifht"
    n, dln, mu, offset, bias = array.shape[-1], float(dln), float(mu), float(offset), float(bias)
    y = xp.arange(n // 2 + 1, device=array.device) * (math.pi / (n * dln))
    multiplier, constant = xp.exp(_log_multiplier(y, mu, offset, bias)), _multiplier_at_zero(mu, bias)
    if constant == (0 if inverse else math.inf):
        warn(f"{name}: the transform is singular, and its constant term is left out. Change the bias", UserWarning)
        constant = math.inf if inverse else 0
    multiplier[0] = constant
    if n % 2 == 0:
        multiplier.imag[-1] = 0
    if bias:
        places = (xp.arange(n, device=array.device) - (n - 1) / 2) * dln
        array = array * xp.exp(bias * (places + offset) if inverse else -bias * places)
    spectrum = rfft(array)
    spectrum[...] = spectrum / multiplier.conj() if inverse else spectrum * multiplier
    result = irfft(spectrum, n)[..., ::-1]
    return result * xp.exp(bias * places if inverse else -bias * (places + offset)) if bias else result.copy()


def fht(a: Any, dln: float, mu: float, offset: float = 0.0, bias: float = 0.0) -> ndarray:
    """Return the Hankel transform of order `mu` along the last axis, whose points are `dln` apart in logarithm."""
    return _transform("fht", a, dln, mu, offset, bias)


def ifht(A: Any, dln: float, mu: float, offset: float = 0.0, bias: float = 0.0) -> ndarray:
    """Return the inverse of `fht`."""
    return _transform("ifht", A, dln, mu, offset, bias)


def fhtoffset(dln: float, mu: float, initial: float = 0.0, bias: float = 0.0) -> float:
    """Return the offset nearest to `initial` at which `fht` rings least."""
    half_turns = float(_log_multiplier(math.pi / (2 * dln), mu, initial, bias).imag) / math.pi
    return initial + (half_turns - round(half_turns)) * dln
