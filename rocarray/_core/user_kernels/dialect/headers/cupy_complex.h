// CuPy makes thrust::complex and its functions global.

#include "complex_math.h"

using thrust::complex;
using thrust::real, thrust::imag, thrust::arg, thrust::conj, thrust::abs, thrust::norm;
using thrust::exp, thrust::log, thrust::log10, thrust::sqrt, thrust::pow;
using thrust::sin, thrust::cos, thrust::tan, thrust::asin, thrust::acos, thrust::atan;
using thrust::sinh, thrust::cosh, thrust::tanh, thrust::asinh, thrust::acosh, thrust::atanh;
