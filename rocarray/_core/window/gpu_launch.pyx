"""Shapes a program into one of the GPU's loop skeletons, and launches it."""

from libc.stdint cimport INT32_MAX, int64_t, uint32_t, uint64_t
from libc.stdlib cimport llabs
from libc.string cimport memcmp, memcpy, memset

from rocarray._core.drivers.driver cimport LaunchShape
from rocarray._core.dtypes cimport item_size
from rocarray._core.runtime.buffer cimport Buffer
from rocarray._core.window.fold_plan cimport (
    ROW_CHAIN, THREAD_BITS, THREADS, VECTOR_BYTES, FoldPlan, bits_for, ceil_divide, plan_fold
)
from rocarray._core.window.grouping cimport NO_BOX, Group
from rocarray._core.window.placement cimport place, unplace
from rocarray._core.window.program cimport (
    ADJACENT, COLUMNS, ELEMENTS, PASSES, PROGRAM_WORDS, ROWS, STRIDED, TILED, TILES, UNIFORM, VECTOR, Loops, Operand,
    Range
)


cdef extern from "rocarray/_core/kernels/gpu_plan.h":
    enum:
        TILE

    ctypedef struct Divisor:
        int64_t value
        unsigned int multiplier
        unsigned int shift

    ctypedef struct Plan:
        int64_t items
        int64_t first_item
        int64_t extents[2]
        Divisor groups
        int64_t span
        int64_t splits
        char* partials
        int team_bits
        bint merging

cdef enum:
    UNROLL = 4  # loads in flight for each operand of a thread, where they are narrow
    REGISTER_BYTES = 256  # of operands that a thread holds at once
    INLINED_COST = 1024  # of the body, times the lanes of a thread
    BLOCKS_PER_UNIT = 1024  # in one launch
    LARGE_POINTS = 1 << 18  # a smaller kernel is bound by its launch, so a variant of it is not worth compiling
    LEAST_STACKED_SIDE = 32
    ONE_ROUND_ALLOWANCE = 2  # times the usual registers and cost, since the body appears once and has no tail


cdef void choose_loops(Program program, Device device) noexcept:
    cdef Loops* loops = &program.loops
    memset(loops, 0, sizeof(Loops))
    program.collapse(True, 1)
    loops.rank, loops.kept_rank = program.rank, program.kept_rank if program.fold_count else program.rank
    if program.fold_count:
        choose_reduction(program, device)
    elif not choose_tiles(program):
        choose_elements(program)
    loops.wide = needs_wide_indices(program)
    share_steps(program)


cdef void choose_elements(Program program) noexcept:
    """Runs of 16 bytes where the accesses allow it; otherwise single elements, dealt out to the threads in turn."""
    cdef Loops* loops = &program.loops
    cdef int index, widest = 1, axis = loops.rank - 1, lanes = most_lanes(program, 1)
    cdef Operand* operand
    cdef bint packs
    for index in range(program.operand_count):
        if program.operands[index].buffer and program.operands[index].steps[axis]:
            widest = max(widest, item_size(program.operands[index].code))
    loops.skeleton, loops.run, loops.unroll = ELEMENTS, min(VECTOR_BYTES // widest, lanes), 1
    packs = axis == 0 or program.extents[axis] % loops.run == 0
    set_stepping(program, axis)
    for index in range(program.operand_count):
        operand = &program.operands[index]
        if operand.buffer and operand.stepping not in (VECTOR, UNIFORM):
            # A run still saves most of the arithmetic for the pieces of a roll.
            packs &= operand.stepping == ADJACENT and operand.box != NO_BOX
    if packs:
        return
    loops.run, loops.unroll = 1, min(<int>UNROLL, lanes)
    set_stepping(program, -1)
    if axis > 0 and lanes > 1 and program.points >= LARGE_POINTS:
        loops.stacked = min(program.extents[axis - 1], program.extents[axis]) >= LEAST_STACKED_SIDE


cdef bint choose_tiles(Program program) noexcept:
    """Go through shared memory if an input is adjacent along another axis than the output is."""
    cdef Loops* loops = &program.loops
    cdef int index, axis, last = loops.rank - 1
    cdef Operand* operand
    if last == 0 or program.box_count or program.extents[last] < TILE // 2 or most_lanes(program, 1) < UNROLL:
        return False
    set_stepping(program, -1)
    for axis in reversed(range(last)):
        if program.extents[axis] < TILE // 2:
            continue
        for index in range(program.operand_count):
            operand = &program.operands[index]
            if operand.buffer and not operand.stored and llabs(operand.steps[axis]) == item_size(operand.code):
                if llabs(operand.steps[last]) > item_size(operand.code):
                    operand.stepping, loops.skeleton = TILED, TILES
        if loops.skeleton == TILES:
            loops.tile_axis, loops.run, loops.unroll = axis, 1, TILE * TILE // THREADS
            return True
    return False


cdef void choose_reduction(Program program, Device device) noexcept:
    cdef Loops* loops = &program.loops
    cdef FoldPlan plan = plan_fold(
        program.outer, program.folded, program.inner, program.folded_item_size, device.compute_units
    )
    cdef int axis = loops.rank - 1 if program.inner == 1 else loops.kept_rank - 1
    loops.skeleton = PASSES if program.has_passes else ROWS if program.inner == 1 else COLUMNS
    loops.run, program.team_bits, program.splits, program.span = plan.run, plan.team_bits, plan.splits, plan.span

    # The rest changes how elements are fetched, but not which thread adds them, or when.
    loops.scattered = program.extents[axis] % loops.run != 0 and (loops.skeleton == COLUMNS or axis > loops.kept_rank)
    set_stepping(program, -1 if loops.scattered or loops.run == 1 else axis)
    loops.unroll = ROW_CHAIN if plan.chain > 1 else 1
    loops.one_round = (
        carries_values(program)
        and 0 < plan.chain <= loops.unroll
        and program.extents[axis] % loops.run == 0
        and loops.run * loops.unroll <= most_lanes(program, ONE_ROUND_ALLOWANCE)
    )
    if plan.chain > 1 and not loops.one_round:
        loops.unroll = UNROLL if loops.run < 4 else UNROLL // 2  # more lanes are no faster, and slow to compile
        loops.unroll = max(min(loops.unroll, most_lanes(program, 1) // loops.run), 1)


cdef bint carries_values(Program program) noexcept:
    """Whether a later pass goes over the row again. One that only works on the rows' results has nothing to reuse."""
    cdef Group group = program.group
    cdef int index
    for index in range(group.first_with_passes, group.end):
        if group.tape.nodes[index].rank == group.frame.rank:
            return True
    return False


cdef int most_lanes(Program program, int allowance) noexcept:
    """How many points a thread can work on at once without running out of registers or compiling for long."""
    cdef int index, size, held = 0, lanes = VECTOR_BYTES
    for index in range(program.operand_count):
        size = max(item_size(program.operands[index].code), 4)  # a narrow value fills a register too
        held += size if program.operands[index].box == NO_BOX else size // 2  # pieces soon merge into one value
    while lanes > 1 and (lanes * held > allowance * REGISTER_BYTES or lanes * program.cost > allowance * INLINED_COST):
        lanes //= 2
    return lanes


cdef bint boxes_hold_runs(Program program, int axis) noexcept:
    """Whether every run lies wholly inside or outside each box."""
    cdef Range* bounds
    cdef int box
    for box in range(program.box_count):
        bounds = &program.ranges[box][axis]
        if program.bounded[box] >> axis & 1 and (bounds.origin | bounds.extent) % program.loops.run:
            return False
    return True


cdef void set_stepping(Program program, int axis) noexcept:
    """Classify the operands along the axis of the runs, or as strided if there is none."""
    cdef Operand* operand
    cdef int64_t starts
    cdef int index, other, size
    program.loops.ragged = axis >= 0 and not boxes_hold_runs(program, axis)
    for index in range(program.operand_count):
        operand = &program.operands[index]
        size = item_size(operand.code)
        operand.stepping = STRIDED
        if axis < 0 or operand.buffer == NULL:
            continue
        if operand.steps[axis] == 0:
            operand.stepping = UNIFORM
        elif operand.steps[axis] == size:
            starts = <int64_t>(<Buffer>operand.buffer).pointer + operand.offset  # the pool's blocks are aligned
            for other in range(program.loops.rank):
                if other != axis:
                    starts |= operand.steps[other]
            operand.stepping = ADJACENT if starts & (min(size * program.loops.run, <int>VECTOR_BYTES) - 1) else VECTOR
            if program.loops.ragged and operand.box != NO_BOX and program.bounded[operand.box] >> axis & 1:
                operand.stepping = ADJACENT


cdef bint needs_wide_indices(Program program) noexcept:
    cdef int64_t reach, limit = INT32_MAX - (1 << 16)  # a thread may look a little past the end
    cdef int index, axis
    for index in range(program.operand_count):
        reach = 0
        for axis in range(program.loops.rank):
            reach += llabs(program.operands[index].steps[axis]) * (program.extents[axis] - 1)
        if reach > limit:
            return True
    return program.outer * program.inner * max(program.folded, 1) > limit


cdef void share_steps(Program program) noexcept:
    cdef size_t nbytes = program.loops.rank * sizeof(int64_t)
    cdef int index, earlier
    program.step_sets = 0
    for index in range(program.operand_count):
        for earlier in range(index):
            if memcmp(program.operands[index].steps, program.operands[earlier].steps, nbytes) == 0:
                program.operands[index].step_set = program.operands[earlier].step_set
                break
        else:
            program.operands[index].step_set = program.step_sets
            program.step_sets += 1


cdef tuple launch(Program program, Kernel kernel, Stream stream):
    cdef int64_t arguments[PROGRAM_WORDS]
    cdef Plan* plan = <Plan*>arguments
    cdef int64_t kept = program.outer * program.inner
    cdef size_t nbytes, partial_bytes = 0
    cdef int index
    if program.fold_count and program.splits > 1:
        for index in range(program.fold_count):
            partial_bytes += ((program.folds[index].state_size + 7) & ~7) * program.splits * kept
    partials = place(program, stream, partial_bytes)
    nbytes = pack(program, arguments)
    plan.partials = <char*>NULL if partials is None else partials.pointer
    try:
        run(kernel.entries[0], arguments, nbytes, stream)
    except Exception as error:
        if plan.first_item:
            return error, False
        unplace(program)
        raise
    if partials is not None:
        plan.merging = True
        plan.extents[1] = plan.span = program.splits
        share_outputs(program, plan, min(bits_for(ceil_divide(program.splits, 2)), <int>THREAD_BITS), 1)
        try:
            run(kernel.entries[0], arguments, nbytes, stream)
        except Exception as error:
            return error, True
    return None


cdef int run(void* function, int64_t* arguments, size_t nbytes, Stream stream) except -1:
    cdef Plan* plan = <Plan*>arguments
    cdef LaunchShape shape
    cdef int64_t most = BLOCKS_PER_UNIT * stream.device.compute_units
    shape.block[0], shape.shared_bytes = THREADS, 0
    shape.grid[1] = shape.grid[2] = shape.block[1] = shape.block[2] = 1
    plan.first_item = 0
    while plan.first_item < plan.items:
        shape.grid[0] = min(plan.items - plan.first_item, most)
        stream.launch(function, &shape, arguments, nbytes, None)
        plan.first_item += most
    return 0


cdef size_t pack(Program program, int64_t* arguments) noexcept:
    """Fill the struct that codegen.gpu declares as Arguments, and return its size."""
    cdef Plan* plan = <Plan*>arguments
    cdef Divisor* divisors = <Divisor*>(plan + 1)
    cdef int index, sets = 0, rank = program.loops.rank
    cdef char* indices = <char*>(divisors + rank)
    make_plan(program, plan, divisors)
    for index in range(program.operand_count):
        if program.operands[index].step_set == sets:
            indices = pack_indices(indices, program.operands[index].steps, rank, program.loops.wide)
            sets += 1
    for index in range(program.box_count):
        indices = pack_indices(indices, <int64_t*>program.ranges[index], 2 * rank, program.loops.wide)
    cdef int64_t* end = arguments + ceil_divide(indices - <char*>arguments, sizeof(int64_t))
    for index in range(program.operand_count):
        end[0] = program.operands[index].address
        end += 1
    for index in range(program.fold_count):
        end[0] = program.folds[index].address
        memcpy(end + 1, &program.folds[index].divisor, sizeof(double))
        end += 2
    memcpy(end, program.constants, program.constant_count * sizeof(int64_t))
    return (end + program.constant_count - arguments) * sizeof(int64_t)


cdef inline char* pack_indices(char* to, const int64_t* values, int count, bint wide) noexcept:
    cdef uint32_t narrow
    cdef int index
    if wide:
        return <char*>memcpy(to, values, count * sizeof(int64_t)) + count * sizeof(int64_t)
    for index in range(count):
        narrow = <uint32_t>values[index]
        memcpy(to + index * sizeof(narrow), &narrow, sizeof(narrow))
    return to + count * sizeof(narrow)


cdef void make_plan(Program program, Plan* plan, Divisor* divisors) noexcept:
    cdef Loops* loops = &program.loops
    cdef int64_t count, kept = program.outer * program.inner, units = 1
    cdef int axis, last = loops.rank - 1
    memset(plan, 0, sizeof(Plan))
    for axis in range(loops.rank):
        count = program.extents[axis]
        if loops.skeleton == TILES and axis in (loops.tile_axis, last):
            count = ceil_divide(count, TILE)
        elif loops.stacked and axis == last - 1:
            count = ceil_divide(count, loops.unroll)
        divisors[axis] = divisor_of(count)
        units *= count

    if loops.stacked:
        plan.extents[0], plan.extents[1] = units, program.extents[last - 1]
        plan.items = ceil_divide(units, THREADS)
    elif loops.skeleton == ELEMENTS:
        plan.extents[0] = program.points
        plan.items = ceil_divide(program.points, THREADS * loops.run * loops.unroll)
    elif loops.skeleton == TILES:
        plan.extents[0], plan.extents[1] = program.extents[loops.tile_axis], program.extents[last]
        plan.items = units
    else:
        plan.extents[0], plan.extents[1] = kept, program.folded
        plan.splits, plan.span = program.splits, program.span
        share_outputs(program, plan, program.team_bits, program.splits)


cdef void share_outputs(Program program, Plan* plan, int team_bits, int64_t splits) noexcept:
    """Give each run of outputs a team of threads, in each of `splits` blocks."""
    cdef int64_t runs = plan.extents[0] // (program.loops.run if program.loops.skeleton == COLUMNS else 1)
    plan.team_bits = team_bits
    plan.groups = divisor_of(ceil_divide(runs, THREADS >> team_bits))
    plan.items = plan.groups.value * splits


cdef inline Divisor divisor_of(int64_t value) noexcept:
    """Granlund and Montgomery's constants for dividing a 31-bit number by multiplication."""
    cdef int shift = bits_for(value)
    if not 0 < value <= INT32_MAX:
        return Divisor(value, 0, 0)
    return Divisor(value, <unsigned int>(((<uint64_t>1 << shift) - value << 32) // value + 1), shift)
