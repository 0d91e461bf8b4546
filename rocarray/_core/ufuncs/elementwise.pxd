"""One row of the table of operations, applied to operands that need no conversion."""

cimport cython
from cpython.object cimport PyObject

from rocarray._core.runtime.device cimport Device
from rocarray._core.strided cimport Strided
from rocarray._core.window.operation cimport Operation

cdef enum:
    MAX_INPUTS = 3


cdef int require_writeable(Strided out) except -1


@cython.final
cdef class Elementwise:
    cdef readonly str name
    cdef readonly int nin
    cdef readonly int nout
    cdef readonly bint compares
    cdef readonly bint is_power
    cdef bint selects  # `where`, which is no ufunc: its 0-d results are arrays
    cdef list operations  # by the operands' kinds, filled as they are met

    # The usual call: arrays and scalars, default keywords, at most one `out`. Returns None, having done nothing, for
    # any other, which is then a case for `ufunc_calls`.
    cdef object apply(self, PyObject** operands, Strided out)
    cdef bint needs_care(self, Operation operation, PyObject** operands, const int* kinds) except -1
    cdef object execute(
        self, Operation operation, PyObject** operands, Strided out, Strided second, Strided mask, char order,
        Device device, bint scalars
    )


# Takes over from `apply`, and may decline as it does, when an operand or `out` is a tensor.
ctypedef object (*TensorCall)(Elementwise row, PyObject** operands, Strided out)
cdef void register_tensor_call(TensorCall call) noexcept
