"""One row of the table of operations, applied to operands that need no conversion: the path of every ufunc call."""

cimport cython
from cpython.long cimport PyLong_AsLongLongAndOverflow
from libc.stdint cimport int64_t, uint64_t

from rocarray._core.conversion cimport require_device
from rocarray._core.dtypes cimport (
    BOOL, COMPLEX64, FLOAT16, INT8, INT16, INT32, INT64, TYPE_COUNT, Constant, from_constant, is_integer, item_size,
    scalar_code, to_constant
)
from rocarray._core.layout cimport broadcast_extents, has_shape, parse_order, result_order, shape_text
from rocarray._core.runtime.device cimport current_device
from rocarray._core.strided cimport MAX_DIMS, as_scalar, new_array
from rocarray._core.subclassing cimport is_derived, is_plain, is_tensor
from rocarray._core.window.operation cimport MAX_OPERANDS, operation as operation_for
from rocarray._core.window.record cimport Input, record

from rocarray._core.codegen.ops import OPS
from rocarray._core.ufuncs import promotion

cdef enum:  # an operand's kind is its type code, or one of these for a Python scalar; see promotion.operand_type
    WEAK_INT = TYPE_COUNT
    WEAK_FLOAT
    WEAK_COMPLEX
    KIND_COUNT

# For each type, a cheaper Operation by the value of a constant exponent; None until the type is met.
cdef list CONSTANT_POWERS = [None] * TYPE_COUNT
cdef Operation DIVIDE_SINGLE = operation_for(OPS["divide"].loop("ff", "f"))
cdef Operation DIVIDE_DOUBLE = operation_for(OPS["divide"].loop("dd", "d"))
cdef Operation MULTIPLY_SINGLE = operation_for(OPS["multiply"].loop("ff", "f"))
cdef Operation MULTIPLY_DOUBLE = operation_for(OPS["multiply"].loop("dd", "d"))
cdef TensorCall tensor_call = NULL


cdef void register_tensor_call(TensorCall call) noexcept:
    global tensor_call
    tensor_call = call


cpdef inline int kind_of(object operand) noexcept:
    """Return the kind of an array or scalar, or -1 for anything that needs converting."""
    if type(operand) is float:
        return WEAK_FLOAT
    if type(operand) is int:
        return WEAK_INT
    if isinstance(operand, Strided):
        return (<Strided>operand).code
    if type(operand) is bool:
        return BOOL
    if type(operand) is complex:
        return WEAK_COMPLEX
    return scalar_code(operand)


cdef inline bint is_signed(int code) noexcept:
    return code == INT8 or code == INT16 or code == INT32 or code == INT64


cdef inline int kind_rank(int code) noexcept:
    """NumPy's "same_kind" rule allows just the casts that do not lower this."""
    if code >= FLOAT16:
        return 4 if code >= COMPLEX64 else 3
    return 2 if is_signed(code) else code != BOOL


cdef bint surely_fits(object integer, int code) except -1:
    cdef int overflow = 0, bits = 8 * item_size(code) - is_signed(code)
    cdef int64_t value = PyLong_AsLongLongAndOverflow(integer, &overflow)
    if overflow or (value < 0 and not is_signed(code)):
        return False
    return bits >= 63 or -(1LL << bits) <= value < 1LL << bits


cdef Operation cheapest_power(Operation power, const Constant* exponent):
    cdef int code = power.codes[0]
    if CONSTANT_POWERS[code] is None:
        CONSTANT_POWERS[code] = promotion.constant_powers(code)
    return (<dict>CONSTANT_POWERS[code]).get(from_constant(exponent, code), power)


cdef Operation cheapest_division(Operation divide, Constant* divisor):
    """A product with the reciprocal, which has the same bits, if that and the divisor are normal powers of two."""
    cdef int fraction_bits = 23 if divide is DIVIDE_SINGLE else 52
    cdef uint64_t all_ones = 0xff if divide is DIVIDE_SINGLE else 0x7ff
    cdef uint64_t bits = divisor.words[0], exponent = bits >> fraction_bits & all_ones
    if bits << 64 - fraction_bits or not 0 < exponent < all_ones - 1:
        return divide
    divisor.words[0] = bits ^ (exponent ^ all_ones - 1 - exponent) << fraction_bits
    return MULTIPLY_SINGLE if divide is DIVIDE_SINGLE else MULTIPLY_DOUBLE


cdef int require_writeable(Strided out) except -1:
    if out.is_scalar:
        raise TypeError("out= must be an array, but this stands for a scalar: use a[i, ...] or a[i:i + 1] for a[i]")
    if not out.writeable:
        raise ValueError("output array is read-only")
    return 0


cdef int check_output(Strided out, int rank, const int64_t* extents) except -1:
    require_writeable(out)
    if not has_shape(out, rank, extents):
        raise ValueError(
            f"non-broadcastable output operand with shape {shape_text(out.extents, out.rank)} "
            f"doesn't match the broadcast shape {shape_text(extents, rank)}"
        )
    return 0


@cython.final
cdef class Elementwise:
    """Chooses a loop of the named operation, makes its outputs, and records it."""

    def __init__(self, str name):
        self.name = name
        self.nin, self.nout = OPS[name].nin, OPS[name].nout
        self.compares = name in promotion.COMPARISONS
        self.is_power = name == "power"
        self.selects = name == "_where"

    cdef object apply(self, PyObject** operands, Strided out):
        cdef int kinds[MAX_INPUTS]
        cdef int position, index = 0
        for position in range(self.nin):
            kinds[position] = kind_of(<object>operands[position])
            if kinds[position] < 0 or (kinds[position] < TYPE_COUNT and is_derived(<object>operands[position])):
                return tensor_call(self, operands, out) if is_tensor(<object>operands[position]) else None
            if self.nin == 1 and kinds[0] == WEAK_INT:  # with nothing to adapt to, it is as its array would be
                if not surely_fits(<object>operands[0], INT64):
                    return None
                kinds[0] = INT64
            index = index * KIND_COUNT + kinds[position]
        if self.operations is None:
            self.operations = [None] * int(KIND_COUNT) ** int(self.nin)
        cdef Operation operation = <Operation>self.operations[index]
        if operation is None:
            operation = promotion.resolve(self.name, tuple([kinds[position] for position in range(self.nin)]))
            self.operations[index] = operation
        if out is not None and (kind_rank(out.code) < kind_rank(operation.codes[self.nin]) or not is_plain(out)):
            return tensor_call(self, operands, out) if is_tensor(out) else None
        if self.needs_care(operation, operands, kinds):
            return None
        return self.execute(operation, operands, out, None, None, b"K", None, not self.selects)

    cdef bint needs_care(self, Operation operation, PyObject** operands, const int* kinds) except -1:
        """Whether the values of the operands, beyond their types, may decide what the call does."""
        cdef int position
        if self.is_power:
            if not is_signed(operation.codes[1]):
                return False
            if isinstance(<object>operands[1], Strided):
                return is_signed(kinds[1])
            return <object>operands[1] < 0
        if self.compares or self.selects:
            for position in range(self.nin):
                if kinds[position] == WEAK_INT and is_integer(operation.codes[position]):
                    if not surely_fits(<object>operands[position], operation.codes[position]):
                        return True
        return False

    cdef object execute(
        self, Operation operation, PyObject** operands, Strided out, Strided second, Strided mask, char order,
        Device device, bint scalars
    ):
        cdef Input inputs[MAX_INPUTS]
        cdef PyObject* arrays[MAX_INPUTS + 3]  # all that have a say in the shape and the layout
        cdef int64_t extents[MAX_DIMS]
        cdef int axes[MAX_DIMS]
        cdef int position, count = self.nin
        for position in range(self.nin):
            if isinstance(<object>operands[position], Strided):
                arrays[position] = inputs[position].array = operands[position]
            else:
                arrays[position] = inputs[position].array = NULL
                to_constant(<object>operands[position], operation.codes[position], &inputs[position].constant)
        if out is not None:
            arrays[count] = <PyObject*>out
            count += 1
        if second is not None:
            arrays[count] = <PyObject*>second
            count += 1
        if mask is not None:
            arrays[count] = <PyObject*>mask
            count += 1

        for position in range(count):
            if arrays[position] == NULL:
                continue
            if device is None:
                device = (<Strided>arrays[position]).buffer.device
            elif device is not (<Strided>arrays[position]).buffer.device:
                require_device(<Strided>arrays[position], device)
        if device is None:
            device = current_device()

        cdef int rank = broadcast_extents(arrays, count, extents)
        cdef bint new_out = out is None, new_second = second is None and self.nout == 2
        cdef const int* layout = NULL
        if new_out or new_second or mask is not None:
            layout = result_order(order, arrays, count, rank, axes)
        if out is not None:
            check_output(out, rank, extents)
        if second is not None:
            check_output(second, rank, extents)
        # Under a mask the results go to temporaries, which the caller merges.
        if new_out or mask is not None:
            out = new_array(device, operation.codes[self.nin], rank, extents, layout)
        if new_second or (second is not None and mask is not None):
            second = new_array(device, operation.codes[self.nin + 1], rank, extents, layout)

        if self.is_power and inputs[1].array == NULL:
            operation = cheapest_power(operation, &inputs[1].constant)
        elif (operation is DIVIDE_SINGLE or operation is DIVIDE_DOUBLE) and inputs[1].array == NULL:
            operation = cheapest_division(operation, &inputs[1].constant)
        record(operation, inputs, out, second)

        if rank == 0 and scalars:
            if new_out:
                as_scalar(out)
            if new_second:
                as_scalar(second)
        return out if second is None else (out, second)

    def run(
        self, Operation operation not None, tuple operands not None, Strided out=None, Strided second=None,
        Strided mask=None, order=None, Device device=None, bint scalars=True
    ):
        """Record a chosen loop on arrays and scalars, and return its result or pair of results.

        With a `mask`, the outputs are checked but not written: the results are new arrays of the same shape.
        New 0-d results stand for scalars if `scalars` is set.
        """
        cdef PyObject* pointers[MAX_INPUTS]
        cdef int position
        for position in range(self.nin):
            pointers[position] = <PyObject*>operands[position]
        return self.execute(operation, pointers, out, second, mask, parse_order(order, b"K"), device, scalars)


def apply_loop(Operation operation not None, tuple operands not None, Device device not None):
    """Record a loop that is no ufunc's, on any number of arrays and scalars. Return a list of its new outputs."""
    cdef Input inputs[MAX_OPERANDS]
    cdef PyObject* arrays[MAX_OPERANDS]
    cdef int64_t extents[MAX_DIMS]
    cdef int axes[MAX_DIMS]
    cdef int position, count = operation.inputs
    for position in range(count):
        operand = operands[position]
        if isinstance(operand, Strided):
            require_device(<Strided>operand, device)
            arrays[position] = inputs[position].array = <PyObject*>operand
        else:
            arrays[position] = inputs[position].array = NULL
            to_constant(operand, operation.codes[position], &inputs[position].constant)
    cdef int rank = broadcast_extents(arrays, count, extents)
    cdef const int* layout = result_order(b"K", arrays, count, rank, axes)
    cdef list outputs = []
    for position in range(operation.outputs):
        outputs.append(new_array(device, operation.codes[count + position], rank, extents, layout))
    record(operation, inputs, outputs[0], outputs[1] if operation.outputs == 2 else None)
    return outputs
