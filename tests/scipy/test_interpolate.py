"""rocarray.scipy.interpolate against SciPy."""

import numpy
import pytest
from support import cpu_and_one_gpu, cpu_only, like_numpy

from rocarray.scipy.interpolate import interpn

GRID = ([0, 1, 2.5, 4], [3, 1, -2])  # uneven, and one descends


@pytest.mark.exhaustive
@cpu_and_one_gpu
@like_numpy(method=["linear", "nearest"], fill=[7.0, None], atol=1e-13, order=False)
def test_inside_outside_and_at_nan(xp, sp, sample, method, fill):
    places = sample((5, 6, 2), low=-3, high=5)
    places[0, :3] = xp.asarray([[numpy.nan, 0], [4, -2], [0.5, 2]])
    return sp.interpolate.interpn(GRID, sample((4, 3, 2)), places, method, False, fill)


@cpu_only
@like_numpy(atol=1e-13, order=False)
def test_the_forms_of_xi(xp, sp, sample):
    values, x = sample((4, 3)), sample((5,), low=0, high=3)
    return [sp.interpolate.interpn(GRID, values, xi) for xi in ([1.5, 0], (x[:, None], x))]


@cpu_only
@like_numpy(
    raises=ValueError,
    change=[
        {"xi": [5, 0]},
        {"xi": [numpy.nan, 0]},
        {"xi": [[1, 1, 1]]},
        {"method": "best"},
        {"points": ([0, 1, 1, 2], GRID[1])},
        {"points": GRID[::-1]},
        {"points": (*GRID, [1])},
    ],
)
def test_bad_input(xp, sp, change):
    return sp.interpolate.interpn(**{"points": GRID, "values": xp.ones((4, 3)), "xi": [1, 1], **change})


def test_splines_are_said_to_be_lacking():
    with pytest.raises(NotImplementedError, match="no method 'cubic'"):
        interpn(GRID, numpy.ones((4, 3)), [1, 1], "cubic")
