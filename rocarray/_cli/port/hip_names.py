"""HIP's names for CUDA's runtime API, types, constants and headers. Only those that mean the same are here."""


def _prefixed(cuda: str, hip: str, stems: str) -> dict[str, str]:
    return {cuda + stem: hip + stem for stem in stems.split()}


_CALLS = """
    GetLastError PeekAtLastError GetErrorName GetErrorString DriverGetVersion RuntimeGetVersion
    GetDevice SetDevice GetDeviceCount GetDeviceProperties GetDeviceFlags SetDeviceFlags ChooseDevice DeviceReset
    DeviceSynchronize DeviceGetAttribute DeviceGetLimit DeviceSetLimit DeviceGetPCIBusId DeviceGetByPCIBusId
    DeviceGetCacheConfig DeviceSetCacheConfig DeviceGetStreamPriorityRange DeviceGetDefaultMemPool
    DeviceCanAccessPeer DeviceEnablePeerAccess DeviceDisablePeerAccess
    Malloc MallocAsync MallocManaged MallocPitch Malloc3D MallocFromPoolAsync Free FreeAsync MemGetInfo MemAdvise
    MemPrefetchAsync HostRegister HostUnregister HostGetDevicePointer HostGetFlags PointerGetAttributes
    MemPoolCreate MemPoolDestroy MemPoolTrimTo MemPoolGetAttribute MemPoolSetAttribute
    Memcpy MemcpyAsync Memcpy2D Memcpy2DAsync Memcpy3D Memcpy3DAsync MemcpyPeer MemcpyPeerAsync
    MemcpyToSymbol MemcpyToSymbolAsync MemcpyFromSymbol MemcpyFromSymbolAsync GetSymbolAddress GetSymbolSize
    Memset MemsetAsync Memset2D Memset2DAsync Memset3D Memset3DAsync
    StreamCreate StreamCreateWithFlags StreamCreateWithPriority StreamDestroy StreamSynchronize StreamQuery
    StreamWaitEvent StreamAddCallback StreamGetFlags StreamGetPriority StreamBeginCapture StreamEndCapture
    StreamIsCapturing EventCreate EventCreateWithFlags EventDestroy EventRecord EventSynchronize EventQuery
    EventElapsedTime GraphCreate GraphDestroy GraphInstantiate GraphInstantiateWithFlags GraphLaunch GraphExecDestroy
    LaunchKernel LaunchCooperativeKernel LaunchHostFunc FuncGetAttributes FuncSetAttribute FuncSetCacheConfig
    OccupancyMaxActiveBlocksPerMultiprocessor OccupancyMaxPotentialBlockSize ProfilerStart ProfilerStop
    IpcGetMemHandle IpcOpenMemHandle IpcCloseMemHandle IpcGetEventHandle IpcOpenEventHandle
"""
_TYPES = """
    Error_t Stream_t Event_t Graph_t GraphExec_t GraphNode_t MemPool_t IpcMemHandle_t IpcEventHandle_t HostFn_t
    StreamCallback_t MemcpyKind Memcpy3DParms FuncAttributes FuncAttribute PitchedPtr Extent Pos MemoryType
    StreamCaptureMode StreamCaptureStatus
"""
_CONSTANTS = """
    Success ErrorInvalidValue ErrorMemoryAllocation ErrorInitializationError ErrorInvalidConfiguration ErrorNotReady
    ErrorInvalidDevice ErrorInvalidDevicePointer ErrorInvalidDeviceFunction ErrorInvalidMemcpyDirection ErrorNoDevice
    ErrorInvalidSymbol ErrorInvalidResourceHandle ErrorIllegalAddress ErrorInsufficientDriver ErrorLaunchFailure
    ErrorLaunchOutOfResources ErrorNotSupported ErrorPeerAccessAlreadyEnabled ErrorPeerAccessNotEnabled ErrorUnknown
    ErrorAssert MemcpyHostToHost MemcpyHostToDevice MemcpyDeviceToHost MemcpyDeviceToDevice MemcpyDefault
    StreamDefault StreamNonBlocking StreamPerThread StreamCaptureModeGlobal StreamCaptureModeThreadLocal
    StreamCaptureModeRelaxed StreamCaptureStatusNone StreamCaptureStatusActive
    EventDefault EventBlockingSync EventDisableTiming EventInterprocess
    HostRegisterDefault HostRegisterPortable HostRegisterMapped MemAttachGlobal MemAttachHost CpuDeviceId
    MemoryTypeHost MemoryTypeDevice MemoryTypeManaged MemAdviseSetReadMostly MemAdviseSetPreferredLocation
    MemAdviseSetAccessedBy MemPoolAttrReleaseThreshold IpcMemLazyEnablePeerAccess
    DeviceMapHost DeviceScheduleAuto DeviceScheduleSpin DeviceScheduleYield DeviceScheduleBlockingSync
    FuncCachePreferNone FuncCachePreferShared FuncCachePreferL1 FuncCachePreferEqual
    FuncAttributeMaxDynamicSharedMemorySize FuncAttributePreferredSharedMemoryCarveout
    LimitStackSize LimitPrintfFifoSize LimitMallocHeapSize
"""
_ATTRIBUTES = """
    MaxThreadsPerBlock MaxBlockDimX MaxBlockDimY MaxBlockDimZ MaxGridDimX MaxGridDimY MaxGridDimZ WarpSize ClockRate
    MaxSharedMemoryPerBlock MaxSharedMemoryPerMultiprocessor MaxRegistersPerBlock MaxThreadsPerMultiProcessor
    TotalConstantMemory L2CacheSize MemoryClockRate ComputeCapabilityMajor ComputeCapabilityMinor ManagedMemory
    ConcurrentKernels CooperativeLaunch Integrated PciBusId PciDeviceId
"""
_COMPLEX = """
    Complex FloatComplex DoubleComplex ComplexFloatToDouble ComplexDoubleToFloat Creal Crealf Cimag Cimagf Cabs Cabsf
    Conj Conjf Cadd Caddf Csub Csubf Cmul Cmulf Cdiv Cdivf Cfma Cfmaf
"""
_MATH = """
    INF NAN ZERO NEG_ZERO ONE THIRD MIN_DENORM SQRT_TWO SQRT_HALF PI PIO2 PIO4 3PIO4 2_OVER_PI L2E L2T LG2 LGE LN2 LNT
    LNPI
"""
_FUNCTIONS = {
    **_prefixed("cuda", "hip", _CALLS),
    "cudaMallocHost": "hipHostMalloc",
    "cudaHostAlloc": "hipHostMalloc",
    "cudaFreeHost": "hipHostFree",
    "cudaThreadSynchronize": "hipDeviceSynchronize",
    "cudaThreadExit": "hipDeviceReset",
}

HOST_CALLS = frozenset((*_FUNCTIONS, *_FUNCTIONS.values()))
RUNTIME = {
    **_FUNCTIONS,
    **_prefixed("cuda", "hip", _TYPES + _CONSTANTS),
    **_prefixed("make_cuda", "make_hip", "Extent Pos PitchedPtr"),
    **_prefixed("cudaDevAttr", "hipDeviceAttribute", _ATTRIBUTES),
    **_prefixed("cudaHostAlloc", "hipHostMalloc", "Default Portable Mapped WriteCombined"),
    "cudaDevAttrMultiProcessorCount": "hipDeviceAttributeMultiprocessorCount",
    "cudaDevAttrMaxSharedMemoryPerBlockOptin": "hipDeviceAttributeSharedMemPerBlockOptin",
    "cudaDeviceAttr": "hipDeviceAttribute_t",
    "cudaDeviceProp": "hipDeviceProp_t",
    "cudaError": "hipError_t",
    "cudaFuncCache": "hipFuncCache_t",
    "cudaLimit": "hipLimit_t",
    "cudaPointerAttributes": "hipPointerAttribute_t",
}
DEVICE = {
    **_prefixed("cu", "hip", _COMPLEX),
    **_prefixed("make_cu", "make_hip", "Complex FloatComplex DoubleComplex"),
    **_prefixed("__nv_", "__hip_", "bfloat16 bfloat162"),
    **_prefixed("nv_", "__hip_", "bfloat16 bfloat162"),
    **_prefixed("CUDART_", "HIP_", _MATH + " ".join(f"{name}_F" for name in _MATH.split())),
    **_prefixed("CUDART_", "HIP_", "MAX_NORMAL_F NORM_HUGE_F SQRT_2_OVER_PI_F TWOTHIRD SQRT_2PI SQRT_PIO2 SQRT_2OPI"),
}
NAMES = RUNTIME | DEVICE

HEADERS = {
    **dict.fromkeys(("cuda.h", "cuda_runtime.h", "device_launch_parameters.h"), "hip/hip_runtime.h"),
    **dict.fromkeys(("cuda_runtime_api.h", "cuda_profiler_api.h", "driver_types.h"), "hip/hip_runtime_api.h"),
    **dict.fromkeys(("vector_types.h", "vector_functions.h"), "hip/hip_vector_types.h"),
    "device_functions.h": "hip/device_functions.h",
    "math_functions.h": "hip/math_functions.h",
    "math_constants.h": "hip/hip_math_constants.h",
    "cuda_fp16.h": "hip/hip_fp16.h",
    "cuda_bf16.h": "hip/hip_bf16.h",
    "cuComplex.h": "hip/hip_complex.h",
    "cooperative_groups.h": "hip/hip_cooperative_groups.h",
}
