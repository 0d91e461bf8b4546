// Moves values between the types that bodies use and plain bytes.

template <class T> __RA_INLINE T __ra_load(const void* from) {
    T value;
    __RA_COPY(&value, from, sizeof value);
    return value;
}

template <class T> __RA_INLINE void __ra_store(void* to, T value) { __RA_COPY(to, &value, sizeof value); }
