"""The conservative path gives NumPy's values without what it promises to avoid."""

import numpy
import pytest
import standin
from support import rocm_packages, run_script

import rocarray
from rocarray import rocm

ACROSS_LANES = """RA_KERNEL(256) across(u32* p) {
    u32& own = p[thread_index()];
    own = shuffle_down(own, 3) + count_lower_lanes(lanes_with_the_same_byte(own));
}"""


@pytest.fixture
def cautious():
    rocm.set_compatibility_mode(True)
    yield
    rocm.set_compatibility_mode(False)


@pytest.mark.parametrize(
    "action",
    [
        lambda xp, a: a.sum(),
        lambda xp, a: a.reshape(100, -1).argmax(axis=1),
        lambda xp, a: a.cumsum(),
        lambda xp, a: xp.sort(a),
        lambda xp, a: xp.argsort(a[:5000], kind="stable"),
        lambda xp, a: xp.median(a),
    ],
)
def test_work_across_lanes_gives_the_same_values(device, cautious, action):
    host = numpy.random.default_rng(0).integers(-1000, 1000, 20_000, dtype="int32")
    numpy.testing.assert_array_equal(action(rocarray, rocarray.asarray(host)).get(), action(numpy, host))


def test_nothing_is_fused_or_left_running_until_the_mode_ends(device, cautious):
    rocm.set_fusion_enabled(True)
    x = rocarray.ones(100)
    with rocm.profiler.profile() as profile:
        (x + 1) * 2
    assert sorted(row.operations for row in profile.kernels) == [("add",), ("multiply",)]
    x += 1
    assert rocm.current_stream().query() and rocm.is_compatibility_mode() and not rocm.is_fusion_enabled()
    rocm.set_compatibility_mode(False)
    assert rocm.is_fusion_enabled() and not rocm.is_compatibility_mode()


def test_products_leave_rocblas_alone_and_return_to_it(tmp_path):
    (log := tmp_path / "calls").touch()
    script = """
        import sys, pathlib, rocarray
        a = rocarray.ones((64, 64))
        for expected in (False, True):
            assert float((a @ a).sum()) == 64**3 and ("gemm" in pathlib.Path(sys.argv[1]).read_text()) == expected
            rocarray.rocm.set_compatibility_mode(False)
    """
    run_script(
        script, log, device="rocm:0", env=standin.environment(STANDIN_CALL_LOG=log, ROCARRAY_COMPATIBILITY_MODE=1)
    )


@pytest.mark.parametrize(
    ("version", "architecture", "lanes"),
    [("7", "gfx1030", 32), *(pytest.param(v, "gfx906", 64, marks=pytest.mark.exhaustive) for v in ("5.7", "6.3", "7"))],
)
def test_real_hiprtc_builds_it_with_no_instruction_across_lanes(version, architecture, lanes):
    script = """
        import sys
        from support.code_objects import Comgr
        from rocarray._core.codegen.source import assemble
        from rocarray._core.drivers.rtc import Hiprtc
        from rocarray._core.drivers.target import Target

        text = sys.argv[4]
        for cautious in (False, True):
            target = Target("hip", sys.argv[1], int(sys.argv[2]), cautious)
            code = Comgr(sys.argv[3]).kernels(Hiprtc().compile(assemble(target, text), target))["across"]
            assert any("permute" in name or "mbcnt" in name for name in code.mnemonics) != cautious
    """
    real = rocm_packages.require(version)
    real.run_script(script, architecture, lanes, next(real.libraries.glob("libamd_comgr.so*")), ACROSS_LANES)
