"""The check behind --reach-all: a run of the suite calls every ROCm function that rocarray binds."""

import importlib
import os
import re
import tempfile
from pathlib import Path

import pytest

import rocarray

ROCM_FUNCTION = re.compile(r"(hip|hiprtc|nccl|miopen|roctx)[A-Z]\w+|rocsolver_\w+|rocblas_\w+|rocfft_\w+|rocsparse_\w+")


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | tuple | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)


def names_in(module):
    """The strings in a module's tables."""
    return set(_strings([value for name, value in vars(module).items() if name.isupper()]))


def bound_functions():
    """The ROCm functions in the tables of the package's `symbols` modules."""
    package = Path(rocarray.__file__).parent
    paths = [path.relative_to(package.parent).with_suffix("") for path in package.rglob("symbols.py")]
    modules = [importlib.import_module(".".join(path.parts)) for path in paths]
    return {name for module in modules for name in names_in(module) if ROCM_FUNCTION.fullmatch(name)}


class ReachCheck:
    """A plugin for the controlling process. Workers and scripts inherit the name of its log."""

    def __init__(self):
        descriptor, self.log = tempfile.mkstemp(prefix="standin-calls-")
        os.close(descriptor)
        os.environ["STANDIN_CALL_LOG"] = self.log
        self.unreached = set()

    def pytest_sessionfinish(self, session):
        self.unreached = bound_functions() - set(Path(self.log).read_text().split())
        os.unlink(self.log)
        if self.unreached and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter):
        if self.unreached:
            terminalreporter.write_line(f"FAILED: no test calls {', '.join(sorted(self.unreached))}", red=True)
        else:
            terminalreporter.write_line(f"all {len(bound_functions())} bound ROCm functions were called")
