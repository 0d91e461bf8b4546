// The tasks of a reduction on the CPU.
//
// The points are an array of outer by folded by inner, in that order. The kernel merges them, a few rows at a time,
// into an array of states, which is then merged in halves. The order of merging follows from the three
// extents alone: not from the number of threads, the layout, or what else the kernel computes.
#pragma once

#include <cstring>

#include "rocarray/_core/window/host_job.h"

namespace rocarray {

constexpr long STRIP = 2048;      // the most inner positions that one item covers
constexpr long CHAIN = 64;        // merges into one lane before a split ends; bounds the rounding error of a sum
constexpr long FEW_ROWS = 8;      // are folded one after another
constexpr long STATE_BYTES = 64;  // as GROUP_STATE_BYTES

// An item is one split of the folded axis, for one strip of the inner positions of one outer position.
struct Items {
    explicit Items(const Job& job)
        : batched(job.folded * job.inner <= BLOCK && job.inner <= BLOCK),
          width(std::min(job.inner, STRIP)),
          strips(job.inner <= STRIP ? 1 : ceil_divide(job.inner, STRIP)),
          rows(batched ? BLOCK / (std::max(job.folded, 1L) * job.inner) : std::max(BLOCK / job.inner, 1L)) {}

    bool batched;  // then an item is `rows` whole outer positions instead
    long width, strips;
    long rows;  // of the folded axis that are lifted together

    long count(const Job& job) const {
        return batched ? ceil_divide(job.outer, rows) : job.outer * strips * job.splits;
    }
};

// An array of states for each fold, one after another in `memory`.
struct States {
    States(const Job& job, char* memory, long count) {
        for (long fold = 0; fold < job.fold_count; ++fold) {
            of[fold] = memory;
            memory += (count * job.folds()[fold].state_size + 63) & ~63;
        }
    }

    char* of[MOST_FOLDS];
};

inline void merge(const JobFold& fold, char* into, const char* from, long count) {
    reinterpret_cast<void (*)(void*, const void*, long)>(fold.merge)(into, from, count);
}

// Fold `outer` arrays of `rows` by `width` states into the outputs from position `first` on.
inline void finish(const JobFold& fold, long first, const char* states, long outer, long rows, long width) {
    reinterpret_cast<void (*)(void*, const void*, long, long, long, double)>(fold.finish)(
        (char*)fold.address + first * fold.item_size, states, outer, rows, width, fold.divisor);
}

// Merge the later half of the rows into the earlier, until at most `goal` remain. Returns how many do.
inline long halve(const JobFold& fold, char* states, long rows, long width, long goal) {
    for (; rows > goal; rows -= rows / 2) {
        merge(fold, states, states + (rows - rows / 2) * width * fold.state_size, rows / 2 * width);
    }
    return rows;
}

inline void finish_in_halves(const JobFold& fold, long first, char* states, long rows, long width) {
    finish(fold, first, states, 1, halve(fold, states, rows, width, width == 1 ? FEW_ROWS : 1), width);
}

inline void reduce_batch(const Job& job, Walker& walker, const States& lifted, long first, long count) {
    const long size = job.folded * job.inner;
    walker.visit(first * size, (first + count) * size, lifted.of);
    for (long index = 0; index < job.fold_count; ++index) {
        const JobFold& fold = job.folds()[index];
        if (size <= 4 * FEW_ROWS) {
            finish(fold, first * job.inner, lifted.of[index], count, job.folded, job.inner);
            continue;
        }
        for (long outer = 0; outer < count; ++outer) {
            char* states = lifted.of[index] + outer * size * fold.state_size;
            finish_in_halves(fold, (first + outer) * job.inner, states, job.folded, job.inner);
        }
    }
}

inline void reduce_item(const Job& job, const Items& items, Walker& walker, const States& lanes, long item) {
    const long split = item % job.splits, place = item / job.splits;
    const long outer = place / items.strips, column = place % items.strips * STRIP;
    const long width = std::min(job.inner - column, STRIP);
    const long begin = split * CHAIN * items.rows, end = std::min(begin + CHAIN * items.rows, job.folded);
    for (long row = begin; row < end; row += items.rows) {
        const long first = (outer * job.folded + row) * job.inner + column;
        walker.visit(first, first + std::min(items.rows, end - row) * width, lanes.of, row > begin);
    }

    const long rows = std::min(items.rows, end - begin);
    const States partials(job, job.partials, job.splits > 1 ? items.count(job) * items.width : 0);
    for (long index = 0; index < job.fold_count; ++index) {
        const JobFold& fold = job.folds()[index];
        if (job.splits == 1) {
            finish_in_halves(fold, outer * job.inner + column, lanes.of[index], rows, width);
        } else {
            halve(fold, lanes.of[index], rows, width, 1);
            const long at = place * job.splits * items.width + split * width;
            std::memcpy(partials.of[index] + at * fold.state_size, lanes.of[index], width * fold.state_size);
        }
    }
}

// Returns how many bytes of partial results the job needs.
inline size_t plan_reduction(Job* job) {
    const Items items(*job);
    job->splits = items.batched ? 1 : ceil_divide(job->folded, CHAIN * items.rows);
    job->divide(items.count(*job), job->outer * job->folded * job->inner);
    size_t bytes = 0;
    for (long fold = 0; job->splits > 1 && fold < job->fold_count; ++fold) {
        bytes += items.count(*job) * items.width * job->folds()[fold].state_size + 64;
    }
    return bytes;
}

inline void reduction_task(const void* arguments, long task) {
    const Job& job = *static_cast<const Job*>(arguments);
    const Items items(job);
    alignas(64) char memory[(STRIP + MOST_FOLDS) * STATE_BYTES];
    const States lanes(job, memory, std::max(items.width, long(BLOCK)));
    Walker walker(job);
    const long count = items.count(job), end = job.first_item(count, task + 1);
    for (long item = job.first_item(count, task); item < end; ++item) {
        if (items.batched) {
            reduce_batch(job, walker, lanes, item * items.rows, std::min(items.rows, job.outer - item * items.rows));
        } else {
            reduce_item(job, items, walker, lanes, item);
        }
    }
}

inline void plan_finish(Job* job) {
    job->divide(job->outer * Items(*job).strips, job->outer * job->inner * job->splits);
}

inline void finish_task(const void* arguments, long task) {
    const Job& job = *static_cast<const Job*>(arguments);
    const Items items(job);
    const States partials(job, job.partials, items.count(job) * items.width);
    const long places = job.outer * items.strips, end = job.first_item(places, task + 1);
    for (long place = job.first_item(places, task); place < end; ++place) {
        const long column = place % items.strips * STRIP, first = place / items.strips * job.inner + column;
        for (long index = 0; index < job.fold_count; ++index) {
            const JobFold& fold = job.folds()[index];
            char* states = partials.of[index] + place * job.splits * items.width * fold.state_size;
            finish_in_halves(fold, first, states, job.splits, std::min(job.inner - column, STRIP));
        }
    }
}

}  // namespace rocarray
