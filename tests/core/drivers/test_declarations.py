"""Every signature, constant and struct layout that dlopen cannot check is that of the real headers."""

import struct

import pytest
from support import rocm_packages
from support.declarations import Declarations, cuda_flags, failures

from rocarray._core.drivers import symbols
from rocarray._core.drivers.functions import ATTRIBUTES

OURS = Declarations("drivers")
FOR_USERS = Declarations("drivers", "function_api")
PEERS = Declarations("drivers", "peer_api")
HIP_HEADERS = ["hip/hip_runtime_api.h", "hip/hiprtc.h"]

SHARED_CONSTANTS = {
    "SUCCESS": ("hipSuccess | HIPRTC_SUCCESS", "CUDA_SUCCESS"),
    "OUT_OF_MEMORY": ("hipErrorOutOfMemory", "CUDA_ERROR_OUT_OF_MEMORY"),
    "DEINITIALIZED": ("hipErrorDeinitialized", "CUDA_ERROR_DEINITIALIZED"),
    "NO_DEVICE": ("hipErrorNoDevice", "CUDA_ERROR_NO_DEVICE"),
    "INVALID_VALUE": ("hipErrorInvalidValue", "CUDA_ERROR_INVALID_VALUE"),
    "NOT_FOUND": ("hipErrorNotFound", "CUDA_ERROR_NOT_FOUND"),
    "NOT_READY": ("hipErrorNotReady", "CUDA_ERROR_NOT_READY"),
    "PINNED_PORTABLE": ("hipHostMallocPortable", "CU_MEMHOSTALLOC_PORTABLE"),
    "STREAM_NON_BLOCKING": ("hipStreamNonBlocking", "CU_STREAM_NON_BLOCKING"),
    "EVENT_DISABLE_TIMING": ("hipEventDisableTiming", "CU_EVENT_DISABLE_TIMING"),
    "CAPTURE_RELAXED": ("hipStreamCaptureModeRelaxed", "CU_STREAM_CAPTURE_MODE_RELAXED"),
    "POINTER_DEVICE": ("HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL", "CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL"),
    "LAUNCH_BUFFER_POINTER": ("MARKER(HIP_LAUNCH_PARAM_BUFFER_POINTER)", "MARKER(CU_LAUNCH_PARAM_BUFFER_POINTER)"),
    "LAUNCH_BUFFER_SIZE": ("MARKER(HIP_LAUNCH_PARAM_BUFFER_SIZE)", "MARKER(CU_LAUNCH_PARAM_BUFFER_SIZE)"),
}
HIP_CONSTANTS, CUDA_CONSTANTS = symbols.by_vendor(SHARED_CONSTANTS)
HIP_CONSTANTS |= {"HIP_LAUNCH_END": "MARKER(HIP_LAUNCH_PARAM_END)"}
CUDA_CONSTANTS |= {
    "CUDA_LAUNCH_END": "MARKER(CU_LAUNCH_PARAM_END)",
    "CUDA_MAX_THREADS_PER_BLOCK": "CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK",
    "CUDA_WARP_SIZE": "CU_DEVICE_ATTRIBUTE_WARP_SIZE",
    "CUDA_MULTIPROCESSOR_COUNT": "CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT",
    "CUDA_CAPABILITY_MAJOR": "CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR",
    "CUDA_CAPABILITY_MINOR": "CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR",
}
HIP_USER_CONSTANTS, CUDA_USER_CONSTANTS = symbols.by_vendor(
    {name: (f"HIP_FUNC_ATTRIBUTE_{name}", f"CU_FUNC_ATTRIBUTE_{name}") for name in map(str.upper, ATTRIBUTES)}
    | {"INVALID_VALUE": ("hipErrorInvalidValue", "CUDA_ERROR_INVALID_VALUE")}
)
CUDA_USER_CONSTANTS |= {"CUDA_SHARED_MEMORY_OPT_IN": "CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN"}


def layout_conditions(layout):
    conditions = OURS.functions("HipPropertiesApi", {"properties": layout.symbol})
    conditions.append(f"sizeof(hipDeviceProp_t) == {layout.size}")
    for name, (offset, code) in layout.fields.items():
        conditions.append(f"offsetof(hipDeviceProp_t, {name}) == {offset}")
        conditions.append(f"sizeof(hipDeviceProp_t::{name}) == {struct.calcsize(code)}")
    return conditions


@pytest.mark.parametrize(("version", "layout"), [("7", symbols.HIP_PROPERTIES), ("5.7", symbols.HIP_5_PROPERTIES)])
def test_hip(version, layout):
    conditions = [
        *OURS.functions("GpuApi", symbols.HIP_GPU),
        *OURS.functions("HipApi", symbols.HIP),
        *OURS.functions("RtcApi", symbols.HIP_RTC),
        *OURS.values(HIP_CONSTANTS),
        *FOR_USERS.functions("FunctionApi", symbols.HIP_FUNCTIONS),
        *FOR_USERS.functions("NamesApi", symbols.HIP_NAMES),
        *FOR_USERS.values(HIP_USER_CONSTANTS),
        *PEERS.functions("HipPeerApi", symbols.HIP_PEERS),
        *PEERS.values({"PEER_ALREADY_ENABLED": "hipErrorPeerAccessAlreadyEnabled"}),
        *layout_conditions(layout),
    ]
    assert failures(HIP_HEADERS, conditions, rocm_packages.require(version).compiler_flags) == []


def test_cuda():
    conditions = [
        *OURS.functions("GpuApi", symbols.CUDA_GPU),
        *OURS.functions("CudaApi", symbols.CUDA),
        *OURS.values(CUDA_CONSTANTS),
        *FOR_USERS.functions("FunctionApi", symbols.CUDA_FUNCTIONS),
        *FOR_USERS.functions("CudaSettingsApi", symbols.CUDA_SETTINGS),
        *FOR_USERS.functions("CudaParametersApi", symbols.CUDA_PARAMETERS),
        *FOR_USERS.values(CUDA_USER_CONSTANTS),
        *PEERS.functions("CudaPeerApi", symbols.CUDA_PEERS),
        *PEERS.values({"PEER_ALREADY_ENABLED": "CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED"}),
        *PEERS.values({"CUDA_TOO_MANY_PEERS": "CUDA_ERROR_TOO_MANY_PEERS"}),
    ]
    assert failures(["cuda.h"], conditions, cuda_flags("cuda.h")) == []


def test_nvrtc():
    conditions = [
        *OURS.functions("RtcApi", symbols.CUDA_RTC),
        *OURS.functions("NvrtcApi", symbols.NVRTC),
        *FOR_USERS.functions("NamesApi", symbols.CUDA_NAMES),
        *OURS.values({"SUCCESS": "NVRTC_SUCCESS"}),
    ]
    assert failures(["nvrtc.h"], conditions, cuda_flags("nvrtc.h")) == []


def test_nothing_is_left_unchecked():
    assert set(OURS.constants) == {*HIP_CONSTANTS, *CUDA_CONSTANTS}
    assert set(OURS.structs) == {"GpuApi", "HipApi", "HipPropertiesApi", "CudaApi", "RtcApi", "NvrtcApi"}
    assert set(FOR_USERS.constants) == set(CUDA_USER_CONSTANTS)
    assert set(FOR_USERS.structs) == {"FunctionApi", "CudaSettingsApi", "CudaParametersApi", "NamesApi"}


def test_wrong_declarations_are_caught():
    wrong = [
        "Declared<int(void**, int)>::matches(hipMalloc)",
        "Declared<int(int*, int*)>::matches(hipMemGetInfo)",
        "Declared<int(double*, void*, void*)>::matches(hipEventElapsedTime)",
        "Declared<int(void*, void*)>::matches(hipStreamWaitEvent)",
        "Declared<int(int)>::matches(hipGetErrorName)",
        *OURS.values({"CUDA_LAUNCH_END": "MARKER(HIP_LAUNCH_PARAM_END)"}),
        "offsetof(hipDeviceProp_t, gcnArchName) == 396",
    ]
    errors = failures(HIP_HEADERS, wrong, rocm_packages.require("7").compiler_flags)
    assert [error.partition("static assertion failed: ")[2] for error in errors] == wrong
