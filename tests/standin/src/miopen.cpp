// The stand-in MIOpen: handles and tensor descriptors.
#include "miopen.h"

using namespace standin;
using namespace standin::dnn;

const char* miopenGetErrorString(miopenStatus_t status) {
    NOTE_CALL;
    switch (status) {
        case miopenStatusBadParm:
            return "miopenStatusBadParm";
        case miopenStatusInternalError:
            return "miopenStatusInternalError";
        case miopenStatusNotImplemented:
            return "miopenStatusNotImplemented";
        case miopenStatusUnsupportedOp:
            return "miopenStatusUnsupportedOp";
        default:
            return "miopenStatusUnknownError";
    }
}

miopenStatus_t miopenCreate(miopenHandle_t* handle) {
    NOTE_CALL;
    Context made;
    const miopenStatus_t status = call([&] { made.device = &current_device(); });
    return status != miopenStatusSuccess ? status : create(handle, made);
}

miopenStatus_t miopenSetStream(miopenHandle_t handle, miopenAcceleratorQueue_t stream) {
    NOTE_CALL;
    return call([&] {
        local_stream(stream);
        context(handle).stream = stream;
    });
}

miopenStatus_t miopenCreateTensorDescriptor(miopenTensorDescriptor_t* descriptor) {
    NOTE_CALL;
    return create<Tensor>(descriptor);
}

miopenStatus_t miopenSetTensorDescriptor(miopenTensorDescriptor_t descriptor, miopenDataType_t type, int count,
                                         const int* extents, const int* strides) {
    NOTE_CALL;
    return call([&] {
        for (int k = 0; k < count; k++) demand(extents[k] > 0 && strides[k] > 0, "lengths and strides must be > 0");
        *all<Tensor, miopenTensorDescriptor_t>()[descriptor] = {
            type, {extents, extents + count}, {strides, strides + count}};
    });
}

miopenStatus_t miopenDestroyTensorDescriptor(miopenTensorDescriptor_t descriptor) {
    NOTE_CALL;
    return destroy<Tensor>(descriptor);
}
