// The stand-in MIOpen's convolutions. There are two algorithms: GEMM, which needs workspace, and the direct one.
//
// As in the library, Find leaves its choice in the handle, under a key that leaves out the descriptor's attributes, and
// a run takes whatever is there. The GEMM solver that is not deterministic sums in another order on each run.
#include "miopen.h"

namespace standin::dnn {
namespace {

struct Filtering {
    int rank = 0, groups = 1;
    Triple padding, stride, dilation;
    bool deterministic = false;
};

Filtering& filtering(miopenConvolutionDescriptor_t descriptor) {
    return *all<Filtering, miopenConvolutionDescriptor_t>()[descriptor];
}

enum Role { INPUT, WEIGHT, OUTPUT };
using Descriptors = std::array<miopenTensorDescriptor_t, 3>;
using Buffers = std::array<const void*, 3>;
constexpr int GEMM = miopenConvolutionAlgoGEMM, DIRECT = miopenConvolutionAlgoDirect;

bool is_switched_off(const char* variable) { return setting(variable, 1) == 0; }

struct Problem {
    Role unknown;
    Filtering how;
    std::array<Tensor, 3> tensors;

    Problem(Role unknown, miopenConvolutionDescriptor_t descriptor, Descriptors given)
        : unknown(unknown), how(filtering(descriptor)), tensors{tensor(given[0]), tensor(given[1]), tensor(given[2])} {
        const auto& [x, w, y] = tensors;
        for (const Tensor& one : tensors) demand(one.rank() == how.rank && one.type == x.type, "ranks or types differ");
        demand(x.extents[0] == y.extents[0] && y.extents[1] == w.extents[0], "the output's shape is wrong");
        demand(x.extents[1] == w.extents[1] * how.groups && w.extents[0] % how.groups == 0, "invalid group count");
        for (int k = 0; k < 3; k++) {
            const int room = x.image()[k] + 2 * how.padding[k] - how.dilation[k] * (w.image()[k] - 1) - 1;
            demand(room >= 0 && y.image()[k] == room / how.stride[k] + 1, "the output's size is wrong");
        }
        auto all_have = [&](bool last) { return x.has_layout(last) && w.has_layout(last) && y.has_layout(last); };
        demand(all_have(false) || (how.rank == 2 && all_have(true)), "the layouts are neither all NCHW nor all NHWC");
    }

    std::vector<int> key(int algorithm) const {
        std::vector<int> result{algorithm, unknown, how.groups, tensors[0].type};
        for (Triple part : {how.padding, how.stride, how.dilation})
            result.insert(result.end(), part.begin(), part.end());
        for (const Tensor& one : tensors)
            for (const auto& part : {one.extents, one.strides}) result.insert(result.end(), part.begin(), part.end());
        return result;
    }

    // Of one sample's columns. The deterministic solver needs a little more, so that mixing up the two shows.
    size_t gemm_bytes() const {
        const size_t columns =
            tensors[INPUT].extents[1] * volume(tensors[WEIGHT].image()) * volume(tensors[OUTPUT].image());
        const size_t item_size = tensors[INPUT].nbytes() / tensors[INPUT].size();
        return is_switched_off("MIOPEN_DEBUG_CONV_GEMM") ? 0 : item_size * (columns + how.deterministic);
    }

    std::vector<Range> ranges(Buffers data, void* workspace, size_t nbytes) const {
        demand(!workspace == !nbytes, "the workspace's pointer and size must both be zero, or neither");
        std::vector<Range> result{{workspace, nbytes}};
        for (int role = 0; role < 3; role++) result.push_back({data[role], tensors[role].nbytes()});
        return result;
    }

    void compute(Buffers data, int first_sample) const {
        std::array<std::vector<float>, 3> values;
        for (int role = 0; role < 3; role++)
            values[role] = role == unknown ? std::vector<float>(tensors[role].size()) : tensors[role].read(data[role]);
        const Triple inputs = tensors[INPUT].image(), taps = tensors[WEIGHT].image(), outputs = tensors[OUTPUT].image();
        std::vector<std::array<size_t, 3>> meetings;  // of an input, a tap and an output, within their images
        each(outputs, [&](Triple output) {
            each(taps, [&](Triple tap) {
                Triple input;
                for (int k = 0; k < 3; k++)
                    input[k] = output[k] * how.stride[k] - how.padding[k] + tap[k] * how.dilation[k];
                if (inside(input, inputs))
                    meetings.push_back({flat(input, inputs), flat(tap, taps), flat(output, outputs)});
            });
        });
        const int batch = tensors[INPUT].extents[0], filters = tensors[WEIGHT].extents[0],
                  depth = tensors[WEIGHT].extents[1];
        const int a = (unknown + 1) % 3, b = (unknown + 2) % 3;
        for (int turn = 0; turn < batch; turn++)
            for (int filter = 0; filter < filters; filter++)
                for (int layer = 0; layer < depth; layer++) {
                    const size_t sample = (first_sample + turn) % batch, group = filter / (filters / how.groups);
                    float* images[] = {&values[INPUT][((sample * how.groups + group) * depth + layer) * volume(inputs)],
                                       &values[WEIGHT][(size_t(filter) * depth + layer) * volume(taps)],
                                       &values[OUTPUT][(sample * filters + filter) * volume(outputs)]};
                    for (const auto& at : meetings) images[unknown][at[unknown]] += images[a][at[a]] * images[b][at[b]];
                }
        tensors[unknown].write(const_cast<void*>(data[unknown]), values[unknown]);
    }
};

miopenStatus_t search_bytes(Role unknown, miopenHandle_t handle, miopenConvolutionDescriptor_t descriptor,
                            Descriptors tensors, size_t* nbytes) {
    return call([&] {
        context(handle);
        const Problem checked(unknown, descriptor, tensors);
        *nbytes = 0;  // ROCm 7.2 answers for the solver that it guesses is best, which may be the direct one
    });
}

miopenStatus_t find(Role unknown, miopenHandle_t handle, miopenConvolutionDescriptor_t descriptor, Descriptors tensors,
                    Buffers data, int capacity, int* count, miopenConvAlgoPerf_t* choices, void* workspace,
                    size_t nbytes, bool exhaustive) {
    return call([&] {
        Context& on = context(handle);
        const Problem problem(unknown, descriptor, tensors);
        demand(count && choices && capacity >= 1, "there is no room for the results");
        forbid_in_capture(local_stream(on.stream), hipErrorStreamCaptureUnsupported, "Find was captured");
        if (const char* path = getenv("STANDIN_MIOPEN_LOG"))
            if (FILE* log = fopen(path, "a")) {
                fprintf(log, "find %d exhaustive=%d workspace=%zu\n", unknown, exhaustive, nbytes);
                fclose(log);
            }
        submit(on, problem.ranges(data, workspace, nbytes), [=] {  // its trial runs
            memset(const_cast<void*>(data[unknown]), 0xff, problem.tensors[unknown].nbytes());
        });
        const bool tries_assembly =
            problem.tensors[INPUT].extents[1] >= 32 && !is_switched_off("MIOPEN_DEBUG_GCN_ASM_KERNELS");
        demand(!(tries_assembly && setting("STANDIN_MIOPEN_NO_ASSEMBLY", 0)), "failed to load kernel source",
               miopenStatusUnknownError);
        *count = 0;
        auto offer = [&](int algorithm, size_t needed) {
            on.invokers.emplace(problem.key(algorithm), needed);  // as in MIOpen, an earlier one stays
            if (*count < capacity)
                choices[(*count)++] = {{miopenConvFwdAlgorithm_t(algorithm)}, 1.0f + algorithm, needed};
        };
        // An earlier answer, from the database, is given whether or not the workspace would do for it.
        const size_t needed = problem.gemm_bytes();
        if (needed && (needed <= nbytes || (!exhaustive && on.invokers.count(problem.key(GEMM))))) offer(GEMM, needed);
        if (!is_switched_off("MIOPEN_DEBUG_CONV_DIRECT")) offer(DIRECT, 0);
        demand(*count, "no suitable algorithm was found", miopenStatusUnknownError);
    });
}

miopenStatus_t run(Role unknown, miopenHandle_t handle, miopenConvolutionDescriptor_t descriptor, Descriptors tensors,
                   Buffers data, const void* alpha, const void* beta, int algorithm, void* workspace, size_t nbytes) {
    return call([&] {
        static int runs = 0;
        const Context& on = context(handle);
        const Problem problem(unknown, descriptor, tensors);
        demand_one_and_zero(alpha, beta);
        const auto invoker = on.invokers.find(problem.key(algorithm));
        demand(invoker != on.invokers.end(), "no invoker was registered. Was find executed?", miopenStatusUnknownError);
        demand(nbytes >= invoker->second, "not enough workspace", miopenStatusUnknownError);
        const bool repeats =
            algorithm == DIRECT || (problem.how.deterministic && invoker->second == problem.gemm_bytes());
        const int first_sample = repeats ? 0 : runs++;
        submit(on, problem.ranges(data, workspace, nbytes), [=] {
            if (workspace) memset(workspace, 0xff, nbytes);
            problem.compute(data, first_sample);
        });
    });
}

}  // namespace
}  // namespace standin::dnn

using namespace standin::dnn;
using TensorOf = const miopenTensorDescriptor_t;
using ConvolutionOf = const miopenConvolutionDescriptor_t;

miopenStatus_t miopenCreateConvolutionDescriptor(miopenConvolutionDescriptor_t* descriptor) {
    NOTE_CALL;
    return create<Filtering>(descriptor);
}

miopenStatus_t miopenDestroyConvolutionDescriptor(miopenConvolutionDescriptor_t descriptor) {
    NOTE_CALL;
    return destroy<Filtering>(descriptor);
}

// This resets the group count and the attributes.
miopenStatus_t miopenInitConvolutionNdDescriptor(miopenConvolutionDescriptor_t descriptor, int rank, const int* padding,
                                                 const int* stride, const int* dilation, miopenConvolutionMode_t mode) {
    NOTE_CALL;
    return call([&] {
        demand((rank == 2 || rank == 3) && mode == miopenConvolution, "the stand-in has no such convolution");
        for (int k = 0; k < rank; k++) demand(padding[k] >= 0 && stride[k] >= 1 && dilation[k] >= 1, "invalid steps");
        filtering(descriptor) = {rank, 1, triple(padding, rank, 0), triple(stride, rank, 1), triple(dilation, rank, 1)};
    });
}

miopenStatus_t miopenSetConvolutionGroupCount(miopenConvolutionDescriptor_t descriptor, int groups) {
    NOTE_CALL;
    return call([&] {
        demand(groups >= 1, "invalid group count");
        filtering(descriptor).groups = groups;
    });
}

miopenStatus_t miopenSetConvolutionAttribute(miopenConvolutionDescriptor_t descriptor,
                                             const miopenConvolutionAttrib_t attribute, int value) {
    NOTE_CALL;
    return call([&] {
        demand(attribute == MIOPEN_CONVOLUTION_ATTRIB_DETERMINISTIC && (value == 0 || value == 1), "invalid attribute");
        filtering(descriptor).deterministic = value;
    });
}

miopenStatus_t miopenConvolutionForwardGetWorkSpaceSize(miopenHandle_t handle, TensorOf w, TensorOf x,
                                                        ConvolutionOf how, TensorOf y, size_t* nbytes) {
    NOTE_CALL;
    return search_bytes(OUTPUT, handle, how, {x, w, y}, nbytes);
}

miopenStatus_t miopenFindConvolutionForwardAlgorithm(miopenHandle_t handle, TensorOf x, const void* xs, TensorOf w,
                                                     const void* ws, ConvolutionOf how, TensorOf y, void* ys,
                                                     const int capacity, int* count, miopenConvAlgoPerf_t* choices,
                                                     void* workspace, size_t nbytes, bool exhaustive) {
    NOTE_CALL;
    return find(OUTPUT, handle, how, {x, w, y}, {xs, ws, ys}, capacity, count, choices, workspace, nbytes, exhaustive);
}

miopenStatus_t miopenConvolutionForward(miopenHandle_t handle, const void* alpha, TensorOf x, const void* xs,
                                        TensorOf w, const void* ws, ConvolutionOf how,
                                        miopenConvFwdAlgorithm_t algorithm, const void* beta, TensorOf y, void* ys,
                                        void* workspace, size_t nbytes) {
    NOTE_CALL;
    return run(OUTPUT, handle, how, {x, w, y}, {xs, ws, ys}, alpha, beta, algorithm, workspace, nbytes);
}

miopenStatus_t miopenConvolutionBackwardDataGetWorkSpaceSize(miopenHandle_t handle, TensorOf y, TensorOf w,
                                                             ConvolutionOf how, TensorOf x, size_t* nbytes) {
    NOTE_CALL;
    return search_bytes(INPUT, handle, how, {x, w, y}, nbytes);
}

miopenStatus_t miopenFindConvolutionBackwardDataAlgorithm(miopenHandle_t handle, TensorOf y, const void* ys, TensorOf w,
                                                          const void* ws, ConvolutionOf how, TensorOf x, void* xs,
                                                          const int capacity, int* count, miopenConvAlgoPerf_t* choices,
                                                          void* workspace, size_t nbytes, bool exhaustive) {
    NOTE_CALL;
    return find(INPUT, handle, how, {x, w, y}, {xs, ws, ys}, capacity, count, choices, workspace, nbytes, exhaustive);
}

miopenStatus_t miopenConvolutionBackwardData(miopenHandle_t handle, const void* alpha, TensorOf y, const void* ys,
                                             TensorOf w, const void* ws, ConvolutionOf how,
                                             miopenConvBwdDataAlgorithm_t algorithm, const void* beta, TensorOf x,
                                             void* xs, void* workspace, size_t nbytes) {
    NOTE_CALL;
    return run(INPUT, handle, how, {x, w, y}, {xs, ws, ys}, alpha, beta, algorithm, workspace, nbytes);
}

miopenStatus_t miopenConvolutionBackwardWeightsGetWorkSpaceSize(miopenHandle_t handle, TensorOf y, TensorOf x,
                                                                ConvolutionOf how, TensorOf w, size_t* nbytes) {
    NOTE_CALL;
    return search_bytes(WEIGHT, handle, how, {x, w, y}, nbytes);
}

miopenStatus_t miopenFindConvolutionBackwardWeightsAlgorithm(miopenHandle_t handle, TensorOf y, const void* ys,
                                                             TensorOf x, const void* xs, ConvolutionOf how, TensorOf w,
                                                             void* ws, const int capacity, int* count,
                                                             miopenConvAlgoPerf_t* choices, void* workspace,
                                                             size_t nbytes, bool exhaustive) {
    NOTE_CALL;
    return find(WEIGHT, handle, how, {x, w, y}, {xs, ws, ys}, capacity, count, choices, workspace, nbytes, exhaustive);
}

miopenStatus_t miopenConvolutionBackwardWeights(miopenHandle_t handle, const void* alpha, TensorOf y, const void* ys,
                                                TensorOf x, const void* xs, ConvolutionOf how,
                                                miopenConvBwdWeightsAlgorithm_t algorithm, const void* beta, TensorOf w,
                                                void* ws, void* workspace, size_t nbytes) {
    NOTE_CALL;
    return run(WEIGHT, handle, how, {x, w, y}, {xs, ws, ys}, alpha, beta, algorithm, workspace, nbytes);
}
