// The element of a given rank in each window. The items are the keys of numbers of the type Value.

#include "image_keys.h"
#include "image_windows.h"

#ifdef NETWORK

// AMD's compiler takes minutes over a network of narrow keys, or one whose result is narrowed, and spills them. So on a
// GPU each key gets a whole register, and the median's use is hidden.
using Wire = traits::Choice<ON_GPU, traits::Word<Item>, Item>::Type;

RA_INLINE Wire hidden(Wire key) {
#ifdef RA_KERNEL
    settle(key);
#endif
    return key;
}

// NETWORK leaves the median of WIRES keys in the middle. Wires that the window does not need get the least key or the
// greatest, as many of each as make the wanted rank the median, so one network serves many sizes and ranks.
RA_INLINE void ranked(const Windows& p, const Item* corner, i64 step, Out (&out)[RUN]) {
    const int count = p.count, low_end = count + WIRES / 2 - p.rank;
    Wire keys[WIRES][RUN];
    RA_UNROLL for (int k = 0; k < WIRES; ++k) {
        if (k <= WIRES / 2 || k < count) visit(p, corner, step, k, [&](int r, Item x) { keys[k][r] = x; });
        else for (int r = 0; r < RUN; ++r) keys[k][r] = k < low_end ? Item(0) : Item(~Item(0));
    }
    Item medians[RUN];
    for (int r = 0; r < RUN; ++r) {
#define WIRE(k) Wire wire##k = sizeof(Item) < sizeof(Wire) ? hidden(keys[k][r]) : keys[k][r];
#define ORDER(a, b)                                      \
    {                                                    \
        const Wire low = Least::merge(wire##a, wire##b); \
        wire##b = Greatest::merge(wire##a, wire##b);     \
        wire##a = low;                                   \
    }
#define RESULT(k) medians[r] = Item(hidden(wire##k));
        NETWORK
    }
    for (int r = 0; r < RUN; ++r) out[r] = truncated<Out>(value_of<Value>(medians[r]));
}

#else

// Finds the key from its top bits down, by counting the keys below each candidate. That needs no room for the window.
RA_INLINE void ranked(const Windows& p, const Item* corner, i64 step, Out (&out)[RUN]) {
    constexpr int BITS = 2, CANDIDATES = (1 << BITS) - 1;
    Item found[RUN] = {};
    RA_ROLLED for (int shift = 8 * sizeof(Item) - BITS; shift >= 0; shift -= BITS) {
        Item candidates[CANDIDATES][RUN];
        traits::Word<Item> below[CANDIDATES][RUN] = {};
        RA_UNROLL for (int c = 0; c < CANDIDATES; ++c)
            RA_UNROLL for (int r = 0; r < RUN; ++r) candidates[c][r] = found[r] | Item(c + 1) << shift;
        for (i64 k = 0; k < p.count; ++k) {
            visit(p, corner, step, k, [&](int r, Item x) {
                RA_UNROLL for (int c = 0; c < CANDIDATES; ++c) below[c][r] += x < candidates[c][r];
            });
        }
        RA_UNROLL for (int c = 0; c < CANDIDATES; ++c)
            RA_UNROLL for (int r = 0; r < RUN; ++r) found[r] = below[c][r] <= u32(p.rank) ? candidates[c][r] : found[r];
    }
    RA_UNROLL for (int r = 0; r < RUN; ++r) out[r] = truncated<Out>(value_of<Value>(found[r]));
}

#endif
