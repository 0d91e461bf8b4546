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


# None: run the nodes one by one. `repeats` says that the kernel is known to run many times, as a graph's does.
cdef Kernel find_kernel(Device device, Program program, bint repeats)
