"""A typed scalar operation, in the form that the window records."""

cdef enum:
    MAX_OPERANDS = 8  # inputs and outputs together


cdef class Operation:
    cdef readonly object definition  # a codegen Loop or Fold
    cdef int number  # identifies it in this process
    cdef int inputs
    cdef int outputs
    cdef int codes[MAX_OPERANDS]  # the inputs' types, then the outputs'
    cdef int cost  # roughly, in additions
    cdef bint has_routine  # in block_math
    cdef int state_size  # of a Fold's running value; 0 for a Loop


cpdef Operation operation(object definition)  # one object for each definition; look it up once, not at every call
cdef Operation copy_operation(int code)
cdef object definition_of(int number)
