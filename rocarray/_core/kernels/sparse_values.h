// Moves and multiplies the values of sparse matrices, on any device.
// Needs the types Index and Element, and LOGICAL for bool. Integers and bool come as unsigned, so that they wrap.

#include "complex.h"
#include "sparse_lines.h"

template <class T> RA_INLINE T plus(T a, T b) {
    if constexpr (traits::real<T> || traits::complex<T>) return a + b;
    else return LOGICAL ? T(a || b) : T(traits::Word<T>(a) + b);
}

template <class T> RA_INLINE T times(T a, T b) {
    if constexpr (traits::real<T> || traits::complex<T>) return a * b;
    else return LOGICAL ? T(a && b) : T(traits::Word<T>(a) * b);
}

struct Collect {
    const Element* values;
    const i64* order;  // places in `values`, or -1 for a zero; null for their own order
    const i64* heads;  // where in that order each run of duplicates starts; null if there are none
    i64 runs, total;
    Element* out;
};

RA_INLINE Element ordered_value(const Collect& a, i64 i) {
    const i64 place = a.order ? a.order[i] : i;
    if (place < 0) return Element{};
    return a.values[place];
}

RA_INLINE void collect_run(const Collect& a, i64 run) {
    const i64 first = a.heads ? a.heads[run] : run;
    const i64 end = !a.heads ? run + 1 : run + 1 < a.runs ? a.heads[run + 1] : a.total;
    Element sum = ordered_value(a, first);
    for (i64 i = first + 1; i < end; ++i) sum = plus(sum, ordered_value(a, i));
    a.out[run] = sum;
}

struct Densify {
    Pattern pattern;  // with no duplicates
    const Element* values;
    i64 length;
    Element* out;
};

RA_INLINE void densify_entry(const Densify& a, i64 i) {
    a.out[line_of(a.pattern, i) * a.length + a.pattern.indices[i]] = a.values[i];
}

// The dense matrices are in C order.
struct Multiply {
    Pattern pattern;
    const Element *values, *x;
    i64 width;
    Element* y;
};

RA_INLINE Element row_by_column(const Multiply& a, i64 row, i64 column, i64 width) {
    Element sum{};
    for (i64 k = a.pattern.starts[row], end = a.pattern.starts[row + 1]; k < end; ++k)
        sum = plus(sum, times(a.values[k], a.x[a.pattern.indices[k] * width + column]));
    return sum;
}

// An element of the result on a GPU, and a row of it on the CPU.
RA_INLINE void multiply_part(const Multiply& a, i64 i) {
    if (a.width == 1) {
        a.y[i] = row_by_column(a, i, 0, 1);
    } else if (ON_GPU) {
        a.y[i] = row_by_column(a, i / a.width, i % a.width, a.width);
    } else {
        Element* __restrict sums = a.y + i * a.width;
        for (i64 j = 0; j < a.width; ++j) sums[j] = Element{};
        for (i64 k = a.pattern.starts[i]; k < a.pattern.starts[i + 1]; ++k) {
            const Element value = a.values[k], *row = a.x + a.pattern.indices[k] * a.width;
            for (i64 j = 0; j < a.width; ++j) sums[j] = plus(sums[j], times(value, row[j]));
        }
    }
}

// Computes an element again if the first row of x is not finite in its column, since zero times that is not zero.
RA_INLINE void mend_element(const Multiply& a, i64 i) {
    const i64 column = u32(i) % u32(a.width);  // a library takes no more elements
    if (!(times(Element{}, a.x[column]) == Element{})) a.y[i] = row_by_column(a, i / a.width, column, a.width);
}

RA_FOR_EACH(collect_values, Collect, collect_run)
RA_FOR_EACH(densify_lines, Densify, densify_entry)
RA_FOR_EACH(multiply_lines, Multiply, multiply_part)
RA_FOR_EACH(mend_columns, Multiply, mend_element)
