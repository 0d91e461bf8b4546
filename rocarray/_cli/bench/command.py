"""`rocarray bench`: the table goes to standard output. The exit status is 1 if rocarray fails or differs from NumPy."""

import argparse
import importlib.util
import json
import statistics
import sys
from typing import Any

import numpy

import rocarray
from rocarray._cli import children
from rocarray._cli.bench.cases import CASES
from rocarray._cli.bench.timing import time_cases
from rocarray._cli.devices import find_device
from rocarray._cli.text import printable, seconds
from rocarray._core.drivers.host_machine import processor_name
from rocarray.rocm._profile import format_seconds
from rocarray.rocm._tables import format_table

Results = dict[str, dict[str, dict[str, Any]]]  # by library, then by case


def _case(name: str) -> str:
    if name not in CASES:
        raise argparse.ArgumentTypeError(f"there is no case {name!r}: the cases are {', '.join(CASES)}")
    return name


def _side(text: str) -> int:
    if not (text.isdecimal() and int(text) >= 16):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 16 or more")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "cases", nargs="*", type=_case, metavar="CASE", help=f"some of {', '.join(CASES)} (default: all)"
    )
    parser.add_argument("--device", default="", help="such as rocm:1 (default: the default device)")
    parser.add_argument("--side", type=_side, help="of the square arrays (default: 4096 on a GPU, 2048 on the CPU)")
    parser.add_argument("--json", action="store_true", help="print it as JSON")
    parser.add_argument("--timeout", type=seconds, default=300, metavar="SECONDS", help="for each case (default: 300)")


def _measure(library: str, device: str, side: int, cases: list[str], patience: float) -> dict[str, dict[str, Any]]:
    results = {}
    print(f"{library} ", end="", file=sys.stderr, flush=True)
    try:
        for facts in children.reports(time_cases, library, device, str(side), *cases, patience=patience):
            results[facts.pop("case")] = facts
            print(".", end="", file=sys.stderr, flush=True)
    except children.ChildError as error:
        results |= {case: {"problem": str(error)} for case in cases if case not in results}
    print(file=sys.stderr)
    return results


def _compare_values(results: Results) -> None:
    prints = {
        library: {case: each.pop("fingerprint", None) for case, each in cases.items()}
        for library, cases in results.items()
    }
    for library, cases in prints.items():
        for case, found in cases.items():
            if found and (right := prints["numpy"][case]) and not numpy.allclose(found, right, rtol=1e-3, atol=0):
                results[library][case] = {"problem": "its result differs from NumPy's"}


def _table(results: Results) -> str:
    others = [library for library in results if library != "rocarray"]
    gains: dict[str, list[float]] = {library: [] for library in others}
    rows = []
    for case, ours in results["rocarray"].items():
        row = [
            case,
            *(format_seconds(time) if (time := each[case].get("seconds")) else "failed" for each in results.values()),
        ]
        for library in others:
            measured = "seconds" in ours and "seconds" in results[library][case]
            gains[library] += [results[library][case]["seconds"] / ours["seconds"]] if measured else []
            row.append(f"{gains[library][-1]:.2f}" if measured else "")
        rows.append(row)
    means = [f"{statistics.geometric_mean(each):.2f}" if each else "" for each in gains.values()]
    rows.append(["geometric mean", *[""] * len(results), *means])
    return format_table(["case", *results, *(f"speed-up over {library}" for library in others)], rows)


def run(arguments: argparse.Namespace) -> int:
    if (found := find_device(arguments.device, arguments.timeout)) is None:
        return 2
    device, hardware = found
    side = arguments.side or (2048 if device == "cpu" else 4096)
    libraries = ["rocarray", "numpy", *["cupy"] * bool(device != "cpu" and importlib.util.find_spec("cupy"))]
    cases = list(dict.fromkeys(arguments.cases or CASES))
    results = {library: _measure(library, device, side, cases, arguments.timeout) for library in libraries}
    _compare_values(results)
    if arguments.json:
        about = {"rocarray": rocarray.__version__, "device": device, "hardware": hardware, "host": processor_name()}
        print(json.dumps({**about, "side": side, "results": results}, indent=2))
    else:
        print(printable(f"{device} is {hardware}, and NumPy runs on {processor_name()}. Arrays are {side} by {side}."))
        print(_table(results))
        problems: dict[str, list[str]] = {}
        for library, each in results.items():
            for case, facts in each.items():
                if "problem" in facts:
                    problems.setdefault(f"under {library}: {facts['problem']}", []).append(case)
        for problem, affected in problems.items():
            print(*map(printable, f"{', '.join(affected)} {problem}".splitlines()), sep="\n    ")
    return int(any("problem" in facts for facts in results["rocarray"].values()))
