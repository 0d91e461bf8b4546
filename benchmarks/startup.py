"""Time the import, and first calls and first runs on an empty kernel cache, each in a fresh process.

python benchmarks/startup.py                   # on a GPU
python benchmarks/startup.py --scale 0.0625    # on a CPU
"""

import argparse
import compileall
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


def first_calls(expressions: tuple[str, ...]) -> list[float]:
    """The time of each, once the device is up and holds the operands. The first also loads the compiler."""
    names = {"xp": rocarray, **{name: rocarray.asarray(np.ones((256, 256), "float32")) for name in "ab"}}
    return [seconds_of_one_run(eval(f"lambda: {expression}", names)) for expression in expressions]


def first_run(group: str, name: str, scale: float) -> float:
    return seconds_of_one_run(workloads.GROUPS[group][name](rocarray, scale))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--groups", nargs="*", choices=list(workloads.GROUPS), default=["programs"], help="first runs")
    args = parser.parse_args()
    print(f"rocarray {rocarray.__version__} on {hardware(rocarray)}\n")
    print(f"{'import, beyond NumPy':32}{import_seconds():8.3f} s\n\nfirst calls, in this order in one process")
    with empty_cache():
        for expression, seconds in zip(FIRST_CALLS, in_fresh_process(first_calls, FIRST_CALLS), strict=True):
            print(f"{expression:32}{seconds:8.3f} s")
    for group in args.groups:
        print(f"\nfirst runs of {group}, each in its own process")
        for name in workloads.GROUPS[group]:
            with empty_cache():
                print(f"{name:32}{in_fresh_process(first_run, group, name, args.scale):8.3f} s", flush=True)


if __name__ == "__main__":
    main()
