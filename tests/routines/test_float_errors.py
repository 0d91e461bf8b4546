"""errstate, seterr and geterr."""

import numpy
import pytest
from support import like_numpy

import rocarray


@like_numpy(raises=False)
def test_a_block_that_ignores_errors(xp):
    with xp.errstate(divide="ignore", invalid="ignore"):
        return xp.array([0.0, 1.0]) / 0, xp.array([0, 1]) // 0


def test_settings_reach_host_scalars_and_are_restored():
    before = rocarray.geterr()
    with rocarray.errstate(all="warn"):
        assert rocarray.seterr(over="ignore")["over"] == "warn"
        assert rocarray.geterr() == numpy.geterr()
        assert numpy.geterr()["over"] == "ignore"
    assert rocarray.geterr() == before


def test_errstate_as_a_decorator():
    assert rocarray.errstate(under="warn")(rocarray.geterr)()["under"] == "warn"


@pytest.mark.parametrize("function", [rocarray.errstate, rocarray.seterr])
@pytest.mark.parametrize("settings", [{"all": "raise"}, {"over": "ignore", "divide": "raise"}, {"invalid": "call"}])
def test_what_no_device_can_do_is_refused(function, settings):
    before = rocarray.geterr()
    with pytest.raises(NotImplementedError, match="devices do not report floating-point errors"):
        function(**settings)
    assert rocarray.geterr() == before
