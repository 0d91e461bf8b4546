"""The base of every driver. driver.pxd says what each call must do."""


cdef class Driver:
    """One kind of device. Subclasses also have `version`, a string."""

    cpdef int device_count(self) except -1:
        raise NotImplementedError

    cpdef object properties(self, int device):
        raise NotImplementedError

    cpdef object target(self, int device):
        raise NotImplementedError

    cpdef object compiler(self):
        raise NotImplementedError

    cpdef tuple memory_info(self, int device):
        raise NotImplementedError

    cdef int select(self, int device) except -1:
        raise NotImplementedError

    cdef int synchronize(self, int device) except -1:
        raise NotImplementedError

    cdef void* allocate(self, int device, size_t nbytes) except? NULL:
        raise NotImplementedError

    cdef int free(self, int device, void* pointer, size_t nbytes) except -1:
        raise NotImplementedError

    cdef void* allocate_pinned(self, int device, size_t nbytes) except? NULL:
        raise NotImplementedError

    cdef int free_pinned(self, int device, void* pointer, size_t nbytes) except -1:
        raise NotImplementedError

    cdef int copy(self, int device, void* to, const void* source, size_t nbytes, CopyKind kind, void* stream) except -1:
        raise NotImplementedError

    cdef void* create_stream(self, int device) except? NULL:
        raise NotImplementedError

    cdef int destroy_stream(self, int device, void* stream) except -1:
        raise NotImplementedError

    cdef int synchronize_stream(self, int device, void* stream) except -1:
        raise NotImplementedError

    cdef int stream_done(self, int device, void* stream) except -1:
        raise NotImplementedError

    cdef int wait_event(self, int device, void* stream, void* event) except -1:
        raise NotImplementedError

    cdef void* create_event(self, int device, bint timing) except NULL:
        raise NotImplementedError

    cdef int destroy_event(self, int device, void* event) except -1:
        raise NotImplementedError

    cdef int record_event(self, int device, void* event, void* stream) except -1:
        raise NotImplementedError

    cdef int synchronize_event(self, int device, void* event) except -1:
        raise NotImplementedError

    cdef int event_done(self, int device, void* event) except -1:
        raise NotImplementedError

    cdef double elapsed_ms(self, int device, void* start, void* end) except? -1:
        raise NotImplementedError

    cdef void* load_module(self, int device, bytes code) except NULL:
        raise NotImplementedError

    cdef void* find_function(self, int device, void* module, str name) except NULL:
        raise NotImplementedError

    cdef int launch(
        self, int device, void* function, const LaunchShape* shape, const void* arguments, size_t nbytes, void* stream
    ) except -1:
        raise NotImplementedError

    cdef int begin_capture(self, int device, void* stream) except -1:
        raise NotImplementedError

    cdef void* end_capture(self, int device, void* stream) except NULL:
        raise NotImplementedError

    cdef int launch_graph(self, int device, void* graph, void* stream) except -1:
        raise NotImplementedError

    cdef int destroy_graph(self, int device, void* graph) except -1:
        raise NotImplementedError
