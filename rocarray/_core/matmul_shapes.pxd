"""The shapes and steps of the three arrays of a matrix product."""

from libc.stdint cimport int64_t

from rocarray._core.strided cimport MAX_DIMS, Strided

cdef enum:  # the arrays of c = a @ b
    A, B, C

cdef struct Shape:
    # A vector counts as one row on the left and as one column on the right, and that axis is not in the result.
    int64_t m, n, k
    bint has_rows, has_columns
    int stack_rank
    int rank
    int64_t extents[MAX_DIMS + 2]  # the result's: the stack's, then m and n

cdef struct Stack:
    # The stack's axes, merged where all three arrays allow. Steps are in bytes.
    int rank
    int64_t extents[MAX_DIMS]
    int64_t steps[3][MAX_DIMS]


cdef int find_shape(Strided a, Strided b, Strided out, Shape* shape) except -1
cdef Strided new_result(Strided a, Strided b, int code, const Shape* shape, str order)
cdef void merge_stack(Strided a, Strided b, Strided c, const Shape* shape, Stack* stack) noexcept


cdef inline (int64_t, int64_t) matrix_steps(Strided array, int role, const Shape* shape) noexcept:
    """The bytes from row to row and from column to column; 0 along the axis that a vector lacks."""
    cdef bint has_rows = role == B or shape.has_rows, has_columns = role == A or shape.has_columns
    return (
        array.steps[array.rank - 1 - has_columns] if has_rows else 0,
        array.steps[array.rank - 1] if has_columns else 0,
    )
