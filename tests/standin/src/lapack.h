// The routines of the system's LAPACK that the stand-in rocSOLVER computes with, for each of the four types.
#pragma once

#include <complex>
#include <type_traits>
#include <vector>

// Fortran takes everything by address, and after that the lengths of its strings.
#define FORTRAN(letter, orgqr, syevd)                                                                                 \
    extern "C" void letter##getrf_(), letter##getrs_(), letter##potrf_(), letter##geqrf_(), letter##orgqr##_(),       \
        letter##syevd##_(), letter##gesvd_(), letter##trtrs_();
FORTRAN(s, orgqr, syevd)
FORTRAN(d, orgqr, syevd)
FORTRAN(c, ungqr, heevd)
FORTRAN(z, ungqr, heevd)

namespace lapack {

template <class T>
using Real = decltype(std::abs(T()));
template <class T>
constexpr bool is_complex = !std::is_same_v<T, Real<T>>;

using Routine = void (*)();

template <class T>
Routine choose(Routine s, Routine d, Routine c, Routine z) {
    return sizeof(Real<T>) == 4 ? (is_complex<T> ? c : s) : (is_complex<T> ? z : d);
}

#define ROUTINE(real, complex) lapack::choose<T>(s##real##_, d##real##_, c##complex##_, z##complex##_)

template <class A>
const void* address(const A& argument) {
    if constexpr (std::is_pointer_v<A>) return argument;
    else return &argument;
}

// Returns `info`, which is the last parameter of them all. No routine here has more than three strings.
template <class... A>
int call(Routine routine, const A&... arguments) {
    int info = 0;
    using Exact = void (*)(decltype(address(arguments))..., int*, size_t, size_t, size_t);
    reinterpret_cast<Exact>(routine)(address(arguments)..., &info, 1, 1, 1);
    return info;
}

template <class T>
int geqrf(int m, int n, T* a, int lda, T* tau) {
    std::vector<T> work(n + 1);
    return call(ROUTINE(geqrf, geqrf), m, n, a, lda, tau, work.data(), int(work.size()));
}

template <class T>
int orgqr(int m, int n, int k, T* a, int lda, T* tau) {
    std::vector<T> work(n + 1);
    return call(ROUTINE(orgqr, ungqr), m, n, k, a, lda, tau, work.data(), int(work.size()));
}

template <class T>
int syevd(char job, char triangle, int n, T* a, int lda, Real<T>* values) {
    int length = 1 + 6 * n + 2 * n * n;
    std::vector<T> work(length);
    std::vector<Real<T>> reals(length);
    std::vector<int> integers(length);
    if constexpr (is_complex<T>)
        return call(ROUTINE(syevd, heevd), job, triangle, n, a, lda, values, work.data(), length, reals.data(), length,
                    integers.data(), length);
    else
        return call(ROUTINE(syevd, heevd), job, triangle, n, a, lda, values, work.data(), length, integers.data(),
                    length);
}

template <class T>
int gesvd(char left, char right, int m, int n, T* a, int lda, Real<T>* values, T* u, int ldu, T* vh, int ldvh) {
    int length = 5 * (m + n) + 1;
    std::vector<T> work(length);
    std::vector<Real<T>> reals(length);
    if constexpr (is_complex<T>)
        return call(ROUTINE(gesvd, gesvd), left, right, m, n, a, lda, values, u, ldu, vh, ldvh, work.data(), length,
                    reals.data());
    else
        return call(ROUTINE(gesvd, gesvd), left, right, m, n, a, lda, values, u, ldu, vh, ldvh, work.data(), length);
}

}  // namespace lapack
