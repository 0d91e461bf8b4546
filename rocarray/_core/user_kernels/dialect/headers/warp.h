// Shuffles and votes within a warp of __RA_WARP lanes, which is a whole wavefront or one half of it.
//
// Lanes and masks are relative to the warp, and are moved to its place in the wavefront here. A mask of 0 stands for
// the lanes that happen to be active. The last parameter of each function is for where lanes do not run in lockstep.

#define __RA_LINE unsigned line = __builtin_LINE()

namespace __ra {

using Lanes = Either<__RA_NATIVE, u64, u32>;  // HIP's masks have 64 bits at either width
constexpr Lanes WHOLE_WARP = Lanes(~0ull >> (64 - __RA_WARP));

__RA_INLINE u32 lane() { return wave_lane() % __RA_WARP; }
__RA_INLINE u32 first_lane() { return __RA_WARP == __RA_WAVE ? 0 : wave_lane() & __RA_WARP; }
__RA_INLINE u64 in_wave(Lanes mask) { return u64(mask & WHOLE_WARP) << first_lane(); }

__RA_INLINE Lanes ballot(Lanes mask, bool vote, u32 line) {
    return Lanes(wave_ballot(vote, in_wave(mask), line) >> first_lane()) & (mask ? mask : WHOLE_WARP);
}

template <class T> __RA_INLINE T read_lane(Lanes mask, T value, u32 source, u32 line) {
    u32 words[(sizeof(T) + 3) / 4] = {};
    __builtin_memcpy(words, &value, sizeof value);
    for (u32& word : words) word = wave_shuffle(word, first_lane() + source, in_wave(mask), line);
    __builtin_memcpy(static_cast<void*>(&value), words, sizeof value);
    return value;
}

// The lane to read, in a warp that is cut into segments of `width`. Like the hardware, they ignore a distance's high
// bits.
__RA_INLINE u32 lane_at(u32 index, u32 width) { return ((lane() & -width) | (index & (width - 1))) % __RA_WARP; }

__RA_INLINE u32 lane_below(u32 distance, u32 width) {
    distance %= __RA_WARP;
    return (lane() & (width - 1)) >= distance ? lane() - distance : lane();
}

__RA_INLINE u32 within_segment(u32 source, u32 width) {
    return source <= (lane() | (width - 1)) % __RA_WARP ? source : lane();
}

__RA_INLINE u32 lane_above(u32 distance, u32 width) { return within_segment(lane() + distance % __RA_WARP, width); }
__RA_INLINE u32 lane_across(u32 flipped, u32 width) { return within_segment(lane() ^ flipped % __RA_WARP, width); }

template <class T> __RA_INLINE Lanes match(Lanes mask, T value, u32 line) {
    const auto bits = __ra::bit_cast<Bits<decltype(+value)>>(+value);
    Lanes mine = 0;
    for (Lanes rest = ballot(mask, true, line); rest;) {
        const bool equal = read_lane(mask, bits, __builtin_ctzll(rest), line) == bits;
        const Lanes group = ballot(mask, equal, line);
        if (equal) mine = group;
        rest &= ~(group | (rest & -rest));
    }
    return mine;
}

template <class T, class Combine> __RA_INLINE T reduce(Lanes mask, T value, Combine combine, u32 line) {
    Lanes rest = ballot(mask, true, line);
    if (rest == WHOLE_WARP) {
        for (u32 gap = __RA_WARP / 2; gap; gap /= 2) value = combine(value, read_lane(mask, value, lane() ^ gap, line));
        return value;
    }
    T total = read_lane(mask, value, __builtin_ctzll(rest), line);
    while (rest &= rest - 1) total = combine(total, read_lane(mask, value, __builtin_ctzll(rest), line));
    return total;
}

}  // namespace __ra

inline namespace __ra_cuda {

#define __RA_SHUFFLE(name, source)                                                                              \
    template <class T> __RA_INLINE T name##_sync(__ra::Lanes mask, T value, unsigned by, int width = __RA_WARP, \
                                                 __RA_LINE) {                                                   \
        return __ra::read_lane(mask, value, __ra::source(by, width), line);                                     \
    }                                                                                                           \
    template <class T> __RA_INLINE T name(T value, unsigned by, int width = __RA_WARP, __RA_LINE) {             \
        return __ra::read_lane(0, value, __ra::source(by, width), line);                                        \
    }
__RA_SHUFFLE(__shfl, lane_at)
__RA_SHUFFLE(__shfl_up, lane_below)
__RA_SHUFFLE(__shfl_down, lane_above)
__RA_SHUFFLE(__shfl_xor, lane_across)

__RA_INLINE __ra::Lanes __ballot_sync(__ra::Lanes mask, int vote, __RA_LINE) { return __ra::ballot(mask, vote, line); }
__RA_INLINE int __any_sync(__ra::Lanes mask, int vote, __RA_LINE) { return __ra::ballot(mask, vote, line) != 0; }
__RA_INLINE int __all_sync(__ra::Lanes mask, int vote, __RA_LINE) { return __ra::ballot(mask, !vote, line) == 0; }
__RA_INLINE __ra::Lanes __ballot(int vote, __RA_LINE) { return __ballot_sync(0, vote, line); }
__RA_INLINE int __any(int vote, __RA_LINE) { return __any_sync(0, vote, line); }
__RA_INLINE int __all(int vote, __RA_LINE) { return __all_sync(0, vote, line); }
__RA_INLINE __ra::Lanes __activemask(__RA_LINE) { return __ra::ballot(0, true, line); }
__RA_INLINE unsigned __lane_id() { return __ra::lane(); }

__RA_INLINE int __uni_sync(__ra::Lanes mask, int vote, __RA_LINE) {
    return !__any_sync(mask, vote, line) | __all_sync(mask, vote, line);
}

__RA_INLINE void __syncwarp(__ra::Lanes mask = __ra::WHOLE_WARP, __RA_LINE) {
    __ra::wave_barrier(__ra::in_wave(mask), line);
}

template <class T> __RA_INLINE __ra::Lanes __match_any_sync(__ra::Lanes mask, T value, __RA_LINE) {
    return __ra::match(mask, value, line);
}

template <class T> __RA_INLINE __ra::Lanes __match_all_sync(__ra::Lanes mask, T value, int* all_equal, __RA_LINE) {
    const __ra::Lanes present = __ra::ballot(mask, true, line);
    *all_equal = __ra::match(mask, value, line) == present;
    return *all_equal ? mask : 0;
}

#define __RA_REDUCE(name, T, combined)                                                \
    __RA_INLINE T name(__ra::Lanes mask, T value, __RA_LINE) {                        \
        return __ra::reduce(mask, value, [](T a, T b) { return T(combined); }, line); \
    }
__RA_REDUCE(__reduce_add_sync, int, unsigned(a) + b) __RA_REDUCE(__reduce_add_sync, unsigned, a + b)
__RA_REDUCE(__reduce_min_sync, int, a < b ? a : b) __RA_REDUCE(__reduce_min_sync, unsigned, a < b ? a : b)
__RA_REDUCE(__reduce_max_sync, int, a > b ? a : b) __RA_REDUCE(__reduce_max_sync, unsigned, a > b ? a : b)
__RA_REDUCE(__reduce_and_sync, unsigned, a & b)
__RA_REDUCE(__reduce_or_sync, unsigned, a | b)
__RA_REDUCE(__reduce_xor_sync, unsigned, a ^ b)

}  // namespace __ra_cuda
