"""DLPack's structs, and the capsules that carry them from one owner to the next."""

cimport cython
from cpython.mem cimport PyMem_RawCalloc, PyMem_RawFree
from cpython.object cimport PyObject
from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_IsValid, PyCapsule_New, PyCapsule_SetName
from cpython.ref cimport Py_INCREF, Py_XDECREF
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t, uintptr_t

from rocarray._core.strided cimport MAX_DIMS

from collections import namedtuple


cdef extern from "Python.h":
    bint Py_IsInitialized() nogil

cdef struct DLTensor:
    void* data
    int32_t device_type
    int32_t device_id
    int32_t ndim
    uint8_t type_code
    uint8_t bits
    uint16_t lanes
    int64_t* shape
    int64_t* strides
    uint64_t byte_offset

cdef struct Legacy:  # DLManagedTensor
    DLTensor tensor
    void* context
    void (*deleter)(Legacy*) noexcept nogil

cdef struct Versioned:  # DLManagedTensorVersioned
    uint32_t major
    uint32_t minor
    void* context
    void (*deleter)(Versioned*) noexcept nogil
    uint64_t flags
    DLTensor tensor

cdef struct Export:  # one allocation, which the shape and the strides follow
    Legacy legacy
    Versioned versioned
    PyObject* owner

VERSION = (1, 0)
READ_ONLY, IS_COPIED = 1, 2

# `element` is a type code, bits and lanes. The strides count elements, and None is C order.
Tensor = namedtuple("Tensor", "address device element shape strides flags owner")


cdef void release(void* context) noexcept nogil:
    # A consumer may let go on any thread, and after the interpreter has gone.
    if Py_IsInitialized():
        with gil:
            Py_XDECREF((<Export*>context).owner)
            PyMem_RawFree(context)


cdef void delete_legacy(Legacy* managed) noexcept nogil:
    release(managed.context)


cdef void delete_versioned(Versioned* managed) noexcept nogil:
    release(managed.context)


cdef void drop_unclaimed(object capsule) noexcept:
    if PyCapsule_IsValid(capsule, "dltensor"):
        delete_legacy(<Legacy*>PyCapsule_GetPointer(capsule, "dltensor"))
    elif PyCapsule_IsValid(capsule, "dltensor_versioned"):
        delete_versioned(<Versioned*>PyCapsule_GetPointer(capsule, "dltensor_versioned"))


def pack(described, bint versioned):
    """Return a capsule for a Tensor. Its consumer holds the owner from then on."""
    cdef int axis, rank = len(described.shape)
    cdef DLTensor tensor
    cdef Export* export = <Export*>PyMem_RawCalloc(1, sizeof(Export) + 2 * rank * sizeof(int64_t))
    if export == NULL:
        raise MemoryError
    try:
        tensor.data, tensor.byte_offset, tensor.ndim = <void*><uintptr_t>described.address, 0, rank
        tensor.device_type, tensor.device_id = described.device
        tensor.type_code, tensor.bits, tensor.lanes = described.element
        tensor.shape = <int64_t*>(export + 1)
        tensor.strides = tensor.shape + rank
        for axis in range(rank):
            tensor.shape[axis], tensor.strides[axis] = described.shape[axis], described.strides[axis]
        owner = described.owner
        if versioned:
            export.versioned = Versioned(VERSION[0], VERSION[1], export, delete_versioned, described.flags, tensor)
            capsule = PyCapsule_New(&export.versioned, "dltensor_versioned", drop_unclaimed)
        else:
            export.legacy = Legacy(tensor, export, delete_legacy)
            capsule = PyCapsule_New(&export.legacy, "dltensor", drop_unclaimed)
    except BaseException:
        PyMem_RawFree(export)
        raise
    Py_INCREF(owner)
    export.owner = <PyObject*>owner
    return capsule


@cython.final
cdef class Claim:
    """A producer's tensor, which is given back when this dies."""

    cdef Legacy* legacy
    cdef Versioned* versioned

    def __dealloc__(self):
        if self.legacy != NULL and self.legacy.deleter != NULL:
            self.legacy.deleter(self.legacy)
        if self.versioned != NULL and self.versioned.deleter != NULL:
            self.versioned.deleter(self.versioned)


def unpack(capsule):
    """Take the tensor out of a capsule, and return it as a Tensor."""
    cdef Claim claim = Claim.__new__(Claim)
    cdef DLTensor* tensor
    cdef uint64_t flags = 0
    if PyCapsule_IsValid(capsule, "dltensor_versioned"):
        claim.versioned = <Versioned*>PyCapsule_GetPointer(capsule, "dltensor_versioned")
        PyCapsule_SetName(capsule, "used_dltensor_versioned")
        if claim.versioned.major != VERSION[0]:
            raise BufferError(f"from_dlpack: the tensor is of DLPack {claim.versioned.major}, and rocarray reads 1.x")
        tensor, flags = &claim.versioned.tensor, claim.versioned.flags
    elif PyCapsule_IsValid(capsule, "dltensor"):
        claim.legacy = <Legacy*>PyCapsule_GetPointer(capsule, "dltensor")
        PyCapsule_SetName(capsule, "used_dltensor")
        tensor = &claim.legacy.tensor
    else:
        raise BufferError(f"from_dlpack: __dlpack__ returned {capsule!r}, which is not an unused DLPack capsule")
    if not 0 <= tensor.ndim <= MAX_DIMS:
        raise BufferError(f"from_dlpack: the tensor has {tensor.ndim} axes, and an array has at most {MAX_DIMS}")
    if tensor.ndim and tensor.shape == NULL:
        raise BufferError("from_dlpack: the tensor has axes but no shape")
    return Tensor(
        <uintptr_t>tensor.data + tensor.byte_offset,
        (tensor.device_type, tensor.device_id),
        (tensor.type_code, tensor.bits, tensor.lanes),
        integers(tensor.shape, tensor.ndim),
        None if tensor.strides == NULL else integers(tensor.strides, tensor.ndim),
        flags,
        claim,
    )


cdef tuple integers(const int64_t* values, int count):
    return tuple([values[position] for position in range(count)])
