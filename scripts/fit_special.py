"""Derive the polynomials of the special functions with mpmath, and write rocarray/_core/kernels/special_*_fits.h.

Each polynomial interpolates its function at Chebyshev points, and is cut to the lowest degree at which the terms left
out add up to a fraction of the format's rounding error.
"""

import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path

import mpmath as mp
import numpy

KERNELS = Path(__file__).resolve().parents[1] / "rocarray" / "_core" / "kernels"
POINTS = 56
ALLOWED = {"f32": 2.0**-26, "f64": 2.0**-55}

Real = mp.mpf
Function = Callable[[Real], Real]

mp.mp.dps = 50


def chebyshev_series(function: Function, low: float, high: float) -> tuple[list[Real], Real]:
    """Return the coefficients of the interpolant, and the function's least magnitude."""
    angles = [mp.pi * (j + 0.5) / POINTS for j in range(POINTS)]
    values = [function(low + (high - low) * (1 + mp.cos(angle)) / 2) for angle in angles]
    series = [mp.fdot(values, [mp.cos(k * angle) for angle in angles]) * 2 / POINTS for k in range(POINTS)]
    return [series[0] / 2, *series[1:]], min(map(abs, values))


def in_powers(series: list[Real], slope: Real, offset: Real) -> list[Real]:
    """Expand a Chebyshev series in `slope * t + offset` in powers of t."""
    argument = numpy.polynomial.Polynomial(numpy.array([offset, slope], object))
    return list((numpy.polynomial.chebyshev.chebval(argument, numpy.array(series, object)) + 0 * argument).coef)


def define(signature: str, variable: str, coefficients: list[Real], single: bool = False) -> str:
    numbers = [f"{numpy.float32(c)!s}f" if single else repr(float(c)) for c in coefficients]
    call = textwrap.fill(", ".join(numbers) + ");", 120, initial_indent=" " * 8, subsequent_indent=" " * 8)
    return f"{signature} {{\n    return polynomial({variable},\n{call}\n}}\n"


def fit(
    name: str,
    meaning: str,
    function: Function,
    low: float,
    high: float,
    *,
    size: float | None = None,
    centred: bool = True,
    formats: str = "f32 f64",
) -> str:
    """Define `name(t)`. Its error is judged against `size`, or else against the function itself."""
    series, least = chebyshev_series(function, low, high)
    middle, half = Real(low + high) / 2, Real(high - low) / 2
    centre = middle if centred else 0
    text = f"// {meaning}, for t from {low} to {high}.\n"
    for format_ in formats.split():
        allowed = ALLOWED[format_] * (size or least)
        length = next(n for n in range(1, POINTS - 4) if mp.fsum(series[n:], absolute=True) < allowed)
        powers = in_powers(series[:length], 1 / half, (centre - middle) / half)
        variable = f"t - {float(centre)}{'f' * (format_ == 'f32')}" if centre else "t"
        text += define(f"RA_INLINE {format_} {name}({format_} t)", variable, powers, format_ == "f32")
    return text


def error_fits() -> Iterator[str]:
    def scaled(t: Real) -> Real:
        x = 4 * t / (1 - t)
        return ((x + 0.5) * mp.erfc(x) * mp.exp(x * x) - 0.5) / t

    def centre(w: Real) -> Real:
        x = mp.sqrt(-mp.expm1(-w))
        return mp.erfinv(x) / x

    def tail(t: Real) -> Real:
        w = mp.exp(t)
        return mp.findroot(lambda y: mp.log(mp.erfc(y)) + w, mp.sqrt(w)) / mp.sqrt(w)

    yield fit("scaled", "((x + 1/2) erfcx(x) - 1/2) / t, where t = x / (x + 4)", scaled, 0, 1, size=0.5)
    yield fit("centre", "erfinv(x) / x, where t = -log(1 - x^2)", centre, 0, 6.25)
    yield fit("tail", "erfcinv(q) / sqrt(w), where w = -log(q) = e^t", tail, 1.875, 6.625)


def gamma_fits() -> Iterator[str]:
    root = mp.findroot(mp.digamma, 1.46)

    def far(t: Real) -> Real:
        return (-mp.log(t) - t / 2 - mp.digamma(1 / t)) / t**2

    yield "// The positive zero of digamma, as the sum of two numbers.\n" + "".join(
        f"constexpr {format_} {name}[] = {{{kind(root)!s}{suffix}, {kind(root - float(kind(root)))!s}{suffix}}};\n"
        for format_, name, kind, suffix in (("f32", "ZERO_32", numpy.float32, "f"), ("f64", "ZERO_64", float, ""))
    )
    yield fit("digamma_near", "digamma(t) / (t - its zero)", lambda t: mp.digamma(t) / (t - root), 1, 2)
    yield fit("digamma_far", "(log(x) - t / 2 - digamma(x)) / t^2, where t = 1 / x", far, 0, 0.5, size=1)
    for name, meaning, divisor in (
        ("stirling", "(log gamma(z) - (z - 1/2) log(z) + z - log(2 pi) / 2) z", lambda n: n * (n - 1)),
        ("digamma_series", "(log(z) - 1 / 2z - digamma(z)) z^2", lambda n: n),
    ):
        terms = [mp.bernoulli(n) / divisor(n) for n in range(2, 18, 2)]
        comment = f"// {meaning}, where t = 1 / z^2 and |z| >= 10.\n"
        yield comment + define(f"template <class T> RA_INLINE T {name}(T t)", "t", terms)


def temme_series(count: int, length: int = 70) -> Iterator[list[Real]]:
    """Yield the Taylor series in eta of Temme's c_k (DLMF 8.12.9 and 8.12.10), where eta^2 / 2 = mu - log(1 + mu)."""
    mu = [Real(0), Real(1)]
    for n in range(2, length + 1):  # from mu mu' = eta (1 + mu)
        mu.append(mu[n - 1] / (n + 1) - mp.fsum(mu[j] * mu[n + 1 - j] for j in range(2, n)) / 2)
    ratio = [Real(1)]  # eta / mu
    for n in range(1, length):
        ratio.append(-mp.fsum(mu[j + 1] * ratio[n - j] for j in range(1, n + 1)))
    series = ratio[1:]
    for _ in range(count):
        yield series
        # The next is c' / eta, plus the multiple of 1 / mu that cancels the pole.
        series = [(n + 2) * series[n + 2] - series[1] * ratio[n + 1] for n in range(len(series) - 2)]


def incomplete_fits() -> Iterator[str]:
    def odd_part(t: Real) -> Real:
        return (mp.atanh(mp.sqrt(t)) / mp.sqrt(t) - 1) / t

    yield fit("log_factorial", "log gamma(1 + t) / t", lambda t: mp.loggamma(1 + t) / t, 0, 1, size=0.5, formats="f64")
    yield fit("atanh_rest", "(atanh(r) - r) / r^3, where t = r^2", odd_part, 0, 0.125, formats="f64")
    for k, series in enumerate(temme_series(10)):
        function = numpy.polynomial.Polynomial(numpy.array(series, object))
        yield fit(f"c{k}", f"Temme's c_{k}(t)", function, -0.625, 0.875, size=32**k / 2, centred=False, formats="f64")


def bessel_fits(n: int) -> Iterator[str]:
    def of_square(function: Function) -> Function:
        return lambda t: function(mp.sqrt(t))

    def entire(bessel: Callable[[int, Real], Real]) -> Function:
        return of_square(lambda x: (bessel(n, x) * (2 / x) ** n - 1) / x**2)

    def y_rest(x: Real) -> Real:
        return (mp.bessely(n, x) - 2 / mp.pi * (mp.log(x) * mp.besselj(n, x) - n / x)) / x**n

    def k_rest(x: Real) -> Real:
        return (mp.besselk(n, x) + (-1) ** n * mp.log(x) * mp.besseli(n, x) - n / x) / x**n

    def hankel(t: Real) -> mp.mpc:
        return mp.hankel1(n, 1 / t) * mp.sqrt(1 / t) * mp.expj(-1 / t)

    def i_far(t: Real) -> Real:
        return mp.besseli(n, 1 / t) * mp.exp(-1 / t) / mp.sqrt(t)

    def k_far(t: Real) -> Real:
        return mp.besselk(n, t**-2) * mp.exp(t**-2) / t

    j, i = (f"({name}{n}(x){' 2 / x' * n} - 1) / t, where t = x^2" for name in "JI")
    y = ["Y0(x) - 2/pi log(x) J0(x)", "(Y1(x) - 2/pi (log(x) J1(x) - 1 / x)) / x"][n]
    k = ["K0(x) + log(x) I0(x)", "(K1(x) - log(x) I1(x) - 1 / x) / x"][n]
    h = f"part of (J{n}(x) + i Y{n}(x)) sqrt(x) e^-ix, where t = 1 / x"
    yield fit(f"j{n}_near", j, entire(mp.besselj), 0, 16, size=0.025)
    yield fit(f"y{n}_near", f"{y}, where t = x^2", of_square(y_rest), 0, 16, size=0.1)
    yield fit(f"h{n}_real", f"The real {h}", lambda t: hankel(t).real, 0, 0.25)
    yield fit(f"h{n}_imaginary", f"The imaginary {h}", lambda t: hankel(t).imag, 0, 0.25)
    yield fit(f"i{n}_near", i, entire(mp.besseli), 0, 64, centred=False)
    yield fit(f"i{n}_far", f"I{n}(x) sqrt(x) e^-x, where t = 1 / x", i_far, 0, 0.125)
    yield fit(f"k{n}_near", f"{k}, where t = x^2", of_square(k_rest), 0, 1, centred=False)
    yield fit(f"k{n}_far", f"K{n}(x) sqrt(x) e^x, where t = 1 / sqrt(x)", k_far, 0, 1)


def complex_fits() -> Iterator[str]:
    pole, angles = 5.5, [mp.pi * (j + 0.5) / 256 for j in range(256)]
    values = [(pole**2 + t * t) * mp.exp(-t * t) for t in (pole * mp.tan(angle / 2) for angle in angles)]
    fourier = [mp.fdot(values, [mp.cos(n * angle) for angle in angles]) / 128 for n in range(1, 43)]
    yield (
        "// Weideman's series (SIAM J. Numer. Anal. 31, 1994): erfcx(z) = (weideman(t) r + 1 / sqrt(pi)) r for\n"
        "// Re z >= 0, where r = 1 / (POLE + z) and t = (POLE - z) r.\n"
        f"constexpr f64 POLE = {pole};\n" + define("RA_INLINE c128 weideman(c128 t)", "t", fourier)
    )
    taylor = [2 / mp.sqrt(mp.pi) * (-1) ** n / (mp.factorial(n) * (2 * n + 1)) for n in range(18)]
    yield "// erf(z) / z, where t = z^2 and |t| <= 1.\n" + define("RA_INLINE c128 erf_series(c128 t)", "t", taylor)


def main() -> None:
    for family, parts in {
        "error": error_fits(),
        "gamma": gamma_fits(),
        "incomplete": incomplete_fits(),
        "bessel": (*bessel_fits(0), *bessel_fits(1)),
        "complex": complex_fits(),
    }.items():
        opening = f"// The polynomials of special_{family}.h. scripts/fit_special.py writes this file.\n"
        namespace = f"namespace special::{family}::fits"
        pieces = [opening, '#include "polynomial.h"\n', f"{namespace} {{\n", *parts, f"}}  // {namespace}\n"]
        (KERNELS / f"special_{family}_fits.h").write_text("\n".join(pieces))


if __name__ == "__main__":
    main()
