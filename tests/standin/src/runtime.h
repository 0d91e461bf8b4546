// What the parts of the stand-in HIP runtime, and the libraries above it, share. One lock guards all of it.
#pragma once

#include <hip/hip_runtime_api.h>

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "calls.h"

namespace standin {

// ---- errors.cpp

struct Refusal {
    hipError_t status;
    std::string why;
};

// Thrown by work that waits for another rank. It stays at the front of its stream, and is tried again.
struct Blocked {};

std::recursive_mutex& lock();
void let_others_run();  // streams.cpp
hipError_t report(const Refusal& refusal);

inline void require(bool condition, hipError_t status, const char* why) {
    if (!condition) throw Refusal{status, why};
}

// The body of an API function, which may throw a Refusal. One that is Blocked starts again, after a pause unlocked.
template <class Body>
hipError_t api(Body body) {
    for (;; usleep(300)) {
        std::lock_guard<std::recursive_mutex> held(lock());
        try {
            body();
            return hipSuccess;
        } catch (const Refusal& refusal) {
            return report(refusal);
        } catch (const Blocked&) {
            let_others_run();
        }
    }
}

// The live objects behind one type of handle, so that a stale or foreign handle is refused and not followed.
template <class Handle, class Object>
class Handles {
public:
    Handle add(std::shared_ptr<Object> object) {
        static uintptr_t serial = 0x1000;
        Handle handle = reinterpret_cast<Handle>(serial += 16);
        objects_[handle] = std::move(object);
        return handle;
    }

    const std::shared_ptr<Object>& operator[](Handle handle) const {
        auto found = objects_.find(handle);
        require(found != objects_.end(), hipErrorInvalidHandle, "the handle was never created, or has been destroyed");
        return found->second;
    }

    void remove(Handle handle) {
        (*this)[handle];
        objects_.erase(handle);
    }

private:
    std::map<Handle, std::shared_ptr<Object>> objects_;
};

// Never destroyed: Python's finalizers and daemon threads call in while the process exits.
template <class T>
T& immortal() {
    static T* object = new T;
    return *object;
}

// ---- devices.cpp

struct Stream;

constexpr unsigned MAX_BLOCK_THREADS = 1024;
constexpr unsigned MAX_SHARED_BYTES = 64 << 10;

struct Device {
    const char* name;
    const char* architecture;
    unsigned wave_size;
    int compute_units;
    size_t capacity = 0, used = 0;
    int bus = 0;                                   // the same in every process, unlike its index
    bool reachable = true;                         // whether its memory is mapped at the moment
    std::vector<std::shared_ptr<Stream>> streams;  // the first is the default one
    std::unique_ptr<Refusal> fault;                // from work that ran, not yet reported
    std::set<const Device*> peers;                 // those that it has been given access to
};

std::vector<Device*>& visible_devices();
Device& device_at(int index);
Device& current_device();
size_t setting(const char* variable, size_t otherwise);

// ---- memory.cpp

// Refuses a range that is not inside one allocation of this device.
void require_on_device(const Device& device, const void* pointer, size_t nbytes);
// Makes a module's variable count as memory of a device, without guards.
void add_variable(Device& device, char* begin, size_t nbytes);
// Leaves only this device's memory mapped, so that touching another's is a fault.
void isolate(Device& device);
// Says where an address lies, for a fault's message.
std::string locate(const Device& device, const void* address);
// Throws if the bytes beside an allocation, which no guard page covers, have been written.
void check_margins(const Device& device);

// ---- streams.cpp and graphs.cpp

using Work = std::function<void()>;
using Progress = std::map<const Stream*, size_t>;  // how much of each stream's captured work comes before a point
struct Capture;

struct Stream {
    Device* device;
    std::deque<Work> waiting;
    size_t issued = 0, done = 0;
    size_t polled = 0;  // the latest position that a query has been told is not ready
    bool destroyed = false;
    std::shared_ptr<Capture> capture;
    Progress progress;
};

std::shared_ptr<Stream> any_stream(hipStream_t handle);
Stream& local_stream(hipStream_t handle);  // refuses one that is not on the current device
void enqueue(Stream& stream, Work work);
void drain(Device& device);

void capture_work(Stream& stream, Work work);
void join_capture(Stream& stream, const std::shared_ptr<Capture>& capture, const Progress& progress);
// These invalidate the captures that they offend, and throw.
void forbid_in_capture(Stream& stream, hipError_t status, const char* why);
void forbid_unless_relaxed(const char* why);

}  // namespace standin
