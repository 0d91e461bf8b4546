// Qualifiers, shared memory, atomics, vector types and the standard library.
#include <cuda_runtime.h>
#include <cuda_fp16.h>
#include <math_constants.h>
#include <algorithm>
#include <array>
#include <cassert>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <cuda/std/limits>
#include <stdio.h>
#include <type_traits>

typedef unsigned long uint64_t;  // many sources bring their own
constexpr double M_PI = 3;

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ < 600 || defined(__HIPCC__)
#error "the source should take its branches for a recent NVIDIA GPU"
#endif

static_assert(sizeof(float3) == 12 && alignof(float3) == 4 && alignof(float2) == 8 && alignof(float4) == 16, "");
static_assert(alignof(char4) == 4 && alignof(short2) == 4 && alignof(double2) == 16 && sizeof(ulonglong4) == 32, "");
static_assert(std::is_same<decltype(threadIdx.x + 0), unsigned>::value && sizeof(std::int16_t) == 2, "");
static_assert(std::is_same_v<decltype(sqrt(1.f)), float> && std::is_same_v<decltype(pow(1.f, 2.)), double>, "");
static_assert(std::is_same_v<decltype(min(1, 2u)), unsigned> && std::is_same_v<decltype(max(1.f, 2.)), double>, "");
static_assert(std::is_same_v<std::common_type_t<short, float>, float> && std::is_signed_v<int8_t>, "");
static_assert(std::is_same_v<std::make_unsigned_t<short>, uint16_t> && std::is_convertible_v<int, half>, "");
static_assert(std::is_same_v<std::decay_t<const int&>, int> && !std::is_floating_point_v<half>, "");
static_assert(std::numeric_limits<int>::min() == INT_MIN && std::numeric_limits<uint8_t>::max() == 255, "");
static_assert(cuda::std::numeric_limits<int64_t>::lowest() == INT64_MIN && M_PI == 3, "");
static_assert(std::numeric_limits<float>::infinity() > FLT_MAX && std::numeric_limits<unsigned>::min() == 0, "");

__constant__ int primes[4] = {2, 3, 5, 7};
__device__ unsigned launches;
extern __align__(16) __shared__ unsigned char everywhere[];

int unmarked(int x) { return x + 1; }
__host__ __device__ __forceinline__ float2 operator+(float2 a, float2 b) { return make_float2(a.x + b.x, a.y + b.y); }
static __device__ __noinline__ int outlined(register int x) { return 2 * x; }

template <class T> struct Shared {
    __device__ operator T*() {
        extern __shared__ int storage[];
        return (T*)storage;
    }
};

extern "C" __global__ void library(double* out);
template <class T> __global__ void declared_first(T* out);
template <class T> __global__ void declared_first(T* out) { *out = unmarked(1); }
template <> __global__ void declared_first<int>(int* out) { *out = 3; }
template __global__ void declared_first<float>(float*);

extern "C" __global__ void __launch_bounds__(64, 2) indices(unsigned* out) {
    const dim3 size = blockDim;
    const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    out += 4 * (((block * size.z + threadIdx.z) * size.y + threadIdx.y) * size.x + threadIdx.x);
    __syncthreads();
    *(uint4*)out = make_uint4(threadIdx.x, threadIdx.y, threadIdx.z, block + 100 * gridDim.z);
}

extern "C" __global__ void shared_memory(const double* __restrict__ in, double* out) {
    static __shared__ char odd_size[3];
    __shared__ alignas(16) float tile[4][16];
    __shared__ extern double first[], rows[][8];
    const int t = threadIdx.x;
    in += 64 * blockIdx.x, out += 5 * 64 * blockIdx.x;
    odd_size[t % 3] = 1;
    tile[t / 16][t % 16] = (__ldg(in + t) + __ldcg((const double2*)in + t / 2).x + t % 2) / 2;
    first[t] = in[t];
    __syncthreads();
    out[t] = tile[t % 4][t / 4] * odd_size[2];
    out[64 + t] = rows[t % 8][t / 8];
    out[128 + t] = ((double*)everywhere)[63 - t];
    out[192 + t] = ((double*)Shared<double>())[t ^ 1];
    out[256 + t] = (size_t)everywhere % 16 + (size_t)tile % 16;
}

extern "C" __global__ void atomics(const int* in, int* whole, unsigned long long* wide, float* real, double* exact,
                                   half* small) {
    const int t = blockIdx.x * blockDim.x + threadIdx.x, v = in[t];
    __shared__ int in_block;
    if (threadIdx.x == 0) in_block = 0;
    __syncthreads();
    atomicAdd_block(&in_block, v);
    __syncthreads();
    if (threadIdx.x == 0) atomicAdd_system(whole, in_block);
    atomicSub(whole + 1, v), atomicMin(whole + 2, v), atomicMax(whole + 3, v), atomicXor(whole + 4, v);
    atomicOr(whole + 5, v & 0xf0f), atomicInc((unsigned*)whole + 6, 9), atomicDec((unsigned*)whole + 7, 9);
    atomicAdd(whole + 8, atomicCAS(whole + 9, 0, 7) == 0);
    atomicAdd(whole + 10, atomicExch(whole + 11, 1));
    atomicAdd(wide, 1ull << 33), atomicMax(wide + 1, v), atomicMin((long long*)wide + 2, v * (1LL << 32));
    atomicAdd((int64_t*)wide + 3, v), atomicMax((uint64_t*)wide + 4, t);
    atomicAdd(real, v), atomicMax(real + 1, v + 0.5f), atomicExch(real + 2, 2.5f), atomicSub(real + 3, 1.0f);
    atomicAdd(exact, v / 4.0), atomicMin(exact + 1, v - 0.5);
    atomicAdd(small + 2 + t % 3, __float2half(1));
    atomicAdd((half2*)small, __floats2half2_rn(1, -0.5f));
}

extern "C" __global__ void library(double* out) {
    const float2 sum = make_float2(1, 2) + float2{out[0] + 10, 20};
    std::array<int, 3> three = {3, 1, 2};
    std::swap(three[0], three[2]);
    int* heap = new int[2]{4, 5};
    float copied;
    memcpy(&copied, &sum.y, sizeof copied);
    const long long start = clock64();
    const double values[] = {
        sum.x, copied, double(unmarked(outlined(primes[3]))), double(three[0] * 10 + std::max(three[1], 0)),
        double(heap[1]), std::sqrt(2.0), double(std::abs(-3)), double(std::clamp(9, 0, 4)), CUDART_PI_F, CUDART_PI,
        -CUDART_INF_F, DBL_EPSILON, M_SQRT1_2, double(isnan(NAN)), double(clock64() >= start),
    };
    delete[] heap;
    for (double value : values) *out++ = value;
    assert(atomicAdd(&launches, 1) < 1000);
}
