// The GPUs' atomic operations for the CPU's threads too, as far as the kernels for labels need them.

#ifndef RA_KERNEL
template <class T> RA_INLINE T atomic_replace(T* place, T expected, T value) {
    __atomic_compare_exchange_n(place, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return expected;
}

RA_INLINE void atomic_max(u64* place, u64 value) {
    for (u64 seen = 0; seen < value;) {
        const u64 found = atomic_replace(place, seen, value);
        seen = found == seen ? value : found;
    }
}
#endif

// Few values are a new maximum, and looking first spares the rest an atomic operation.
RA_INLINE void raise_to(u64* bound, u64 value) {
    if (*static_cast<volatile u64*>(bound) < value) atomic_max(bound, value);
}
