"""The kernels of a device, and when a fused one is worth compiling.

Fusing changes no bits, so the choice is one of time alone. A group runs unfused until the time that it has lost,
scaled by how often it can be expected to come back, would have paid for the compile.
"""

cimport cython
from libc.stdint cimport uintptr_t

from rocarray._core.runtime.deferred cimport flush_all

import contextlib
import warnings

from rocarray._core.codegen import gpu, host
from rocarray._core.drivers.errors import CompileError
from rocarray._core.runtime.kernel_cache import compile_ahead, load_module

cdef struct Costs:
    # In seconds. Only their orders of magnitude matter.
    double byte
    double launch
    double compile
    double compile_per_node

cdef Costs GPU_COSTS = Costs(1e-12, 4e-6, 0.04, 0.001)
cdef Costs HOST_COSTS = Costs(5e-11, 2e-7, 0.08, 0.004)
cdef double DISK_LOOKUP = 0.002  # generating the source, and loading it if an earlier process compiled it

cdef enum:
    MOST_OPTIMISM = 32
    MOST_UNCOMPILED = 4096  # descriptions remembered in the hope that they come back

cdef bint eager = False
cdef int uncompiled = 0


@cython.final
@cython.no_gc
cdef class Kernel:
    """A compiled kernel, or the tally of one that is not compiled yet."""


@contextlib.contextmanager
def fusing_eagerly():
    """Compile every group at first sight, so that a test exercises fused kernels without having to repeat."""
    global eager
    before, eager = eager, True
    try:
        yield
        flush_all("test")
    finally:
        eager = before


cdef Kernel find_kernel(Device device, Program program, bint repeats):
    cdef Kernel kernel = kernel_for(device, program.key())
    if kernel.entries[0] == NULL and program.group.end - program.group.start > 1 and not kernel.broken:
        consider(device, program, kernel, repeats or eager)
    return kernel if kernel.entries[0] else None


cdef bint foresee(Device device, Program program, bint repeats, dict wanted) except -1:
    cdef bytes key = program.key()
    cdef Kernel kernel = kernel_for(device, key)
    if kernel.entries[0]:
        return True
    if program.group.end - program.group.start > 1:
        if kernel.broken or not (repeats or eager or saving(device, program) >= compile_time(device, program)):
            return False
    if key not in wanted:
        wanted[key] = program.describe()
    return True


cdef int load_kernels(Device device, dict wanted) except -1:
    sources = [generator_for(device).generate(description, device.target) for description in wanted.values()]
    if len(sources) > 1:
        compile_ahead(device, sources)
    for position, (key, description) in enumerate(wanted.items()):
        install(device, kernel_for(device, key), description, load_module(device, sources[position], position == 0))
    return 0


cdef inline Kernel kernel_for(Device device, bytes key):
    global uncompiled
    cdef Kernel kernel = <Kernel>device.kernels.get(key)
    if kernel is not None:
        return kernel
    uncompiled += 1
    if uncompiled > MOST_UNCOMPILED:
        uncompiled = 0
        device.kernels = {known: value for known, value in device.kernels.copy().items() if (<Kernel>value).entries[0]}
    return device.kernels.setdefault(key, Kernel.__new__(Kernel))


cdef double saving(Device device, Program program) noexcept:
    cdef Costs* costs = &HOST_COSTS if device.is_host else &GPU_COSTS
    cdef int launches = program.group.end - program.group.start - 1
    return (program.unfused_bytes - program.moved_bytes()) * costs.byte + launches * costs.launch


cdef double compile_time(Device device, Program program) noexcept:
    cdef Costs* costs = &HOST_COSTS if device.is_host else &GPU_COSTS
    return costs.compile + (program.group.end - program.group.start) * costs.compile_per_node


cdef int consider(Device device, Program program, Kernel kernel, bint repeats) except -1:
    cdef double expected
    kernel.lost += saving(device, program)
    kernel.sightings = min(kernel.sightings + 1, MOST_OPTIMISM)
    # What has been seen once may never come again. What has been seen several times is almost surely in a loop.
    expected = kernel.lost * min(kernel.sightings * kernel.sightings, MOST_OPTIMISM)
    try:
        if repeats or expected >= compile_time(device, program):
            load(device, program, kernel, True)
        elif expected >= DISK_LOOKUP and kernel.sightings > 1 and not kernel.looked_on_disk:
            kernel.looked_on_disk = True
            load(device, program, kernel, False)
    except CompileError as error:
        kernel.broken = True
        warnings.warn(f"a fused kernel did not compile, so its operations run one by one: {error}", RuntimeWarning)
    return 0


cdef int load(Device device, Program program, Kernel kernel, bint compile) except -1:
    description = program.describe()
    source = generator_for(device).generate(description, device.target)
    return install(device, kernel, description, load_module(device, source, compile))


cdef int install(Device device, Kernel kernel, object description, object module) except -1:
    if module is not None:
        addresses = [module.function(name) for name in generator_for(device).entry_points(description)]
        for index, address in enumerate(addresses):
            kernel.entries[index] = <void*><uintptr_t>address
    return 0


cdef object generator_for(Device device):
    return host if device.is_host else gpu
