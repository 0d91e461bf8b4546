"""What the calls of both kinds of kernel share: reading the arguments, and packing them for a launch."""

cimport cython
from libc.stdint cimport int64_t
from libcpp.string cimport string
from libcpp.vector cimport vector

from rocarray._core.runtime.device cimport Device
from rocarray._core.runtime.stream cimport Stream
from rocarray._core.strided cimport MAX_DIMS, Strided
from rocarray._core.user_kernels.arguments cimport Arguments
from rocarray._core.window.operation cimport Operation


cdef struct Role:
    bint raw, written


cdef struct Space:
    # The axes of a loop, from slowest to fastest. Each is an axis of the call, with any that were merged into it.
    int rank
    int axes[MAX_DIMS]
    int64_t extents[MAX_DIMS]


@cython.final
cdef class Instance:
    # A kernel with its types decided, on one device.
    cdef bytes codes  # of each parameter
    cdef Operation operation  # None unless the window runs it
    cdef dict variants  # what `_compile` returned, by layout


cdef class Template:
    cdef readonly str name
    cdef readonly Py_ssize_t nin, nout, nargs
    cdef readonly bint reduce_dims
    cdef tuple names
    cdef vector[Role] roles
    cdef dict instances

    cdef Call bind(self, tuple args, Stream stream)
    cdef str label(self, Py_ssize_t position)


@cython.final
cdef class Call:
    cdef Template template
    cdef list values  # plain arrays and scalars; the outputs are missing until they are made
    cdef Device device
    cdef Instance instance
    cdef int rank
    cdef int64_t extents[MAX_DIMS]
    cdef vector[int64_t] words  # the kernel's one parameter, a struct of those in operands.h
    cdef string layout  # two bytes for each parameter: see sources.read_layout
    cdef size_t array_bytes

    cdef Strided looped(self, Py_ssize_t position)  # the array there, or None if it is raw or a scalar
    cdef bint broadcast(self, Py_ssize_t count) except -1  # the first `count` values; False if none is looped over
    cdef int make_outputs(self, int rank, const int64_t* extents) except -1  # or check the given ones
    cdef tuple results(self, tuple args)  # the outputs, as they were given if they are our arrays
    cdef int separate_inputs(self, bint elementwise) except -1  # copy those that overlap an output
    cdef int64_t step(self, Strided array, int axis) noexcept
    cdef void merge_axes(self, Space* space, Py_ssize_t count) noexcept  # as far as the first `count` values allow
    cdef int put_indexer(self, const Space* space) except -1
    cdef int put_value(self, Py_ssize_t position, const Space* space, Stream stream) except -1
    cdef object variant(self, int first_rank, int second_rank)
    cdef Arguments arguments(self)


cdef inline int64_t size_of(const Space* space) noexcept:
    cdef int64_t size = 1
    cdef int axis
    for axis in range(space.rank):
        size *= space.extents[axis]
    return size


cdef inline int64_t divide_up(int64_t size, int64_t part) noexcept:
    return (size + part - 1) // part
