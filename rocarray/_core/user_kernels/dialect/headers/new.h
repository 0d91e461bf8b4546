// The operators behind `new` and `delete`.

#pragma clang force_cuda_host_device end  // Clang has declared the host's already

__device__ inline void* operator new(__ra::Size nbytes) { return (void*)__ra::heap_allocate(nbytes); }
__device__ inline void* operator new[](__ra::Size nbytes) { return operator new(nbytes); }
__device__ inline void operator delete(void* memory) noexcept { __ra::heap_free(__ra::u64(memory)); }
__device__ inline void operator delete[](void* memory) noexcept { operator delete(memory); }
__device__ inline void operator delete(void* memory, __ra::Size) noexcept { operator delete(memory); }
__device__ inline void operator delete[](void* memory, __ra::Size) noexcept { operator delete(memory); }
__device__ inline void* operator new(__ra::Size, void* place) noexcept { return place; }
__device__ inline void* operator new[](__ra::Size, void* place) noexcept { return place; }

#pragma clang force_cuda_host_device begin
