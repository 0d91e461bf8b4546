"""Time the import, and first calls and first runs on an empty kernel cache, each in a fresh process.

python benchmarks/startup.py                   # on a GPU
python benchmarks/startup.py --scale 0.0625    # on a CPU
"""

import argparse
import compileall
import math
import statistics
import subprocess
import sys
import time

import numpy as np
import workloads
from harness import empty_cache, finisher, hardware, in_fresh_process
from workloads.common import Run

import rocarray

IMPORT = "import time, numpy; start = time.perf_counter(); import rocarray; print(time.perf_counter() - start)"
SHAPE = (256, 256)
FIRST_CALLS = (
    "a + b",
    "a * 2.0",
    "xp.exp(a)",
    "xp.where(a > b, a, b)",
    "a.T + b",
    "a.astype('float16')",
    "a.sum()",
    "a.max(axis=0)",
    "a.argmax(axis=1)",
    "a.std(axis=1)",
    "a.cumsum()",
    "a.cumsum(axis=0)",
    "xp.sort(a)",
    "xp.argsort(a, None)",
    "a[0][i]",
    "a[a > 0.5]",
    "xp.bincount(i)",
    "xp.put(a, i, 2)",
    "xp.median(a, axis=1)",
    "xp.histogram(a)",
    "xp.unique(i)",
)


def import_seconds() -> float:
    compileall.compile_dir(rocarray.__path__[0], quiet=1)  # as pip does
    return statistics.median(float(subprocess.check_output([sys.executable, "-c", IMPORT])) for _ in range(7))


def seconds_of_one_run(run: Run) -> float:
    finish = finisher(rocarray)
    finish([])
    start = time.perf_counter()
    finish([run()])
    return time.perf_counter() - start


def first_call(expression: str) -> float:
    """Its time once the device is up and holds the operands, and the compiler is loaded."""
    random = np.random.default_rng(0)
    operands = {"a": random.random(SHAPE, "float32"), "b": random.random(SHAPE, "float32")}
    operands["i"] = random.integers(0, SHAPE[1], math.prod(SHAPE))
    names = {"xp": rocarray, **{name: rocarray.asarray(values) for name, values in operands.items()}}
    (~rocarray.asarray(np.int16(0))).get()  # a kernel that none of the calls needs
    return seconds_of_one_run(eval(f"lambda: {expression}", names))


def first_run(group: str, name: str, scale: float) -> float:
    return seconds_of_one_run(workloads.GROUPS[group][name](rocarray, scale))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--groups", nargs="*", choices=list(workloads.GROUPS), default=["programs"], help="first runs")
    args = parser.parse_args()
    print(f"rocarray {rocarray.__version__} on {hardware(rocarray)}\n")
    print(f"{'import, beyond NumPy':32}{import_seconds():8.3f} s\n\nfirst calls, each in its own process")
    for expression in FIRST_CALLS:
        with empty_cache():
            print(f"{expression:32}{in_fresh_process(first_call, expression):8.3f} s", flush=True)
    for group in args.groups:
        print(f"\nfirst runs of {group}, each in its own process")
        for name in workloads.GROUPS[group]:
            with empty_cache():
                print(f"{name:32}{in_fresh_process(first_run, group, name, args.scale):8.3f} s", flush=True)


if __name__ == "__main__":
    main()
