// Device and pinned memory: poisoned when fresh, with a guard page at each end, and copies that check their ranges.
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "runtime.h"

namespace standin {
namespace {

constexpr size_t ALIGNMENT = 256;
constexpr size_t GUARD_BYTES = 1 << 20;
constexpr int POISON = 0xff;  // NaN in every floating type

// The allocation ends as near to the guard as its alignment allows. What is left of its pages is the margins.
struct Allocation {
    Device* device;  // null for pinned host memory
    char* begin;
    size_t nbytes;
    char* pages;
    size_t page_bytes;
    char canary;  // differs between neighbours, so that copying one margin to another shows
    size_t charged = 0;  // to the device: managed memory is the host's

    char* end() const { return begin + nbytes; }
    char* pages_end() const { return pages + page_bytes; }
    bool holds(const char* pointer, size_t count) const {
        return pointer >= begin && pointer <= end() && count <= size_t(end() - pointer);
    }
};

using Allocations = std::map<const char*, Allocation>;  // by the start of the guard in front
struct Variables : std::map<const char*, Allocation> {};  // by their start

size_t round_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

// The allocation whose pages or guards hold an address, or null.
Allocation* around(const void* address) {
    auto after = immortal<Allocations>().upper_bound(static_cast<const char*>(address));
    if (after == immortal<Allocations>().begin()) return nullptr;
    Allocation& allocation = std::prev(after)->second;
    return address < allocation.pages_end() + GUARD_BYTES ? &allocation : nullptr;
}

void set_reachable(Device& device, bool reachable) {
    if (device.reachable == reachable) return;
    device.reachable = reachable;
    for (auto& [key, allocation] : immortal<Allocations>())
        if (allocation.device == &device)
            mprotect(allocation.pages, allocation.page_bytes, reachable ? PROT_READ | PROT_WRITE : PROT_NONE);
}

void* allocate(Device* device, size_t nbytes, bool managed = false) {
    static unsigned serial = 0;
    forbid_unless_relaxed("memory was allocated during a capture");
    if (nbytes == 0) return nullptr;
    size_t room = device ? device->capacity - device->used : setting("STANDIN_PINNED_BYTES", size_t(4) << 30);
    require(managed || nbytes <= room, hipErrorOutOfMemory, "the request is larger than the free memory");
    size_t page_bytes = round_up(nbytes, getpagesize());
    void* mapping = mmap(nullptr, page_bytes + 2 * GUARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(mapping != MAP_FAILED, hipErrorOutOfMemory, "the host has no address space left");
    char* pages = static_cast<char*>(mapping) + GUARD_BYTES;
    if (mprotect(pages, page_bytes, PROT_READ | PROT_WRITE) != 0) {
        munmap(mapping, page_bytes + 2 * GUARD_BYTES);
        throw Refusal{hipErrorOutOfMemory, "the host has no memory left"};
    }
    char* begin = pages + page_bytes - round_up(nbytes, ALIGNMENT);
    Allocation allocation{device, begin, nbytes, pages, page_bytes, char(0x81 + serial++ % 101)};
    std::fill(pages, begin, allocation.canary);
    memset(begin, POISON, nbytes);
    std::fill(allocation.end(), allocation.pages_end(), allocation.canary);
    if (device) {
        set_reachable(*device, true);
        device->used += allocation.charged = managed ? 0 : nbytes;
    }
    immortal<Allocations>()[static_cast<char*>(mapping)] = allocation;
    return begin;
}

void release(void* pointer, bool pinned) {
    forbid_unless_relaxed("memory was freed during a capture");
    if (!pointer) return;
    const Allocation* allocation = around(pointer);
    require(allocation && allocation->begin == pointer && pinned == !allocation->device, hipErrorInvalidValue,
            "the pointer is not the start of a live allocation of this kind");
    for (Device* device : visible_devices())
        if (pinned || device == allocation->device) drain(*device);
    if (allocation->device) allocation->device->used -= allocation->charged;
    char* mapping = allocation->pages - GUARD_BYTES;
    munmap(mapping, allocation->page_bytes + 2 * GUARD_BYTES);
    immortal<Allocations>().erase(mapping);
}

// The device that holds a range, or null for host memory.
Device* owner(const void* pointer, size_t nbytes) {
    require(pointer, hipErrorInvalidValue, "the pointer is null");
    const Allocation* allocation = around(pointer);
    for (const auto& [begin, variable] : immortal<Variables>())
        if (pointer >= begin && pointer < variable.end()) allocation = &variable;
    require(!allocation || allocation->holds(static_cast<const char*>(pointer), nbytes), hipErrorInvalidValue,
            "the range goes past the end of its allocation");
    return allocation ? allocation->device : nullptr;
}

void copy(void* to, const void* from, size_t nbytes, hipMemcpyKind kind, Stream& stream) {
    if (nbytes == 0) return;
    Device *target = owner(to, nbytes), *source = owner(from, nbytes);
    hipMemcpyKind actual = target ? (source ? hipMemcpyDeviceToDevice : hipMemcpyHostToDevice)
                                  : (source ? hipMemcpyDeviceToHost : hipMemcpyHostToHost);
    require(kind == actual, hipErrorInvalidValue, "the direction does not fit the pointers");
    require(target == stream.device || source == stream.device, hipErrorInvalidValue,
            "the memory belongs to another device than the stream");
    require(!target || !source || target == source || source->peers.count(target), hipErrorPeerAccessNotEnabled,
            "the memory is on two devices");  // HIP would stage it, which is nothing to rely on
    uintptr_t low = std::min(uintptr_t(to), uintptr_t(from)), high = std::max(uintptr_t(to), uintptr_t(from));
    require(high - low >= nbytes, hipErrorInvalidValue, "the source and the destination overlap");
    enqueue(stream, [=] {
        require(owner(to, nbytes) == target && owner(from, nbytes) == source, hipErrorIllegalAddress,
                "a copy's memory was freed before it ran");
        for (Device* device : {target, source})
            if (device) set_reachable(*device, true);
        memcpy(to, from, nbytes);
    });
}

bool restore(char* begin, char* end, char canary) {
    bool damaged = std::count(begin, end, canary) != end - begin;
    if (damaged) std::fill(begin, end, canary);
    return damaged;
}

}  // namespace

void require_on_device(const Device& device, const void* pointer, size_t nbytes) {
    require(owner(pointer, nbytes) == &device, hipErrorInvalidValue, "the pointer is not memory of this device");
}

void add_variable(Device& device, char* begin, size_t nbytes) {
    immortal<Variables>()[begin] = Allocation{&device, begin, nbytes};
}

void isolate(Device& device) {
    for (Device* other : visible_devices()) set_reachable(*other, other == &device);
}

std::string locate(const Device& device, const void* address) {
    const Allocation* allocation = around(address);
    if (!allocation) return "memory that is not allocated";
    if (allocation->device && allocation->device != &device) return "memory of another device";
    ptrdiff_t offset = static_cast<const char*>(address) - allocation->begin;
    return "byte " + std::to_string(offset) + " of an allocation of " + std::to_string(allocation->nbytes);
}

void check_margins(const Device& device) {
    for (auto& [key, allocation] : immortal<Allocations>()) {
        if (allocation.device != &device) continue;
        bool before = restore(std::max(allocation.pages, allocation.begin - 64), allocation.begin, allocation.canary);
        bool after = restore(allocation.end(), allocation.pages_end(), allocation.canary);
        if (before || after)
            throw Refusal{hipErrorIllegalAddress,
                          "wrote outside an allocation of " + std::to_string(allocation.nbytes)};
    }
}

}  // namespace standin

using namespace standin;

hipError_t hipMalloc(void** pointer, size_t nbytes) {
    NOTE_CALL;
    return api([&] { *pointer = allocate(&current_device(), nbytes); });
}

// The memory is a device's in every way: the host may not touch it here.
hipError_t hipMallocManaged(void** pointer, size_t nbytes, unsigned flags) {
    NOTE_CALL;
    if (flags != hipMemAttachGlobal) return hipErrorInvalidValue;
    return api([&] { *pointer = allocate(&current_device(), nbytes, true); });
}

hipError_t hipMemAdvise(const void* pointer, size_t nbytes, hipMemoryAdvise advice, int) {
    NOTE_CALL;
    return pointer && nbytes && advice == hipMemAdviseSetCoarseGrain ? hipSuccess : hipErrorInvalidValue;
}

hipError_t hipFree(void* pointer) {
    NOTE_CALL;
    return api([&] { release(pointer, false); });
}

hipError_t hipHostMalloc(void** pointer, size_t nbytes, unsigned) {
    NOTE_CALL;
    return api([&] { *pointer = allocate(nullptr, nbytes); });
}

hipError_t hipHostFree(void* pointer) {
    NOTE_CALL;
    return api([&] { release(pointer, true); });
}

hipError_t hipMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
    NOTE_CALL;
    return api([&] {
        *total_bytes = current_device().capacity;
        *free_bytes = *total_bytes - current_device().used;
    });
}

hipError_t hipPointerGetAttribute(void* value, hipPointer_attribute attribute, hipDeviceptr_t pointer) {
    NOTE_CALL;
    return api([&] {
        require(attribute == HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL, hipErrorNotSupported, "only the device is modelled");
        const auto& devices = visible_devices();
        auto found = std::find(devices.begin(), devices.end(), owner(pointer, 1));
        require(found != devices.end(), hipErrorInvalidValue, "the address is in no device's memory");
        *static_cast<int*>(value) = found - devices.begin();
    });
}

// Pageable memory is not staged: that a real runtime sometimes does so is nothing to rely on.
hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, const void* from, size_t nbytes, hipStream_t stream) {
    NOTE_CALL;
    return api([&] { copy(to, from, nbytes, hipMemcpyHostToDevice, local_stream(stream)); });
}

hipError_t hipMemcpyDtoHAsync(void* to, hipDeviceptr_t from, size_t nbytes, hipStream_t stream) {
    NOTE_CALL;
    return api([&] { copy(to, from, nbytes, hipMemcpyDeviceToHost, local_stream(stream)); });
}

hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t nbytes, hipStream_t stream) {
    NOTE_CALL;
    return api([&] { copy(to, from, nbytes, hipMemcpyDeviceToDevice, local_stream(stream)); });
}

hipError_t hipMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device, size_t nbytes,
                              hipStream_t stream) {
    NOTE_CALL;
    return api([&] {
        require_on_device(device_at(to_device), to, nbytes);
        require_on_device(device_at(from_device), from, nbytes);
        copy(to, from, nbytes, hipMemcpyDeviceToDevice, local_stream(stream));
    });
}
