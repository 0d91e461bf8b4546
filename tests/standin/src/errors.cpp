// Status codes. The text of the latest one also says which of the stand-in's rules was broken.
#include <cstdio>
#include <utility>

#include "runtime.h"

namespace standin {
namespace {

struct StatusText {
    hipError_t status;
    const char* name;
    const char* text;
};

#define STATUS(name, text) {name, #name, text}
constexpr StatusText STATUS_TEXTS[] = {
    STATUS(hipErrorUnknown, "unknown error"),
    STATUS(hipSuccess, "no error"),
    STATUS(hipErrorInvalidValue, "invalid argument"),
    STATUS(hipErrorOutOfMemory, "out of memory"),
    STATUS(hipErrorInvalidConfiguration, "invalid configuration argument"),
    STATUS(hipErrorNoDevice, "no ROCm-capable device is detected"),
    STATUS(hipErrorInvalidDevice, "invalid device ordinal"),
    STATUS(hipErrorInvalidImage, "device kernel image is invalid"),
    STATUS(hipErrorNoBinaryForGpu, "no kernel image is available for execution on the device"),
    STATUS(hipErrorInvalidHandle, "invalid resource handle"),
    STATUS(hipErrorIllegalState, "the operation cannot be performed in the present state"),
    STATUS(hipErrorCooperativeLaunchTooLarge, "too many blocks in cooperative launch"),
    STATUS(hipErrorNotFound, "named symbol not found"),
    STATUS(hipErrorNotReady, "device not ready"),
    STATUS(hipErrorIllegalAddress, "an illegal memory access was encountered"),
    STATUS(hipErrorPeerAccessAlreadyEnabled, "peer access is already enabled"),
    STATUS(hipErrorPeerAccessNotEnabled, "peer access has not been enabled"),
    STATUS(hipErrorLaunchFailure, "unspecified launch failure"),
    STATUS(hipErrorNotSupported, "operation not supported"),
    STATUS(hipErrorStreamCaptureUnsupported, "operation not permitted when stream is capturing"),
    STATUS(hipErrorStreamCaptureInvalidated, "operation failed due to a previous error during capture"),
    STATUS(hipErrorStreamCaptureMerge, "operation would result in a merge of separate capture sequences"),
    STATUS(hipErrorStreamCaptureUnmatched, "capture was not ended in the same stream as it began"),
    STATUS(hipErrorStreamCaptureUnjoined, "capturing stream has unjoined work"),
    STATUS(hipErrorStreamCaptureIsolation, "dependency created on uncaptured work in another stream"),
    STATUS(hipErrorCapturedEvent, "operation not permitted on an event last recorded in a capturing stream"),
    STATUS(hipErrorStreamCaptureWrongThread, "attempt to terminate a thread-local capture from another thread"),
};

const StatusText& describe(hipError_t status) {
    for (const StatusText& entry : STATUS_TEXTS)
        if (entry.status == status) return entry;
    return STATUS_TEXTS[0];
}

thread_local hipError_t uncleared = hipSuccess, explained = hipSuccess;
thread_local char explanation[1024];

}  // namespace

std::recursive_mutex& lock() { return immortal<std::recursive_mutex>(); }

hipError_t report(const Refusal& refusal) {
    snprintf(explanation, sizeof explanation, "%s (stand-in: %s)", describe(refusal.status).text, refusal.why.c_str());
    if (refusal.status != hipErrorNotReady) uncleared = refusal.status;
    return explained = refusal.status;
}

}  // namespace standin

using namespace standin;

hipError_t hipGetLastError() {
    NOTE_CALL;
    return std::exchange(uncleared, hipSuccess);
}

const char* hipGetErrorName(hipError_t status) {
    NOTE_CALL;
    return describe(status).name;
}

const char* hipGetErrorString(hipError_t status) {
    NOTE_CALL;
    return status != hipSuccess && status == explained ? explanation : describe(status).text;
}
