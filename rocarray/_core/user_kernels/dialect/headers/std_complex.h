// std::complex is thrust::complex.

#include "complex_math.h"

namespace std {
using ::thrust::complex, ::thrust::real, ::thrust::imag, ::thrust::arg, ::thrust::conj, ::thrust::polar, ::thrust::proj;
using ::thrust::abs, ::thrust::norm, ::thrust::exp, ::thrust::log, ::thrust::log10, ::thrust::sqrt, ::thrust::pow;
using ::thrust::sin, ::thrust::cos, ::thrust::tan, ::thrust::asin, ::thrust::acos, ::thrust::atan;
using ::thrust::sinh, ::thrust::cosh, ::thrust::tanh, ::thrust::asinh, ::thrust::acosh, ::thrust::atanh;
}  // namespace std
