// Cooperative groups: blocks, tiles of a warp, and coalesced lanes, with their reductions and scans.

#include "warp.h"
#include "integers.h"

inline namespace __ra_cuda {
namespace cooperative_groups {

class thread_block {
public:
    static void sync() { __syncthreads(); }
    static unsigned thread_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
    static unsigned num_threads() { return blockDim.x * blockDim.y * blockDim.z; }
    static unsigned size() { return num_threads(); }
    static dim3 group_index() { return {blockIdx.x, blockIdx.y, blockIdx.z}; }
    static dim3 thread_index() { return {threadIdx.x, threadIdx.y, threadIdx.z}; }
    static dim3 dim_threads() { return {blockDim.x, blockDim.y, blockDim.z}; }
    static dim3 group_dim() { return dim_threads(); }
};

class grid_group {
public:
    static __ra::u64 block_rank() { return (__ra::u64(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
    static __ra::u64 num_blocks() { return __ra::u64(gridDim.x) * gridDim.y * gridDim.z; }
    static __ra::u64 thread_rank() { return block_rank() * thread_block::size() + thread_block::thread_rank(); }
    static __ra::u64 num_threads() { return num_blocks() * thread_block::size(); }
    static __ra::u64 size() { return num_threads(); }
    static dim3 block_index() { return thread_block::group_index(); }
    static dim3 dim_blocks() { return {gridDim.x, gridDim.y, gridDim.z}; }
    static dim3 group_dim() { return dim_blocks(); }
    static void sync() { __ra::grid_barrier(); }
};

// Any set of a warp's lanes. Ranks count the members from the lowest lane up.
class coalesced_group {
public:
    explicit coalesced_group(__ra::Lanes lanes) : lanes_(lanes) {}

    void sync() const { __syncwarp(lanes_); }
    unsigned thread_rank() const { return __popcll(lanes_ & ((1ull << __ra::lane()) - 1)); }
    unsigned num_threads() const { return __popcll(lanes_); }
    unsigned size() const { return num_threads(); }
    unsigned meta_group_rank() const { return 0; }
    unsigned meta_group_size() const { return 1; }
    int any(int vote) const { return __any_sync(lanes_, vote); }
    int all(int vote) const { return __all_sync(lanes_, vote); }
    __ra::Lanes ballot(int vote) const { return by_rank(__ballot_sync(lanes_, vote)); }
    template <class T> __ra::Lanes match_any(T value) const { return by_rank(__match_any_sync(lanes_, value)); }

    template <class T> __ra::Lanes match_all(T value, int& all_equal) const {
        return by_rank(__match_all_sync(lanes_, value, &all_equal));
    }

    template <class T> T shfl(T value, unsigned rank) const { return from_rank(value, rank % size()); }
    template <class T> T shfl_down(T value, unsigned by) const { return from_rank(value, thread_rank() + by); }
    template <class T> T shfl_up(T value, unsigned by) const { return from_rank(value, thread_rank() - by); }
    template <class T> T shfl_xor(T value, unsigned by) const { return from_rank(value, thread_rank() ^ by); }

    __ra::Lanes lanes_;

private:
    unsigned lowest() const { return __ffsll(lanes_) - 1; }
    bool has_gaps() const { return (lanes_ >> lowest()) & ((lanes_ >> lowest()) + 1); }

    __ra::Lanes by_rank(__ra::Lanes chosen) const {
        if (!has_gaps()) return (chosen & lanes_) >> lowest();
        __ra::Lanes ranks = 0, rank = 1;
        for (__ra::Lanes rest = lanes_; rest; rest &= rest - 1, rank *= 2) ranks |= chosen & rest & -rest ? rank : 0;
        return ranks;
    }

    unsigned lane_of(unsigned rank) const {
        if (!has_gaps()) return lowest() + rank;
        __ra::Lanes rest = lanes_;
        while (rank--) rest &= rest - 1;
        return __ffsll(rest) - 1;
    }

    template <class T> T from_rank(T value, unsigned rank) const {
        const unsigned source = rank < size() ? lane_of(rank) : __ra::lane();
        unsigned words[(sizeof(T) + 3) / 4] = {};
        __RA_COPY(words, &value, sizeof value);
        for (unsigned& word : words) word = __shfl_sync(lanes_, word, source);
        __RA_COPY(static_cast<void*>(&value), words, sizeof value);
        return value;
    }
};

// The aligned run of `size` lanes that this one is in.
__RA_INLINE __ra::Lanes __tile_lanes(unsigned size) { return ~0ull >> (64 - size) << (__ra::lane() & -size); }

template <unsigned Size, class Parent = void> class thread_block_tile : public coalesced_group {
    static_assert(Size && Size <= __RA_WARP && !(Size & (Size - 1)), "a tile's size is a power of two, up to a warp's");

public:
    explicit thread_block_tile(unsigned parent_size) : coalesced_group(__tile_lanes(Size)), parent_size_(parent_size) {}
    template <class P> thread_block_tile(thread_block_tile<Size, P> tile) : thread_block_tile(tile.parent_size_) {}

    static unsigned thread_rank() { return __ra::lane() % Size; }
    static constexpr unsigned num_threads() { return Size; }
    static constexpr unsigned size() { return Size; }
    unsigned meta_group_rank() const { return thread_block::thread_rank() % parent_size_ / Size; }
    unsigned meta_group_size() const { return (parent_size_ + Size - 1) / Size; }

    unsigned parent_size_;
};

// A block or a part of a warp, whichever it turns out to be.
class thread_group {
public:
    thread_group(thread_block) : part_(0) {}
    thread_group(coalesced_group part) : part_(part) {}

    void sync() const { part_.lanes_ ? part_.sync() : thread_block::sync(); }
    unsigned thread_rank() const { return part_.lanes_ ? part_.thread_rank() : thread_block::thread_rank(); }
    unsigned num_threads() const { return part_.lanes_ ? part_.size() : thread_block::size(); }
    unsigned size() const { return num_threads(); }

private:
    coalesced_group part_;
};

__RA_INLINE thread_block this_thread_block() { return {}; }
__RA_INLINE grid_group this_grid() { return {}; }
__RA_INLINE thread_block_tile<1> this_thread() { return thread_block_tile<1>(1); }

#ifdef __RA_NVIDIA
__RA_INLINE coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }
#else
__RA_INLINE coalesced_group coalesced_threads(__RA_LINE) { return coalesced_group(__activemask(line)); }
#endif

template <unsigned Size, class Parent> thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
    return thread_block_tile<Size, Parent>(parent.size());
}

__RA_INLINE thread_group tiled_partition(thread_block, unsigned size) { return coalesced_group(__tile_lanes(size)); }

__RA_INLINE coalesced_group labeled_partition(coalesced_group parent, int label) {
    return coalesced_group(__match_any_sync(parent.lanes_, label));
}

__RA_INLINE coalesced_group tiled_partition(coalesced_group parent, unsigned size) {
    return labeled_partition(parent, parent.thread_rank() / size);
}

__RA_INLINE coalesced_group binary_partition(coalesced_group parent, bool side) {
    return labeled_partition(parent, side);
}

template <class Group> void sync(const Group& group) { group.sync(); }
template <class Group> void synchronize(const Group& group) { group.sync(); }

#define __RA_COMBINER(name, value) template <class T> struct name { T operator()(T a, T b) const { return value; } };
__RA_COMBINER(plus, a + b) __RA_COMBINER(less, b < a ? b : a) __RA_COMBINER(greater, a < b ? b : a)
__RA_COMBINER(bit_and, a & b) __RA_COMBINER(bit_or, a | b) __RA_COMBINER(bit_xor, a ^ b)

template <class Group, class T, class Combine = plus<T>>
T inclusive_scan(const Group& group, T value, Combine combine = Combine()) {
    for (unsigned gap = 1; gap < group.size(); gap *= 2) {
        const T before = group.shfl_up(value, gap);
        if (group.thread_rank() >= gap) value = combine(before, value);
    }
    return value;
}

template <class Group, class T, class Combine = plus<T>>
T exclusive_scan(const Group& group, T value, Combine combine = Combine()) {
    const T before = group.shfl_up(inclusive_scan(group, value, combine), 1);
    return group.thread_rank() ? before : T();
}

template <class Group, class T, class Combine> T reduce(const Group& group, T value, Combine combine) {
    return group.shfl(inclusive_scan(group, value, combine), group.size() - 1);
}

}  // namespace cooperative_groups
}  // namespace __ra_cuda
