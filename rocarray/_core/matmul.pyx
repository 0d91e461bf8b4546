"""Matrix products of arrays on one device: by BLAS from any layout, or else in tiles or as a reduction."""

from cpython.object cimport PyObject
from libc.stdint cimport INT32_MAX, int64_t, uint64_t

from rocarray._core.conversion cimport require_device
from rocarray._core.dtypes cimport FLOAT16, FLOAT32, FLOAT64, Constant, dtype_of, item_size, promote
from rocarray._core.layout cimport is_dense
from rocarray._core.matmul_shapes cimport A, B, C, Shape, Stack, find_shape, matrix_steps, merge_stack, new_result
from rocarray._core.runtime cimport trace
from rocarray._core.runtime.device cimport Device
from rocarray._core.runtime.stream cimport Stream, current_stream
from rocarray._core.strided cimport MAX_DIMS, Strided, as_scalar, new_view
from rocarray._core.subclassing cimport is_sealed
from rocarray._core.vendor.blas.interface cimport HALF, SINGLE, Blas, Factor, Matrices, Precision, Product
from rocarray._core.vendor.blas.interface cimport column_pitch, row_pitch, transpose_product, transposed
from rocarray._core.views cimport copy_as, new_like
from rocarray._core.window.operation cimport Operation, operation
from rocarray._core.window.record cimport Input, record_copy, record_fill, record_reduction

from rocarray._core import matmul_kernels
from rocarray._core.codegen.folds import sum_of_products
from rocarray._core.codegen.types import TYPE_CHARS
from rocarray._core.upcalls import ROUTINES
from rocarray._core.vendor.providers import BLAS

cdef enum:
    TILE = 64  # as in gemm_tiles.h
    LEAST_TILE_FILL = 16  # with fewer rows or columns, most of a tile's threads would idle
    DEPTH_PER_TILE = 256  # longer sums in few tiles are better shared out by a reduction
    SHORT_ROW = 128
    LEAST_SHORT_ROW_ELEMENTS = 1 << 22  # with fewer, the launch decides, and a vendor's kernel needs no compiling

cdef Factor ONE = Factor(1, 0), ZERO = Factor(0, 0)
cdef dict folds = {}  # by type code

# The least rows and columns of `a` for which `a @ a.T` computes one triangle and mirrors it. Half of a smaller result
# does not fill a GPU, and shorter sums do not pay for the mirroring.
LEAST_SYRK_SHAPE = (2048, 512)


cpdef Strided multiply(Strided a, Strided b, int code=-1, Strided out=None, str order="K"):
    """Return a @ b, computed in the type `code` (by default the operands' common one). Casts are unchecked."""
    if is_sealed(a) or is_sealed(b) or (out is not None and is_sealed(out)):
        return ROUTINES["tensor.multiply"](a, b, code, out, order)
    cdef Device device = a.buffer.device
    cdef Shape shape
    cdef Constant zero = Constant([0, 0])
    require_device(b, device)
    find_shape(a, b, out, &shape)
    if code < 0:
        code = promote(a.code, b.code)
    cdef Strided result = new_result(a, b, code, &shape, order) if out is None else out
    if result.count == 0:
        pass
    elif shape.k == 0:
        record_fill(result, &zero)
    elif not device.is_host and has_many_short_rows(a, b, result, code, &shape):
        multiply_and_sum(a, b, result, code, &shape)
    elif code >= FLOAT16 and suits_blas(&shape) and BLAS[device] is not None:
        multiply_with_blas(<Blas>BLAS[device], a, b, result, code, &shape)
    elif suits_tiles(device, result, &shape):
        multiply_in_tiles(a, b, result, code, &shape)
    else:
        multiply_and_sum(a, b, result, code, &shape)
    return as_scalar(result) if out is None and result.rank == 0 else result


def try_update(Strided a not None, Strided b not None, Strided c not None, alpha, beta):
    """Set c = alpha a @ b + beta c, in the type of `c`, if that is one call of BLAS. Return whether it is."""
    cdef Shape shape
    require_device(b, a.buffer.device)
    find_shape(a, b, c, &shape)
    if c.code < FLOAT16 or c.count == 0 or shape.k == 0 or not suits_blas(&shape):
        return False
    cdef Blas blas = BLAS[c.buffer.device]
    if blas is None or not blas.has_factors or not blas_writes(a, b, c, c.code, &shape):
        return False
    a, b = blas_operand(a, A, c.code, &shape), blas_operand(b, B, c.code, &shape)
    call_blas(blas, a, b, c, &shape, Factor(alpha.real, alpha.imag), Factor(beta.real, beta.imag))
    return True


cdef inline bint may_share_memory(Strided first, Strided second) noexcept:
    return first.buffer is second.buffer or (first.buffer.escaped and second.buffer.escaped)


cdef int fill_from(Strided out, Strided result, int code) except -1:
    """Store a temporary result, which is rounded to the type `code` on its way."""
    return record_copy(out, result if code in (result.code, out.code) else copy_as(result, code, b"K"))


# ---- with our own kernel, for what a GPU's BLAS cannot do

cdef inline bint suits_tiles(Device device, Strided c, const Shape* shape) noexcept:
    if device.is_host or min(shape.m, shape.n) < LEAST_TILE_FILL:
        return False
    cdef int64_t matrices = c.count // (shape.m * shape.n)
    cdef int64_t tiles = matrices * ((shape.m + TILE - 1) // TILE) * ((shape.n + TILE - 1) // TILE)
    return tiles >= device.compute_units or shape.k <= tiles * DEPTH_PER_TILE


cdef int multiply_in_tiles(Strided a, Strided b, Strided out, int code, const Shape* shape) except -1:
    cdef Stack stack
    cdef Strided c = out
    a = a if a.code == code else copy_as(a, code, b"K")
    b = b if b.code == code else copy_as(b, code, b"K")
    if out.code != code or may_share_memory(out, a) or may_share_memory(out, b):
        c = new_like(out, code, b"C")
    merge_stack(a, b, c, shape, &stack)
    matmul_kernels.tiled_product(
        (a, b, c),
        (shape.m, shape.n, shape.k),
        (matrix_steps(a, A, shape), matrix_steps(b, B, shape), matrix_steps(c, C, shape)),
        [(stack.extents[i], stack.steps[A][i], stack.steps[B][i], stack.steps[C][i]) for i in range(stack.rank)],
    )
    return 0 if c is out else fill_from(out, c, code)


# ---- as a recorded reduction: exact for integers, and fused with its neighbours

cdef inline bint has_many_short_rows(Strided a, Strided b, Strided c, int code, const Shape* shape) noexcept:
    """Whether this is a tall, thin matrix times a vector, where most threads of a GPU's gemv would idle."""
    if min(shape.m, shape.n) > 1 or shape.k > SHORT_ROW or c.count < LEAST_SHORT_ROW_ELEMENTS // shape.k:
        return False
    cdef int64_t step = matrix_steps(a, A, shape)[1] if shape.n == 1 else matrix_steps(b, B, shape)[0]
    return code in (FLOAT32, FLOAT64) and a.code == b.code == code and step == item_size(code)


cdef int multiply_and_sum(Strided a, Strided b, Strided c, int code, const Shape* shape) except -1:
    """Fold the products over the axes (stack..., m, n, k), which takes no temporary."""
    cdef Stack stack
    cdef Input inputs[2]
    merge_stack(a, b, c, shape, &stack)
    cdef int m = stack.rank, n = m + 1, k = m + 2
    if k >= MAX_DIMS:
        raise ValueError("matmul: the stack has too many axes")
    stack.extents[m], stack.extents[n], stack.extents[k] = shape.m, shape.n, shape.k
    stack.steps[A][n] = stack.steps[B][m] = 0
    stack.steps[A][m], stack.steps[A][k] = matrix_steps(a, A, shape)
    stack.steps[B][k], stack.steps[B][n] = matrix_steps(b, B, shape)
    stack.steps[C][m], stack.steps[C][n] = matrix_steps(c, C, shape)
    left = new_view(a, a.code, k + 1, stack.extents, stack.steps[A], a.offset)
    right = new_view(b, b.code, k + 1, stack.extents, stack.steps[B], b.offset)
    if shape.n > 1:  # the first input's layout orders the loops, and walking along b's rows suits the result too
        left, right = right, left
    inputs[0].array, inputs[1].array = <PyObject*>left, <PyObject*>right
    if code not in folds:
        folds[code] = operation(sum_of_products(TYPE_CHARS[code]))
    target = new_view(c, c.code, k, stack.extents, stack.steps[C], c.offset)
    return record_reduction(<Operation>folds[code], inputs, <uint64_t>1 << k, 1, target)


# ---- through BLAS

cdef inline bint suits_blas(const Shape* shape) noexcept:
    """Inner products are better as reductions, and BLAS counts in 32 bits."""
    return (shape.m > 1 or shape.n > 1) and max(shape.m, shape.n, shape.k) <= INT32_MAX


cdef inline Matrices describe(Strided array, int role, const Shape* shape) noexcept:
    cdef int64_t row_step, column_step, size = item_size(array.code)
    row_step, column_step = matrix_steps(array, role, shape)
    return Matrices(NULL, row_step // size, column_step // size, 0)


cdef bint blas_takes(Strided array, int role, int code, const Shape* shape) noexcept:
    cdef int64_t rows = shape.k if role == B else shape.m, columns = shape.k if role == A else shape.n
    cdef int axis, size = item_size(code)
    # A complex array may be aligned only as its parts are.
    if array.code != code or (<int64_t>array.buffer.pointer + array.offset) % size:
        return False
    for axis in range(array.rank):
        if array.extents[axis] > 1 and (array.steps[axis] < 0 or array.steps[axis] % size):
            return False
    cdef Matrices matrices = describe(array, role, shape)
    return row_pitch(&matrices, rows, columns) or column_pitch(&matrices, rows, columns)


cdef inline Strided blas_operand(Strided operand, int role, int code, const Shape* shape):
    if blas_takes(operand, role, code, shape):
        return operand
    return copy_as(operand, code, b"K" if operand.rank <= 2 else b"C")


cdef inline bint blas_writes(Strided a, Strided b, Strided out, int code, const Shape* shape) noexcept:
    return (
        blas_takes(out, C, code, shape)
        and (shape.stack_rank == 0 or is_dense(out))
        and not (may_share_memory(out, a) or may_share_memory(out, b))
    )


cdef int multiply_with_blas(Blas blas, Strided a, Strided b, Strided out, int code, const Shape* shape) except -1:
    """Copy the operands that BLAS cannot read, and go through a temporary if it cannot write the result."""
    cdef int computed = code
    if code < FLOAT32 and not blas.has_half:
        computed = FLOAT32
        a = a if a.code == code else copy_as(a, code, b"K")
        b = b if b.code == code else copy_as(b, code, b"K")
    a, b = blas_operand(a, A, computed, shape), blas_operand(b, B, computed, shape)
    if blas_writes(a, b, out, computed, shape):
        return call_blas(blas, a, b, out, shape, ONE, ZERO)
    cdef Strided result = new_like(out, computed, b"C")
    call_blas(blas, a, b, result, shape, ONE, ZERO)
    return fill_from(out, result, code)


cdef int call_blas(Blas blas, Strided a, Strided b, Strided c, const Shape* shape, Factor alpha, Factor beta) except -1:
    cdef Stream stream = current_stream(c.buffer.device)
    cdef Stack stack
    cdef Product product
    product.precision, product.item_size = <Precision>(HALF + c.code - FLOAT16), item_size(c.code)
    product.alpha, product.beta = alpha, beta
    product.count, product.m, product.n, product.k = 1, shape.m, shape.n, shape.k
    product.a, product.b, product.c = describe(a, A, shape), describe(b, B, shape), describe(c, C, shape)
    product.a.pointer = a.buffer.borrow(stream, False, "matmul") + a.offset
    product.b.pointer = b.buffer.borrow(stream, False, "matmul") + b.offset
    product.c.pointer = c.buffer.borrow(stream, True, "matmul") + c.offset
    merge_stack(a, b, c, shape, &stack)
    take_stack_axis(&stack, &product)
    cdef bint symmetric = blas.has_syrk and shape.stack_rank == 0 and suits_syrk(&product)
    token = trace.begin_kernel(stream)
    if symmetric:
        if not column_pitch(&product.c, product.m, product.n):
            product.c = transposed(&product.c)
        blas.syrk(stream, &product)
    else:
        for_each_in_stack(blas, stream, &stack, 0, product)
    if token is not None:
        name = f"{'syrk' if symmetric else 'gemv' if is_gemv(&product) else 'gemm'} {dtype_of(c.code)}"
        nbytes = (a.count + b.count + c.count) * product.item_size
        trace.end_kernel(token, name, ["matmul"], [trace.source_line()], nbytes)
    if symmetric:
        matmul_kernels.mirror_lower_triangle(c, product.n, product.c.column_step)
    return 0


cdef inline bint suits_syrk(const Product* product) except -1:
    return (
        product.a.pointer == product.b.pointer
        and product.m == product.n
        and product.a.row_step == product.b.column_step
        and product.a.column_step == product.b.row_step
        and product.precision >= SINGLE
        and product.beta.real == product.beta.imag == 0
        and product.n >= LEAST_SYRK_SHAPE[0]
        and product.k >= LEAST_SYRK_SHAPE[1]
    )


cdef void take_stack_axis(Stack* stack, Product* product) noexcept:
    """Move the stack's longest axis into the product: as more rows if they all meet the same `b`, or as its count."""
    cdef int axis, longest = 0
    cdef int64_t size = product.item_size
    for axis in range(stack.rank):
        if stack.extents[axis] > stack.extents[longest]:
            longest = axis
    if stack.rank == 0 or stack.extents[longest] > INT32_MAX:
        return
    product.count, stack.extents[longest] = stack.extents[longest], 1
    product.a.stack_step = stack.steps[A][longest] // size
    product.b.stack_step = stack.steps[B][longest] // size
    product.c.stack_step = stack.steps[C][longest] // size
    cdef Product tall = product[0]
    tall.m, tall.count = product.m * product.count, 1
    if product.m == 1:
        tall.a.row_step, tall.c.row_step = product.a.stack_step, product.c.stack_step
    if (
        tall.b.stack_step == 0
        and tall.m <= INT32_MAX
        and tall.a.stack_step == product.m * tall.a.row_step
        and tall.c.stack_step == product.m * tall.c.row_step
        and row_pitch(&tall.a, tall.m, tall.k)
        and row_pitch(&tall.c, tall.m, tall.n)
    ):
        product[0] = tall


cdef inline bint is_gemv(const Product* product) noexcept:
    return (product.m == 1 or product.n == 1) and product.precision >= SINGLE


cdef int for_each_in_stack(Blas blas, Stream stream, const Stack* stack, int axis, Product product) except -1:
    cdef int64_t _
    if axis < stack.rank:
        for _ in range(stack.extents[axis]):
            for_each_in_stack(blas, stream, stack, axis + 1, product)
            product.a.pointer += stack.steps[A][axis]
            product.b.pointer += stack.steps[B][axis]
            product.c.pointer += stack.steps[C][axis]
        return 0
    if is_gemv(&product):
        if product.n > 1:
            transpose_product(&product)
        return blas.gemv(stream, &product)
    if not column_pitch(&product.c, product.m, product.n):
        transpose_product(&product)
    return blas.gemm(stream, &product)
