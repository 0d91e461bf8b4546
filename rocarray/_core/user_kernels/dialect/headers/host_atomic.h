// Atomic operations on the CPU. Each returns the old value.

namespace __ra {

struct HostAtomic {
    template <class T> static T replace(T* at, T expected, T value) {
        __atomic_compare_exchange(at, &expected, &value, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
        return expected;
    }

    template <class T, class Change> static T update(T* at, Change change) {
        T old, changed;
        __atomic_load(at, &old, __ATOMIC_RELAXED);
        do changed = change(old);
        while (!__atomic_compare_exchange(at, &old, &changed, true, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE));
        return old;
    }

    template <class T> static T add(T* at, T value) { return __atomic_fetch_add(at, value, __ATOMIC_ACQ_REL); }
    static float add(float* at, float value) { return update(at, [=](float old) { return old + value; }); }
    static double add(double* at, double value) { return update(at, [=](double old) { return old + value; }); }
    template <class T> static T exchange(T* at, T value) { return __atomic_exchange_n(at, value, __ATOMIC_ACQ_REL); }
    template <class T> static T least(T* at, T x) { return update(at, [=](T old) { return x < old ? x : old; }); }
    template <class T> static T greatest(T* at, T x) { return update(at, [=](T old) { return x > old ? x : old; }); }
    template <class T> static T both(T* at, T value) { return __atomic_fetch_and(at, value, __ATOMIC_ACQ_REL); }
    template <class T> static T either(T* at, T value) { return __atomic_fetch_or(at, value, __ATOMIC_ACQ_REL); }
    template <class T> static T differ(T* at, T value) { return __atomic_fetch_xor(at, value, __ATOMIC_ACQ_REL); }
};

}  // namespace __ra
