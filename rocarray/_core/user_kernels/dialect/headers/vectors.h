// The vector types, with CUDA's sizes and alignments. uint3 is in language.h.

#define __RA_VECTOR3(name, T) struct name##3 { T x, y, z; };
#define __RA_VECTORS(name, T)                                                     \
    struct name##1 { T x; };                                                      \
    struct alignas(2 * sizeof(T)) name##2 { T x, y; };                            \
    struct alignas(sizeof(T) > 4 ? 16 : 4 * sizeof(T)) name##4 { T x, y, z, w; }; \
    constexpr name##1 make_##name##1(T x) { return {x}; }                         \
    constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }                 \
    constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }         \
    constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
#define __RA_ALL_VECTORS(name, T) __RA_VECTOR3(name, T) __RA_VECTORS(name, T)

inline namespace __ra_cuda {

__RA_ALL_VECTORS(char, signed char) __RA_ALL_VECTORS(uchar, unsigned char)
__RA_ALL_VECTORS(short, short) __RA_ALL_VECTORS(ushort, unsigned short)
__RA_ALL_VECTORS(int, int) __RA_VECTORS(uint, unsigned)
__RA_ALL_VECTORS(long, long) __RA_ALL_VECTORS(ulong, unsigned long)
__RA_ALL_VECTORS(longlong, long long) __RA_ALL_VECTORS(ulonglong, unsigned long long)
__RA_ALL_VECTORS(float, float) __RA_ALL_VECTORS(double, double)

}  // namespace __ra_cuda
