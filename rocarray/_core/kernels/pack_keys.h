// Joins the ordinal of each key of up to 32 bits and its place in its row into one integer. Any sort of those is a
// stable sort of the keys. The source is as for ordinal.h.

#include "ordinal.h"

struct Packing {
    const Raw* keys;
    u64* out;
    i64 size, length, share;  // a task of the CPU takes one share
};

extern "C" void pack_keys(const Packing* arguments, long task) {
    const Packing a = *arguments;
    const i64 end = (task + 1) * a.share < a.size ? (task + 1) * a.share : a.size;
    for (i64 i = task * a.share; i < end;) {
        const i64 row = i - i % a.length, stop = row + a.length < end ? row + a.length : end;
        for (; i < stop; ++i) a.out[i] = u64(ordinal(a.keys[i])) << 32 | (i - row);
    }
}
