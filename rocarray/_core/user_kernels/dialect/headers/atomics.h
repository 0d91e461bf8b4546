// Atomic functions: CUDA's, and those that HIP and CuPy add. They are templates so that a source's own overload wins.

namespace __ra {

template <bool system = false, class T, class Change> __RA_INLINE T atomic_update(T* at, Change change) {
    Bits<T>* word = reinterpret_cast<Bits<T>*>(at);
    Bits<T> seen = *static_cast<volatile Bits<T>*>(word), expected;
    do {
        expected = seen;
        seen = Atomic<system>::replace(word, expected, __ra::bit_cast<Bits<T>>(T(change(__ra::bit_cast<T>(seen)))));
    } while (seen != expected);
    return __ra::bit_cast<T>(seen);
}

}  // namespace __ra

#define __RA_DIRECT(name, T, system, operation, operand)          \
    template <class = void> __RA_INLINE T name(T* at, T value) {  \
        return __ra::Atomic<system>::operation(at, (T)(operand)); \
    }
#define __RA_LOOPED(name, T, system, changed)                                   \
    template <class = void> __RA_INLINE T name(T* at, T value) {                \
        return __ra::atomic_update<system>(at, [=](T old) { return changed; }); \
    }
#define __RA_REPLACE(name, T, system)                                                                               \
    template <class = void> __RA_INLINE T name(T* at, T expected, T value) {                                        \
        using Word = __ra::Bits<T>;                                                                                 \
        return __ra::bit_cast<T>(                                                                                   \
            __ra::Atomic<system>::replace((Word*)at, __ra::bit_cast<Word>(expected), __ra::bit_cast<Word>(value))); \
    }

#define __RA_INTEGER_ATOMICS(T, scope, system)                  \
    __RA_DIRECT(atomicAdd##scope, T, system, add, value)        \
    __RA_DIRECT(atomicSub##scope, T, system, add, 0ull - value) \
    __RA_DIRECT(atomicExch##scope, T, system, exchange, value)  \
    __RA_DIRECT(atomicMin##scope, T, system, least, value)      \
    __RA_DIRECT(atomicMax##scope, T, system, greatest, value)   \
    __RA_DIRECT(atomicAnd##scope, T, system, both, value)       \
    __RA_DIRECT(atomicOr##scope, T, system, either, value)      \
    __RA_DIRECT(atomicXor##scope, T, system, differ, value)     \
    __RA_REPLACE(atomicCAS##scope, T, system)

#define __RA_REAL_ATOMICS(T, scope, system)                                                                           \
    template <class = void> __RA_INLINE T atomicSub##scope(T* at, T value) { return ::atomicAdd##scope(at, -value); } \
    __RA_LOOPED(atomicExch##scope, T, system, value)                                                                  \
    __RA_LOOPED(atomicMin##scope, T, system, value < old ? value : old)                                               \
    __RA_LOOPED(atomicMax##scope, T, system, value > old ? value : old)                                               \
    __RA_REPLACE(atomicCAS##scope, T, system)

// Those that NVRTC has built in.
#define __RA_CUDA_ATOMICS(scope, system)                                                       \
    __RA_INTEGER_ATOMICS(int, scope, system)                                                   \
    __RA_INTEGER_ATOMICS(unsigned, scope, system)                                              \
    __RA_DIRECT(atomicAdd##scope, float, system, add, value)                                   \
    __RA_DIRECT(atomicAdd##scope, double, system, add, value)                                  \
    __RA_LOOPED(atomicInc##scope, unsigned, system, old >= value ? 0 : old + 1)                \
    __RA_LOOPED(atomicDec##scope, unsigned, system, old == 0 || old > value ? value : old - 1) \
    __RA_REPLACE(atomicCAS##scope, unsigned short, system)

#define __RA_FURTHER_ATOMICS(scope, system)                 \
    __RA_INTEGER_ATOMICS(long, scope, system)               \
    __RA_INTEGER_ATOMICS(unsigned long, scope, system)      \
    __RA_INTEGER_ATOMICS(long long, scope, system)          \
    __RA_INTEGER_ATOMICS(unsigned long long, scope, system) \
    __RA_REAL_ATOMICS(float, scope, system)                 \
    __RA_REAL_ATOMICS(double, scope, system)

inline namespace __ra_cuda {

#ifndef __RA_NVIDIA
__RA_CUDA_ATOMICS(, false)
#endif
__RA_FURTHER_ATOMICS(, false)

}  // namespace __ra_cuda
