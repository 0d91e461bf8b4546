"""Real compilers accept every loop, cast and fold, for processors that need not be present."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from core.codegen.catalogue import CASTS, FOLDS, LOOPS
from support import nvrtc, rocm_packages
from support.gpu_code import TARGETS
from support.tiers import tiers

import rocarray
from rocarray._core.codegen import scalar
from rocarray._core.codegen.body import memory_type
from rocarray._core.codegen.definitions import Fold
from rocarray._core.codegen.source import assemble
from rocarray._core.codegen.types import C_TYPES
from rocarray._core.drivers.target import Target

EVERYTHING = [*LOOPS, *CASTS, *FOLDS]
HOST = Target("host", "", 1)
MI300, RADEON = Target("hip", "gfx942", 64), Target("hip", "gfx1100", 32)
PER_KERNEL = 16

COMPILE_WITH_HIPRTC = """
    import sys
    from pathlib import Path
    from rocarray._core.drivers import registry
    from rocarray._core.drivers.target import Target

    path, target = Path(sys.argv[1]), Target("hip", sys.argv[2], int(sys.argv[3]))
    path.with_suffix(".o").write_bytes(registry.new_compiler("hip").compile(path.read_text(), target))
"""


def use(definition, name, slot):
    """A statement that feeds a definition from memory and stores its results, so that none of it is dropped."""
    inputs = ", ".join(f"*({memory_type(char)}*)(at + {slot + 16 * j})" for j, char in enumerate(definition.inputs))
    outputs = [f"*({C_TYPES[char]}*)(at + {slot + 48 + 16 * j})" for j, char in enumerate(definition.outputs)]
    if not isinstance(definition, Fold):
        return f"{name}({inputs}, {', '.join(outputs)});"
    state = f"{name}::merge({name}::lift({inputs}), *({name}::State*)(at + {slot + 64}))"
    return f"{outputs[0]} = {name}::finish({name}::merge({state}, {name}::start()), *(f64*)at);"


def program(target, definitions):
    lines = [f'#include "{header}"' for header in scalar.headers(definitions, "")]
    for k, definition in enumerate(definitions):
        define = scalar.fold_struct if isinstance(definition, Fold) else scalar.loop_function
        lines.append(define(definition, f"piece{k}"))
    opening, thread = ('extern "C" void', "0") if target == HOST else ("RA_KERNEL(256)", "thread_index()")
    for start in range(0, len(definitions), PER_KERNEL):
        batch = enumerate(definitions[start : start + PER_KERNEL])
        lines.append(f"{opening} kernel{start}(char* data) {{ char* at = data + {thread} * {PER_KERNEL * 96};")
        lines += [*(use(definition, f"piece{start + k}", 96 * k) for k, definition in batch), "}"]
    return assemble(target, "\n".join(lines))


def with_hiprtc(version, target, source, folder):
    path = folder / "kernels.cpp"
    path.write_text(source)
    rocm_packages.require(version).run_script(COMPILE_WITH_HIPRTC, path, target.architecture, target.wave_size)
    return path.with_suffix(".o").read_bytes()


def assert_has_every_kernel(code, definitions):
    assert code.startswith(b"\x7fELF")
    assert all(f"kernel{start}\0".encode() in code for start in range(0, len(definitions), PER_KERNEL))


def program_named(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


@pytest.mark.parametrize(
    ("version", "architecture"), tiers([(v, a) for v in ("7", "6.3") for a in ("gfx942", "gfx1100")])
)
def test_hiprtc_compiles_everything(version, architecture, tmp_path):
    target = TARGETS[architecture]
    assert_has_every_kernel(with_hiprtc(version, target, program(target, EVERYTHING), tmp_path), EVERYTHING)


@pytest.mark.exhaustive
def test_rocm_5_compiles_a_sample_beside_its_own_headers(tmp_path):
    target, sample = Target("hip", "gfx90a", 64), [*{(d.name, d.outputs == "D"): d for d in EVERYTHING}.values()]
    sample += [loop for loop in CASTS if "e" in loop.inputs + loop.outputs]
    assert_has_every_kernel(with_hiprtc("5.7", target, program(target, sample), tmp_path), sample)


@pytest.mark.exhaustive
def test_nvrtc_compiles_everything():
    assert_has_every_kernel(nvrtc.build(program(nvrtc.TARGET, EVERYTHING)), EVERYTHING)


@pytest.mark.parametrize("version", ["6.3", "7"])
def test_a_product_is_rounded_before_it_is_narrowed_on_amd(version, tmp_path):
    """v_fma_mixlo_f16 would round once. The second kernel shows that the compiler does use it when it may."""
    kernel = "RA_KERNEL(64) kernel(f32* a, f16* out) {{ const f32 x = a[thread_index()] * a[64]; *out = {}; }}"

    def uses_fma_mix(narrowed):
        code = with_hiprtc(version, MI300, assemble(MI300, kernel.format(narrowed)), tmp_path)
        return any(code[i + 2 : i + 4] == b"\xa1\xd3" for i in range(0, len(code), 4))  # its opcode on gfx9

    assert not uses_fma_mix("cast<f16>(x)")
    assert uses_fma_mix("bit_cast<f16>(_Float16(x))")


@pytest.mark.exhaustive
@pytest.mark.parametrize("compiler", ["clang++", "aarch64-linux-gnu-g++"])
def test_other_host_compilers_accept_everything(compiler):
    command = [program_named(compiler), "-std=c++17", "-c", "-o", os.devnull, "-x", "c++", "-"]
    dispatch = Path(rocarray.__file__).with_name("_core") / "block_math" / "dispatch.h"
    for source in (program(HOST, EVERYTHING), f'#include "{dispatch}"'):
        result = subprocess.run(command, input=source, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr


def test_each_definition_compiles_with_only_the_headers_that_it_asks_for():
    groups = {}
    for definition in EVERYTHING:
        groups.setdefault(tuple(scalar.headers([definition], definition.outputs)), []).append(definition)
    for definitions in groups.values():
        command = [program_named("g++"), "-std=c++17", "-fsyntax-only", "-x", "c++", "-"]
        result = subprocess.run(command, input=program(HOST, definitions), capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
