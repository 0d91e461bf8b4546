"""The objects behind `ndarray.flags` and `ndarray.data`."""

from libc.stdint cimport int64_t, uintptr_t

from rocarray._core.dtypes cimport UINT8
from rocarray._core.exchange.memory cimport ImportedBuffer
from rocarray._core.layout cimport is_c_contiguous, is_f_contiguous
from rocarray._core.runtime.buffer cimport Buffer
from rocarray._core.strided cimport new_view

from operator import index as as_index

cdef tuple SHOWN = ("C_CONTIGUOUS", "F_CONTIGUOUS", "OWNDATA", "WRITEABLE", "ALIGNED", "WRITEBACKIFCOPY")
cdef dict KEYS = {
    **{key: key.lower() for key in (*SHOWN, "FORC", "FNC", "BEHAVED", "CARRAY", "FARRAY")},
    **dict(zip("CFOWAX", map(str.lower, SHOWN))),
    "CONTIGUOUS": "c_contiguous",
    "FORTRAN": "f_contiguous",
    "B": "behaved",
    "CA": "carray",
    "FA": "farray",
}


cdef class Flags:
    """Facts about an array's memory, by attribute (`flags.c_contiguous`) or by key (`flags["C_CONTIGUOUS"]`)."""

    def __cinit__(self, Strided array not None):
        self.array = array

    @property
    def c_contiguous(self):
        """Whether the elements lie side by side, the last axis changing fastest."""
        return is_c_contiguous(self.array)

    @property
    def f_contiguous(self):
        """Whether the elements lie side by side, the first axis changing fastest."""
        return is_f_contiguous(self.array)

    @property
    def contiguous(self):
        """The same as `c_contiguous`."""
        return self.c_contiguous

    @property
    def fortran(self):
        """The same as `f_contiguous`."""
        return self.f_contiguous

    @property
    def forc(self):
        """Whether the array is contiguous in either order."""
        return self.f_contiguous or self.c_contiguous

    @property
    def fnc(self):
        """Whether the array is contiguous in Fortran's order and not in C's."""
        return self.f_contiguous and not self.c_contiguous

    @property
    def behaved(self):
        """Whether the array is aligned and writeable."""
        return self.writeable

    @property
    def carray(self):
        """Whether the array is `behaved` and `c_contiguous`."""
        return self.behaved and self.c_contiguous

    @property
    def farray(self):
        """Whether the array is `behaved` and `fnc`."""
        return self.behaved and self.fnc

    @property
    def owndata(self):
        """Whether the array is no view of another, of this library's or not."""
        return self.array.owner is None and not isinstance(self.array.buffer, ImportedBuffer)

    @property
    def aligned(self):
        """True: devices hold only aligned elements."""
        return True

    @property
    def writebackifcopy(self):
        """False: no array is copied back to another."""
        return False

    @property
    def writeable(self):
        """Whether elements may be assigned. A view cannot be made writeable while its base is not."""
        return self.array.writeable

    @writeable.setter
    def writeable(self, bint allowed):
        if self.array.is_scalar:
            raise ValueError("Cannot set flags on array scalars.")
        if allowed and self.array.owner is not None and not self.array.owner.writeable:
            raise ValueError("cannot set WRITEABLE flag to True of this array: its base is read-only")
        if allowed and isinstance(self.array.buffer, ImportedBuffer) and (<ImportedBuffer>self.array.buffer).read_only:
            raise ValueError("cannot set WRITEABLE flag to True of this array: its memory was imported read-only")
        self.array.writeable = allowed

    def __getitem__(self, key):
        return getattr(self, KEYS[key])

    def __setitem__(self, key, value):
        if KEYS[key] != "writeable":
            raise KeyError(f"the flag {key} cannot be set")
        self.writeable = value

    def __eq__(self, other):
        return all([self[key] == other[key] for key in SHOWN]) if isinstance(other, Flags) else NotImplemented

    def __repr__(self):
        return "".join([f"  {key} : {self[key]}\n" for key in SHOWN])


cdef class DataPointer:
    """Where an array's first element is. It keeps that memory alive."""

    def __cinit__(self, Strided array not None):
        self.array = array

    @property
    def ptr(self):
        """The address on the device, for other libraries. From now on, work on this memory is not deferred."""
        cdef char* start = self.array.buffer.export()
        return 0 if start == NULL else <uintptr_t>(start + self.array.offset)

    @property
    def device(self):
        """The Device on which the address is valid."""
        return self.array.buffer.device

    def __int__(self):
        return self.ptr

    def __add__(self, nbytes):
        cdef int64_t offset = self.array.offset + as_index(nbytes), none = 0, step = 1
        cdef Buffer buffer = self.array.buffer
        if not (0 <= offset <= <int64_t>buffer.nbytes or isinstance(buffer, ImportedBuffer)):  # whose end is unknown
            raise ValueError(f"the pointer would be at byte {offset} of an allocation of {buffer.nbytes} bytes")
        return DataPointer(new_view(self.array, UINT8, 1, &none, &step, offset))

    def __radd__(self, nbytes):
        return self + nbytes

    def __sub__(self, nbytes):
        return self + -as_index(nbytes)


def locate(Strided array not None):
    """Return an address space and the first element's address in it, without a flush: for comparing, not for use."""
    if array.buffer.escaped:  # another buffer may stand for the same memory
        return array.buffer.device, <uintptr_t>array.buffer.pointer + array.offset
    return array.buffer, array.offset
