"""Arrays move between two unlike GPUs, in order with the streams of both, with peer access or without."""

import pytest
import standin
from support import run_script

SCRIPT = """
    import numpy, pytest, rocarray
    from rocarray import rocm
    from support import ALL_LAYOUTS, ONE_OF_EACH_KIND, Sampler, assert_same

    first, second = rocarray.Device("rocm:0"), rocarray.Device("rocm:1")
    for layout in ALL_LAYOUTS:
        for dtype in ONE_OF_EACH_KIND[2::2]:
            ours, model = (Sampler(xp, dtype, layout)((5, 7)) for xp in (rocarray, numpy))
            moved = ours.to(second)
            assert moved.device is second
            assert_same([moved, moved.to(first)], [numpy.array(model)] * 2)
    assert rocarray.empty((0, 3)).to(second).shape == (0, 3)
    assert rocarray.isscalar(moved[1, 1].to(first))
    assert rocarray.broadcast_to(moved[0, 0], (2,)).to(first).tolist() == [model[0, 0]] * 2

    # The source is still being computed and is then overwritten, and the target's memory is still being read.
    values = numpy.arange(1000.0)
    for sender in (rocm.current_stream(first), rocm.Stream(first)):
        for receiver in (rocm.current_stream(second), rocm.Stream(second)):
            for wait_first in (first, second):
                with sender, receiver:
                    stale = rocarray.asarray(values, device=second)
                    doubled = stale + stale
                    receiver.query()
                    del stale
                    source = rocarray.asarray(values) + 1
                    moved = source.to(second)
                    source += 1
                rocm.synchronize(wait_first)
                assert_same([moved + 1, doubled, source], [values + 2, 2 * values, values + 2])

    large = numpy.random.default_rng(0).integers(0, 1 << 62, (3 << 20) + 5)  # more pieces than are staged at once
    source = rocarray.asarray(large)
    with rocm.profiler.profile() as profile:
        moved = source.to(second)
    rocm.synchronize(first)
    assert numpy.array_equal(moved.get(), large)
    print(sorted({row.name for row in profile.transfers}))

    with pytest.raises(ValueError, match="rocm:0.*rocm:1"):
        source + moved
    with pytest.raises(RuntimeError, match="graph is being captured"), rocm.Graph().capture():
        source.to(second)
    matrix = rocarray.asarray(numpy.eye(70) * 2)
    assert_same((matrix @ matrix).to(second) @ matrix.to(second), numpy.eye(70) * 8)  # a library handle for each
"""


@pytest.mark.parametrize("peer_access", [0, 1])
def test_copies_between_two_gpus(peer_access):
    env = standin.environment(STANDIN_DEVICES="64,32", STANDIN_PEER_ACCESS=peer_access)
    transfers = ["on device"] if peer_access else ["device to host", "host to device"]
    assert run_script(SCRIPT, device="rocm:0", env=env).stdout.strip() == str(transfers)
