"""`python -m rocarray.cuda_compat script.py`: run a CuPy program as it is."""

import os
import runpy
import sys

from rocarray.cuda_compat import install

USAGE = """usage: python -m rocarray.cuda_compat (script.py | -m module | -c code) [argument ...]

Run a program, with `import cupy` and `import cupyx` giving rocarray."""


def main(arguments: list[str]) -> None:
    """Run what the arguments name as the interpreter would: as `__main__`, with its own `sys.argv` and `sys.path`."""
    if arguments[:1] in (["-h"], ["--help"]):
        print(USAGE)
        return
    if not arguments or (arguments[0].startswith("-") and (arguments[0] not in ("-m", "-c") or len(arguments) < 2)):
        print(USAGE, file=sys.stderr)
        sys.exit(2)
    first, *rest = arguments
    install()
    if first == "-m":
        sys.argv[:] = rest
        runpy.run_module(rest[0], run_name="__main__", alter_sys=True)
    elif first == "-c":
        sys.argv[:] = ["-c", *rest[1:]]
        exec(compile(rest[0], "<string>", "exec"), vars(_new_main()))
    elif not os.path.exists(first):
        print(f"rocarray.cuda_compat: cannot open {first!r}: there is no such file", file=sys.stderr)
        sys.exit(2)
    else:
        sys.argv[:] = arguments
        if not sys.flags.safe_path:
            sys.path[0] = os.path.dirname(os.path.realpath(first))
        runpy.run_path(first, run_name="__main__")


def _new_main() -> object:
    module = sys.modules["__main__"] = type(sys)("__main__")
    return module


if __name__ == "__main__":
    main(sys.argv[1:])
