"""`rocarray doctor`: the report goes to standard output, and the exit status says whether it has problems."""

import argparse
import dataclasses
import json
from collections.abc import Iterator

from rocarray._cli.doctor.examination import Report, examine
from rocarray._cli.text import printable, seconds
from rocarray._core.runtime.memory import describe_size


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print it as JSON, for a bug report")
    parser.add_argument("--timeout", type=seconds, default=120, metavar="SECONDS", help="for each probe (default: 120)")


def run(arguments: argparse.Namespace) -> int:
    report = examine(arguments.timeout)
    if arguments.json:
        print(json.dumps(dataclasses.asdict(report), indent=2))
    else:
        print(*map(printable, _lines(report)), sep="\n")
    return 1 if report.problems else 0


def _paragraph(text: str) -> str:
    return "- " + text.replace("\n", "\n    ")


def _lines(report: Report) -> Iterator[str]:
    yield ", ".join(f"{name} {version}" for name, version in report.versions.items())
    sections = {
        "Devices": [
            f"{name:8}{about['name']}, {about['gcn_arch']}, {describe_size(about['total_memory'])}"
            + " (the default)" * (name == report.default_device)
            for name, about in report.devices.items()
        ],
        "Libraries": [
            f"{each.name:17}{each.state:15}{each.version or '':13}{each.path or ''}" for each in report.libraries
        ],
        "Settings": [f"{name}={value}" for name, value in report.variables.items()]
        + [f"the file {report.settings_file}"] * (report.settings_file is not None),
        "Notes": list(map(_paragraph, report.notes)),
        "Problems": list(map(_paragraph, report.problems)) or ["none"],
    }
    for title, entries in sections.items():
        if entries:
            yield from ("", title)
            yield from (line.rstrip() for entry in entries for line in f"  {entry}".split("\n"))
