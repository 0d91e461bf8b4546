// The loops of an ElementwiseKernel. `element(indexer, i, inside)` does what one thread does for one element.

// Whole blocks go round together, since `loop_prep` and `after_loop` may hold barriers.
template <int rank, class Element> __RA_INLINE void __ra_in_threads(const __ra::Shape<rank>& shape, Element element) {
    const ptrdiff_t stride = ptrdiff_t(gridDim.x) * blockDim.x;
    for (ptrdiff_t first = ptrdiff_t(blockIdx.x) * blockDim.x; first < shape.count; first += stride) {
        CIndexer<rank> indexer(shape);
        indexer.set(first + threadIdx.x);
        element(indexer, first + threadIdx.x, first + threadIdx.x < shape.count);
    }
}

// On the CPU, each block is one thread with a span of elements.
template <int rank, class Element> __RA_INLINE void __ra_in_spans(const __ra::Shape<rank>& shape, Element element) {
    const ptrdiff_t span = (shape.count + gridDim.x - 1) / gridDim.x, first = span * blockIdx.x;
    const ptrdiff_t end = first + span < shape.count ? first + span : shape.count;
    CIndexer<rank> indexer(shape);
    indexer.set(first);
    for (ptrdiff_t i = first; i < end; ++i) {
        element(indexer, i, true);
        indexer.advance();
    }
}
