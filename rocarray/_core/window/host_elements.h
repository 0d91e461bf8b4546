// The tasks of an elementwise launch on the CPU.
#pragma once

#include <cstdlib>

#include "rocarray/_core/window/host_job.h"

namespace rocarray {

constexpr long BAND = 16;  // rows that go together when an operand is transposed: a cache line of them

// Whether an operand lies along the second axis from the end, so that flat order would waste its cache lines.
inline bool is_transposed(const Job& job) {
    const long last = job.rank - 1;
    if (job.box_count || job.extents()[last - 1] < BAND || job.extents()[last] <= BLOCK / BAND) return false;
    for (long operand = 0; operand < job.operand_count; ++operand) {
        const long across = std::labs(job.steps(operand)[last - 1]), along = std::labs(job.steps(operand)[last]);
        if (across && across <= 16 && along >= 256) return true;
    }
    return false;
}

inline void plan_elements(Job* job) { job->divide(ceil_divide(job->outer, BLOCK), job->outer); }

inline void visit_bands(const Job& job, Walker& walker, long task) {
    const long last = job.rank - 1, height = job.extents()[last - 1], width = job.extents()[last];
    const long per_plane = ceil_divide(height, BAND), bands = job.outer / (height * width) * per_plane;
    for (long band = job.first_item(bands, task), end = job.first_item(bands, task + 1); band < end; ++band) {
        long corner[MOST_AXES], plane = band / per_plane;
        for (long axis = last - 2; axis >= 0; --axis) {
            corner[axis] = plane % job.extents()[axis];
            plane /= job.extents()[axis];
        }
        corner[last - 1] = band % per_plane * BAND;
        const long rows = std::min(BAND, height - corner[last - 1]);
        for (corner[last] = 0; corner[last] < width; corner[last] += BLOCK / BAND) {
            walker.visit_tile(corner, rows, std::min(BLOCK / BAND, width - corner[last]));
        }
    }
}

inline void elements_task(const void* arguments, long task) {
    const Job& job = *static_cast<const Job*>(arguments);
    Walker walker(job);
    if (is_transposed(job)) return visit_bands(job, walker, task);
    const long blocks = ceil_divide(job.outer, BLOCK);
    walker.visit(job.first_item(blocks, task) * BLOCK, std::min(job.first_item(blocks, task + 1) * BLOCK, job.outer));
}

}  // namespace rocarray
