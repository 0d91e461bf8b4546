"""The array class. Its methods parse their arguments and leave the work to the module that has that job."""

cimport cython
from cpython.object cimport PyObject, PyTypeObject

from rocarray._core.attributes cimport DataPointer, Flags
from rocarray._core.construction cimport allocate, cast, on_device, retype, share
from rocarray._core.conversion cimport as_operand
from rocarray._core.dtypes cimport BOOL, dtype_of, is_complex, is_integer, item_size, type_code
from rocarray._core.indexing cimport assign, fill, get_item, python_value, read_item, set_item
from rocarray._core.layout cimport as_tuple, parse_order
from rocarray._core.runtime.device cimport as_device
from rocarray._core.strided cimport Strided, as_scalar, register_array_type
from rocarray._core.subclassing cimport as_type, finalize, is_plain, like, plain
from rocarray._core.transfer cimport download
from rocarray._core.ufuncs.reduction cimport (
    ALL, ANY, ARGMAX, ARGMIN, MAX, MIN, PROD, SUM, arg_reduce, average, reduce, variance,
)
from rocarray._core.ufuncs.ufunc cimport (
    ABSOLUTE, ADD, BITWISE_AND, BITWISE_OR, BITWISE_XOR, DIVIDE, DIVMOD, FLOOR_DIVIDE, INVERT, LEFT_SHIFT, LESS,
    MULTIPLY, NEGATIVE, POSITIVE, POWER, REMAINDER, RIGHT_SHIFT, SUBTRACT, binary_operator, call_for_numpy,
    inplace_operator, unary_operator,
)
from rocarray._core.views cimport complex_part, ravel, reshape, squeeze, swap_axes, transpose

from operator import index as as_index
from types import GenericAlias

from rocarray._core import foreign, pickling, placement, printing, protocols
from rocarray._core.exchange import cuda_interface, dlpack
from rocarray._core.subclassing import UNPLACED
from rocarray._core.upcalls import ROUTINES

cdef object NO_SHAPE = UNPLACED


# With `c_api_binop_methods`, one method serves an operator and its reflection: the array may be either operand.
@cython.no_gc
@cython.c_api_binop_methods(True)
cdef class ndarray(Strided):
    """An n-dimensional array in the memory of one device, which behaves as `numpy.ndarray` does.

    `ndarray(shape, dtype=float, buffer=None, offset=0, strides=None, order="C", *, device=None)` is `empty`, or a view
    of the array `buffer`. Where NumPy gives a scalar, the result is a read-only 0-d array that acts as one.
    """

    __array_priority__ = 0.0

    def __cinit__(
        self, shape, dtype=None, buffer=None, offset=0, strides=None, order=None, *, device=None, memptr=None
    ):
        cdef Strided model
        if shape is NO_SHAPE:
            return
        if buffer is None and strides is None and memptr is None and type(offset) is int:
            model = allocate(shape, dtype, order, device)
        elif memptr is not None or isinstance(buffer, DataPointer) or offset is None or type(offset) in (tuple, list):
            model = ROUTINES["cuda_compat.ndarray"](shape, dtype, buffer, offset, strides, order, device, memptr)
        else:
            model = ROUTINES["ndarray.over_buffer"](shape, dtype, buffer, offset, strides, order, device)
        share(self, model)
        self.owner = None if buffer is None else model.owner
        if not is_plain(self):
            finalize(self, None)

    def __class_getitem__(cls, parameters):
        return GenericAlias(cls, parameters)

    # Attributes

    @property
    def shape(self):
        """The extent of each axis. Setting it reshapes this array, if that needs no copy."""
        return as_tuple(self.extents, self.rank)

    @shape.setter
    def shape(self, shape):
        cdef Strided reshaped = reshape(self, shape)
        if reshaped.buffer is not self.buffer:
            raise AttributeError("Incompatible shape for in-place modification. Use `.reshape()` to make a copy.")
        share(self, reshaped)

    @property
    def strides(self):
        """The bytes from one element to the next along each axis."""
        return as_tuple(self.steps, self.rank)

    @property
    def ndim(self):
        """The number of axes."""
        return self.rank

    @property
    def size(self):
        """The number of elements."""
        return self.count

    @property
    def dtype(self):
        """The type of the elements, a `numpy.dtype`."""
        return dtype_of(self.code)

    @property
    def itemsize(self):
        """The bytes in one element."""
        return item_size(self.code)

    @property
    def nbytes(self):
        """The bytes in all the elements."""
        return self.count * item_size(self.code)

    @property
    def base(self):
        """The array that this one is a view of, or None."""
        return self.owner

    @property
    def flags(self):
        """Whether the array is contiguous, owns its memory and is writeable. `flags.writeable` can be set."""
        return Flags(self)

    def setflags(self, write=None, align=None, uic=None):
        """Set `flags.writeable`, unless `write` is None. The other two flags can be set only to what they are."""
        if uic or (align is not None and not align):
            raise ValueError("setflags: an array is always ALIGNED and never WRITEBACKIFCOPY")
        if write is not None:
            Flags(self).writeable = write

    @property
    def device(self):
        """The Device that holds the elements."""
        return self.buffer.device

    @property
    def data(self):
        """The array's memory: `data.ptr` is the address of the first element on its device."""
        return DataPointer(self)

    # Views and copies

    @property
    def T(self):
        """A view with the axes reversed."""
        return like(self, transpose(self))

    @property
    def mT(self):
        """A view with the last two axes exchanged."""
        if self.rank < 2:
            raise ValueError("matrix transpose with ndim < 2 is undefined")
        return like(self, swap_axes(self, -2, -1))

    @property
    def real(self):
        """A view of the real parts."""
        return like(self, complex_part(self, False)) if is_complex(self.code) else self

    @real.setter
    def real(self, value):
        assign(self.real, value)

    @property
    def imag(self):
        """A view of the imaginary parts; read-only zeros if the type is not complex."""
        if is_complex(self.code):
            return like(self, complex_part(self, True))
        cdef Strided zeros = ROUTINES["zeros_like"](self, order="A")
        zeros.writeable = False
        return as_scalar(zeros) if self.is_scalar else zeros

    @imag.setter
    def imag(self, value):
        if not is_complex(self.code):
            raise TypeError("array does not have imaginary part to set")
        assign(complex_part(self, True), value)

    def reshape(self, *shape, order="C", copy=None):
        """Return the elements in another shape, as a view where that is possible."""
        if not shape:
            raise TypeError("reshape() takes a shape")
        return like(self, reshape(self, shape[0] if len(shape) == 1 else shape, order, copy))

    def ravel(self, order="C"):
        """Return the elements as one contiguous axis, as a view where that is possible."""
        return like(self, ravel(self, order))

    def flatten(self, order="C"):
        """Return a copy with one axis."""
        return like(self, ravel(self, order, True))

    def transpose(self, *axes):
        """Return a view with the axes in the given order, or reversed."""
        return like(self, transpose(self, axes[0] if len(axes) == 1 else axes or None))

    def swapaxes(self, axis1, axis2, /):
        """Return a view with two axes exchanged."""
        return like(self, swap_axes(self, axis1, axis2))

    def squeeze(self, axis=None):
        """Return a view without the given axes of extent 1, or without all of them."""
        return like(self, squeeze(self, axis))

    def view(self, dtype=..., type=None):
        """Return a view of the same bytes, perhaps as another dtype or as a subclass."""
        if type is None and is_array_type(dtype):
            dtype, type = ..., dtype
        if type is not None and not is_array_type(type):
            raise ValueError(f"view: {type!r} is not a subclass of rocarray.ndarray; .get() gives a NumPy array")
        return retype(self, dtype_of(self.code) if dtype is ... else dtype, self.__class__ if type is None else type)

    def getfield(self, dtype, offset=0):
        """Return a view of a part of each element, `offset` bytes into it, as another dtype."""
        cdef Py_ssize_t start = as_index(offset), size = item_size(type_code(dtype))
        if not 0 <= start <= item_size(self.code) - size:
            raise ValueError(f"getfield: {size} bytes at offset {start} do not fit in an element of {self.dtype}")
        return self[..., None].view("u1")[..., start:start + size].view(dtype)[..., 0]

    def setfield(self, val, /, dtype, offset=0):
        """Set the part of each element that `getfield` views."""
        if not self.writeable:
            raise ValueError("assignment destination is read-only")
        assign(self.getfield(dtype, offset), val)

    def astype(self, dtype, order="K", casting="unsafe", subok=True, copy=True):
        """Return the elements cast to another type."""
        cdef Strided source = self if subok else plain(self)
        return like(source, cast(source, type_code(dtype), parse_order(order, b"K"), casting, copy))

    def copy(self, order="C"):
        """Return a copy on the same device."""
        return like(self, cast(self, self.code, parse_order(order, b"C"), None, True))

    def clone(self):
        """Return a copy on the same device, in the same memory order."""
        return like(self, cast(self, self.code, b"K", None, True))

    def resize(self, *new_shape, refcheck=True):
        """Change the shape and size in place, filling any new elements with zeros."""
        ROUTINES["ndarray.resize"](self, *new_shape, refcheck=refcheck)

    def byteswap(self, inplace=False):
        """Return the elements with their bytes reversed."""
        return ROUTINES["ndarray.byteswap"](self, inplace)

    def __copy__(self):
        return self.clone()

    def __deepcopy__(self, memo):
        return self.clone()

    def __reduce_ex__(self, protocol):
        return pickling.describe(self, self.is_scalar, protocol) if is_plain(self) else self.__reduce__()

    def __reduce__(self):
        return pickling.describe(self, self.is_scalar, 0) if is_plain(self) else pickling.describe_instance(self)

    def __setstate__(self, state):
        pickling.restore(self, state)

    # Elements

    def __getitem__(self, key):
        return like(self, get_item(self, key))

    def __setitem__(self, key, value):
        set_item(self, key, value)

    def __delitem__(self, key):
        raise ValueError("cannot delete array elements")

    def __len__(self):
        if self.rank == 0:
            raise TypeError("len() of unsized object")
        return self.extents[0]

    def __iter__(self):
        if self.rank == 0:
            raise TypeError("iteration over a 0-d array")
        return map(self.__getitem__, range(self.extents[0]))

    def __contains__(self, value):
        return bool(reduce(ANY, self == value, None, None, None, False, None, True))

    def fill(self, value):
        """Set every element to one value."""
        fill(self, value)

    # Selecting and ordering

    @property
    def flat(self):
        """The elements in C order, to iterate over, index or assign to. Setting it repeats the value to fill them."""
        return ROUTINES["flatiter"](self)

    @flat.setter
    def flat(self, value):
        self.flat[...] = value

    def take(self, indices, axis=None, out=None, mode="raise"):
        """Return the elements at the given indices along an axis."""
        return ROUTINES["ndarray.take"](self, indices, axis, out, mode)

    def put(self, indices, values, mode="raise"):
        """Set the elements at the given flat indices."""
        ROUTINES["ndarray.put"](self, indices, values, mode)

    def choose(self, *choices, out=None, mode="raise"):
        """Return, for each element, that of the choice which it numbers."""
        return ROUTINES["ndarray.choose"](self, choices[0] if len(choices) == 1 else choices, out, mode)

    def compress(self, condition, axis=None, out=None):
        """Return the slices along an axis for which `condition` is true."""
        return ROUTINES["ndarray.compress"](condition, self, axis, out)

    def nonzero(self):
        """Return the indices of the elements that are not zero, an array for each axis."""
        return ROUTINES["ndarray.nonzero"](self)

    def repeat(self, repeats, axis=None):
        """Return the elements, each repeated."""
        return ROUTINES["ndarray.repeat"](self, repeats, axis)

    def diagonal(self, offset=0, axis1=0, axis2=1):
        """Return a read-only view of a diagonal."""
        return ROUTINES["ndarray.diagonal"](self, offset, axis1, axis2)

    def trace(self, offset=0, axis1=0, axis2=1, dtype=None, out=None):
        """Return the sum along a diagonal."""
        return ROUTINES["ndarray.trace"](self, offset, axis1, axis2, dtype, out)

    def cumsum(self, axis=None, dtype=None, out=None):
        """Return the running sum along an axis, or of the flattened array."""
        return ROUTINES["ndarray.cumsum"](self, axis, dtype, out)

    def cumprod(self, axis=None, dtype=None, out=None):
        """Return the running product along an axis, or of the flattened array."""
        return ROUTINES["ndarray.cumprod"](self, axis, dtype, out)

    def sort(self, axis=-1, kind=None, order=None, *, stable=None, **keywords):
        """Sort the elements along an axis, in place."""
        assign(self, ROUTINES["sort"](self, as_index(axis), kind, order, stable=stable, **keywords))

    def argsort(self, axis=-1, kind=None, order=None, *, stable=None, **keywords):
        """Return the indices that would sort the elements along an axis."""
        return ROUTINES["ndarray.argsort"](self, axis, kind, order, stable=stable, **keywords)

    def partition(self, kth, axis=-1, kind="introselect", order=None):
        """Put the `kth` elements along an axis where sorting would, with no larger one before them, in place."""
        assign(self, ROUTINES["partition"](self, kth, as_index(axis), kind, order))

    def argpartition(self, kth, axis=-1, kind="introselect", order=None):
        """Return the indices that would partition the elements along an axis."""
        return ROUTINES["ndarray.argpartition"](self, kth, axis, kind, order)

    def searchsorted(self, v, side="left", sorter=None):
        """Return where the elements of `v` would go in this sorted array."""
        return ROUTINES["ndarray.searchsorted"](self, v, side, sorter)

    # Transfers

    def get(self, stream=None, order="K", out=None, blocking=True):
        """Return the elements as a new NumPy array, or in the NumPy array `out`.

        The copy follows the work on `stream`, or on the current one. It is complete on return, whatever `blocking` is.
        """
        if stream is not None:
            return placement.get_on(stream, self, order, out)
        return download(self, order) if out is None else placement.get_into(self, out)

    def numpy(self):
        """Return the elements as a new NumPy array."""
        return download(self)

    def to_numpy(self):
        """The same as `numpy`, under the name that xarray and Matplotlib look for."""
        return download(self)

    def item(self, *index):
        """Return one element as a Python number."""
        return read_item(self, index)

    def tolist(self):
        """Return the elements as nested lists of Python numbers."""
        return download(self).tolist()

    def tobytes(self, order="C"):
        """Return the elements' bytes."""
        return download(self, "C" if parse_order(order, b"C") in b"CK" else order).tobytes("A")

    def tofile(self, fid, /, sep="", format="%s"):
        """Write the elements to a file in C order, as bytes or, with `sep`, as text."""
        ROUTINES["ndarray.tofile"](self, fid, sep, format)

    def dump(self, file):
        """Write a pickle of the array to a file."""
        ROUTINES["ndarray.dump"](self, file)

    def dumps(self):
        """Return a pickle of the array."""
        return ROUTINES["ndarray.dumps"](self)

    def to(self, device, non_blocking=False):
        """Return the array on a device: itself if it is there, or else a copy.

        With `non_blocking`, a copy to a GPU does not wait for the GPU. The values are still those at the call.
        """
        return like(self, on_device(self, as_device(device), non_blocking))

    def to_device(self, device, /, *, stream=None):
        """Return the array on a device, as `to` does. The copy is made on the current stream."""
        if stream is not None:
            raise ValueError("to_device takes no stream: call it inside `with stream:`")
        return like(self, on_device(self, as_device(device), False))

    def cpu(self):
        """Return the array on the `cpu` device. For a NumPy array, use `get`."""
        return like(self, on_device(self, as_device("cpu"), False))

    def rocm(self, device=None, non_blocking=False):
        """Return the array on an AMD GPU: the one with the given index, or else its own, the current or the first."""
        return like(self, on_device(self, placement.choose_gpu("rocm", device, self.buffer.device), non_blocking))

    def cuda(self, device=None, non_blocking=False):
        """Like `rocm`, for whichever kind of GPU is present, so that code written for NVIDIA runs unchanged."""
        return like(self, on_device(self, placement.choose_gpu(None, device, self.buffer.device), non_blocking))

    # As a Python number, and as text

    def __bool__(self):
        if self.count > 1:
            raise ValueError(
                "The truth value of an array with more than one element is ambiguous. Use a.any() or a.all()"
            )
        if self.count == 0:
            raise ValueError("The truth value of an empty array is ambiguous. Use `array.size > 0` to test for one.")
        return bool(python_value(self))

    def __int__(self):
        return int(as_number(self))

    def __float__(self):
        return float(as_number(self))

    def __complex__(self):
        return complex(as_number(self))

    def __bytes__(self):
        return bytes(python_value(self)) if self.rank == 0 and is_integer(self.code) else self.tobytes()

    def __index__(self):
        if self.rank or not is_integer(self.code):
            raise TypeError("only integer scalar arrays can be converted to a scalar index")
        return python_value(self)

    def __round__(self, ndigits=None):
        if not self.is_scalar or self.code == BOOL or is_complex(self.code):
            raise TypeError("round() takes a real scalar: for an array, use its .round() method")
        return round(python_value(self)) if ndigits is None else ROUTINES["ndarray.round"](self, ndigits)

    def __trunc__(self):
        return int(as_number(self))

    def is_integer(self):
        """Return whether a real scalar is a whole number."""
        if self.rank or is_complex(self.code):
            raise TypeError("is_integer() takes a real scalar")
        return float(python_value(self)).is_integer()

    def __hash__(self):
        if not self.is_scalar:
            raise TypeError("unhashable type: 'rocarray.ndarray'")
        value = python_value(self)
        return hash(value) if value == value else <Py_ssize_t><PyObject*>self >> 4  # a NaN is hashed by identity

    def __repr__(self):
        return repr(download(self)[()]) if self.is_scalar else printing.array_repr(self)

    def __str__(self):
        return printing.array_str(self)

    def __format__(self, specification):
        return printing.array_format(self, specification)

    # NumPy's protocols

    def __array__(self, dtype=None, copy=None):
        return protocols.to_numpy(self, dtype, copy)

    def __array_ufunc__(self, ufunc, method, /, *inputs, **keywords):
        result = call_for_numpy(ufunc, inputs) if method == "__call__" and not keywords else None
        if result is not None:
            return result
        return protocols.call_ufunc(ufunc, method, inputs, keywords)

    def __array_function__(self, function, types, arguments, keywords):
        return protocols.call_function(self, function, types, arguments, keywords)

    def __array_finalize__(self, obj, /):
        """Called on each new instance of a subclass, with the array that it was made from or None."""

    def __array_wrap__(self, array, context=None, return_scalar=False, /):
        """Return a view of a ufunc's result that has this array's type."""
        cdef Strided result = array if isinstance(array, Strided) else as_operand(array, self.buffer.device)
        if return_scalar and result.rank == 0 and is_plain(self):
            return get_item(result, ())
        if type(result) is type(self):
            return result
        return as_type(get_item(result, ...), type(self), self)

    # Other libraries' protocols

    def __array_namespace__(self, /, *, api_version=None):
        """Return the module `rocarray`, which follows the Array API standard."""
        return protocols.namespace(api_version)

    def __dlpack__(self, /, *, stream=None, max_version=None, dl_device=None, copy=None):
        """Return a DLPack capsule that is safe to use on `stream`. From now on, work on this memory is not deferred."""
        return dlpack.produce(plain(self), self.is_scalar, stream, max_version, dl_device, copy)

    def __dlpack_device__(self, /):
        """Return DLPack's type and number for the array's device."""
        return dlpack.device_pair(self.buffer.device)

    @property
    def __cuda_array_interface__(self):
        """A description of an array on a GPU. From now on, work on this memory is not deferred."""
        return cuda_interface.produce(plain(self))

    # Arithmetic

    def sum(self, axis=None, dtype=None, out=None, keepdims=False, initial=None, where=True):
        """Return the sum over the given axes."""
        return reduce(SUM, self, axis, dtype, out, keepdims, initial, where)

    def prod(self, axis=None, dtype=None, out=None, keepdims=False, initial=None, where=True):
        """Return the product over the given axes."""
        return reduce(PROD, self, axis, dtype, out, keepdims, initial, where)

    def min(self, axis=None, out=None, keepdims=False, initial=None, where=True):
        """Return the minimum over the given axes."""
        return reduce(MIN, self, axis, None, out, keepdims, initial, where)

    def max(self, axis=None, out=None, keepdims=False, initial=None, where=True):
        """Return the maximum over the given axes."""
        return reduce(MAX, self, axis, None, out, keepdims, initial, where)

    def any(self, axis=None, out=None, keepdims=False, *, where=True):
        """Return whether any element is true over the given axes."""
        return reduce(ANY, self, axis, None, out, keepdims, None, where)

    def all(self, axis=None, out=None, keepdims=False, *, where=True):
        """Return whether every element is true over the given axes."""
        return reduce(ALL, self, axis, None, out, keepdims, None, where)

    def argmin(self, axis=None, out=None, *, keepdims=False, dtype=None):
        """Return the index of the first minimum along an axis, or in the flattened array."""
        found = arg_reduce(ARGMIN, self, axis, out, keepdims)
        return found if dtype is None or out is not None else found.astype(dtype, copy=False)

    def argmax(self, axis=None, out=None, *, keepdims=False, dtype=None):
        """Return the index of the first maximum along an axis, or in the flattened array."""
        found = arg_reduce(ARGMAX, self, axis, out, keepdims)
        return found if dtype is None or out is not None else found.astype(dtype, copy=False)

    def mean(self, axis=None, dtype=None, out=None, keepdims=False, *, where=True):
        """Return the mean over the given axes."""
        return average(self, axis, dtype, out, keepdims, where)

    def var(self, axis=None, dtype=None, out=None, ddof=0, keepdims=False, *, where=True, mean=None):
        """Return the variance over the given axes."""
        return variance(False, self, axis, dtype, out, ddof, keepdims, where, mean)

    def std(self, axis=None, dtype=None, out=None, ddof=0, keepdims=False, *, where=True, mean=None):
        """Return the standard deviation over the given axes."""
        return variance(True, self, axis, dtype, out, ddof, keepdims, where, mean)

    def conjugate(self, out=None, /):
        """Return the complex conjugate; the array itself if its type is not complex."""
        if is_complex(self.code):
            return ROUTINES["conjugate"](self, out)
        if out is not None:
            ROUTINES["copyto"](out, self)
        return self if out is None else out

    def conj(self, out=None, /):
        """The same as `conjugate`."""
        return self.conjugate(out)

    def round(self, decimals=0, out=None):
        """Return the elements rounded to the given number of decimals."""
        return ROUTINES["ndarray.round"](self, decimals, out)

    def clip(self, min=None, max=None, out=None, **keywords):
        """Return the elements limited to an interval."""
        return ROUTINES["ndarray.clip"](self, min, max, out, keywords)

    def dot(self, other, /, out=None):
        """Return the dot product with another array."""
        return ROUTINES["dot"](self, other, out)

    def __richcmp__(self, other, int comparison):
        return binary_operator(LESS + comparison, self, other)

    def __neg__(self):
        return unary_operator(NEGATIVE, self)

    def __pos__(self):
        return unary_operator(POSITIVE, self)

    def __abs__(self):
        return unary_operator(ABSOLUTE, self)

    def __invert__(self):
        return unary_operator(INVERT, self)

    def __add__(left, right):
        return binary_operator(ADD, left, right)

    def __iadd__(self, other):
        return inplace_operator(ADD, self, other)

    def __sub__(left, right):
        return binary_operator(SUBTRACT, left, right)

    def __isub__(self, other):
        return inplace_operator(SUBTRACT, self, other)

    def __mul__(left, right):
        return binary_operator(MULTIPLY, left, right)

    def __imul__(self, other):
        return inplace_operator(MULTIPLY, self, other)

    def __truediv__(left, right):
        return binary_operator(DIVIDE, left, right)

    def __itruediv__(self, other):
        return inplace_operator(DIVIDE, self, other)

    def __floordiv__(left, right):
        return binary_operator(FLOOR_DIVIDE, left, right)

    def __ifloordiv__(self, other):
        return inplace_operator(FLOOR_DIVIDE, self, other)

    def __mod__(left, right):
        return binary_operator(REMAINDER, left, right)

    def __imod__(self, other):
        return inplace_operator(REMAINDER, self, other)

    def __lshift__(left, right):
        return binary_operator(LEFT_SHIFT, left, right)

    def __ilshift__(self, other):
        return inplace_operator(LEFT_SHIFT, self, other)

    def __rshift__(left, right):
        return binary_operator(RIGHT_SHIFT, left, right)

    def __irshift__(self, other):
        return inplace_operator(RIGHT_SHIFT, self, other)

    def __and__(left, right):
        return binary_operator(BITWISE_AND, left, right)

    def __iand__(self, other):
        return inplace_operator(BITWISE_AND, self, other)

    def __or__(left, right):
        return binary_operator(BITWISE_OR, left, right)

    def __ior__(self, other):
        return inplace_operator(BITWISE_OR, self, other)

    def __xor__(left, right):
        return binary_operator(BITWISE_XOR, left, right)

    def __ixor__(self, other):
        return inplace_operator(BITWISE_XOR, self, other)

    def __divmod__(left, right):
        return binary_operator(DIVMOD, left, right)

    def __pow__(left, right, modulus):
        return binary_operator(POWER, left, right) if modulus is None else NotImplemented

    def __ipow__(self, other):
        return inplace_operator(POWER, self, other)

    def __matmul__(left, right):
        if isinstance(left, Strided) and isinstance(right, Strided):
            return ROUTINES["matmul"](left, right)
        return protocols.matmul(left, right)

    def __imatmul__(self, other):
        return protocols.matmul_in_place(self, other)


cdef bint is_array_type(object candidate) except -1:
    return isinstance(candidate, type) and issubclass(candidate, ndarray)


cdef object as_number(Strided array):
    if array.rank:
        raise TypeError("only 0-dimensional arrays can be converted to Python scalars")
    # NumPy's complex scalars become real with a warning, where Python's refuse.
    return download(array)[()] if array.is_scalar and is_complex(array.code) else python_value(array)


(<PyTypeObject*>ndarray).tp_name = "rocarray.ndarray"  # its public name, for messages and pickles
register_array_type(ndarray)
foreign.register_handler(ndarray.__array_ufunc__)
