"""The way in to the window: every elementwise operation and reduction is recorded here.

Callers have checked shapes, casting rules, writeability, and that all arrays are on one device. Inputs are
broadcast and cast to the operation's types, and results to the outputs' types. Any overlap between inputs and
outputs is safe. Work goes to the current stream of the output's device.
"""

from cpython.object cimport PyObject
from libc.stdint cimport uint64_t

from rocarray._core.dtypes cimport Constant
from rocarray._core.strided cimport Strided
from rocarray._core.window.operation cimport Operation


cdef struct Input:
    PyObject* array  # a Strided that the caller keeps alive, or NULL for a constant
    Constant constant  # already of the operation's type for this input


# `second` is the other result of an operation that has two, of the same shape; otherwise None.
cdef int record(Operation operation, const Input* inputs, Strided out, Strided second) except -1
cdef int record_copy(Strided out, Strided source) except -1  # `source` may have extra leading axes of extent 1
cdef int record_fill(Strided out, const Constant* value) except -1

# Fold inputs[0], an array, over the axes whose bits are set in `axes`; further inputs are broadcast to its shape.
# `out` has the remaining axes, with or without the folded ones as extents of 1. Folding no elements gives the
# Fold's starting value, finished. `divisor` is `n` in the Fold's `finish`.
cdef int record_reduction(Operation fold, const Input* inputs, uint64_t axes, double divisor, Strided out) except -1

# Announce that the next `pieces` recorded operations fill the new array `out`, a rectangular piece each
# (concatenate, stack, roll, pad), so that they can share one kernel with each other and with their readers.
cdef int record_assembly(Strided out, Py_ssize_t pieces) except -1
