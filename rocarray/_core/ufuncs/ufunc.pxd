"""Elementwise operations, as `ndarray`'s operators call them."""

from rocarray._core.strided cimport Strided

cdef enum:  # Python's operators
    ADD, SUBTRACT, MULTIPLY, DIVIDE, FLOOR_DIVIDE, REMAINDER, DIVMOD, POWER
    LEFT_SHIFT, RIGHT_SHIFT, BITWISE_AND, BITWISE_OR, BITWISE_XOR
    LESS, LESS_EQUAL, EQUAL, NOT_EQUAL, GREATER, GREATER_EQUAL  # LESS + Py_LT, ..., LESS + Py_GE
    NEGATIVE, POSITIVE, ABSOLUTE, INVERT
    OPERATOR_COUNT


# `left <which> right`, where either is an array. Returns NotImplemented if the other asks to handle it.
cdef object binary_operator(int which, object left, object right)
# `target <which>= operand`. Returns `target`, or a new array if `target` stands for a scalar.
cdef object inplace_operator(int which, Strided target, object operand)
cdef object unary_operator(int which, Strided operand)
# A plain call of the `numpy.ufunc` `model`, such as `numpy.float32(2) * a` makes. None if it is not the usual kind.
cdef object call_for_numpy(object model, tuple inputs)
