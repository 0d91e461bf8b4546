// The stand-in rocSOLVER: the system's LAPACK, put on the handle's stream. Arguments are checked as the header
// documents. Whatever the real library may overwrite is destroyed, the workspace too, which must be the user's.
// LAPACK copes with NaNs, extreme magnitudes and complex diagonals. rocSOLVER promises no such thing: they are faults.
#include <rocsolver/rocsolver.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "lapack.h"
#include "rocblas_handle.h"

namespace {

using lapack::Real;

// A batch of column-major matrices in device memory. A vector is one column, and a status one element.
template <class T>
struct Batch {
    T* first;
    long rows, columns, leading, stride;

    T* operator[](long index) const { return first + index * stride; }
    long span() const { return rows && columns ? (columns - 1) * leading + rows : 0; }

    void check(const Device& device, int count) const {
        if (span() == 0) return;
        require(first && uintptr_t(first) % alignof(T) == 0, rocblas_status_invalid_pointer);
        require(count == 1 || stride >= span(), rocblas_status_invalid_size);  // allowed, but a race
        require_on_device(device, first, ((count - 1) * stride + span()) * sizeof(T));
    }

    void destroy(long index) const {
        for (long column = 0; column < columns; column++) std::fill_n((*this)[index] + column * leading, rows, T(NAN));
    }
};

template <class T>
Batch<T> matrices(void* first, long rows, long columns, long leading, long stride) {
    require(rows >= 0 && columns >= 0 && leading >= rows, rocblas_status_invalid_size);
    return {static_cast<T*>(first), rows, columns, leading, stride};
}

template <class T>
Batch<T> vectors(const void* first, long length, long stride) {
    return matrices<T>(const_cast<void*>(first), length, 1, length, stride);
}

// Returns the size of the largest element.
template <class T>
Real<T> require_tame(const Batch<T>& a, long index, char triangle, bool iterative) {
    Real<T> largest = 0;
    for (long column = 0; column < a.columns; column++) {
        for (long row = triangle == 'L' ? column : 0; row < (triangle == 'U' ? column + 1 : a.rows); row++) {
            Real<T> size = std::abs(a[index][row + column * a.leading]);
            if (!std::isfinite(size) && !iterative) return size;
            standin::require(std::isfinite(size), hipErrorLaunchTimeOut, "rocSOLVER may iterate on a NaN for ever");
            largest = std::max(largest, size);
        }
    }
    standin::require(largest == 0 || std::isnormal(largest * largest), hipErrorLaunchFailure,
                     "rocSOLVER may square elements, and these would be out of range");
    return largest;
}

template <class T>
void require_hermitian(const Batch<T>& a, long index) {
    for (long row = 0; row < a.rows; row++)
        standin::require(std::imag(a[index][row * (a.leading + 1)]) == 0, hipErrorLaunchFailure,
                         "rocSOLVER may read the imaginary parts of a diagonal");
}

int converged(int info, bool is_last) { return is_last && setting("STANDIN_NO_CONVERGENCE", 0) ? 1 : info; }

// Answer a query for the workspace's size, or else put `work(index)` on the stream for each matrix.
template <class Work, class First, class... Others>
void submit(rocblas_handle handle, int count, Work work, First a, Others... others) {
    require(count >= 0, rocblas_status_invalid_size);
    size_t needed = count * (a.rows + a.columns) * sizeof(*a.first);
    if (handle->query) {
        if (needed <= *handle->query) throw rocblas_status_size_unchanged;
        handle->query = needed;
        throw rocblas_status_size_increased;
    }
    if (count == 0) return;
    require(count <= 65535, rocblas_status_internal_error);  // it is an axis of a grid
    require(needed <= handle->workspace_size, rocblas_status_memory_error);
    auto check_memory = [=, device = handle->device, workspace = handle->workspace] {
        a.check(*device, count), (others.check(*device, count), ...);
        require_on_device(*device, workspace, needed);
    };
    check_memory();
    abort_without_kernels(*handle->device);
    enqueue(local_stream(handle->stream), [=, device = handle->device, workspace = handle->workspace] {
        check_memory();  // it may have been freed meanwhile
        isolate(*device);
        for (int index = 0; index < count; index++) {
            memset(workspace, 0xff, needed);
            work(index);
        }
    });
}

char triangle_of(rocblas_fill fill) {
    require(fill == rocblas_fill_lower || fill == rocblas_fill_upper, rocblas_status_invalid_value);
    return fill == rocblas_fill_lower ? 'L' : 'U';
}

char job_of(rocblas_svect wanted) {
    require(wanted >= rocblas_svect_all && wanted <= rocblas_svect_none, rocblas_status_invalid_value);
    require(wanted != rocblas_svect_overwrite, rocblas_status_not_implemented);
    return wanted == rocblas_svect_all ? 'A' : wanted == rocblas_svect_singular ? 'S' : 'N';
}

template <class T>
void getrf(rocblas_handle handle, int m, int n, void* A, int lda, long a_step, int* ipiv, long p_step, int* info,
           int count) {
    auto a = matrices<T>(A, m, n, lda, a_step);
    auto pivots = vectors<int>(ipiv, std::min(m, n), p_step);
    auto work = [=](int i) { info[i] = lapack::call(ROUTINE(getrf, getrf), m, n, a[i], lda, pivots[i]); };
    submit(handle, count, work, a, pivots, vectors<int>(info, 1, 1));
}

template <class T>
void getrs(rocblas_handle handle, rocblas_operation on_a, int n, int sides, void* A, int lda, long a_step,
           const int* ipiv, long p_step, void* B, int ldb, long b_step, int count) {
    unsigned operation = on_a - rocblas_operation_none;
    require(operation < 3, rocblas_status_invalid_value);
    auto a = matrices<T>(A, n, n, lda, a_step), b = matrices<T>(B, n, sides, ldb, b_step);
    auto pivots = vectors<int>(ipiv, n, p_step);
    auto work = [=](int i) {
        for (int row = 0; row < n; row++)
            standin::require(pivots[i][row] >= 1 && pivots[i][row] <= n, hipErrorIllegalAddress, "a pivot is no row");
        lapack::call(ROUTINE(getrs, getrs), "NTC"[operation], n, sides, a[i], lda, pivots[i], b[i], ldb);
    };
    submit(handle, count, work, b, a, pivots);
}

// This one is rocBLAS's. It is here for the sake of Batch.
template <class T>
void trsm(rocblas_handle handle, rocblas_side side, rocblas_fill fill, rocblas_operation on_a,
          rocblas_diagonal diagonal, int m, int n, const void* alpha, const void* A, int lda, long a_step, void* B,
          int ldb, long b_step, int count) {
    unsigned operation = on_a - rocblas_operation_none, unit = diagonal - rocblas_diagonal_non_unit;
    require(operation < 3 && unit < 2, rocblas_status_invalid_value);
    require(!handle->scalars_on_device && side == rocblas_side_left, rocblas_status_not_implemented);
    require(*static_cast<const T*>(alpha) == T(1), rocblas_status_not_implemented);
    char triangle = triangle_of(fill);
    auto a = matrices<T>(const_cast<void*>(A), m, m, lda, a_step), b = matrices<T>(B, m, n, ldb, b_step);
    auto work = [=](int i) {  // a zero on the diagonal goes unreported
        if (lapack::call(ROUTINE(trtrs, trtrs), triangle, "NTC"[operation], "NU"[unit], m, n, a[i], lda, b[i], ldb))
            b.destroy(i);
    };
    submit(handle, count, work, b, a);
}

template <class T>
void potrf(rocblas_handle handle, rocblas_fill fill, int n, void* A, int lda, long a_step, int* info, int count) {
    char triangle = triangle_of(fill);
    auto a = matrices<T>(A, n, n, lda, a_step);
    size_t unreported = count * syrk_workspace(n / 2, n / 2, sizeof(T));
    require(handle->query || unreported <= handle->workspace_size, rocblas_status_memory_error);
    auto work = [=](int i) {
        require_hermitian(a, i);
        info[i] = lapack::call(ROUTINE(potrf, potrf), triangle, n, a[i], lda);
    };
    submit(handle, count, work, a, vectors<int>(info, 1, 1));
}

template <class T>
void geqrf(rocblas_handle handle, int m, int n, void* A, int lda, long a_step, void* ipiv, long p_step, int count) {
    auto a = matrices<T>(A, m, n, lda, a_step), tau = vectors<T>(ipiv, std::min(m, n), p_step);
    auto work = [=](int i) {
        std::vector<T*> skipped;  // a reflector whose norm is a NaN is taken for one whose norm is 0
        for (long column = 0; column < n; column++) {
            T* first = a[i] + column * lda;
            require_tame(vectors<T>(first, m, 0), 0, 'A', false);
            for (long row = column + 1; row < m; row++)
                if (first[row] != first[row]) first[row] = 0, skipped.push_back(first + row);
        }
        lapack::geqrf(m, n, a[i], lda, tau[i]);
        for (T* element : skipped) *element = NAN;
    };
    submit(handle, count, work, a, tau);
}

template <class T>
void orgqr(rocblas_handle handle, int m, int n, int k, void* A, int lda, void* ipiv) {
    require(0 <= k && k <= n && n <= m, rocblas_status_invalid_size);
    auto a = matrices<T>(A, m, n, lda, 0), tau = vectors<T>(ipiv, k, 0);
    submit(handle, 1, [=](int) { lapack::orgqr(m, n, k, a[0], lda, tau[0]); }, a, tau);
}

template <class T>
void syevd(rocblas_handle handle, rocblas_evect wanted, rocblas_fill fill, int n, void* A, int lda, long a_step,
           void* D, long d_step, void* E, long e_step, int* info, int count) {
    require(wanted == rocblas_evect_original || wanted == rocblas_evect_none, rocblas_status_invalid_value);
    char triangle = triangle_of(fill), job = wanted == rocblas_evect_none ? 'N' : 'V';
    auto a = matrices<T>(A, n, n, lda, a_step);
    auto d = vectors<Real<T>>(D, n, d_step), e = vectors<Real<T>>(E, n, e_step);
    auto work = [=](int i) {
        Real<T> largest = require_tame(a, i, triangle, true);
        standin::require(job == 'N' || n < 16 || largest == 0 || largest * largest * n >= 1, hipErrorLaunchFailure,
                         "rocSOLVER's divide and conquer merges the eigenvalues of a matrix with a small norm");
        require_hermitian(a, i);
        info[i] = converged(lapack::syevd(job, triangle, n, a[i], lda, d[i]), i == count - 1);
        e.destroy(i);
        if (job == 'N' || info[i]) a.destroy(i);
    };
    submit(handle, count, work, a, d, e, vectors<int>(info, 1, 1));
}

template <class T>
void gesvd(rocblas_handle handle, rocblas_svect left_wanted, rocblas_svect right_wanted, int m, int n, void* A, int lda,
           long a_step, void* S, long s_step, void* U, int ldu, long u_step, void* V, int ldv, long v_step, void* E,
           long e_step, rocblas_workmode mode, int* info, int count) {
    require(mode == rocblas_outofplace || mode == rocblas_inplace, rocblas_status_invalid_value);
    require(ldu >= 1 && ldv >= 1, rocblas_status_invalid_size);
    char left = job_of(left_wanted), right = job_of(right_wanted);
    int k = std::min(m, n);
    auto a = matrices<T>(A, m, n, lda, a_step);
    auto u = matrices<T>(U, left == 'N' ? 0 : m, left == 'A' ? m : k, ldu, u_step);
    auto vh = matrices<T>(V, right == 'N' ? 0 : right == 'A' ? n : k, n, ldv, v_step);
    auto s = vectors<Real<T>>(S, k, s_step), e = vectors<Real<T>>(E, std::max(k - 1, 0), e_step);
    auto work = [=](int i) {
        require_tame(a, i, 'A', true);
        info[i] = converged(lapack::gesvd(left, right, m, n, a[i], lda, s[i], u[i], ldu, vh[i], ldv), i == count - 1);
        a.destroy(i), e.destroy(i);
    };
    submit(handle, count, work, a, s, u, vh, e, vectors<int>(info, 1, 1));
}

}  // namespace

// Each routine's parameters are written once. STEP marks a stride, which with the count is only in the batched form.
#define LIST(...) __VA_ARGS__
#define DROPPED(...)
#define STRIDE(name) , rocblas_stride name
#define NO_STRIDE(name) 0
#define DEFINE(name, body, PARAMETERS, ARGUMENTS, Declared, R)                                                        \
    rocblas_status name(rocblas_handle handle, PARAMETERS(Declared, R, DROPPED)) {                                    \
        NOTE_CALL;                                                                                                    \
        return blas(handle, [&] { body(handle, ARGUMENTS(NO_STRIDE), 1); });                                          \
    }                                                                                                                 \
    rocblas_status name##_strided_batched(rocblas_handle handle, PARAMETERS(Declared, R, STRIDE),                     \
                                                      int count) {                                                    \
        NOTE_CALL;                                                                                                    \
        return blas(handle, [&] { body(handle, ARGUMENTS(LIST), count); });                                           \
    }

#define GETRF(T, R, STEP) int m, int n, T *A, int lda STEP(a), int *ipiv STEP(p), int *info
#define TO_GETRF(STEP) m, n, A, lda, STEP(a), ipiv, STEP(p), info
#define GETRS(T, R, STEP) \
    rocblas_operation on_a, int n, int sides, T *A, int lda STEP(a), const int *ipiv STEP(p), T *B, int ldb STEP(b)
#define TO_GETRS(STEP) on_a, n, sides, A, lda, STEP(a), ipiv, STEP(p), B, ldb, STEP(b)
#define TRSM(T, R, STEP)                                                                                              \
    rocblas_side side, rocblas_fill fill, rocblas_operation on_a, rocblas_diagonal diagonal, int m, int n,            \
        const T *alpha, const T *A, int lda STEP(a), T *B, int ldb STEP(b)
#define TO_TRSM(STEP) side, fill, on_a, diagonal, m, n, alpha, A, lda, STEP(a), B, ldb, STEP(b)
#define POTRF(T, R, STEP) rocblas_fill fill, int n, T *A, int lda STEP(a), int *info
#define TO_POTRF(STEP) fill, n, A, lda, STEP(a), info
#define GEQRF(T, R, STEP) int m, int n, T *A, int lda STEP(a), T *ipiv STEP(p)
#define TO_GEQRF(STEP) m, n, A, lda, STEP(a), ipiv, STEP(p)
#define SYEVD(T, R, STEP) \
    rocblas_evect wanted, rocblas_fill fill, int n, T *A, int lda STEP(a), R *D STEP(d), R *E STEP(e), int *info
#define TO_SYEVD(STEP) wanted, fill, n, A, lda, STEP(a), D, STEP(d), E, STEP(e), info
#define GESVD(T, R, STEP)                                                                                             \
    rocblas_svect left, rocblas_svect right, int m, int n, T *A, int lda STEP(a), R *S STEP(s), T *U, int ldu STEP(u), \
        T *V, int ldv STEP(v), R *E STEP(e), rocblas_workmode mode, int *info
#define TO_GESVD(STEP) \
    left, right, m, n, A, lda, STEP(a), S, STEP(s), U, ldu, STEP(u), V, ldv, STEP(v), E, STEP(e), mode, info

#define ROUTINES(letter, Declared, R, T, q_name, eigen_name)                                                          \
    DEFINE(rocsolver_##letter##getrf, getrf<T>, GETRF, TO_GETRF, Declared, R)                                         \
    DEFINE(rocsolver_##letter##getrs, getrs<T>, GETRS, TO_GETRS, Declared, R)                                         \
    DEFINE(rocblas_##letter##trsm, trsm<T>, TRSM, TO_TRSM, Declared, R)                                               \
    DEFINE(rocsolver_##letter##potrf, potrf<T>, POTRF, TO_POTRF, Declared, R)                                         \
    DEFINE(rocsolver_##letter##geqrf, geqrf<T>, GEQRF, TO_GEQRF, Declared, R)                                         \
    DEFINE(rocsolver_##letter##eigen_name, syevd<T>, SYEVD, TO_SYEVD, Declared, R)                                    \
    DEFINE(rocsolver_##letter##gesvd, gesvd<T>, GESVD, TO_GESVD, Declared, R)                                         \
    rocblas_status rocsolver_##letter##q_name(rocblas_handle handle, int m, int n, int k, Declared* A, int lda,       \
                                              Declared* ipiv) {                                                       \
        NOTE_CALL;                                                                                                    \
        return blas(handle, [&] { orgqr<T>(handle, m, n, k, A, lda, ipiv); });                                        \
    }

extern "C" {  // so that a definition which differs from the header's declaration does not compile
ROUTINES(s, float, float, float, orgqr, syevd)
ROUTINES(d, double, double, double, orgqr, syevd)
ROUTINES(c, rocblas_float_complex, float, std::complex<float>, ungqr, heevd)
ROUTINES(z, rocblas_double_complex, double, std::complex<double>, ungqr, heevd)
}
