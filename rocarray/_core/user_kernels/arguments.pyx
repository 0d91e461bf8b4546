"""Turns the Python arguments of a raw launch into the values of the kernel's parameters, or says why it cannot."""

cimport cython
from cpython.long cimport PyLong_AsLongLongAndOverflow, PyLong_AsUnsignedLongLongMask
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy

from rocarray._core.attributes cimport DataPointer
from rocarray._core.dtypes cimport (
    COMPLEX128, FLOAT32, FLOAT64, UINT64, Constant, item_size, scalar_code, to_constant
)
from rocarray._core.runtime.stream cimport current_stream
from rocarray._core.strided cimport Strided
from rocarray._core.subclassing cimport is_sealed, plain
from rocarray._core.transfer cimport download, upload

import numpy

from rocarray._core.user_kernels.checks import check_parameter_bytes

cdef size_t MOST_ALIGNMENT = 64
cdef object host_array = numpy.ndarray, host_scalar = numpy.generic


@cython.final
@cython.no_gc
@cython.freelist(8)
cdef class Arguments:
    def __dealloc__(self):
        PyMem_Free(self.addresses)


@cython.final
cdef class Signature:
    def __cinit__(self, str name not None, parameters):
        cdef size_t least = 0  # a struct's alignment is not known
        self.name = name
        for kind, size in parameters:
            self.nbytes += -self.nbytes % min(<size_t>(size & -size), MOST_ALIGNMENT)  # an alignment divides the size
            self.slots.push_back(Slot(ord(kind), size, self.nbytes))
            self.nbytes += size
            least += size + (-least % <size_t>size if kind in "pcif" else 0)
        check_parameter_bytes(name, least)

    cdef Arguments pack(self, tuple values, Stream stream):
        cdef size_t position, count = self.slots.size()
        if <size_t>len(values) != count:
            raise TypeError(f"{self.name} takes {count} argument{'s' * (count != 1)}, and was given {len(values)}")
        cdef Arguments packed = Arguments.__new__(Arguments)
        packed.addresses = <void**>PyMem_Malloc(count * sizeof(void*) + MOST_ALIGNMENT + self.nbytes)
        if packed.addresses == NULL:
            raise MemoryError
        cdef char* storage = <char*>(packed.addresses + count)
        storage += -(<size_t>storage) % MOST_ALIGNMENT
        for position in range(count):
            packed.addresses[position] = storage + self.slots[position].offset
            value = values[position]
            if isinstance(value, Strided):
                put_array(self, packed, position, <Strided>value, stream)
            elif type(value) is DataPointer:
                put_array(self, packed, position, (<DataPointer>value).array, stream)
            else:
                put_value(self, position, value, packed.addresses[position])
        return packed

    cdef int check_guarded(self, Arguments arguments) except -1:
        for position, before, stand_in in arguments.guarded:
            if download(stand_in).tobytes() != before.tobytes():
                raise ValueError(
                    f"{label(self, position)} is a read-only scalar, such as `a[i]` or `a.sum()`, and the kernel wrote "
                    "to it, which changes no array. Pass a view instead: `a[i:i+1]` or `a[i, ...]`"
                )
        return 0


cdef str label(Signature signature, size_t position):
    return f"{signature.name}: args[{position}]"


cdef int refuse(Signature signature, size_t position, str given, str advice="") except -1:
    cdef Slot slot = signature.slots[position]
    if slot.kind in b"pc":
        wanted = "a pointer"
    elif slot.kind == b"f":
        wanted = "a float" if slot.size == 4 else "a double"
    else:
        wanted = f"{'an integer' if slot.kind == b'i' else 'a value'} of {slot.size} byte{'s' * (slot.size != 1)}"
    raise TypeError(f"{label(signature, position)} is {given}, and the kernel takes {wanted}{advice and '. '}{advice}")


cdef int put_array(Signature signature, Arguments packed, size_t position, Strided array, Stream stream) except -1:
    cdef Slot* slot = &signature.slots[position]
    cdef bint write = slot.kind != b"c"
    if is_sealed(array):
        array = plain(array)
    if slot.size != sizeof(void*) or slot.kind == b"f":
        refuse(signature, position, "an array", "For its value, pass `array.item()`" if array.count == 1 else "")
    if array.buffer.device is not stream.device:
        raise ValueError(
            f"{label(signature, position)} is on {array.buffer.device}, and the launch is on {stream.device}. "
            f"Move it with `array.to_device({str(stream.device)!r})`"
        )
    if array.is_scalar and slot.kind == b"i":  # surely meant as a number, and its address would pass for one
        refuse(signature, position, "a scalar on the device", "For its value, pass `array.item()`")
    if write and not array.writeable:
        if array.is_scalar:
            array = guard(signature, packed, position, array, stream)
        elif slot.kind == b"p":
            raise ValueError(
                f"{label(signature, position)} is read-only, and the kernel could write to it: "
                "declare the parameter as a pointer to const, or pass a copy"
            )
    cdef char* start = array.buffer.borrow(stream, write, signature.name)
    (<char**>packed.addresses[position])[0] = start + array.offset
    packed.array_bytes += min(<size_t>array.count * item_size(array.code), array.buffer.nbytes)
    return 0


cdef Strided guard(Signature signature, Arguments packed, size_t position, Strided scalar, Stream stream):
    """A copy for the kernel to use. Many kernels leave `const` off what they only read, so only a write is refused."""
    if stream.capture is not None or current_stream(stream.device).capture is not None:
        raise ValueError(
            f"{label(signature, position)} is a read-only scalar, and a graph could not check that the kernel leaves "
            "it alone: declare the parameter as a pointer to const, or pass a view such as `a[i:i+1]`"
        )
    before = download(scalar)
    cdef Strided stand_in = upload(before, stream.device)
    if packed.guarded is None:
        packed.guarded = []
    packed.guarded.append((position, before, stand_in))
    return stand_in


cdef int put_value(Signature signature, size_t position, object value, void* to) except -1:
    cdef Slot* slot = &signature.slots[position]
    cdef bint is_pointer = slot.kind in b"pc"
    cdef bint takes_integer = slot.kind == b"i" or (slot.kind == b"?" and slot.size <= 8)
    cdef int code = scalar_code(value)
    if code >= 0:
        if code <= UINT64 and takes_integer and <size_t>item_size(code) != slot.size:
            return put_integer(signature, position, int(value), to)
        if <size_t>item_size(code) == slot.size and (
            slot.kind in b"o?" or (FLOAT32 <= code <= FLOAT64 if slot.kind == b"f" else code <= UINT64)
        ):
            return put_constant(value, code, to)
        return refuse(signature, position, f"a numpy.{value.dtype}", "" if is_pointer else "Convert it to that type")
    if isinstance(value, int) and (takes_integer or is_pointer):
        return put_integer(signature, position, value, to)
    if isinstance(value, (int, float)) and (slot.kind == b"f" or (slot.kind == b"?" and slot.size == 8)):
        return put_constant(value, FLOAT32 if slot.size == 4 else FLOAT64, to)
    if isinstance(value, complex) and slot.kind in b"o?" and slot.size == 16:
        return put_constant(value, COMPLEX128, to)
    if value is None and slot.size == sizeof(void*) and slot.kind != b"f":
        return put_integer(signature, position, 0, to)
    return put_other(signature, position, value, to)


cdef int put_other(Signature signature, size_t position, object value, void* to) except -1:
    cdef Slot* slot = &signature.slots[position]
    cdef bytes data
    if isinstance(value, (host_array, host_scalar)):
        dtype = value.dtype
        if value.size != 1 or (slot.kind in b"pc" and isinstance(value, host_array)):
            return refuse(signature, position, "a NumPy array", "Put it on the device with `rocarray.asarray`")
        if dtype.hasobject or dtype.kind in "UMm" or not dtype.isnative:
            return refuse(signature, position, f"of dtype {dtype}, which no kernel can read")
        if dtype.names is None and isinstance(value, host_array) and scalar_code(value.flat[0]) >= 0:
            return put_value(signature, position, value.flat[0], to)
        if value.nbytes != slot.size:
            advice = "A struct's dtype needs the padding that C++ gives it: see `numpy.dtype(..., align=True)`"
            return refuse(signature, position, f"a value of {value.nbytes} bytes", advice if dtype.names else "")
        data = value.tobytes()
        memcpy(to, <const char*>data, slot.size)
        return 0
    if isinstance(getattr(value, "ptr", None), int) and slot.size == sizeof(void*) and slot.kind != b"f":
        return put_integer(signature, position, value.ptr, to)  # another library's pointer or handle
    is_number = isinstance(value, (int, float, complex)) and slot.kind in b"o?"
    given = "None" if value is None else f"of type {type(value).__name__}"
    return refuse(signature, position, given, "Pass a NumPy scalar of that type" if is_number else "")


cdef inline int put_constant(object value, int code, void* to) except -1:
    cdef Constant constant
    to_constant(value, code, &constant)
    memcpy(to, &constant, item_size(code))
    return 0


cdef int put_integer(Signature signature, size_t position, object value, void* to) except -1:
    """As in C++, signed and unsigned values pass for each other. One that would lose bits is refused."""
    cdef size_t size = signature.slots[position].size
    cdef int overflow = 0
    cdef int64_t number = PyLong_AsLongLongAndOverflow(value, &overflow)
    cdef bint fits
    if overflow:
        fits = size == 8 and value >> 64 == 0
    else:
        fits = size == 8 or -(1LL << (8 * size - 1)) <= number < 1LL << (8 * size)
    if not fits:
        raise OverflowError(f"{label(signature, position)} is {value}, and the kernel takes only {8 * size} bits")
    cdef uint64_t bits = PyLong_AsUnsignedLongLongMask(value) if overflow else <uint64_t>number
    memcpy(to, &bits, size)
    return 0
