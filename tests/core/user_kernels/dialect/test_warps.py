"""Code for 32-lane warps gives CUDA's answers at every width of wavefront, and code for HIP keeps its own width."""

from pathlib import Path

import numpy
import pytest
from numpy.testing import assert_array_equal

import rocarray
from rocarray._core.runtime.module import toolchain

pytestmark = pytest.mark.every_gpu

KERNELS = Path(__file__).with_name("kernels")
THREADS = 128
VALUES = numpy.random.default_rng(6).integers(0, 1000, THREADS, numpy.int32)
THREAD = numpy.arange(THREADS)
LANE = THREAD % 32
FIRST = THREAD - LANE
SAME_WARP = FIRST[:, None] == FIRST  # like the masks below: for each thread, the threads that count


def run(name, rows, block=THREADS, file="warps.cu", start="", options=(), **launch):
    """Launched twice, because the stand-in takes the threads in the other order the second time."""
    kernel = rocarray.RawModule(code=start + (KERNELS / file).read_text(), options=options).get_function(name)
    results = [rocarray.zeros((rows, numpy.prod(block)), numpy.int64) for _ in range(2)]
    for out in results:
        kernel(1, block, (rocarray.asarray(VALUES), out), **launch)
    return numpy.stack([out.get() for out in results])


def check(name, expected, **how):
    assert_array_equal(run(name, len(expected), **how), [numpy.broadcast_arrays(*expected)] * 2)


def ballot(chosen):
    return ((SAME_WARP & chosen) << LANE).sum(axis=1)


def fold(ufunc, values, members=SAME_WARP):
    return numpy.array([ufunc.reduce(values[row]) for row in members])


@pytest.mark.parametrize("block", [THREADS, (8, 4, 4)])
def test_shuffles_stay_within_their_segment(device, block):
    expected = []
    for width in (32, 8, 2):
        place, start = THREAD % width, THREAD - THREAD % width
        for by in range(1, 32, 6):
            expected += [
                VALUES[start + (LANE * by - 3) % width],
                VALUES[numpy.where(place >= by, THREAD - by, THREAD)],
                VALUES[numpy.where(place + by < width, THREAD + by, THREAD)],
                VALUES[numpy.where(THREAD ^ by < start + width, THREAD ^ by, THREAD)],
            ]
    check("shuffles", expected, block=block)


def test_shuffles_of_other_types_and_without_a_mask(device):
    wide = VALUES.astype(numpy.int64)
    down = [wide[numpy.where(LANE + by < 32, THREAD + by, THREAD)] for by in (3, 1)]
    check("wide_shuffles", [down[0] * 0x100000001, wide[THREAD ^ 5] * 4 + 1, wide[FIRST + 31] * 2 + 1, down[1], 32])


def test_votes_and_matches_see_only_their_own_warp(device):
    second = THREAD // 32 == 1
    expected = [ballot(VALUES % 3 == 0), second, ~second, ~second, ballot(VALUES[:, None] % 5 == VALUES % 5)]
    expected += [~second * 0xFFFFFFFF, ~second, ballot(VALUES[:, None] % 2 == VALUES % 2), (VALUES % 2).sum(), 5]
    check("votes", expected)


def test_reductions_over_whole_warps_and_interleaved_groups(device):
    third = SAME_WARP & (LANE[:, None] % 3 == LANE % 3)
    expected = [fold(numpy.add, VALUES), fold(numpy.minimum, VALUES - 500)]
    expected += [fold(numpy.maximum, (VALUES - 500).astype(numpy.uint32))]
    expected += [fold(ufunc, VALUES, third) for ufunc in (numpy.add, numpy.bitwise_xor, numpy.bitwise_or)]
    check("reductions", [*expected, fold(numpy.bitwise_and, VALUES | 0x155, third)])


def test_lanes_and_warps_that_take_different_paths(device):
    odd = VALUES % 2 == 1
    value = numpy.where(odd, VALUES[(SAME_WARP & odd).argmax(axis=1)], fold(numpy.maximum, VALUES, SAME_WARP & ~odd))
    expected = [value[THREAD ^ 1], numpy.where(odd, ballot(odd & (VALUES % 3 == 0)), -1)]
    expected += [VALUES[FIRST + (LANE + 1 + THREAD // 32) % 32], numpy.where(THREAD // 32 % 2, 15, VALUES[FIRST + 7])]
    check("branches", expected)


def test_the_active_lanes_share_one_atomic(device):
    chosen = THREAD[VALUES % 3 == 0]
    for count, slots in run("aggregated_append", 2):
        assert count[0] == len(chosen)
        assert_array_equal(numpy.sort(slots[: len(chosen)]), chosen)


def test_threads_that_have_ended_hold_nobody_up(device):
    stayed = THREAD < 70
    check("early_exits", [VALUES[69 - THREAD] * stayed, ballot(stayed) * stayed])


def test_lanes_stay_in_step_through_volatile_memory(device):
    assert run("volatile_sum", 1, block=64)[:, 0, 0].tolist() == [VALUES[:64].sum()] * 2


def test_cooperative_groups(device):
    eight, before = THREAD[:, None] // 8 == THREAD // 8, THREAD[:, None] > THREAD
    alike = SAME_WARP & (VALUES[:, None] % 2 == VALUES % 2)
    expected = [fold(numpy.add, VALUES), fold(numpy.maximum, VALUES, eight), (eight & before) @ VALUES + VALUES]
    expected += [eight @ (VALUES % 2 << THREAD % 8), VALUES[numpy.where(THREAD % 8 < 5, THREAD + 3, THREAD)]]
    expected += [THREAD // 32 * 1000 + LANE // 8 * 100 + THREAD % 8, (alike & before) @ VALUES]
    check("groups", [*expected, alike.sum(axis=1) * 100 + (alike & before).sum(axis=1), THREAD % 4 + 10 * THREAD])


@pytest.mark.parametrize(
    ("start", "options", "is_native"),
    [
        ("", (), True),
        ("#pragma rocarray warp(32)\n", (), False),
        ("#define MASKED __syncwarp\n", (), False),
        ("#define MASKED __syncwarp\n", ("--warp=native",), True),
    ],
)
def test_hip_source_keeps_the_wavefront_unless_it_has_masks(device, start, options, is_native):
    width = max(toolchain(device)[1].wave_size, 32) if is_native else 32
    sums = numpy.repeat(VALUES.reshape(-1, width).sum(axis=1), width)
    expected = [sums, width * 1000 + THREAD % width, -(2 * THREAD[::-1] + 1)]
    check("wave_sums", expected, file="native.cu", start=start, options=options, shared_mem=16 * THREADS)
