"""Turns whatever NumPy takes for an array into one on a device."""

from rocarray._core.runtime.device cimport Device
from rocarray._core.strided cimport Strided


# An operand of work on `device`. An array of ours is returned as it is, whatever its type, and is a ValueError that
# names both devices if it is elsewhere. Anything else (NumPy arrays, scalars, nested lists that may hold arrays of
# ours) is read now, as `numpy.asarray(value, dtype)` reads it. `device` None is `value`'s, or else the current one.
cpdef Strided as_operand(object value, Device device=*, object dtype=*)
# The device of the first array of ours in `value`, which may be nested lists and tuples; None if there is none.
cpdef Device find_device(object value)
cdef int require_device(Strided array, Device device) except -1  # the same ValueError
