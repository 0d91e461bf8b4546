// The stand-in rocBLAS's queries for the size of a workspace, and the workspace that a user gives to a handle.
#include "rocblas_handle.h"

rocblas_status rocblas_start_device_memory_size_query(rocblas_handle handle) {
    NOTE_CALL;
    return blas(handle, [&] {
        require(!handle->query, rocblas_status_size_query_mismatch);
        handle->query = 0;
    });
}

rocblas_status rocblas_stop_device_memory_size_query(rocblas_handle handle, size_t* size) {
    NOTE_CALL;
    return blas(handle, [&] {
        require(handle->query.has_value(), rocblas_status_size_query_mismatch);
        require(size, rocblas_status_invalid_pointer);
        *size = *handle->query;
        handle->query.reset();
    });
}

rocblas_status rocblas_set_workspace(rocblas_handle handle, void* address, size_t size) {
    NOTE_CALL;
    return blas(handle, [&] {
        if (address && size) require_on_device(*handle->device, address, size);
        handle->workspace = static_cast<char*>(address);
        handle->workspace_size = address ? size : 0;
    });
}
