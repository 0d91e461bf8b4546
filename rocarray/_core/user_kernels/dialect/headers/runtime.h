// Memory, clocks, traps, and loads and stores with a hint for the cache.

namespace __ra {

template <class T> __RA_INLINE T load_afresh(const T* at) {
    using Unit = Either<alignof(T) == 1, unsigned char, Bits<char[alignof(T)]>>;
    struct {
        Unit units[sizeof(T) / sizeof(Unit)];
    } copy;
    const volatile Unit* next = reinterpret_cast<const volatile Unit*>(at);
    for (Unit& unit : copy.units) unit = *next++;
    return __ra::bit_cast<T>(copy);
}

}  // namespace __ra

inline namespace __ra_cuda {

__RA_INLINE void* memcpy(void* to, const void* from, size_t nbytes) { return __builtin_memcpy(to, from, nbytes); }
__RA_INLINE void* memset(void* to, int byte, size_t nbytes) { return __builtin_memset(to, byte, nbytes); }
inline void* malloc(size_t nbytes) { return reinterpret_cast<void*>(__ra::heap_allocate(nbytes)); }
inline void free(void* memory) { __ra::heap_free(reinterpret_cast<__ra::u64>(memory)); }

using clock_t = long;
__RA_INLINE long long clock64() { return __ra::ticks(); }
__RA_INLINE clock_t clock() { return __ra::ticks(); }
__RA_INLINE void __nanosleep(unsigned) { __ra::pause(); }
[[noreturn]] __RA_INLINE void __trap() { __ra::stop("the kernel called __trap()"); }

#define __RA_LOAD(name, value) template <class T> __RA_INLINE T name(const T* at) { return value; }
#define __RA_STORE(name) template <class T> __RA_INLINE void name(T* at, __ra::If<true, T> value) { *at = value; }
__RA_LOAD(__ldg, *at) __RA_LOAD(__ldca, *at) __RA_LOAD(__ldcs, *at) __RA_LOAD(__ldlu, *at)
// These two are used to see what other blocks have written.
__RA_LOAD(__ldcg, __ra::load_afresh(at)) __RA_LOAD(__ldcv, __ra::load_afresh(at))
__RA_STORE(__stwb) __RA_STORE(__stcg) __RA_STORE(__stcs) __RA_STORE(__stwt)

}  // namespace __ra_cuda
