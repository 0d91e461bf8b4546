"""The interface that every kind of device implements."""

cdef enum CopyKind:
    HOST_TO_DEVICE
    DEVICE_TO_HOST
    DEVICE_TO_DEVICE

cdef struct LaunchShape:
    unsigned int grid[3]
    unsigned int block[3]
    unsigned int shared_bytes

# A host kernel: `launch` calls it once for each task below grid[0], on the thread pool.
ctypedef void (*HostKernel)(const void* arguments, long task) noexcept nogil


cdef class Driver:
    # Every call names its device, and the driver selects it for the calling thread. Calls are made
    # with the GIL held, and release it around anything that blocks. The NULL stream is the default one.
    cdef readonly str kind  # "rocm", "cuda" or "cpu"

    cpdef int device_count(self) except -1
    cpdef object properties(self, int device)  # a DeviceProperties
    cpdef object target(self, int device)  # a Target
    cpdef object compiler(self)  # a Compiler; needs no device
    cpdef tuple memory_info(self, int device)  # free and total bytes
    cdef int select(self, int device) except -1
    cdef int synchronize(self, int device) except -1

    # The allocating calls return NULL, with no exception, when memory has run out.
    cdef void* allocate(self, int device, size_t nbytes) except? NULL
    cdef int free(self, int device, void* pointer, size_t nbytes) except -1
    cdef void* allocate_pinned(self, int device, size_t nbytes) except? NULL
    cdef int free_pinned(self, int device, void* pointer, size_t nbytes) except -1
    # Ordered on the stream: host memory must stay untouched until the stream has passed the copy.
    cdef int copy(self, int device, void* to, const void* source, size_t nbytes, CopyKind kind, void* stream) except -1

    cdef void* create_stream(self, int device) except? NULL  # never waits for the default stream
    cdef int destroy_stream(self, int device, void* stream) except -1
    cdef int synchronize_stream(self, int device, void* stream) except -1
    cdef int stream_done(self, int device, void* stream) except -1
    cdef int wait_event(self, int device, void* stream, void* event) except -1

    cdef void* create_event(self, int device, bint timing) except NULL
    cdef int destroy_event(self, int device, void* event) except -1
    cdef int record_event(self, int device, void* event, void* stream) except -1
    cdef int synchronize_event(self, int device, void* event) except -1
    cdef int event_done(self, int device, void* event) except -1
    cdef double elapsed_ms(self, int device, void* start, void* end) except? -1

    cdef void* load_module(self, int device, bytes code) except NULL
    cdef void* find_function(self, int device, void* module, str name) except NULL
    # `arguments` is the kernel's parameter block. It is read before the call returns.
    cdef int launch(
        self, int device, void* function, const LaunchShape* shape, const void* arguments, size_t nbytes, void* stream
    ) except -1

    # Capture turns the work put on a stream into a graph, in place of running it. GPUs only: see runtime/graph.
    cdef int begin_capture(self, int device, void* stream) except -1
    cdef void* end_capture(self, int device, void* stream) except NULL  # ready to launch
    cdef int launch_graph(self, int device, void* graph, void* stream) except -1
    cdef int destroy_graph(self, int device, void* graph) except -1
