"""Compile the stand-in ROCm against the real headers, once for each state of its sources."""

import fcntl
import functools
import hashlib
import json
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SOURCES = Path(__file__).resolve().parent / "src"
REPOSITORY = SOURCES.parents[2]
CACHE = REPOSITORY / "build" / "standin"

# The parts that all releases share are compiled as one unit: most of the time goes into reading the headers.
RUNTIME_PARTS = ("errors", "devices", "memory", "streams", "graphs", "kernels", "ocml")
MIOPEN_PARTS = ("miopen", "miopen_convolution", "miopen_pooling", "miopen_batch_norm")
ARCHITECTURES = ("gfx942", "gfx1100")
ROCBLAS_SONAMES = {5: 0, 7: 5}
BLAS = "libblas.so.3"
LAPACK = "liblapack.so.3"


def compiler():
    """The path of GCC's C++ compiler, or None."""
    return shutil.which("g++")


@functools.cache
def has_library(name):
    """Whether the linker finds a library of the system."""
    return os.path.isabs(subprocess.check_output([compiler(), f"-print-file-name={name}"], text=True))


@functools.cache
def installation(include, release=7):
    """The folder to put in ROCM_PATH, for a stand-in that poses as this release (5 or 7) of ROCm."""
    build = Build(include)
    prefix = build.folder / f"rocm{release}"
    build.folder.mkdir(parents=True, exist_ok=True)
    with open(build.folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "complete").exists():
            build.install(prefix, release)
            (prefix / "complete").touch()
    return prefix


class Build:
    """One state of the sources, the headers and the compiler, and the folder for what is made of them."""

    def __init__(self, include):
        inputs = [Path(__file__), include / "hip" / "hip_version.h", *SOURCES.iterdir()]
        inputs += (REPOSITORY / "rocarray" / "_core" / "fibers").glob("*.h")
        inputs += (REPOSITORY / "rocarray").rglob("host_special.h")
        state = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(inputs, key=lambda path: path.name)))
        state.update(subprocess.check_output([compiler(), "--version"]))
        self.folder = CACHE / state.hexdigest()[:12]
        self.flags = ["-std=c++17", "-fPIC", "-Wall", "-D__HIP_PLATFORM_AMD__", "-idirafter", include]
        self.flags += ["-iquote", REPOSITORY, "-iquote", SOURCES]

    def run(self, *arguments, source=None):
        result = subprocess.run([compiler(), *self.flags, *arguments], input=source, capture_output=True, text=True)
        if result.returncode != 0:
            raise RuntimeError(f"the stand-in ROCm does not build:\n{result.stderr}")

    def shared_object(self, name, parts):
        """An object file that every release links."""
        target = self.folder / f"{name}.o"
        if not target.exists():
            unit = "".join(f'#include "{part}.cpp"\n' for part in parts)
            partial = target.with_suffix(".partial")
            self.run("-O2", "-fno-semantic-interposition", "-c", "-xc++", "-", "-o", partial, source=unit)
            partial.rename(target)
        return target

    def install(self, prefix, release):
        shutil.rmtree(prefix, ignore_errors=True)
        (prefix / "lib/rocblas/library").mkdir(parents=True)
        for architecture in ARCHITECTURES:
            (prefix / f"lib/rocblas/library/TensileLibrary_lazy_{architecture}.dat").touch()
        (prefix / "include").mkdir()
        for header in ("shim.h", "kernel_abi.h"):
            shutil.copy(SOURCES / header, prefix / "include")
        runtime = f"libamdhip64.so.{release}"
        macros = {
            "RELEASE": release,
            "RUNTIME": runtime,
            "COMPILER": compiler(),
            "COMPILER_PATH": os.pathsep.join([str(Path(compiler()).parent), os.defpath]),
        }
        definitions = [f"-DSTANDIN_{name}={json.dumps(value)}" for name, value in macros.items()]

        def link(soname, *inputs):
            target = prefix / "lib" / soname
            linking = ["-shared", f"-Wl,-soname,{soname},-rpath,$ORIGIN,--no-undefined,-Bsymbolic", "-o", target]
            self.run(*definitions, *inputs, *linking, "-ldl", "-pthread")

        with ThreadPoolExecutor(2) as pool:
            core = pool.submit(self.shared_object, "runtime", RUNTIME_PARTS)
            blas = pool.submit(self.shared_object, "rocblas", ["rocblas", "rocblas_workspace"])
            fft = pool.submit(self.shared_object, "rocfft", ["rocfft"])
            sparse = pool.submit(self.shared_object, "rocsparse", ["rocsparse"])
            solver = pool.submit(self.shared_object, "rocsolver", ["rocsolver"])
            miopen = pool.submit(self.shared_object, "miopen", MIOPEN_PARTS)
            others = [
                pool.submit(link, f"libhiprtc.so.{release}", SOURCES / "hiprtc.cpp"),
                pool.submit(link, "libroctx64.so.4", SOURCES / "roctx.cpp"),
            ]
            link(runtime, SOURCES / "release.cpp", core.result())
            link(f"librocblas.so.{ROCBLAS_SONAMES[release]}", blas.result(), prefix / "lib" / runtime, f"-l:{BLAS}")
            others.append(pool.submit(link, "librccl.so.1", SOURCES / "rccl.cpp", prefix / "lib" / runtime))
            link("librocfft.so.0", SOURCES / "rocfft_release.cpp", fft.result(), prefix / "lib" / runtime)
            link("librocsparse.so.1", sparse.result(), prefix / "lib" / runtime)
            beneath = [*prefix.glob("lib/librocblas.so*"), prefix / "lib" / runtime, f"-l:{LAPACK}"]
            link("librocsolver.so.0", solver.result(), "-Wl,--no-as-needed", *beneath)
            link("libMIOpen.so.1", miopen.result(), prefix / "lib" / runtime)
            for library in others:
                library.result()
