"""The entries to reductions. Each does the usual call itself, and leaves any other to `reduction_calls`."""

from libc.stdint cimport UINT32_MAX, int64_t, uint64_t

from rocarray._core.conversion cimport as_operand, find_device
from rocarray._core.dtypes cimport FLOAT16, INT64, TYPE_COUNT, is_complex, promote, type_code
from rocarray._core.layout cimport as_tuple
from rocarray._core.strided cimport MAX_DIMS, Strided, as_scalar, new_view, positions
from rocarray._core.subclassing cimport is_derived, is_plain, like
from rocarray._core.ufuncs.folding cimport check_result, fold, folded_axes, folded_count, new_result
from rocarray._core.window.operation cimport Operation

from rocarray._core import foreign, wrapping
from rocarray._core.operands import as_target, deliver
from rocarray._core.primitives.host_extremes import find_extremes
from rocarray._core.ufuncs import composed_moments, promotion, reduction_calls

# In the order of the enumeration.
cdef tuple NAMES = ("add", "multiply", "minimum", "maximum", "logical_or", "logical_and", "argmin", "argmax")

cdef enum:
    MEAN = 0  # places in `promotion.moments`
    TWO_PASSES = 1
    ONE_PASS = 3
    MOST_IN_ONE_PASS = 1 << 28  # beyond this, a wild first element could cost more bits than float64 has to spare
    LEAST_FOR_NUMPY = 1 << 15  # elements
    LEAST_ROW_FOR_NUMPY = 128

# Operations by the array's type, filled as they are met.
cdef list FOLDS = [None] * (len(NAMES) * TYPE_COUNT)
cdef list MOMENTS = [None] * TYPE_COUNT


cdef inline Operation default_fold(int which, int code):
    cdef int index = which * TYPE_COUNT + code
    if FOLDS[index] is None:
        FOLDS[index] = (promotion.resolve_reduction if which < ARGMIN else promotion.arg_extreme)(NAMES[which], code)
    return <Operation>FOLDS[index]


cdef inline tuple moments(int code):
    if MOMENTS[code] is None:
        MOMENTS[code] = promotion.moments(code)
    return <tuple>MOMENTS[code]


cdef inline Strided fold_anew(
    Operation operation, Strided array, Strided second, uint64_t axes, bint keepdims, double divisor
):
    cdef Strided out = new_result(array, axes, keepdims, operation.codes[operation.inputs])
    fold(operation, array, second, axes, divisor, out)
    return out if out.rank else as_scalar(out)


cdef inline bint is_usual(object array, object dtype, object out, object where) noexcept:
    """Whether a call has nothing to convert, mask or warn about."""
    if not isinstance(array, Strided) or not is_plain(<Strided>array) or out is not None or where is not True:
        return False
    return (<Strided>array).count > 0 and (dtype is None or not is_complex((<Strided>array).code))


cdef object reduce(
    int which, object array, object axis, object dtype, object out, object keepdims, object initial, object where
):
    cdef Strided source
    cdef Operation operation
    if is_usual(array, dtype, out, where) and initial is None:
        source = <Strided>array
        if dtype is None:
            operation = default_fold(which, source.code)
        else:
            operation = promotion.resolve_reduction(NAMES[which], source.code, type_code(dtype))
        return fold_anew(operation, source, None, folded_axes(source, axis, False), keepdims, 1)
    if is_derived(array) or is_derived(out):
        return wrapping.call_method(
            reduction_calls.reduce, NAMES[which], "reduce", array,
            axis=axis, dtype=dtype, out=out, keepdims=keepdims, initial=initial, where=where,
        )
    return reduction_calls.reduce(NAMES[which], array, axis, dtype, out, keepdims, initial, where)


cdef object average(object array, object axis, object dtype, object out, object keepdims, object where):
    cdef Strided source
    cdef uint64_t axes
    if is_usual(array, dtype, out, where) and (dtype is None or type_code(dtype) >= FLOAT16):
        source = <Strided>array
        axes = folded_axes(source, axis, True)
        operation = moments(source.code if dtype is None else type_code(dtype))[MEAN]
        return fold_anew(operation, source, None, axes, keepdims, folded_count(source, axes))
    if is_derived(array) and foreign.claimants([array]):
        return composed_moments.average(array, axis, dtype, out, keepdims, where)
    result = reduction_calls.average(array, axis, dtype, out, keepdims, where)
    return wrapping.wrap(result, [array], out) if is_derived(array) else result


cdef object variance(
    bint root, object array, object axis, object dtype, object out, object ddof, object keepdims, object where,
    object mean
):
    cdef Strided source, centre
    cdef uint64_t axes
    cdef double count, freedom
    if is_usual(array, None, out, where) and dtype is None and mean is None:
        source = <Strided>array
        axes = folded_axes(source, axis, True)
        count = folded_count(source, axes)
        freedom = count - <double>ddof
        folds = moments(source.code)
        # A CPU is bound by the arithmetic, of which two passes have less.
        if len(folds) > ONE_PASS and freedom == count <= MOST_IN_ONE_PASS and not source.buffer.device.is_host:
            return fold_anew(folds[ONE_PASS + root], source, first_folded(source, axes), axes, keepdims, 1 / count)
        if freedom > 0:
            centre = fold_anew(folds[MEAN], source, None, axes, True, count)
            return fold_anew(folds[TWO_PASSES + root], source, centre, axes, keepdims, freedom)
    if is_derived(array) and foreign.claimants([array]):
        return composed_moments.variance(root, array, axis, dtype, out, ddof, keepdims, where, mean)
    result = reduction_calls.variance(root, array, axis, dtype, out, ddof, keepdims, where, mean)
    return wrapping.wrap(result, [array], out) if is_derived(array) else result


cdef Strided first_folded(Strided array, uint64_t axes):
    """View the first of the elements that are folded together."""
    cdef int64_t extents[MAX_DIMS]
    cdef int axis
    for axis in range(array.rank):
        extents[axis] = 1 if axes >> axis & 1 else array.extents[axis]
    return new_view(array, array.code, array.rank, extents, array.steps, array.offset)


cdef Strided folded_positions(Strided array, uint64_t axes):
    """Number the elements that are folded together, in C order."""
    cdef int64_t steps[MAX_DIMS]
    cdef int64_t step = 1
    cdef int axis
    for axis in range(array.rank - 1, -1, -1):
        steps[axis] = 0
        if axes >> axis & 1:
            steps[axis] = step
            step *= array.extents[axis]
    return positions(array.buffer.device, as_tuple(array.extents, array.rank), as_tuple(steps, array.rank))


cdef bint suits_numpy(Strided array, uint64_t axes, int64_t count) except -1:
    """Whether these are long, dense rows in the CPU's memory, with no recorded work that a fold could join."""
    if array.count < LEAST_FOR_NUMPY or count < LEAST_ROW_FOR_NUMPY or not array.buffer.device.is_host:
        return False
    if array.buffer.pending is not None or array.buffer.pointer == NULL or not axes >> array.rank - 1:
        return False
    return array.flags.c_contiguous and array.dtype.char in "bBhHiIlLfd"


cdef object arg_reduce(int which, object array, object axis, object out, object keepdims):
    cdef Strided source = as_operand(array, None if out is None else find_device(out))
    cdef Strided target
    if isinstance(axis, tuple):
        raise TypeError(f"{NAMES[which]}: axis must be an integer or None, not a tuple")
    cdef uint64_t axes = folded_axes(source, axis, False)
    cdef int64_t count = folded_count(source, axes)
    if count == 0:
        raise ValueError(f"attempt to get {NAMES[which]} of an empty sequence")
    if out is None:
        target = new_result(source, axes, keepdims, INT64, True)
    else:
        target = as_target(out, source.buffer.device)
        check_result(source, axes, keepdims, target)
        if promote(target.code, INT64) != INT64:
            raise TypeError(f"{NAMES[which]}: out= must have an integer type that int64 can hold, not {out.dtype}")
    if out is None and suits_numpy(source, axes, count):
        find_extremes(NAMES[which], source, target)
    else:
        if count <= UINT32_MAX:
            operation = default_fold(which, source.code)
        else:
            operation = promotion.arg_extreme(NAMES[which], source.code, short=False)
        fold(operation, source, folded_positions(source, axes), axes, 1, target)
    if out is not None:
        return deliver(target, out)
    return like(array, target) if target.rank else as_scalar(target)
