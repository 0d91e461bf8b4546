"""The call of a ReductionKernel: sort and merge the axes, share out the work, and launch once or twice."""

from libc.stdint cimport int64_t, uint64_t
from libc.stdlib cimport llabs
from libc.string cimport memcpy

from rocarray._core.dtypes cimport UINT8
from rocarray._core.layout cimport axis_mask
from rocarray._core.runtime.device cimport Device
from rocarray._core.runtime.stream cimport Stream, current_stream
from rocarray._core.strided cimport MAX_DIMS, Strided, new_array, new_view
from rocarray._core.user_kernels.launch cimport launch_packed
from rocarray._core.user_kernels.templates.binding cimport Call, Space, Template, divide_up, size_of


cdef struct Plan:
    # As in reduction.h.
    int64_t outputs, length, chunks, chunk_length, lanes, across, columns, merging, partials

cdef enum:
    THREADS = 256  # the most in a block, as in reduction.h
    SHARED_BYTES = 32768  # likewise
    RESIDENT_THREADS = 2048  # as many as a compute unit holds
    COALESCED = 32  # this many neighbours read memory at its full speed
    MOST_BLOCKS = 1 << 20
    HOST_ROW_CHUNK = 1024
    HOST_COLUMN_CHUNK = 256  # short enough that a running sum stays accurate
    HOST_CHUNKS = 4096
    HOST_SPAN = 16384  # the fewest elements that are worth another thread


cdef class ReductionCaller(Template):
    cdef bint has_identity, sorts_axes

    def __init__(self, name, inputs, outputs, reduce_dims, has_identity, reads_indices):
        Template.__init__(self, name, inputs, outputs, reduce_dims)
        self.has_identity, self.sorts_axes = has_identity, reduce_dims and not reads_indices

    def __call__(self, *args, out=None, axis=None, bint keepdims=False, Stream stream=None):
        cdef int64_t extents[MAX_DIMS]
        cdef int position, rank = 0
        if out is not None:
            if len(args) == self.nargs:
                raise ValueError(f"{self.name}: the output was given both by position and as out=")
            outputs = out if isinstance(out, tuple) else (out,)
            if len(args) != self.nin or len(outputs) != self.nout:
                raise TypeError(f"{self.name} takes {self.nin} inputs and, in out=, {self.nout} outputs")
            args += outputs
        cdef Call call = self.bind(args, stream)
        if not call.broadcast(self.nin):
            raise ValueError(f"{self.name}: every input is raw or a number, so there is nothing to reduce")
        cdef uint64_t folded = axis_mask(tuple(axis) if isinstance(axis, (list, range)) else axis, call.rank)
        for position in range(call.rank):
            if keepdims or not folded >> position & 1:
                extents[rank] = 1 if folded >> position & 1 else call.extents[position]
                rank += 1
        call.make_outputs(rank, extents)
        results = call.results(args)
        if not keepdims:
            restore_axes(call, folded)
        if stream is None or stream is current_stream(call.device):
            self.run(call, folded)
        else:
            with stream:
                self.run(call, folded)
        return results[0] if self.nout == 1 else results

    cdef int run(self, Call call, uint64_t folded) except -1:
        cdef Stream stream = current_stream(call.device)
        cdef Space along, kept, whole
        cdef Plan plan
        cdef Py_ssize_t position
        cdef int axis
        call.separate_inputs(False)
        cdef Strided lead = largest_input(call)
        choose_axes(call, folded, lead if self.sorts_axes else None, &along)
        choose_axes(call, ~folded, lead if self.sorts_axes else None, &kept)
        plan.outputs, plan.length, plan.merging, plan.partials = size_of(&kept), size_of(&along), False, 0
        if plan.outputs == 0:
            return 0
        if plan.length == 0 and not self.has_identity:
            raise ValueError(f"{self.name} has no identity, so it cannot reduce an axis of length 0")
        if self.reduce_dims:
            call.merge_axes(&along, self.nin)
            call.merge_axes(&kept, self.nargs)
        plan.columns = plan.outputs > 1 and last_step(call, lead, &kept) < last_step(call, lead, &along)

        whole = along
        for axis in range(kept.rank):
            whole.axes[whole.rank], whole.extents[whole.rank] = kept.axes[axis], kept.extents[axis]
            whole.rank += 1
        call.words.resize(sizeof(Plan) // sizeof(int64_t))
        call.put_indexer(&along)
        call.put_indexer(&kept)
        for position in range(self.nargs):
            call.put_value(position, &whole if position < self.nin else &kept, stream)
        function, state_size = call.variant(along.rank, kept.rank)
        return launch(call, function, &plan, state_size, stream)


cdef int restore_axes(Call call, uint64_t folded) except -1:
    """Give the outputs the reduced axes back, with one element along each, so that they line up with the inputs."""
    cdef int64_t extents[MAX_DIMS]
    cdef int64_t steps[MAX_DIMS]
    cdef int axis, own
    cdef Py_ssize_t position
    cdef Strided out
    for position in range(call.template.nin, call.template.nargs):
        if (out := call.looped(position)) is None:
            continue
        own = 0
        for axis in range(call.rank):
            if folded >> axis & 1:
                extents[axis], steps[axis] = 1, 0
            else:
                extents[axis], steps[axis] = out.extents[own], out.steps[own]
                own += 1
        call.values[position] = new_view(out, out.code, call.rank, extents, steps, out.offset)
    return 0


cdef Strided largest_input(Call call):
    cdef Strided array, largest = None
    cdef Py_ssize_t position
    for position in range(call.template.nin):
        if (array := call.looped(position)) is not None and (largest is None or array.count > largest.count):
            largest = array
    return largest


cdef inline uint64_t slowness(Call call, Strided array, int axis) noexcept:
    return <uint64_t>llabs(call.step(array, axis)) - 1  # a broadcast axis is the slowest of all


cdef inline uint64_t last_step(Call call, Strided array, const Space* space) noexcept:
    return slowness(call, array, space.axes[space.rank - 1]) if space.rank else <uint64_t>-1


cdef void choose_axes(Call call, uint64_t chosen, Strided lead, Space* space) noexcept:
    """The axes whose bits are set, in the order that `lead` has them in memory unless that is None."""
    cdef int axis, at
    space.rank = 0
    for axis in range(call.rank):
        if chosen >> axis & 1:
            at = space.rank
            while at and lead is not None and slowness(call, lead, space.axes[at - 1]) < slowness(call, lead, axis):
                space.axes[at], space.extents[at] = space.axes[at - 1], space.extents[at - 1]
                at -= 1
            space.axes[at], space.extents[at] = axis, call.extents[axis]
            space.rank += 1


cdef int launch(Call call, object function, Plan* plan, int64_t state_size, Stream stream) except -1:
    cdef int64_t nbytes, most = THREADS
    cdef Strided partials
    while most > 1 and most * state_size > SHARED_BYTES:
        most //= 2
    cdef int64_t blocks = share_out(plan, call.device, most), threads = 1 if call.device.is_host else most
    if plan.chunks > 1:
        nbytes = plan.outputs * plan.chunks * state_size
        partials = new_array(call.device, UINT8, 1, &nbytes, NULL)
        plan.partials = <int64_t>partials.buffer.borrow(stream, True, call.template.name)
        memcpy(call.words.data(), plan, sizeof(Plan))
        launch_packed(function, blocks, threads, call.arguments(), stream)
        plan.length, plan.merging, call.array_bytes = plan.chunks, True, nbytes
        blocks = share_out(plan, call.device, most)
    memcpy(call.words.data(), plan, sizeof(Plan))
    return launch_packed(function, blocks, threads, call.arguments(), stream)


cdef int64_t share_out(Plan* plan, Device device, int64_t threads) except -1:
    """Decide the lanes and the chunks, and return the number of blocks. On the CPU only that depends on its size."""
    cdef int64_t chunks, tiles, full = <int64_t>device.compute_units * RESIDENT_THREADS
    if device.is_host:
        plan.lanes, plan.across = 1, 4 * threads if plan.columns else 1  # COLUMNS in reduction.h
        chunks = min(plan.length // (HOST_COLUMN_CHUNK if plan.columns else HOST_ROW_CHUNK), <int64_t>HOST_CHUNKS)
    else:
        plan.lanes = count_lanes(plan, threads, full)
        plan.across = threads // plan.lanes
        chunks = min(full // (divide_up(plan.outputs, plan.across) * threads), plan.length // (16 * plan.lanes))
    plan.chunk_length = max(divide_up(plan.length, 1 if plan.merging else max(chunks, 1)), 1)
    plan.chunk_length = divide_up(plan.chunk_length, plan.lanes) * plan.lanes
    plan.chunks = max(divide_up(plan.length, plan.chunk_length), 1)
    tiles = divide_up(plan.outputs, plan.across) * plan.chunks
    if device.is_host:
        return min(tiles, 1 + plan.outputs * max(plan.length, 1) // HOST_SPAN, 4 * device.compute_units)
    return min(tiles, <int64_t>MOST_BLOCKS)


cdef int64_t count_lanes(const Plan* plan, int64_t threads, int64_t full) noexcept:
    """How many threads of a block share an output. Each costs a merge, so there are only as many as pay."""
    cdef int64_t lanes = 1, most = threads
    if plan.columns:
        while most > 1 and threads // most < min(plan.outputs, <int64_t>COALESCED):
            most //= 2
    while lanes < most and 8 * lanes <= plan.length:
        if plan.outputs * lanes >= full and (plan.columns or lanes >= COALESCED):
            break
        lanes *= 2
    return lanes
