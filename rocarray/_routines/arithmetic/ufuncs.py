"""The ufuncs under their public names. ufuncs.pyi lists them for type checkers."""

from rocarray._core.ufuncs.ufunc import UFUNCS, ufunc

_ALIASES = {
    "abs": "absolute",
    "acos": "arccos",
    "acosh": "arccosh",
    "asin": "arcsin",
    "asinh": "arcsinh",
    "atan": "arctan",
    "atan2": "arctan2",
    "atanh": "arctanh",
    "bitwise_invert": "invert",
    "bitwise_left_shift": "left_shift",
    "bitwise_not": "invert",
    "bitwise_right_shift": "right_shift",
    "conj": "conjugate",
    "mod": "remainder",
    "pow": "power",
    "true_divide": "divide",
}

globals().update(UFUNCS, **{alias: UFUNCS[name] for alias, name in _ALIASES.items()})
__all__ = ["ufunc", *UFUNCS, *_ALIASES]
