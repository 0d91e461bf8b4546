"""Instances of subclasses of `ndarray`. Nothing beneath its methods sees one: each is traded for a plain view."""

from cpython.object cimport Py_TPFLAGS_HEAPTYPE, PyObject, PyObject_Call, PyObject_TypeCheck

from rocarray._core.strided cimport attach, new_view

UNPLACED = object()  # in place of a shape, it stops `ndarray.__new__` from allocating
cdef tuple UNPLACED_ARGUMENTS = (UNPLACED,)
cdef type tensor_type = None


def register_tensor_type(type kind):
    """Name `nn.Tensor`, which is loaded at first use."""
    global tensor_type
    tensor_type = kind


cdef bint is_tensor(object value) noexcept:
    return tensor_type is not None and PyObject_TypeCheck(value, <PyTypeObject*>tensor_type)


cdef Strided unplaced(type kind):
    cdef PyTypeObject* compiled = <PyTypeObject*>kind
    while compiled.tp_flags & Py_TPFLAGS_HEAPTYPE:  # the `__new__` of a class written in Python is not called
        compiled = compiled.tp_base
    return <Strided>compiled.tp_new(kind, <PyObject*>UNPLACED_ARGUMENTS, NULL)


cpdef Strided plain(Strided array):
    """Return the array itself if it is an `ndarray` or a tensor whose gradient is being recorded, or a plain view."""
    if is_plain(array):
        return array
    if is_sealed(array):
        return array._as_operand()
    return new_view(array, array.code, array.rank, array.extents, array.steps, array.offset)


cpdef Strided as_type(Strided array, type kind, object parent):
    """Return an instance of `kind` to take the place of a new array. Its `__array_finalize__` is given `parent`."""
    if type(array) is kind and is_plain(array):
        return array
    array.buffer.check()  # a view of a sealed tensor that no derivative accounts for
    cdef Strided instance = unplaced(kind)
    attach(instance, array.buffer, array.code, array.rank, array.extents, array.steps, array.offset)
    instance.writeable, instance.owner = array.writeable, array.owner
    # As in NumPy, a view's base is not traced back past an array of another type.
    if array.owner is not None and isinstance(parent, Strided) and (<Strided>parent).buffer is array.buffer:
        base = (<Strided>parent).owner
        instance.owner = base if type(base) is kind else parent
    finalize(instance, parent)
    return instance


cpdef object as_type_of(object result, object parent):
    """Give a new view or copy of `parent` its subclass, if it has one. A scalar and a subclass's instance stay."""
    if not is_derived(parent) or not isinstance(result, Strided) or (<Strided>result).is_scalar or is_derived(result):
        return result
    return as_type(<Strided>result, tensor_type if is_tensor(parent) else type(parent), parent)


cdef int finalize(Strided instance, object parent) except -1:
    hook = type(instance).__array_finalize__
    if hook is not None:
        hook(instance, parent)
    return 0


def any_derived(values):
    """Return whether there is an instance of a subclass among the values."""
    for value in values:
        if is_derived(value):
            return True
    return False


def has_gradient(value):
    """Return whether a value that `plain` or `as_operand` gave is a tensor whose gradient is being recorded."""
    return is_tensor(value) and is_sealed(<Strided>value)


def without_gradient(Strided array not None):
    """Return a plain view of an array, a tensor included, for a result that has no derivative, such as an index."""
    return plain(array.detach() if is_sealed(array) else array)


def any_tensor(values):
    """Return whether there is an `nn.Tensor` among the values."""
    for value in values:
        if is_tensor(value):
            return True
    return False


def foremost(values):
    """Return the first array of the highest `__array_priority__` if it is of a subclass, which wins a tie, or None."""
    cdef double priority, highest = 0
    cdef Strided best = None
    for value in values:
        if isinstance(value, Strided):
            priority = value.__array_priority__
            if best is None or priority > highest or (priority == highest and is_plain(best)):
                best, highest = <Strided>value, priority
    return None if best is None or is_plain(best) else best


def all_plain(tuple values):
    """Return the values, with a plain view in place of each instance of a subclass."""
    return [plain(value) if is_derived(value) else value for value in values]


def dispatcher(routine, for_subclasses):
    """Return a function that calls `routine`, or `for_subclasses(arguments, keywords)` if it is given one of them."""

    def dispatch(*arguments, **keywords):
        for value in arguments:
            if is_derived(value):
                return for_subclasses(arguments, keywords)
        if keywords and any_derived(keywords.values()):
            return for_subclasses(arguments, keywords)
        return PyObject_Call(routine, arguments, keywords)

    return dispatch
