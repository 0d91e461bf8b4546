// The stand-in MIOpen's batch normalization, for training. As in the library, the variance is the mean square less the
// squared mean, in float.
#include "miopen.h"

namespace standin::dnn {
namespace {

struct Channels {
    Tensor data, parameters;

    Channels(miopenBatchNormMode_t mode, std::initializer_list<miopenTensorDescriptor_t> alike,
             miopenTensorDescriptor_t per_channel)
        : data(tensor(*alike.begin())), parameters(tensor(per_channel)) {
        demand(mode == miopenBNSpatial && data.rank() == 2, "the stand-in has no such normalization");
        for (miopenTensorDescriptor_t other : alike)
            demand(tensor(other).type == data.type && tensor(other).extents == data.extents, "the tensors differ");
        demand(data.type != miopenBFloat16, "the NCHW kernels would read bfloat16 as float");
        demand(data.has_layout(false), "the fast NHWC kernels are not built for every GPU");
        demand(parameters.type == miopenFloat, "the gradient's kernels do not compile for half parameters");
        demand(parameters.extents == std::vector<int>{1, data.extents[1], 1, 1}, "the parameters' shape is wrong");
    }

    float count() const { return data.size() / data.extents[1]; }
    int of(size_t element) const { return element / volume(data.image()) % data.extents[1]; }

    template <class Term>
    std::vector<float> sums(Term term) const {
        std::vector<double> wide(data.extents[1]);
        for (size_t i = 0; i < data.size(); i++) wide[of(i)] += term(i);
        return {wide.begin(), wide.end()};
    }

    std::vector<Range> ranges(std::initializer_list<const void*> large,
                              std::initializer_list<const void*> small) const {
        std::vector<Range> result;
        for (const void* begin : large) result.push_back({begin, data.nbytes()});
        for (const void* begin : small) result.push_back({begin, parameters.nbytes()});
        return result;
    }
};

}  // namespace
}  // namespace standin::dnn

using namespace standin::dnn;
using TensorOf = const miopenTensorDescriptor_t;

miopenStatus_t miopenBatchNormalizationForwardTraining(miopenHandle_t handle, miopenBatchNormMode_t mode, void* alpha,
                                                       void* beta, TensorOf x_of, const void* xs, TensorOf y_of,
                                                       void* ys, TensorOf per_channel, void* weights, void* biases,
                                                       double momentum, void* running_means, void* running_variances,
                                                       double epsilon, void* means, void* inverses) {
    NOTE_CALL;
    return call([&] {
        const Channels channels(mode, {x_of, y_of}, per_channel);
        demand_one_and_zero(alpha, beta);
        const auto ranges =
            channels.ranges({xs, ys}, {weights, biases, running_means, running_variances, means, inverses});
        submit(context(handle), ranges, [=] {
            const Tensor& small = channels.parameters;
            std::vector<float> x = channels.data.read(xs), weight = small.read(weights), bias = small.read(biases);
            std::vector<float> running_mean = small.read(running_means),
                               running_variance = small.read(running_variances);
            std::vector<float> mean = channels.sums([&](size_t i) { return x[i]; });
            std::vector<float> inverse = channels.sums([&](size_t i) { return x[i] * x[i]; });
            const float n = channels.count();
            for (size_t c = 0; c < mean.size(); c++) {
                mean[c] /= n;
                const float variance = std::max(inverse[c] / n - mean[c] * mean[c], 0.0f);
                inverse[c] = 1 / std::sqrt(variance + float(epsilon));
                running_mean[c] = (1 - momentum) * running_mean[c] + momentum * mean[c];
                running_variance[c] =
                    (1 - momentum) * running_variance[c] + momentum * variance * (n > 1 ? n / (n - 1) : 1);
            }
            for (size_t i = 0; i < x.size(); i++) {
                const int c = channels.of(i);
                x[i] = (x[i] - mean[c]) * inverse[c] * weight[c] + bias[c];
            }
            channels.data.write(ys, x);
            small.write(means, mean);
            small.write(inverses, inverse);
            small.write(running_means, running_mean);
            small.write(running_variances, running_variance);
        });
    });
}

miopenStatus_t miopenBatchNormalizationBackward(miopenHandle_t handle, miopenBatchNormMode_t mode, const void* alpha,
                                                const void* beta, const void* parameter_alpha,
                                                const void* parameter_beta, TensorOf x_of, const void* xs,
                                                TensorOf dy_of, const void* dys, TensorOf dx_of, void* dxs,
                                                TensorOf per_channel, const void* weights, void* dweights,
                                                void* dbiases, double, const void* means, const void* inverses) {
    NOTE_CALL;
    return call([&] {
        const Channels channels(mode, {x_of, dy_of, dx_of}, per_channel);
        demand_one_and_zero(alpha, beta);
        demand_one_and_zero(parameter_alpha, parameter_beta);
        submit(context(handle), channels.ranges({xs, dys, dxs}, {weights, dweights, dbiases, means, inverses}), [=] {
            const Tensor& small = channels.parameters;
            const std::vector<float> weight = small.read(weights), mean = small.read(means),
                                     inverse = small.read(inverses);
            std::vector<float> x = channels.data.read(xs), dy = channels.data.read(dys);
            for (size_t i = 0; i < x.size(); i++) x[i] = (x[i] - mean[channels.of(i)]) * inverse[channels.of(i)];
            const std::vector<float> dbias = channels.sums([&](size_t i) { return dy[i]; });
            const std::vector<float> dweight = channels.sums([&](size_t i) { return dy[i] * x[i]; });
            for (size_t i = 0; i < x.size(); i++) {
                const int c = channels.of(i);
                dy[i] = (dy[i] - (dbias[c] + x[i] * dweight[c]) / channels.count()) * inverse[c] * weight[c];
            }
            channels.data.write(dxs, dy);
            small.write(dweights, dweight);
            small.write(dbiases, dbias);
        });
    });
}
