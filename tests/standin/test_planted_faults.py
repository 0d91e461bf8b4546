"""Kernels with known faults go wrong on the stand-in, and their mended forms do not."""

import math

import pytest

from standin.client import TARGETS, Refused, on_its_own

pytestmark = pytest.mark.exhaustive

WAVE_SUM = """
    u32 sum = data[t];
    for (u32 lanes = {width} / 2; lanes; lanes /= 2) sum += shuffle_down(sum, lanes);
    if (t % WAVE == 0) data[t] = sum;
"""
PASS_ALONG = "RA_SHARED i32 seen[128]; seen[t] = data[t]; {barrier} data[t] = seen[{source}];"


@on_its_own()
def test_a_hard_coded_wave_size_fails_at_the_other(hip):
    for device, target in enumerate(TARGETS):
        width = target.wave_size
        expected = [sum(range(start, start + width)) for start in range(0, 128, width)]
        for written in ("WAVE", 32, 64):
            sums = hip.run(hip.kernel(WAVE_SUM.format(width=written), device), 128, 128)[::width]
            assert (sums == expected) == (written in ("WAVE", width)), (target, written)


@pytest.mark.parametrize("index", [0, 1])
@on_its_own()
def test_a_missing_barrier_fails_under_one_of_the_orders(hip, index):
    for source, expected in (("t ? t - 1 : 0", [0, *range(127)]), ("t < 127 ? t + 1 : t", [*range(1, 128), 127])):
        mended = hip.kernel(PASS_ALONG.format(barrier="block_barrier();", source=source), index)
        assert [hip.run(mended, 128, 128) for _ in range(2)] == [expected, expected]
        faulty = hip.kernel(PASS_ALONG.format(barrier="", source=source), index)
        assert sorted(hip.run(faulty, 128, 128) == expected for _ in range(2)) == [False, True]


@on_its_own()
def test_blocks_run_in_both_orders(hip):
    last_to_run = hip.kernel("data[0] = block_index();")
    assert {hip.run(last_to_run, 1, 1, blocks=5)[0] for _ in range(2)} == {0, 4}


@on_its_own()
def test_a_barrier_that_not_all_threads_reach_is_a_fault(hip):
    for body, message in (
        ("if (t < WAVE) block_barrier();", "a thread ended while others wait"),
        ("if (t % 2) data[t] = shuffle_down(t, 1);", "a thread ended while others wait"),
        ("if (t % 2) { block_barrier(); data[t] = 1; } else { data[t] = 2; block_barrier(); }", "different barriers"),
        ("if (t % 2) data[t] = shuffle_down(t, 1); block_barrier();", "deadlock"),
    ):
        with pytest.raises(Refused, match=f"kernel planted.*{message}"):
            hip.run(hip.kernel(body), 128, 128)


@on_its_own()
def test_an_access_outside_an_allocation_is_a_fault(hip):
    write, read = hip.kernel("data[t] = 7;"), hip.kernel("data[0] += data[t];")
    assert hip.run(write, 100, 100) == [7] * 100
    with pytest.raises(Refused, match="wrote outside an allocation of 400"):
        hip.run(write, 100, 101)
    with pytest.raises(Refused, match="wrote outside"):
        hip.run(hip.kernel("data[-1] = 7;"), 100, 1)
    with pytest.raises(Refused, match="thread 128 of block 0: touched byte 512 of an allocation of 512"):
        hip.run(read, 128, 129)
    freed = hip.allocate(4)
    hip.Free(freed)
    hip.launch(write, freed, 1)
    with pytest.raises(Refused, match="not allocated"):
        hip.DeviceSynchronize()
    assert hip.run(write, 3, 3) == [7] * 3


@on_its_own()
def test_a_misaligned_vector_access_is_a_fault(hip):
    body = "struct alignas(16) Four {{ i32 lane[4]; }}; *(Four*)(data + {}) = *(Four*)(data + {});"
    assert hip.run(hip.kernel(body.format(0, 4)), 8, 1) == [4, 5, 6, 7] * 2
    for offsets in ((0, 2), (2, 0)):
        with pytest.raises(Refused, match="misaligned"):
            hip.run(hip.kernel(body.format(*offsets)), 8, 1)


@on_its_own()
def test_fresh_memory_is_poisoned(hip):
    assert all(map(math.isnan, hip.read(hip.allocate(40), 5, dtype="float64")))
    stale = hip.kernel("RA_SHARED i32 kept; data[block_index()] = kept; kept = 5;")
    assert hip.run(stale, 3, 1, blocks=3) == [-1] * 3


@on_its_own()
def test_a_missing_wait_gives_stale_values(hip):
    data, writer, reader, event = hip.allocate(4), hip.stream(), hip.stream(), hip.event()
    hip.launch(hip.kernel("data[t] = 7;"), data, 1, stream=writer)
    hip.EventRecord(event, writer)
    assert hip.read(data, 1, reader) == hip.read(data, 1) == [-1]
    hip.StreamWaitEvent(reader, event, 0)
    assert hip.read(data, 1, reader) == [7]
