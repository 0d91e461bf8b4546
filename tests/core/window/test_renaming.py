"""A large array that a stencil updates in place moves to new memory, and nobody can tell."""

import numpy
import pytest
from support import Sampler, assert_same, cpu_and_one_gpu
from support.fusion import fused, fused_launches

import rocarray

pytestmark = cpu_and_one_gpu


def smooth(u, rounds=2):
    inner = (slice(1, -1),) * u.ndim
    for _ in range(rounds):
        u[inner] += 0.25 * (u[(slice(2, None), *inner[1:])] - u[(*inner[:-1], slice(-2))])
    return u


def large(xp, shape=(400, 700), layout="C"):
    return Sampler(xp)(shape, layout=layout)


@pytest.mark.parametrize("layout", ["C", "F", "offset"])
@pytest.mark.parametrize("shape", [(280_001,), (400, 700), (60, 70, 81)], ids=str)
def test_a_round_makes_two_passes_and_keeps_the_border(device, shape, layout):
    u = large(rocarray, shape, layout)
    earlier_view = u[::-1]
    _, rows = fused_launches(lambda: smooth(u))
    assert_same(earlier_view, smooth(large(numpy, shape, layout))[::-1])
    assert sum(row.nbytes for row in rows) < 2 * 2.2 * u.nbytes


def test_work_recorded_before_sees_the_old_values(device):
    def program(u):
        u[0] = 5
        before = u[::7, 3] + 1
        u[3:] -= u[:-3] * 2 + 1
        u[...] = (u[::-1] + 1) * 2
        return before, u

    with fused():
        result = program(large(rocarray))
    assert_same(result, program(large(numpy)))


def test_an_exported_array_stays_where_it_is(device):
    u = large(rocarray)
    address = u.data.ptr
    with fused():
        smooth(u)
    assert u.data.ptr == address


def test_an_array_that_a_graph_uses_stays_where_it_is(device):
    u, graph = large(rocarray), rocarray.rocm.Graph()
    with graph.capture():
        doubled = u * 2
    with fused():
        smooth(u)
    graph.replay()
    assert_same(doubled, smooth(large(numpy)) * 2)


def test_a_stencil_between_two_arrays_moves_neither(device):
    def program(now, before):
        for _ in range(3):
            before[1:-1] = 2 * now[1:-1] - before[1:-1] + (now[2:] + now[:-2])
            now, before = before, now
        return now

    arrays = large(rocarray), large(rocarray)
    result, rows = fused_launches(lambda: program(*arrays))
    assert_same(result, program(large(numpy), large(numpy)))
    assert sum(row.calls for row in rows) == 3
