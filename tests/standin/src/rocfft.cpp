// The stand-in rocFFT: mixed-radix transforms in double precision, put on the execution info's stream.
// Arguments are checked as the header and the manual document. It takes every liberty that the real one has:
//
// - A real inverse destroys its input, and before ROCm 6 so does a real forward transform. Work buffers are filled.
// - A real inverse of a spectrum that is not Hermitian is wrong.
// - A small real transform of several axes is refused. The real one is wrong while certain complex plans are alive.
// - A plan owns device memory, and making one ends every capture, as the synchronous hipMemcpy in the real one does.
#include <rocfft/rocfft.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdio>
#include <cstring>

#include "runtime.h"

using namespace standin;

extern const char* const STANDIN_ROCFFT_VERSION;

namespace {

using Complex = std::complex<double>;
using Sizes = std::vector<size_t>;  // the fastest dimension first

constexpr size_t TABLE_BYTES = 4096;

// How a batch lies in one buffer.
struct Side {
    rocfft_array_type type = rocfft_array_type_unset;
    size_t offset = 0, distance = 0;
    Sizes strides, extents;
};

struct Description {
    Side in, out;
};

struct Plan : Description {
    Device* device;
    rocfft_transform_type kind;
    bool is_double, complete = false, destroyed = false;
    Sizes lengths;
    size_t count, work_bytes;
    void* tables = nullptr;
};

struct Info {
    hipStream_t stream = nullptr;
    void* work = nullptr;
    size_t work_bytes = 0;
};

auto& descriptions() { return immortal<Handles<rocfft_plan_description, Description>>(); }
auto& plans() { return immortal<Handles<rocfft_plan, Plan>>(); }
auto& infos() { return immortal<Handles<rocfft_execution_info, Info>>(); }
bool is_set_up = false;

void require(bool condition, rocfft_status status) {
    if (!condition) throw status;
}

template <class Body>
rocfft_status fft(Body body, bool needs_setup = true) {
    std::lock_guard<std::recursive_mutex> held(lock());
    try {
        standin::require(is_set_up || !needs_setup, hipErrorNotInitialized, "rocfft_setup has not been called");
        body();
        return rocfft_status_success;
    } catch (rocfft_status status) {
        return status;
    } catch (const Refusal& refusal) {
        fprintf(stderr, "stand-in rocFFT: %s\n", refusal.why.c_str());
        return rocfft_status_failure;
    }
}

// ---- layouts

size_t product(const Sizes& sizes) {
    size_t total = 1;
    for (size_t size : sizes) total *= size;
    return total;
}

// The place of a transform's element number `index` in an array with these strides.
size_t place(size_t index, const Sizes& extents, const Sizes& strides) {
    size_t total = 0;
    for (size_t axis = 0; axis < extents.size(); index /= extents[axis++])
        total += index % extents[axis] * strides[axis];
    return total;
}

Sizes dense(const Sizes& extents) {
    Sizes strides = {1};
    for (size_t axis = 1; axis < extents.size(); axis++) strides.push_back(strides.back() * extents[axis - 1]);
    return strides;
}

// Fills in the defaults, and refuses a layout in which two elements are one.
void settle(Side& side, rocfft_array_type type, Sizes extents, size_t count) {
    require(side.type == type || side.type == rocfft_array_type_unset, rocfft_status_invalid_array_type);
    if (type == rocfft_array_type_hermitian_interleaved) extents[0] = extents[0] / 2 + 1;
    side.type = type;
    side.extents = extents;
    if (side.strides.empty()) side.strides = dense(extents);
    require(side.strides.size() == extents.size(), rocfft_status_invalid_strides);
    if (!side.distance) side.distance = side.strides.back() * extents.back();
    std::multimap<size_t, size_t> by_stride = {{side.distance, count}};
    for (size_t axis = 0; axis < extents.size(); axis++) by_stride.insert({side.strides[axis], extents[axis]});
    size_t reach = 1;
    for (auto [stride, extent] : by_stride) {
        require(extent == 1 || stride >= reach, rocfft_status_invalid_strides);
        reach += stride * (extent - 1);
    }
}

size_t item_bytes(const Plan& plan, const Side& side) {
    return (plan.is_double ? 8 : 4) * (side.type == rocfft_array_type_real ? 1 : 2);
}

size_t span_bytes(const Plan& plan, const Side& side) {
    size_t last = place(product(side.extents) - 1, side.extents, side.strides) + (plan.count - 1) * side.distance;
    return (side.offset + last + 1) * item_bytes(plan, side);
}

// ---- arithmetic

// `roots` are the n * root_step roots of unity.
void transform_line(const Complex* from, size_t step, Complex* to, size_t n, const Complex* roots, size_t root_step) {
    if (n == 1) return void(*to = *from);
    size_t radix = 2;
    while (n % radix) radix++;
    size_t part = n / radix;
    for (size_t r = 0; r < radix; r++)
        transform_line(from + r * step, step * radix, to + r * part, part, roots, root_step * radix);
    std::vector<Complex> column(radix);
    for (size_t k = 0; k < part; k++) {
        for (size_t r = 0; r < radix; r++) column[r] = to[r * part + k];
        for (size_t term = k; term < n; term += part) {
            to[term] = column[0];
            for (size_t r = 1; r < radix; r++) to[term] += column[r] * roots[r * term % n * root_step];
        }
    }
}

void transform_all(std::vector<Complex>& values, const Sizes& lengths, int sign) {
    size_t step = 1;
    for (size_t n : lengths) {
        std::vector<Complex> roots(n), line(n);
        for (size_t k = 0; k < n; k++) roots[k] = std::polar(1.0, sign * 2 * M_PI * k / n);
        for (size_t block = 0; block < values.size(); block += n * step) {
            for (size_t first = block; first < block + step; first++) {
                transform_line(&values[first], step, line.data(), n, roots.data(), 1);
                for (size_t k = 0; k < n; k++) values[first + k * step] = line[k];
            }
        }
        step *= n;
    }
}

// The element whose frequencies are the negatives of this one's.
size_t mirror(size_t index, const Sizes& lengths) {
    size_t total = 0, step = 1;
    for (size_t n : lengths) {
        total += (n - index / step % n) % n * step;
        step *= n;
    }
    return total;
}

template <class Real>
void compute(const Plan& plan, const void* source, void* target) {
    const Side &in = plan.in, &out = plan.out;
    const Sizes whole = dense(plan.lengths);
    bool forward = plan.kind == rocfft_transform_type_complex_forward || in.type == rocfft_array_type_real;
    std::vector<Complex> values(product(plan.lengths));
    for (size_t batch = 0; batch < plan.count; batch++) {
        for (size_t index = 0; index < product(in.extents); index++) {
            size_t at = in.offset + batch * in.distance + place(index, in.extents, in.strides);
            Complex& value = values[place(index, in.extents, whole)];
            if (in.type == rocfft_array_type_real) value = static_cast<const Real*>(source)[at];
            else value = static_cast<const std::complex<Real>*>(source)[at];
        }
        for (size_t index = 0; index < values.size(); index++)
            if (index % plan.lengths[0] >= in.extents[0]) values[index] = conj(values[mirror(index, plan.lengths)]);
        transform_all(values, plan.lengths, forward ? -1 : 1);
        for (size_t index = 0; index < product(out.extents); index++) {
            size_t at = out.offset + batch * out.distance + place(index, out.extents, out.strides);
            Complex value = values[place(index, out.extents, whole)];
            if (out.type == rocfft_array_type_real) static_cast<Real*>(target)[at] = value.real() + value.imag();
            else static_cast<std::complex<Real>*>(target)[at] = value;
        }
    }
}

bool destroys_input(const Plan& plan) {
    return plan.kind == rocfft_transform_type_real_inverse ||
           (plan.kind == rocfft_transform_type_real_forward && strcmp(STANDIN_ROCFFT_VERSION, "1.0.25") < 0);
}

void end_captures(Device& device) {
    for (auto& stream : device.streams)
        forbid_in_capture(*stream, hipErrorStreamCaptureImplicit, "a plan is made or destroyed during a capture");
}

}  // namespace

rocfft_status rocfft_setup() {
    NOTE_CALL;
    auto body = [] {
        standin::require(!is_set_up, hipErrorInvalidValue, "rocfft_setup is to be called once");
        is_set_up = true;
    };
    return fft(body, false);
}

rocfft_status rocfft_get_version_string(char* text, size_t capacity) {
    NOTE_CALL;
    if (!text) return rocfft_status_failure;
    if (capacity < 30) return rocfft_status_invalid_arg_value;
    strcpy(text, STANDIN_ROCFFT_VERSION);
    return rocfft_status_success;
}

rocfft_status rocfft_plan_description_create(rocfft_plan_description* description) {
    NOTE_CALL;
    return fft([&] { *description = descriptions().add(std::make_shared<Description>()); });
}

rocfft_status rocfft_plan_description_destroy(rocfft_plan_description description) {
    NOTE_CALL;
    return fft([&] { descriptions().remove(description); });
}

rocfft_status rocfft_plan_description_set_data_layout(rocfft_plan_description description, rocfft_array_type in_type,
                                                      rocfft_array_type out_type, const size_t* in_offsets,
                                                      const size_t* out_offsets, size_t in_rank,
                                                      const size_t* in_strides, size_t in_distance, size_t out_rank,
                                                      const size_t* out_strides, size_t out_distance) {
    NOTE_CALL;
    auto side = [](rocfft_array_type type, const size_t* offsets, size_t rank, const size_t* strides, size_t distance) {
        return Side{type, offsets ? *offsets : 0, distance, strides ? Sizes(strides, strides + rank) : Sizes(), {}};
    };
    return fft([&] {
        *descriptions()[description] = {side(in_type, in_offsets, in_rank, in_strides, in_distance),
                                        side(out_type, out_offsets, out_rank, out_strides, out_distance)};
    });
}

rocfft_status rocfft_plan_create(rocfft_plan* handle, rocfft_result_placement placement, rocfft_transform_type kind,
                                 rocfft_precision precision, size_t rank, const size_t* lengths, size_t count,
                                 const rocfft_plan_description description) {
    NOTE_CALL;
    return fft([&] {
        auto plan = std::make_shared<Plan>();
        plan->device = &current_device();
        *handle = plans().add(plan);  // the caller destroys it, whatever the status
        require(1 <= rank && rank <= 3, rocfft_status_invalid_dimensions);
        require(lengths && count, rocfft_status_invalid_arg_value);
        require(unsigned(kind) <= rocfft_transform_type_real_inverse, rocfft_status_invalid_arg_value);
        standin::require(placement == rocfft_placement_notinplace && unsigned(precision) <= rocfft_precision_double,
                         hipErrorNotSupported, "transforms in place and in half precision are not modelled");
        if (description) static_cast<Description&>(*plan) = *descriptions()[description];
        plan->kind = kind;
        plan->is_double = precision == rocfft_precision_double;
        plan->lengths.assign(lengths, lengths + rank);
        plan->count = count;
        require(product(plan->lengths) > 0, rocfft_status_invalid_dimensions);
        auto in = rocfft_array_type_complex_interleaved, out = in;
        if (kind >= rocfft_transform_type_real_forward)
            in = rocfft_array_type_real, out = rocfft_array_type_hermitian_interleaved;
        if (kind == rocfft_transform_type_real_inverse) std::swap(in, out);
        settle(plan->in, in, plan->lengths, count);
        settle(plan->out, out, plan->lengths, count);
        standin::require(kind < rocfft_transform_type_real_forward || rank == 1 || lengths[0] * lengths[1] > 16384,
                         hipErrorNotSupported, "a small real plane may get the twiddle factors of a complex plan");
        bool one_kernel = rank == 1 && lengths[0] % 2 == 0;
        plan->work_bytes = one_kernel ? 0 : count * product(plan->lengths) * (plan->is_double ? 16 : 8);
        end_captures(*plan->device);
        require(hipMalloc(&plan->tables, TABLE_BYTES) == hipSuccess, rocfft_status_failure);
        plan->complete = true;
    });
}

rocfft_status rocfft_plan_destroy(rocfft_plan handle) {
    NOTE_CALL;
    return fft([&] {
        auto plan = plans()[handle];
        end_captures(*plan->device);
        plans().remove(handle);
        plan->destroyed = true;
        require(hipFree(plan->tables) == hipSuccess, rocfft_status_failure);
    });
}

rocfft_status rocfft_plan_get_work_buffer_size(const rocfft_plan plan, size_t* nbytes) {
    NOTE_CALL;
    return fft([&] { *nbytes = plans()[plan]->work_bytes; });
}

rocfft_status rocfft_execution_info_create(rocfft_execution_info* info) {
    NOTE_CALL;
    return fft([&] { *info = infos().add(std::make_shared<Info>()); });
}

rocfft_status rocfft_execution_info_destroy(rocfft_execution_info info) {
    NOTE_CALL;
    return fft([&] { infos().remove(info); });
}

rocfft_status rocfft_execution_info_set_stream(rocfft_execution_info info, void* stream) {
    NOTE_CALL;
    return fft([&] { infos()[info]->stream = static_cast<hipStream_t>(stream); });
}

rocfft_status rocfft_execution_info_set_work_buffer(rocfft_execution_info info, void* work, size_t nbytes) {
    NOTE_CALL;
    return fft([&] {
        require(work, rocfft_status_invalid_work_buffer);
        infos()[info]->work = work;
        infos()[info]->work_bytes = nbytes;
    });
}

rocfft_status rocfft_execute(const rocfft_plan handle, void* sources[], void* targets[], rocfft_execution_info given) {
    NOTE_CALL;
    return fft([&] {
        std::shared_ptr<const Plan> plan = plans()[handle];
        Info info = given ? *infos()[given] : Info();
        require(plan->complete && sources && targets, rocfft_status_failure);
        standin::require(plan->device == &current_device(), hipErrorInvalidDevice, "the plan is another device's");
        // Without one the real library would allocate, behind the pool's back.
        require(info.work_bytes >= plan->work_bytes, rocfft_status_invalid_work_buffer);
        char *source = static_cast<char*>(*sources), *target = static_cast<char*>(*targets);
        size_t source_bytes = span_bytes(*plan, plan->in), target_bytes = span_bytes(*plan, plan->out);
        // Its kernels read an even number of reals as half as many complex numbers.
        standin::require((uintptr_t(source) | uintptr_t(target)) % (plan->is_double ? 16 : 8) == 0,
                         hipErrorInvalidValue, "a buffer is not aligned as a complex number");
        standin::require(source + source_bytes <= target || target + target_bytes <= source, hipErrorInvalidValue,
                         "the buffers of a transform that is not in place overlap");
        auto check_memory = [=] {
            require_on_device(*plan->device, source, source_bytes);
            require_on_device(*plan->device, target, target_bytes);
            if (plan->work_bytes) require_on_device(*plan->device, info.work, plan->work_bytes);
        };
        check_memory();
        enqueue(local_stream(info.stream), [=] {
            standin::require(!plan->destroyed, hipErrorIllegalAddress, "a plan was destroyed before its work had run");
            check_memory();  // it may have been freed meanwhile
            isolate(*plan->device);
            if (plan->work_bytes) memset(info.work, 0xff, plan->work_bytes);
            (plan->is_double ? compute<double> : compute<float>)(*plan, source, target);
            if (plan->work_bytes) memset(info.work, 0xff, plan->work_bytes);
            if (destroys_input(*plan)) memset(source, 0xff, source_bytes);
        });
    });
}
