"""Basic indexing and assignment. An index that holds an array, a list or a bool is handed to the routines."""

from cpython.number cimport PyIndex_Check, PyNumber_AsSsize_t
from cpython.object cimport PyObject
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from rocarray._core.conversion cimport as_operand, find_device
from rocarray._core.dtypes cimport Constant, dtype_of, from_constant, is_integer, item_size, scalar_code, to_constant
from rocarray._core.layout cimport same_view, shape_text
from rocarray._core.runtime.device cimport Device
from rocarray._core.runtime.stream cimport Stream, current_stream
from rocarray._core.strided cimport MAX_DIMS, as_scalar, attach, new_array, new_view
from rocarray._core.subclassing cimport is_sealed, plain
from rocarray._core.transfer cimport read_element
from rocarray._core.views cimport copy_as, warn_of_lost_imaginary
from rocarray._core.window.record cimport record_copy, record_fill

import numpy

from rocarray._core.upcalls import ROUTINES


cdef extern from "Python.h":
    PyObject** PySequence_Fast_ITEMS(object sequence)
    int PySlice_Unpack(object slice, Py_ssize_t* start, Py_ssize_t* stop, Py_ssize_t* step) except -1
    Py_ssize_t PySlice_AdjustIndices(Py_ssize_t length, Py_ssize_t* start, Py_ssize_t* stop, Py_ssize_t step)


cdef enum Kind:  # what an index selects; a larger kind in any of its parts decides
    ELEMENT  # an integer for every axis
    VIEW
    COPY  # basic, but for a 0-d array in place of an integer, which NumPy answers with a copy
    ADVANCED

cdef struct Selection:
    int rank
    int64_t offset
    int64_t extents[MAX_DIMS]
    int64_t steps[MAX_DIMS]

cdef str VALID_INDICES = (
    "only integers, slices (`:`), ellipsis (`...`), numpy.newaxis (`None`) and integer or boolean arrays "
    "are valid indices"
)


cdef int kind_of_part(object part) except -1:
    """Classify a part of an index that is not an int, a slice, `...` or None."""
    if isinstance(part, Strided):
        if (<Strided>part).is_scalar and is_integer((<Strided>part).code):
            return ELEMENT
    elif not isinstance(part, (bool, numpy.bool, numpy.ndarray)):
        if PyIndex_Check(part):
            return ELEMENT
        if find_device(part) is not None:
            return ADVANCED
        part = numpy.asarray(part)
        if part.size == 0:
            return ADVANCED
    elif isinstance(part, bool):
        return ADVANCED
    if part.dtype.kind not in "biu":
        raise IndexError(VALID_INDICES)
    return COPY if part.ndim == 0 and part.dtype.kind != "b" else ADVANCED


cdef inline int add_axis(Selection* selection, int64_t extent, int64_t step) except -1:
    if selection.rank == MAX_DIMS:
        raise IndexError(f"number of dimensions must be within [0, {MAX_DIMS}], but the index asks for more")
    selection.extents[selection.rank] = extent
    selection.steps[selection.rank] = step
    selection.rank += 1
    return 0


cdef inline int64_t position_on(Strided array, int axis, object index) except -1:
    cdef int64_t extent = array.extents[axis], position = PyNumber_AsSsize_t(index, IndexError)
    if not -extent <= position < extent:
        raise IndexError(f"index {position} is out of bounds for axis {axis} with size {extent}")
    return position + extent if position < 0 else position


cdef int select(Strided array, object key, Selection* selection) except -1:
    """Return the Kind of `key` and, unless that is ADVANCED, the elements that it selects."""
    cdef PyObject* single = <PyObject*>key
    cdef PyObject** parts = &single
    cdef Py_ssize_t place, count = 1, indexed = 0, start, stop, step, length
    cdef int axis = 0, kind = ELEMENT
    cdef bint has_ellipsis = False
    if isinstance(key, tuple):
        parts, count = PySequence_Fast_ITEMS(key), len(<tuple>key)

    for place in range(count):
        part = <object>parts[place]
        if part is Ellipsis:
            if has_ellipsis:
                raise IndexError("an index can only have a single ellipsis ('...')")
            has_ellipsis = True
        elif part is not None:
            indexed += 1
            if type(part) is not slice and type(part) is not int:
                kind = max(kind, kind_of_part(part))
    if kind == ADVANCED:
        return kind
    if indexed > array.rank:
        raise IndexError(f"too many indices for array: array is {array.rank}-dimensional, but {indexed} were indexed")

    selection.rank, selection.offset = 0, array.offset
    for place in range(count):
        part = <object>parts[place]
        if type(part) is slice:
            PySlice_Unpack(part, &start, &stop, &step)
            length = PySlice_AdjustIndices(array.extents[axis], &start, &stop, step)
            if length:
                selection.offset += start * array.steps[axis]
            add_axis(selection, length, array.steps[axis] * (step if length > 1 else 1))
            axis += 1
        elif part is None:
            add_axis(selection, 1, 0)
        elif part is Ellipsis:
            for _ in range(array.rank - indexed):
                add_axis(selection, array.extents[axis], array.steps[axis])
                axis += 1
        else:
            selection.offset += position_on(array, axis, part) * array.steps[axis]
            axis += 1
    for axis in range(axis, array.rank):
        add_axis(selection, array.extents[axis], array.steps[axis])
    return max(kind, VIEW) if selection.rank or has_ellipsis else ELEMENT


cdef inline Strided view_of(Strided array, const Selection* selection):
    return new_view(array, array.code, selection.rank, selection.extents, selection.steps, selection.offset)


cdef Strided copy_element(Strided array, const Selection* selection):
    cdef Device device = array.buffer.device
    cdef Strided element = new_array(device, array.code, 0, NULL, NULL)
    cdef Stream stream
    cdef const char* source
    # On the CPU, with no work to wait for, moving a few bytes costs far less than recording that they should be moved.
    if device.is_host and array.buffer.pending is None and array.buffer.failure is None:
        stream = current_stream(device)
        if stream.capture is None:
            source = array.buffer.borrow(stream, False, "read") + selection.offset
            element.buffer.allocate(stream)
            memcpy(element.buffer.pointer, source, item_size(array.code))
            return element
    record_copy(element, view_of(array, selection))
    return element


cdef object get_item(Strided array, object key):
    cdef Selection selection
    cdef int kind = select(array, key, &selection)
    if kind == ADVANCED:
        return ROUTINES["ndarray.get_advanced"](plain(array), key)
    if kind == ELEMENT:
        element = as_scalar(copy_element(array, &selection))
        (<Strided>element).is_element = array.rank != 0
        return element
    cdef Strided view = view_of(array, &selection)
    return copy_as(view, view.code, b"K") if kind == COPY or array.is_scalar else view


cdef int set_scalar(Strided scalar, object key, object value) except -1:
    """NumPy refuses this. But the Array API has no scalars, and Dask and SciPy assign to a reduction's result."""
    if scalar.is_element:
        raise TypeError("this scalar is a copy of an array's element, and does not support item assignment")
    if scalar.buffer.escaped:
        raise TypeError("a scalar whose address has been given out does not support item assignment: copy it first")
    cdef Strided changed = copy_as(scalar, scalar.code, b"K")  # other scalars may share its memory
    set_item(changed, key, value)
    attach(scalar, changed.buffer, scalar.code, 0, NULL, NULL, changed.offset)
    scalar.writeable = False
    return 0


cdef int set_item(Strided array, object key, object value) except -1:
    cdef Selection selection
    if array.is_scalar:
        return set_scalar(array, key, value)
    require_writeable(array)
    cdef int kind = select(array, key, &selection)
    if kind == ADVANCED:
        ROUTINES["ndarray.set_advanced"](plain(array), key, value)
        return 0
    if kind == ELEMENT:
        return fill(view_of(array, &selection), value)
    return assign(view_of(array, &selection), value)


cdef inline int require_writeable(Strided array) except -1:
    if not array.writeable:
        raise ValueError("assignment destination is read-only")
    return 0


cdef inline bint is_python_number(object value) noexcept:
    return type(value) is float or type(value) is int or type(value) is bool or type(value) is complex


cdef int fill(Strided target, object value) except -1:
    cdef Constant constant
    require_writeable(target)
    if not is_python_number(value) and scalar_code(value) != target.code:
        if find_device(value) is not None:
            if not isinstance(value, Strided) or (<Strided>value).rank:
                raise ValueError("setting an array element with a sequence.")
            return assign(target, value)
        # Storing an element checks its range, which a cast would not.
        element = numpy.empty((), dtype_of(target.code))
        element[()] = value
        value = element
    to_constant(value, target.code, &constant)
    return record_fill(target, &constant)


cdef bint fits(Strided source, Strided target) noexcept:
    """Whether `source` broadcasts to `target`, once any extra leading axes of extent 1 are dropped."""
    cdef int axis, lead = target.rank - source.rank
    for axis in range(source.rank):
        if source.extents[axis] != 1 and (axis + lead < 0 or source.extents[axis] != target.extents[axis + lead]):
            return False
    return True


cdef int assign(Strided target, object value) except -1:
    cdef Strided source
    require_writeable(target)
    if isinstance(value, Strided):
        source = as_operand(value, target.buffer.device)
        if is_sealed(source):
            raise ROUTINES["tensor.plain_target"]()
        if same_view(source, target):  # how `a[i] += x` ends
            return 0
        warn_of_lost_imaginary(source.code, target.code)
    elif is_python_number(value) or isinstance(value, numpy.generic):
        return fill(target, value)
    else:
        if isinstance(value, numpy.ndarray):
            value = numpy.asarray(value)  # assignment takes the bare elements, without any mask
        source = as_operand(value, target.buffer.device, dtype_of(target.code))
        if source.rank > target.rank and isinstance(value, (list, tuple)):
            raise ValueError(
                "setting an array element with a sequence. The requested array would exceed the maximum number of "
                f"dimension of {target.rank}."
            )
    if not fits(source, target):
        raise ValueError(
            f"could not broadcast input array from shape {shape_text(source.extents, source.rank)} "
            f"into shape {shape_text(target.extents, target.rank)}"
        )
    return record_copy(target, source)


cdef object python_value(Strided array):
    cdef Constant value
    read_element(array, &value)
    return from_constant(&value, array.code)


cdef object read_item(Strided array, tuple index):
    cdef int64_t flat, offset = array.offset
    cdef int axis
    if len(index) == 1 and isinstance(index[0], tuple):
        index = tuple(index[0])
    if len(index) == 0:
        if array.count != 1:
            raise ValueError("can only convert an array of size 1 to a Python scalar")
        return python_value(array)
    if len(index) == array.rank:
        for axis in range(array.rank):
            offset += position_on(array, axis, index[axis]) * array.steps[axis]
    elif len(index) == 1:
        flat = PyNumber_AsSsize_t(index[0], IndexError)
        if not -array.count <= flat < array.count:
            raise IndexError(f"index {flat} is out of bounds for size {array.count}")
        if flat < 0:
            flat += array.count
        for axis in range(array.rank - 1, -1, -1):
            offset += flat % array.extents[axis] * array.steps[axis]
            flat //= array.extents[axis]
    else:
        raise ValueError("incorrect number of indices for array")
    return python_value(new_view(array, array.code, 0, NULL, NULL, offset))
