"""Measure what fusion costs: memory, compiles, and time on the host. Each figure comes from a fresh process.

python benchmarks/fusion.py                    # on a GPU
python benchmarks/fusion.py --scale 0.0625     # on a CPU
"""

import argparse
import os
import random
import resource
import statistics
import time
import timeit

import workloads
from harness import empty_cache, finisher, hardware, in_fresh_process
from workloads.common import Array, uniform

import rocarray as xp
from rocarray import rocm

MIB = 1 << 20
RECORDED = ("a + b", "a * 2.0", "xp.exp(a)", "xp.add(a, b, out=c)", "a.sum()", "a[1:-1, ::2]", "c[1:-1] = inner")


def peak_bytes(group: str, name: str, scale: float, fusion: bool) -> list[int]:
    """The peak in a program's first run, and in later ones, which may be fused further."""
    rocm.set_fusion_enabled(fusion)
    run, finish = workloads.GROUPS[group][name](xp, scale), finisher(xp)
    peaks = []
    for runs in (1, 5):
        finish([])
        rocm.reset_peak_memory_stats()
        for _ in range(runs):
            finish([run()])
        peaks.append(rocm.memory_stats()["peak_allocated_bytes"])
    return peaks


def report_memory(args: argparse.Namespace) -> None:
    print(f"{'peak MiB, with the inputs':28}{'off':>10}{'on, first':>12}{'on, later':>12}")
    for group in ("programs", "applications"):
        for name in workloads.GROUPS[group]:
            off, on = (in_fresh_process(peak_bytes, group, name, args.scale, fusion) for fusion in (False, True))
            verdict = "  HIGHER" if max(on) > max(off) else ""
            print(f"{name:28}{max(off) / MIB:10.2f}{on[0] / MIB:12.2f}{on[1] / MIB:12.2f}{verdict}", flush=True)


def kernels_by_round(scale: float, rounds: int) -> dict[int, int]:
    source = uniform(xp, workloads.count(scale) // 4)
    choose, finish, counts = random.Random(0), finisher(xp), {}
    for done in range(1, rounds + 1):
        x = source[: choose.randrange(len(source) // 2, len(source))]
        y = xp.exp(-choose.random() * x * x) * (x - choose.random()) + done
        finish([y, (y * y).sum()])
        if done & (done - 1) == 0:
            counts[done] = len(os.listdir(os.environ["ROCARRAY_CACHE_DIR"]))
    return counts


def report_compiles(args: argparse.Namespace) -> None:
    with empty_cache():
        counts = in_fresh_process(kernels_by_round, args.scale, 1024)
    print("a loop with changing scalars and sizes")
    print("rounds          " + "".join(f"{done:6}" for done in counts))
    print("kernels compiled" + "".join(f"{count:6}" for count in counts.values()))


def never_repeating_seconds(elements: int, expressions: int, fusion: bool, seed: int) -> float:
    rocm.set_fusion_enabled(fusion)
    inputs = [uniform(xp, elements, seed=index) for index in range(3)]
    choose, finish = random.Random(seed), finisher(xp)

    def expression(depth: int) -> Array:
        if depth == 0:
            return choose.choice(inputs)
        if choose.random() < 0.3:
            return choose.choice([xp.sin, xp.tanh, xp.abs, xp.negative])(expression(depth - 1))
        combine = choose.choice([xp.add, xp.subtract, xp.multiply, xp.maximum, xp.minimum])
        return combine(expression(depth - 1), expression(choose.randrange(depth)))

    finish([])
    start = time.perf_counter()
    for _ in range(expressions):
        finish([expression(5)])
    return time.perf_counter() - start


def report_never_repeating(args: argparse.Namespace) -> None:
    print(f"{'300 random expressions':44}{'off, s':>10}{'on, s':>10}{'on / off':>10}")
    for elements in (1024, workloads.count(args.scale) // 16, workloads.count(args.scale)):
        seconds = []
        for fusion in (False, True):
            with empty_cache():  # the second program finds the unfused kernels there, but none of its expressions
                seconds.append([in_fresh_process(never_repeating_seconds, elements, 300, fusion, s) for s in (0, 1)])
        for cache, off, on in zip(("empty", "used"), *seconds, strict=True):
            print(f"{f'{elements} elements, {cache} cache':44}{off:10.3f}{on:10.3f}{on / off:10.2f}", flush=True)


def peaks_while_unread(operations: int) -> tuple[int, int]:
    """The peaks of device and of process memory. They are read only at the end, because reading them flushes."""
    x = uniform(xp, 4096)
    for step in range(operations // 4):
        x = x * 0.5 + step
        _ = xp.sqrt(x) - x
    return rocm.memory_stats()["peak_allocated_bytes"], resource.getrusage(resource.RUSAGE_SELF).ru_maxrss << 10


def report_unread(args: argparse.Namespace) -> None:
    print(f"{'operations that nobody reads':32}{'device peak, MiB':>18}{'process peak, MiB':>20}")
    for operations in (10_000, 100_000, 1_000_000):
        device, process = in_fresh_process(peaks_while_unread, operations)
        print(f"{operations:<32,}{device / MIB:18.2f}{process / MIB:20.1f}", flush=True)


def microseconds_for_each(statement: str, calls: int) -> float:
    a, b, c = (uniform(xp, (16, 16), seed=seed) for seed in range(3))
    timer = timeit.Timer(statement, rocm.synchronize, globals={"xp": xp, "a": a, "b": b, "c": c, "inner": a[2:]})
    return statistics.median(timer.repeat(max(5, 30_000 // calls), calls)) / calls * 1e6


def report_calls(args: argparse.Namespace) -> None:
    print(f"{'us for each call, result dropped':36}{'recording 100':>15}{'20,000, with flushes':>22}")
    for statement in RECORDED:
        few, many = (in_fresh_process(microseconds_for_each, statement, calls) for calls in (100, 20_000))
        print(f"{statement:36}{few:15.2f}{many:22.2f}", flush=True)


REPORTS = {
    "memory": report_memory,
    "compiles": report_compiles,
    "never-repeating": report_never_repeating,
    "unread": report_unread,
    "calls": report_calls,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=list(REPORTS), default=list(REPORTS))
    parser.add_argument("--scale", type=float, default=1.0)
    args = parser.parse_args()
    print(f"rocarray {xp.__version__} on {hardware(xp)}")
    for name in args.only:
        print()
        REPORTS[name](args)


if __name__ == "__main__":
    main()
