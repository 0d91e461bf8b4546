"""What users' kernels need of HIP, the CUDA driver, hipRTC and NVRTC beyond api.pxd, under the same rules."""

cdef enum:
    INVALID_VALUE = 1
    MAX_THREADS_PER_BLOCK = 0
    SHARED_SIZE_BYTES = 1
    CONST_SIZE_BYTES = 2
    LOCAL_SIZE_BYTES = 3
    NUM_REGS = 4
    PTX_VERSION = 5
    BINARY_VERSION = 6
    CACHE_MODE_CA = 7
    MAX_DYNAMIC_SHARED_SIZE_BYTES = 8
    PREFERRED_SHARED_MEMORY_CARVEOUT = 9
    CUDA_SHARED_MEMORY_OPT_IN = 97

cdef struct FunctionApi:
    int (*find_global)(void** pointer, size_t* nbytes, void* module, const char* name) noexcept nogil
    int (*attribute)(int* value, int attribute, void* function) noexcept nogil
    int (*launch_together)(
        void* function, unsigned int grid_x, unsigned int grid_y, unsigned int grid_z,
        unsigned int block_x, unsigned int block_y, unsigned int block_z,
        unsigned int shared_bytes, void* stream, void** parameters
    ) noexcept nogil

cdef struct CudaSettingsApi:
    int (*set_attribute)(void* function, int attribute, int value) noexcept nogil

cdef struct CudaParametersApi:
    int (*parameter)(void* function, size_t index, size_t* offset, size_t* nbytes) noexcept nogil

cdef struct NamesApi:
    int (*add)(void* program, const char* expression) noexcept nogil
    int (*lowered)(void* program, const char* expression, const char** name) noexcept nogil
