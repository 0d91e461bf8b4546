// Marks each offset that occurs again later, whatever the order in which threads run. Needs the type Slot.
//
// A hash table keeps, for each offset, the latest row seen with it (plus 1, since 0 is an empty slot). When two rows
// meet at a slot, the earlier is marked. No thread waits: a failed exchange means that another has made progress.

#include "for_each.h"

struct Repeats {
    const i64* offsets;
    Slot* table;  // zeros, at least twice as many as there are rows
    i64 bits;     // of a slot's number
    bool* superseded;
};

RA_INLINE void enter_row(const Repeats& a, i64 row) {
    const i64 offset = a.offsets[row];
    const Slot mine = Slot(row + 1);
    u64 slot = u64(offset) * 0x9e3779b97f4a7c15ull >> (64 - a.bits);
    Slot expected = 0;
    for (;;) {
        const Slot found = atomic_replace(a.table + slot, expected, mine);
        if (found == expected) {
            if (found != 0) a.superseded[found - 1] = true;
            return;
        }
        if (a.offsets[found - 1] != offset) {
            slot = (slot + 1) & ((1ull << a.bits) - 1);
        } else if (found > mine) {
            a.superseded[row] = true;
            return;
        } else {
            expected = found;
        }
    }
}

RA_FOR_EACH(mark_repeats, Repeats, enter_row)
