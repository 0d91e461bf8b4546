// The shuffles and votes of HIP and of old CUDA, which NVIDIA's GPUs have lacked since Volta.

#define __RA_MASKLESS(name)                                                             \
    template <class T> __RA_INLINE T __ra##name(T value, unsigned by, int width = 32) { \
        return name##_sync(__activemask(), value, by, width);                           \
    }
__RA_MASKLESS(__shfl) __RA_MASKLESS(__shfl_up) __RA_MASKLESS(__shfl_down) __RA_MASKLESS(__shfl_xor)

#define __shfl __ra__shfl
#define __shfl_up __ra__shfl_up
#define __shfl_down __ra__shfl_down
#define __shfl_xor __ra__shfl_xor
#define __ballot(...) __ballot_sync(__activemask(), __VA_ARGS__)
#define __any(...) __any_sync(__activemask(), __VA_ARGS__)
#define __all(...) __all_sync(__activemask(), __VA_ARGS__)
#define __lane_id __ra::lane
