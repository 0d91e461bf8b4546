"""The settings of the per-call paths."""

cdef bint fusion_enabled() noexcept
cpdef bint strict_transfers() except -1
