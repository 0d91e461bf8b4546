"""Users' own kernels."""

from typing import Any

import numpy

import rocarray
from rocarray import kernel
from rocarray._cli.selftest.comparing import require, same, sample

SOURCE = """
__device__ int calls;
template <class T> __global__ void block_sums(const T* in, T* out) {
    __shared__ T total;
    if (threadIdx.x == 0) total = 0, atomicAdd(&calls, 1);
    __syncthreads();
    T value = in[blockIdx.x * blockDim.x + threadIdx.x];
    for (int step = 16; step; step /= 2) value += __shfl_down_sync(0xffffffff, value, step, 32);
    if (threadIdx.x % 32 == 0) atomicAdd(&total, value);
    __syncthreads();
    if (threadIdx.x == 0) out[blockIdx.x] = total;
}
"""


def check_raw_kernels() -> None:
    host, sums = sample((8, 256), "int32"), rocarray.empty(8, "int32")
    module = rocarray.RawModule(code=SOURCE, name_expressions=["block_sums<int>"])
    block_sums = module.get_function("block_sums<int>")
    block_sums((8,), (256,), (rocarray.asarray(host), sums))
    same(sums, host.sum(axis=1, dtype="int32"))
    same(module.get_global("calls").view("int32"), numpy.array([8], numpy.int32), "a global variable")
    require(block_sums.max_threads_per_block >= 256, "the kernel reports a smaller block than it ran with")


def check_a_cooperative_launch() -> None:
    source = 'extern "C" __global__ void ramp(int* out) { out[threadIdx.x] = threadIdx.x; }'
    out = rocarray.empty(64, "int32")
    rocarray.RawKernel(source, "ramp", enable_cooperative_groups=True)((1,), (64,), (out,))
    same(out, numpy.arange(64, dtype="int32"))


def check_a_compile_error() -> None:
    try:
        rocarray.RawKernel('extern "C" __global__ void broken() { undeclared(); }', "broken").compile()
    except rocarray.rocm.CompileError as error:
        require("undeclared" in str(error), "the compiler's message is lost")
    else:
        raise AssertionError("bad source was compiled")


def check_elementwise_and_reduction_kernels() -> None:
    host = sample(5000)
    x = rocarray.asarray(host)
    same(rocarray.ElementwiseKernel("T x", "T y", "y = x * x + 1", "square_and_one")(x), host * host + 1)
    same(
        rocarray.ReductionKernel("T x", "T y", "x * x", "a + b", "y = sqrt(a)", "0", "norm")(x), numpy.linalg.norm(host)
    )


def check_python_kernels() -> None:
    def ramp(x: float) -> float:
        return x * x if x > 0 else -x

    def reverse(values: Any) -> None:
        staged, here = kernel.shared_array(128, "float64"), kernel.thread_index()
        staged[here] = values[here]
        kernel.barrier()
        values[here] = staged[127 - here]

    host = sample(1000, "float64")
    kernel(reverse)[1, 128](x := rocarray.asarray(host[:128]))
    same(x, host[127::-1])
    same(rocarray.vectorize(ramp)(rocarray.asarray(host)), numpy.where(host > 0, host * host, -host))
