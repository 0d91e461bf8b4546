// The stand-in rocSPARSE: CSR products, put on the handle's stream. It follows the header and the library's source:
//
// - Indices must be in range, and ascend without repeats in each row. The real one does not check, and goes wrong.
// - With no entries, a product multiplies its result's memory by beta, which keeps a NaN.
// - With an analysis, a long row gets (beta - 1) times its result's memory added to that memory.
// - A product by a dense matrix pads each row that has entries with zeros in column 0.
// - An analysis belongs to one matrix, by its addresses, and to one stream at a time. Its indices must not change.
// - Making a handle, analysing, counting a product's entries and destroying an analysis wait, and so end a capture.
// - Entries of a product that cancel are stored.
#include <rocsparse/rocsparse.h>

#include <complex>
#include <cstdio>
#include <cstring>

#include "runtime.h"

using namespace standin;

namespace {

struct Library {
    Device* device;
    hipStream_t stream = nullptr;
};

struct Description {};

struct Pattern {
    int rows, columns, entries;
    const int *starts, *indices;

    bool operator==(const Pattern& other) const {
        return rows == other.rows && columns == other.columns && entries == other.entries && starts == other.starts &&
               indices == other.indices;
    }
};

struct Info {
    void* blocks = nullptr;  // device memory, once it holds an analysis
    Pattern analysed = {};
    std::vector<int> starts;
    hipStream_t stream = nullptr;
    size_t product_bytes = 0;  // once it is set up for a product
    int product_entries = -1;
};

auto& libraries() { return immortal<Handles<rocsparse_handle, Library>>(); }
auto& descriptions() { return immortal<Handles<rocsparse_mat_descr, Description>>(); }
auto& infos() { return immortal<Handles<rocsparse_mat_info, Info>>(); }

void require(bool condition, rocsparse_status status) {
    if (!condition) throw status;
}

void insist(bool condition, const char* why) { standin::require(condition, hipErrorInvalidValue, why); }

template <class Body>
rocsparse_status sparse(Body body) {
    std::lock_guard<std::recursive_mutex> held(lock());
    try {
        body();
        return rocsparse_status_success;
    } catch (rocsparse_status status) {
        return status;
    } catch (const Refusal& refusal) {
        fprintf(stderr, "stand-in rocSPARSE: %s\n", refusal.why.c_str());
        return rocsparse_status_internal_error;
    }
}

Library& local(rocsparse_handle handle) {
    Library& library = *libraries()[handle];
    insist(library.device == &current_device(), "the handle is another device's");
    return library;
}

void wait_for(const Library& library) {
    require(hipStreamSynchronize(library.stream) == hipSuccess, rocsparse_status_internal_error);
    isolate(*library.device);
}

template <class T>
void require_elements(const T* first, size_t count) {
    require(first || !count, rocsparse_status_invalid_pointer);
    insist(reinterpret_cast<uintptr_t>(first) % sizeof(T) == 0, "an array is not aligned to the size of its elements");
    if (count) require_on_device(current_device(), first, count * sizeof(T));
}

Pattern accept(rocsparse_operation op, rocsparse_mat_descr description, Pattern a) {
    descriptions()[description];
    require(op == rocsparse_operation_none, rocsparse_status_not_implemented);
    require(a.rows >= 0 && a.columns >= 0 && a.entries >= 0, rocsparse_status_invalid_size);
    require_elements(a.starts, a.rows + size_t(1));
    require_elements(a.indices, a.entries);
    return a;
}

// When the work runs.
void require_canonical(const Pattern& a) {
    insist(a.starts[0] == 0 && a.starts[a.rows] == a.entries, "rocSPARSE: the rows do not cover the entries");
    for (int row = 0; row < a.rows; ++row) {
        insist(a.starts[row] <= a.starts[row + 1] && a.starts[row + 1] <= a.entries, "rocSPARSE: a row is reversed");
        for (int k = a.starts[row]; k < a.starts[row + 1]; ++k) {
            insist(a.indices[k] >= 0 && a.indices[k] < a.columns, "rocSPARSE: an index is out of range");
            insist(k == a.starts[row] || a.indices[k - 1] < a.indices[k], "rocSPARSE: a row is unsorted, or repeats");
        }
    }
}

void analyse(rocsparse_handle handle, Pattern a, rocsparse_mat_info id) {
    Library& library = local(handle);
    Info& info = *infos()[id];
    wait_for(library);
    require_canonical(a);
    require(hipMalloc(&info.blocks, 256) == hipSuccess, rocsparse_status_memory_error);
    info.analysed = a, info.starts.assign(a.starts, a.starts + a.rows + 1), info.stream = library.stream;
}

constexpr int LONG_ROW = 1024;  // the real one shares a row among blocks from a few times this on

// y = alpha * a @ x + beta * y, where x is row-major and y is column-major.
template <class T>
void multiply(const Pattern& a, const T* values, T alpha, const T* x, int width, size_t x_pitch, T beta, T* y,
              size_t y_pitch, bool analysed = false) {
    require_canonical(a);
    for (int row = 0; row < a.rows; ++row) {
        for (int j = 0; j < width; ++j) {
            T sum = 0, &place = y[j * y_pitch + row];
            for (int k = a.starts[row + 1] - 1; k >= a.starts[row]; --k)
                sum += alpha * values[k] * x[a.indices[k] * x_pitch + j];
            const int length = a.starts[row + 1] - a.starts[row];
            if (width > 1 && length) sum += T(0) * x[j];
            if (analysed && length > LONG_ROW) place += (beta - T(1)) * place + sum;
            else place = beta == T(0) && a.entries ? sum : sum + beta * place;
        }
    }
}

template <class T>
void times_vector(rocsparse_handle handle, Pattern a, const T* values, T alpha, rocsparse_mat_info id, const T* x,
                  T beta, T* y) {
    Library& library = local(handle);
    require_elements(values, a.entries), require_elements(x, a.columns), require_elements(y, a.rows);
    std::shared_ptr<Info> info = id ? infos()[id] : nullptr;
    if (info && info->blocks) {
        require(info->analysed == a, rocsparse_status_invalid_pointer);
        insist(info->stream == library.stream, "blocks signal through an analysis, so streams cannot share one");
        insist(!local_stream(library.stream).capture, "a graph may outlive an analysis, or run beside its other uses");
    }
    enqueue(local_stream(library.stream), [=] {
        if (info && !info->starts.empty()) {
            insist(info->blocks, "rocSPARSE: an analysis was destroyed before its use");
            insist(std::equal(info->starts.begin(), info->starts.end(), a.starts), "rocSPARSE: an analysis is stale");
        }
        multiply(a, values, alpha, x, 1, 1, beta, y, 0, info && info->blocks);
    });
}

template <class T>
void times_dense(rocsparse_handle handle, Pattern a, const T* values, T alpha, rocsparse_operation x_op, const T* x,
                 int width, int x_pitch, T beta, T* y, int y_pitch) {
    Library& library = local(handle);
    require(x_op == rocsparse_operation_transpose, rocsparse_status_not_implemented);
    require(width > 0 && x_pitch >= width && y_pitch >= std::max(a.rows, 1), rocsparse_status_invalid_size);
    require_elements(values, a.entries);
    require_elements(x, size_t(a.columns - 1) * x_pitch + width);
    require_elements(y, size_t(width - 1) * y_pitch + a.rows);
    enqueue(local_stream(library.stream), [=] { multiply(a, values, alpha, x, width, x_pitch, beta, y, y_pitch); });
}

// Null values count as zeros.
template <class T>
std::map<int, T> product_row(const Pattern& a, const T* a_values, const Pattern& b, const T* b_values, int row) {
    std::map<int, T> sums;
    for (int i = a.starts[row]; i < a.starts[row + 1]; ++i)
        for (int j = b.starts[a.indices[i]]; j < b.starts[a.indices[i] + 1]; ++j)
            sums[b.indices[j]] += a_values ? a_values[i] * b_values[j] : T(0);
    return sums;
}

void size_product(rocsparse_handle handle, Pattern a, const void* alpha, const void* beta, rocsparse_mat_info id,
                  size_t* nbytes) {
    local(handle);
    require(alpha && !beta, rocsparse_status_not_implemented);
    *nbytes = infos()[id]->product_bytes = 1024 + 16 * size_t(a.rows);
}

Info& begin_product(const Library& library, rocsparse_mat_info id, void* workspace) {
    Info& info = *infos()[id];
    insist(info.product_bytes, "the size of a product's workspace must be asked for first");
    require_elements(static_cast<char*>(workspace), info.product_bytes);
    wait_for(library);
    memset(workspace, 0xFF, info.product_bytes);
    return info;
}

template <class T>
void times_sparse(rocsparse_handle handle, Pattern a, const T* a_values, Pattern b, const T* b_values, T alpha,
                  T* values, const int* starts, int* indices, rocsparse_mat_info id, void* workspace) {
    Library& library = local(handle);
    const int entries = begin_product(library, id, workspace).product_entries;
    insist(entries >= 0, "a product's entries must be counted first");
    require_elements(a_values, a.entries), require_elements(b_values, b.entries);
    require_elements(values, entries), require_elements(indices, entries);
    enqueue(local_stream(library.stream), [=] {
        for (int row = 0; row < a.rows; ++row) {
            int place = starts[row];
            for (auto [column, sum] : product_row(a, a_values, b, b_values, row))
                indices[place] = column, values[place++] = alpha * sum;
        }
    });
}

}  // namespace

rocsparse_status rocsparse_create_handle(rocsparse_handle* handle) {
    NOTE_CALL;
    return sparse([&] {
        forbid_unless_relaxed("rocsparse_create_handle allocates memory, and waits");
        *handle = libraries().add(std::make_shared<Library>(Library{&current_device()}));
    });
}

rocsparse_status rocsparse_set_stream(rocsparse_handle handle, hipStream_t stream) {
    NOTE_CALL;
    return sparse([&] { local(handle).stream = stream; });
}

rocsparse_status rocsparse_create_mat_descr(rocsparse_mat_descr* description) {
    NOTE_CALL;
    return sparse([&] { *description = descriptions().add(std::make_shared<Description>()); });
}

rocsparse_status rocsparse_create_mat_info(rocsparse_mat_info* info) {
    NOTE_CALL;
    return sparse([&] { *info = infos().add(std::make_shared<Info>()); });
}

rocsparse_status rocsparse_destroy_mat_info(rocsparse_mat_info id) {
    NOTE_CALL;
    return sparse([&] {
        void*& blocks = infos()[id]->blocks;
        require(!blocks || hipFree(blocks) == hipSuccess, rocsparse_status_internal_error);
        blocks = nullptr;
        infos().remove(id);
    });
}

rocsparse_status rocsparse_csrgemm_nnz(
    rocsparse_handle handle, rocsparse_operation a_op, rocsparse_operation b_op, int m, int n, int k,
    rocsparse_mat_descr a_kind, int a_entries, const int* a_starts, const int* a_indices, rocsparse_mat_descr b_kind,
    int b_entries, const int* b_starts, const int* b_indices, rocsparse_mat_descr, int, const int*, const int*,
    rocsparse_mat_descr c_kind, int* starts, int* entries, rocsparse_mat_info id, void* workspace) {
    NOTE_CALL;
    return sparse([&] {
        const Pattern a = accept(a_op, a_kind, {m, k, a_entries, a_starts, a_indices});
        const Pattern b = accept(b_op, b_kind, {k, n, b_entries, b_starts, b_indices});
        descriptions()[c_kind];
        require_elements(starts, m + size_t(1));
        Info& info = begin_product(local(handle), id, workspace);
        require_canonical(a), require_canonical(b);
        starts[0] = 0;
        for (int row = 0; row < m; ++row)
            starts[row + 1] = starts[row] + product_row<float>(a, nullptr, b, nullptr, row).size();
        *entries = info.product_entries = starts[m];
    });
}

// `Theirs` is the header's type, and T the standard one of the same layout.
#define ROUTINES(letter, Theirs, T)                                                                                    \
    rocsparse_status rocsparse_##letter##csrmv_analysis(                                                               \
        rocsparse_handle handle, rocsparse_operation op, int m, int n, int entries, rocsparse_mat_descr kind,          \
        const Theirs*, const int* starts, const int* indices, rocsparse_mat_info info) {                               \
        NOTE_CALL;                                                                                                     \
        return sparse([&] { analyse(handle, accept(op, kind, {m, n, entries, starts, indices}), info); });             \
    }                                                                                                                  \
    rocsparse_status rocsparse_##letter##csrmv(                                                                        \
        rocsparse_handle handle, rocsparse_operation op, int m, int n, int entries, const Theirs* alpha,               \
        rocsparse_mat_descr kind, const Theirs* values, const int* starts, const int* indices,                         \
        rocsparse_mat_info info, const Theirs* x, const Theirs* beta, Theirs* y) {                                     \
        NOTE_CALL;                                                                                                     \
        return sparse([&] {                                                                                            \
            times_vector(handle, accept(op, kind, {m, n, entries, starts, indices}), (const T*)values,                 \
                         *(const T*)alpha, info, (const T*)x, *(const T*)beta, (T*)y);                                 \
        });                                                                                                            \
    }                                                                                                                  \
    rocsparse_status rocsparse_##letter##csrmm(                                                                        \
        rocsparse_handle handle, rocsparse_operation op, rocsparse_operation x_op, int m, int n, int k, int entries,   \
        const Theirs* alpha, rocsparse_mat_descr kind, const Theirs* values, const int* starts, const int* indices,    \
        const Theirs* x, int x_pitch, const Theirs* beta, Theirs* y, int y_pitch) {                                    \
        NOTE_CALL;                                                                                                     \
        return sparse([&] {                                                                                            \
            times_dense(handle, accept(op, kind, {m, k, entries, starts, indices}), (const T*)values,                  \
                        *(const T*)alpha, x_op, (const T*)x, n, x_pitch, *(const T*)beta, (T*)y, y_pitch);             \
        });                                                                                                            \
    }                                                                                                                  \
    rocsparse_status rocsparse_##letter##csrgemm_buffer_size(                                                          \
        rocsparse_handle handle, rocsparse_operation a_op, rocsparse_operation b_op, int m, int n, int k,              \
        const Theirs* alpha, rocsparse_mat_descr a_kind, int a_entries, const int* a_starts, const int* a_indices,     \
        rocsparse_mat_descr b_kind, int b_entries, const int* b_starts, const int* b_indices, const Theirs* beta,      \
        rocsparse_mat_descr, int, const int*, const int*, rocsparse_mat_info info, size_t* nbytes) {                   \
        NOTE_CALL;                                                                                                     \
        return sparse([&] {                                                                                            \
            accept(b_op, b_kind, {k, n, b_entries, b_starts, b_indices});                                              \
            size_product(handle, accept(a_op, a_kind, {m, k, a_entries, a_starts, a_indices}), alpha, beta, info,      \
                         nbytes);                                                                                      \
        });                                                                                                            \
    }                                                                                                                  \
    rocsparse_status rocsparse_##letter##csrgemm(                                                                      \
        rocsparse_handle handle, rocsparse_operation a_op, rocsparse_operation b_op, int m, int n, int k,              \
        const Theirs* alpha, rocsparse_mat_descr a_kind, int a_entries, const Theirs* a_values, const int* a_starts,   \
        const int* a_indices, rocsparse_mat_descr b_kind, int b_entries, const Theirs* b_values, const int* b_starts,  \
        const int* b_indices, const Theirs* beta, rocsparse_mat_descr, int, const Theirs*, const int*, const int*,     \
        rocsparse_mat_descr c_kind, Theirs* values, const int* starts, int* indices, rocsparse_mat_info info,          \
        void* workspace) {                                                                                             \
        NOTE_CALL;                                                                                                     \
        return sparse([&] {                                                                                            \
            descriptions()[c_kind];                                                                                    \
            require(alpha && !beta, rocsparse_status_not_implemented);                                                 \
            times_sparse(handle, accept(a_op, a_kind, {m, k, a_entries, a_starts, a_indices}), (const T*)a_values,     \
                         accept(b_op, b_kind, {k, n, b_entries, b_starts, b_indices}), (const T*)b_values,             \
                         *(const T*)alpha, (T*)values, starts, indices, info, workspace);                              \
        });                                                                                                            \
    }

ROUTINES(s, float, float)
ROUTINES(d, double, double)
ROUTINES(c, rocsparse_float_complex, std::complex<float>)
ROUTINES(z, rocsparse_double_complex, std::complex<double>)
