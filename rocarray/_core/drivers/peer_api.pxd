"""The calls for copies between two GPUs. HIP names a device by its index, and CUDA by its handle or its context."""

cdef enum:
    PEER_ALREADY_ENABLED = 704
    CUDA_TOO_MANY_PEERS = 711

cdef struct HipPeerApi:
    int (*can_reach)(int* answer, int device, int peer) noexcept nogil
    int (*enable)(int peer, unsigned int flags) noexcept nogil
    int (*copy)(void* to, int to_device, const void* source, int device, size_t nbytes, void* stream) noexcept nogil

cdef struct CudaPeerApi:
    int (*can_reach)(int* answer, int handle, int peer) noexcept nogil
    int (*enable)(void* peer, unsigned int flags) noexcept nogil
    int (*copy)(void* to, void* to_context, void* source, void* context, size_t nbytes, void* stream) noexcept nogil
