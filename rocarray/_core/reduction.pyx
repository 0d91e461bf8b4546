"""The entries to reductions. Each does the usual call itself, and leaves any other to `reduction_calls`."""

from libc.stdint cimport int64_t, uint64_t

from rocarray._core.conversion cimport as_operand, find_device
from rocarray._core.dtypes cimport INT64, TYPE_COUNT, promote
from rocarray._core.folding cimport check_result, fold, folded_axes, folded_count, new_result
from rocarray._core.layout cimport as_tuple
from rocarray._core.strided cimport MAX_DIMS, Strided, as_scalar, positions
from rocarray._core.window.operation cimport Operation

from rocarray._core import promotion, reduction_calls, ufunc_calls

# In the order of the enumeration.
cdef tuple NAMES = ("add", "multiply", "minimum", "maximum", "logical_or", "logical_and", "argmin", "argmax")

# Operations by the array's type, filled as they are met.
cdef list FOLDS = [None] * (len(NAMES) * TYPE_COUNT)
cdef list MOMENTS = [None] * TYPE_COUNT


cdef inline Operation default_fold(int which, int code):
    cdef int index = which * TYPE_COUNT + code
    if FOLDS[index] is None:
        FOLDS[index] = (promotion.resolve_reduction if which < ARGMIN else promotion.arg_extreme)(NAMES[which], code)
    return <Operation>FOLDS[index]


cdef inline Operation moment(int position, int code):
    if MOMENTS[code] is None:
        MOMENTS[code] = promotion.moments(code)
    return <Operation>(<tuple>MOMENTS[code])[position]


cdef inline Strided fold_anew(
    Operation operation, Strided array, Strided second, uint64_t axes, bint keepdims, double divisor
):
    cdef Strided out = new_result(array, axes, keepdims, operation.codes[operation.inputs])
    fold(operation, array, second, axes, divisor, out)
    return out if out.rank else as_scalar(out)


cdef object reduce(
    int which, object array, object axis, object dtype, object out, object keepdims, object initial, object where
):
    cdef Strided source
    cdef uint64_t axes
    if isinstance(array, Strided) and dtype is None and out is None and initial is None and where is True:
        source = <Strided>array
        if source.count:
            axes = folded_axes(source, axis, False)
            return fold_anew(default_fold(which, source.code), source, None, axes, keepdims, 1)
    return reduction_calls.reduce(NAMES[which], array, axis, dtype, out, keepdims, initial, where)


cdef object average(object array, object axis, object dtype, object out, object keepdims, object where):
    cdef Strided source
    cdef uint64_t axes
    if isinstance(array, Strided) and dtype is None and out is None and where is True:
        source = <Strided>array
        if source.count:
            axes = folded_axes(source, axis, True)
            return fold_anew(moment(0, source.code), source, None, axes, keepdims, folded_count(source, axes))
    return reduction_calls.average(array, axis, dtype, out, keepdims, where)


cdef object variance(
    bint root, object array, object axis, object dtype, object out, object ddof, object keepdims, object where,
    object mean
):
    cdef Strided source, centre
    cdef uint64_t axes
    cdef double count, freedom
    if isinstance(array, Strided) and dtype is None and out is None and where is True and mean is None:
        source = <Strided>array
        axes = folded_axes(source, axis, True)
        count = folded_count(source, axes)
        freedom = count - <double>ddof
        if count > 0 and freedom > 0:
            centre = fold_anew(moment(0, source.code), source, None, axes, True, count)
            return fold_anew(moment(1 + root, source.code), source, centre, axes, keepdims, freedom)
    return reduction_calls.variance(root, array, axis, dtype, out, ddof, keepdims, where, mean)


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


cdef object arg_reduce(int which, object array, object axis, object out, object keepdims):
    cdef Strided source = as_operand(array, None if out is None else find_device(out))
    cdef Strided target
    if isinstance(axis, tuple):
        raise TypeError(f"{NAMES[which]}: axis must be an integer or None, not a tuple")
    cdef uint64_t axes = folded_axes(source, axis, False)
    if folded_count(source, axes) == 0:
        raise ValueError(f"attempt to get {NAMES[which]} of an empty sequence")
    if out is None:
        target = new_result(source, axes, keepdims, INT64, True)
    else:
        target = ufunc_calls.as_target(out, source.buffer.device)
        check_result(source, axes, keepdims, target)
        if promote(target.code, INT64) != INT64:
            raise TypeError(f"{NAMES[which]}: out= must have an integer type that int64 can hold, not {out.dtype}")
    fold(default_fold(which, source.code), source, folded_positions(source, axes), axes, 1, target)
    if out is not None:
        return ufunc_calls.deliver(target, out)
    return target if target.rank else as_scalar(target)
