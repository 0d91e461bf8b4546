"""Moves elements between the host and a device, and between devices. For array-likes, see `conversion`."""

from rocarray._core.dtypes cimport Constant
from rocarray._core.runtime.device cimport Device
from rocarray._core.strided cimport Strided


# A new array with the values that the NumPy array `host` has at the call, in the same order of axes.
# With `non_blocking` it never waits for the stream, and pinned memory is read later, in stream order.
cpdef Strided upload(object host, Device device, bint non_blocking=*)
# A new NumPy array, laid out as `array.copy(order)` would be.
cpdef object download(Strided array, object order=*)
# Fill the NumPy array `out`, which has the shape of `array` and any layout. Another dtype is cast unchecked.
cpdef int download_into(Strided array, object out) except -1
cdef int read_element(Strided array, Constant* value) except -1  # the one at `array.offset`
cpdef Strided move(Strided array, Device device, bint non_blocking=*)  # a copy on another device
cpdef object share_with_numpy(Strided array)  # an export: a NumPy view of an array on the CPU
