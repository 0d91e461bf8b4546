// The points that a GPU thread works on at once, and how operands are loaded and stored there.
// Generated code defines RANK and index_t before it includes this.

#include "gpu_plan.h"

#define RA_UNROLL _Pragma("unroll")
#define RA_ROLLED _Pragma("unroll 1")

enum Stepping { STRIDED, UNIFORM, ADJACENT, VECTOR };

// Arguments are no wider than the indices, because an AMD GPU keeps them in its few scalar registers.
using Steps = index_t[RANK];

struct Range {
    index_t origin, extent;
};

struct FoldOutput {
    void* pointer;
    f64 divisor;
};

RA_INLINE u32 quotient(u32 n, const Divisor& by) { return (multiply_high(n, by.multiplier) + n) >> by.shift; }
RA_INLINE u64 quotient(u64 n, const Divisor& by) { return n / u64(by.value); }

// Offsets are summed without a sign, so that they may wrap on the way.
RA_INLINE i32 with_sign(u32 offset) { return i32(offset); }
RA_INLINE i64 with_sign(u64 offset) { return i64(offset); }

struct Point {
    index_t at[RANK];

    // Set the axes from FIRST up to END from a flat position among them.
    template <int FIRST, int END> RA_INLINE void unravel(index_t flat, const Divisor (&extents)[RANK]) {
        RA_UNROLL for (int axis = END - 1; axis > FIRST; --axis) {
            const index_t rest = quotient(flat, extents[axis]);
            at[axis] = flat - rest * index_t(extents[axis].value);
            flat = rest;
        }
        if constexpr (FIRST < END) at[FIRST] = flat;
    }

    RA_INLINE auto offset(const Steps& steps) const {
        index_t sum = 0;
        RA_UNROLL for (int axis = 0; axis < RANK; ++axis) sum += at[axis] * steps[axis];
        return with_sign(sum);
    }
};

template <class... Types> struct Sequence {};

template <class T, int COUNT> struct Several {
    T of[COUNT];
};

template <class T, int COUNT>
struct alignas(sizeof(T) * COUNT < VECTOR_BYTES ? sizeof(T) * COUNT : VECTOR_BYTES) Vector {
    T of[COUNT];
};

// RUNS runs, each of RUN neighbouring points along AXIS. Lane i is point i % RUN of run i / RUN.
template <int RUN, int RUNS, int AXIS> struct Cursor {
    static constexpr int LANES = RUN * RUNS;
    using Mask = Several<u8, RUNS>;  // AMD's compiler would return a lone bool through shared memory

    Point starts[RUNS];
    Mask valid;

    // A mask has a flag for each run, or for each lane.
    template <int FLAGS> static RA_INLINE bool holds(const Several<u8, FLAGS>& mask, int lane) {
        return mask.of[lane / (LANES / FLAGS)];
    }

    // The points inside a box that is bounded along the axes in the bits of AXES, and if RAGGED may end within a run.
    template <int AXES, bool RAGGED> RA_INLINE auto inside(const Range (&box)[RANK]) const {
        constexpr int PIECES = RAGGED && AXES >> AXIS & 1 ? RUN : 1;
        Several<u8, RUNS * PIECES> mask;
        RA_UNROLL for (int flag = 0; flag < RUNS * PIECES; ++flag) {
            mask.of[flag] = valid.of[flag / PIECES];
            RA_UNROLL for (int axis = 0; axis < RANK; ++axis) {
                const index_t at = starts[flag / PIECES].at[axis] + (axis == AXIS ? flag % PIECES : 0);
                if (AXES >> axis & 1) mask.of[flag] &= at - box[axis].origin < box[axis].extent;
            }
        }
        return mask;
    }

    RA_INLINE Several<i64, LANES> count(i64 first, const Steps& steps) const {
        Several<i64, LANES> values;
        RA_UNROLL for (int lane = 0; lane < LANES; ++lane) {
            values.of[lane] = first + starts[lane / RUN].offset(steps) + lane % RUN * i64(with_sign(steps[AXIS]));
        }
        return values;
    }

    template <class T, Stepping STEPPING, int FLAGS>
    RA_INLINE Several<T, LANES> load(const char* base, const Steps& steps, const Several<u8, FLAGS>& mask) const {
        Several<T, LANES> values;
        RA_UNROLL for (int run = 0; run < RUNS; ++run) {
            const char* first = base + starts[run].offset(steps);
            Vector<T, RUN> loaded;
            if constexpr (STEPPING == VECTOR) {
                static_assert(FLAGS == RUNS);
                loaded = load_if(mask.of[run], (const Vector<T, RUN>*)first);
            } else {
                RA_UNROLL for (int i = 0; i < RUN; ++i) {
                    const T* element = (const T*)(first + i * step<T, STEPPING>(steps));
                    loaded.of[i] = load_if(holds(mask, run * RUN + i), element);
                }
            }
            RA_UNROLL for (int i = 0; i < RUN; ++i) values.of[run * RUN + i] = loaded.of[i];
        }
        return values;
    }

    template <class T, Stepping STEPPING>
    RA_INLINE void store(char* base, const Steps& steps, Several<T, LANES> values) const {
        if constexpr (RUNS > 1) RA_UNROLL for (int lane = 0; lane < LANES; ++lane) settle(values.of[lane]);
        RA_UNROLL for (int run = 0; run < RUNS; ++run) {
            char* first = base + starts[run].offset(steps);
            Vector<T, RUN> stored;
            RA_UNROLL for (int i = 0; i < RUN; ++i) stored.of[i] = values.of[run * RUN + i];
            if (!valid.of[run]) continue;
            if constexpr (STEPPING == VECTOR) {
                *(Vector<T, RUN>*)first = stored;
            } else {
                RA_UNROLL for (int i = 0; i < RUN; ++i) *(T*)(first + i * step<T, STEPPING>(steps)) = stored.of[i];
            }
        }
    }

    template <class T, Stepping STEPPING> static RA_INLINE i64 step(const Steps& steps) {
        return STEPPING == UNIFORM ? 0 : STEPPING == ADJACENT ? i64(sizeof(T)) : with_sign(steps[AXIS]);
    }
};
