"""Routines leave an array's elements on its GPU: nothing larger than a count or a flag crosses."""

import pytest
from support import one_gpu

import rocarray as np

CALLS = {
    "tiling": lambda v, m: (np.tile(v, 2), np.resize(v, 90), np.block([m, m]), np.split(v, 2), np.trace(m)),
    "pad": lambda v, m: [np.pad(v, 70, mode) for mode in ("constant", "reflect", "mean", "median", "linear_ramp")],
    "nan": lambda v, m: (np.nansum(v), np.nanmax(v), np.nanargmin(v), np.nanstd(v)),
    "statistics": lambda v, m: (np.average(v, weights=v), np.cov(m, aweights=m[0]), np.corrcoef(m)),
    "calculus": lambda v, m: (np.gradient(v, v * v), np.trapezoid(v, v), np.unwrap(v), np.convolve(v, v), np.i0(v)),
    "bits": lambda v, m: (np.unpackbits(np.packbits(v > 9)), v.byteswap(), np.emath.sqrt(v), np.real_if_close(v)),
    "functional": lambda v, m: (np.piecewise(v, [v > 9], [np.sqrt, 1]), np.apply_over_axes(np.sum, m, 0)),
    "polynomials": lambda v, m: (np.polyval(m[0], v), np.polymul(v, v), np.polydiv(v, v), np.polyint(v), np.vander(v)),
}


def largest_transfer(call):
    vector = np.arange(1.0, 65.0)
    with np.rocm.profiler.profile() as profile:
        results = call(vector, vector.reshape(8, 8))
        np.rocm.synchronize()
    assert results
    return max((row.nbytes // row.calls for row in profile.transfers), default=0)


@one_gpu
@pytest.mark.parametrize("topic", CALLS)
def test_no_elements_cross(device, topic):
    assert largest_transfer(CALLS[topic]) <= 8


@one_gpu
def test_the_check_sees_a_copy_to_the_host(device):
    assert largest_transfer(lambda v, m: [v.get()]) == 512
