"""The call of a raw kernel: choose the device, check the sizes, borrow the arrays and launch."""

cimport cython
from cpython.long cimport PyLong_AsLongLongAndOverflow
from libc.stdint cimport INT32_MAX, UINT16_MAX, int64_t, uint64_t
from libc.string cimport memcpy

from rocarray._core.attributes cimport DataPointer
from rocarray._core.drivers.driver cimport LaunchShape
from rocarray._core.drivers.functions cimport Functions
from rocarray._core.dtypes cimport UINT8
from rocarray._core.runtime cimport trace
from rocarray._core.runtime.device cimport Device, current_device
from rocarray._core.runtime.stream cimport Stream, current_stream, refuse_capture
from rocarray._core.strided cimport Strided, new_array
from rocarray._core.user_kernels.arguments cimport Arguments, Signature

import operator

from rocarray._core.drivers.errors import DeviceError
from rocarray._core.runtime.stream import synchronize


cdef extern from "rocarray/_core/user_kernels/host_grid.h" namespace "rocarray" nogil:
    cdef cppclass HostGrid:
        void* kernel "call.kernel"
        void** arguments "call.arguments"
        void* enter
        void* entry
        unsigned int grid[3]
        unsigned int block[3]
        uint64_t blocks, tasks
        char fault[1024]

    void run_grid_task(const void* grid, long task)
    bint take_failure(HostGrid& grid)

cdef int TASKS_PER_THREAD = 16  # blocks may differ in their cost
cdef str DYNAMIC_SHARED = "max_dynamic_shared_size_bytes"


@cython.final
cdef class HostRun:
    # One launch on the CPU, which a graph may repeat.
    cdef Function function
    cdef Arguments arguments
    cdef HostGrid grid

    def __call__(self):
        cdef Device device = self.function.device
        cdef LaunchShape tasks
        tasks.grid[0] = self.grid.tasks
        device.driver.launch(device.index, <void*>run_grid_task, &tasks, &self.grid, sizeof(self.grid), NULL)
        if take_failure(self.grid):
            raise DeviceError(f"{self.function.name} failed on cpu, in {self.grid.fault.decode('utf-8', 'replace')}")


@cython.final
cdef class Function:
    """A kernel on one device. `variables` holds the arrays that view its module's variables, and may grow."""

    cdef Device device
    cdef Functions calls
    cdef public str name
    cdef Signature signature
    cdef dict variables
    cdef dict settings
    cdef size_t address, host_entry, host_enter
    cdef int64_t most_threads, most_shared, granted_shared

    def __cinit__(
        self, Device device not None, Functions calls not None, str name not None, parameters,
        dict variables not None, size_t address, size_t host_entry, size_t host_enter
    ):
        self.device, self.calls, self.name, self.variables = device, calls, name, variables
        self.address, self.host_entry, self.host_enter = address, host_entry, host_enter
        self.signature = Signature(name, parameters)
        self.settings = {}
        self.most_threads = self.attribute("max_threads_per_block")
        self.most_shared = <int64_t>calls.shared_limit - max(self.attribute("shared_size_bytes"), 0)
        self.granted_shared = min(self.attribute(DYNAMIC_SHARED), self.most_shared)

    def attribute(self, str name not None):
        return self.settings[name] if name in self.settings else self.calls.attribute(self.address, name)

    def set_attribute(self, str name not None, value):
        low = 0 if name == DYNAMIC_SHARED else -1
        high = self.most_shared if name == DYNAMIC_SHARED else 100
        if not low <= value <= high:
            raise ValueError(f"{self.name}: {name} must be from {low} to {high} on {self.device}, not {value}")
        self.calls.set_attribute(self.address, name, value)
        self.settings[name] = value
        if name == DYNAMIC_SHARED:
            self.granted_shared = value

    cdef int read_shape(self, grid, block, shared_mem, LaunchShape* shape) except -1:
        """Returns whether there is anything to run."""
        read_extents(self.name, "grid", grid, shape.grid, INT32_MAX, UINT16_MAX)
        read_extents(self.name, "block", block, shape.block, UINT16_MAX, UINT16_MAX)
        cdef double blocks = <double>shape.grid[0] * shape.grid[1] * shape.grid[2]
        cdef int64_t threads = <int64_t>shape.block[0] * shape.block[1] * shape.block[2]
        if threads > self.most_threads or (threads == 0 and blocks):
            raise ValueError(
                f"{self.name}: a block of {block} has {threads} threads, and on {self.device} this kernel takes "
                f"from 1 to {self.most_threads}"
            )
        if shape.block[2] > self.calls.deepest_block:
            raise ValueError(f"{self.name}: on {self.device}, block[2] may be {self.calls.deepest_block} at most")
        if blocks * threads > self.calls.most_threads:
            raise ValueError(
                f"{self.name}: a launch on {self.device} may have {self.calls.most_threads:.0f} threads (grid times "
                f"block) at most, not {blocks * threads:.0f}. Let each thread loop over several elements"
            )
        shape.shared_bytes = whole_number(self.name, "shared_mem", shared_mem, self.most_shared)
        if shape.shared_bytes > self.granted_shared:
            self.set_attribute(DYNAMIC_SHARED, shape.shared_bytes)
        return blocks != 0

    cdef int launch(self, const LaunchShape* shape, Arguments arguments, Stream stream, bint together) except -1:
        if self.variables:
            for variable in list(self.variables.values()):
                (<Strided>variable).buffer.borrow(stream, True, self.name)
        token = trace.begin_kernel(stream)
        if self.device.is_host:
            stream.call(self.on_host(shape, arguments))
        else:
            self.calls.launch(<void*>self.address, shape, arguments.addresses, stream.handle, together)
        if token is not None:
            trace.end_kernel(token, self.name, [self.name], [trace.source_line()], arguments.array_bytes)
        return 0 if arguments.guarded is None else self.signature.check_guarded(arguments)

    cdef HostRun on_host(self, const LaunchShape* shape, Arguments arguments):
        cdef HostRun run = HostRun.__new__(HostRun)
        run.function, run.arguments = self, arguments
        run.grid.kernel, run.grid.arguments = <void*>self.address, arguments.addresses
        run.grid.enter, run.grid.entry = <void*>self.host_enter, <void*>self.host_entry
        memcpy(run.grid.grid, shape.grid, sizeof(shape.grid))
        memcpy(run.grid.block, shape.block, sizeof(shape.block))
        run.grid.blocks = <uint64_t>shape.grid[0] * shape.grid[1] * shape.grid[2]
        run.grid.tasks = min(run.grid.blocks, <uint64_t>self.device.compute_units * TASKS_PER_THREAD)
        return run


cdef int launch_packed(object function, int64_t blocks, int64_t threads, Arguments arguments, Stream stream) except -1:
    cdef LaunchShape shape
    if (<Function?>function).read_shape(blocks, threads, 0, &shape):
        (<Function>function).launch(&shape, arguments, stream, False)
    return 0


cdef int64_t whole_number(str name, str what, value, int64_t most) except -1:
    cdef int overflow
    if type(value) is not int:
        try:
            value = int(value) if isinstance(value, float) and value.is_integer() else operator.index(value)
        except TypeError:
            raise TypeError(f"{name}: {what} takes whole numbers, not {value!r}") from None
    cdef int64_t number = PyLong_AsLongLongAndOverflow(value, &overflow)  # -1 if it overflows
    if not 0 <= number <= most:
        raise ValueError(f"{name}: {value} is out of range for {what}, which takes from 0 to {most} there")
    return number


cdef int read_extents(str name, str what, given, unsigned int* extents, int64_t first_most, int64_t most) except -1:
    cdef tuple sizes = tuple(given) if isinstance(given, (tuple, list)) else (given,)
    cdef Py_ssize_t axis, count = len(sizes)
    if not 1 <= count <= 3:
        raise ValueError(f"{name}: {what} must have one, two or three sizes, not {count}")
    for axis in range(3):
        extents[axis] = whole_number(name, what, sizes[axis], most if axis else first_most) if axis < count else 1
    return 0


cdef Device device_of(tuple values):
    for value in values:
        if isinstance(value, Strided):
            return (<Strided>value).buffer.device
        if type(value) is DataPointer:
            return (<DataPointer>value).array.buffer.device
    return current_device()


cdef class Launcher:
    """The base of RawKernel, which supplies `_function(device)`."""

    cdef readonly str name
    cdef bint together
    cdef dict functions

    def __cinit__(self):
        self.functions = {}

    def __init__(self, str name not None, bint together):
        self.name, self.together = name, together
        self.functions.clear()

    def __call__(self, grid, block, args, shared_mem=0, Stream stream=None, enable_cooperative_groups=False):
        cdef LaunchShape shape
        if not isinstance(args, (tuple, list)):
            raise TypeError(f"{self.name}: args must be a tuple, such as `(x,)`, not {type(args).__name__}")
        cdef tuple values = tuple(args)
        if stream is None:
            stream = current_stream(device_of(values))
        elif stream.capture is None:
            refuse_capture(stream.device, "launching on another stream")
            if stream.arena.reserved_for_graph:
                raise RuntimeError("this stream belongs to a graph whose capture has ended; make a new Stream")
        cdef Function function = self.functions.get(stream.device)
        if function is None:
            function = self.functions[stream.device] = self._function(stream.device)
        cdef bint has_work = function.read_shape(grid, block, shared_mem, &shape)
        cdef Arguments arguments = function.signature.pack(values, stream)
        if has_work:
            function.launch(&shape, arguments, stream, self.together or enable_cooperative_groups)


def variable_bytes(Device device not None, size_t address, int64_t nbytes):
    """A uint8 array on memory that belongs to a loaded module, and so is never freed."""
    refuse_capture(device, "the first get_global of a variable")
    synchronize(device)  # earlier launches, on any stream, had no buffer to note their use on
    cdef Strided array = new_array(device, UINT8, 1, &nbytes, NULL)
    array.buffer.pointer = <char*>address
    array.buffer.escaped = True
    array.buffer.stream = current_stream(device)
    return array
