"""Build every .pyx file in the package as a C++ extension, in parallel. Neither ROCm nor CUDA is needed."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

JOBS = len(os.sched_getaffinity(0))
COMPILE_FLAGS = ["-std=c++17", "-O2", "-g0", "-ffp-contract=off"]
DIRECTIVES = {"language_level": 3, "auto_pickle": False, "cdivision": True}


def extension(source: Path) -> Extension:
    """Describe one module. A `# distutils:` comment at the top of its source may add to this."""
    return Extension(
        ".".join(source.with_suffix("").parts),
        [str(source)],
        language="c++",
        include_dirs=["."],
        extra_compile_args=COMPILE_FLAGS,
        libraries=["dl", "pthread"],
    )


if __name__ == "__main__":
    extensions = [extension(source) for source in sorted(Path("rocarray").rglob("*.pyx"))]
    setup(
        ext_modules=cythonize(extensions, build_dir="build", nthreads=JOBS, compiler_directives=DIRECTIVES),
        options={"build_ext": {"parallel": JOBS}},
    )
