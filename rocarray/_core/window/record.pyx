"""Turns a checked call into one that the tape can take: axes in order, no overlap, and a dense output for a fold."""

from libc.stdint cimport int64_t
from libc.stdlib cimport llabs

from rocarray._core.dtypes cimport item_size
from rocarray._core.runtime.settings cimport fusion_enabled
from rocarray._core.strided cimport MAX_DIMS, new_array
from rocarray._core.window.operation cimport copy_operation
from rocarray._core.window.overlap cimport Region, may_overlap, may_overlap_itself
from rocarray._core.window.submit cimport Call, step_along, submit

cdef enum:
    ASSEMBLY_PIECES = 9  # every point pays for a test against each piece


cdef int record(Operation operation, const Input* inputs, Strided out, Strided second) except -1:
    cdef Call call
    cdef int position, output
    cdef list copies = None  # keeps them alive
    if out.count == 0:
        return 0
    begin(&call, operation, inputs, out)
    call.arrays[call.inputs] = <PyObject*>out
    if second is not None:
        call.arrays[call.inputs + 1] = <PyObject*>second
    call.overlaps_itself = overlaps_itself(out) or (second is not None and overlaps_itself(second))
    for position in range(call.inputs):
        for output in range(call.inputs, call.inputs + call.outputs):
            if call.arrays[position] and clashes(<Strided>call.arrays[position], <Strided>call.arrays[output]):
                copy = copy_of(<Strided>call.arrays[position])
                copies = [copy] if copies is None else [*copies, copy]
                call.arrays[position] = <PyObject*>copy
    return submit(&call)


cdef int record_copy(Strided out, Strided source) except -1:
    cdef Input argument
    if out.buffer is source.buffer and is_same_view(source, out):
        return 0
    argument.array = <PyObject*>source
    return record(copy_operation(source.code), &argument, out, None)


cdef int record_fill(Strided out, const Constant* value) except -1:
    cdef Input argument = Input(NULL, value[0])
    return record(copy_operation(out.code), &argument, out, None)


cdef int record_assembly(Strided out, Py_ssize_t pieces) except -1:
    cdef Input zero
    cdef Call call
    if out.count == 0 or not 1 < pieces <= ASSEMBLY_PIECES or not fusion_enabled():
        return 0
    zero.array = NULL
    zero.constant.words[0] = zero.constant.words[1] = 0
    begin(&call, copy_operation(out.code), &zero, out)
    call.arrays[1] = <PyObject*>out
    call.is_assembly = True
    return submit(&call)


cdef int record_reduction(Operation fold, const Input* inputs, uint64_t axes, double divisor, Strided out) except -1:
    cdef Strided source = <Strided>inputs[0].array, result = out
    cdef Call call
    cdef int position
    if out.count == 0:
        return 0
    begin(&call, fold, inputs, source)
    call.is_fold, call.divisor = True, divisor
    if source.count == 0:
        move_empty_axis_last(&call, axes)
    for position in range(call.rank):
        call.folded |= (axes >> call.axes[position] & 1) << position

    if not can_take_fold(&call, axes, out):
        result = fold_output(&call, axes, out)
    call.arrays[call.inputs] = <PyObject*>result
    submit(&call)
    return 0 if result is out else record_copy(out, result)


cdef inline void begin(Call* call, Operation operation, const Input* inputs, Strided lead) noexcept:
    cdef int axis, position
    call.operation, call.inputs, call.outputs = <PyObject*>operation, operation.inputs, operation.outputs
    call.lead = <PyObject*>lead
    call.is_fold = call.is_assembly = call.overlaps_itself = call.folded = call.rank = 0
    call.divisor = 0
    for position in range(operation.inputs):
        call.arrays[position], call.constants[position] = inputs[position].array, &inputs[position].constant
    for axis in range(lead.rank):
        if lead.extents[axis] != 1:
            position = call.rank
            while position and slowness(lead.steps[call.axes[position - 1]]) < slowness(lead.steps[axis]):
                call.axes[position] = call.axes[position - 1]
                position -= 1
            call.axes[position] = axis
            call.rank += 1


cdef inline uint64_t slowness(int64_t step) noexcept:
    return <uint64_t>llabs(step) - 1  # a broadcast axis is the slowest of all


# ---- overlap between the operands of one call

cdef bint is_same_view(Strided source, Strided out) noexcept:
    cdef int axis
    for axis in range(out.rank):
        if out.extents[axis] != 1 and step_along(source, out, axis) != out.steps[axis]:
            return False
    return source.offset == out.offset and source.code == out.code


cdef inline bint shares_bytes(Strided a, Strided b) noexcept:
    cdef Region first, second
    if a.buffer is not b.buffer and not (a.buffer.escaped and b.buffer.escaped):
        return False
    first, second = region_of(a), region_of(b)
    return may_overlap(&first, &second)


cdef inline Region region_of(Strided array) noexcept:
    cdef int64_t start = <int64_t>array.buffer.pointer + array.offset
    return Region(start, item_size(array.code), array.rank, array.extents, array.steps)


cdef inline bint clashes(Strided source, Strided out) noexcept:
    """Whether writing one point of `out` could change another point of `source`."""
    if source.buffer is out.buffer and is_same_view(source, out):
        return overlaps_itself(out)
    return shares_bytes(source, out)


cdef bint overlaps_itself(Strided array) noexcept:
    cdef int64_t extents[MAX_DIMS]
    cdef int64_t steps[MAX_DIMS]
    cdef Region region = Region(0, item_size(array.code), 0, &extents[0], &steps[0])
    cdef int axis, position
    for axis in range(array.rank):
        if array.extents[axis] != 1:
            position = region.rank
            while position and llabs(steps[position - 1]) < llabs(array.steps[axis]):
                extents[position], steps[position] = extents[position - 1], steps[position - 1]
                position -= 1
            extents[position], steps[position] = array.extents[axis], array.steps[axis]
            region.rank += 1
    return may_overlap_itself(&region)


cdef Strided copy_of(Strided source):
    cdef int order[MAX_DIMS]
    cdef int axis
    for axis, moved in enumerate(sorted([(-llabs(source.steps[axis]), axis) for axis in range(source.rank)])):
        order[axis] = moved[1]
    copy = new_array(source.buffer.device, source.code, source.rank, source.extents, order)
    record_copy(copy, source)
    return copy


# ---- the output of a reduction

cdef void move_empty_axis_last(Call* call, uint64_t axes) noexcept:
    """Leave one folded axis, of extent 0, so that the launchers meet a single form of empty reduction."""
    cdef int position, axis, empty = 0, kept = 0
    for position in range(call.rank):
        axis = call.axes[position]
        if not axes >> axis & 1:
            call.axes[kept] = axis
            kept += 1
        elif (<Strided>call.lead).extents[axis] == 0:
            empty = axis
    call.axes[kept] = empty
    call.rank = kept + 1


cdef inline int output_axis(Call* call, uint64_t axes, Strided out, int axis) noexcept:
    cdef int earlier, result = axis
    if out.rank != (<Strided>call.lead).rank:
        for earlier in range(axis):
            result -= axes >> earlier & 1
    return result


cdef bint can_take_fold(Call* call, uint64_t axes, Strided out) noexcept:
    """Whether `out` has the fold's type, is dense in the order of the kept axes, and is apart from the inputs."""
    cdef int64_t step = item_size(out.code)
    cdef int position, axis
    for position in reversed(range(call.rank)):
        if not call.folded >> position & 1:
            axis = output_axis(call, axes, out, call.axes[position])
            if out.steps[axis] != step:
                return False
            step *= out.extents[axis]
    for position in range(call.inputs):
        if call.arrays[position] and shares_bytes(<Strided>call.arrays[position], out):
            return False
    return out.code == (<Operation>call.operation).codes[call.inputs]


cdef Strided fold_output(Call* call, uint64_t axes, Strided out):
    cdef int order[MAX_DIMS]
    cdef int position, count = 0
    for position in range(out.rank):
        if out.extents[position] == 1:
            order[count] = position
            count += 1
    for position in range(call.rank):
        if not call.folded >> position & 1:
            order[count] = output_axis(call, axes, out, call.axes[position])
            count += 1
    return new_array(out.buffer.device, (<Operation>call.operation).codes[call.inputs], out.rank, out.extents, order)
