"""What a graph captures is fused, and gives the same results as if it were not."""

import numpy
import pytest
from support import assert_same
from support.fusion import fused, unfused

import rocarray


@pytest.mark.parametrize("mode", [fused, unfused])
def test_an_array_that_dies_in_the_capture_carries_its_values_between_replays(device, mode):
    counter, seen, graph = rocarray.zeros(4), rocarray.zeros(4), rocarray.rocm.Graph()
    with mode(), graph.capture():
        counter += 1
        seen[...] = counter
        del counter
    for _ in range(3):
        graph.replay()
    assert_same(seen, numpy.full(4, 3.0))


def test_a_captured_group_is_fused_at_first_sight(device):
    x, graph = rocarray.ones(1 << 16), rocarray.rocm.Graph()
    rocarray.rocm.synchronize()
    rocarray.rocm.reset_peak_memory_stats()
    before = rocarray.rocm.memory_stats()["peak_allocated_bytes"]
    with graph.capture():
        x -= (x + 2) * (x - 3)
    graph.replay()
    assert_same(x, numpy.full(1 << 16, 7.0))
    assert rocarray.rocm.memory_stats()["peak_allocated_bytes"] == before  # no temporary was stored
