"""Time the workloads under several array modules in one run, and check that their results agree.

    python benchmarks/measure.py cupy rocarray                    # on a GPU
    python benchmarks/measure.py numpy rocarray --scale 0.0625    # on a CPU

The first module is the baseline, and `speed-up` is its time over the last module's. A timing ends only when every
returned array is in device memory: the clock stops after each result's address has been taken and the device has been
synchronized, so deferred work is always counted.
"""

import argparse
import importlib
import json
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import TypedDict

import numpy as np
import workloads
from harness import Finish, as_tuple, finisher, hardware
from workloads.common import Build, Result, Run

CALLS_PER_SAMPLE = 1000


class Row(TypedDict):
    """One workload's seconds under each module (None where it failed), and what went wrong."""

    seconds: list[float | None]
    first: list[float | None]
    faults: list[str]


def to_host(xp: ModuleType, result: Result) -> list[np.ndarray]:
    return [xp.asnumpy(a) if xp is not np and isinstance(a, xp.ndarray) else np.array(a) for a in as_tuple(result)]


def median_seconds(run: Run, finish: Finish, batch: int, budget: float) -> float:
    samples: list[float] = []
    deadline = time.perf_counter() + budget
    while len(samples) < 5 or (time.perf_counter() < deadline and len(samples) < 200):
        start = time.perf_counter()
        results = [run() for _ in range(batch)]
        finish(results)
        samples.append((time.perf_counter() - start) / batch)
        del results
    return statistics.median(samples)


def agree(name: str, results: list[np.ndarray], reference: list[np.ndarray]) -> bool:
    """Compare element by element. A sum's error is judged against the size of its neighbours too."""
    for got, want in zip(results, reference, strict=True):
        if (got.shape, got.dtype) != (want.shape, want.dtype):
            return False
        if want.dtype.kind in "biu" or name in workloads.EXACT:
            close = got == want
        elif name in workloads.NEARLY_EXACT:
            close = abs(got - want) <= 8 * np.finfo(want.dtype).eps * abs(want)
        else:
            size = abs(want)
            close = abs(got - want) <= {32: 1e-4, 64: 1e-9}[np.finfo(want.dtype).bits] * (size + size.mean())
        if not close.all():
            return False
    return True


def change_inputs() -> None:
    """Give the warm path new values, so that a remembered or unwritten result shows."""
    for array in workloads.INPUTS:
        if array.dtype.kind == "f":
            array *= 0.75
        else:
            array //= 2


def time_module(
    name: str, build: Build, xp: ModuleType, batch: int, args: argparse.Namespace
) -> tuple[float, float, list[np.ndarray]]:
    """Return the steady time, the first run's time, and the results of a cold and a warm run."""
    workloads.INPUTS.clear()
    run, finish = build(xp, args.scale), finisher(xp, export=name not in workloads.RETURNS_AN_INPUT)
    finish([])
    start = time.perf_counter()
    result = run()
    finish([result])
    first = time.perf_counter() - start
    cold = to_host(xp, result)
    median_seconds(run, finish, batch, args.budget)  # a warm-up: compiling stays out of the steady figure
    steady = median_seconds(run, finish, batch, args.budget)
    change_inputs()
    finish([])
    return steady, first, cold + to_host(xp, run())


def lacks_routine(build: Build, xp: ModuleType) -> bool:
    """Whether a run at a tiny size stops at a function or method that the module does not have."""
    try:
        build(xp, 1 / 4096)()
    except AttributeError as error:
        return error.obj is xp or isinstance(error.obj, xp.ndarray)
    except Exception as error:  # any other is reported when the row is measured
        return isinstance(error, NotImplementedError)
    return False


def measure(name: str, build: Build, modules: list[ModuleType], batch: int, args: argparse.Namespace) -> Row:
    row, reference = Row(seconds=[], first=[], faults=[]), None
    for xp in modules:
        try:
            steady, first, results = time_module(name, build, xp, batch, args)
            if reference is None:
                reference = results
            elif not agree(name, results, reference):
                row["faults"].append(f"{xp.__name__}: WRONG RESULT")
        except Exception as error:
            steady = first = None
            row["faults"].append(f"{xp.__name__}: {type(error).__name__}: {error}"[:120])
        row["seconds"].append(steady)
        row["first"].append(first)
    return row


def speed_up(row: Row) -> float:
    return row["seconds"][0] / row["seconds"][-1]


def format_row(group: str, name: str, row: Row, scale: float) -> str:
    line = f"{name:24}" + "".join(f"{s * 1e6:14.2f}" if s else f"{'-':>14}" for s in row["seconds"])
    if row["faults"]:
        return line + "  " + "; ".join(row["faults"])
    line += f"{speed_up(row):10.2f}{row['first'][-1]:9.2f} s"
    if group == "kernels":
        line += f"{workloads.BYTES_MOVED[name] * workloads.count(scale) / row['seconds'][-1] / 1e9:9.0f} GB/s"
    return line


def parse_arguments() -> argparse.Namespace:
    def among(known: list[str]) -> Callable[[str], list[str]]:
        def names(text: str) -> list[str]:
            if unknown := [name for name in text.split(",") if name not in known]:
                raise argparse.ArgumentTypeError(f"there is no {', '.join(unknown)}; there are {', '.join(known)}")
            return text.split(",")

        return names

    groups, rows = list(workloads.GROUPS), [name for group in workloads.GROUPS.values() for name in group]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("modules", nargs="+")
    parser.add_argument("--groups", type=among(groups), default=groups, help="groups, with commas between")
    parser.add_argument("--only", type=among(rows), default=rows, help="workloads, with commas between")
    parser.add_argument("--without", type=among(rows), default=[], help="workloads to leave out")
    parser.add_argument("--skip-missing", action="store_true", help="leave out, and list, rows that lack a routine")
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--budget", type=float, default=0.1, help="seconds of samples for each timing")
    parser.add_argument("--json", type=Path, help="also write the rows to this file")
    return parser.parse_args()


def main() -> int:
    args = parse_arguments()
    modules = [importlib.import_module(name) for name in args.modules]
    machines = [hardware(xp) for xp in modules]
    for xp, machine in zip(modules, machines, strict=True):
        print(f"{xp.__name__} {xp.__version__} on {machine}")
    rows, means, skipped = {}, {}, []
    for group in args.groups:
        names = [name for name in workloads.GROUPS[group] if name in args.only and name not in args.without]
        if names:
            print(f"\n{group:24}" + "".join(f"{name + ' us':>14}" for name in args.modules) + "  speed-up  first run")
        ratios = []
        for name in names:
            build, batch = workloads.GROUPS[group][name], CALLS_PER_SAMPLE if group == "calls" else 1
            if args.skip_missing and lacks_routine(build, modules[-1]):
                skipped.append(f"{group}/{name}")
                continue
            row = rows[f"{group}/{name}"] = measure(name, build, modules, batch, args)
            print(format_row(group, name, row, args.scale), flush=True)
            if not row["faults"]:
                ratios.append(speed_up(row))
        if ratios:
            means[group] = statistics.geometric_mean(ratios)
            print(f"geometric mean {means[group]:.2f}, median {statistics.median(ratios):.2f}, worst {min(ratios):.2f}")
    failed = sum(bool(row["faults"]) for row in rows.values())
    if args.json:
        versions = [xp.__version__ for xp in modules]
        setting = {"modules": args.modules, "versions": versions, "hardware": machines, "scale": args.scale}
        report = {**setting, "rows": rows, "means": means, "failed": failed, "skipped": skipped}
        args.json.write_text(json.dumps(report, indent=1) + "\n")
    if skipped:
        print(f"\nskipped for a missing routine: {', '.join(skipped)}")
    print(f"\n{failed} failed; " + ", ".join(f"{group} {mean:.2f}x" for group, mean in means.items()))
    return 1 if failed else 0


if __name__ == "__main__":
    raise SystemExit(main())
