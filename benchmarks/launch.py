"""Time the call of a RawKernel, in rocarray and in CuPy if that is installed.

python benchmarks/launch.py
"""

import argparse
import importlib
import importlib.util
import statistics
import time
from collections.abc import Callable
from types import ModuleType

import numpy as np
from harness import finisher, hardware

SOURCE = """
struct Step { float size; int count; };

extern "C" __global__ void nothing() {}

extern "C" __global__ void axpy(const float* x, float* y, float a, int n) {
    if (threadIdx.x < n) y[threadIdx.x] += a * x[threadIdx.x];
}

extern "C" __global__ void stepped(const float* x, float* y, Step step) {
    if (threadIdx.x < step.count) y[threadIdx.x] += step.size * x[threadIdx.x];
}

extern "C" __global__ void wide(float* y, float* a, float* b, float* c, float* d, float* e, float* f, float* g,
                                int h, int i, int j, int n) {
    int t = threadIdx.x;
    if (t < n) y[t] += (a[t] + b[t] + c[t] + d[t] + e[t] + f[t] + g[t]) / (h + i + j);
}
"""
THREADS = 32


def rows(xp: ModuleType, x: object, y: object) -> dict[str, tuple[Callable[..., None], tuple[object, ...]]]:
    """Each kernel with arguments. All but the first add x to y."""
    kernel = xp.RawModule(code=SOURCE).get_function
    step = np.array([(1, THREADS)], [("size", "f4"), ("count", "i4")])
    return {
        "no arguments": (kernel("nothing"), ()),
        "2 arrays, 2 scalars": (kernel("axpy"), (x, y, np.float32(1), np.int32(THREADS))),
        "2 arrays, a struct": (kernel("stepped"), (x, y, step)),
        "8 arrays, 4 ints": (kernel("wide"), (y, *[x] * 7, 1, 2, 4, THREADS)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--launches", type=int, default=1000, help="in each timed batch")
    parser.add_argument("--batches", type=int, default=31)
    options = parser.parse_args()
    modules = [importlib.import_module(name) for name in ("rocarray", "cupy") if importlib.util.find_spec(name)]
    totals = {xp: xp.zeros(THREADS, "f4") for xp in modules}
    cases = {xp: rows(xp, xp.ones(THREADS, "f4"), totals[xp]) for xp in modules}

    for xp in modules:
        print(f"{xp.__name__} {xp.__version__} on {hardware(xp)}")
    print(f"\nMicroseconds a launch: medians of {options.batches} batches of {options.launches}, each waited for.\n")
    print(" " * 22 + "".join(f"{xp.__name__:>10}" for xp in modules))
    for row in cases[modules[0]]:
        seconds: dict[ModuleType, list[float]] = {xp: [] for xp in modules}
        for _ in range(1 + options.batches):
            for xp in modules:  # in turns, so that a change of clock speed meets both
                (kernel, args), finish = cases[xp][row], finisher(xp, export=False)
                start = time.perf_counter()
                for _ in range(options.launches):
                    kernel((1,), (THREADS,), args)
                finish(())
                seconds[xp].append((time.perf_counter() - start) / options.launches)
        print(f"{row:22}" + "".join(f"{1e6 * statistics.median(seconds[xp][1:]):10.2f}" for xp in modules))

    for xp in modules:
        expected = (len(cases[xp]) - 1) * (1 + options.batches) * options.launches
        if totals[xp].tolist() != [expected] * THREADS:
            raise SystemExit(f"{xp.__name__}: WRONG RESULT")


if __name__ == "__main__":
    main()
