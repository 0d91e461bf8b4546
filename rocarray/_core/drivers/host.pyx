"""The CPU as a device. Its streams are synchronous: work is done when the call that issued it returns."""

from libc cimport stdlib
from libc.stdint cimport SIZE_MAX
from libc.string cimport memcpy
from posix.dlfcn cimport dlsym
from posix.mman cimport MADV_HUGEPAGE, MAP_ANONYMOUS, MAP_FAILED, MAP_PRIVATE, PROT_READ, PROT_WRITE
from posix.mman cimport madvise, mmap, munmap
from posix.stdlib cimport posix_memalign
from posix.time cimport CLOCK_MONOTONIC, clock_gettime, timespec

from rocarray._core.drivers.driver cimport CopyKind, Driver, HostKernel, LaunchShape

import platform

from rocarray._core.drivers import host_machine
from rocarray._core.drivers.errors import DeviceError
from rocarray._core.drivers.host_compiler import HostCompiler, load_shared_object
from rocarray._core.drivers.properties import DeviceProperties
from rocarray._core.drivers.target import Target


cdef extern from "rocarray/_core/drivers/thread_pool.h" namespace "rocarray" nogil:
    void run_tasks(HostKernel task, const void* arguments, long count, int threads)

cdef enum:
    ALIGNMENT = 512  # no less than a GPU's allocator gives
    HUGE_PAGE = 2 << 20
    COPY_PIECE = 1 << 18  # one thread's share of a copy at a time

# An allocation of this size is mapped by itself. AddressSanitizer sees the ends only of what comes from malloc.
cdef size_t MAPPED_BYTES = <size_t>HUGE_PAGE if dlsym(NULL, b"__asan_init") == NULL else SIZE_MAX

cdef struct Copy:
    char* to
    const char* source
    size_t nbytes


cdef void copy_piece(const void* arguments, long piece) noexcept nogil:
    cdef const Copy* whole = <const Copy*>arguments
    cdef size_t start = <size_t>piece * COPY_PIECE
    memcpy(whole.to + start, whole.source + start, min(whole.nbytes - start, <size_t>COPY_PIECE))


cdef inline size_t whole_huge_pages(size_t nbytes) noexcept nogil:
    return (nbytes + HUGE_PAGE - 1) // HUGE_PAGE * HUGE_PAGE


cdef void* map_huge_pages(size_t nbytes) noexcept nogil:
    """Map memory that starts on a huge page, by mapping one too many and trimming both ends."""
    cdef size_t size = whole_huge_pages(nbytes)
    if size + HUGE_PAGE < nbytes:
        return NULL
    cdef char* mapped = <char*>mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
    if mapped == MAP_FAILED:
        return NULL
    cdef size_t head = whole_huge_pages(<size_t>mapped) - <size_t>mapped
    if head:
        munmap(mapped, head)
    munmap(mapped + head + size, HUGE_PAGE - head)
    madvise(mapped + head, size, MADV_HUGEPAGE)  # only advice: it fails where the system has none
    return mapped + head


cdef void* new_handle() except NULL:
    """Make a stream or an event. An event holds the time of its record, in milliseconds."""
    cdef void* handle = stdlib.calloc(1, sizeof(double))
    if handle == NULL:
        raise MemoryError
    return handle


cdef class HostDriver(Driver):
    """Runs kernels from the system's C++ compiler on a pool of threads."""

    cdef readonly str version
    cdef int threads
    cdef object host_compiler

    def __init__(self):
        self.kind = "cpu"
        self.version = platform.release()
        self.threads = host_machine.thread_count()

    cpdef int device_count(self) except -1:
        return 1

    cpdef object properties(self, int device):
        return DeviceProperties(
            name=host_machine.processor_name(),
            total_memory=host_machine.memory_info()[1],
            multi_processor_count=self.threads,
            max_threads_per_block=1024,  # so that a script which sizes blocks by it runs here too
            warp_size=1,
            gcn_arch=platform.machine(),
        )

    cpdef object target(self, int device):
        return Target("host", host_machine.architecture(), 1)

    cpdef object compiler(self):
        if self.host_compiler is None:
            self.host_compiler = HostCompiler()
        return self.host_compiler

    cpdef tuple memory_info(self, int device):
        return host_machine.memory_info()

    cdef int select(self, int device) except -1:
        return 0

    cdef int synchronize(self, int device) except -1:
        return 0

    cdef void* allocate(self, int device, size_t nbytes) except? NULL:
        cdef void* pointer
        if nbytes >= MAPPED_BYTES:
            return map_huge_pages(nbytes)
        return pointer if posix_memalign(&pointer, ALIGNMENT, max(nbytes, <size_t>1)) == 0 else NULL

    cdef int free(self, int device, void* pointer, size_t nbytes) except -1:
        if nbytes >= MAPPED_BYTES:
            with nogil:
                munmap(pointer, whole_huge_pages(nbytes))
        else:
            stdlib.free(pointer)
        return 0

    cdef void* allocate_pinned(self, int device, size_t nbytes) except? NULL:
        return self.allocate(device, nbytes)

    cdef int free_pinned(self, int device, void* pointer, size_t nbytes) except -1:
        return self.free(device, pointer, nbytes)

    cdef int copy(self, int device, void* to, const void* source, size_t nbytes, CopyKind kind, void* stream) except -1:
        cdef Copy whole = Copy(<char*>to, <const char*>source, nbytes)
        if nbytes > COPY_PIECE:
            with nogil:
                run_tasks(copy_piece, &whole, (nbytes + COPY_PIECE - 1) // COPY_PIECE, self.threads)
        elif nbytes:
            memcpy(to, source, nbytes)
        return 0

    cdef void* create_stream(self, int device) except? NULL:
        return new_handle()

    cdef int destroy_stream(self, int device, void* stream) except -1:
        stdlib.free(stream)
        return 0

    cdef int synchronize_stream(self, int device, void* stream) except -1:
        return 0

    cdef int stream_done(self, int device, void* stream) except -1:
        return True

    cdef int wait_event(self, int device, void* stream, void* event) except -1:
        return 0

    cdef void* create_event(self, int device, bint timing) except NULL:
        return new_handle()

    cdef int destroy_event(self, int device, void* event) except -1:
        stdlib.free(event)
        return 0

    cdef int record_event(self, int device, void* event, void* stream) except -1:
        cdef timespec now
        clock_gettime(CLOCK_MONOTONIC, &now)
        (<double*>event)[0] = now.tv_sec * 1e3 + now.tv_nsec * 1e-6
        return 0

    cdef int synchronize_event(self, int device, void* event) except -1:
        return 0

    cdef int event_done(self, int device, void* event) except -1:
        return True

    cdef double elapsed_ms(self, int device, void* start, void* end) except? -1:
        return (<double*>end)[0] - (<double*>start)[0]

    cdef void* load_module(self, int device, bytes code) except NULL:
        return <void*><size_t>load_shared_object(code)

    cdef void* find_function(self, int device, void* module, str name) except NULL:
        cdef void* function = NULL if "\0" in name else dlsym(module, name.encode())
        if function == NULL:
            raise DeviceError(f"the module has no kernel named {name!r}")
        return function

    cdef int launch(
        self, int device, void* function, const LaunchShape* shape, const void* arguments, size_t nbytes, void* stream
    ) except -1:
        with nogil:
            run_tasks(<HostKernel>function, arguments, shape.grid[0], self.threads)
        return 0
