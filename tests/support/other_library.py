"""Both ends of DLPack and the CUDA array interface, written with ctypes from their specifications."""

import ctypes
from types import SimpleNamespace

import numpy

import rocarray

Deleter = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
Integers = ctypes.POINTER(ctypes.c_int64)
TYPE_CODES = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}
DEVICE_TYPES = {"cpu": 1, "cuda": 2, "rocm": 10}


class Tensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device", ctypes.c_int32 * 2),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", Integers),
        ("strides", Integers),
        ("byte_offset", ctypes.c_uint64),
    )


class Legacy(ctypes.Structure):
    _fields_ = (("tensor", Tensor), ("context", ctypes.c_void_p), ("deleter", Deleter))


class Versioned(ctypes.Structure):
    _fields_ = (
        ("version", ctypes.c_uint32 * 2),
        ("context", ctypes.c_void_p),
        ("deleter", Deleter),
        ("flags", ctypes.c_uint64),
        ("tensor", Tensor),
    )


def _python(name, result, *parameters):
    return ctypes.PYFUNCTYPE(result, *parameters)((name, ctypes.pythonapi))


_new_capsule = _python("PyCapsule_New", ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)
_contents = _python("PyCapsule_GetPointer", ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
_rename = _python("PyCapsule_SetName", ctypes.c_int, ctypes.py_object, ctypes.c_char_p)
capsule_name = _python("PyCapsule_GetName", ctypes.c_char_p, ctypes.py_object)
_USED = {b"dltensor": b"used_dltensor", b"dltensor_versioned": b"used_dltensor_versioned"}
_LENT = []  # a deleter may be called after its test has ended


def claim(capsule):
    """Take a capsule's struct, as a consumer does. `release` gives it back."""
    name = capsule_name(capsule)
    managed = (Legacy if name == b"dltensor" else Versioned).from_address(_contents(capsule, name))
    _rename(capsule, _USED[name])
    return managed


def release(managed):
    managed.deleter(ctypes.addressof(managed))


class Producer:
    """Offers an array's memory as another library's. `changes` replace fields of the tensor."""

    def __init__(self, array, *, version=(1, 0), flags=0, **changes):
        self.array, self.version, self.flags = array, version, flags
        self.requests, self.deleted = [], []
        self.fields = {
            "data": array.data.ptr,
            "device": (DEVICE_TYPES[array.device.kind], array.device.index),
            "code": TYPE_CODES.get(array.dtype.kind),
            "bits": 8 * array.itemsize,
            "lanes": 1,
            "shape": array.shape,
            "strides": [stride // array.itemsize for stride in array.strides],
            **changes,
        }

    def __dlpack_device__(self):
        return self.fields["device"]

    def __dlpack__(self, **request):
        if self.version is None and request.keys() - {"stream"}:
            raise TypeError("__dlpack__() got an unexpected keyword argument")
        self.requests.append(request)
        fields = {"ndim": len(self.fields["shape"]), **self.fields}
        for name in ("shape", "strides"):
            fields[name] = None if fields[name] is None else (ctypes.c_int64 * len(fields[name]))(*fields[name])
        kept, deleted = [self.array], self.deleted
        deleter = Deleter(lambda _: deleted.append(kept.clear()))
        if self.version is None:
            managed, name = Legacy(Tensor(**fields), None, deleter), b"dltensor"
        else:
            managed, name = Versioned(self.version, None, deleter, self.flags, Tensor(**fields)), b"dltensor_versioned"
        _LENT.append(managed)
        return _new_capsule(ctypes.addressof(managed), name, None)


def interface_of(array, **changes):
    """An object that has nothing but a CUDA array interface, for an array's memory. It names no stream."""
    interface = {
        "version": 3,
        "shape": array.shape,
        "typestr": array.dtype.str,
        "strides": array.strides,
        "data": (array.data.ptr, False),
    }
    return SimpleNamespace(__cuda_array_interface__={**interface, **changes}, array=array)


def read_on(stream, address, count, dtype="float64"):
    """The elements at an address as work on `stream` finds them: nothing else is waited for."""
    interface = {"version": 3, "shape": (count,), "typestr": numpy.dtype(dtype).str, "data": (address, True)}
    with stream:
        return rocarray.asarray(SimpleNamespace(__cuda_array_interface__=interface)).tolist()
