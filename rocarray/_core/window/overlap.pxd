"""Cheap, conservative tests of whether strided views share bytes."""

from libc.stdint cimport int64_t
from libc.stdlib cimport llabs


cdef struct Region:
    int64_t start  # of the element at index zero
    int item_size
    int rank
    const int64_t* extents
    const int64_t* steps


cdef inline (int64_t, int64_t) bounds(const Region* region, int64_t modulus) noexcept nogil:
    """The lowest byte and one past the highest, leaving out axes that step by a multiple of a nonzero `modulus`."""
    cdef int64_t low = region.start, high = region.start + region.item_size, reach
    cdef int axis
    for axis in range(region.rank):
        if modulus and region.steps[axis] % modulus == 0:
            continue
        reach = region.steps[axis] * (region.extents[axis] - 1)
        if reach < 0:
            low += reach
        else:
            high += reach
    return low, high


cdef inline bint apart(const Region* a, const Region* b, int64_t modulus) noexcept nogil:
    """Whether the two regions' addresses differ, in themselves or modulo a nonzero `modulus`."""
    cdef int64_t a_low, a_high, b_low, b_high, gap
    a_low, a_high = bounds(a, modulus)
    b_low, b_high = bounds(b, modulus)
    if modulus == 0:
        return a_high <= b_low or b_high <= a_low
    gap = ((b_low - a_low) % modulus + modulus) % modulus
    return a_high - a_low <= gap and gap + b_high - b_low <= modulus


cdef inline bint may_overlap(const Region* a, const Region* b) noexcept nogil:
    """False only for disjoint regions. Taking addresses modulo a step tells columns and colours of a grid apart."""
    cdef int axis
    if apart(a, b, 0):
        return False
    for axis in range(a.rank):
        if a.steps[axis] and apart(a, b, llabs(a.steps[axis])):
            return False
    for axis in range(b.rank):
        if b.steps[axis] and apart(a, b, llabs(b.steps[axis])):
            return False
    return True


cdef inline bint may_overlap_itself(const Region* region) noexcept nogil:
    """False only if all elements are distinct. The axes must go from the longest step to the shortest."""
    cdef int64_t span = region.item_size
    cdef int axis
    for axis in reversed(range(region.rank)):
        if llabs(region.steps[axis]) < span:
            return True
        span += llabs(region.steps[axis]) * (region.extents[axis] - 1)
    return False
