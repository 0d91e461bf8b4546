// A barrier across the grid.
#include <cooperative_groups.h>
extern "C" __global__ void k(int* x) {
    const auto grid = cooperative_groups::this_grid();
    for (int round = 0; round < 5; round++) {
        const int next = x[(grid.thread_rank() + 33) % grid.size()];
        grid.sync();
        x[grid.thread_rank()] = next;
        cooperative_groups::sync(grid);
    }
}
