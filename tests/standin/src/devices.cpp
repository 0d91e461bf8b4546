// The GPUs, which of them the environment lets a process see, and their access to each other.
#include <sstream>

#include "runtime.h"

namespace standin {
namespace {

thread_local int selected = 0;

Device* new_device(const char* name, const char* architecture, unsigned wave_size, int compute_units) {
    Device* device = new Device{name, architecture, wave_size, compute_units};
    device->capacity = setting("STANDIN_MEMORY_BYTES", size_t(4) << 30);
    device->streams.push_back(std::make_shared<Stream>(Stream{device}));
    return device;
}

// The list is read up to its first entry that names no device.
std::vector<Device*> choose(const std::vector<Device*>& devices, const char* list) {
    if (!list) return devices;
    std::vector<Device*> chosen;
    std::istringstream entries(list);
    for (size_t index; entries >> index && index < devices.size(); entries.ignore()) chosen.push_back(devices[index]);
    return chosen;
}

std::vector<Device*> find_devices() {
    std::vector<Device*> all;
    std::istringstream widths(getenv("STANDIN_DEVICES") ? getenv("STANDIN_DEVICES") : "64,32");
    for (unsigned width; widths >> width; widths.ignore()) {
        all.push_back(width == 64 ? new_device("Stand-in CDNA", "gfx942:sramecc+:xnack-", 64, 3)
                                  : new_device("Stand-in RDNA", "gfx1100", 32, 2));
        all.back()->bus = all.size();
    }
    const char* hip_list = getenv("HIP_VISIBLE_DEVICES");
    return choose(choose(all, getenv("ROCR_VISIBLE_DEVICES")), hip_list ? hip_list : getenv("CUDA_VISIBLE_DEVICES"));
}

}  // namespace

size_t setting(const char* variable, size_t otherwise) {
    const char* text = getenv(variable);
    return text ? strtoull(text, nullptr, 0) : otherwise;
}

std::vector<Device*>& visible_devices() {
    static auto* devices = new std::vector<Device*>(find_devices());
    return *devices;
}

Device& device_at(int index) {
    require(!visible_devices().empty(), hipErrorNoDevice, "no device is visible");
    require(size_t(index) < visible_devices().size(), hipErrorInvalidDevice, "there is no such device");
    return *visible_devices()[index];
}

Device& current_device() { return device_at(selected); }

}  // namespace standin

using namespace standin;

hipError_t hipInit(unsigned flags) {
    NOTE_CALL;
    return api([&] {
        require(flags == 0, hipErrorInvalidValue, "the flags must be 0");
        device_at(0);
    });
}

hipError_t hipGetDeviceCount(int* count) {
    NOTE_CALL;
    return api([&] {
        *count = visible_devices().size();
        device_at(0);
    });
}

hipError_t hipSetDevice(int index) {
    NOTE_CALL;
    return api([&] {
        device_at(index);
        selected = index;
    });
}

hipError_t hipGetDevice(int* index) {
    NOTE_CALL;
    return api([&] {
        current_device();
        *index = selected;
    });
}

hipError_t hipDeviceCanAccessPeer(int* possible, int index, int peer) {
    NOTE_CALL;
    return api([&] { *possible = &device_at(index) != &device_at(peer) && setting("STANDIN_PEER_ACCESS", 1); });
}

hipError_t hipDeviceEnablePeerAccess(int peer, unsigned flags) {
    NOTE_CALL;
    return api([&] {
        require(flags == 0, hipErrorInvalidValue, "the flags must be 0");
        require(&device_at(peer) != &current_device() && setting("STANDIN_PEER_ACCESS", 1), hipErrorInvalidDevice,
                "the device cannot reach that one");
        require(current_device().peers.insert(&device_at(peer)).second, hipErrorPeerAccessAlreadyEnabled,
                "access was enabled before");
    });
}
