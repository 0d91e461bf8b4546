// Written for HIP, at whatever width the wavefront has.
#include <hip/hip_runtime.h>

extern "C" __global__ void wave_sums(const int* in, long long* out) {
    int sum = in[hipThreadIdx_x];
    for (int gap = warpSize / 2; gap; gap /= 2) sum += __shfl_xor(sum, gap);
    out[threadIdx.x] = sum;
    out[blockDim.x + threadIdx.x] = __popcll(__ballot(1)) * 1000 + __lane_id();
    HIP_DYNAMIC_SHARED(float4, staged)
    staged[threadIdx.x] = 2.0f * make_float4(1, 2, 3, threadIdx.x) + make_float4(1, 1, 1, 1);
    __syncthreads();
    out[2 * blockDim.x + threadIdx.x] = (-staged[blockDim.x - 1 - threadIdx.x]).w;
}
