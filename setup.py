"""Build every .pyx file in the package as a C++ extension, in parallel. Neither ROCm nor CUDA is needed."""

import gc
import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

JOBS = len(os.sched_getaffinity(0))
COMPILE_FLAGS = ["-std=c++17", "-O2", "-g0", "-ffp-contract=off"]
DIRECTIVES = {"language_level": 3, "auto_pickle": False, "cdivision": True}
COMMON_HEADERS = ("Python.h", "atomic", "cmath", "ios", "stdexcept", "typeinfo", "vector")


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


class BuildExtensions(build_ext):
    """Precompiles the headers that the modules share. Reading them is a quarter of a small module's time."""

    def build_extensions(self) -> None:
        header = Path(self.build_temp, "common.h")
        header.parent.mkdir(parents=True, exist_ok=True)
        header.write_text("#define PY_SSIZE_T_CLEAN\n" + "".join(f"#include <{name}>\n" for name in COMMON_HEADERS))
        folders = [f"-I{folder}" for folder in self.compiler.include_dirs]
        command = [*self.compiler.compiler_so_cxx, *folders, *COMPILE_FLAGS]
        self.compiler.spawn([*command, "-xc++-header", str(header), "-o", f"{header}.gch"])
        for module in self.extensions:
            if module.extra_compile_args == COMPILE_FLAGS:  # with any others it would not be valid
                module.extra_compile_args = [*COMPILE_FLAGS, "-include", str(header)]
        super().build_extensions()


if __name__ == "__main__":
    gc.set_threshold(100_000)  # Cython's syntax trees live long, and searching them for cycles is a sixth of its time
    extensions = [extension(source) for source in sorted(Path("rocarray").rglob("*.pyx"))]
    setup(
        ext_modules=cythonize(extensions, build_dir="build", nthreads=JOBS, compiler_directives=DIRECTIVES),
        cmdclass={"build_ext": BuildExtensions},
        options={"build_ext": {"parallel": JOBS}},
    )
