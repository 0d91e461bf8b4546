// Textures and surfaces, on ordinary memory: AMD's compute GPUs and the CPU have no units for them.
// An object is the address of a Texture, which cuda_compat/cuda/texture.py fills in.

#include "runtime.h"

namespace __ra {

struct Texture {
    enum { WRAP, CLAMP, MIRROR, BORDER };  // what lies outside
    enum { SIGNED, UNSIGNED, REAL };

    char* data;
    long long strides[3];  // in bytes, like everything here from x to z
    int extents[3], outside[3];
    int channels, channel_bytes, kind;
    int interpolates, scales_values, scales_places;
    float border[4];

    // One channel of an element. Those that it lacks are zero.
    template <class T> T channel(const char* element, int index) const {
        if (index >= channels) return T(0);
        if (kind == REAL) {
            return T(channel_bytes == 4 ? ((const float*)element)[index] : widen_half(((const u16*)element)[index]));
        }
        const int unused = 32 - 8 * channel_bytes;
        const u32 bits = channel_bytes == 4   ? ((const u32*)element)[index]
                         : channel_bytes == 2 ? ((const u16*)element)[index]
                                              : ((const unsigned char*)element)[index];
        const int with_sign = int(bits << unused) >> unused;
        if (!scales_values) return kind == SIGNED ? T(with_sign) : T(bits);
        const float scaled = kind == SIGNED ? float(with_sign) / float(0x7fffffff >> unused)
                                            : float(bits) / float(0xffffffffu >> unused);
        return T(scaled < -1 ? -1 : scaled);
    }

    // The index that stands for any other along an axis, or -1 for the border.
    int inside(int index, int axis) const {
        const int extent = extents[axis];
        if (index >= 0 && index < extent) return index;
        if (outside[axis] == BORDER) return -1;
        if (outside[axis] == CLAMP || !scales_places) return index < 0 ? 0 : extent - 1;
        const int folded = index < 0 ? -(index + 1) : index, rest = folded % extent;
        const bool backward = outside[axis] == WRAP ? index < 0 : folded / extent % 2;
        return backward ? extent - 1 - rest : rest;
    }

    // Null for the border.
    template <int rank> const char* element(const int* indices) const {
        const char* at = data;
        for (int axis = 0; axis < rank; ++axis) {
            const int index = inside(indices[axis], axis);
            if (index < 0) return nullptr;
            at += index * strides[axis];
        }
        return at;
    }
};

template <class T, class = void> struct Texel { using Channel = T; };
template <class T> struct Texel<T, decltype(void(sizeof(T::x)))> { using Channel = decltype(T::x); };

template <class T> struct Channels {
    using Channel = typename Texel<T>::Channel;
    static constexpr int count = sizeof(T) / sizeof(Channel);
    Channel values[count];

    static Channels of(const Texture& texture, const char* element) {
        Channels read;
        for (int index = 0; index < count; ++index) {
            read.values[index] = element ? texture.channel<Channel>(element, index) : Channel(texture.border[index]);
        }
        return read;
    }
};

template <class T, int rank> T sample(u64 object, float x, float y = 0, float z = 0) {
    const Texture& texture = *(const Texture*)object;
    const float places[] = {x, y, z}, farthest = 1 << 30;
    int first[rank];
    float fractions[rank];
    for (int axis = 0; axis < rank; ++axis) {
        float place = places[axis] * (texture.scales_places ? texture.extents[axis] : 1);
        place -= texture.interpolates ? 0.5f : 0;  // an element's value is that at its centre
        place = place > farthest ? farthest : place > -farthest ? place : -farthest;
        first[axis] = int(place) - (float(int(place)) > place);
        fractions[axis] = place - float(first[axis]);
    }
    if constexpr (real<typename Texel<T>::Channel>) {
        if (texture.interpolates) {
            Channels<T> total = {};
            for (int corner = 0; corner < 1 << rank; ++corner) {
                int indices[rank];
                float weight = 1;
                for (int axis = 0; axis < rank; ++axis) {
                    indices[axis] = first[axis] + (corner >> axis & 1);
                    weight *= corner >> axis & 1 ? fractions[axis] : 1 - fractions[axis];
                }
                if (weight == 0) continue;  // an infinite neighbour must not turn an exact hit into NaN
                const Channels<T> read = Channels<T>::of(texture, texture.element<rank>(indices));
                for (int index = 0; index < Channels<T>::count; ++index) {
                    total.values[index] += weight * read.values[index];
                }
            }
            return bit_cast<T>(total);
        }
    }
    return bit_cast<T>(Channels<T>::of(texture, texture.element<rank>(first)));
}

enum Boundary { ZERO_OUTSIDE, CLAMP_OUTSIDE, TRAP_OUTSIDE };

// `x` counts bytes. Null for a place outside, where reads give zero and writes are dropped.
template <class T> char* surface_place(u64 object, int x, int y, int z, int boundary) {
    const Texture& surface = *(const Texture*)object;
    const long long places[] = {x, y, z};
    const long long last[] = {surface.extents[0] * surface.strides[0] - (long long)sizeof(T), surface.extents[1] - 1,
                              surface.extents[2] - 1};
    char* at = surface.data;
    for (int axis = 0; axis < 3; ++axis) {
        long long place = places[axis];
        if (place < 0 || place > last[axis]) {
            if (boundary == TRAP_OUTSIDE) __trap();
            if (boundary != CLAMP_OUTSIDE || last[axis] < 0) return nullptr;
            place = place < 0 ? 0 : last[axis];
        }
        at += axis ? place * surface.strides[axis] : place - place % (long long)sizeof(T);
    }
    return at;
}

template <class T> T surface_read(u64 object, int x, int y, int z, int boundary) {
    T value = {};
    if (const char* at = surface_place<T>(object, x, y, z, boundary)) __RA_COPY(&value, at, sizeof value);
    return value;
}

template <class T> void surface_write(T value, u64 object, int x, int y, int z, int boundary) {
    if (char* at = surface_place<T>(object, x, y, z, boundary)) __RA_COPY(at, &value, sizeof value);
}

}  // namespace __ra

// Under names of our own, because some of the vendors' compilers declare theirs and others do not.
#define cudaTextureObject_t __ra::u64
#define cudaSurfaceObject_t __ra::u64
#define cudaBoundaryModeZero __ra::ZERO_OUTSIDE
#define cudaBoundaryModeClamp __ra::CLAMP_OUTSIDE
#define cudaBoundaryModeTrap __ra::TRAP_OUTSIDE
#define tex1Dfetch __ra_fetch
#define tex1D __ra_sample1
#define tex2D __ra_sample2
#define tex3D __ra_sample3
#define surf1Dread __ra_read1
#define surf2Dread __ra_read2
#define surf3Dread __ra_read3
#define surf1Dwrite __ra_write1
#define surf2Dwrite __ra_write2
#define surf3Dwrite __ra_write3

template <class T> T tex1Dfetch(__ra::u64 object, int index) {
    const __ra::Texture& texture = *(const __ra::Texture*)object;
    if (index < 0 || index >= texture.extents[0]) return T{};
    return __ra::bit_cast<T>(__ra::Channels<T>::of(texture, texture.data + index * texture.strides[0]));
}
template <class T> T tex1D(__ra::u64 object, float x) { return __ra::sample<T, 1>(object, x); }
template <class T> T tex2D(__ra::u64 object, float x, float y) { return __ra::sample<T, 2>(object, x, y); }
template <class T> T tex3D(__ra::u64 object, float x, float y, float z) { return __ra::sample<T, 3>(object, x, y, z); }
template <class T> void tex1Dfetch(T* to, __ra::u64 object, int index) { *to = tex1Dfetch<T>(object, index); }
template <class T> void tex1D(T* to, __ra::u64 object, float x) { *to = tex1D<T>(object, x); }
template <class T> void tex2D(T* to, __ra::u64 object, float x, float y) { *to = tex2D<T>(object, x, y); }
template <class T> void tex3D(T* to, __ra::u64 object, float x, float y, float z) { *to = tex3D<T>(object, x, y, z); }

#define __RA_SURFACE(read, write, y_or_0, z_or_0, ...)                                                          \
    template <class T> T read(__ra::u64 object, __VA_ARGS__, int boundary = __ra::TRAP_OUTSIDE) {               \
        return __ra::surface_read<T>(object, x, y_or_0, z_or_0, boundary);                                      \
    }                                                                                                           \
    template <class T> void read(T* to, __ra::u64 object, __VA_ARGS__, int boundary = __ra::TRAP_OUTSIDE) {     \
        *to = __ra::surface_read<T>(object, x, y_or_0, z_or_0, boundary);                                       \
    }                                                                                                           \
    template <class T> void write(T value, __ra::u64 object, __VA_ARGS__, int boundary = __ra::TRAP_OUTSIDE) {  \
        __ra::surface_write(value, object, x, y_or_0, z_or_0, boundary);                                        \
    }
__RA_SURFACE(surf1Dread, surf1Dwrite, 0, 0, int x)
__RA_SURFACE(surf2Dread, surf2Dwrite, y, 0, int x, int y)
__RA_SURFACE(surf3Dread, surf3Dwrite, y, z, int x, int y, int z)
