"""rocarray's interface for Cython extensions. rocarray.h, in `rocarray.get_include()`, describes each function."""

from libc.stdint cimport int64_t


cdef extern from "rocarray.h":
    enum:
        ROCARRAY_API_VERSION
        ROCARRAY_KIND_CPU, ROCARRAY_KIND_ROCM, ROCARRAY_KIND_CUDA
        ROCARRAY_READ, ROCARRAY_READ_WRITE
        ROCARRAY_HOST_TO_DEVICE, ROCARRAY_DEVICE_TO_HOST, ROCARRAY_DEVICE_TO_DEVICE
        ROCARRAY_BOOL, ROCARRAY_INT8, ROCARRAY_UINT8, ROCARRAY_INT16, ROCARRAY_UINT16
        ROCARRAY_INT32, ROCARRAY_UINT32, ROCARRAY_INT64, ROCARRAY_UINT64
        ROCARRAY_FLOAT16, ROCARRAY_BFLOAT16, ROCARRAY_FLOAT32, ROCARRAY_FLOAT64
        ROCARRAY_COMPLEX64, ROCARRAY_COMPLEX128

    ctypedef struct RocarrayDevice
    ctypedef struct RocarrayScope

    ctypedef struct RocarrayAPI:
        int version

        RocarrayDevice* (*find_device)(const char* name) except NULL
        int (*device_kind)(RocarrayDevice* device) except -1
        int (*device_index)(RocarrayDevice* device) except -1

        int (*is_array)(object value) noexcept
        object (*empty)(int ndim, const int64_t* shape, int dtype, RocarrayDevice* device)
        object (*as_contiguous)(object value, int dtype)
        RocarrayDevice* (*array_device)(object array) except NULL
        int (*array_dtype)(object array) except -1
        int64_t (*array_size)(object array) except -1
        int (*array_layout)(object array, int capacity, int64_t* shape, int64_t* strides) except -1

        RocarrayScope* (*begin)(RocarrayDevice* device) except NULL
        int (*borrow)(RocarrayScope* scope, object array, int access, void** data) except -1
        int (*scratch)(RocarrayScope* scope, size_t nbytes, void** data) except -1
        int (*stream)(RocarrayScope* scope, void** handle) except -1
        int (*copy)(RocarrayScope* scope, void* to, const void* source, size_t nbytes, int direction) except -1
        int (*wait)(RocarrayScope* scope) except -1
        void (*end)(RocarrayScope* scope) noexcept

    const RocarrayAPI* rocarray_import() except NULL
