// One launch on the CPU, and the walk over its axes. Only the innermost loops are compiled at run time.
#pragma once

#include <algorithm>
#include <cstdint>

#include "rocarray/_core/kernels/host_span.h"

namespace rocarray {

constexpr int MOST_AXES = 64, MOST_OPERANDS = 520, MOST_FOLDS = 8;  // as MAX_DIMS, GROUP_SLOTS and GROUP_FOLDS

constexpr long LONGEST_ROW = 8192, LARGE_SPAN = 4 * LONGEST_ROW;

inline long ceil_divide(long a, long b) { return (a + b - 1) / b; }

struct JobFold {
    void *merge, *finish;  // see kernels/host_fold.h
    long address;
    double divisor;
    long item_size, state_size;
};

// The arrays follow the struct in one block, so that a graph can keep a copy of it.
struct Job {
    void* kernel;
    long rank;  // at least 2
    long operand_count, box_count, fold_count;
    long outer, folded, inner;
    long cost, threads, tasks, splits;
    long span_points;  // BLOCK, or more for a kernel that has no arrays of its own
    char* partials;

    long* extents() const { return (long*)(this + 1); }
    long* addresses() const { return extents() + rank; }
    long* guards() const { return addresses() + operand_count; }  // the box of each operand, or -1
    long* steps(long operand) const { return guards() + operand_count + operand * rank; }
    long* ranges(long box) const { return steps(operand_count) + 2 * box * rank; }  // origin and extent by axis
    JobFold* folds() const { return (JobFold*)ranges(box_count); }
    long* constants() const { return (long*)(folds() + fold_count); }

    // Enough tasks to even out the threads, if each then has enough work to be worth waking one.
    void divide(long items, long points) {
        constexpr long TASK_WORK = 1 << 17, TASKS_PER_THREAD = 8;
        const long worthwhile = long(std::min(double(points) * cost / TASK_WORK, 1e9));
        tasks = worthwhile < 2 || threads == 1 ? 1 : std::min({worthwhile, items, threads * TASKS_PER_THREAD});
    }

    long first_item(long items, long task) const { return tasks == 1 ? items * task : __int128(items) * task / tasks; }
};

// Runs the kernel over ranges of points, in rectangles that no edge of a box crosses.
class Walker {
  public:
    explicit Walker(const Job& job) : job(job), last(job.rank - 1) {
        span.pointers = pointers, span.row_steps = row_steps, span.steps = steps, span.states = states;
        span.constants = job.constants();
    }

    // The flat positions from `begin` to `end`. Fold k lifts the first of them into `lifted[k]`, and so on.
    void visit(long begin, long end, char* const* lifted = nullptr, bool merging = false) {
        span.merging = merging;
        const long* extents = job.extents();
        if (begin == end) return;
        long rest = begin;
        for (long axis = last; axis >= 0; --axis) {
            const bool within = rest < extents[axis];  // spares most divisions
            at[axis] = within ? rest : rest % extents[axis];
            rest = within ? 0 : rest / extents[axis];
        }
        for (long position = begin; position < end;) {
            const long room = std::min(end - position, job.span_points);
            const long length = std::min({extents[last] - at[last], room, LONGEST_ROW});
            long rows = 1;
            if (length == extents[last] && room >= 2 * length) {
                rows = until_edge(last - 1, std::min(extents[last - 1] - at[last - 1], room / length));
            }
            run_rectangle(rows, length, lifted, position - begin);
            position += rows * length;
            at[last - 1] += rows - 1;
            for (long axis = last; axis > 0 && at[axis] == extents[axis]; --axis) at[axis] = 0, ++at[axis - 1];
        }
    }

    // The same rectangle whatever the flat order, for callers that go through the last two axes in tiles.
    void visit_tile(const long* corner, long rows, long length) {
        std::copy_n(corner, job.rank, at);
        run_rectangle(rows, length, nullptr, 0);
    }

  private:
    // Leaves `at` just past the end of the rectangle's first row.
    void run_rectangle(long rows, long length, char* const* lifted, long done) {
        span.rows = rows, span.pitch = length;
        for (long column = 0; column < length; column += span.length, at[last] += span.length) {
            span.length = until_edge(last, length - column);
            span.inside = boxes_around();
            aim();
            for (long fold = 0; fold < job.fold_count; ++fold) {
                states[fold] = lifted[fold] + (done + column) * job.folds()[fold].state_size;
            }
            reinterpret_cast<void (*)(const Span*)>(job.kernel)(&span);
        }
    }

    long until_edge(long axis, long count) const {
        for (long box = 0; box < job.box_count; ++box) {
            const long* range = job.ranges(box) + 2 * axis;
            for (const long edge : {range[0], range[0] + range[1]}) {
                if (edge > at[axis]) count = std::min(count, edge - at[axis]);
            }
        }
        return count;
    }

    unsigned boxes_around() const {
        unsigned inside = 0;
        for (long box = 0; box < job.box_count; ++box) {
            const long* range = job.ranges(box);
            bool within = true;
            for (long axis = 0; axis <= last; ++axis, range += 2) {
                within &= uint64_t(at[axis] - range[0]) < uint64_t(range[1]);
            }
            inside |= unsigned(within) << box;
        }
        return inside;
    }

    // Outside its box an operand has no memory. It reads zeros there, and the kernel discards what comes of them.
    void aim() {
        alignas(64) static char zeros[LONGEST_ROW * 16];
        const long* operand_steps = job.steps(0);
        const long *addresses = job.addresses(), *guards = job.guards();
        for (long operand = 0, count = job.operand_count; operand < count; ++operand, operand_steps += last + 1) {
            long address = addresses[operand];
            for (long axis = 0; axis <= last; ++axis) address += at[axis] * operand_steps[axis];
            const bool present = guards[operand] < 0 || span.inside >> guards[operand] & 1;
            pointers[operand] = present ? (char*)address : zeros;
            row_steps[operand] = present ? operand_steps[last - 1] : 0;
            steps[operand] = present ? operand_steps[last] : 0;
        }
    }

    const Job& job;
    const long last;
    Span span;
    long at[MOST_AXES];
    char* pointers[MOST_OPERANDS];
    long row_steps[MOST_OPERANDS], steps[MOST_OPERANDS];
    char* states[MOST_FOLDS];
};

}  // namespace rocarray
