"""The record of differentiable operations, and the pass that runs it backward."""

cimport cython
from libc.stdint cimport uint64_t

from rocarray._core.runtime.device cimport Device
from rocarray._core.strided cimport Strided, new_view


@cython.final
cdef class Modes:
    # One thread's settings.
    cdef public bint recording
    cdef public int narrow_on_gpus  # autocast's type code, or -1
    cdef public int narrow_on_cpu
    cdef public dict casts  # autocast's copies of leaves, or None if it keeps none
    cdef public object stash  # inside `checkpoint`, what trades each Saved for something else that has `unpack`
    cdef list callbacks  # for the end of the running pass; None outside one


@cython.final
cdef class Saved:
    cdef tuple items
    cdef size_t writes
    cpdef tuple unpack(self, str name)


cdef class Node:
    cdef str name
    cdef tuple parents  # for each input a Node, or None if it needs no gradient. A leaf has no tuple.
    cdef tuple pullbacks  # for each input, the function that gives its gradient
    cdef tuple picks  # for each pullback, the places of the saved items that it takes; None if each takes all
    cdef object saved  # a Saved or its stand-in, a tuple that holds no array, or None once it has been freed
    cdef uint64_t sequence  # greater than each parent's
    cdef tuple shape  # of the output; None if there are several, whose gradients then come in a dict by position
    cdef int code
    cdef Device device
    cdef dict hooks

    cdef int link(self, str name, tuple parents, Strided output) except -1
    cdef tuple unpack(self)
    cdef object run(self, object gradient)  # a sequence with a gradient or None for each parent


cpdef Modes modes()
cpdef object save(tuple items)  # what `Node.saved` holds
cdef int run_backward(Node root, Strided gradient, bint retain) except -1


cdef inline Strided alias(Strided array):
    # A plain view that keeps no other array alive, and whose shape nobody else can set. It is never a scalar.
    cdef Strided view = new_view(array, array.code, array.rank, array.extents, array.steps, array.offset)
    view.owner = None
    view.writeable |= array.is_scalar
    return view
