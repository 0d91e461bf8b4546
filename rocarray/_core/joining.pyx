"""Arrays that are put together from pieces. The window is told so, and gives all the pieces one kernel."""

from cpython.sequence cimport PySequence_Check
from libc.stdint cimport INT64_MAX, int64_t, uint64_t
from libc.stdlib cimport llabs

from rocarray._core.conversion cimport as_operand, find_device
from rocarray._core.dtypes cimport dtype_of, promote, type_code
from rocarray._core.layout cimport as_tuple, has_shape, normalize_axis
from rocarray._core.runtime.device cimport Device
from rocarray._core.strided cimport MAX_DIMS, Strided, new_array, new_view
from rocarray._core.subclassing cimport is_sealed, is_tensor
from rocarray._core.transfer cimport download_into
from rocarray._core.views cimport new_like, ravel, warn_of_lost_imaginary
from rocarray._core.window.record cimport record_assembly, record_copy

import numpy

from rocarray._core.operands import as_target
from rocarray._core.upcalls import ROUTINES


cdef int joined_shape(list arrays, int axis, int64_t* extents) except -1:
    cdef Strided array, first = <Strided>arrays[0]
    cdef Py_ssize_t index
    cdef int other
    for other in range(first.rank):
        extents[other] = first.extents[other]
    for index in range(1, len(arrays)):
        array = <Strided>arrays[index]
        if array.rank != first.rank:
            raise ValueError(
                "all the input arrays must have same number of dimensions, but the array at index 0 has "
                f"{first.rank} dimension(s) and the array at index {index} has {array.rank} dimension(s)"
            )
        for other in range(first.rank):
            if other != axis and array.extents[other] != extents[other]:
                raise ValueError(
                    "all the input array dimensions except for the concatenation axis must match exactly, but along "
                    f"dimension {other}, the array at index 0 has size {extents[other]} and the array at index "
                    f"{index} has size {array.extents[other]}"
                )
        if array.extents[axis] > INT64_MAX - extents[axis]:
            raise ValueError("total number of elements too large to concatenate")
        extents[axis] += array.extents[axis]
    return 0


cdef int vote(list arrays, int axis, int earlier) noexcept:
    """1 if `axis` is the slower in all the arrays that extend along both, -1 if not in one, 0 if there are none."""
    cdef int verdict = 0
    for item in arrays:
        if (<Strided>item).extents[axis] != 1 and (<Strided>item).extents[earlier] != 1:
            if llabs((<Strided>item).steps[axis]) <= llabs((<Strided>item).steps[earlier]):
                return -1
            verdict = 1
    return verdict


cdef const int* joined_order(list arrays, int rank, int* axes) noexcept:
    """NumPy's layout for the result. Unlike a ufunc's, it is sorted from the slowest axis on and counts steps of 0."""
    cdef int axis, position, place, verdict
    for axis in range(rank):
        place = axis
        for position in range(axis - 1, -1, -1):
            verdict = vote(arrays, axis, axes[position])
            if verdict < 0:
                break
            if verdict > 0:
                place = position
        for position in range(axis, place, -1):
            axes[position] = axes[position - 1]
        axes[place] = axis
    return axes


cdef int check_casts(list arrays, int code, object casting) except -1:
    cdef Strided array
    for array in arrays:
        if not numpy.can_cast(dtype_of(array.code), dtype_of(code), casting):
            raise TypeError(
                f"Cannot cast array data from {dtype_of(array.code)!r} to {dtype_of(code)!r} "
                f"according to the rule {casting!r}"
            )
        warn_of_lost_imaginary(array.code, code)
    return 0


cdef Strided join(list arrays, int axis, const int64_t* shape, int code):
    cdef int axes[MAX_DIMS]
    cdef Strided array = <Strided>arrays[0]
    cdef const int* order = joined_order(arrays, array.rank, axes)
    cdef Strided result = new_array(array.buffer.device, code, array.rank, shape, order)
    cdef Py_ssize_t pieces = 0
    cdef int64_t offset = 0
    if result.count == 0:
        return result
    for array in arrays:
        pieces += array.count != 0
    record_assembly(result, pieces)
    for array in arrays:
        if array.count:
            record_copy(new_view(result, code, result.rank, array.extents, result.steps, offset), array)
            offset += array.extents[axis] * result.steps[axis]
    return result


cdef list flattened(object given, Device device):
    """The operands of `axis=None`, the one case that allows Python's numbers. They take the others' type."""
    operands = [item if type(item) in (int, float, complex) else as_operand(item, device) for item in given]
    common = numpy.result_type(*[getattr(operand, "dtype", operand) for operand in operands])
    return [
        ravel(operand if isinstance(operand, Strided) else as_operand(numpy.asarray(operand).astype(common), device))
        for operand in operands
    ]


def concatenate(arrays, /, axis=0, out=None, *, dtype=None, casting="same_kind"):
    """Join a sequence of arrays along an existing axis, or flattened if `axis` is None."""
    cdef int64_t extents[MAX_DIMS]
    cdef Strided target = None, array
    if not isinstance(arrays, (list, tuple)):
        if not PySequence_Check(arrays):
            raise TypeError(f"concatenate: the arrays must come in a sequence, not a {type(arrays).__name__}")
        arrays = list(arrays)
    if not arrays:
        raise ValueError("need at least one array to concatenate")
    if out is not None and dtype is not None:
        raise TypeError("concatenate() only takes `out` or `dtype` as an argument, but both were provided.")
    for item in arrays:
        if is_tensor(item):
            return ROUTINES["tensor.concatenate"](arrays, axis, out, dtype, casting)
    cdef Device device = find_device(arrays if out is None else (arrays, out))
    cdef list operands = flattened(arrays, device) if axis is None else [as_operand(item, device) for item in arrays]

    cdef Strided first = <Strided>operands[0]
    if first.rank == 0:
        raise ValueError("zero-dimensional arrays cannot be concatenated")
    cdef int along = 0 if axis is None else normalize_axis(axis, first.rank)
    joined_shape(operands, along, extents)
    cdef int code = first.code
    if out is not None:
        target = as_target(out, first.buffer.device)
        if not has_shape(target, first.rank, extents):
            raise ValueError(f"out has shape {out.shape}, but the result has shape {as_tuple(extents, first.rank)}")
        if not target.writeable:
            raise ValueError("output array is read-only")
        code = target.code
    elif dtype is not None:
        code = type_code(dtype)
    else:
        for array in operands:
            code = promote(code, array.code)
    if out is not None or dtype is not None or casting != "same_kind":
        check_casts(operands, code, casting)

    cdef Strided result = join(operands, along, extents, code)
    if out is None:
        return result
    if isinstance(out, Strided):  # by way of `result`, since `out` may overlap any of the pieces
        record_copy(target, result)
    else:
        download_into(result, out)
    return out


def rotate(Strided array not None, list shifts not None):
    """Return a copy in which each axis is rolled by its entry in `shifts`, which is in `range(extent)`."""
    if is_sealed(array):
        return ROUTINES["tensor.rotate"](array, shifts)
    cdef int64_t extents[MAX_DIMS]
    cdef int64_t offsets[MAX_DIMS]
    cdef int64_t source, target
    cdef uint64_t piece, bits
    cdef int axis, rolled = 0
    cdef Strided result = new_like(array, array.code, b"K")
    if array.count == 0:
        return result
    for axis in range(array.rank):
        offsets[axis] = shifts[axis]
        rolled += offsets[axis] != 0
    record_assembly(result, 1LL << rolled)
    for piece in range(1ULL << rolled):  # a bit for each rolled axis: the part that moves on, or that wraps around
        bits, source, target = piece, array.offset, 0
        for axis in range(array.rank):
            extents[axis] = array.extents[axis] - offsets[axis]
            if offsets[axis] == 0:
                continue
            if bits & 1:
                target += offsets[axis] * result.steps[axis]
            else:
                source += extents[axis] * array.steps[axis]
                extents[axis] = offsets[axis]
            bits >>= 1
        record_copy(
            new_view(result, array.code, array.rank, extents, result.steps, target),
            new_view(array, array.code, array.rank, extents, array.steps, source),
        )
    return result
