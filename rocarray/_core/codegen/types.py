"""The element types, by NumPy's character and by their names in kernel source."""

C_TYPES = {
    "?": "bool",
    "b": "i8",
    "B": "u8",
    "h": "i16",
    "H": "u16",
    "i": "i32",
    "I": "u32",
    "l": "i64",
    "L": "u64",
    "e": "f16",
    "E": "bf16",
    "f": "f32",
    "d": "f64",
    "F": "c64",
    "D": "c128",
}
TYPE_CHARS = "".join(C_TYPES)  # a type's code is its position here
NUMPY_CHARS = TYPE_CHARS.replace("E", "")  # those that `numpy.dtype` takes: bfloat16 is from ml_dtypes

SIGNED = "bhil"
INTEGERS = "bBhHiIlL"
HALVES = "eE"
FLOATS = "eEfd"
COMPLEX = "FD"
ITEM_SIZES = dict(zip(TYPE_CHARS, (1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 8, 8, 16), strict=True))


def computed(char: str) -> str:
    """The type in which kernels do arithmetic on elements of this type."""
    return "f" if char in HALVES else char


def real_part(char: str) -> str:
    """The type of the real part."""
    return char.lower() if char in COMPLEX else char
