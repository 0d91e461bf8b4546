"""Real ROCm installations, which .ci/rocm-packages unpacks into .rocm/, and how to run Python against each."""

import os
import sys
import sysconfig
from pathlib import Path
from typing import NamedTuple

import pytest

from support import processes

FOLDER = processes.REPOSITORY / ".rocm"
VERSIONS = ("5.7", "6.3", "7")
REQUIRED = os.environ.get("ROCARRAY_CI") == "1"  # .ci/run sets it


class Installation(NamedTuple):
    """One release of ROCm. Debian's come with their own C library, which may be newer than the system's."""

    version: str
    prefix: Path  # what ROCM_PATH would be
    libraries: Path
    include: Path | None  # conda-forge's has no headers

    @property
    def python(self):
        """The command that starts a Python in which these libraries load."""
        loader = next(self.libraries.glob("ld-linux*.so*"), None)
        return (str(loader), "--library-path", str(self.libraries), sys.executable) if loader else (sys.executable,)

    @property
    def environment(self):
        """Variables that make rocarray find this installation, and no other."""
        return {"ROCM_PATH": str(self.prefix), "HIP_PATH": None}

    @property
    def compiler_flags(self):
        """What the system's C++ compiler needs to read the headers, without their C library's hiding its own."""
        return ["-D__HIP_PLATFORM_AMD__", "-idirafter", str(self.include)]

    def run_script(self, source, *arguments, env=None, **options):
        """Like `support.run_script`, against this installation."""
        env = {**self.environment, **(env or {})}
        return processes.run_script(source, *arguments, env=env, python=self.python, **options)


def find(version):
    """The Installation of "5.7", "6.3" or "7", or None."""
    root = (FOLDER / version).resolve()
    prefix = root / "usr" if (root / "usr").is_dir() else root
    for libraries in (prefix / "lib" / sysconfig.get_config_var("MULTIARCH"), prefix / "lib"):
        if any(libraries.glob("libamdhip64.so*")):
            include = prefix / "include"
            return Installation(version, prefix, libraries, include if (include / "hip").is_dir() else None)
    return None


def require(version):
    """The Installation of "5.7", "6.3" or "7". Without it the test is skipped, or under CI fails."""
    return find(version) or missing(f"ROCm {version} is not in .rocm/: run .ci/rocm-packages")


def header_flags(version, header):
    """The compiler's options for a header of ROCm "5.7", "6" or "7" that comes apart from the run-time libraries."""
    root = FOLDER / (version if version == "7" else f"headers/{version}")
    if (root / "gone").exists():
        pytest.skip((root / "gone").read_text().strip())
    if not (root / "usr/include" / header).exists():
        missing(f"{header} of ROCm {version} is not in .rocm/: run .ci/rocm-packages")
    return Installation(version, root, root, root / "usr/include").compiler_flags


def missing(reason):
    """End a test that needs something which CI installs and a developer may lack."""
    __tracebackhide__ = True
    if REQUIRED:
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)
