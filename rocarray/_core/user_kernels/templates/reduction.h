// The loops of a ReductionKernel. A task is one chunk of the reduced axes, for a tile of neighbouring outputs.
//
// With several chunks, each leaves a partial result, and a second launch merges those in place of the elements.

namespace __ra {

struct Plan {
    ptrdiff_t outputs, length, chunks, chunk_length;
    ptrdiff_t lanes, across;  // a block has `lanes` threads, a power of two, for each of `across` outputs
    ptrdiff_t columns;        // neighbours in memory belong to different outputs
    ptrdiff_t merging;
    void* partials;
};

// Room for states that have a constructor, or none that takes no arguments.
template <class State, int count> struct alignas(State) States {
    char bytes[count * sizeof(State)];

    __RA_INLINE State& operator[](ptrdiff_t at) { return reinterpret_cast<State*>(bytes)[at]; }
};

template <class State> constexpr int block_threads() {
    int threads = 256;
    while (threads > 1 && threads * sizeof(State) > 32768) threads /= 2;
    return threads;
}

// `map(kept, output, j)` is the state of element j of an output, and `finish(kept, output, state)` stores a result.
template <class State, bool has_identity, int rank, class Start, class Map, class Merge, class Finish>
struct Reduction {
    const Plan& plan;
    const Shape<rank>& shape;
    Start start;
    Map map;
    Merge merge;
    Finish finish;

    __RA_INLINE CIndexer<rank> locate(ptrdiff_t output) const {
        CIndexer<rank> kept(shape);
        kept.set(output);
        return kept;
    }

    __RA_INLINE ptrdiff_t end_of(ptrdiff_t chunk) const {
        const ptrdiff_t end = (chunk + 1) * plan.chunk_length;
        return end < plan.length ? end : plan.length;
    }

    __RA_INLINE State& partial(ptrdiff_t output, ptrdiff_t chunk, ptrdiff_t chunks) const {
        return static_cast<State*>(plan.partials)[plan.columns ? chunk * plan.outputs + output : output * chunks + chunk];
    }

    __RA_INLINE void deliver(const CIndexer<rank>& kept, ptrdiff_t output, ptrdiff_t chunk, State state) const {
        if (plan.chunks > 1) partial(output, chunk, plan.chunks) = state;
        else finish(kept, output, state);
    }

    __RA_INLINE State opening(State first) const {
        if constexpr (has_identity) return merge(start(), first);
        else return first;
    }

    // Four at a time, so that their loads are in flight together, and in short runs, so that a sum stays accurate.
    template <class Get> __RA_INLINE State fold(ptrdiff_t j, ptrdiff_t end, ptrdiff_t stride, Get get) const {
        State state = start();
        bool started = has_identity;
        while (j + 3 * stride < end) {
            State run = state;
#pragma unroll 1
            for (int k = 0; k < 16 && j + 3 * stride < end; ++k, j += 4 * stride) {
                const State a = get(j), b = get(j + stride), c = get(j + 2 * stride), d = get(j + 3 * stride);
                const State four = merge(merge(a, b), merge(c, d));
                run = k ? merge(run, four) : four;
            }
            state = started ? merge(state, run) : run;
            started = true;
        }
#pragma unroll 1
        for (; j < end; j += stride, started = true) {
            const State one = get(j);
            state = started ? merge(state, one) : one;
        }
        return state;
    }

    __RA_INLINE State fold_lane(const CIndexer<rank>& kept, ptrdiff_t output, ptrdiff_t first, ptrdiff_t end) const {
#ifdef ROCARRAY_CPU
        constexpr ptrdiff_t stride = 1;
#else
        const ptrdiff_t stride = plan.lanes;
#endif
        if (plan.merging) return fold(first, end, stride, [&](ptrdiff_t j) { return partial(output, j, plan.length); });
        return fold(first, end, stride, [&](ptrdiff_t j) { return map(kept, output, j); });
    }

#ifdef ROCARRAY_CPU
    static constexpr int COLUMNS = 4 * block_threads<State>();

    void run() const {
        const ptrdiff_t tasks = (plan.outputs + plan.across - 1) / plan.across * plan.chunks;
        const ptrdiff_t span = (tasks + gridDim.x - 1) / gridDim.x, first_task = span * blockIdx.x;
        for (ptrdiff_t task = first_task; task < first_task + span && task < tasks; ++task) {
            const ptrdiff_t tile = plan.chunks > 1 ? task / plan.chunks : task, chunk = task - tile * plan.chunks;
            const ptrdiff_t output = tile * plan.across, first = chunk * plan.chunk_length;
            const ptrdiff_t count = output + plan.across < plan.outputs ? plan.across : plan.outputs - output;
            if (count > 1 && !plan.merging && plan.length) {
                fold_columns(output, count, chunk);
                continue;
            }
            for (ptrdiff_t at = output; at < output + count; ++at) {
                const CIndexer<rank> kept = locate(at);
                deliver(kept, at, chunk, fold_lane(kept, at, first, end_of(chunk)));
            }
        }
    }

    void fold_columns(ptrdiff_t output, ptrdiff_t count, ptrdiff_t chunk) const {
        const ptrdiff_t first = chunk * plan.chunk_length, end = end_of(chunk);
        const CIndexer<rank> leftmost = locate(output);
        States<State, COLUMNS> states;
        const auto across = [&](auto visit) {
            CIndexer<rank> kept = leftmost;
            for (ptrdiff_t k = 0; k < count; ++k, kept.advance()) visit(states[k], kept, output + k);
        };
        across([&](State& state, const auto& kept, ptrdiff_t at) { state = opening(map(kept, at, first)); });
        for (ptrdiff_t j = first + 1; j < end; ++j) {
            across([&](State& state, const auto& kept, ptrdiff_t at) { state = merge(state, map(kept, at, j)); });
        }
        across([&](State& state, const auto& kept, ptrdiff_t at) { deliver(kept, at, chunk, state); });
    }
#else
    __RA_INLINE void run(States<State, block_threads<State>()>& shared) const {
        const u32 thread = threadIdx.x, lanes = plan.lanes, across = plan.across, gap = plan.columns ? across : 1;
        const u32 lane = thread / gap & (lanes - 1), place = plan.columns ? thread & (across - 1) : thread / lanes;
        const ptrdiff_t tiles = (plan.outputs + across - 1) / across;
        for (ptrdiff_t task = blockIdx.x; task < tiles * plan.chunks; task += gridDim.x) {
            const ptrdiff_t chunk = plan.chunks > 1 ? u32(task) / u32(tiles) : 0;
            const ptrdiff_t output = (task - chunk * tiles) * across + place, first = chunk * plan.chunk_length + lane;
            const ptrdiff_t end = output < plan.outputs ? end_of(chunk) : 0;
            const CIndexer<rank> kept = locate(output);
            State state = fold_lane(kept, output, first, end);
            for (u32 half = lanes / 2; half; half /= 2) {  // each place is written once, so one barrier is enough
                if (lane >= half && lane < 2 * half) shared[thread] = state;
                __syncthreads();
                if (lane < half && first + half < end) state = merge(state, shared[thread + half * gap]);
            }
            if (lanes > 1) __syncthreads();
            if (lane == 0 && output < plan.outputs) deliver(kept, output, chunk, state);
        }
    }
#endif
};

}  // namespace __ra

template <class State> struct __ra_bytes {
    char bytes[sizeof(State)];
};

// The indexer of the inputs: the reduced axes, at point j, and then the kept ones.
template <int first, int second>
__RA_INLINE CIndexer<first + second> __ra_joined(const __ra::Shape<first>& along, ptrdiff_t j, const CIndexer<second>& b) {
    CIndexer<first> a(along);
    if (first == 1 || j) a.set(j);  // an empty shape has nothing to divide by
    CIndexer<first + second> both;
    both.count = a.count * b.count;
    both.extents[0] = both.point[0] = 0;
#pragma unroll
    for (int axis = 0; axis != first; ++axis) both.extents[axis] = a.extents[axis], both.point[axis] = a.point[axis];
#pragma unroll
    for (int axis = 0; axis != second; ++axis) {
        both.extents[first + axis] = b.extents[axis], both.point[first + axis] = b.point[axis];
    }
    return both;
}

template <class State, bool has_identity, int rank, class... Steps>
__RA_INLINE void __ra_reduce(const __ra::Plan& plan, const __ra::Shape<rank>& shape, Steps... steps) {
    static_assert(sizeof(State) <= 4096, "a reduce_type may have 4096 bytes at most");  // it is a kernel's parameter
    const __ra::Reduction<State, has_identity, rank, Steps...> reduction{plan, shape, steps...};
#ifdef ROCARRAY_CPU
    reduction.run();
#else
    __shared__ __ra::States<State, __ra::block_threads<State>()> shared;
    reduction.run(shared);
#endif
}
