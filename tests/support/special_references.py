"""The special functions by mpmath, arguments over their whole range, and the error of a result.

Run as a module with a count, it prints the errors for docs/scipy.md, at three times that many points or more.
"""

import functools
import sys
from collections.abc import Callable
from typing import NamedTuple

import mpmath as mp
import numpy

import rocarray
from rocarray.scipy import special


def spread(random, count, low, high):
    """Numbers whose logarithms are uniform."""
    return numpy.exp(random.uniform(numpy.log(low), numpy.log(high), count))


def positive(random, count, limits, reach=40):
    every_size = spread(random, count, float(limits.tiny), float(limits.max) / 2)
    return numpy.concatenate([every_size, spread(random, count, 1e-3, reach), random.uniform(0, reach, count)])


def real(random, count, limits, reach=40):
    return positive(random, count, limits, reach) * random.choice([-1, 1], 3 * count)


def to_overflow(random, count, limits):
    return real(random, count, limits, numpy.log(float(limits.max)) + 5)


def to_underflow(random, count, limits):
    return abs(to_overflow(random, count, limits))


def probability(random, count, limits):
    near_one = 1 - spread(random, count, float(limits.eps), 1)
    return numpy.concatenate([spread(random, count, float(limits.tiny), 1), near_one, random.random(count)])


def signed_probability(random, count, limits):
    return probability(random, count, limits) * random.choice([-1, 1], 3 * count)


def around_poles(random, count, limits):
    near = -random.integers(0, 30, count) + spread(random, count, 1e-5, 0.5) * random.choice([-1, 1], count)
    x = numpy.concatenate([real(random, count, limits, 180), near, random.uniform(0, 4, count)]).astype(limits.dtype)
    return x[(x > 0) | (x != numpy.floor(x))]


def two(draw, second=None):
    return lambda random, *rest: (draw(random, *rest), random.permutation((second or draw)(random, *rest)))


def shapes(random, count, limits):
    return numpy.concatenate([spread(random, count, 1e-9, 1e4), random.uniform(0, 60, 2 * count)])


def beta_arguments(random, count, limits):
    return numpy.concatenate([spread(random, 2 * count, 1e-9, 1e12), random.uniform(-30, 60, count)])


def shapes_and_places(random, count, limits):
    a = shapes(random, count, limits)
    places = a * spread(random, len(a), 0.1, 5), abs(a + 3 * a**0.5 * random.normal(size=len(a)))
    return a, numpy.choose(random.integers(0, 3, len(a)), [*places, spread(random, len(a), 1e-6, 700)])


def plane(random, count, limits):
    z = spread(random, 2 * count, 1e-4, 60) * numpy.exp(2j * numpy.pi * random.random(2 * count))
    near_axis = random.uniform(-8, 8, count) + 1j * spread(random, count, 1e-12, 1)
    return numpy.concatenate([z, near_axis * random.choice([1, -1, 1j], count)])


def erfcx(x):
    if mp.im(x) == 0 and abs(x) > 1e9:  # mpmath cannot take erfc that far out, and two terms are exact enough
        return (1 - 1 / (2 * x * x)) / (x * mp.sqrt(mp.pi)) if x > 0 else mp.inf
    return mp.erfc(x) * mp.exp(x * x)


def erfc(x):
    return mp.erfc(x) if abs(x) < 1e9 else mp.mpf(2 * (x < 0))


def log_ndtr(x):
    y = x / mp.sqrt(2)
    if mp.im(x):
        return mp.log1p(-mp.erfc(y) / 2) if mp.re(x) > 0 else mp.log(mp.erfc(-y) / 2)
    return mp.log(erfcx(-y) / 2) - y * y if x < 0 else mp.log1p(-erfc(y) / 2)


def erfcinv(q):
    if q > 1e-5:
        return mp.erfinv(1 - q)
    return mp.findroot(lambda y: mp.log(mp.erfc(y) / q), mp.sqrt(-mp.log(q)))


def lower(a, x):
    return mp.gammainc(a, 0, x, regularized=True) if x < a + 1 else 1 - upper(a, x)


def upper(a, x):
    return mp.gammainc(a, x, mp.inf, regularized=True) if x > a or a < 1 else 1 - lower(a, x)


def relative(exact, *arguments):
    return abs(exact)


def at_least_1(exact, *arguments):
    return max(abs(exact), 1)


def on_the_left_at_least_1(exact, x):
    return max(abs(exact), 1 if x < 0 else 0)


def envelope(exact, x):
    return max(abs(exact), abs(x) ** -0.5 * 0.8 if abs(x) > 0.5 else 0)


def exponential(exact, *arguments):
    """The size for a result that is the exponential of a rounded number."""
    return abs(exact) * max(abs(mp.log(abs(exact))), 1)


class Case(NamedTuple):
    exact: Callable
    draw: Callable
    bound: float  # in units of the format's epsilon times `size`
    size: Callable = relative


REAL = {
    "erf": Case(lambda x: mp.erf(x) if abs(x) < 1e9 else mp.sign(x), real, 3),
    "erfc": Case(erfc, real, 5),
    "erfcx": Case(erfcx, real, 4),
    "erfinv": Case(mp.erfinv, signed_probability, 3),
    "erfcinv": Case(erfcinv, lambda *given: probability(*given) * 1.5, 3),
    "ndtr": Case(lambda x: erfc(-x / mp.sqrt(2)) / 2, real, 5),
    "log_ndtr": Case(log_ndtr, real, 5),
    "ndtri": Case(lambda p: -mp.sqrt(2) * erfcinv(2 * p), probability, 4),
    "gamma": Case(mp.gamma, around_poles, 10),
    "rgamma": Case(mp.rgamma, around_poles, 10),
    "gammaln": Case(lambda x: mp.loggamma(x).real, around_poles, 6, on_the_left_at_least_1),
    "loggamma": Case(mp.loggamma, positive, 6),
    "gammasgn": Case(lambda x: mp.sign(mp.gamma(x)), around_poles, 0),
    "psi": Case(mp.digamma, around_poles, 10, on_the_left_at_least_1),
    "beta": Case(mp.beta, two(beta_arguments), 12, exponential),
    "betaln": Case(lambda a, b: mp.log(abs(mp.beta(a, b))), two(beta_arguments), 12, at_least_1),
    "gammainc": Case(lower, shapes_and_places, 10, exponential),
    "gammaincc": Case(upper, shapes_and_places, 10, exponential),
    "j0": Case(functools.partial(mp.besselj, 0), real, 4, envelope),
    "j1": Case(functools.partial(mp.besselj, 1), real, 4, envelope),
    "y0": Case(functools.partial(mp.bessely, 0), positive, 4, envelope),
    "y1": Case(functools.partial(mp.bessely, 1), positive, 4, envelope),
    "i0": Case(functools.partial(mp.besseli, 0), to_overflow, 5),
    "i1": Case(functools.partial(mp.besseli, 1), to_overflow, 5),
    "k0": Case(functools.partial(mp.besselk, 0), to_underflow, 4),
    "k1": Case(functools.partial(mp.besselk, 1), to_underflow, 4),
    "i0e": Case(lambda x: mp.besseli(0, x) * mp.exp(-abs(x)), real, 5),
    "i1e": Case(lambda x: mp.besseli(1, x) * mp.exp(-abs(x)), real, 5),
    "k0e": Case(lambda x: mp.besselk(0, x) * mp.exp(x), positive, 4),
    "k1e": Case(lambda x: mp.besselk(1, x) * mp.exp(x), positive, 4),
    "expit": Case(lambda x: 1 / (1 + mp.exp(-x)), to_overflow, 3),
    "log_expit": Case(lambda x: -mp.log1p(mp.exp(-x)), to_overflow, 3),
    "logit": Case(lambda p: mp.log(p / (1 - p)), probability, 3),
    "xlogy": Case(lambda x, y: x * mp.log(y), two(real, positive), 3),
    "xlog1py": Case(lambda x, y: x * mp.log1p(y), two(real, positive), 3),
    "entr": Case(lambda x: -x * mp.log(x), positive, 3),
}


def by_square(exact, z):
    """The size for a function with the factor exp(-z^2). Where that is near 1, the function has zeros."""
    return max(abs(exact), 1 if abs(z) > 1 and abs(mp.re(z * z)) < 4 else 0) * max(abs(z) ** 2, 1)


def by_logarithm(exact, z):
    return abs(exact) * max(abs(mp.loggamma(z)), 1)


COMPLEX = {
    "erf": Case(mp.erf, plane, 6, by_square),
    "erfc": Case(mp.erfc, plane, 6, by_square),
    "erfcx": Case(erfcx, plane, 6, lambda exact, z: by_square(exact, z) if z.real < 0 else abs(exact)),
    "ndtr": Case(lambda z: mp.erfc(-z / mp.sqrt(2)) / 2, plane, 6, by_square),
    "log_ndtr": Case(log_ndtr, plane, 6, by_square),
    "gamma": Case(mp.gamma, plane, 48, by_logarithm),
    "rgamma": Case(mp.rgamma, plane, 48, by_logarithm),
    "loggamma": Case(mp.loggamma, plane, 48, at_least_1),
    "psi": Case(mp.digamma, plane, 10, at_least_1),
}


def _draw(draw, char, count):
    drawn = draw(numpy.random.default_rng(count), count, numpy.finfo(char))
    return [each.astype(char) for each in (drawn if isinstance(drawn, tuple) else (drawn,))]


@functools.cache
def _points(name, char, count):
    case = (COMPLEX if char in "FD" else REAL)[name]
    arguments = _draw(case.draw, char, count)
    points = [[mp.mpmathify(each.item()) for each in point] for point in zip(*arguments, strict=True)]
    exact = [case.exact(*point) for point in points]
    return arguments, exact, [value and case.size(value, *point) for value, point in zip(exact, points, strict=True)]


@mp.workdps(40)
def worst_error(name, char, count):
    """The largest error, in the units of `Case.bound`, and its arguments. A subnormal result may be 0 instead."""
    arguments, exact, sizes = _points(name, char, count)
    results = getattr(special, name)(*map(rocarray.asarray, arguments)).get()
    limits, errors = numpy.finfo(char), []
    assert results.dtype == char
    for result, value, size in zip(results.tolist(), exact, sizes, strict=True):
        if abs(value) > float(limits.max):
            errors.append(0 if char in "FD" or result == mp.sign(value) * mp.inf else numpy.inf)
        elif abs(value) < float(limits.tiny):
            errors.append(0 if abs(result) <= float(limits.tiny) else numpy.inf)
        else:
            errors.append(float(abs(result - value) / size / float(limits.eps)))
    place = numpy.argmax(errors)  # a NaN counts as the largest
    return errors[place], [each[place].item() for each in arguments]


@mp.workdps(40)
def worst_inverse_error(name, char, count):
    """The same for an inverse of the incomplete gamma functions: Newton's next step, over x / min(a, 1)."""
    a, mass = _draw(two(shapes, probability), char, count)
    results, limits, worst = getattr(special, name)(rocarray.asarray(a), mass).get(), numpy.finfo(char), (0, [])
    for shape, wanted, x in zip(*(map(mp.mpf, each.tolist()) for each in (a, mass, results)), strict=True):
        on_the_right = name == "gammainccinv"
        if wanted > 0.5:
            on_the_right, wanted = not on_the_right, 1 - wanted
        tail = upper if on_the_right else lower
        if x < float(limits.tiny):
            error = 0 if (tail(shape, mp.mpf(float(limits.tiny))) <= wanted) == on_the_right else numpy.inf
        else:
            step = (tail(shape, x) - wanted) * mp.gamma(shape) * mp.exp(x) / x**shape
            error = float(abs(step) * min(shape, 1) / float(limits.eps))
        if not error <= worst[0]:
            worst = (numpy.inf if numpy.isnan(error) else error), [float(shape), float(wanted)]
    return worst


def main(count):
    for measure, names, chars in (
        (worst_error, REAL, "fd"),
        (worst_inverse_error, ("gammaincinv", "gammainccinv"), "fd"),
        (worst_error, COMPLEX, "FD"),
    ):
        for name in names:
            errors, places = zip(*(measure(name, char, count) for char in chars), strict=True)
            print(f"{name:13}{chars}{errors[0]:8.1f}{errors[1]:8.1f}   at", *places, flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]))
