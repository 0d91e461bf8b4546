// What the threads of a GPU's wave or block do together. Each of them must make the call.

RA_INLINE u32 lane_index() { return thread_index() % WAVE; }
RA_INLINE u32 wave_index() { return thread_index() / WAVE; }

template <class T> RA_INLINE T lesser(T a, T b) { return a < b ? a : b; }
template <class T> RA_INLINE T greater(T a, T b) { return a < b ? b : a; }

// The value that another lane passes.
template <class T> RA_INLINE T from_lane(T value, u32 lane) {
    if constexpr (traits::complex<T>) {
        return {from_lane(value.re, lane), from_lane(value.im, lane)};
    } else if constexpr (sizeof(T) == 8) {
        const u64 bits = bit_cast<u64>(value);
        const u32 low = shuffle(u32(bits), lane), high = shuffle(u32(bits >> 32), lane);
        return bit_cast<T>(u64(high) << 32 | low);
    } else if constexpr (sizeof(T) == 4) {
        return bit_cast<T>(shuffle(bit_cast<u32>(value), lane));
    } else {
        return T(shuffle(u32(value), lane));
    }
}

// The fold of the values of this lane and those below it.
template <class T, class Merge> RA_INLINE T wave_scan(T value, Merge merge) {
#pragma unroll
    for (u32 reach = 1; reach < WAVE; reach *= 2) {
        const T below = from_lane(value, lane_index() - reach);
        if (lane_index() >= reach) value = merge(below, value);
    }
    return value;
}

template <class T> RA_INLINE T wave_sums(T value) {
    return wave_scan(value, [](T a, T b) { return a + b; });
}

// The fold of all lanes' integers, in every lane.
template <class T, class Merge> RA_INLINE T wave_fold(T value, Merge merge) {
#pragma unroll
    for (u32 reach = 1; reach < WAVE; reach *= 2) value = merge(value, from_lane(value, lane_index() ^ reach));
    return value;
}

template <class T> RA_INLINE T wave_max(T value) {
    return wave_fold(value, [](T a, T b) { return greater(a, b); });
}

template <class T> RA_INLINE T wave_or(T value) {
    return wave_fold(value, [](T a, T b) { return a | b; });
}

template <class T> struct Sums {
    T before, all;
};

// Sums the values of the first THREADS threads; any others get a meaningless result. `partial` is shared memory for
// each of their waves, and a barrier must come before its next use.
template <int THREADS, class T> RA_INLINE Sums<T> block_sums(T value, T* partial) {
    Sums<T> sums = {0, 0};
    if (thread_index() < THREADS) {
        const T through = wave_sums(value);
        if (lane_index() == WAVE - 1) partial[wave_index()] = through;
        sums.before = through - value;
    }
    block_barrier();
#pragma unroll
    for (u32 wave = 0; wave < THREADS / WAVE; ++wave) {
        sums.all += partial[wave];
        if (wave < wave_index()) sums.before += partial[wave];
    }
    return sums;
}

// Calls act(k) for each k below COUNT for which k * STEP < left. `all` says, for the whole block, that there is no need
// to check, and then the accesses of several calls can overlap.
template <int COUNT, int STEP, class Act> RA_INLINE void for_items(bool all, int left, Act act) {
    if (all) {
#pragma unroll
        for (int k = 0; k < COUNT; ++k) act(k);
    } else {
#pragma unroll
        for (int k = 0; k < COUNT; ++k)
            if (k * STEP < left) act(k);
    }
}

// Shares the items among a block's threads, each of which has BATCH loads in flight before it visits them.
template <int THREADS, int BATCH, class T, class Visit>
RA_INLINE void visit_items(const T* items, i64 count, Visit visit) {
    items += thread_index();
    count -= thread_index();
#pragma unroll 1
    for (; count > (BATCH - 1) * THREADS; count -= BATCH * THREADS, items += BATCH * THREADS) {
        T held[BATCH];
#pragma unroll
        for (int k = 0; k < BATCH; ++k) held[k] = items[k * THREADS];
#pragma unroll
        for (int k = 0; k < BATCH; ++k) visit(held[k]);
    }
#pragma unroll 1
    for (int i = 0; i < int(count); i += 2 * THREADS) {
        const bool two = i + THREADS < int(count);
        const T first = items[i], second = items[two ? i + THREADS : i];
        visit(first);
        if (two) visit(second);
    }
}
