"""Every setting, and the only code that reads ROCARRAY_* variables."""

cdef bint fusion_enabled() noexcept
cpdef bint strict_transfers() except -1
