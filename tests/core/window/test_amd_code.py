"""Real hipRTC compiles every loop skeleton for AMD's GPUs, without scratch memory and with 16-byte loads."""

import functools

import pytest
import standin
from core.window import gpu_kernels
from core.window.gpu_kernels import STREAMING, compile_for_amd
from support import nvrtc, run_script
from support.gpu_code import TARGETS, amd_kernels, with_real_rocm
from support.processes import call_in_process
from support.tiers import tiers

from rocarray._core.codegen import gpu
from rocarray._core.codegen.description import Lift, Skeleton, Stepping

KNOWN = [(version, name) for version in ("6.3", "7") for name in TARGETS if (version, name) != ("6.3", "gfx950")]
FLAGS = ("scattered", "stacked", "ragged", "one_round")
WIDE_LOADS = {"global_load_dwordx4", "global_load_b128"}
SHIFTED = ("a[1:, 1:] + b[:-1, :-1]", "float32")
IN_FLIGHT = [
    (SHIFTED, ("load", 8)),
    (SHIFTED, ("store", 4)),
    (("a + b", "float16"), ("load", 2)),
    (("a.sum()", "float32"), ("load", 2)),
    (("xp.roll(a, 1, 1) - xp.roll(a, -1, 0)", "float32"), ("load", 8)),
    (("a.var()", "float32"), ("load", 3)),
    (("a + b.T", "float32"), ("load", 8)),
]


@functools.cache
def collected(name, *arguments):
    on_stand_in = functools.partial(run_script, device="rocm:0", env=standin.environment())
    return call_in_process(on_stand_in, getattr(gpu_kernels, name), *arguments)


def features(description):
    """What selects a part of a skeleton."""
    skeleton = description.skeleton
    return {
        (skeleton, "packed" if description.run > 1 else "single"),
        *((skeleton, operand.stepping) for operand in description.operands),
        *(flag for flag in FLAGS if getattr(description, flag)),
        *["boxes"] * bool(description.boxes),
        *["counter"] * any(operand.is_counter for operand in description.operands),
        *["several folds"] * (sum(isinstance(step, Lift) for step in description.steps) > 1),
    }


def templates():
    """A few of the calls' kernels that have all their features between them, and each skeleton with wide indices."""
    chosen, seen = {}, set()
    for key, listed in collected("of_calls").items():
        for description in listed:
            if not features(description) <= seen:
                seen |= features(description)
                chosen.setdefault(key, []).append(description)
                chosen.setdefault(("wide", description.skeleton.name), [description._replace(wide=True)])
    return chosen


def with_scratch(compiled):
    kernels = [
        (key, name, code) for key, modules in compiled.items() for module in modules for name, code in module.items()
    ]
    assert kernels
    return {(key, name): code.scratch_bytes for key, name, code in kernels if code.scratch_bytes}


def assert_has_entry_points(compiled, descriptions):
    for key, listed in descriptions.items():
        assert [set(module) for module in compiled[key]] == [set(gpu.entry_points(each)) for each in listed]


def test_the_calls_reach_every_part_of_every_skeleton():
    calls = collected("of_calls")
    assert [key for key, listed in calls.items() if not listed] == []
    reached = set().union(*(features(description) for listed in calls.values() for description in listed))
    assert {*FLAGS, "boxes", "counter", "several folds", (Skeleton.TILES, Stepping.TILED)} <= reached
    for skeleton in (Skeleton.ELEMENTS, Skeleton.ROWS, Skeleton.COLUMNS, Skeleton.PASSES):
        assert {(skeleton, "packed"), (skeleton, Stepping.VECTOR)} <= reached
    assert {(Skeleton.ELEMENTS, "single"), (Skeleton.ELEMENTS, Stepping.UNIFORM)} <= reached


@pytest.mark.parametrize(("version", "architecture"), tiers(KNOWN, first=[("7", "gfx942")]))
def test_common_kernels_use_no_scratch_and_stream_with_wide_overlapping_loads(version, architecture):
    compiled = with_real_rocm(version, compile_for_amd, collected("of_calls"), architecture)
    assert_has_entry_points(compiled, collected("of_calls"))
    assert with_scratch(compiled) == {}
    first_kernels = {key: compiled[key][0].get("elements") or compiled[key][0]["reduce"] for key in STREAMING}
    assert [key for key, code in first_kernels.items() if not code.mnemonics & WIDE_LOADS] == []

    kernels = [(key, *each) for key, modules in compiled.items() for module in modules for each in module.items()]
    assert [key for key, name, code in kernels if name == "elements" and code.shared_bytes] == []
    (of_bools,) = compiled["a.any(axis=1)", "bool"][0].values()
    assert of_bools.shared_bytes <= 4 * of_bools.threads  # a state for each thread, and none of its variables
    assert [key for key, _, code in kernels if any(name.startswith("flat_") for name in code.mnemonics)] == []
    for key, (kind, least) in IN_FLIGHT:
        (code,) = compiled[key][0].values()
        assert code.in_flight(kind) >= least, (key, kind)


@pytest.mark.parametrize(("version", "architecture"), tiers(KNOWN, first=[("6.3", "gfx1100")]))
def test_every_skeleton_compiles_with_wide_indices(version, architecture):
    descriptions = {key: listed for key, listed in templates().items() if key[0] == "wide"}
    assert_has_entry_points(with_real_rocm(version, compile_for_amd, descriptions, architecture), descriptions)


@pytest.mark.exhaustive
@pytest.mark.parametrize("architecture", ["gfx90a", "gfx1030"])
def test_rocm_5_compiles_every_template(architecture):
    assert_has_entry_points(with_real_rocm("5.7", compile_for_amd, templates(), architecture), templates())


@pytest.mark.parametrize(
    ("version", "architecture", "group"),
    tiers(
        [(v, a, g) for v in ("6.3", "7") for a in ("gfx942", "gfx1100") for g in ("programs", "applications")],
        first=[("7", "gfx942", "programs")],
    ),
)
def test_fused_programs_use_no_scratch(version, architecture, group):
    assert with_scratch(with_real_rocm(version, compile_for_amd, collected("of_programs", group), architecture)) == {}


def test_scratch_and_narrow_loads_would_be_seen():
    text = """
        RA_KERNEL(64) spills(i32* data) {
            volatile i32 table[100];
            for (int i = 0; i < 100; ++i) table[i] = i;
            data[thread_index()] = table[data[thread_index()]];
        }
    """
    code = amd_kernels("7", "gfx942", [text])[0]["spills"]
    assert code.scratch_bytes >= 400
    assert "global_load_dword" in code.mnemonics and not code.mnemonics & WIDE_LOADS


def test_nvrtc_compiles_every_template():
    for description in (description for listed in templates().values() for description in listed):
        code = nvrtc.build(gpu.generate(description, nvrtc.TARGET))
        assert all(f"{name}\0".encode() in code for name in gpu.entry_points(description))
