// What the parts of the stand-in MIOpen share: handles, tensors, and the way that a call is checked.
// The rules are those of its header, and of its source as of ROCm 6.3.
#pragma once

#include <miopen/miopen.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <map>

#include "runtime.h"

#if defined(__aarch64__) && __GNUC__ < 13
#define _Float16 __fp16
#endif

namespace standin::dnn {

struct Failure {
    miopenStatus_t status;
    const char* why;
};

inline void demand(bool condition, const char* why, miopenStatus_t status = miopenStatusBadParm) {
    if (!condition) throw Failure{status, why};
}

template <class Body>
miopenStatus_t call(Body body) {
    std::lock_guard<std::recursive_mutex> held(lock());
    try {
        body();
        return miopenStatusSuccess;
    } catch (const Failure& failure) {
        fprintf(stderr, "stand-in MIOpen: %s\n", failure.why);
        return failure.status;
    } catch (const Refusal& refusal) {
        fprintf(stderr, "stand-in MIOpen: %s\n", refusal.why.c_str());
        return miopenStatusInternalError;
    }
}

// The live objects behind one of the header's pointer types.
template <class Object, class Handle>
Handles<Handle, Object>& all() {
    return immortal<Handles<Handle, Object>>();
}

template <class Object, class Handle>
miopenStatus_t create(Handle* handle, Object object = {}) {
    return call([&] { *handle = all<Object, Handle>().add(std::make_shared<Object>(object)); });
}

template <class Object, class Handle>
miopenStatus_t destroy(Handle handle) {
    return call([&] { all<Object, Handle>().remove(handle); });
}

struct Context {
    Device* device = nullptr;
    hipStream_t stream = nullptr;
    std::map<std::vector<int>, size_t> invokers;  // by problem and algorithm, the workspace of what Find has chosen
};

inline Context& context(miopenHandle_t handle) {
    Context& found = *all<Context, miopenHandle_t>()[handle];
    require(found.device == &current_device(), hipErrorInvalidDevice, "the handle is another device's");
    return found;
}

using Triple = std::array<int, 3>;

// The values for an image's axes, as three.
inline Triple triple(const int* values, int count, int otherwise) {
    Triple result{otherwise, otherwise, otherwise};
    std::copy(values, values + count, result.end() - count);
    return result;
}

// Calls act(z, y, x) in C order.
template <class Act>
void each(Triple extents, Act act) {
    for (int z = 0; z < extents[0]; z++)
        for (int y = 0; y < extents[1]; y++)
            for (int x = 0; x < extents[2]; x++) act(Triple{z, y, x});
}

inline bool inside(Triple at, Triple extents) {
    for (int k = 0; k < 3; k++)
        if (at[k] < 0 || at[k] >= extents[k]) return false;
    return true;
}

inline size_t volume(Triple extents) { return size_t(extents[0]) * extents[1] * extents[2]; }
inline size_t flat(Triple at, Triple extents) { return (size_t(at[0]) * extents[1] + at[1]) * extents[2] + at[2]; }

struct Tensor {
    miopenDataType_t type = miopenFloat;
    std::vector<int> extents, strides;

    int rank() const { return int(extents.size()) - 2; }
    Triple image() const { return triple(extents.data() + 2, rank(), 1); }
    size_t size() const { return size_t(extents[0]) * extents[1] * volume(image()); }
    size_t nbytes() const { return size() * (type == miopenFloat ? 4 : 2); }

    // The library tells a layout by strides that do not rise, so a tensor may have both.
    bool has_layout(bool channels_last) const {
        std::vector<int> ordered = strides;
        if (channels_last) std::rotate(ordered.begin() + 1, ordered.begin() + 2, ordered.end());
        return std::is_sorted(ordered.rbegin(), ordered.rend());
    }

    bool is_packed() const {
        size_t last = 0;
        for (size_t k = 0; k < extents.size(); k++) last += size_t(extents[k] - 1) * strides[k];
        return last + 1 == size();
    }

    size_t offset(size_t index) const {
        size_t result = 0;
        for (int k = int(extents.size()) - 1; k >= 0; index /= extents[k--]) result += index % extents[k] * strides[k];
        return result;
    }

    // The elements in C order.
    std::vector<float> read(const void* data) const {
        std::vector<float> values(size());
        for (size_t i = 0; i < values.size(); i++) {
            const size_t at = offset(i);
            if (type == miopenFloat) values[i] = static_cast<const float*>(data)[at];
            if (type == miopenHalf) values[i] = static_cast<const _Float16*>(data)[at];
            if (type == miopenBFloat16) {
                const uint32_t word = uint32_t(static_cast<const uint16_t*>(data)[at]) << 16;
                memcpy(&values[i], &word, sizeof word);
            }
        }
        return values;
    }

    void write(void* data, const std::vector<float>& values) const {
        for (size_t i = 0; i < values.size(); i++) {
            const size_t at = offset(i);
            uint32_t word;
            memcpy(&word, &values[i], sizeof word);
            if (type == miopenFloat) static_cast<float*>(data)[at] = values[i];
            if (type == miopenHalf) static_cast<_Float16*>(data)[at] = values[i];
            if (type == miopenBFloat16)
                static_cast<uint16_t*>(data)[at] =
                    std::isnan(values[i]) ? 0x7fc0 : (word + 0x7fff + (word >> 16 & 1)) >> 16;
        }
    }
};

inline Tensor tensor(miopenTensorDescriptor_t descriptor) {
    const Tensor& found = *all<Tensor, miopenTensorDescriptor_t>()[descriptor];
    demand(found.rank() == 2 || found.rank() == 3, "a tensor has four or five axes");
    demand(found.is_packed(), "only packed tensors are supported");
    demand(found.type == miopenFloat || found.type == miopenHalf || found.type == miopenBFloat16,
           "no solver takes this type", miopenStatusNotImplemented);
    return found;
}

inline void demand_one_and_zero(const void* alpha, const void* beta) {
    demand(alpha && beta, "alpha and beta are missing");
    demand(*static_cast<const float*>(alpha) == 1 && *static_cast<const float*>(beta) == 0,
           "only alpha=1 and beta=0 are supported", miopenStatusNotImplemented);
}

struct Range {
    const void* begin;
    size_t nbytes;
};

// Puts work on the handle's stream. The ranges must be the device's memory now, and when it runs.
inline void submit(const Context& on, std::vector<Range> ranges, Work work) {
    Device* device = on.device;
    auto check_memory = [=] {
        for (const Range& range : ranges) {
            if (range.nbytes == 0) continue;
            require(range.begin, hipErrorInvalidValue, "a buffer is null");
            require(uintptr_t(range.begin) % 16 == 0, hipErrorInvalidValue, "a buffer is not aligned for vector loads");
            require_on_device(*device, range.begin, range.nbytes);
        }
    };
    check_memory();
    enqueue(local_stream(on.stream), [=] {
        check_memory();
        isolate(*device);
        work();
    });
}

}  // namespace standin::dnn
