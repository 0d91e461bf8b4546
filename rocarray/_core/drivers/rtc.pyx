"""The run-time compilers for GPUs, hipRTC and NVRTC. Neither needs a device or a driver."""

from libcpp.vector cimport vector

from rocarray._core.drivers.api cimport SUCCESS, NvrtcApi, RtcApi
from rocarray._core.drivers.binding cimport bind

import os
import re

from rocarray._core.drivers import discovery, symbols
from rocarray._core.drivers.errors import CompileError
from rocarray._core.drivers.library import load_library

ctypedef int (*GetSize)(void* program, size_t* nbytes) noexcept nogil
ctypedef int (*GetBytes)(void* program, char* data) noexcept nogil

# Both round every operation by itself and keep subnormal numbers, as NumPy does.
HIP_OPTIONS = ("-std=c++17", "-O3", "-ffp-contract=off", "-fno-gpu-flush-denormals-to-zero")
CUDA_OPTIONS = (
    "--std=c++17", "--fmad=false", "--ftz=false", "--prec-div=true", "--prec-sqrt=true",
    "--device-as-default-execution-space",
)
WITHOUT_CUDA_RUNTIME = ("--minimal",)  # fewer built-in declarations to read
WITHOUT_HIP_HEADERS = ("--hiprtc-no-builtin-header", "-nogpuinc")  # about six times as fast
WITH_HIP_HEADERS = ("-DRA_HIP_HEADERS",)
HIP_OPTION_VARIABLES = ("HIPRTC_COMPILE_OPTIONS_APPEND", "HIPRTC_LINK_OPTIONS_APPEND")  # hipRTC reads them itself


cdef class RuntimeCompiler:
    """The calls that the two have in common."""

    cdef RtcApi api
    cdef str name
    cdef readonly object library
    cdef readonly str identity

    cdef int check(self, int status) except -1:
        if status != SUCCESS:
            raise CompileError(f"{self.name} failed: {self.api.error_string(status).decode()}")
        return 0

    cdef bytes read(self, void* program, GetSize get_size, GetBytes get_bytes):
        cdef size_t nbytes = 0
        self.check(get_size(program, &nbytes))
        cdef bytearray data = bytearray(nbytes)
        if nbytes:
            self.check(get_bytes(program, data))
        return bytes(data)

    cdef bytes build(self, str source, tuple options, GetSize get_size, GetBytes get_code):
        cdef list words = [option.encode() for option in options]
        cdef vector[const char*] pointers
        cdef void* program
        cdef int status
        if "\0" in source:
            raise CompileError("kernel source may not hold a NUL character")
        for word in words:
            pointers.push_back(<const char*>word)
        self.check(self.api.create(&program, source.encode(), b"kernel.cu", 0, NULL, NULL))
        try:
            with nogil:
                status = self.api.compile(program, pointers.size(), pointers.data())
            if status == SUCCESS:
                return self.read(program, get_size, get_code)
            log = self.read(program, self.api.log_size, self.api.log).decode(errors="replace").strip("\0\n ")
            raise CompileError(
                f"{self.name} could not compile a kernel with {options[0]} "
                f"({self.api.error_string(status).decode()}):\n{log}"
            )
        finally:
            self.api.destroy(&program)


cdef class Hiprtc(RuntimeCompiler):
    """Builds code objects for AMD GPUs, with the library at `path` or else the best that is installed."""

    cdef readonly object uses_headers  # None until the first compile has shown it

    def __init__(self, path=None, *, beside=None):
        self.name = "hipRTC"
        self.library = load_library(
            self.name,
            [path] if path else discovery.hiprtc_candidates(beside),
            symbols.HIP_RTC.values(),
            discovery.rocm_remedy("libhiprtc", "ROCm (the package rocm-hip-runtime, or Debian's libamdhip64-dev)"),
        )
        bind(&self.api, sizeof(self.api), self.library, symbols.HIP_RTC.values())
        # hiprtcVersion gives the same answer in every release, and the compiler itself is in a package of its own.
        added = [f"{name}={os.environ[name]}" for name in HIP_OPTION_VARIABLES if os.environ.get(name)]
        self.identity = " ".join((self.library.fingerprint("libamd_comgr.so*"), *HIP_OPTIONS, *added))

    cdef bytes build_for(self, str source, target, bint headers):
        mode = WITH_HIP_HEADERS if headers else WITHOUT_HIP_HEADERS
        options = (f"--offload-arch={target.architecture}", *HIP_OPTIONS, *mode)
        return self.build(source, options, self.api.code_size, self.api.code)

    cdef bint compiles_nothing(self, target, bint headers) except -1:
        try:
            self.build_for("\n", target, headers)
        except CompileError:
            return False
        return True

    def compile(self, str source, target):
        """Return a code object. Old releases cannot leave their headers out, which the first failure shows."""
        cdef bint headers = self.uses_headers
        try:
            code = self.build_for(source, target, headers)
        except CompileError:
            if headers or self.uses_headers is False:
                raise
            if self.compiles_nothing(target, False) or not self.compiles_nothing(target, True):
                raise
        else:
            self.uses_headers = headers
            return code
        self.uses_headers = True
        return self.build_for(source, target, True)


cdef class Nvrtc(RuntimeCompiler):
    """Builds code for NVIDIA GPUs, with the library at `path` or else the best that is installed."""

    cdef NvrtcApi nvrtc
    cdef list architectures
    cdef tuple options

    def __init__(self, path=None, *, newest_major=None):
        cdef vector[int] known
        cdef int count, major, minor
        self.name = "NVRTC"
        self.library = load_library(
            self.name,
            [path] if path else discovery.cuda_candidates("libnvrtc", newest_major),
            [*symbols.CUDA_RTC.values(), *symbols.NVRTC.values()],
            discovery.cuda_remedy("nvidia-cuda-nvrtc", newest_major),
            needs="libnvrtc-builtins.so.*",
        )
        bind(&self.api, sizeof(self.api), self.library, symbols.CUDA_RTC.values())
        bind(&self.nvrtc, sizeof(self.nvrtc), self.library, symbols.NVRTC.values())
        self.check(self.nvrtc.architecture_count(&count))
        known.resize(count)
        self.check(self.nvrtc.architectures(known.data()))
        self.architectures = known
        self.check(self.nvrtc.version(&major, &minor))
        self.options = CUDA_OPTIONS + (WITHOUT_CUDA_RUNTIME if (major, minor) >= (12, 4) else ())
        self.identity = " ".join((self.library.fingerprint(), *self.options))

    def compile(self, str source, target):
        """Return machine code; for a GPU that is newer than this NVRTC, PTX, which the driver will compile."""
        match = re.fullmatch(r"sm_(\d+)[a-z]?", target.architecture)
        usable = [known for known in self.architectures if match and known <= int(match[1])]
        if not usable:
            raise CompileError(
                f"NVRTC ({self.library.path}) cannot compile for {target.architecture}: "
                f"it starts at sm_{min(self.architectures)}. Install an older release of it."
            )
        if max(usable) == int(match[1]):
            options = (f"--gpu-architecture={target.architecture}", *self.options)
            return self.build(source, options, self.api.code_size, self.api.code)
        options = (f"--gpu-architecture=compute_{max(usable)}", *self.options)
        return self.build(source, options, self.nvrtc.ptx_size, self.nvrtc.ptx)
