// What the stand-in rocBLAS and rocSOLVER share: the handle, and the way that a call on it is checked.
#pragma once

#include <dlfcn.h>
#include <link.h>
#include <rocblas/rocblas.h>

#include <cstdio>
#include <cstring>
#include <filesystem>
#include <optional>

#include "runtime.h"

struct _rocblas_handle {
    standin::Device* device;
    hipStream_t stream = nullptr;
    char* workspace = nullptr;  // the user's
    size_t workspace_size = 0;
    bool scalars_on_device = false;
    std::optional<size_t> query = {};  // during a query, the largest size asked for
};

namespace {

using namespace standin;

inline void require(bool condition, rocblas_status status) {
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

// From ROCm 6.3 on, a syrk of these sizes is a gemm on CDNA GPUs, with the other triangle saved meanwhile.
inline size_t syrk_workspace(size_t n, size_t k, size_t item_size) {
    return k >= 500 && n < 4000 ? n * (n - 1) / 2 * item_size : 0;
}

// The real library takes the last loaded file of such a name for itself, and ends the process in the same way.
inline void abort_without_kernels(const Device& device) {
    static const std::filesystem::path self = [] {
        const char* found = "";
        dl_iterate_phdr([](dl_phdr_info* loaded, size_t, void* result) {
            if (strstr(loaded->dlpi_name, "rocblas.")) *static_cast<const char**>(result) = loaded->dlpi_name;
            return 0;
        }, &found);
        return found;
    }();
    std::string name = device.architecture;
    std::string file = "rocblas/library/TensileLibrary_lazy_" + name.substr(0, name.find(':')) + ".dat";
    if (std::filesystem::exists(self.parent_path() / file)) return;
    fprintf(stderr, "rocBLAS error: Cannot read %s\n", file.c_str());
    abort();
}

}  // namespace
