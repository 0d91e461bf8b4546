"""`rocarray selftest`: a line for each check as it ends, then the counts. The exit status is 1 if any has failed."""

import argparse
import collections
import json
import sys
import time

import rocarray
from rocarray._cli.devices import find_device
from rocarray._cli.selftest.running import PARTS, checks_of, run_parts
from rocarray._cli.text import printable, seconds


def _part(name: str) -> str:
    if name not in PARTS:
        raise argparse.ArgumentTypeError(f"there is no part {name!r}: the parts are {', '.join(PARTS)}")
    return name


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "parts", nargs="*", type=_part, metavar="PART", help=f"some of {', '.join(PARTS)} (default: all)"
    )
    parser.add_argument("--device", default="", help="such as rocm:1 (default: the default device)")
    parser.add_argument("--json", action="store_true", help="print the outcomes as JSON, and the progress as errors")
    parser.add_argument("--timeout", type=seconds, default=300, metavar="SECONDS", help="for each check (default: 300)")


def run(arguments: argparse.Namespace) -> int:
    progress = sys.stderr if arguments.json else sys.stdout
    if (found := find_device(arguments.device, arguments.timeout)) is None:
        return 2
    device, hardware = found
    print(f"rocarray {rocarray.__version__} on {device}: {printable(hardware)}", file=progress, flush=True)
    parts = list(dict.fromkeys(arguments.parts or PARTS))
    total, start, outcomes = sum(len(checks_of(part)) for part in parts), time.monotonic(), []
    for outcome in run_parts(parts, device, arguments.timeout):
        outcomes.append(outcome)
        line = f"{len(outcomes):2}/{total}  {outcome.state:7}  {outcome.part}: {outcome.check}"
        print(*map(printable, [line, *outcome.detail.splitlines()]), sep="\n       ", file=progress, flush=True)
    outcomes.sort(key=lambda outcome: parts.index(outcome.part))
    counts = collections.Counter(outcome.state for outcome in outcomes)
    summary = ", ".join(f"{count} {state}" for state, count in counts.items())
    print(f"{summary}, in {time.monotonic() - start:.0f} s", file=progress)
    if arguments.json:
        checks = [outcome._asdict() for outcome in outcomes]
        print(
            json.dumps(
                {"rocarray": rocarray.__version__, "device": device, "hardware": hardware, "checks": checks}, indent=2
            )
        )
    return 1 if counts["failed"] else 0
