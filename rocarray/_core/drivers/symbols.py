"""The vendors' names for what the *api.pxd files declare. Each table lists one struct's members in order."""

from typing import NamedTuple

_GPU = {
    "initialize": ("hipInit", "cuInit"),
    "version": ("hipRuntimeGetVersion", "cuDriverGetVersion"),
    "device_count": ("hipGetDeviceCount", "cuDeviceGetCount"),
    "synchronize": ("hipDeviceSynchronize", "cuCtxSynchronize"),
    "memory_info": ("hipMemGetInfo", "cuMemGetInfo_v2"),
    "allocate": ("hipMalloc", "cuMemAlloc_v2"),
    "free": ("hipFree", "cuMemFree_v2"),
    "allocate_pinned": ("hipHostMalloc", "cuMemHostAlloc"),
    "free_pinned": ("hipHostFree", "cuMemFreeHost"),
    "pointer_attribute": ("hipPointerGetAttribute", "cuPointerGetAttribute"),
    "upload": ("hipMemcpyHtoDAsync", "cuMemcpyHtoDAsync_v2"),
    "download": ("hipMemcpyDtoHAsync", "cuMemcpyDtoHAsync_v2"),
    "copy": ("hipMemcpyDtoDAsync", "cuMemcpyDtoDAsync_v2"),
    "create_stream": ("hipStreamCreateWithFlags", "cuStreamCreate"),
    "destroy_stream": ("hipStreamDestroy", "cuStreamDestroy_v2"),
    "synchronize_stream": ("hipStreamSynchronize", "cuStreamSynchronize"),
    "query_stream": ("hipStreamQuery", "cuStreamQuery"),
    "wait_event": ("hipStreamWaitEvent", "cuStreamWaitEvent"),
    "create_event": ("hipEventCreateWithFlags", "cuEventCreate"),
    "destroy_event": ("hipEventDestroy", "cuEventDestroy_v2"),
    "record_event": ("hipEventRecord", "cuEventRecord"),
    "synchronize_event": ("hipEventSynchronize", "cuEventSynchronize"),
    "query_event": ("hipEventQuery", "cuEventQuery"),
    "elapsed_time": ("hipEventElapsedTime", "cuEventElapsedTime"),
    "load_module": ("hipModuleLoadData", "cuModuleLoadData"),
    "find_function": ("hipModuleGetFunction", "cuModuleGetFunction"),
    "launch": ("hipModuleLaunchKernel", "cuLaunchKernel"),
    "begin_capture": ("hipStreamBeginCapture", "cuStreamBeginCapture_v2"),
    "end_capture": ("hipStreamEndCapture", "cuStreamEndCapture"),
    "instantiate_graph": ("hipGraphInstantiateWithFlags", "cuGraphInstantiateWithFlags"),
    "destroy_graph": ("hipGraphDestroy", "cuGraphDestroy"),
    "launch_executable": ("hipGraphLaunch", "cuGraphLaunch"),
    "destroy_executable": ("hipGraphExecDestroy", "cuGraphExecDestroy"),
}
_RTC = {
    "error_string": ("hiprtcGetErrorString", "nvrtcGetErrorString"),
    "create": ("hiprtcCreateProgram", "nvrtcCreateProgram"),
    "destroy": ("hiprtcDestroyProgram", "nvrtcDestroyProgram"),
    "compile": ("hiprtcCompileProgram", "nvrtcCompileProgram"),
    "log_size": ("hiprtcGetProgramLogSize", "nvrtcGetProgramLogSize"),
    "log": ("hiprtcGetProgramLog", "nvrtcGetProgramLog"),
    "code_size": ("hiprtcGetCodeSize", "nvrtcGetCUBINSize"),
    "code": ("hiprtcGetCode", "nvrtcGetCUBIN"),
}
_FUNCTIONS = {
    "find_global": ("hipModuleGetGlobal", "cuModuleGetGlobal_v2"),
    "attribute": ("hipFuncGetAttribute", "cuFuncGetAttribute"),
    "launch_together": ("hipModuleLaunchCooperativeKernel", "cuLaunchCooperativeKernel"),
}
_NAMES = {
    "add": ("hiprtcAddNameExpression", "nvrtcAddNameExpression"),
    "lowered": ("hiprtcGetLoweredName", "nvrtcGetLoweredName"),
}
_PEERS = {
    "can_reach": ("hipDeviceCanAccessPeer", "cuDeviceCanAccessPeer"),
    "enable": ("hipDeviceEnablePeerAccess", "cuCtxEnablePeerAccess"),
    "copy": ("hipMemcpyPeerAsync", "cuMemcpyPeerAsync"),
}


def by_vendor(table: dict[str, tuple[str, str]]) -> tuple[dict[str, str], dict[str, str]]:
    """Split a table into AMD's names and NVIDIA's."""
    return {member: amd for member, (amd, _) in table.items()}, {member: other for member, (_, other) in table.items()}


HIP_GPU, CUDA_GPU = by_vendor(_GPU)
HIP_RTC, CUDA_RTC = by_vendor(_RTC)
HIP_FUNCTIONS, CUDA_FUNCTIONS = by_vendor(_FUNCTIONS)
HIP_NAMES, CUDA_NAMES = by_vendor(_NAMES)
HIP_PEERS, CUDA_PEERS = by_vendor(_PEERS)

HIP = {
    "get_device": "hipGetDevice",
    "set_device": "hipSetDevice",
    "take_last_error": "hipGetLastError",
    "error_name": "hipGetErrorName",
    "error_string": "hipGetErrorString",
}
CUDA = {
    "get_device": "cuDeviceGet",
    "device_name": "cuDeviceGetName",
    "total_memory": "cuDeviceTotalMem_v2",
    "attribute": "cuDeviceGetAttribute",
    "retain_primary_context": "cuDevicePrimaryCtxRetain",
    "get_context": "cuCtxGetCurrent",
    "set_context": "cuCtxSetCurrent",
    "error_name": "cuGetErrorName",
    "error_string": "cuGetErrorString",
}
CUDA_SETTINGS = {"set_attribute": "cuFuncSetAttribute"}
CUDA_PARAMETERS = {"parameter": "cuFuncGetParamInfo"}  # from CUDA 12.4 on
NVRTC = {
    "version": "nvrtcVersion",
    "architecture_count": "nvrtcGetNumSupportedArchs",
    "architectures": "nvrtcGetSupportedArchs",
    "ptx_size": "nvrtcGetPTXSize",
    "ptx": "nvrtcGetPTX",
}


class PropertiesLayout(NamedTuple):
    """One version of hipDeviceProp_t, and the function that fills it."""

    symbol: str
    size: int
    fields: dict[str, tuple[int, str]]  # the offset and `struct` format of those that are read


HIP_PROPERTIES = PropertiesLayout(
    "hipGetDevicePropertiesR0600",
    1472,
    {
        "name": (0, "256s"),
        "totalGlobalMem": (288, "N"),
        "sharedMemPerBlock": (296, "N"),
        "warpSize": (308, "i"),
        "maxThreadsPerBlock": (320, "i"),
        "multiProcessorCount": (388, "i"),
        "gcnArchName": (1160, "256s"),
    },
)
HIP_5_PROPERTIES = PropertiesLayout(
    "hipGetDeviceProperties",
    792,
    {
        "name": (0, "256s"),
        "totalGlobalMem": (256, "N"),
        "sharedMemPerBlock": (264, "N"),
        "warpSize": (276, "i"),
        "maxThreadsPerBlock": (280, "i"),
        "multiProcessorCount": (336, "i"),
        "gcnArchName": (396, "256s"),
    },
)

ROCTX = {"push": "roctxRangePushA", "pop": "roctxRangePop"}

# Looked up at their first use, which few programs make.
ALLOCATE_MANAGED = {"rocm": "hipMallocManaged", "cuda": "cuMemAllocManaged"}
HIP_ADVISE = "hipMemAdvise"
