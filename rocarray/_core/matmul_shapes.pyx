"""NumPy's rules for the shape and layout of a matrix product."""

from cpython.object cimport PyObject

from rocarray._core.conversion cimport require_device
from rocarray._core.layout cimport has_shape, result_order, shape_text
from rocarray._core.strided cimport new_array, new_view
from rocarray._core.ufuncs.elementwise cimport require_writeable


cdef inline int stack_rank(Strided operand) noexcept:
    return max(operand.rank - 2, 0)


cdef inline int64_t stack_extent(Strided operand, int from_end) noexcept:
    return operand.extents[operand.rank - 3 - from_end] if from_end < stack_rank(operand) else 1


cdef object mismatch(Strided a, Strided b, str problem):
    return ValueError(
        f"matmul: cannot multiply shapes {shape_text(a.extents, a.rank)} and {shape_text(b.extents, b.rank)}: {problem}"
    )


cdef int find_shape(Strided a, Strided b, Strided out, Shape* shape) except -1:
    """Work out the result's shape, and check `out`, whose stack the operands' are broadcast to."""
    cdef int64_t left, right, extent
    cdef int axis, from_end
    if a.rank == 0 or b.rank == 0:
        raise mismatch(a, b, "an operand does not have enough dimensions. Use * to multiply by a scalar")
    shape.has_rows, shape.has_columns = a.rank > 1, b.rank > 1
    shape.m = a.extents[a.rank - 2] if shape.has_rows else 1
    shape.n = b.extents[b.rank - 1] if shape.has_columns else 1
    shape.k = a.extents[a.rank - 1]
    right = b.extents[b.rank - 1 - shape.has_columns]
    if right != shape.k:
        raise mismatch(a, b, f"mismatch in the core dimension (size {right} is different from {shape.k})")

    shape.stack_rank = max(stack_rank(a), stack_rank(b))
    cdef int out_stack_rank = 0 if out is None else out.rank - shape.has_rows - shape.has_columns
    shape.stack_rank = max(shape.stack_rank, out_stack_rank)
    while out is not None and shape.stack_rank > max(out_stack_rank, 0):  # `out` may lack leading axes of extent 1
        if stack_extent(a, shape.stack_rank - 1) != 1 or stack_extent(b, shape.stack_rank - 1) != 1:
            break
        shape.stack_rank -= 1
    for axis in range(shape.stack_rank):
        from_end = shape.stack_rank - 1 - axis
        left, right = stack_extent(a, from_end), stack_extent(b, from_end)
        if left != right and left != 1 and right != 1:
            raise mismatch(a, b, "their stacks could not be broadcast together")
        extent = right if left == 1 else left
        shape.extents[axis] = out.extents[axis] if extent == 1 and out_stack_rank == shape.stack_rank else extent
    shape.extents[shape.stack_rank] = shape.m
    shape.extents[shape.stack_rank + shape.has_rows] = shape.n
    shape.rank = shape.stack_rank + shape.has_rows + shape.has_columns

    if out is not None:
        require_device(out, a.buffer.device)
        require_writeable(out)
        if not has_shape(out, shape.rank, shape.extents):
            raise mismatch(
                a, b, f"out= has the shape {shape_text(out.extents, out.rank)}, "
                f"not {shape_text(shape.extents, shape.rank)}"
            )
    return 0


cdef Strided new_result(Strided a, Strided b, int code, const Shape* shape, str order):
    """In the order "K" each matrix is in C order, and the stack's axes lie as they do in the operands."""
    cdef int axes[MAX_DIMS]
    cdef PyObject* stacks[2]
    cdef int axis
    cdef const int* layout = NULL
    if shape.stack_rank > 1 and order == "K":
        left = new_view(a, a.code, stack_rank(a), a.extents, a.steps, a.offset)
        right = new_view(b, b.code, stack_rank(b), b.extents, b.steps, b.offset)
        stacks[0], stacks[1] = <PyObject*>left, <PyObject*>right
        layout = result_order(b"K", stacks, 2, shape.stack_rank, axes)
        for axis in range(shape.stack_rank, shape.rank):
            axes[axis] = axis
    elif order == "F":
        layout = axes
        for axis in range(shape.rank):
            axes[axis] = shape.rank - 1 - axis
    return new_array(a.buffer.device, code, shape.rank, shape.extents, layout)


cdef inline int64_t stack_step(Strided operand, int from_end) noexcept:
    return operand.steps[operand.rank - 3 - from_end] if stack_extent(operand, from_end) != 1 else 0


cdef void merge_stack(Strided a, Strided b, Strided c, const Shape* shape, Stack* stack) noexcept:
    cdef int64_t steps[3]
    cdef int64_t extent
    cdef int axis, role, from_end
    cdef bint merges
    stack.rank = 0
    for axis in range(shape.stack_rank):
        extent, from_end = shape.extents[axis], shape.stack_rank - 1 - axis
        if extent == 1:
            continue
        steps[A], steps[B], steps[C] = stack_step(a, from_end), stack_step(b, from_end), c.steps[axis]
        merges = stack.rank > 0
        for role in range(3):
            merges = merges and stack.steps[role][stack.rank - 1] == steps[role] * extent
        if merges:
            extent *= stack.extents[stack.rank - 1]
        else:
            stack.rank += 1
        stack.extents[stack.rank - 1] = extent
        for role in range(3):
            stack.steps[role][stack.rank - 1] = steps[role]
