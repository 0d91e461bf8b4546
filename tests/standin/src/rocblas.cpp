// The stand-in rocBLAS: the system's column-major BLAS, put on the handle's stream.
// Arguments are checked as the header documents, and every matrix must lie in memory of the handle's device.
#include <algorithm>
#include <complex>
#include <cstring>

#include "rocblas_handle.h"

#if defined(__aarch64__) && __GNUC__ < 13
#define _Float16 __fp16
#endif

using namespace standin;

// Fortran takes each argument by its address, and then the length of each string.
using In = const void*;
using Gemm = void(In, In, In, In, In, In, In, In, In, In, In, void*, In, size_t, size_t);
using Gemv = void(In, In, In, In, In, In, In, In, In, void*, In, size_t);
using Syrk = void(In, In, In, In, In, In, In, In, void*, In, size_t, size_t);
using Axpy = void(In, In, In, In, void*, In);
extern "C" Axpy saxpy_, daxpy_, caxpy_, zaxpy_;
extern "C" Gemm sgemm_, dgemm_, cgemm_, zgemm_;
extern "C" Gemv sgemv_, dgemv_, cgemv_, zgemv_;
extern "C" Syrk ssyrk_, dsyrk_, csyrk_, zsyrk_;

namespace {

char letter_of(rocblas_operation operation) {
    require(operation >= rocblas_operation_none && operation <= rocblas_operation_conjugate_transpose,
            rocblas_status_invalid_value);
    return "NTC"[operation - rocblas_operation_none];
}

// A batch of matrices as they are stored. A vector is a matrix of one row, whose leading dimension is its increment.
struct Stored {
    char* first;
    int rows, columns, leading;
    long batch_step;
    size_t item_size;

    char* at(long batch, long row = 0, long column = 0) const {
        return first + (batch * batch_step + row + column * leading) * long(item_size);
    }

    void require_on(const Device& device, long batches) const {
        if (rows == 0 || columns == 0) return;
        require(first && uintptr_t(first) % item_size == 0, rocblas_status_invalid_pointer);
        char* lowest = at(batch_step < 0 ? batches - 1 : 0);
        require_on_device(device, lowest, at(batch_step < 0 ? 0 : batches - 1, rows, columns - 1) - lowest);
    }
};

// `rows` and `columns` are those after the operation.
template <class T>
Stored matrices(const void* first, char operation, int rows, int columns, int leading, long batch_step) {
    if (operation != 'N') std::swap(rows, columns);
    require(rows >= 0 && columns >= 0 && leading >= std::max(1, rows), rocblas_status_invalid_size);
    return {static_cast<char*>(const_cast<void*>(first)), rows, columns, leading, batch_step, sizeof(T)};
}

template <class T>
Stored vectors(const void* first, int length, int step, long batch_step) {
    require(step != 0, rocblas_status_invalid_size);
    require(step > 0, rocblas_status_not_implemented);
    return matrices<T>(first, 'N', 1, length, step, batch_step);
}

// Puts `compute(alpha, beta, batch)` on the stream for each batch. The scalars are on the host, and are read now.
template <class Scalar, class Compute>
void submit(rocblas_handle handle, const void* alpha, const void* beta, Stored a, Stored b, Stored c, int batches,
            Compute compute, bool result_on_device = false) {
    require(!handle->query, rocblas_status_size_query_mismatch);  // the real library would compute nothing
    require(batches >= 0, rocblas_status_invalid_size);
    if (c.rows == 0 || c.columns == 0 || batches == 0) return;
    require(alpha && beta, rocblas_status_invalid_pointer);
    require(handle->scalars_on_device == result_on_device, rocblas_status_invalid_pointer);
    require(batches == 1 || c.batch_step != 0, rocblas_status_invalid_size);
    const _rocblas_handle state = *handle;
    auto check_memory = [=] {
        for (const Stored& stored : {a, b, c}) stored.require_on(*state.device, batches);
        if (state.workspace) require_on_device(*state.device, state.workspace, state.workspace_size);
    };
    check_memory();
    abort_without_kernels(*state.device);
    const Scalar alpha_value = *static_cast<const Scalar*>(alpha), beta_value = *static_cast<const Scalar*>(beta);
    enqueue(local_stream(state.stream), [=] {
        check_memory();  // it may have been freed meanwhile
        isolate(*state.device);
        if (state.workspace) memset(state.workspace, 0xff, std::min<size_t>(state.workspace_size, 4096));
        for (int batch = 0; batch < batches; batch++) compute(&alpha_value, &beta_value, batch);
    });
}

struct Brain {
    uint16_t bits;

    explicit Brain(float value) {
        uint32_t word;
        memcpy(&word, &value, sizeof word);
        bits = value != value ? 0x7fc0 : (word + 0x7fff + (word >> 16 & 1)) >> 16;
    }

    operator float() const {
        const uint32_t word = uint32_t(bits) << 16;
        float value;
        memcpy(&value, &word, sizeof value);
        return value;
    }
};

template <class Half>
std::vector<float> widened(const Stored& stored, int batch) {
    std::vector<float> values;
    for (int column = 0; column < stored.columns; column++)
        for (int row = 0; row < stored.rows; row++) values.push_back(*(const Half*)stored.at(batch, row, column));
    return values;
}

// 16-bit elements are multiplied as packed copies in float.
template <class Sum, class T = Sum>
rocblas_status gemm(Gemm* routine, rocblas_handle handle, rocblas_operation on_a, rocblas_operation on_b, int m, int n,
                    int k, const void* alpha, const void* a_first, int lda, long a_step, const void* b_first, int ldb,
                    long b_step, const void* beta, void* c_first, int ldc, long c_step, int batches) {
    return blas(handle, [&] {
        const char op_a = letter_of(on_a), op_b = letter_of(on_b);
        const Stored a = matrices<T>(a_first, op_a, m, k, lda, a_step);
        const Stored b = matrices<T>(b_first, op_b, k, n, ldb, b_step);
        const Stored c = matrices<T>(c_first, 'N', m, n, ldc, c_step);
        submit<Sum>(handle, alpha, beta, a, b, c, batches, [=](In alpha, In beta, int i) {
            if constexpr (std::is_same_v<Sum, T>) {
                routine(&op_a, &op_b, &m, &n, &k, alpha, a.at(i), &lda, b.at(i), &ldb, beta, c.at(i), &ldc, 1, 1);
            } else {
                auto left = widened<T>(a, i), right = widened<T>(b, i), sums = widened<T>(c, i);
                const int left_rows = std::max(a.rows, 1), right_rows = std::max(b.rows, 1);
                routine(&op_a, &op_b, &m, &n, &k, alpha, left.data(), &left_rows, right.data(), &right_rows, beta,
                        sums.data(), &m, 1, 1);
                for (size_t place = 0; place < sums.size(); place++)
                    *(T*)c.at(i, place % m, place / m) = T(sums[place]);
            }
        });
    });
}

template <class T>
rocblas_status gemv(Gemv* routine, rocblas_handle handle, rocblas_operation on_a, int m, int n, const void* alpha,
                    const void* a_first, int lda, long a_step, const void* x_first, int incx, long x_step,
                    const void* beta, void* y_first, int incy, long y_step, int batches) {
    return blas(handle, [&] {
        const char op = letter_of(on_a);
        const Stored a = matrices<T>(a_first, 'N', m, n, lda, a_step);
        const Stored x = vectors<T>(x_first, op == 'N' ? n : m, incx, x_step);
        const Stored y = vectors<T>(y_first, op == 'N' ? m : n, incy, y_step);
        submit<T>(handle, alpha, beta, a, x, y, batches, [=](In alpha, In beta, int i) {
            routine(&op, &m, &n, alpha, a.at(i), &lda, x.at(i), &incx, beta, y.at(i), &incy, 1);
        });
    });
}

template <class T>
rocblas_status syrk(Syrk* routine, rocblas_handle handle, rocblas_fill fill, rocblas_operation on_a, int n, int k,
                    const void* alpha, const void* a_first, int lda, const void* beta, void* c_first, int ldc) {
    return blas(handle, [&] {
        const char op = letter_of(on_a), triangle = fill == rocblas_fill_lower ? 'L' : 'U';
        require(fill == rocblas_fill_lower || fill == rocblas_fill_upper, rocblas_status_invalid_value);
        require(op != 'C' || std::is_floating_point_v<T>, rocblas_status_invalid_value);
        const Stored a = matrices<T>(a_first, op, n, k, lda, 0), c = matrices<T>(c_first, 'N', n, n, ldc, 0);
        require(syrk_workspace(n, k, sizeof(T)) <= handle->workspace_size, rocblas_status_memory_error);
        submit<T>(handle, alpha, beta, a, a, c, 1, [=](In alpha, In beta, int) {
            routine(&triangle, &op, &n, &k, alpha, a.first, &lda, beta, c.first, &ldc, 1, 1);
        });
    });
}

template <class T>
rocblas_status axpy(Axpy* routine, rocblas_handle handle, int n, const void* alpha, const void* x_first, int incx,
                    void* y_first, int incy) {
    return blas(handle, [&] {
        const Stored x = vectors<T>(x_first, n, incx, 0), y = vectors<T>(y_first, n, incy, 0);
        submit<T>(handle, alpha, alpha, x, x, y, 1,
                  [=](In alpha, In, int) { routine(&n, alpha, x.first, &incx, y.first, &incy); });
    });
}

// As a product of a row and a column: Fortran compilers differ in how a function returns a complex number.
template <class T>
rocblas_status dot(Gemm* routine, char on_x, rocblas_handle handle, int n, const void* x_first, int incx,
                   const void* y_first, int incy, void* result) {
    return blas(handle, [&] {
        const Stored x = vectors<T>(x_first, n, incx, 0), y = vectors<T>(y_first, n, incy, 0);
        require((n / 512 + 2) * sizeof(T) <= handle->workspace_size, rocblas_status_memory_error);
        const T one = 1, zero = 0;
        auto compute = [=, unit = 1](In one, In zero, int) {
            routine("N", &on_x, &unit, &unit, &n, one, y.first, &incy, x.first, &incx, zero, result, &unit, 1, 1);
        };
        submit<T>(handle, &one, &zero, x, y, vectors<T>(result, 1, 1, 0), 1, compute, true);
    });
}

}  // namespace

#define PRODUCTS(letter, Declared, T)                                                                                 \
    rocblas_status rocblas_##letter##gemm(rocblas_handle handle, rocblas_operation on_a, rocblas_operation on_b,      \
                                          int m, int n, int k, const Declared* alpha, const Declared* a, int lda,     \
                                          const Declared* b, int ldb, const Declared* beta, Declared* c, int ldc) {   \
        NOTE_CALL;                                                                                                    \
        return gemm<T>(letter##gemm_, handle, on_a, on_b, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c, ldc, 0, 1);  \
    }                                                                                                                 \
    rocblas_status rocblas_##letter##gemm_strided_batched(                                                            \
        rocblas_handle handle, rocblas_operation on_a, rocblas_operation on_b, int m, int n, int k,                   \
        const Declared* alpha, const Declared* a, int lda, rocblas_stride a_step, const Declared* b, int ldb,         \
        rocblas_stride b_step, const Declared* beta, Declared* c, int ldc, rocblas_stride c_step, int batches) {      \
        NOTE_CALL;                                                                                                    \
        return gemm<T>(letter##gemm_, handle, on_a, on_b, m, n, k, alpha, a, lda, a_step, b, ldb, b_step, beta, c,    \
                       ldc, c_step, batches);                                                                         \
    }                                                                                                                 \
    rocblas_status rocblas_##letter##gemv(rocblas_handle handle, rocblas_operation on_a, int m, int n,                \
                                          const Declared* alpha, const Declared* a, int lda, const Declared* x,       \
                                          int incx, const Declared* beta, Declared* y, int incy) {                    \
        NOTE_CALL;                                                                                                    \
        return gemv<T>(letter##gemv_, handle, on_a, m, n, alpha, a, lda, 0, x, incx, 0, beta, y, incy, 0, 1);         \
    }                                                                                                                 \
    rocblas_status rocblas_##letter##gemv_strided_batched(                                                            \
        rocblas_handle handle, rocblas_operation on_a, int m, int n, const Declared* alpha, const Declared* a,        \
        int lda, rocblas_stride a_step, const Declared* x, int incx, rocblas_stride x_step, const Declared* beta,     \
        Declared* y, int incy, rocblas_stride y_step, int batches) {                                                  \
        NOTE_CALL;                                                                                                    \
        return gemv<T>(letter##gemv_, handle, on_a, m, n, alpha, a, lda, a_step, x, incx, x_step, beta, y, incy,      \
                       y_step, batches);                                                                              \
    }                                                                                                                 \
    rocblas_status rocblas_##letter##syrk(rocblas_handle handle, rocblas_fill fill, rocblas_operation on_a, int n,    \
                                          int k, const Declared* alpha, const Declared* a, int lda,                   \
                                          const Declared* beta, Declared* c, int ldc) {                               \
        NOTE_CALL;                                                                                                    \
        return syrk<T>(letter##syrk_, handle, fill, on_a, n, k, alpha, a, lda, beta, c, ldc);                         \
    }

#define AXPY(letter, Declared, T)                                                                                     \
    rocblas_status rocblas_##letter##axpy(rocblas_handle handle, int n, const Declared* alpha, const Declared* x,     \
                                          int incx, Declared* y, int incy) {                                          \
        NOTE_CALL;                                                                                                    \
        return axpy<T>(letter##axpy_, handle, n, alpha, x, incx, y, incy);                                            \
    }

#define DOT(letter, name, on_x, Declared, T)                                                                          \
    rocblas_status rocblas_##letter##name(rocblas_handle handle, int n, const Declared* x, int incx,                  \
                                          const Declared* y, int incy, Declared* result) {                            \
        NOTE_CALL;                                                                                                    \
        return dot<T>(letter##gemm_, on_x, handle, n, x, incx, y, incy, result);                                      \
    }

AXPY(s, float, float)
AXPY(d, double, double)
AXPY(c, rocblas_float_complex, std::complex<float>)
AXPY(z, rocblas_double_complex, std::complex<double>)
DOT(s, dot, 'T', float, float)
DOT(d, dot, 'T', double, double)
DOT(c, dotu, 'T', rocblas_float_complex, std::complex<float>)
DOT(c, dotc, 'C', rocblas_float_complex, std::complex<float>)
DOT(z, dotu, 'T', rocblas_double_complex, std::complex<double>)
DOT(z, dotc, 'C', rocblas_double_complex, std::complex<double>)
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
    if (a_type != rocblas_datatype_f16_r && a_type != rocblas_datatype_bf16_r) return rocblas_status_not_implemented;
    if (b_type != a_type || c_type != a_type || d_type != a_type) return rocblas_status_not_implemented;
    if (compute_type != rocblas_datatype_f32_r || c != d) return rocblas_status_not_implemented;
    if (algorithm != rocblas_gemm_algo_standard || solution || flags) return rocblas_status_not_implemented;
    if (ldc != ldd || c_step != d_step) return rocblas_status_invalid_size;
    const auto mixed = a_type == rocblas_datatype_f16_r ? gemm<float, _Float16> : gemm<float, Brain>;
    return mixed(sgemm_, handle, on_a, on_b, m, n, k, alpha, a, lda, a_step, b, ldb, b_step, beta, d, ldd, d_step,
                 batches);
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

rocblas_status rocblas_set_pointer_mode(rocblas_handle handle, rocblas_pointer_mode mode) {
    NOTE_CALL;
    return blas(handle, [&] {
        require(unsigned(mode) <= rocblas_pointer_mode_device, rocblas_status_invalid_value);
        handle->scalars_on_device = mode == rocblas_pointer_mode_device;
    });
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
