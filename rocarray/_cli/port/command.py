"""`rocarray port`: the diff goes to standard output, and the report to standard error."""

import argparse
import os
import sys
from pathlib import Path

from rocarray._cli.port import diff, writing
from rocarray._cli.port.project import Project
from rocarray._cli.port.results import Change, Problem
from rocarray._cli.text import printable

CLEAN, PROBLEMS, FAILED = 0, 1, 2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="a project's folder, or one file")
    parser.add_argument("--write", action="store_true", help="change the files, in place of printing a diff")


def run(arguments: argparse.Namespace) -> int:
    try:
        os.stat(arguments.path)  # `realpath` would take an empty one, as from an unset variable, for this folder
        project = Project(Path(os.path.realpath(arguments.path)))
        changes, problems = project.examine()
        if arguments.write and changes:
            writing.apply(changes)
            problems = project.examine()[1]  # at the lines where they now are
    except OSError as error:
        name = diff.quoted(os.fspath(error.filename or arguments.path))
        _say(f"rocarray port: {name}: {error.strerror}. {' '.join(getattr(error, '__notes__', ['Nothing changed.']))}")
        return FAILED
    base = _base(project.folder)
    if not arguments.write:
        try:
            for change in changes:
                sys.stdout.buffer.write(diff.unified(str(change.path.relative_to(base)), change.old, change.new))
            sys.stdout.flush()
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python fails again as it exits
            _say(f"rocarray port: the diff could not be written: {error.strerror}")
            return FAILED
    _report(base, changes, problems, written=arguments.write)
    return PROBLEMS if any(problems.values()) else CLEAN


def _base(folder: Path) -> Path:
    """Where paths start from. Neither `patch` nor `git apply` takes one that is absolute or leads upward."""
    return Path.cwd() if folder.is_relative_to(Path.cwd()) else folder


def _report(base: Path, changes: list[Change], problems: dict[Path, list[Problem]], *, written: bool) -> None:
    for path, found in sorted(problems.items()):
        name = diff.quoted(str(path.relative_to(base)))
        for line, message in found:
            _say(f"{name}:{line}: {message}" if line else f"{name}: {message}")
    summary = f"{_count(sum(map(len, problems.values())), 'problem')}, and {_count(len(changes), 'file')} "
    summary += "changed." if written else "to change."
    if changes and not written:
        summary += f" Run again with --write, or apply the diff with `patch -p1` in {diff.quoted(str(base))}."
    _say(summary)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _say(text: str) -> None:
    print(printable(text), file=sys.stderr)
