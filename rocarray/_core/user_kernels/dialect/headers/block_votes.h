// Barriers that also count the threads for which something holds.

inline namespace __ra_cuda {

__RA_INLINE int __syncthreads_count(int vote) {
    __shared__ int count;
    count = 0;  // by every thread, since any one of them may have ended
    __syncthreads();
    if (vote) __ra::Atomic<false>::add(&count, 1);
    __syncthreads();
    const int result = count;
    __syncthreads();
    return result;
}

__RA_INLINE int __syncthreads_or(int vote) { return __syncthreads_count(vote) != 0; }
__RA_INLINE int __syncthreads_and(int vote) { return __syncthreads_count(!vote) == 0; }

}  // namespace __ra_cuda
