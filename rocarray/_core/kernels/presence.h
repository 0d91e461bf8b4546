// Notes which integers occur, for any device. The source is as for ordinal.h.
//
// The table has a bit for each ordinal modulo its size, a power of two. So one pass can both fill it and find the
// range of the keys, and the table is exact if that range turns out to be no larger.

#include "for_each.h"
#include "ordinal.h"

struct Marking {
    const Raw* keys;
    i64 size, share;  // a block or a task takes one share
    u32* table;       // zeros
    i64 words;
    u64* extremes;  // zeros, which become the complement of the least ordinal, and the greatest
};

struct Reading {
    const u32* table;
    i64 words;
    u64 least;
    bool* present;
};

RA_INLINE void read_mark(const Reading& a, i64 i) {
    const u64 place = a.least + i;
    a.present[i] = a.table[place / 32 & (a.words - 1)] >> place % 32 & 1;
}

RA_FOR_EACH(read_marks, Reading, read_mark)

#ifdef RA_KERNEL

#include "teamwork.h"

constexpr int THREADS = 512, SHARED_WORDS = 8192;

RA_INLINE void set_bits(u32* word, u32 bits) {
    if (bits & ~*word) atomic_or(word, bits);
}

RA_RESIDENT_KERNEL(THREADS, 2) mark_keys(Marking a) {
    RA_SHARED u32 own[SHARED_WORDS];
    const i64 first = block_index() * a.share;
    const Word last_word = Word(a.words - 1);
    Word least = ALL_ONES, greatest = 0;
    const auto visit_keys = [&](auto mark) {
        visit_items<THREADS, 64 / sizeof(Word)>(a.keys + first, lesser(a.share, a.size - first), [&](Word key) {
            key = ordinal(key);
            least = lesser(least, key);
            greatest = greater(greatest, key);
            mark(key / 32 & last_word, 1u << key % 32);
        });
    };
    if (a.words > SHARED_WORDS) {
        visit_keys([&](Word word, u32 bit) { set_bits(a.table + word, bit); });
    } else {
#pragma unroll 1
        for (u32 word = thread_index(); word <= last_word; word += THREADS) own[word] = 0;
        block_barrier();
        visit_keys([&](Word word, u32 bit) { set_bits(own + u32(word), bit); });
        block_barrier();
#pragma unroll 1
        for (u32 word = thread_index(); word <= last_word; word += THREADS)
            if (own[word]) set_bits(a.table + word, own[word]);
    }
    least = ~wave_max(~least);
    greatest = wave_max(greatest);
    if (lane_index() == 0) {
        atomic_max(a.extremes, ~u64(least));
        atomic_max(a.extremes + 1, u64(greatest));
    }
}

#else

RA_INLINE void raise_to(u64* place, u64 value) {
    u64 seen = __atomic_load_n(place, __ATOMIC_RELAXED);
    while (seen < value && !__atomic_compare_exchange_n(place, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

extern "C" void mark_keys(const Marking* arguments, long task) {
    const Marking a = *arguments;
    const i64 first = task * a.share, end = first + a.share < a.size ? first + a.share : a.size;
    Word least = ALL_ONES, greatest = 0;
    for (i64 i = first; i < end; ++i) {
        const Word key = ordinal(a.keys[i]);
        least = key < least ? key : least;
        greatest = key > greatest ? key : greatest;
        u32 *word = a.table + (key / 32 & (a.words - 1)), bit = 1u << key % 32;
        if (!(__atomic_load_n(word, __ATOMIC_RELAXED) & bit)) __atomic_fetch_or(word, bit, __ATOMIC_RELAXED);
    }
    raise_to(a.extremes, ~u64(least));
    raise_to(a.extremes + 1, greatest);
}

#endif
