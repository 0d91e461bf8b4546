"""Routines treat bfloat16 as the float that it is, though NumPy files it with raw bytes and overlooks its NaNs.

So each must give what NumPy gives for the same numbers in float32, with the dtypes that it gives for float16.
"""

import ml_dtypes
import numpy
import pytest
from support import assert_same, cpu_and_one_gpu

import rocarray

pytest.importorskip("ml_dtypes", "0.7", "earlier releases promote otherwise")
pytestmark = [pytest.mark.filterwarnings("ignore::RuntimeWarning"), pytest.mark.gpus_later]

BF16 = numpy.dtype(ml_dtypes.bfloat16)

# `v` is a vector, `m` a matrix, and `n` a vector with NaNs. The first group selects values, and so rounds nothing.
EXACT = """
    xp.sort(n), xp.argsort(n, stable=True), xp.sort(m, axis=0), xp.partition(n, 5)[5], xp.lexsort((v, xp.floor(v)))
    xp.unique(n, return_counts=True), xp.isin(v, v[:9]), xp.searchsorted(xp.sort(n), v), xp.union1d(v, n)
    n.max(), v.min(), n.argmax(), m.argmin(axis=0), n.any(), xp.fmax.reduce(n), m.max(1, where=m < 0, initial=-9)
    xp.nanmax(n), xp.nanargmin(n), xp.nan_to_num(n), xp.count_nonzero(v), xp.maximum.accumulate(v), xp.nonzero(v > 0)
    v[v > 0], v[[3, 1]], xp.pad(v, 3, "reflect"), xp.pad(v, 1, constant_values=2), xp.triu(m), xp.roll(v, 2)
    xp.round(v), xp.isclose(v, v), xp.isposinf(v / 0), xp.select([v > 0], [v], 1), xp.digitize(v, xp.sort(v)[::9])
    xp.histogram(v, [-4, 0, 1, 4])[0], xp.quantile(n, 0.5), xp.nanquantile(n, 0.5, method="lower")
"""
ROUNDED = """
    v.sum(), m.mean(axis=0), m.var(axis=1), v.std(ddof=1), v[:9].prod(), m.cumsum(axis=1), m.sum(0, where=m > 0)
    xp.nansum(n), xp.nanmean(n), xp.nanstd(n), xp.nancumsum(n), xp.nanmedian(n), xp.median(m, axis=0), xp.ptp(v)
    xp.average(v, weights=abs(v)), xp.percentile(v, 30), xp.subtract.reduce(v[:3]), xp.add.reduceat(v, [0, 5])
    xp.diff(v), xp.gradient(v), xp.trapezoid(v), xp.convolve(v, v[:3]), xp.interp(v, xp.sort(v), v), xp.i0(v / 4)
    xp.dot(m, m), xp.dot(v, v), xp.outer(v, v), xp.trace(m), xp.polyval(v[:3], v / 4), v**2, abs(v) ** 0.5, xp.sinc(v)
    xp.bincount(xp.arange(64) % 3, v), xp.histogram(v, [-4, 0, 4], weights=v)[0], xp.pad(v, 1, "mean")
"""


def compare(actual, single, half, tolerance, where):
    if isinstance(single, tuple):
        for position, parts in enumerate(zip(actual, single, half, strict=True)):
            compare(*parts, tolerance, f"{where}[{position}]")
        return
    expected = single.astype(BF16 if half.dtype == "float16" else half.dtype)
    allowed = tolerance * numpy.nanmax(abs(single), initial=1) if tolerance else 0
    assert_same(actual, expected, atol=allowed, order=False, where=where)


@cpu_and_one_gpu
@pytest.mark.parametrize(
    ("calls", "tolerance"),
    [(line.strip(), limit) for lines, limit in ((EXACT, 0), (ROUNDED, 2**-6)) for line in lines.strip().split("\n")],
    ids=lambda value: str(value).partition("(")[0],
)
def test_routines_agree_with_float32(device, calls, tolerance):
    values = numpy.random.default_rng(0).uniform(-4, 4, 64).astype(BF16)

    def run(xp, dtype):
        v, n = xp.asarray(values.astype(dtype)), xp.asarray(numpy.where(values > 3, numpy.nan, values).astype(dtype))
        return eval(calls, {"xp": xp, "v": v, "m": v.reshape(8, 8), "n": n})

    compare(run(rocarray, BF16), run(numpy, "f"), run(numpy, "e"), tolerance, "call")
