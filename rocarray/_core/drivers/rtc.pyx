"""The run-time compilers for GPUs, hipRTC and NVRTC. Neither needs a device or a driver."""

from libcpp.vector cimport vector

from rocarray._core.drivers.api cimport SUCCESS, NvrtcApi, RtcApi
from rocarray._core.drivers.binding cimport bind
from rocarray._core.drivers.function_api cimport NamesApi
from rocarray._core.drivers.long_calls cimport begin_long_call, end_long_call

import os
import re

from rocarray._core.drivers import code_objects, discovery, scratch, symbols
from rocarray._core.drivers.compiler import Compiled
from rocarray._core.drivers.errors import CompileError, DeviceError
from rocarray._core.drivers.library import load_library

ctypedef int (*GetSize)(void* program, size_t* nbytes) noexcept nogil
ctypedef int (*GetBytes)(void* program, char* data) noexcept nogil

cdef enum:  # statuses, the same in both
    NO_MEMORY = 1
    BAD_INPUT = 3
    BAD_EXPRESSION = 10

STANDARD = "-std=c++17"
# Both round every operation by itself and keep subnormal numbers, as NumPy does.
HIP_OPTIONS = (
    STANDARD, "-O3", "-ffp-contract=off", "-fno-gpu-flush-denormals-to-zero",
    "-Xclang", "-no-enable-noundef-analysis",  # a shuffle may carry a struct's padding, or a lane's unset value
)
CUDA_OPTIONS = (
    "--std=c++17", "--fmad=false", "--ftz=false", "--prec-div=true", "--prec-sqrt=true",
    "--device-as-default-execution-space",
)
WITHOUT_CUDA_RUNTIME = ("--minimal",)  # fewer built-in declarations to read
WITHOUT_HIP_HEADERS = ("--hiprtc-no-builtin-header", "-nogpuinc")  # about six times as fast
WITH_HIP_HEADERS = ("-DRA_HIP_HEADERS",)
HIP_OPTION_VARIABLES = ("HIPRTC_COMPILE_OPTIONS_APPEND", "HIPRTC_LINK_OPTIONS_APPEND")  # hipRTC reads them itself


cdef object error_for(int status, object otherwise):
    """Callers remember a CompileError, on disk too, so it must be the source's fault and not a passing one."""
    if status == NO_MEMORY:
        return MemoryError
    return CompileError if status in (BAD_INPUT, BAD_EXPRESSION) else otherwise


cdef class RuntimeCompiler:
    """The calls that the two have in common."""

    cdef RtcApi api
    cdef NamesApi names
    cdef str name
    cdef readonly object library
    cdef readonly str identity

    cdef int check(self, int status) except -1:
        if status != SUCCESS:
            raise error_for(status, DeviceError)(f"{self.name} failed: {self.api.error_string(status).decode()}")
        return 0

    cdef bytes read(self, void* program, GetSize get_size, GetBytes get_bytes):
        cdef size_t nbytes = 0
        self.check(get_size(program, &nbytes))
        cdef bytearray data = bytearray(nbytes)
        if nbytes:
            self.check(get_bytes(program, data))
        return bytes(data)

    cdef str read_log(self, void* program):
        return self.read(program, self.api.log_size, self.api.log).decode(errors="replace").strip("\0\n ")

    cdef str lowered(self, void* program, bytes expression):
        cdef const char* name = NULL
        cdef int status = self.names.lowered(program, expression, &name)
        if status not in (BAD_INPUT, BAD_EXPRESSION):
            self.check(status)
        return name.decode() if status == SUCCESS and name != NULL else ""

    cdef object build(self, str source, tuple options, expressions, GetSize get_size, GetBytes get_code):
        cdef list words = [option.encode() for option in options]
        cdef dict wanted = {expression: expression.encode() for expression in expressions}
        cdef vector[const char*] pointers
        cdef void* program
        cdef int status
        if "\0" in source:
            raise CompileError("kernel source may not hold a NUL character")
        for word in words:
            pointers.push_back(<const char*>word)
        self.check(self.api.create(&program, source.encode(), b"kernel.cu", 0, NULL, NULL))
        try:
            for word in wanted.values():
                self.check(self.names.add(program, word))
            begin_long_call()
            with nogil:
                status = self.api.compile(program, pointers.size(), pointers.data())
                end_long_call()
            if status != SUCCESS:
                raise error_for(status, CompileError)(
                    f"{self.name} could not compile a kernel with {options[0]} "
                    f"({self.api.error_string(status).decode()}):\n{self.read_log(program)}"
                )
            found = {expression: self.lowered(program, word) for expression, word in wanted.items()}
            return Compiled(self.read(program, get_size, get_code), found, self.read_log(program))
        finally:
            self.api.destroy(&program)


cdef tuple with_standard(options):
    return tuple(options) if any([option.lstrip("-").startswith("std") for option in options]) else (STANDARD, *options)


cdef class Hiprtc(RuntimeCompiler):
    """Builds code objects for AMD GPUs, with the library at `path` or else the best that is installed."""

    concurrent = False  # all of its work is under one lock
    cdef readonly object uses_headers  # None until the first compile has shown it

    def __init__(self, path=None, *, beside=None):
        self.name = "hipRTC"
        self.library = load_library(
            self.name,
            [path] if path else discovery.hiprtc_candidates(beside),
            [*symbols.HIP_RTC.values(), *symbols.HIP_NAMES.values()],
            discovery.rocm_remedy("libhiprtc", "ROCm (the package rocm-hip-runtime, or Debian's libamdhip64-dev)"),
        )
        bind(&self.api, sizeof(self.api), self.library, symbols.HIP_RTC.values())
        bind(&self.names, sizeof(self.names), self.library, symbols.HIP_NAMES.values())
        # hiprtcVersion gives the same answer in every release, and the compiler itself is in a package of its own.
        added = [f"{name}={os.environ[name]}" for name in HIP_OPTION_VARIABLES if os.environ.get(name)]
        self.identity = " ".join((self.library.fingerprint("libamd_comgr.so*"), *HIP_OPTIONS, *added))

    cdef object build_for(self, str source, target, tuple options, expressions, bint headers):
        if not scratch.make_room_for_hiprtc():
            raise DeviceError(f"hipRTC {scratch.REMEDY}")
        mode = WITH_HIP_HEADERS if headers else WITHOUT_HIP_HEADERS
        options = (f"--offload-arch={target.architecture}", *options, *mode)
        return self.build(source, options, expressions, self.api.code_size, self.api.code)

    cdef bint compiles_nothing(self, target, bint headers) except -1:
        try:
            self.build_for("\n", target, HIP_OPTIONS, (), headers)
        except CompileError:
            return False
        return True

    cdef object build_without_headers(self, str source, target, tuple options, expressions):
        """Old releases cannot leave their headers out, which the first failure shows."""
        cdef bint headers = self.uses_headers
        try:
            compiled = self.build_for(source, target, options, expressions, headers)
        except CompileError:
            if headers or self.uses_headers is False:
                raise
            if self.compiles_nothing(target, False) or not self.compiles_nothing(target, True):
                raise
        else:
            self.uses_headers = headers
            return compiled
        self.uses_headers = True
        return self.build_for(source, target, options, expressions, True)

    def compile(self, str source, target):
        """Return a code object."""
        if target.cautious:
            return self.build_for(source, target, HIP_OPTIONS, (), True).code
        return self.build_without_headers(source, target, HIP_OPTIONS, ()).code

    def compile_with(self, str source, target, options, expressions=()):
        """Build a user's source, with no options but these, the architecture and the choice of headers."""
        # ROCm 5 finds a name expression only if it is spelled as the demangler would. A pointer finds any.
        for number, expression in enumerate(expressions):
            source += f'\nextern "C" {{ __attribute__((device)) void* __ra_kernel_{number} = (void*)({expression}); }}'
        compiled = self.build_without_headers(source + "\n", target, with_standard(options), expressions)
        for number, expression in enumerate(expressions):
            if not compiled.symbols[expression]:
                compiled.symbols[expression] = code_objects.function_pointed_at(compiled.code, f"__ra_kernel_{number}")
        return compiled


cdef class Nvrtc(RuntimeCompiler):
    """Builds code for NVIDIA GPUs, with the library at `path` or else the best that is installed."""

    concurrent = True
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
            [*symbols.CUDA_RTC.values(), *symbols.CUDA_NAMES.values(), *symbols.NVRTC.values()],
            discovery.cuda_remedy("nvidia-cuda-nvrtc", newest_major),
            needs="libnvrtc-builtins.so.*",
        )
        bind(&self.api, sizeof(self.api), self.library, symbols.CUDA_RTC.values())
        bind(&self.names, sizeof(self.names), self.library, symbols.CUDA_NAMES.values())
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
        return self.compile_with(source, target, self.options).code

    def compile_with(self, str source, target, options, expressions=()):
        """Build a user's source, with no options but these and the architecture."""
        match = re.fullmatch(r"sm_(\d+)[a-z]?", target.architecture)
        usable = [known for known in self.architectures if match and known <= int(match[1])]
        if not usable:
            raise CompileError(
                f"NVRTC ({self.library.path}) cannot compile for {target.architecture}: "
                f"it starts at sm_{min(self.architectures)}. Install an older release of it."
            )
        if max(usable) == int(match[1]):
            options = (f"--gpu-architecture={target.architecture}", *with_standard(options))
            return self.build(source, options, expressions, self.api.code_size, self.api.code)
        options = (f"--gpu-architecture=compute_{max(usable)}", *with_standard(options))
        return self.build(source, options, expressions, self.nvrtc.ptx_size, self.nvrtc.ptx)
