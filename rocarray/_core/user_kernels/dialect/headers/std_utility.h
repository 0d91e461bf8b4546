// The common parts of <utility>, <algorithm> and <array>.

#include "std_traits.h"

namespace std {

#ifndef __RA_NVIDIA  // NVRTC has these built in
template <class T> constexpr remove_reference_t<T>&& move(T&& x) { return static_cast<remove_reference_t<T>&&>(x); }
template <class T> constexpr T&& forward(remove_reference_t<T>& x) { return static_cast<T&&>(x); }

template <class T> class initializer_list {
    const T* first_ = nullptr;
    __ra::Size count_ = 0;
    constexpr initializer_list(const T* first, __ra::Size count) : first_(first), count_(count) {}

public:
    constexpr initializer_list() = default;
    constexpr const T* begin() const { return first_; }
    constexpr const T* end() const { return first_ + count_; }
    constexpr __ra::Size size() const { return count_; }
};
#endif

template <class T> constexpr const T& min(const T& a, const T& b) { return b < a ? b : a; }
template <class T> constexpr const T& max(const T& a, const T& b) { return a < b ? b : a; }

template <class T> constexpr const T& clamp(const T& x, const T& low, const T& high) {
    return x < low ? low : high < x ? high : x;
}

template <class T> constexpr void swap(T& a, T& b) {
    T first = static_cast<T&&>(a);
    a = static_cast<T&&>(b);
    b = static_cast<T&&>(first);
}

template <class A, class B> struct pair {
    A first;
    B second;
    pair() = default;
    constexpr pair(A first, B second) : first(first), second(second) {}
    template <class C, class D> constexpr pair(const pair<C, D>& other) : first(other.first), second(other.second) {}
};

template <class A, class B> constexpr pair<A, B> make_pair(A first, B second) { return {first, second}; }

template <class T, __ra::Size N> struct array {
    using value_type = T;
    T elements_[N];

    constexpr T& operator[](__ra::Size i) { return elements_[i]; }
    constexpr const T& operator[](__ra::Size i) const { return elements_[i]; }
    constexpr T* data() { return elements_; }
    constexpr T* begin() { return elements_; }
    constexpr T* end() { return elements_ + N; }
    constexpr const T* data() const { return elements_; }
    constexpr const T* begin() const { return elements_; }
    constexpr const T* end() const { return elements_ + N; }
    constexpr __ra::Size size() const { return N; }
    constexpr void fill(const T& value) { for (T& element : elements_) element = value; }
};

}  // namespace std
