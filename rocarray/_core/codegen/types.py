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
    "f": "f32",
    "d": "f64",
    "F": "c64",
    "D": "c128",
}
TYPE_CHARS = "".join(C_TYPES)  # a type's code is its position here
