// Every routine for one instruction set, whose vectors have VECTOR_BYTES bytes.

#include "vector.h"

#include "exponential.h"
#include "logarithmic.h"
#include "trigonometric.h"

// `count` elements, and ones in any lanes left over.
template <class V> INLINE V load(const Scalar<V>* source, long count = LANES<V>) {
    V lanes = splat<V>(1);
    __builtin_memcpy(&lanes, source, count * sizeof(Scalar<V>));
    return lanes;
}

template <class V> INLINE void store(Scalar<V>* target, V lanes, long count = LANES<V>) {
    __builtin_memcpy(target, &lanes, count * sizeof(Scalar<V>));
}

// The elements after the last whole vector go through the same function, so their position makes no difference.
template <class V, V (*function)(V)> void unary(const Scalar<V>* a, Scalar<V>* out, long n) {
    long i = 0;
    for (; i + LANES<V> <= n; i += LANES<V>) store(out + i, function(load<V>(a + i)));
    if (i < n) store(out + i, function(load<V>(a + i, n - i)), n - i);
}

template <class V, V (*function)(V, V)> void binary(const Scalar<V>* a, const Scalar<V>* b, Scalar<V>* out, long n) {
    long i = 0;
    for (; i + LANES<V> <= n; i += LANES<V>) store(out + i, function(load<V>(a + i), load<V>(b + i)));
    if (i < n) store(out + i, function(load<V>(a + i, n - i), load<V>(b + i, n - i)), n - i);
}

#define ENTRIES(arity, name) arity<Floats, name<Floats>>, arity<Doubles, name<Doubles>>,
constexpr Routines ROUTINES = {FOR_EACH_FUNCTION(ENTRIES)};
#undef ENTRIES
