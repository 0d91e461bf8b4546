"""What only a kernel has: thread indices, shared memory, barriers, atomics and shuffles."""

import functools
import operator

from rocarray._core.codegen.types import C_TYPES, COMPLEX, ITEM_SIZES, real_part
from rocarray._core.dtypes import device_dtype, type_char
from rocarray._core.user_kernels.python import arrays
from rocarray._core.user_kernels.python.arithmetic import convert, truth
from rocarray._core.user_kernels.python.values import Array, Constant, Intrinsic, Number, Value, known, type_of
from rocarray._core.user_kernels.python.writer import Writer

FIRST_AXIS = Constant(0)
WHOLE_WAVE = Constant(0xFFFFFFFF)
THREAD_RANK = "((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x)"
LANE = f"{THREAD_RANK} % warpSize"
SHARED_BYTES = "shared_bytes"  # every kernel's last parameter

_INTEGERS, _NUMBERS = "iIlL", "iIlLfd"
_ATOMIC_TYPES = {
    **dict.fromkeys(("Sub", "Exch", "Min", "Max"), _NUMBERS),
    **dict.fromkeys(("And", "Or", "Xor"), _INTEGERS),
    **{"Add": _NUMBERS + "eEFD", "CAS": "H" + _NUMBERS, "Inc": "I", "Dec": "I"},
}


def require_kernel(writer: Writer) -> None:
    if not writer.rules.in_kernel:
        raise TypeError("only a kernel has threads")


def statement(writer: Writer, code: str) -> None:
    require_kernel(writer)
    writer.emit(code)


def register(writer: Writer, code: str, char: str = "l") -> Number:
    """An unsigned expression as a Python int, or as the NumPy type given."""
    require_kernel(writer)
    return writer.define(char, code, weak=char == "l")


def _along(code: str, writer: Writer, axis: Value = FIRST_AXIS) -> Number:
    number = known(axis, "the axis")
    if number not in (0, 1, 2):
        raise ValueError(f"the axis must be 0, 1 or 2, not {number!r}")
    return register(writer, code.replace("#", "xyz"[number]))


def along_axis(name: str, code: str, doc: str) -> Intrinsic:
    return Intrinsic(functools.partial(_along, code), name, f"{name}(axis=0): {doc}")


def shared(writer: Writer, shape: Value, dtype: Value, alignment: int = 16) -> Array:
    require_kernel(writer)
    char = type_char(known(dtype, "the dtype"))
    if not (isinstance(shape, Constant) and shape.value is None):
        return arrays.declare(writer, shape, char, "__shared__ ", alignment)
    name, size = writer.name("memory"), ITEM_SIZES[char]
    writer.declare(f"extern __shared__ __align__({alignment}) unsigned char {name}[];")
    length = writer.define("l", f"{SHARED_BYTES} / {size}", True)
    return Array(writer.variable("u8*", name), char, (length,), (Constant(size),))


def local(writer: Writer, shape: Value, dtype: Value) -> Array:
    require_kernel(writer)
    char = type_char(known(dtype, "the dtype"))
    return arrays.declare(writer, shape, char, "", ITEM_SIZES[char])


def atomic(operation: str, writer: Writer, array: Value, index: Value, *operands: Value) -> Number:
    element = arrays.place_to_write(writer, array, index)
    char, pointer = element.char, element.pointer
    if char not in _ATOMIC_TYPES[operation]:
        allowed = ", ".join("bfloat16" if each == "E" else str(device_dtype(each)) for each in _ATOMIC_TYPES[operation])
        raise TypeError(f"this atomic operation takes an array of {allowed}, not of {device_dtype(char)}")
    values = ", ".join(convert(writer, operand, char).code for operand in operands)
    if char in COMPLEX:
        part = f"({C_TYPES[real_part(char)]}*){pointer}"
        halves = f"atomicAdd({part}, {values}.re), atomicAdd({part} + 1, {values}.im)"
        return writer.define(char, f"{C_TYPES[char]}{{{halves}}}")
    if char in "eE":
        swap = "[](SwapWord* word, SwapWord seen, SwapWord next) { return atomicCAS(word, seen, next); }"
        return writer.define(char, f"add_to_narrow(({C_TYPES[char]}*){pointer}, {values}, {swap})")
    return writer.define(char, f"atomic{operation}(({C_TYPES[char]}*){pointer}, {values})")


def atomic_intrinsic(name: str, operation: str, doc: str) -> Intrinsic:
    def translate(writer: Writer, array: Value, index: Value, value: Value) -> Number:
        return atomic(operation, writer, array, index, value)

    return Intrinsic(translate, name, f"{name}(array, index, value): {doc} Return the old element.")


def lane_mask(writer: Writer, mask: Value) -> str:
    lanes = Constant(operator.index(mask.value) % 2**32) if isinstance(mask, Constant) else mask
    return f"u32({arrays.whole(writer, lanes, 'a mask')})"


def shuffle(
    kind: str, writer: Writer, value: Value, lane: Value, mask: Value = WHOLE_WAVE, width: Value | None = None
) -> Number:
    """Any type goes across as words of 32 bits."""
    require_kernel(writer)
    model = type_of(value)
    lanes, source = lane_mask(writer, mask), arrays.whole(writer, lane, "a lane")
    segment = "" if width is None else f", i32({arrays.whole(writer, width, 'the width')})"
    c_type = C_TYPES[model.char]
    words = writer.variable(f"Words<{c_type}>", f"to_words({convert(writer, value, model.char).code})")
    for word in (f"{words}.at[{index}]" for index in range(-(-ITEM_SIZES[model.char] // 4))):
        writer.emit(f"{word} = __shfl{kind}_sync({lanes}, {word}, i32({source}){segment});")
    return writer.define(model.char, f"from_words({words})", model.weak)


def ballot(writer: Writer, condition: Value) -> Number:
    vote = convert(writer, truth(writer, condition), "?").code
    return register(writer, f"__ballot_sync({lane_mask(writer, WHOLE_WAVE)}, {vote})", "L")
