// Binary search in the sorted rows of a dense matrix, for any device. The source defines the type `Key`.

#include "for_each.h"
#include "order.h"

struct Search {
    const Key* sorted;
    const Key* values;
    i64* places;
    i64 length, after_equals;
    i64 values_per_row;  // 0 if there is one row
};

RA_INLINE bool goes_after(const Search& p, Key value, Key element) {
    return p.after_equals ? !precedes(value, element) : precedes(element, value);
}

// Every search takes the same number of steps, and none has a branch that depends on the data.
RA_INLINE void find_place(const Search& p, i64 index) {
    const Key value = p.values[index];
    const Key* row = p.sorted + (p.values_per_row ? index / p.values_per_row * p.length : 0);
    i64 low = 0;
    for (i64 span = p.length; span > 1; span -= span / 2)
        low += goes_after(p, value, row[low + span / 2]) ? span / 2 : 0;
    p.places[index] = low + (p.length > 0 && goes_after(p, value, row[low]));
}

RA_FOR_EACH(search_sorted, Search, find_place)
