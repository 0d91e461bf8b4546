// What HIP has and CUDA lacks: old names for the indices, and arithmetic on the vector types.

#include "vectors.h"

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z
#define unsafeAtomicAdd atomicAdd
#define safeAtomicAdd atomicAdd

namespace __ra {

#define __RA_LENGTHS(name) name##1, name##2, name##3, name##4
template <class V>
constexpr bool vector = among<V, __RA_LENGTHS(char), __RA_LENGTHS(uchar), __RA_LENGTHS(short), __RA_LENGTHS(ushort),
                              __RA_LENGTHS(int), __RA_LENGTHS(uint), __RA_LENGTHS(long), __RA_LENGTHS(ulong),
                              __RA_LENGTHS(longlong), __RA_LENGTHS(ulonglong), __RA_LENGTHS(float),
                              __RA_LENGTHS(double)>;

template <class V> struct Elements {
    decltype(V::x) at[sizeof(V) / sizeof(V::x)];
};

template <class V> __RA_INLINE V splat(decltype(V::x) value) {
    Elements<V> all;
    for (auto& element : all.at) element = value;
    return __ra::bit_cast<V>(all);
}

template <class V, class Operation> __RA_INLINE V each(V a, V b, Operation operation) {
    Elements<V> left = __ra::bit_cast<Elements<V>>(a), right = __ra::bit_cast<Elements<V>>(b);
    for (u32 i = 0; i < sizeof(V) / sizeof(V::x); i++) left.at[i] = operation(left.at[i], right.at[i]);
    return __ra::bit_cast<V>(left);
}

}  // namespace __ra

#define __RA_FOR_VECTORS template <class V, __ra::If<__ra::vector<V>> = 0> __RA_INLINE
#define __RA_VECTOR_OPERATOR(op)                                                                                 \
    __RA_FOR_VECTORS V operator op(V a, V b) { return __ra::each(a, b, [](auto x, auto y) { return x op y; }); } \
    __RA_FOR_VECTORS V operator op(V a, decltype(V::x) b) { return a op __ra::splat<V>(b); }                     \
    __RA_FOR_VECTORS V operator op(decltype(V::x) a, V b) { return __ra::splat<V>(a) op b; }                     \
    __RA_FOR_VECTORS V& operator op##=(V& a, V b) { return a = a op b; }                                         \
    __RA_FOR_VECTORS V& operator op##=(V& a, decltype(V::x) b) { return a = a op b; }

inline namespace __ra_cuda {

__RA_VECTOR_OPERATOR(+) __RA_VECTOR_OPERATOR(-) __RA_VECTOR_OPERATOR(*) __RA_VECTOR_OPERATOR(/)
__RA_VECTOR_OPERATOR(%) __RA_VECTOR_OPERATOR(&) __RA_VECTOR_OPERATOR(|) __RA_VECTOR_OPERATOR(^)
__RA_FOR_VECTORS V operator-(V a) { return __ra::each(a, a, [](auto x, auto) { return -x; }); }
__RA_FOR_VECTORS bool operator!=(V a, V b) { return !(a == b); }

__RA_FOR_VECTORS bool operator==(V a, V b) {
    bool equal = true;
    __ra::each(a, b, [&](auto x, auto y) { return equal &= x == y; });
    return equal;
}

}  // namespace __ra_cuda
