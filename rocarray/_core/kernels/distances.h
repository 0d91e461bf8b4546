// The distances from each of one set of points to each of another. A call has ROWS of the first and RUN of the second,
// so that a coordinate is loaded once for several pairs. The source defines these, WEIGHTED, and the macro METRIC.
//
// A metric adds the terms for one coordinate, whose weight is w, to one or two sums, and then finishes them.

#include "image_rows.h"
#include "real_math.h"

struct Squares {
    RA_INLINE static void add(f64& sum, f64&, f64 x, f64 y, f64 w, f64) { sum = multiply_add(w * (x - y), x - y, sum); }
    RA_INLINE static f64 finish(f64 sum, f64, f64) { return sum; }
};

struct Euclidean : Squares {
    RA_INLINE static f64 finish(f64 sum, f64, f64) { return math::sqrt(sum); }
};

struct CityBlock : Squares {
    RA_INLINE static void add(f64& sum, f64&, f64 x, f64 y, f64 w, f64) { sum += w * math::fabs(x - y); }
};

struct Chebyshev : Squares {
    RA_INLINE static void add(f64& most, f64&, f64 x, f64 y, f64 w, f64) {
        most = Greatest::merge(most, w > 0 ? math::fabs(x - y) : 0.0);
    }
};

struct Minkowski {
    RA_INLINE static void add(f64& sum, f64&, f64 x, f64 y, f64 w, f64 p) {
        sum += w * math::pow(math::fabs(x - y), p);
    }
    RA_INLINE static f64 finish(f64 sum, f64, f64 p) { return math::pow(sum, 1 / p); }
};

struct Canberra : Squares {
    RA_INLINE static void add(f64& sum, f64&, f64 x, f64 y, f64 w, f64) {
        const f64 size = math::fabs(x) + math::fabs(y);
        sum += w * math::fabs(x - y) / (size + (size == 0));
    }
};

struct BrayCurtis {
    RA_INLINE static void add(f64& apart, f64& all, f64 x, f64 y, f64 w, f64) {
        apart += w * math::fabs(x - y);
        all += w * math::fabs(x + y);
    }
    RA_INLINE static f64 finish(f64 apart, f64 all, f64) { return apart / all; }
};

struct Hamming : BrayCurtis {
    RA_INLINE static void add(f64& apart, f64& all, f64 x, f64 y, f64 w, f64) {
        apart += x != y ? w : 0;
        all += w;
    }
};

// Of points whose length is 1.
struct Cosine {
    RA_INLINE static void add(f64& sum, f64&, f64 x, f64 y, f64 w, f64) { sum = multiply_add(w * x, y, sum); }
    RA_INLINE static f64 finish(f64 sum, f64, f64) { return 1 - math::clip(sum, -1.0, 1.0); }
};

// Of points whose coordinates add up to 1.
struct JensenShannon {
    RA_INLINE static void add(f64& sum, f64&, f64 x, f64 y, f64, f64) {
        const f64 mean = (x + y) / 2;
        sum += (x == 0 ? 0 : x * math::log(x / mean)) + (y == 0 ? 0 : y * math::log(y / mean));
    }
    RA_INLINE static f64 finish(f64 sum, f64, f64) { return math::sqrt(Greatest::merge(sum, 0.0) / 2); }
};

struct Pairs {
    const f64 *first, *second, *weights;  // `second` is transposed, and has a whole number of runs in each row
    f64* out;
    i64 count, dimensions;
    Rows rows;
    f64 parameter;
};

RA_INLINE void measure_pairs(const Pairs& p, i64 index) {
    const Run run = run_of(p.rows, index);
    const f64* points[ROWS];
    RA_UNROLL for (int i = 0; i < ROWS; ++i)
        points[i] = p.first + Least::merge(run.row * ROWS + i, p.count - 1) * p.dimensions;
    f64 sums[ROWS][RUN] = {}, others[ROWS][RUN] = {};
    const f64* y = p.second + run.first;
    for (i64 k = 0; k < p.dimensions; ++k, y += p.rows.lanes * RUN) {
        const f64 w = WEIGHTED ? p.weights[k] : 1;
        RA_UNROLL for (int i = 0; i < ROWS; ++i) {
            const f64 x = points[i][k];
            RA_ACROSS for (int r = 0; r < RUN; ++r)
                METRIC::add(sums[i][r], others[i][r], x, y[r * run.step], w, p.parameter);
        }
    }
    RA_UNROLL for (int i = 0; i < ROWS; ++i) {
        if (run.row * ROWS + i >= p.count) continue;
        const Run row = {run.row * ROWS + i, run.first, run.step};
        store_run(p.out, p.rows, row, [&](int r) { return METRIC::finish(sums[i][r], others[i][r], p.parameter); });
    }
}

RA_FOR_EACH(distances, Pairs, measure_pairs)
