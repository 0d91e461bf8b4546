// Kernels that assume 32 lanes. Each writes rows with a number for every thread of one block.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;

#define FULL 0xffffffff
#define KERNEL(name) extern "C" __global__ void name(const int* in, long long* out)
#define START                                                                           \
    const int t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;  \
    const int threads = blockDim.x * blockDim.y * blockDim.z, lane = t % 32, v = in[t]; \
    auto put = [&](int row, long long value) { out[row * threads + t] = value; }

KERNEL(shuffles) {
    START;
    int row = 0;
    for (int width = 32; width >= 2; width /= 4)
        for (int by = 1; by < 32; by += 6) {
            put(row++, __shfl_sync(FULL, v, lane * by - 3, width));
            put(row++, __shfl_up_sync(FULL, v, by, width));
            put(row++, __shfl_down_sync(FULL, v, by, width));
            put(row++, __shfl_xor_sync(FULL, v, by, width));
        }
}

KERNEL(wide_shuffles) {
    START;
    put(0, __shfl_down_sync(FULL, v * 0x100000001LL, 3));
    put(1, __shfl_xor_sync(FULL, v + 0.25, 5) * 4);
    put(2, __shfl_sync(FULL, v + 0.5f, 31) * 2);
    put(3, __shfl_down(v, 1));
    put(4, warpSize);
}

KERNEL(votes) {
    START;
    put(0, __ballot_sync(FULL, v % 3 == 0));
    put(1, __any_sync(FULL, t == 40) != 0);
    put(2, __all_sync(FULL, t != 40) != 0);
    put(3, __uni_sync(FULL, t < 40) != 0);
    put(4, __match_any_sync(FULL, v % 5));
    int same;
    put(5, __match_all_sync(FULL, t / 48, &same));
    put(6, same != 0);
    put(7, __match_any_sync(FULL, (v % 2) * 0x100000000LL));
    put(8, __syncthreads_count(v % 2));
    put(9, (__syncthreads_or(t == 3) != 0) + 2 * (__syncthreads_and(t != 3) != 0) + 4 * (__syncthreads_and(1) != 0));
}

KERNEL(reductions) {
    START;
    put(0, __reduce_add_sync(FULL, v));
    put(1, __reduce_min_sync(FULL, v - 500));
    put(2, __reduce_max_sync(FULL, unsigned(v - 500)));
    const unsigned third = 0x49249249u << lane % 3;  // three groups, all at one call
    put(3, __reduce_add_sync(third, v));
    put(4, __reduce_xor_sync(third, v));
    put(5, __reduce_or_sync(third, v));
    put(6, __reduce_and_sync(third, v | 0x155));
}

KERNEL(branches) {
    START;
    const unsigned odd = __ballot_sync(FULL, v % 2);
    int value;
    if (v % 2) {
        value = __shfl_sync(odd, v, __ffs(odd) - 1);
        put(1, __ballot_sync(odd, v % 3 == 0) & odd);
    } else {
        value = __reduce_max_sync(~odd, v);
        put(1, -1);
    }
    put(0, __shfl_xor_sync(FULL, value, 1));
    for (int round = 0; round <= t / 32; round++) value = __shfl_sync(FULL, round ? value : v, lane + 1);
    put(2, value);
    if (t / 32 % 2) put(3, __ballot_sync(FULL, lane < 4));
    else put(3, __shfl_sync(FULL, v, 7));
}

// Whichever lanes turn out to be active together, each gets a slot of its own.
KERNEL(aggregated_append) {
    START;
    if (v % 3) return;
    const unsigned active = __activemask();
    const int leader = __ffs(active) - 1;
    unsigned long long first = 0;
    if (lane == leader) first = atomicAdd((unsigned long long*)out, __popc(active));
    out[threads + __shfl_sync(active, first, leader) + __popc(active & ((1u << lane) - 1))] = t;
}

KERNEL(early_exits) {
    START;
    __shared__ int staged[128];
    if (t >= 70) return;
    staged[t] = v;
    __syncthreads();
    put(0, staged[69 - t]);
    const unsigned present = t < 64 ? FULL : 0x3f;
    __syncwarp(present);
    put(1, __ballot_sync(present, 1));
}

__device__ void finish_in_lockstep(volatile int* sums, int t) {
    sums[t] += sums[t + 32];
    sums[t] += sums[t + 16];
    sums[t] += sums[t + 8];
    sums[t] += sums[t + 4];
    sums[t] += sums[t + 2];
    sums[t] += sums[t + 1];
}

KERNEL(volatile_sum) {
    START;
    __shared__ int sums[64];
    sums[t] = v;
    __syncthreads();
    if (t < 32) finish_in_lockstep(sums, t);
    if (t == 0) put(0, sums[0]);
}

KERNEL(groups) {
    START;
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
    auto eight = cg::tiled_partition<8>(warp);
    put(0, cg::reduce(warp, v, cg::plus<int>()));
    put(1, cg::reduce(eight, v, cg::greater<int>()));
    put(2, cg::inclusive_scan(eight, v));
    put(3, eight.ballot(v % 2));
    put(4, eight.shfl_down(v, 3));
    put(5, warp.meta_group_rank() * 1000 + eight.meta_group_rank() * 100 + eight.thread_rank());
    cg::sync(block);
    const cg::coalesced_group alike = cg::binary_partition(warp, v % 2);
    put(6, cg::exclusive_scan(alike, v));
    put(7, alike.size() * 100 + alike.thread_rank());
    cg::thread_group four = cg::tiled_partition(block, 4);
    four.sync();
    put(8, four.thread_rank() + 10 * cg::this_grid().thread_rank());
}
