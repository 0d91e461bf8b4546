"""The state of a tensor, and the recording of an operation on tensors."""

cimport cython

from rocarray._core.ndarray cimport ndarray
from rocarray._core.strided cimport Strided
from rocarray.nn._autograd.graph cimport Node, alias


@cython.final
cdef class Leaf(Node):
    cdef object tensor  # a weak reference
    cdef dict afterwards  # hooks


cdef class Tracked(ndarray):
    cdef Node node  # None unless it requires a gradient
    cdef Strided values  # likewise
    cdef size_t writes  # of the values' buffer, when `node` last described them
    cdef size_t earlier_writes  # the same, before the last change in place
    cdef bint views_leaf  # it is a leaf that requires a gradient, or a view of one
    cdef Tracked gradient
    cdef Leaf leaf  # its latest node as a leaf, whose hooks outlast a time in which it requires no gradient
    cdef public bint _is_element  # it is the copy that indexing makes of one element


cpdef object values(object value)
cpdef bint needs_grad(object value) except -1
cpdef Tracked track(Strided result, str name, tuple inputs, tuple pullbacks, tuple saved=*)
cdef Tracked new_tensor(Strided array, Node node)
cdef tuple parents_of(tuple inputs)
cdef Tracked result_of(Node node, Strided result, tuple inputs)


cdef inline Strided unwrap(Strided array):
    if not isinstance(array, Tracked):
        return array
    return alias(array) if (<Tracked>array).node is None else (<Tracked>array).values
