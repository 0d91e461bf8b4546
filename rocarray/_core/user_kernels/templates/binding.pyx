"""What the calls of both kinds of kernel share: reading the arguments, and packing them for a launch."""

cimport cython
from cpython.mem cimport PyMem_Malloc
from cpython.object cimport PyObject
from libc.string cimport memcpy

from rocarray._core.conversion cimport require_device
from rocarray._core.dtypes cimport (
    BOOL, COMPLEX128, FLOAT64, INT64, TYPE_COUNT, Constant, item_size, scalar_code, to_constant
)
from rocarray._core.layout cimport broadcast_extents, has_shape, is_c_contiguous, same_view, shape_text
from rocarray._core.runtime.device cimport current_device
from rocarray._core.strided cimport new_array
from rocarray._core.subclassing cimport is_plain, plain
from rocarray._core.views cimport copy_as
from rocarray._core.window.overlap cimport Region, may_overlap

from rocarray._core.exchange import producers
from rocarray._core.user_kernels.checks import check_parameter_bytes


@cython.final
cdef class Instance:
    pass


cdef class Template:
    """The base of both kernels, which supply `_instantiate` and `_compile`."""

    def __init__(self, str name not None, tuple inputs not None, tuple outputs not None, bint reduce_dims):
        self.name, self.reduce_dims, self.instances = name, reduce_dims, {}
        self.nin, self.nout, self.nargs = len(inputs), len(outputs), len(inputs) + len(outputs)
        self.names = tuple([parameter.name for parameter in inputs + outputs])
        self.roles.clear()
        for parameter in inputs + outputs:
            self.roles.push_back(Role(parameter.raw, not parameter.is_const))

    cdef str label(self, Py_ssize_t position):
        return f"{self.name}: the argument for {self.names[position]!r}"

    cdef Call bind(self, tuple args, Stream stream):
        cdef Py_ssize_t position, count = len(args)
        cdef string kinds  # an array's type code, or TYPE_COUNT more than a scalar's
        cdef Strided array
        if self.instances is None:
            raise TypeError(f"this {type(self).__name__} was never initialized")
        if count != self.nin and count != self.nargs:
            raise TypeError(
                f"{self.name} takes {self.nin} argument{'s' * (self.nin != 1)}, or {self.nargs} with its outputs, "
                f"and was given {count}"
            )
        cdef Call call = Call.__new__(Call)
        call.template, call.values = self, list(args)
        call.device = None if stream is None else stream.device
        for position in range(count):
            value = args[position]
            if not isinstance(value, Strided):
                if position < self.nin and number_code(value) >= 0:
                    kinds.push_back(TYPE_COUNT + number_code(value))
                    continue
                value = foreign_array(self, position, value)
            array = <Strided>value
            if self.roles[position].written and not array.writeable:
                refuse_read_only(self, position, array)
            if call.device is None:
                call.device = array.buffer.device
            elif call.device is not array.buffer.device:
                require_device(array, call.device)
            call.values[position] = array if is_plain(array) else plain(array)
            kinds.push_back(array.code)
        if call.device is None:
            call.device = current_device()

        key = (call.device, <bytes>kinds)
        call.instance = <Instance>self.instances.get(key)
        if call.instance is None:
            call.instance = Instance.__new__(Instance)
            call.instance.codes, call.instance.operation = self._instantiate(*key)
            call.instance.variants = {}
            self.instances[key] = call.instance
        return call


cdef inline int number_code(object value) noexcept:
    cdef int code = scalar_code(value)
    if code >= 0:
        return code
    if isinstance(value, int):
        return BOOL if type(value) is bool else INT64
    return FLOAT64 if isinstance(value, float) else COMPLEX128 if isinstance(value, complex) else -1


cdef Strided foreign_array(Template template, Py_ssize_t position, object value):
    on_host = isinstance(value, (list, tuple)) or hasattr(type(value), "__array_interface__")
    cdef Strided array = None if on_host else producers.view_of(value)
    if array is None:
        wanted = "an array on the device" + " or a number" * (position < template.nin)
        advice = ". Put it there with `rocarray.asarray`" * on_host
        raise TypeError(f"{template.label(position)} must be {wanted}, not {type(value).__name__}{advice}")
    return array


cdef int refuse_read_only(Template template, Py_ssize_t position, Strided array) except -1:
    if array.is_scalar:
        raise TypeError(
            f"{template.label(position)} is a read-only scalar, such as `a[i]` or `a.sum()`, so writing to it would "
            "change no array. Pass a view instead: `a[i, ...]` or `a[i:i+1]`"
        )
    raise ValueError(f"{template.label(position)} is read-only, and the kernel writes to it")


cdef bint share_bytes(Strided a, Strided b) noexcept:
    if a.buffer is not b.buffer and not (a.buffer.escaped and b.buffer.escaped):
        return False
    cdef Region first = Region(<int64_t>a.buffer.pointer + a.offset, item_size(a.code), a.rank, a.extents, a.steps)
    cdef Region second = Region(<int64_t>b.buffer.pointer + b.offset, item_size(b.code), b.rank, b.extents, b.steps)
    return a.count and b.count and may_overlap(&first, &second)


@cython.final
@cython.no_gc
cdef class Call:
    cdef Strided looped(self, Py_ssize_t position):
        value = self.values[position]
        return <Strided>value if isinstance(value, Strided) and not self.template.roles[position].raw else None

    cdef bint broadcast(self, Py_ssize_t count) except -1:
        cdef vector[PyObject*] arrays
        cdef Py_ssize_t position
        for position in range(count):
            if self.looped(position) is not None:
                arrays.push_back(<PyObject*>self.values[position])
        self.rank = broadcast_extents(arrays.data(), arrays.size(), self.extents)
        return not arrays.empty()

    cdef int make_outputs(self, int rank, const int64_t* extents) except -1:
        cdef Py_ssize_t position
        cdef Strided out
        for position in range(self.template.nin, self.template.nargs):
            if position == len(self.values):
                self.values.append(new_array(self.device, self.instance.codes[position], rank, extents, NULL))
            elif (out := self.looped(position)) is not None and not has_shape(out, rank, extents):
                raise ValueError(
                    f"{self.template.label(position)} has the shape {shape_text(out.extents, out.rank)}, "
                    f"and the result has {shape_text(extents, rank)}"
                )
        return 0

    cdef tuple results(self, tuple args):
        cdef Py_ssize_t at, given = len(args)
        return tuple([
            args[at] if at < given and isinstance(args[at], Strided) else self.values[at]
            for at in range(self.template.nin, self.template.nargs)
        ])

    cdef int separate_inputs(self, bint elementwise) except -1:
        cdef Py_ssize_t position, output
        cdef Strided source, out
        for position in range(self.template.nin):
            source = self.looped(position)
            if source is None or self.template.roles[position].written:
                continue
            for output in range(self.template.nin, self.template.nargs):
                out = self.looped(output)
                if out is not None and share_bytes(source, out) and not (elementwise and same_view(source, out)):
                    self.values[position] = copy_as(source, source.code, b"K")
                    break
        return 0

    cdef int64_t step(self, Strided array, int axis) noexcept:
        axis += array.rank - self.rank
        return array.steps[axis] if axis >= 0 and array.extents[axis] != 1 else 0

    cdef void merge_axes(self, Space* space, Py_ssize_t count) noexcept:
        cdef int axis, kept = 0
        cdef int64_t extent
        cdef bint joins
        cdef Py_ssize_t position
        cdef Strided array
        for axis in range(space.rank):
            extent = space.extents[axis]
            if extent == 1:
                continue
            joins = kept > 0
            for position in range(count if joins else 0):
                if (array := self.looped(position)) is not None:
                    joins &= self.step(array, space.axes[kept - 1]) == self.step(array, space.axes[axis]) * extent
            if joins:
                kept -= 1
                extent *= space.extents[kept]
            space.axes[kept], space.extents[kept] = space.axes[axis], extent
            kept += 1
        if kept == 0 and space.rank:  # one axis, so that a single element needs no kernel of its own
            space.extents[0], kept = 1, 1
        space.rank = kept

    cdef int put_indexer(self, const Space* space) except -1:
        self.words.push_back(size_of(space))
        return put_axes(self, space.extents, space.rank)

    cdef int put_value(self, Py_ssize_t position, const Space* space, Stream stream) except -1:
        cdef Constant constant
        cdef int64_t steps[MAX_DIMS]
        cdef int axis, rank
        cdef bint dense
        value = self.values[position]
        if not isinstance(value, Strided):
            to_constant(value, self.instance.codes[position], &constant)
            self.words.push_back(constant.words[0])
            self.words.push_back(constant.words[1])
            self.layout.append(2, <char>-1)
            return 0
        cdef Strided array = <Strided>value
        cdef Role role = self.template.roles[position]
        self.words.push_back(<int64_t>array.buffer.borrow(stream, role.written, self.template.name) + array.offset)
        self.array_bytes += min(<size_t>array.count * item_size(array.code), array.buffer.nbytes)
        if role.raw:
            rank, dense = array.rank, is_c_contiguous(array)
            self.words.push_back(array.count)
            put_axes(self, array.extents, rank)
            put_axes(self, array.steps, rank)
        else:
            rank = space.rank
            for axis in range(rank):
                steps[axis] = self.step(array, space.axes[axis])
            dense = rank == 1 and (steps[0] == item_size(array.code) or space.extents[0] == 1)
            self.put_indexer(space)
            put_axes(self, steps, rank)
        self.layout.push_back(rank)
        self.layout.push_back(dense)
        return 0

    cdef object variant(self, int first_rank, int second_rank):
        self.layout.push_back(first_rank)
        self.layout.push_back(second_rank)
        cdef bytes layout = self.layout
        found = self.instance.variants.get(layout)
        if found is None:
            check_parameter_bytes(self.template.name, self.words.size() * sizeof(int64_t))
            found = self.instance.variants[layout] = self.template._compile(self.device, self.instance.codes, layout)
        return found

    cdef Arguments arguments(self):
        cdef Arguments packed = Arguments.__new__(Arguments)
        cdef size_t nbytes = self.words.size() * sizeof(int64_t)
        packed.addresses = <void**>PyMem_Malloc(sizeof(void*) + nbytes)
        if packed.addresses == NULL:
            raise MemoryError
        packed.addresses[0] = memcpy(packed.addresses + 1, self.words.data(), nbytes)
        packed.array_bytes = self.array_bytes
        return packed


cdef int put_axes(Call call, const int64_t* values, int rank) except -1:
    cdef int axis
    for axis in range(max(rank, 1)):  # C++ has no empty arrays
        call.words.push_back(values[axis] if rank else 0)
    return 0
