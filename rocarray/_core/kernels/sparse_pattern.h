// Checks and rearranges the indices of sparse matrices, on any device. Needs the type Index.

#include "sparse_lines.h"

// Zeros at first. Threads that store to one member store the same value.
struct Report {
    i64 entries, bad_start, bad_end, decreasing, first_outside, second_outside, unsorted, repeated, uneven;
};

struct InspectLines {
    Pattern pattern;  // not yet trusted
    i64 length, stored, long_line;
    Report* report;
};

// For the line and the entry of this number.
RA_INLINE void inspect_line(const InspectLines& a, i64 i) {
    const Pattern& p = a.pattern;
    const i64 entries = p.starts[p.lines];
    if (i == 0) {
        a.report->entries = entries;
        a.report->bad_start = p.starts[0] != 0;
        a.report->bad_end = entries > a.stored;
    }
    if (i < p.lines) {
        if (p.starts[i + 1] < p.starts[i]) a.report->decreasing = 1;
        else if (u64(p.starts[i + 1]) - u64(p.starts[i]) > u64(a.long_line)) a.report->uneven = 1;
    }
    if (i >= entries || i >= a.stored) return;
    const i64 index = p.indices[i];
    if (index < 0 || index >= a.length) a.report->second_outside = 1;
    if (i == 0 || p.indices[i - 1] < index || p.starts[first_reaching(p.starts, 0, p.lines, i)] == i) return;
    if (p.indices[i - 1] == index) a.report->repeated = 1;
    else a.report->unsorted = 1;
}

struct InspectPairs {
    const Index *first, *second;
    i64 lines, length;
    Report* report;
};

RA_INLINE void inspect_pair(const InspectPairs& a, i64 i) {
    const i64 first = a.first[i], second = a.second[i];
    if (first < 0 || first >= a.lines) a.report->first_outside = 1;
    if (second < 0 || second >= a.length) a.report->second_outside = 1;
    if (i == 0 || a.first[i - 1] < first) return;
    if (a.first[i - 1] > first || a.second[i - 1] > second) a.report->unsorted = 1;
    else if (a.second[i - 1] == second) a.report->repeated = 1;
}

struct Expand {
    Pattern pattern;
    Index* lines;
};

RA_INLINE void expand_entry(const Expand& a, i64 i) { a.lines[i] = line_of(a.pattern, i); }

struct Compress {
    const Index* lines;  // of each entry, ascending
    i64 entries;
    Index* starts;
};

RA_INLINE void compress_line(const Compress& a, i64 i) { a.starts[i] = first_reaching(a.lines, 0, a.entries, i); }

struct Shorten {
    const Index* starts;
    const i64* kept;  // the places of the entries that stay, ascending
    i64 entries;
    Index* new_starts;
};

RA_INLINE void shorten_line(const Shorten& a, i64 i) {
    a.new_starts[i] = first_reaching(a.kept, 0, a.entries, a.starts[i]);
}

struct Locate {
    Pattern pattern;
    const i64 *lines, *indices;
    i64* places;  // -1 where there is no entry
};

RA_INLINE void locate_entry(const Locate& a, i64 i) {
    const i64 place = place_in(a.pattern, a.lines[i], a.indices[i]);
    a.places[i] = is_at(a.pattern, a.lines[i], a.indices[i], place) ? place : -1;
}

// The range of each chosen line's entries that have indices from `low` up to `high`.
struct Bound {
    Pattern pattern;
    const i64* lines;
    i64 low, high;  // negative for the whole line, which then need not be sorted
    i64 *firsts, *counts;
};

RA_INLINE void bound_line(const Bound& a, i64 i) {
    const i64 line = a.lines[i];
    const i64 first = a.high < 0 ? a.pattern.starts[line] : place_in(a.pattern, line, a.low);
    a.firsts[i] = first;
    a.counts[i] = (a.high < 0 ? a.pattern.starts[line + 1] : place_in(a.pattern, line, a.high)) - first;
}

// Lays ranges end to end.
struct Unroll {
    const i64 *firsts, *offsets;
    i64 ranges;
    i64 *owners, *places;
};

RA_INLINE void unroll_place(const Unroll& a, i64 i) {
    const i64 owner = first_reaching(a.offsets, 1, a.ranges, i + 1) - 1;
    a.owners[i] = owner;
    a.places[i] = a.firsts[owner] + (i - a.offsets[owner]);
}

// Merges the lines of two canonical patterns. An entry of both takes two slots, of which the second is from neither.
struct Merge {
    Pattern left, right;
    i64 left_entries;
    Index* indices;
    i64 *from_left, *from_right;  // places, or -1
};

RA_INLINE void merge_entry(const Merge& a, i64 i) {
    const bool is_left = i < a.left_entries;
    const Pattern own = is_left ? a.left : a.right, other = is_left ? a.right : a.left;
    const i64 entry = is_left ? i : i - a.left_entries, line = line_of(own, entry), index = own.indices[entry];
    const i64 place = place_in(other, line, index);
    const bool shared = is_at(other, line, index, place);
    const i64 slot = entry + place + (shared && !is_left);
    a.indices[slot] = index;
    a.from_left[slot] = is_left ? entry : -1;
    a.from_right[slot] = is_left ? (shared ? place : -1) : (shared ? -1 : entry);
}

RA_FOR_EACH(inspect_lines, InspectLines, inspect_line)
RA_FOR_EACH(inspect_pairs, InspectPairs, inspect_pair)
RA_FOR_EACH(expand_lines, Expand, expand_entry)
RA_FOR_EACH(compress_lines, Compress, compress_line)
RA_FOR_EACH(shorten_lines, Shorten, shorten_line)
RA_FOR_EACH(locate_entries, Locate, locate_entry)
RA_FOR_EACH(bound_lines, Bound, bound_line)
RA_FOR_EACH(unroll_ranges, Unroll, unroll_place)
RA_FOR_EACH(merge_lines, Merge, merge_entry)
