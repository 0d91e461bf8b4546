// The names in cuda_fp16.h that a source which does not include it may use for something else.

#include "half.h"

inline namespace __ra_cuda {

using half = __half;
using half2 = __half2;
using nv_half = __half;
using nv_half2 = __half2;
using __nv_half = __half;
using __nv_half2 = __half2;

}  // namespace __ra_cuda
