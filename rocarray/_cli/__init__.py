"""The `rocarray` command. Subcommand NAME is `NAME/command.py`, with `add_arguments(parser)` and `run(arguments)`."""

import argparse
import importlib
import signal
import sys
from collections.abc import Sequence

import rocarray

SUBCOMMANDS = {
    "doctor": "list the GPUs and libraries, try each, and give the remedy for what does not work",
    "selftest": "check the driver, the kernels and the libraries against NumPy",
    "bench": "time a few kinds of work beside NumPy, and beside CuPy if it is installed",
    "port": "report what in a CuPy project will not run, and rewrite its imports and CUDA files",
}


def main(words: Sequence[str] | None = None) -> int:
    """Run a command line, and return its exit status."""
    words = sys.argv[1:] if words is None else words
    parser = argparse.ArgumentParser(prog="rocarray", description="Tools that come with rocarray.")
    parser.add_argument("--version", action="version", version=f"rocarray {rocarray.__version__}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in SUBCOMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if name in words[:1]:  # one subcommand does not load what another needs
            module = importlib.import_module(f"{__name__}.{name}.command")
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)
    arguments = parser.parse_args(words)
    try:
        return int(arguments.run(arguments))
    except KeyboardInterrupt:
        print("\nrocarray: interrupted", file=sys.stderr)
        return 128 + signal.SIGINT
