// Searches in a compressed sparse pattern, whose lines are a CSR matrix's rows or a CSC matrix's columns.
// Needs the type Index.

#include "for_each.h"

struct Pattern {
    const Index* starts;  // of each line's entries, and then the end of the last
    const Index* indices;
    i64 lines;
};

// The first place from `low` up to `high` whose value is at least `least`. It stays in that range whatever they hold.
template <class T> RA_INLINE i64 first_reaching(const T* values, i64 low, i64 high, i64 least) {
    while (low < high) {
        const i64 middle = low + (high - low) / 2;
        if (values[middle] < least) low = middle + 1;
        else high = middle;
    }
    return low;
}

RA_INLINE i64 line_of(const Pattern& p, i64 entry) { return first_reaching(p.starts, 1, p.lines, entry + 1) - 1; }

// Where an index is, or would go, in a sorted line.
RA_INLINE i64 place_in(const Pattern& p, i64 line, i64 index) {
    return first_reaching(p.indices, p.starts[line], p.starts[line + 1], index);
}

RA_INLINE bool is_at(const Pattern& p, i64 line, i64 index, i64 place) {
    return place < p.starts[line + 1] && p.indices[place] == index;
}
