"""Where a quantile lies among sorted values, by each of NumPy's methods (Hyndman and Fan, 1996, and four more).

The arithmetic is on counts and probabilities, never on the data. It is written with NumPy's functions, which hand our
arrays back to rocarray: it runs on the host when both are known there, and otherwise on the device.
"""

from typing import Any

import numpy

# The constants alpha and beta of the plotting position (k - alpha) / (n + 1 - alpha - beta).
_PLOTTING_POSITIONS = {
    "interpolated_inverted_cdf": (0, 1),
    "hazen": (0.5, 0.5),
    "weibull": (0, 0),
    "median_unbiased": (1 / 3, 1 / 3),
    "normal_unbiased": (3 / 8, 3 / 8),
}
_ROUNDINGS = {"lower": numpy.floor, "higher": numpy.ceil, "nearest": numpy.rint}
METHODS = (
    "inverted_cdf",
    "averaged_inverted_cdf",
    "closest_observation",
    "linear",
    "midpoint",
    *_PLOTTING_POSITIONS,
    *_ROUNDINGS,
)


def locate(method: str, count: Any, q: Any) -> tuple[Any, Any]:
    """The place of the value at or below the quantile, and the fraction of the way from there to the next.

    The place is a whole number, of any type, and may be out of range. The fraction is None if there is never one.
    """
    if method in _ROUNDINGS:
        return _ROUNDINGS[method]((count - 1) * q), None
    if method == "inverted_cdf":
        return numpy.ceil(count * q - 1), None
    if method == "closest_observation":
        place = count * q - 1 - 0.5
        below = numpy.floor(place)
        return below + ((place != below) | (below % 2 == 0)), None  # a tie goes to the even rank, counting from 1
    if method == "linear" and q.dtype.kind != "f":
        return (count - 1) * q, None

    if method == "averaged_inverted_cdf":
        place = count * q - 1
    elif method in _PLOTTING_POSITIONS:
        alpha, beta = _PLOTTING_POSITIONS[method]
        place = count * q + (alpha + q * (1 - alpha - beta)) - 1
    else:
        place = (count - 1) * q
    below = numpy.floor(place)
    fraction = place - below
    if method == "averaged_inverted_cdf":
        fraction = numpy.where(fraction == 0, 0.5, 1.0)
    elif method == "midpoint":
        return below, numpy.where(fraction == 0, 0.0, 0.5).astype(numpy.result_type(place.dtype, 0.5))
    return below, fraction.astype(place.dtype)
