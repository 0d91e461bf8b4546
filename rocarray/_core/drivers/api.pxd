"""What is called in HIP, the CUDA driver, hipRTC and NVRTC. symbols.py gives the vendors' names for all of it.

Handles and device addresses are `void*`, and enumerations are `int`. Tests check each line against the real headers.
"""

cdef enum:
    SUCCESS = 0
    INVALID_VALUE = 1
    OUT_OF_MEMORY = 2
    DEINITIALIZED = 4
    NO_DEVICE = 100
    NOT_FOUND = 500
    NOT_READY = 600
    PINNED_PORTABLE = 1
    STREAM_NON_BLOCKING = 1
    EVENT_DISABLE_TIMING = 2
    CAPTURE_RELAXED = 2
    POINTER_DEVICE = 9
    LAUNCH_BUFFER_POINTER = 1
    LAUNCH_BUFFER_SIZE = 2
    HIP_LAUNCH_END = 3
    CUDA_LAUNCH_END = 0
    CUDA_MAX_THREADS_PER_BLOCK = 1
    CUDA_WARP_SIZE = 10
    CUDA_MULTIPROCESSOR_COUNT = 16
    CUDA_CAPABILITY_MAJOR = 75
    CUDA_CAPABILITY_MINOR = 76

cdef struct GpuApi:
    int (*initialize)(unsigned int flags) noexcept nogil
    int (*version)(int* version) noexcept nogil
    int (*device_count)(int* count) noexcept nogil
    int (*synchronize)() noexcept nogil
    int (*memory_info)(size_t* free, size_t* total) noexcept nogil
    int (*allocate)(void** pointer, size_t nbytes) noexcept nogil
    int (*free)(void* pointer) noexcept nogil
    int (*allocate_pinned)(void** pointer, size_t nbytes, unsigned int flags) noexcept nogil
    int (*free_pinned)(void* pointer) noexcept nogil
    int (*pointer_attribute)(void* value, int attribute, void* pointer) noexcept nogil
    int (*upload)(void* to, const void* source, size_t nbytes, void* stream) noexcept nogil
    int (*download)(void* to, const void* source, size_t nbytes, void* stream) noexcept nogil
    int (*copy)(void* to, const void* source, size_t nbytes, void* stream) noexcept nogil
    int (*create_stream)(void** stream, unsigned int flags) noexcept nogil
    int (*destroy_stream)(void* stream) noexcept nogil
    int (*synchronize_stream)(void* stream) noexcept nogil
    int (*query_stream)(void* stream) noexcept nogil
    int (*wait_event)(void* stream, void* event, unsigned int flags) noexcept nogil
    int (*create_event)(void** event, unsigned int flags) noexcept nogil
    int (*destroy_event)(void* event) noexcept nogil
    int (*record_event)(void* event, void* stream) noexcept nogil
    int (*synchronize_event)(void* event) noexcept nogil
    int (*query_event)(void* event) noexcept nogil
    int (*elapsed_time)(float* milliseconds, void* start, void* end) noexcept nogil
    int (*load_module)(void** module, const void* code) noexcept nogil
    int (*find_function)(void** function, void* module, const char* name) noexcept nogil
    int (*launch)(
        void* function, unsigned int grid_x, unsigned int grid_y, unsigned int grid_z,
        unsigned int block_x, unsigned int block_y, unsigned int block_z,
        unsigned int shared_bytes, void* stream, void** parameters, void** extra
    ) noexcept nogil
    int (*begin_capture)(void* stream, int mode) noexcept nogil
    int (*end_capture)(void* stream, void** graph) noexcept nogil
    int (*instantiate_graph)(void** executable, void* graph, unsigned long long flags) noexcept nogil
    int (*destroy_graph)(void* graph) noexcept nogil
    int (*launch_executable)(void* executable, void* stream) noexcept nogil
    int (*destroy_executable)(void* executable) noexcept nogil

cdef struct HipApi:
    int (*get_device)(int* device) noexcept nogil
    int (*set_device)(int device) noexcept nogil
    int (*take_last_error)() noexcept nogil
    const char* (*error_name)(int status) noexcept nogil
    const char* (*error_string)(int status) noexcept nogil

cdef struct HipPropertiesApi:
    int (*properties)(void* properties, int device) noexcept nogil

cdef struct CudaApi:
    int (*get_device)(int* handle, int device) noexcept nogil
    int (*device_name)(char* name, int capacity, int handle) noexcept nogil
    int (*total_memory)(size_t* nbytes, int handle) noexcept nogil
    int (*attribute)(int* value, int attribute, int handle) noexcept nogil
    int (*retain_primary_context)(void** context, int handle) noexcept nogil
    int (*get_context)(void** context) noexcept nogil
    int (*set_context)(void* context) noexcept nogil
    int (*error_name)(int status, const char** name) noexcept nogil
    int (*error_string)(int status, const char** text) noexcept nogil

cdef struct RtcApi:
    const char* (*error_string)(int status) noexcept nogil
    int (*create)(
        void** program, const char* source, const char* name, int count, const char** headers, const char** names
    ) noexcept nogil
    int (*destroy)(void** program) noexcept nogil
    int (*compile)(void* program, int count, const char** options) noexcept nogil
    int (*log_size)(void* program, size_t* nbytes) noexcept nogil
    int (*log)(void* program, char* log) noexcept nogil
    int (*code_size)(void* program, size_t* nbytes) noexcept nogil
    int (*code)(void* program, char* code) noexcept nogil

cdef struct NvrtcApi:
    int (*version)(int* major, int* minor) noexcept nogil
    int (*architecture_count)(int* count) noexcept nogil
    int (*architectures)(int* architectures) noexcept nogil
    int (*ptx_size)(void* program, size_t* nbytes) noexcept nogil
    int (*ptx)(void* program, char* code) noexcept nogil
