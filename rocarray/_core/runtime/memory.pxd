"""What happens when a pool's cache cannot serve a request."""

from rocarray._core.runtime.device cimport Device
from rocarray._core.runtime.pool cimport Arena, Block, Pool


cdef Block* obtain(Device device, Pool pool, Arena* arena, size_t nbytes) except NULL
cpdef str describe_size(object nbytes)
cdef str describe_limit(Device device)  # a sentence to add to an error, if the user has set one
