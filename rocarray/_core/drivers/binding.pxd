"""Fill a struct of function pointers from a library."""

from libc.string cimport memcpy


cdef inline int bind(void* functions, size_t nbytes, object library, object symbols) except -1:
    """`symbols` names the struct's members in order, and the library has them all."""
    cdef bytes table = library.table(symbols)
    if <size_t>len(table) != nbytes:
        raise SystemError("a table of symbols does not match its declarations")
    memcpy(functions, <const char*>table, nbytes)
    return 0
