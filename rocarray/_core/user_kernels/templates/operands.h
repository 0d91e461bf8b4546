// What a body sees of its arrays and of the loop. binding.pyx fills these structs, which hold only 64-bit words.

namespace __ra {

template <int rank> constexpr int room = rank ? rank : 1;

// The point that is `flat` steps into a shape, in C order.
template <int rank> __RA_INLINE void unravel(ptrdiff_t flat, const ptrdiff_t* shape, ptrdiff_t* point) {
#pragma unroll
    for (int axis = rank - 1; axis > 0; --axis) {
        const u64 extent = shape[axis];
        const ptrdiff_t rest = (flat | extent) >> 32 ? flat / extent : u32(flat) / u32(extent);
        point[axis] = flat - rest * extent;
        flat = rest;
    }
    point[0] = flat;
}

template <int rank> struct Shape {
    static constexpr int ndim = rank;
    ptrdiff_t count, extents[room<rank>];

    __RA_INLINE ptrdiff_t size() const { return count; }
    __RA_INLINE const ptrdiff_t* shape() const { return extents; }
};

struct Scalar {
    u64 words[2];
};

}  // namespace __ra

template <int rank, bool = false> struct CIndexer : __ra::Shape<rank> {
    using index_t = ptrdiff_t[__ra::room<rank>];
    index_t point;

    __RA_INLINE CIndexer() {}
    __RA_INLINE CIndexer(const __ra::Shape<rank>& shape) : __ra::Shape<rank>(shape), point{} {}
    __RA_INLINE const index_t& get() const { return point; }
    __RA_INLINE void set(ptrdiff_t flat) { __ra::unravel<rank>(flat, this->extents, point); }

    __RA_INLINE void advance() {
        for (int axis = rank - 1; axis > 0; --axis) {
            if (++point[axis] != this->extents[axis]) return;
            point[axis] = 0;
        }
        ++point[0];
    }
};

template <class T, int rank, bool dense = false, bool = false> struct CArray {
    static constexpr int ndim = rank;
    static constexpr bool c_contiguous = dense;
    using index_t = ptrdiff_t;
    using Point = ptrdiff_t[__ra::room<rank>];
    template <class I> using OtherInteger = __ra::If<!__ra::same<I, ptrdiff_t>>;

    T* start;
    __ra::Shape<rank> form;
    Point steps;  // in bytes

    __RA_INLINE ptrdiff_t size() const { return form.count; }
    __RA_INLINE const ptrdiff_t* shape() const { return form.extents; }
    __RA_INLINE const ptrdiff_t* strides() const { return steps; }
    __RA_INLINE T* data() { return start; }
    __RA_INLINE const T* data() const { return start; }

    __RA_INLINE T& operator[](ptrdiff_t flat) { return element(flat); }
    __RA_INLINE const T& operator[](ptrdiff_t flat) const { return element(flat); }
    template <class = void> __RA_INLINE T& operator[](const Point& point) { return at(point); }
    template <class = void> __RA_INLINE const T& operator[](const Point& point) const { return at(point); }
    template <class I, OtherInteger<I> = 0> __RA_INLINE T& operator[](const I (&point)[__ra::room<rank>]) {
        return at(point);
    }
    template <class I, OtherInteger<I> = 0> __RA_INLINE const T& operator[](const I (&point)[__ra::room<rank>]) const {
        return at(point);
    }

    template <class I> __RA_INLINE T& at(const I* point) const {
        if constexpr (dense && rank == 1) return start[point[0]];
        ptrdiff_t offset = 0;
#pragma unroll
        for (int axis = 0; axis != rank; ++axis) offset += ptrdiff_t(point[axis]) * steps[axis];
        return *(T*)((char*)start + offset);
    }

    __RA_INLINE T& element(ptrdiff_t flat) const {
        if constexpr (dense) return start[rank ? flat : 0];
        Point point;
        __ra::unravel<rank>(flat, form.extents, point);
        return at(point);
    }
};

template <class Array, class Indexer> __RA_INLINE auto& __ra_element(const Array& array, const Indexer& indexer) {
    return array.at(indexer.point);
}

#define CUPY_FOR(i, n) \
    for (ptrdiff_t i = ptrdiff_t(blockIdx.x) * blockDim.x + threadIdx.x; i < (n); i += ptrdiff_t(gridDim.x) * blockDim.x)
