"""The logic of a GPU driver, written once over the calls that HIP and CUDA share."""

from cpython.exc cimport PyErr_CheckSignals, PyErr_SetInterrupt
from cpython.ref cimport Py_DECREF, Py_INCREF
from libc.stdint cimport UINT32_MAX
from posix.time cimport CLOCK_MONOTONIC, clock_gettime, timespec
from posix.unistd cimport usleep

from rocarray._core.drivers cimport api
from rocarray._core.drivers.driver cimport DEVICE_TO_HOST, HOST_TO_DEVICE, CopyKind, Driver, LaunchShape
from rocarray._core.drivers.long_calls cimport begin_long_call, end_long_call

import os

from rocarray._core.drivers import symbols
from rocarray._core.drivers.errors import DeviceError
from rocarray._core.drivers.interruptions import is_interruption


cdef extern from "Python.h":
    int Py_AddPendingCall(int (*call)(void*) except -1, void* argument)

# HIP may read a code object again after loading it, and modules are never unloaded.
cdef list loaded_images = []
cdef dict spoiled = {}  # by driver and device: what raises the error for work that was cut short there

ctypedef int (*AllocateManaged)(void** pointer, size_t nbytes, unsigned int flags) noexcept nogil
ctypedef int (*Advise)(const void* pointer, size_t nbytes, int advice, int device) noexcept nogil
cdef unsigned int ATTACH_GLOBAL = 1
cdef int SET_COARSE_GRAIN = 100

# A short wait keeps a core busy, as the vendors' do. A long one sleeps, and so ends late by at most NAP_SHARE of it.
cdef double BUSY_SECONDS = 0.05
cdef double NAP_SHARE = 0.002
cdef double LONGEST_NAP_SECONDS = 0.01


cdef inline double now() noexcept nogil:
    cdef timespec time
    clock_gettime(CLOCK_MONOTONIC, &time)
    return time.tv_sec + 1e-9 * time.tv_nsec


cdef inline double thread_count(const LaunchShape* shape) noexcept:
    cdef double grid = <double>shape.grid[0] * shape.grid[1] * shape.grid[2]  # an integer could overflow
    return grid * shape.block[0] * shape.block[1] * shape.block[2]


cdef inline int refuse_spoiled(GpuDriver driver, int device) except -1:
    if spoiled and (driver, device) in spoiled:
        spoiled[driver, device]()
    return 0


cdef class GpuDriver(Driver):
    """The base of the HIP and CUDA drivers. Each binds `api`, then calls `start`."""

    cdef int start(self, str name, str blocking_variable) except -1:
        cdef int status
        with nogil:
            status = self.api.initialize(0)
            if status == api.SUCCESS:
                status = self.api.device_count(&self.count)
        self.problem = ""
        if status not in (api.SUCCESS, api.NO_DEVICE):
            self.count = 0
            self.problem = f"{name} ({self.library.path}) did not start: {self.describe(status)}."
        elif status == api.NO_DEVICE or self.count == 0:
            self.count = 0
            self.problem = f"{name} ({self.library.path}) finds no device that it supports."
        self.launch_blocking = self.asked_to_block = os.environ.get(blocking_variable, "").strip() not in ("", "0")
        self.capturing = set()
        os.register_at_fork(after_in_child=self._note_fork)
        return 0

    def _note_fork(self):
        self.forked = True

    cdef int make_current(self, int device) except -1:
        raise NotImplementedError

    cdef str describe(self, int status):
        raise NotImplementedError

    cdef void forget_error(self) noexcept:
        pass

    cdef object new_compiler(self):
        raise NotImplementedError

    cdef int check(self, int status, str action) except -1:
        if status == api.SUCCESS:
            return 0
        self.forget_error()
        error = MemoryError if status == api.OUT_OF_MEMORY else DeviceError
        raise error(f"{action} failed on {self.kind}: {self.describe(status)}")

    cdef int finished(self, int status, str action) except -1:
        """Read the answer to a query."""
        if status == api.NOT_READY:
            self.forget_error()
        else:
            self.check(status, action)
        return status == api.SUCCESS

    cdef int allocated(self, int status, str action) except -1:
        """Return whether an allocation succeeded. Running out of memory is for the pool to deal with."""
        if status == api.OUT_OF_MEMORY:
            self.forget_error()
        else:
            self.check(status, action)
        return status == api.SUCCESS

    cdef int wait(self, int device, HandleCall query, HandleCall finish, void* handle, str action) except -1:
        """Wait by asking again and again, because the vendors' own waits ignore Ctrl-C."""
        cdef int status
        cdef double start = now()
        self.select(device)
        with nogil:
            status = query(handle)
        while status == api.NOT_READY:
            begin_long_call()
            with nogil:
                if now() - start > BUSY_SECONDS:
                    usleep(<unsigned int>(1e6 * min((now() - start) * NAP_SHARE, LONGEST_NAP_SECONDS)))
                status = query(handle)
                while status == api.NOT_READY and now() - start < BUSY_SECONDS:
                    status = query(handle)
                end_long_call()
            self.forget_error()
            if status == api.NOT_READY:
                PyErr_CheckSignals()
        if status == api.SUCCESS:
            with nogil:
                status = finish(handle)
        self.check(status, action)
        return refuse_spoiled(self, device)

    def spoil(self, int device, refuse):
        """Make every wait for a device end by calling `refuse`, which raises, until that is None again.

        An aborted collective looks finished to the driver, and what was computed from it must not be read.
        """
        if refuse is None:
            spoiled.pop((self, device), None)
        else:
            spoiled[self, device] = refuse

    cdef int release(self, int device, HandleCall call, void* handle, str action) except -1:
        """Give something back. Destructors call this, also in a forked child and while the process exits."""
        cdef int status
        if self.forked:
            return 0
        try:
            self.select(device)
        finally:  # there will be no second chance, and these calls take a handle of any device
            with nogil:
                status = call(handle)
        return 0 if status == api.DEINITIALIZED else self.check(status, action)

    cpdef int device_count(self) except -1:
        return self.count

    cpdef object compiler(self):
        if self.gpu_compiler is None:
            self.gpu_compiler = self.new_compiler()
        return self.gpu_compiler

    cpdef tuple memory_info(self, int device):
        cdef size_t free, total
        self.select(device)
        self.check(self.api.memory_info(&free, &total), "reading the free memory")
        return free, total

    def device_holding(self, int asking, size_t address):
        """Return the index of the device that has an address in its memory, or None. Any device may do the asking."""
        cdef int index = -1
        self.select(asking)
        if self.api.pointer_attribute(&index, api.POINTER_DEVICE, <void*>address) != api.SUCCESS:
            self.forget_error()
            return None
        return index if 0 <= index < self.count else None

    def require(self, int device):
        """Raise unless this process can use the device."""
        if self.forked:
            raise DeviceError(
                f"{self.kind}:{device} cannot be used here: this process was forked after its parent had started the "
                "GPU. Use multiprocessing's 'spawn' start method, fork before the first use, or use the 'cpu' device."
            )
        if not 0 <= device < self.count:
            raise DeviceError(f"there is no device {self.kind}:{device}: {self.count} of that kind are visible")

    cdef int select(self, int device) except -1:
        if self.forked or not 0 <= device < self.count:
            self.require(device)
        return self.make_current(device)

    cdef int synchronize(self, int device) except -1:
        cdef int status
        self.select(device)
        with nogil:
            status = self.api.synchronize()
        self.check(status, "waiting for the device")
        return refuse_spoiled(self, device)

    cdef void* allocate(self, int device, size_t nbytes) except? NULL:
        cdef void* pointer
        cdef int status
        self.select(device)
        with nogil:
            status = self.api.allocate(&pointer, max(nbytes, <size_t>1))
        return pointer if self.allocated(status, "allocating memory") else NULL

    def allocate_managed(self, int device, size_t nbytes):
        """Return the address of memory that moves between the host and the devices as they use it, or 0 for none."""
        cdef void* pointer
        cdef int status
        cdef AllocateManaged allocate = <AllocateManaged><size_t>self._address(symbols.ALLOCATE_MANAGED[self.kind])
        cdef Advise advise = <Advise><size_t>(self._address(symbols.HIP_ADVISE) if self.kind == "rocm" else 0)
        nbytes = max(nbytes, <size_t>1)
        self.select(device)
        with nogil:
            status = allocate(&pointer, nbytes, ATTACH_GLOBAL)
        if not self.allocated(status, "allocating managed memory"):
            return 0
        if advise != NULL:  # HIP's starts fine-grained, where an MI200 drops atomic additions of floats
            with nogil:
                status = advise(pointer, nbytes, SET_COARSE_GRAIN, device)
            if status:
                self.free(device, pointer, nbytes)
                self.check(status, "making managed memory coarse-grained")
        return <size_t>pointer

    def _address(self, str name):
        address = self.library.address(name)
        if address is None:
            raise DeviceError(f"{self.library.path} has no {name}")
        return address

    cdef int free(self, int device, void* pointer, size_t nbytes) except -1:
        return self.release(device, self.api.free, pointer, "freeing memory")

    cdef void* allocate_pinned(self, int device, size_t nbytes) except? NULL:
        cdef void* pointer
        cdef int status
        self.select(device)
        with nogil:
            status = self.api.allocate_pinned(&pointer, max(nbytes, <size_t>1), api.PINNED_PORTABLE)
        return pointer if self.allocated(status, "allocating pinned memory") else NULL

    cdef int free_pinned(self, int device, void* pointer, size_t nbytes) except -1:
        return self.release(device, self.api.free_pinned, pointer, "freeing pinned memory")

    cdef int copy(self, int device, void* to, const void* source, size_t nbytes, CopyKind kind, void* stream) except -1:
        cdef int status
        self.select(device)
        if nbytes == 0:
            return 0
        with nogil:
            if kind == HOST_TO_DEVICE:
                status = self.api.upload(to, source, nbytes, stream)
            elif kind == DEVICE_TO_HOST:
                status = self.api.download(to, source, nbytes, stream)
            else:
                status = self.api.copy(to, source, nbytes, stream)
        return self.check(status, "copying memory")

    cdef void* create_stream(self, int device) except? NULL:
        cdef void* stream
        cdef int status
        self.select(device)
        with nogil:  # it may have to set up a hardware queue
            status = self.api.create_stream(&stream, api.STREAM_NON_BLOCKING)
        self.check(status, "creating a stream")
        return stream

    cdef int destroy_stream(self, int device, void* stream) except -1:
        return self.release(device, self.api.destroy_stream, stream, "destroying a stream")

    cdef int synchronize_stream(self, int device, void* stream) except -1:
        return self.wait(device, self.api.query_stream, self.api.synchronize_stream, stream, "waiting for a stream")

    cdef int stream_done(self, int device, void* stream) except -1:
        self.select(device)
        return self.finished(self.api.query_stream(stream), "querying a stream")

    cdef int wait_event(self, int device, void* stream, void* event) except -1:
        cdef int status
        self.select(device)
        with nogil:  # like a launch, it blocks when the queue is full
            status = self.api.wait_event(stream, event, 0)
        return self.check(status, "making a stream wait for an event")

    cdef void* create_event(self, int device, bint timing) except NULL:
        cdef void* event
        self.select(device)
        self.check(self.api.create_event(&event, 0 if timing else api.EVENT_DISABLE_TIMING), "creating an event")
        return event

    cdef int destroy_event(self, int device, void* event) except -1:
        return self.release(device, self.api.destroy_event, event, "destroying an event")

    cdef int record_event(self, int device, void* event, void* stream) except -1:
        cdef int status
        self.select(device)
        with nogil:  # a queue that is full behind a collective drains only if another thread can abort that
            status = self.api.record_event(event, stream)
        return self.check(status, "recording an event")

    cdef int synchronize_event(self, int device, void* event) except -1:
        return self.wait(device, self.api.query_event, self.api.synchronize_event, event, "waiting for an event")

    cdef int event_done(self, int device, void* event) except -1:
        cdef int status
        self.select(device)
        with nogil:  # it may need a lock that a blocked thread holds
            status = self.api.query_event(event)
        return self.finished(status, "querying an event")

    cdef double elapsed_ms(self, int device, void* start, void* end) except? -1:
        cdef float milliseconds
        self.select(device)
        self.check(self.api.elapsed_time(&milliseconds, start, end), "reading the time between two events")
        return milliseconds

    cdef void* load_module(self, int device, bytes code) except NULL:
        cdef const char* image = code
        cdef void* module
        cdef int status
        self.select(device)
        begin_long_call()
        with nogil:
            status = self.api.load_module(&module, image)
            end_long_call()
        self.check(status, "loading a compiled kernel")
        loaded_images.append(code)
        return module

    cdef void* find_function(self, int device, void* module, str name) except NULL:
        cdef bytes encoded = name.encode()
        cdef const char* symbol = encoded
        cdef void* function
        cdef int status = api.NOT_FOUND
        self.select(device)
        if b"\0" not in encoded:
            with nogil:  # a driver may put off loading the code until now
                status = self.api.find_function(&function, module, symbol)
        if status == api.NOT_FOUND:
            self.forget_error()
            raise DeviceError(f"the module has no kernel named {name!r}")
        self.check(status, "finding a kernel")
        return function

    cdef int launch(
        self, int device, void* function, const LaunchShape* shape, const void* arguments, size_t nbytes, void* stream
    ) except -1:
        cdef double threads = thread_count(shape)
        cdef void* extra[5]
        cdef int status
        if threads > UINT32_MAX:  # HIP would silently run only a part of it
            raise ValueError(f"a launch may have at most {UINT32_MAX} threads (grid times block), not {threads:.0f}")
        self.select(device)
        if threads == 0:
            return 0
        extra[0], extra[1] = <void*><size_t>api.LAUNCH_BUFFER_POINTER, <void*>arguments
        extra[2], extra[3] = <void*><size_t>api.LAUNCH_BUFFER_SIZE, &nbytes
        extra[4] = <void*>self.launch_end
        with nogil:  # it blocks when the queue is full
            status = self.api.launch(
                function, shape.grid[0], shape.grid[1], shape.grid[2], shape.block[0], shape.block[1], shape.block[2],
                shape.shared_bytes, stream, NULL, &extra[0] if nbytes else NULL
            )
        if status != api.SUCCESS:
            self.check(status, "launching a kernel")
        if self.launch_blocking and <size_t>stream not in self.capturing:
            try:
                self.wait(device, self.api.query_stream, self.api.synchronize_stream, stream, "running a kernel")
            except KeyboardInterrupt:  # raised from here, it would make the caller launch the kernel again
                PyErr_SetInterrupt()
            except BaseException as error:
                if not is_interruption(error):
                    raise
                Py_INCREF(error)
                Py_AddPendingCall(raise_later, <void*>error)
        return 0

    cdef int begin_capture(self, int device, void* stream) except -1:
        self.select(device)
        # Relaxed, because memory is allocated and kernels are loaded while the capture goes on.
        self.check(self.api.begin_capture(stream, api.CAPTURE_RELAXED), "starting a capture")
        self.capturing.add(<size_t>stream)
        return 0

    cdef void* end_capture(self, int device, void* stream) except NULL:
        cdef void* graph
        cdef void* executable
        cdef int status
        self.select(device)
        self.capturing.discard(<size_t>stream)
        self.check(self.api.end_capture(stream, &graph), "ending a capture")
        with nogil:
            status = self.api.instantiate_graph(&executable, graph, 0)
            self.api.destroy_graph(graph)
        self.check(status, "preparing a graph")
        return executable

    cdef int launch_graph(self, int device, void* graph, void* stream) except -1:
        cdef int status
        self.select(device)
        with nogil:
            status = self.api.launch_executable(graph, stream)
        return self.check(status, "launching a graph")

    cdef int destroy_graph(self, int device, void* graph) except -1:
        return self.release(device, self.api.destroy_executable, graph, "destroying a graph")


cdef int raise_later(void* owned) except -1:
    error = <object>owned
    Py_DECREF(error)
    raise error
