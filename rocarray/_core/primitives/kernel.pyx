"""Launches the kernels of the primitives, which do not go through the window.

A kernel has one parameter: a struct of 8-byte members, which are the launch's arguments in order. An array becomes
the address of its first element, None a null pointer, an int an i64 or u64, and a float an f64. On a GPU the kernel is
`RA_KERNEL(threads) name(Arguments a)`, and on the CPU `extern "C" void name(const Arguments* a, long task)`.
`RA_FOR_EACH` in for_each.h makes either from one function of an index.
"""

from cpython.buffer cimport PyBUF_WRITE
from cpython.long cimport PyLong_AsUnsignedLongLongMask
from cpython.memoryview cimport PyMemoryView_FromMemory
from cpython.pyport cimport PY_SSIZE_T_MAX
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy

from rocarray._core.drivers.driver cimport LaunchShape
from rocarray._core.dtypes cimport item_size
from rocarray._core.runtime cimport trace
from rocarray._core.runtime.device cimport Device
from rocarray._core.runtime.stream cimport Stream, current_stream
from rocarray._core.strided cimport Strided

import functools

import numpy

from rocarray._core.codegen.source import assemble, only_kernels
from rocarray._core.runtime.kernel_cache import compile_ahead, compiles_at_once, load_module

cdef enum:
    MAX_ARGUMENTS = 500  # a GPU takes 4 KiB of parameters
    EACH_THREADS = 256  # as in for_each.h
    EACH_BLOCKS_PER_UNIT = 16
    EACH_TASKS_PER_THREAD = 4
    EACH_TASK_COST = 32768  # the least work that is worth waking a thread for

cdef dict known = {}


cdef class Written:
    """Marks an argument as an array that the kernel writes, and may also read."""

    cdef Strided array

    def __cinit__(self, Strided array not None):
        self.array = array


cdef char* address(Strided array, Stream stream, bint write, str cause) except? NULL:
    if array.buffer.counts:
        raise TypeError(f"{cause} needs an array that is in memory")
    return array.buffer.borrow(stream, write, cause) + array.offset


cdef class Kernel:
    """One entry point of a module, which is compiled and loaded at its first launch."""

    cdef Device device
    cdef void* function
    cdef str name
    cdef str source
    cdef tuple together  # the sources that are compiled with its own

    def __cinit__(self, Device device not None, str name not None, str source not None, tuple together not None):
        self.device, self.name, self.source, self.together = device, name, source, together

    def launch(self, unsigned int blocks, unsigned int threads, *arguments):
        """Run on the device's current stream. On the CPU, `blocks` counts the tasks and `threads` is ignored."""
        self.run(blocks, threads, arguments)

    def for_each(self, int64_t count, *arguments, int64_t cost=1):
        """Run a kernel made by RA_FOR_EACH for each index below `count`. `cost` is an index's, in additions."""
        cdef int64_t blocks, units = self.device.compute_units
        if self.device.is_host:
            blocks = <int64_t>min(1 + <double>count * cost / EACH_TASK_COST, <double>(units * EACH_TASKS_PER_THREAD))
            blocks = min(blocks, count)
        else:
            blocks = min((count + EACH_THREADS - 1) // EACH_THREADS, units * EACH_BLOCKS_PER_UNIT)
        self.run(blocks, EACH_THREADS, (count, blocks, *arguments))

    def _load(self, Stream stream, tuple arguments):
        def compute_operands():  # which may need kernels compiled too
            for argument in arguments:
                array = (<Written>argument).array if type(argument) is Written else argument
                if isinstance(array, Strided):
                    address(array, stream, False, self.name)

        compile_ahead(self.device, self.together, compute_operands)
        self.function = <void*><size_t>load_module(self.device, self.source).function(self.name)

    cdef int run(self, unsigned int blocks, unsigned int threads, tuple arguments) except -1:
        cdef uint64_t words[MAX_ARGUMENTS]
        cdef Stream stream = current_stream(self.device)
        cdef Strided array
        cdef LaunchShape shape
        cdef Py_ssize_t index, count = len(arguments)
        cdef size_t nbytes = 0
        cdef double real
        cdef bint write
        if count > MAX_ARGUMENTS:
            raise ValueError(f"{self.name} has {count} arguments, and a kernel takes at most {MAX_ARGUMENTS}")
        if blocks == 0:
            return 0
        if self.function == NULL:
            self._load(stream, arguments)
        for index in range(count):
            argument = arguments[index]
            write = type(argument) is Written
            if write or isinstance(argument, Strided):
                array = (<Written>argument).array if write else <Strided>argument
                words[index] = <size_t>address(array, stream, write, self.name)
                nbytes += min(<size_t>array.count * item_size(array.code), array.buffer.nbytes)
            elif isinstance(argument, float):
                real = argument
                memcpy(&words[index], &real, sizeof(double))
            else:
                words[index] = 0 if argument is None else PyLong_AsUnsignedLongLongMask(argument)
        shape.grid[0], shape.block[0], shape.shared_bytes = blocks, 1 if self.device.is_host else threads, 0
        shape.grid[1] = shape.grid[2] = shape.block[1] = shape.block[2] = 1
        token = trace.begin_kernel(stream)
        stream.launch(self.function, &shape, words, count * sizeof(uint64_t), None)
        if token is not None:
            trace.end_kernel(token, self.name, [self.name], [trace.source_line()], nbytes)
        return 0


def kernel(Device device not None, str text not None, str entry not None):
    """The kernel `entry` of `text`, which gets the device's prelude and may include the files of `kernels/`."""
    key = (device, device.target.cautious, text, entry)
    found = known.get(key)
    if found is None:
        source = assemble(device.target, text)
        found = known[key] = Kernel(device, entry, source, (source,))
    return found


def kernels(Device device not None, str text not None, *entries):
    """Those kernels of `text` that a routine is about to launch. They are compiled side by side, and no others are."""
    key = (device, device.target.cautious, text, entries)
    found = known.get(key)
    if found is None:
        whole, apart = assemble(device.target, text), len(entries) <= compiles_at_once(device)
        sources = [only_kernels(whole, (entry,) if apart else entries) for entry in entries]
        together = tuple(dict.fromkeys(sources))
        found = known[key] = tuple([Kernel(device, *each, together) for each in zip(entries, sources)])
    return found


def compute_units(Device device not None):
    """How many multiprocessors a GPU has, or how many threads the CPU uses."""
    return device.compute_units


def wave_size(Device device not None):
    """How many lanes a GPU's wavefront has."""
    return device.target.wave_size


def call_on_views(str name not None, function, *arguments):
    """On the CPU, call `function` in stream order, with NumPy's views of the arrays among the arguments."""
    cdef Stream stream = None
    cdef Strided array
    cdef size_t nbytes = 0
    cdef bint write
    cdef list passed = []
    address_space = PyMemoryView_FromMemory(<char*>1, PY_SSIZE_T_MAX, PyBUF_WRITE)
    for argument in arguments:
        write = type(argument) is Written
        if write or isinstance(argument, Strided):
            array = (<Written>argument).array if write else <Strided>argument
            if not array.buffer.device.is_host:
                raise ValueError(f"{name} cannot use NumPy on an array on {array.buffer.device}")
            stream = current_stream(array.buffer.device)
            start = <size_t>address(array, stream, write, name) - 1
            argument = numpy.ndarray(array.shape, array.dtype, address_space, start, array.strides)
            nbytes += argument.nbytes
        passed.append(argument)
    if stream is None:
        raise TypeError(f"{name} needs an array among its arguments")
    token = trace.begin_kernel(stream)
    stream.call(functools.partial(function, *passed))
    if token is not None:
        trace.end_kernel(token, name, [name], [trace.source_line()], nbytes)


def call_on_addresses(str name not None, Device device not None, function, *arguments):
    """Call a library's `function` with the current stream and the arguments, arrays and None as addresses."""
    cdef Stream stream = current_stream(device)
    cdef Strided array
    cdef size_t nbytes = 0
    cdef bint write
    cdef list passed = [stream]
    for argument in arguments:
        write = type(argument) is Written
        if write or isinstance(argument, Strided):
            array = (<Written>argument).array if write else <Strided>argument
            if array.buffer.device is not device:
                raise ValueError(f"{name} runs on {device}, and cannot use an array on {array.buffer.device}")
            argument = <size_t>address(array, stream, write, name)
            nbytes += <size_t>array.count * item_size(array.code)
        passed.append(0 if argument is None else argument)
    token = trace.begin_kernel(stream)
    function(*passed)
    if token is not None:
        trace.end_kernel(token, name, [name], [trace.source_line()], nbytes)


def starts_aligned(Strided array not None, size_t alignment):
    """Whether the first element's address is a multiple of `alignment`, or will be when the pool has given it one."""
    return (<size_t>array.buffer.pointer + array.offset) % alignment == 0
