"""How a GPU's threads share a reduction, which fixes its order of summation. See kernels/gpu_plan.h."""

from libc.stdint cimport int64_t


cdef extern from "rocarray/_core/kernels/gpu_plan.h":
    enum:
        THREADS
        THREAD_BITS
        VECTOR_BYTES

cdef enum:
    FOLD_BLOCKS_PER_UNIT = 16  # a reduction is split until it has this many
    ROW_CHAIN = 4  # runs that a thread takes of a row, before the row gets a larger team
    LEAST_CHAIN = 8  # runs that a thread folds, for a split to be worth its second launch
    MOST_CHAIN = 1024  # bounds the rounding error of a long sum

cdef struct FoldPlan:
    int run  # neighbours that a thread takes at once: of the folded axes if `inner` is 1, or else of the outputs
    int team_bits
    int64_t chain  # runs that a thread folds
    int64_t splits
    int64_t span


cdef inline FoldPlan plan_fold(int64_t outer, int64_t folded, int64_t inner, int item_size, int units) noexcept:
    """The plan follows from the three extents, the element's size and the device's compute units, and nothing else."""
    cdef FoldPlan plan
    cdef int64_t steps, kept = outer * inner
    cdef int place_bits
    plan.run = min(VECTOR_BYTES // item_size, 8)
    if inner == 1:
        steps = ceil_divide(folded, plan.run)
        plan.team_bits = min(bits_for(ceil_divide(steps, ROW_CHAIN)), <int>THREAD_BITS)
    else:
        if inner % plan.run:
            plan.run = 1
        steps, kept = folded, kept // plan.run
        place_bits = min(bits_for(inner // plan.run), <int>THREAD_BITS - 3)
        plan.team_bits = min(bits_for(ceil_divide(steps, LEAST_CHAIN)), THREAD_BITS - place_bits)

    plan.chain = ceil_divide(steps, 1 << plan.team_bits)
    plan.splits = FOLD_BLOCKS_PER_UNIT * units // ceil_divide(kept, THREADS >> plan.team_bits)
    plan.splits = max(min(plan.splits, plan.chain // LEAST_CHAIN), ceil_divide(plan.chain, MOST_CHAIN), 1)
    plan.chain = ceil_divide(plan.chain, plan.splits)
    if plan.splits > 1:
        plan.chain = ceil_divide(plan.chain, ROW_CHAIN) * ROW_CHAIN
    plan.span = max(plan.chain, 1) << plan.team_bits
    plan.splits = max(ceil_divide(steps, plan.span), 1)
    if inner == 1:
        plan.span *= plan.run
    return plan


cdef inline int bits_for(int64_t count) noexcept:
    """The exponent of the least power of two that is at least `count`."""
    cdef int bits = 0
    while <int64_t>1 << bits < count:
        bits += 1
    return bits


cdef inline int64_t ceil_divide(int64_t a, int64_t b) noexcept:
    return (a + b - 1) // b
