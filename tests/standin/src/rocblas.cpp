// The stand-in rocBLAS: column-major products by plain loops, put on the handle's stream.
// Arguments are checked as the header documents, and every matrix must lie in memory of the handle's device.
#include <dlfcn.h>
#include <rocblas/rocblas.h>

#include <algorithm>
#include <complex>
#include <cstdio>
#include <filesystem>

#include "runtime.h"

#if defined(__aarch64__) && __GNUC__ < 13
#define _Float16 __fp16
#endif

using namespace standin;

struct _rocblas_handle {
    Device* device;
    hipStream_t stream = nullptr;
};

namespace {

void require(bool condition, rocblas_status status) {
    if (!condition) throw status;
}

template <class Body>
rocblas_status blas(rocblas_handle handle, Body body) {
    if (!handle) return rocblas_status_invalid_handle;
    std::lock_guard<std::recursive_mutex> held(lock());
    try {
        standin::require(handle->device == &current_device(), hipErrorInvalidDevice, "the handle is another device's");
        body();
        return rocblas_status_success;
    } catch (rocblas_status status) {
        return status;
    } catch (const Refusal& refusal) {
        fprintf(stderr, "stand-in rocBLAS: %s\n", refusal.why.c_str());
        return refusal.status == hipErrorInvalidValue ? rocblas_status_invalid_pointer : rocblas_status_internal_error;
    }
}

// The real library ends the process in the same way.
void abort_without_kernels(const Device& device) {
    Dl_info self;
    dladdr(reinterpret_cast<void*>(&abort_without_kernels), &self);
    std::string name = device.architecture;
    std::string file = "rocblas/library/TensileLibrary_lazy_" + name.substr(0, name.find(':')) + ".dat";
    if (std::filesystem::exists(std::filesystem::path(self.dli_fname).parent_path() / file)) return;
    fprintf(stderr, "rocBLAS error: Cannot read %s\n", file.c_str());
    abort();
}

// A batch of matrices, after the operation on them. A vector is a matrix of one column.
template <class T>
struct Matrices {
    T* first;
    long rows, columns, row_step, column_step, batch_step;
    bool conjugate;

    T& at(long batch, long row, long column) const {
        return first[batch * batch_step + row * row_step + column * column_step];
    }

    void require_on(const Device& device, long batches) const {
        if (rows == 0 || columns == 0) return;
        require(first, rocblas_status_invalid_pointer);
        require(uintptr_t(first) % alignof(T) == 0, rocblas_status_invalid_pointer);
        T* lowest = &at(batch_step < 0 ? batches - 1 : 0, 0, 0);
        T* highest = &at(batch_step < 0 ? 0 : batches - 1, rows - 1, columns - 1);
        require_on_device(device, lowest, (highest - lowest + 1) * sizeof(T));
    }
};

template <class T>
Matrices<T> matrices(T* first, rocblas_operation operation, long rows, long columns, long leading, long batch_step) {
    bool plain = operation == rocblas_operation_none, conjugate = operation == rocblas_operation_conjugate_transpose;
    require(plain || conjugate || operation == rocblas_operation_transpose, rocblas_status_invalid_value);
    require(rows >= 0 && columns >= 0 && leading >= std::max(1L, plain ? rows : columns), rocblas_status_invalid_size);
    return {first, rows, columns, plain ? 1 : leading, plain ? leading : 1, batch_step, conjugate};
}

template <class T>
Matrices<T> vectors(T* first, long length, long step, long batch_step) {
    require(step != 0, rocblas_status_invalid_size);
    require(step > 0, rocblas_status_not_implemented);
    return {first, length, 1, step, 0, batch_step, false};
}

template <class Sum, class T>
Sum element(const Matrices<T>& matrices, long batch, long row, long column) {
    Sum value = matrices.at(batch, row, column);
    if constexpr (!std::is_floating_point_v<Sum>)
        if (matrices.conjugate) return std::conj(value);
    return value;
}

// c = alpha a b + beta c, where c is not read if beta is 0.
template <class Sum, class T>
void multiply(rocblas_handle handle, const Sum* alpha, Matrices<const T> a, Matrices<const T> b, const Sum* beta,
              Matrices<T> c, long batches) {
    require(batches >= 0, rocblas_status_invalid_size);
    if (c.rows == 0 || c.columns == 0 || batches == 0) return;
    require(alpha && beta, rocblas_status_invalid_pointer);
    require(batches == 1 || c.batch_step != 0, rocblas_status_invalid_size);
    Device* device = handle->device;
    auto check_memory = [=] {
        a.require_on(*device, batches);
        b.require_on(*device, batches);
        c.require_on(*device, batches);
    };
    check_memory();
    abort_without_kernels(*device);
    enqueue(local_stream(handle->stream), [=, alpha = *alpha, beta = *beta] {
        check_memory();  // it may have been freed meanwhile
        isolate(*device);
        for (long batch = 0; batch < batches; batch++) {
            for (long column = 0; column < c.columns; column++) {
                for (long row = 0; row < c.rows; row++) {
                    Sum sum = 0;
                    for (long inner = 0; inner < a.columns; inner++)
                        sum += element<Sum>(a, batch, row, inner) * element<Sum>(b, batch, inner, column);
                    sum *= alpha;
                    c.at(batch, row, column) = T(beta == Sum(0) ? sum : sum + beta * Sum(c.at(batch, row, column)));
                }
            }
        }
    });
}

template <class Sum, class T = Sum>
rocblas_status gemm(rocblas_handle handle, rocblas_operation on_a, rocblas_operation on_b, long m, long n, long k,
                    const void* alpha, const void* a, long lda, long a_step, const void* b, long ldb, long b_step,
                    const void* beta, void* c, long ldc, long c_step, long batches) {
    return blas(handle, [&] {
        multiply(handle, static_cast<const Sum*>(alpha), matrices(static_cast<const T*>(a), on_a, m, k, lda, a_step),
                 matrices(static_cast<const T*>(b), on_b, k, n, ldb, b_step), static_cast<const Sum*>(beta),
                 matrices(static_cast<T*>(c), rocblas_operation_none, m, n, ldc, c_step), batches);
    });
}

template <class T>
rocblas_status gemv(rocblas_handle handle, rocblas_operation on_a, long m, long n, const void* alpha, const void* a,
                    long lda, long a_step, const void* x, long incx, long x_step, const void* beta, void* y, long incy,
                    long y_step, long batches) {
    return blas(handle, [&] {
        if (on_a != rocblas_operation_none) std::swap(m, n);
        auto left = matrices(static_cast<const T*>(a), on_a, m, n, lda, a_step);
        auto right = vectors(static_cast<const T*>(x), n, incx, x_step);
        auto result = vectors(static_cast<T*>(y), m, incy, y_step);
        if (n == 0) return;  // unlike gemm, which scales its result
        multiply(handle, static_cast<const T*>(alpha), left, right, static_cast<const T*>(beta), result, batches);
    });
}

}  // namespace

#define PRODUCTS(letter, Declared, T)                                                                                 \
    rocblas_status rocblas_##letter##gemm(rocblas_handle handle, rocblas_operation on_a, rocblas_operation on_b,      \
                                          int m, int n, int k, const Declared* alpha, const Declared* a, int lda,     \
                                          const Declared* b, int ldb, const Declared* beta, Declared* c, int ldc) {   \
        NOTE_CALL;                                                                                                    \
        return gemm<T>(handle, on_a, on_b, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c, ldc, 0, 1);                 \
    }                                                                                                                 \
    rocblas_status rocblas_##letter##gemm_strided_batched(                                                            \
        rocblas_handle handle, rocblas_operation on_a, rocblas_operation on_b, int m, int n, int k,                   \
        const Declared* alpha, const Declared* a, int lda, rocblas_stride a_step, const Declared* b, int ldb,         \
        rocblas_stride b_step, const Declared* beta, Declared* c, int ldc, rocblas_stride c_step, int batches) {      \
        NOTE_CALL;                                                                                                    \
        return gemm<T>(handle, on_a, on_b, m, n, k, alpha, a, lda, a_step, b, ldb, b_step, beta, c, ldc, c_step,      \
                       batches);                                                                                      \
    }                                                                                                                 \
    rocblas_status rocblas_##letter##gemv(rocblas_handle handle, rocblas_operation on_a, int m, int n,                \
                                          const Declared* alpha, const Declared* a, int lda, const Declared* x,       \
                                          int incx, const Declared* beta, Declared* y, int incy) {                    \
        NOTE_CALL;                                                                                                    \
        return gemv<T>(handle, on_a, m, n, alpha, a, lda, 0, x, incx, 0, beta, y, incy, 0, 1);                        \
    }                                                                                                                 \
    rocblas_status rocblas_##letter##gemv_strided_batched(                                                            \
        rocblas_handle handle, rocblas_operation on_a, int m, int n, const Declared* alpha, const Declared* a,        \
        int lda, rocblas_stride a_step, const Declared* x, int incx, rocblas_stride x_step, const Declared* beta,     \
        Declared* y, int incy, rocblas_stride y_step, int batches) {                                                  \
        NOTE_CALL;                                                                                                    \
        return gemv<T>(handle, on_a, m, n, alpha, a, lda, a_step, x, incx, x_step, beta, y, incy, y_step, batches);   \
    }

PRODUCTS(s, float, float)
PRODUCTS(d, double, double)
PRODUCTS(c, rocblas_float_complex, std::complex<float>)
PRODUCTS(z, rocblas_double_complex, std::complex<double>)

rocblas_status rocblas_gemm_strided_batched_ex(
    rocblas_handle handle, rocblas_operation on_a, rocblas_operation on_b, int m, int n, int k, const void* alpha,
    const void* a, rocblas_datatype a_type, int lda, rocblas_stride a_step, const void* b, rocblas_datatype b_type,
    int ldb, rocblas_stride b_step, const void* beta, const void* c, rocblas_datatype c_type, int ldc,
    rocblas_stride c_step, void* d, rocblas_datatype d_type, int ldd, rocblas_stride d_step, int batches,
    rocblas_datatype compute_type, rocblas_gemm_algo algorithm, int32_t solution, uint32_t flags) {
    NOTE_CALL;
    for (rocblas_datatype type : {a_type, b_type, c_type, d_type})
        if (type != rocblas_datatype_f16_r) return rocblas_status_not_implemented;
    if (compute_type != rocblas_datatype_f32_r || c != d) return rocblas_status_not_implemented;
    if (algorithm != rocblas_gemm_algo_standard || solution || flags) return rocblas_status_not_implemented;
    if (ldc != ldd || c_step != d_step) return rocblas_status_invalid_size;
    return gemm<float, _Float16>(handle, on_a, on_b, m, n, k, alpha, a, lda, a_step, b, ldb, b_step, beta, d, ldd,
                                 d_step, batches);
}

rocblas_status rocblas_create_handle(rocblas_handle* handle) {
    NOTE_CALL;
    hipError_t status = api([&] {
        forbid_unless_relaxed("rocBLAS allocates memory for a new handle");
        *handle = new _rocblas_handle{&current_device()};
    });
    return status == hipSuccess ? rocblas_status_success : rocblas_status_internal_error;
}

rocblas_status rocblas_destroy_handle(rocblas_handle handle) {
    NOTE_CALL;
    if (!handle) return rocblas_status_invalid_handle;
    delete handle;
    return rocblas_status_success;
}

rocblas_status rocblas_set_stream(rocblas_handle handle, hipStream_t stream) {
    NOTE_CALL;
    return blas(handle, [&] {
        local_stream(stream);
        handle->stream = stream;
    });
}

rocblas_status rocblas_set_atomics_mode(rocblas_handle handle, rocblas_atomics_mode mode) {
    NOTE_CALL;
    return blas(handle, [&] { require(unsigned(mode) <= rocblas_atomics_allowed, rocblas_status_invalid_value); });
}

const char* rocblas_status_to_string(rocblas_status status) {
    NOTE_CALL;
    switch (status) {
        case rocblas_status_success: return "rocblas_status_success";
        case rocblas_status_invalid_handle: return "rocblas_status_invalid_handle";
        case rocblas_status_not_implemented: return "rocblas_status_not_implemented";
        case rocblas_status_invalid_pointer: return "rocblas_status_invalid_pointer";
        case rocblas_status_invalid_size: return "rocblas_status_invalid_size";
        case rocblas_status_invalid_value: return "rocblas_status_invalid_value";
        case rocblas_status_internal_error: return "rocblas_status_internal_error";
        default: return "<undefined rocblas_status value>";
    }
}
