// c = a @ b on a GPU, for stacks of matrices with any steps. A block computes one TILE by TILE piece of c at a time,
// from slabs of a and b in shared memory, and each thread holds PATCH by PATCH of its sums.
//
// The source defines Element, and STACK_RANK, which is at least 1. No thread depends on the width of a wavefront.

constexpr int TILE = 64, DEPTH = 16, PATCH = 4, SIDE = TILE / PATCH, THREADS = SIDE * SIDE;

// Integers wrap in an unsigned type, bools are 0 or 1, and 16-bit floats are summed in f32.
constexpr bool IS_BOOL = traits::same<Element, bool>;
using Exact = traits::Choice<traits::real<Element> || traits::complex<Element>, Element, traits::Word<Element>>::Type;
using Sum = traits::Choice<traits::half<Element>, f32, Exact>::Type;

struct Steps {  // in bytes
    i64 row, column;
};

struct StackAxis {
    i64 extent, a, b, c;
};

struct TiledProduct {
    const char *a, *b;
    char* c;
    i64 m, n, k, tiles, blocks;
    Steps a_steps, b_steps, c_steps;
    StackAxis stack[STACK_RANK];
};

RA_INLINE Sum read_element(const char* place) {
    if constexpr (IS_BOOL) return cast<Sum>(*(const u8*)place != 0);
    else return cast<Sum>(*(const Element*)place);
}

template <class T> RA_INLINE T add_product(T sum, T a, T b) {
    if constexpr (IS_BOOL) {
        return sum | (a & b);
    } else if constexpr (traits::complex<T>) {
        return {multiply_add(a.re, b.re, multiply_add(-a.im, b.im, sum.re)),
                multiply_add(a.re, b.im, multiply_add(a.im, b.re, sum.im))};
    } else if constexpr (traits::real<T>) {
        return multiply_add(a, b, sum);
    } else {
        return sum + a * b;
    }
}

using Slab = Sum[DEPTH][TILE + 1];  // the padding spreads a column over the banks

// Reads `lines` by `depth` elements, and zeros beyond them. Neighbouring threads walk along the shorter step.
RA_INLINE void load_slab(Slab& slab, const char* first, i64 lines, i64 line_step, i64 depth, i64 depth_step) {
    const bool along_depth = (depth_step < 0 ? -depth_step : depth_step) < (line_step < 0 ? -line_step : line_step);
#pragma unroll
    for (u32 pass = 0; pass < TILE * DEPTH / THREADS; ++pass) {
        const u32 index = pass * THREADS + thread_index();
        const u32 line = along_depth ? index / DEPTH : index % TILE, level = along_depth ? index % DEPTH : index / TILE;
        Sum value = {};
        if (line < lines && level < depth) value = read_element(first + line * line_step + level * depth_step);
        slab[level][line] = value;
    }
}

RA_KERNEL(THREADS) tiled_product(TiledProduct p) {
    RA_SHARED Slab left;
    RA_SHARED Slab right;
    const u32 across = thread_index() % SIDE, down = thread_index() / SIDE;
    const i64 tiles_across = (p.n + TILE - 1) / TILE, tiles_down = (p.m + TILE - 1) / TILE;
    for (i64 tile = block_index(); tile < p.tiles; tile += p.blocks) {
        const i64 column = tile % tiles_across * TILE, row = tile / tiles_across % tiles_down * TILE;
        const char *a = p.a + row * p.a_steps.row, *b = p.b + column * p.b_steps.column;
        char* c = p.c;
        i64 matrix = tile / tiles_across / tiles_down;
#pragma unroll
        for (int axis = STACK_RANK - 1; axis >= 0; --axis) {
            const i64 position = matrix % p.stack[axis].extent;
            matrix /= p.stack[axis].extent;
            a += position * p.stack[axis].a;
            b += position * p.stack[axis].b;
            c += position * p.stack[axis].c;
        }

        Sum sums[PATCH][PATCH] = {};
        for (i64 done = 0; done < p.k; done += DEPTH) {
            load_slab(left, a + done * p.a_steps.column, p.m - row, p.a_steps.row, p.k - done, p.a_steps.column);
            load_slab(right, b + done * p.b_steps.row, p.n - column, p.b_steps.column, p.k - done, p.b_steps.row);
            block_barrier();
#pragma unroll 2
            for (int level = 0; level < DEPTH; ++level) {
                const Sum *x = left[level] + down, *y = right[level] + across;
#pragma unroll
                for (int i = 0; i < PATCH; ++i)
#pragma unroll
                    for (int j = 0; j < PATCH; ++j) sums[i][j] = add_product(sums[i][j], x[i * SIDE], y[j * SIDE]);
            }
            block_barrier();
        }

#pragma unroll
        for (int i = 0; i < PATCH; ++i)
#pragma unroll
            for (int j = 0; j < PATCH; ++j) {
                const i64 y = row + down + i * SIDE, x = column + across + j * SIDE;
                if (y < p.m && x < p.n)
                    *(Element*)(c + y * p.c_steps.row + x * p.c_steps.column) = cast<Element>(sums[i][j]);
            }
    }
}
