"""Every driver moves bytes in all three directions, in the order of a stream."""

import random

import pytest
from support import cpu_and_one_gpu

from rocarray._core.drivers import registry


@cpu_and_one_gpu
@pytest.mark.parametrize("nbytes", [0, 1, 2**18, 2**18 + 1, 3 * 2**20 + 5])
def test_a_round_trip(device, probe, nbytes):
    data = random.Random(nbytes).randbytes(nbytes)
    assert probe.round_trip(registry.get_driver(device.kind), data) == data
