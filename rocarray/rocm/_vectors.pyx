"""BLAS's routines for two vectors of one type and length. Each declines what is not one call of a GPU's library."""

from libc.stdint cimport INT32_MAX, int64_t

from rocarray._core.dtypes cimport FLOAT16, FLOAT32, dtype_of, item_size
from rocarray._core.runtime cimport trace
from rocarray._core.runtime.stream cimport Stream, current_stream
from rocarray._core.strided cimport Strided, as_scalar, new_array
from rocarray._core.ufuncs.elementwise cimport require_writeable
from rocarray._core.vendor.blas.interface cimport HALF, Blas, Factor, Precision, Vectors

from rocarray._core.vendor.providers import BLAS


def try_axpy(Strided x not None, Strided y not None, alpha):
    """Add alpha x to y. Return whether that was done."""
    require_writeable(y)
    cdef Blas blas = provider(x, y)
    if blas is None or x.buffer is y.buffer or (x.buffer.escaped and y.buffer.escaped):
        return False
    cdef Stream stream = current_stream(x.buffer.device)
    cdef Vectors vectors = lend(x, y, stream, True, "axpy")
    token = trace.begin_kernel(stream)
    blas.axpy(stream, &vectors, Factor(alpha.real, alpha.imag))
    report(token, "axpy", x, 3)
    return True


def try_dot(Strided x not None, Strided y not None, bint conjugate):
    """Return the sum of x y, or of conj(x) y, or else None."""
    cdef Blas blas = provider(x, y)
    if blas is None:
        return None
    cdef Stream stream = current_stream(x.buffer.device)
    cdef Strided result = new_array(x.buffer.device, x.code, 0, x.extents, NULL)
    cdef Vectors vectors = lend(x, y, stream, False, "dot")
    cdef char* target = result.buffer.borrow(stream, True, "dot")
    token = trace.begin_kernel(stream)
    blas.dot(stream, &vectors, conjugate, target)
    report(token, "dot", x, 2)
    return as_scalar(result)


cdef int increment(Strided vector) noexcept:
    """The step in elements, or 0 if BLAS cannot take the vector. Some releases compute its offsets as ints."""
    cdef int64_t size = item_size(vector.code), step = vector.steps[0] if vector.count > 1 else size
    if step <= 0 or step % size or (<int64_t>vector.buffer.pointer + vector.offset) % size:
        return 0
    return step // size if 0 < step // size * vector.count <= INT32_MAX else 0


cdef Blas provider(Strided x, Strided y):
    if x.code < FLOAT32 or not (increment(x) and increment(y)):
        return None
    cdef Blas blas = BLAS[x.buffer.device]
    return blas if blas is not None and blas.has_vectors else None


cdef Vectors lend(Strided x, Strided y, Stream stream, bint writes, str cause) except *:
    cdef char* first = x.buffer.borrow(stream, False, cause) + x.offset
    cdef char* second = y.buffer.borrow(stream, writes, cause) + y.offset
    return Vectors(<Precision>(HALF + x.code - FLOAT16), x.count, first, increment(x), second, increment(y))


cdef int report(object token, str routine, Strided x, int passes) except -1:
    if token is not None:
        nbytes = passes * x.count * item_size(x.code)
        trace.end_kernel(token, f"{routine} {dtype_of(x.code)}", [routine], [trace.source_line()], nbytes)
    return 0
