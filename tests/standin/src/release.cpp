// What differs between releases of the HIP runtime. Compiled once for each STANDIN_RELEASE.
#include <cstring>

#include "runtime.h"

#undef hipGetDeviceProperties
#include <hip/hip_deprecated.h>

using namespace standin;

namespace {

template <class Properties>
hipError_t fill_properties(Properties* properties, int index) {
    return api([&] {
        const Device& device = device_at(index);
        memset(static_cast<void*>(properties), 0, sizeof *properties);
        strcpy(properties->name, device.name);
        strcpy(properties->gcnArchName, device.architecture);
        properties->totalGlobalMem = device.capacity;
        properties->sharedMemPerBlock = MAX_SHARED_BYTES;
        properties->warpSize = device.wave_size;
        properties->maxThreadsPerBlock = MAX_BLOCK_THREADS;
        properties->maxThreadsPerMultiProcessor = 2 * MAX_BLOCK_THREADS;
        properties->multiProcessorCount = device.compute_units;
    });
}

constexpr int VERSION = STANDIN_RELEASE == 5 ? 50731921 : HIP_VERSION;

}  // namespace

static_assert(sizeof(hipDeviceProp_tR0000) == 792, "the layout of ROCm 5");

// The plain name keeps the old layout in every release.
extern "C" hipError_t hipGetDeviceProperties(hipDeviceProp_tR0000* properties, int index) {
    NOTE_CALL;
    return fill_properties(properties, index);
}

#if STANDIN_RELEASE > 5
hipError_t hipGetDevicePropertiesR0600(hipDeviceProp_tR0600* properties, int index) {
    NOTE_CALL;
    return fill_properties(properties, index);
}
#endif

hipError_t hipRuntimeGetVersion(int* version) {
    NOTE_CALL;
    return api([&] { *version = VERSION; });
}
