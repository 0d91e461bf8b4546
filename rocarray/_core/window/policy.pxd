"""The kernels of a device, and when a fused one is worth compiling."""

from rocarray._core.runtime.device cimport Device
from rocarray._core.window.grouping cimport GROUP_FOLDS
from rocarray._core.window.program cimport Program


cdef class Kernel:
    cdef void* entries[1 + 2 * GROUP_FOLDS]  # as Description.entry_points lists them; NULL until it is compiled
    cdef double lost  # seconds, by running its nodes one by one
    cdef int sightings
    cdef bint looked_on_disk
    cdef bint broken


# `repeats` says that the kernel is known to run many times, as a graph's does.

# None means that a group should run node by node, or that a single node's kernel has to be loaded first.
cdef Kernel find_kernel(Device device, Program program, bint repeats)
# Add the program's description to `wanted`, if its kernel is missing and will be needed. Returns whether it will run.
cdef bint foresee(Device device, Program program, bint repeats, dict wanted) except -1
cdef int load_kernels(Device device, dict wanted) except -1  # raises only for the first
