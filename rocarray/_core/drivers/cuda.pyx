"""NVIDIA GPUs, through the CUDA driver API."""

from cpython.mem cimport PyMem_Calloc, PyMem_Free

from rocarray._core.drivers cimport api
from rocarray._core.drivers.api cimport CudaApi
from rocarray._core.drivers.binding cimport bind
from rocarray._core.drivers.function_api cimport CUDA_SHARED_MEMORY_OPT_IN
from rocarray._core.drivers.gpu cimport GpuDriver
from rocarray._core.drivers.peer_api cimport CUDA_TOO_MANY_PEERS, PEER_ALREADY_ENABLED, CudaPeerApi

from pathlib import Path

from rocarray._core.drivers import discovery, symbols
from rocarray._core.drivers.library import load_library
from rocarray._core.drivers.properties import DeviceProperties
from rocarray._core.drivers.rtc import Nvrtc
from rocarray._core.drivers.target import Target


cdef class CudaDriver(GpuDriver):
    """Works in each device's primary context, so memory and streams are shared with CuPy and PyTorch."""

    cdef CudaApi cuda
    cdef CudaPeerApi peers
    cdef void** contexts  # each is NULL until its device is first used

    def __init__(self):
        cdef int number = 0
        self.kind = "cuda"
        self.launch_end = api.CUDA_LAUNCH_END
        self.library = load_library(
            "NVIDIA's driver",
            [Path("libcuda.so.1")],  # only the loader's own choice is sure to match the kernel's module
            [*symbols.CUDA_GPU.values(), *symbols.CUDA.values(), *symbols.CUDA_PEERS.values()],
            "Install a driver for CUDA 12 or newer; start a container with `--gpus all`.",
        )
        bind(&self.api, sizeof(self.api), self.library, symbols.CUDA_GPU.values())
        bind(&self.cuda, sizeof(self.cuda), self.library, symbols.CUDA.values())
        bind(&self.peers, sizeof(self.peers), self.library, symbols.CUDA_PEERS.values())
        self.start("NVIDIA's driver", "CUDA_LAUNCH_BLOCKING")
        self.version = "unknown"
        if self.api.version(&number) == api.SUCCESS:
            self.version = f"{number // 1000}.{number // 10 % 100}"
        self.contexts = <void**>PyMem_Calloc(self.count, sizeof(void*))
        if self.contexts == NULL:
            raise MemoryError

    def __dealloc__(self):
        PyMem_Free(self.contexts)

    def load_companion(self, name, stem, functions, wheel, needs=None, behind=0):
        """Load a library of the CUDA toolkit, from a release that this driver can run.

        `behind` is how much lower the library's own major version is than that of its toolkit.
        """
        major = self.major()
        candidates = discovery.cuda_candidates(stem, major - behind)
        return load_library(name, candidates, functions, discovery.cuda_remedy(wheel, major, behind), needs=needs)

    cdef int major(self) except -1:
        cdef int number = 0
        self.check(self.api.version(&number), "reading the driver's version")
        return number // 1000

    cdef int handle(self, int device) except? -1:
        cdef int handle
        self.require(device)
        self.check(self.cuda.get_device(&handle, device), "finding a device")
        return handle

    cdef int make_current(self, int device) except -1:
        cdef void* context
        cdef int handle, status
        if self.contexts[device] == NULL:
            handle = self.handle(device)
            with nogil:
                status = self.cuda.retain_primary_context(&context, handle)
            self.check(status, "starting a device")
            self.contexts[device] = context
        status = self.cuda.get_context(&context)  # other libraries change it too
        if status != api.SUCCESS or context != self.contexts[device]:
            status = self.cuda.set_context(self.contexts[device])
        return 0 if status in (api.SUCCESS, api.DEINITIALIZED) else self.check(status, "selecting a device")

    def enable_peer(self, int device, int peer):
        """Let a device reach another's memory, if the machine allows it. Returns whether it does."""
        cdef int possible, status
        self.check(self.peers.can_reach(&possible, self.handle(device), self.handle(peer)), "asking for peer access")
        if not possible:
            return False
        self.select(peer)  # which gives it a context
        self.select(device)
        with nogil:
            status = self.peers.enable(self.contexts[peer], 0)
        if status not in (PEER_ALREADY_ENABLED, CUDA_TOO_MANY_PEERS):
            self.check(status, "enabling peer access")
        return status != CUDA_TOO_MANY_PEERS

    def copy_to_peer(self, int device, int peer, size_t to, size_t source, size_t nbytes, size_t stream):
        """Copy from a device to an enabled peer, on a stream of the first."""
        cdef int status
        self.select(device)
        with nogil:
            status = self.peers.copy(
                <void*>to, self.contexts[peer], <void*>source, self.contexts[device], nbytes, <void*>stream
            )
        self.check(status, "copying to another device")

    cdef str describe(self, int status):
        cdef const char* name
        cdef const char* text
        if self.cuda.error_name(status, &name) != api.SUCCESS or self.cuda.error_string(status, &text) != api.SUCCESS:
            return f"error {status}"
        return f"{text.decode()} ({name.decode()})"

    cdef object new_compiler(self):
        return Nvrtc(newest_major=self.major())

    cdef int attribute(self, int device, int which) except? -1:
        cdef int value
        self.check(self.cuda.attribute(&value, which, self.handle(device)), "reading a device's properties")
        return value

    cpdef object properties(self, int device):
        cdef char name[256]
        cdef size_t total
        self.check(self.cuda.device_name(name, sizeof(name), self.handle(device)), "reading a device's name")
        self.check(self.cuda.total_memory(&total, self.handle(device)), "reading a device's memory size")
        target = self.target(device)
        return DeviceProperties(
            name=name.decode("utf-8", "replace"),
            total_memory=total,
            multi_processor_count=self.attribute(device, api.CUDA_MULTIPROCESSOR_COUNT),
            max_threads_per_block=self.attribute(device, api.CUDA_MAX_THREADS_PER_BLOCK),
            warp_size=target.wave_size,
            gcn_arch=target.architecture,
        )

    def shared_memory_limit(self, int device):
        """The most shared memory, static and dynamic, that a block can have if its kernel asks for it."""
        return self.attribute(device, CUDA_SHARED_MEMORY_OPT_IN)

    cpdef object target(self, int device):
        major = self.attribute(device, api.CUDA_CAPABILITY_MAJOR)
        minor = self.attribute(device, api.CUDA_CAPABILITY_MINOR)
        return Target("cuda", f"sm_{major}{minor}", self.attribute(device, api.CUDA_WARP_SIZE))
