// __half and __half2: IEEE 754's 16-bit float.

#include "narrow.h"

namespace __ra {

struct HalfFormat {
    static __RA_INLINE float widen(u16 bits) { return widen_half(bits); }
    static __RA_INLINE u16 narrow(float x) { return narrow_half(x); }

    static __RA_INLINE RawNarrow multiply_add(u16 a, u16 b, u16 c) {
#if defined(__RA_NVIDIA)
        asm("fma.rn.f16 %0, %1, %2, %0;" : "+h"(c) : "h"(a), "h"(b));
        return {c};
#elif defined(__RA_AMD)
        using H = _Float16;
        const H sum = __builtin_fmaf16(__ra::bit_cast<H>(a), __ra::bit_cast<H>(b), __ra::bit_cast<H>(c));
        return __ra::bit_cast<RawNarrow>(sum);
#else
        return {narrow(wide_multiply_add<HalfFormat>(a, b, c))};
#endif
    }
};

}  // namespace __ra

inline namespace __ra_cuda {

using __half = __ra::Narrow<__ra::HalfFormat>;
using __half2 = __ra::Pair<__ra::HalfFormat>;
using __half_raw = __ra::RawNarrow;
using __half2_raw = __ra::RawPair;
__RA_NARROW_CONVERSIONS(half, __half, __half2)

}  // namespace __ra_cuda
