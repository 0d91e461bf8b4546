// The stand-in MIOpen's pooling. As in the library, a maximum starts from the lowest finite number and passes over NaN,
// and the gradient reads the indices in the workspace, and neither x nor y.
#include <cfloat>

#include "miopen.h"

namespace standin::dnn {
namespace {

struct Windows {
    miopenPoolingMode_t mode = miopenPoolingMax;
    int rank = 0;
    Triple window, padding, stride;
    miopenIndexType_t index_type = miopenIndexUint8;
    bool indexes_image = false;  // and not the window

    size_t index_size() const { return size_t(1) << index_type; }
    size_t workspace_bytes(const Tensor& y) const { return mode == miopenPoolingMax ? y.size() * index_size() : 0; }

    void check(const Tensor& x, const Tensor& y, bool with_indices) const {
        demand(x.rank() == rank && y.rank() == rank && x.type == y.type, "ranks or types differ");
        demand(x.extents[0] == y.extents[0] && x.extents[1] == y.extents[1], "the output's shape is wrong");
        for (int k = 0; k < 3; k++)
            demand(y.image()[k] == (x.image()[k] + 2 * padding[k] - window[k]) / stride[k] + 1, "its size is wrong");
        demand(x.type != miopenBFloat16, "only float and half are pooled");
        demand(x.has_layout(false) && y.has_layout(false), "the workspace for NHWC is computed too small");
        if (mode != miopenPoolingMax || !with_indices) return;
        demand(indexes_image || rank == 2, "no solver indexes a 3-d window", miopenStatusNotImplemented);
        demand(std::ldexp(1.0, 8 * index_size()) - 1 > volume(indexes_image ? x.image() : window),
               "the index range is not enough for max pooling bwd", miopenStatusUnknownError);
    }

    // Calls act(output, inputs of its window as {element, index}) with elements counted in C order.
    template <class Act>
    void each_window(const Tensor& x, const Tensor& y, Act act) const {
        size_t output = 0;
        for (size_t start = 0; start < x.size(); start += volume(x.image()))
            each(y.image(), [&](Triple at) {
                std::vector<std::pair<size_t, uint64_t>> inputs;
                each(window, [&](Triple tap) {
                    Triple input;
                    for (int k = 0; k < 3; k++) input[k] = at[k] * stride[k] - padding[k] + tap[k];
                    const size_t place = flat(input, x.image());
                    if (inside(input, x.image()))
                        inputs.push_back({start + place, indexes_image ? place : flat(tap, window)});
                });
                act(output++, inputs);
            });
    }

    float divisor(size_t count) const { return mode == miopenPoolingAverageInclusive ? volume(window) : count; }
};

Windows& windows(miopenPoolingDescriptor_t descriptor) {
    return *all<Windows, miopenPoolingDescriptor_t>()[descriptor];
}

}  // namespace
}  // namespace standin::dnn

using namespace standin::dnn;
using TensorOf = const miopenTensorDescriptor_t;

miopenStatus_t miopenCreatePoolingDescriptor(miopenPoolingDescriptor_t* descriptor) {
    NOTE_CALL;
    return create<Windows>(descriptor);
}

miopenStatus_t miopenDestroyPoolingDescriptor(miopenPoolingDescriptor_t descriptor) {
    NOTE_CALL;
    return destroy<Windows>(descriptor);
}

// This resets the indices' type and mode.
miopenStatus_t miopenSetNdPoolingDescriptor(miopenPoolingDescriptor_t descriptor, const miopenPoolingMode_t mode,
                                            int rank, const int* window, const int* padding, const int* stride) {
    NOTE_CALL;
    return call([&] {
        demand(rank == 2 || rank == 3, "unsupported pooling dimension");
        windows(descriptor) = {mode,
                               rank,
                               triple(window, rank, 1),
                               triple(padding, rank, 0),
                               triple(stride, rank, 1),
                               miopenIndexUint8,
                               rank == 3};
    });
}

miopenStatus_t miopenSetPoolingIndexType(miopenPoolingDescriptor_t descriptor, miopenIndexType_t type) {
    NOTE_CALL;
    return call([&] { windows(descriptor).index_type = type; });
}

miopenStatus_t miopenSetPoolingWorkSpaceIndexMode(miopenPoolingDescriptor_t descriptor,
                                                  miopenPoolingWorkspaceIndexMode_t mode) {
    NOTE_CALL;
    return call([&] { windows(descriptor).indexes_image = mode == miopenPoolingWorkspaceIndexImage; });
}

miopenStatus_t miopenPoolingGetWorkSpaceSizeV2(const miopenPoolingDescriptor_t descriptor, TensorOf y, size_t* nbytes) {
    NOTE_CALL;
    return call([&] { *nbytes = windows(descriptor).workspace_bytes(tensor(y)); });
}

miopenStatus_t miopenPoolingForward(miopenHandle_t handle, const miopenPoolingDescriptor_t descriptor,
                                    const void* alpha, TensorOf x_of, const void* xs, const void* beta, TensorOf y_of,
                                    void* ys, bool saves_indices, void* workspace, size_t nbytes) {
    NOTE_CALL;
    return call([&] {
        const Windows how = windows(descriptor);
        const Tensor x = tensor(x_of), y = tensor(y_of);
        const size_t needed = saves_indices ? how.workspace_bytes(y) : 0;
        demand_one_and_zero(alpha, beta);
        how.check(x, y, saves_indices);
        demand(nbytes >= needed, "not enough workspace");
        submit(context(handle), {{xs, x.nbytes()}, {ys, y.nbytes()}, {workspace, needed}}, [=] {
            const std::vector<float> values = x.read(xs);
            std::vector<float> results(y.size());
            how.each_window(x, y, [&](size_t output, const auto& inputs) {
                float best = x.type == miopenHalf ? -65504 : -FLT_MAX, sum = 0;
                uint64_t winner = ~0ull;
                for (auto [input, index] : inputs) {
                    sum += values[input];
                    if (values[input] > best) best = values[input], winner = index;
                }
                results[output] = how.mode == miopenPoolingMax ? best : sum / how.divisor(inputs.size());
                if (needed)
                    memcpy(static_cast<char*>(workspace) + output * how.index_size(), &winner, how.index_size());
            });
            y.write(ys, results);
        });
    });
}

miopenStatus_t miopenPoolingBackward(miopenHandle_t handle, const miopenPoolingDescriptor_t descriptor,
                                     const void* alpha, TensorOf y_of, const void*, TensorOf dy_of, const void* dys,
                                     TensorOf x_of, const void*, const void* beta, TensorOf dx_of, void* dxs,
                                     void* workspace) {
    NOTE_CALL;
    return call([&] {
        const Windows how = windows(descriptor);
        const Tensor dx = tensor(dx_of), dy = tensor(dy_of);
        demand_one_and_zero(alpha, beta);
        how.check(tensor(x_of), tensor(y_of), true);
        how.check(dx, dy, true);
        submit(context(handle), {{dxs, dx.nbytes()}, {dys, dy.nbytes()}, {workspace, how.workspace_bytes(dy)}}, [=] {
            const std::vector<float> values = dy.read(dys);
            std::vector<float> results(dx.size());
            how.each_window(dx, dy, [&](size_t output, const auto& inputs) {
                uint64_t winner = 0;
                if (how.mode == miopenPoolingMax)
                    memcpy(&winner, static_cast<char*>(workspace) + output * how.index_size(), how.index_size());
                for (auto [input, index] : inputs) {
                    if (how.mode != miopenPoolingMax)
                        results[input] += values[output] / how.divisor(inputs.size());
                    else if (index == winner)
                        results[input] += values[output];
                }
            });
            dx.write(dxs, results);
        });
    });
}
