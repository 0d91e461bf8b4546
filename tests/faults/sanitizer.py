"""Run tests on the CPU under AddressSanitizer: `python tests/faults/sanitizer.py [pytest's options]`.

The extension modules are built again, with checks, in a copy of the package. Kernels get the same checks when they are
compiled, and each array is an allocation of its own, which is freed with it.
"""

import os
import runpy
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
EXTENSION = sysconfig.get_config_var("EXT_SUFFIX")
CHECKS = ["-fsanitize=address", "-fno-omit-frame-pointer"]
OPTIONS = (
    "detect_leaks=0",  # Python frees little as it exits
    "allocator_may_return_null=1",  # some tests ask for more memory than there is
    "handle_segv=0",  # and some crash on purpose
    "protect_shadow_gap=0",  # NVIDIA's driver maps memory there, when a test's peer starts it
)


def runtime():
    """The libraries to load before all others. The C++ one must be there for exceptions to be intercepted."""
    asked = (f"-print-file-name={name}" for name in ("libasan.so", "libstdc++.so"))
    return [subprocess.check_output(["g++", option], text=True).strip() for option in asked]


def build(folder, patterns=("**/*.pyx",)):
    """Copy the package into `folder`, and rebuild with checks the modules that match and have changed."""
    package = REPOSITORY / "rocarray"
    sources = sorted({source.relative_to(REPOSITORY) for pattern in patterns for source in package.glob(pattern)})
    rebuilt = {REPOSITORY / source.with_suffix(EXTENSION) for source in sources}

    def left_out(parent, names):
        return [name for name in names if name == "__pycache__" or Path(parent, name) in rebuilt]

    shutil.copytree(package, folder / "rocarray", ignore=left_out, dirs_exist_ok=True)
    script = f"import runpy, sys; runpy.run_path({__file__!r})['compile_modules'](sys.argv[1:])"
    result = subprocess.run([sys.executable, "-c", script, *sources], cwd=folder, capture_output=True, text=True)
    if result.returncode:
        raise RuntimeError(f"the modules do not build with AddressSanitizer:\n{result.stdout}{result.stderr}")


def compile_modules(sources):
    """Build in place, as setup.py would but for the options."""
    from Cython.Build import cythonize
    from setuptools import setup

    usual = runpy.run_path(str(REPOSITORY / "setup.py"))
    described, jobs = [usual["extension"](Path(source)) for source in sources], len(os.sched_getaffinity(0))
    extensions = cythonize(described, build_dir="build", nthreads=jobs, compiler_directives=usual["DIRECTIVES"])
    for extension in extensions:
        # Optimizing takes most of the time, and an object that Cython keeps for reuse is never seen to be freed.
        extension.extra_compile_args = [*extension.extra_compile_args, *CHECKS, "-O0", "-g1"]
        extension.define_macros = [*extension.define_macros, ("CYTHON_USE_FREELISTS", "0")]
    setup(ext_modules=extensions, packages=[], script_args=["build_ext", "--inplace", f"--parallel={jobs}"])


def run(folder, *arguments, **options):
    """Run Python on the copy in `folder`. Returns the CompletedProcess, and the reports of it and all its children."""
    with tempfile.TemporaryDirectory() as logs:
        environment = os.environ | {
            "LD_PRELOAD": " ".join(runtime()),
            "ASAN_OPTIONS": ":".join([*OPTIONS, f"log_path={logs}/report"]),
            "CXX": " ".join(["env -u LD_PRELOAD g++", *CHECKS]),
            "PYTHONMALLOC": "malloc",
            "PYTHONPATH": os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")])),
            "ROCARRAY_DEVICE": "cpu",
            "_ROCARRAY_EXACT_ALLOCATIONS": "1",
        }
        result = subprocess.run([sys.executable, "-P", *arguments], env=environment, text=True, **options)
        reports = [path.read_text() for path in sorted(Path(logs).iterdir())]
    return result, [report for report in reports if "ERROR: AddressSanitizer" in report]


if __name__ == "__main__":
    copy = REPOSITORY / "build" / "sanitized"
    print(f"Building rocarray with AddressSanitizer in {copy}", flush=True)
    build(copy)
    ended, found = run(copy, "-m", "pytest", "--devices", "cpu", "-k", "cpu", *sys.argv[1:])
    print(*found, f"AddressSanitizer made {len(found)} reports", sep="\n")
    sys.exit(ended.returncode or bool(found))
