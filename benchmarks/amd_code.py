"""Print what ROCm 7's compiler makes of the workloads' hottest kernels, for gfx942 and gfx1100. It needs no GPU.

.ci/rocm-packages                # once: it unpacks ROCm into .rocm/
python benchmarks/amd_code.py
"""

import re
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from core.window.gpu_kernels import compile_for_amd
from core.window.test_amd_code import collected
from support.code_objects import KernelCode
from support.gpu_code import TARGETS, amd_kernels, with_real_rocm

from rocarray._core.codegen.description import Description, Lift
from rocarray._core.primitives import gather_regions, merge_sort, radix_sort, scan


class Unit(NamedTuple):
    """The four SIMDs that share one local memory: a compute unit, or on RDNA a pair of them."""

    shared_bytes: int
    registers: int  # of one SIMD, for each lane
    granule: int  # a wave gets a multiple of this many
    waves: int  # the most on one SIMD


UNITS = {"gfx942": Unit(65536, 512, 8, 8), "gfx1100": Unit(131072, 1536, 24, 16)}
RECORDED = (
    *("conjugate_gradient", "lorenz_ensemble", "heat_2d", "wave_3d", "gray_scott", "k_means", "black_scholes"),
    *("softmax_layer_norm", "sum_axis1", "add_transposed"),
)
COLUMNS = ("vector registers", "waves on a SIMD", "LDS, KiB", "scratch", "scalar spills", "widest load", "in flight")


def weight(description: Description) -> tuple[bool, int]:
    return any(isinstance(step, Lift) for step in description.steps), len(description.steps)


def of_recorded_work(architecture: str) -> dict[tuple[str, str], KernelCode]:
    """By workload and kernel: the largest reduction, or else the largest kernel."""
    descriptions = collected("of_workloads", *RECORDED)
    largest = {name: [max(listed, key=weight)] for name, listed in descriptions.items()}
    compiled = with_real_rocm("7", compile_for_amd, largest, architecture)
    return {(name, entry): code for name, (module,) in compiled.items() for entry, code in module.items()}


def of_primitives(architecture: str) -> dict[tuple[str, str], KernelCode]:
    target, single = TARGETS[architecture], np.dtype("float32")

    def long_rows(index_size: int) -> str:
        tiling = radix_sort.long_tiling(single.itemsize, index_size, target.wave_size)
        return radix_sort.radix_source("radix_long.h", single, tiling, index_size)

    short_rows = radix_sort.radix_source("radix_short.h", single, radix_sort.SHORT_TILINGS[-1], 0)
    primitives = {
        ("argsort_flat", "move_keys"): long_rows(4),
        ("sort_flat", "move_keys"): long_rows(0),
        ("sort_rows", "sort_short_rows"): short_rows,
        ("argsort of float64 rows", "merge_tiles"): merge_sort.merge_source("d", "I"),
        ("take", "group_indices"): gather_regions.regions_source(4, 4),
        ("take", "fetch_regions"): gather_regions.regions_source(4, 4),
        ("cumsum_flat", "scan_elements"): scan.source("scan_blocks.h", "add", "d", "d"),
    }
    modules = amd_kernels("7", architecture, primitives.values())
    return {key: module[key[1]] for key, module in zip(primitives, modules, strict=True)}


def waves_on_a_simd(code: KernelCode, architecture: str) -> float:
    """How many fit in the registers and the local memory, in whole blocks."""
    unit, in_block = UNITS[architecture], code.threads // TARGETS[architecture].wave_size
    by_registers = unit.registers // unit.granule // -(-code.vector_registers // unit.granule)
    blocks = min(4 * min(by_registers, unit.waves) // in_block, unit.shared_bytes // max(code.shared_bytes, 1))
    return blocks * in_block / 4


def widest_load(code: KernelCode) -> int:
    """In bytes, of those that have at least four."""
    loads = (re.fullmatch(r"global_load_(?:dword(?:x(\d))?|b(\d+))", name) for name in code.mnemonics)
    return max(int(load[2]) // 8 if load[2] else 4 * int(load[1] or 1) for load in loads if load)


def figures(code: KernelCode, architecture: str) -> tuple[float, ...]:
    room = waves_on_a_simd(code, architecture), round(code.shared_bytes / 1024)
    spills = code.scratch_bytes, code.spilled_scalars
    return code.vector_registers, *room, *spills, widest_load(code), code.in_flight("load")


def main() -> None:
    rows: dict[tuple[str, str], list[tuple[float, ...]]] = {}
    for architecture in UNITS:
        for key, code in (of_recorded_work(architecture) | of_primitives(architecture)).items():
            rows.setdefault(key, []).append(figures(code, architecture))
    print(f"| workload | kernel | {' | '.join(COLUMNS)} |\n| --- | --- |{' ---: |' * len(COLUMNS)}")
    for (workload, name), both in rows.items():
        cells = (" / ".join(f"{value:g}" for value in dict.fromkeys(pair)) for pair in zip(*both, strict=True))
        print(f"| {f'`{workload}`' if workload.isidentifier() else workload} | `{name}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
