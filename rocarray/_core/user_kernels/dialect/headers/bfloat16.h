// __nv_bfloat16 and __nv_bfloat162: the upper half of a float.

#include "narrow.h"

namespace __ra {

struct BrainFormat {
    static __RA_INLINE float widen(u16 bits) { return __ra::bit_cast<float>(u32(bits) << 16); }

    static __RA_INLINE u16 narrow(float x) {
        const u32 bits = __ra::bit_cast<u32>(x);
        return x != x ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    }

    static __RA_INLINE RawNarrow multiply_add(u16 a, u16 b, u16 c) {
        return {narrow(wide_multiply_add<BrainFormat>(a, b, c))};
    }
};

}  // namespace __ra

inline namespace __ra_cuda {

using __nv_bfloat16 = __ra::Narrow<__ra::BrainFormat>;
using __nv_bfloat162 = __ra::Pair<__ra::BrainFormat>;
using __nv_bfloat16_raw = __ra::RawNarrow;
using __nv_bfloat162_raw = __ra::RawPair;
using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;
using hip_bfloat16 = __nv_bfloat16;
using __hip_bfloat16 = __nv_bfloat16;
using __hip_bfloat162 = __nv_bfloat162;
__RA_NARROW_CONVERSIONS(bfloat16, __nv_bfloat16, __nv_bfloat162)

}  // namespace __ra_cuda
