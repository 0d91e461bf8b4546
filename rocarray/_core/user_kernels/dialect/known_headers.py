"""The headers that a source may include without their being on the machine, and those that nothing stands in for."""

import re

_C = "assert ctype errno fenv float inttypes iso646 limits math stdarg stdbool stddef stdint stdio stdlib string time"
_CPP = "algorithm array initializer_list limits new type_traits utility"
_HOST_ONLY = "chrono fstream functional iomanip iostream memory numeric sstream stdexcept string vector"
_CUDA = """
    builtin_types.h cuda.h cuda_device_runtime_api.h cuda_profiler_api.h cuda_runtime.h cuda_runtime_api.h
    device_atomic_functions.h device_functions.h device_launch_parameters.h device_types.h driver_types.h
    host_defines.h math_constants.h math_functions.h sm_20_atomic_functions.h sm_30_intrinsics.h sm_32_intrinsics.h
    sm_35_intrinsics.h sm_60_atomic_functions.h sm_61_intrinsics.h vector_functions.h vector_types.h
    cupy/atomics.cuh cupy/cuda_workaround.h cupy/hip_workaround.cuh cupy/math_constants.h
"""
_HIP = """
    device_functions.h hip_common.h hip_math_constants.h hip_runtime.h hip_runtime_api.h hip_vector_types.h
    math_functions.h
"""

# For each header, the files of headers/ that it adds to those which a source gets by using their names.
STANDARD: dict[str, tuple[str, ...]] = {
    **{spelling: () for name in _C.split() for spelling in (f"{name}.h", f"c{name}")},
    **dict.fromkeys(f"{_CPP} {_HOST_ONLY}".split(), ()),
    "complex": ("std_complex.h",),
}
VENDOR: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(_CUDA.split(), ()),
    **{f"hip/{name}": ("hip_runtime.h",) for name in _HIP.split()},
    **{
        f"cuda/std/{name}": (*STANDARD[name], "libcudacxx.h")
        for name in (*_CPP.split(), "complex", *(f"c{name}" for name in _C.split()))
    },
    **dict.fromkeys(("cuda_fp16.h", "cuda_fp16.hpp", "hip/hip_fp16.h"), ("half_names.h",)),
    **dict.fromkeys(("cuda_bf16.h", "cuda_bf16.hpp", "hip/hip_bf16.h", "hip/hip_bfloat16.h"), ("bfloat16.h",)),
    **dict.fromkeys(("cuComplex.h", "hip/hip_complex.h"), ("c_complex.h",)),
    **dict.fromkeys(("cooperative_groups.h", "hip/hip_cooperative_groups.h"), ("groups.h",)),
    **dict.fromkeys(("cooperative_groups/reduce.h", "cooperative_groups/scan.h"), ("groups.h",)),
    "thrust/complex.h": ("complex_math.h",),
    "cupy/complex.cuh": ("cupy_complex.h",),
    "cupy/cuComplex_bridge.h": ("cupy_complex.h", "c_complex.h"),
    "cupy/carray.cuh": ("float16.h",),
    "cupy/float16.cuh": ("float16.h",),
}

# NVIDIA's and AMD's libraries of device code, each with what to write instead.
_LIBRARIES = {
    r"(hip)?cub/.*|rocprim/.*|cupy/cub/.*": (
        "CUB",
        "write a warp's or a block's reduction or scan with cooperative_groups::reduce and inclusive_scan, or with "
        "__shfl_down_sync and shared memory; for a whole array, call sum, cumsum or sort",
    ),
    r"thrust/.*": ("Thrust", "only thrust::complex is offered; call sort, cumsum and the like on the array instead"),
    r"(curand|hiprand|rocrand)\w*(/.*|\.h)": ("cuRAND", "draw the numbers with rocarray.random and pass them in"),
    r"mma\.h|(cutlass|cute|rocwmma)/.*": ("tensor-core code", "call matmul, which uses the GPU's matrix units"),
    r"cuda/.*|cuda_(pipeline|awbarrier)\w*\.h|cooperative_groups/.*": (
        "this part of libcu++",
        "use atomicAdd and its kin, __syncthreads, and plain copies to shared memory",
    ),
    r"cuda_fp[468]\.h": ("a float of under 16 bits", "use half or bfloat16"),
}


def library_of(header: str) -> tuple[str, str] | None:
    """The name of the library that a header belongs to and a suggestion, if it is one that only a toolkit has."""
    if header in VENDOR:
        return None
    return next((advice for pattern, advice in _LIBRARIES.items() if re.fullmatch(pattern, header)), None)
