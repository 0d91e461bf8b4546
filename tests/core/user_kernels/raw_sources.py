"""The sources that the tests of raw kernels share, so that each is compiled once for a device."""

import numpy

import rocarray

KERNELS = r"""
struct Particle { char kind; double mass; float place[3]; };
struct __align__(32) Wide { int first; };
enum Mode { PLAIN, DOUBLED };

extern "C" {
__global__ void axpy(float a, const float* x, float* __restrict__ y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}

__global__ void places(unsigned* out) {
    unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    unsigned* mine = out + 6 * (block * blockDim.x * blockDim.y * blockDim.z + thread);
    mine[0] = blockIdx.z, mine[1] = blockIdx.y, mine[2] = blockIdx.x;
    mine[3] = threadIdx.z, mine[4] = threadIdx.y, mine[5] = threadIdx.x;
}

__global__ void integers(long long* out, bool a, signed char b, unsigned short c, int d, unsigned e, long long f,
                         Mode g) {
    out[0] = a, out[1] = b, out[2] = c, out[3] = d, out[4] = e, out[5] = f, out[6] = g;
}

__global__ void reals(double* out, float a, double b) { out[0] = a, out[1] = b; }

__global__ void structs(double* out, char before, Particle p, Wide w) {
    out[0] = before, out[1] = p.kind, out[2] = p.mass, out[3] = p.place[2], out[4] = w.first;
}

__global__ void copy_one(float* to, float* from) { *to = from ? *from : -1; }
__global__ void read_one(float* to, const float* from) { *to = *from; }
__global__ void nothing() {}

__global__ void reverse(int* values, int n) {
    extern __shared__ int stage[];
    for (int i = threadIdx.x; i < n; i += blockDim.x) stage[i] = values[i];
    __syncthreads();
    for (int i = threadIdx.x; i < n; i += blockDim.x) values[i] = stage[n - 1 - i];
}

__global__ void __launch_bounds__(64) narrow(int* out) { out[threadIdx.x] = 1; }
}
"""

MODULE = r"""
__constant__ float weights[3];
__device__ int launches;
__device__ double preset = 2.5;

template <class T, int N> __global__ void scale(T* x, T by) { x[threadIdx.x] *= by * N; }

namespace inner { __global__ void negate(int* x) { x[threadIdx.x] = -x[threadIdx.x]; } }

extern "C" __global__ void weigh(float* out) {
    out[threadIdx.x] = weights[threadIdx.x] * preset;
    if (threadIdx.x == 0) launches += 1;
}

extern "C" __global__ void sync(int* out) { *out = 7; }  // the C library has a function of this name

#define COUNTER(name, step) extern "C" __global__ void name(int by) { launches += step * by; }
COUNTER(count_tens, 10)
"""
EXPRESSIONS = ("scale<float, 1>", "scale<unsigned, 1 + 1>", "&scale<long long,3>")

PARTICLE = numpy.dtype([("kind", "i1"), ("mass", "f8"), ("place", "f4", 3)], align=True)
WIDE = numpy.dtype({"names": ["first"], "formats": ["i4"], "itemsize": 32})


def kernel(name, **options):
    return rocarray.RawKernel(KERNELS, name, **options)


def module():
    return rocarray.RawModule(code=MODULE, name_expressions=EXPRESSIONS)
