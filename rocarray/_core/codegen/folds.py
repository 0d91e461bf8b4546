"""The reductions, as Folds. Types are given by their characters; the window casts the inputs to them."""

from rocarray._core.codegen.definitions import Fold
from rocarray._core.codegen.ops import OPS
from rocarray._core.codegen.types import C_TYPES, COMPLEX, FLOATS, ITEM_SIZES, SIGNED, computed, real_part

# The binary ufuncs whose reduction may take its elements in any order.
REORDERABLE = frozenset(
    ("add", "multiply", "minimum", "maximum", "fmin", "fmax", "hypot", "gcd", "logaddexp", "logaddexp2")
) | {f"{family}_{operator}" for family in ("logical", "bitwise") for operator in ("and", "or", "xor")}

# Sums carry more bits than their terms, so that their error does not grow with the length of a thread's run.
_SUMMED_IN = {"e": "f", "E": "f", "f": "d", "F": "D"}

# Spelled with bits, so that a plain minimum or maximum needs no header for them.
_INFINITY = "bit_cast<f32>(0x7f800000u)"
_NAN = "bit_cast<f32>(0x7fc00000u)"


def _both_parts(value: str, char: str) -> str:
    return f"T{{{value}, {value}}}" if char in COMPLEX else value


def _extreme(char: str, *, highest: bool) -> str:
    """The value of this type that none other is above, or below."""
    if char in FLOATS + COMPLEX:
        return _both_parts(_INFINITY if highest else f"-{_INFINITY}", char)
    bits = 8 * ITEM_SIZES[char]
    if char in SIGNED:
        return f"{2 ** (bits - 1) - highest:#x}ull"  # the lowest by wrapping
    return "~0ull" if highest else "0"


def _start(name: str, char: str) -> str:
    identity = OPS[name].identity
    if identity is not None:
        return f"-{_INFINITY}" if isinstance(identity, float) else str(int(identity))
    if name in ("fmin", "fmax") and char in FLOATS + COMPLEX:
        return _both_parts(_NAN, char)
    return _extreme(char, highest=name in ("minimum", "fmin"))


def _require_inexact(name: str, char: str) -> None:
    if char not in FLOATS + COMPLEX:
        raise TypeError(f"{name} is computed in a floating-point or complex type, not in {C_TYPES[char]}")


def reduction(name: str, char: str) -> Fold:
    """The reduction of a REORDERABLE ufunc with a loop from two `char` to one (so "?" for the logical ones)."""
    if name not in REORDERABLE:
        raise ValueError(f"the reduction of {name} depends on the order of the elements")
    op = OPS[name]
    op.loop(char * 2, char)
    state = _SUMMED_IN.get(char, char) if name == "add" else computed(char)
    merge = op.loop(state * 2, state)
    return Fold(
        name, char, char, C_TYPES[state], ITEM_SIZES[state], _start(name, char), "a", merge.body, "a", merge.cost
    )


def mean(char: str) -> Fold:
    """The sum of floating-point or complex numbers, divided by `n`."""
    _require_inexact("mean", char)
    return reduction("add", char)._replace(name="mean", finish="a / n")


def squared_deviation(char: str, root: bool = False) -> Fold:
    """The sum of |a - b|^2 over two inputs of one inexact type, divided by `n`, or the square root of that. Real."""
    _require_inexact("a variance", char)
    square = "math::squared_length(a - b)" if char in COMPLEX else "(a - b) * (a - b)"
    return reduction("add", real_part(char))._replace(
        name="std" if root else "var",
        inputs=char * 2,
        lift=square,
        finish="math::sqrt(a / n)" if root else "a / n",
        cost=8 if char in COMPLEX else 3,
    )


def variance_in_one_pass(char: str, root: bool = False) -> Fold:
    """The variance of real numbers of at most 32 bits, or its square root.

    The second input is any one of them, and `n` is one over their number: a float64 division is slow to compile.
    """
    return Fold(
        "std" if root else "var",
        char * 2,
        char,
        state="state::Moments",
        state_size=16,
        start="State{}",
        lift="state::moments(f64(a) - f64(b))",
        merge="state::sum(a, b)",
        finish="math::sqrt(f32(state::variance(a, n)))" if root else "state::variance(a, n)",
        cost=6,
    )


def arg_extreme(name: str, char: str, short: bool = False) -> Fold:
    """The fold "argmin" or "argmax": the second input, an int64 position, at the first NaN or else first extreme.

    `short` promises that the positions fit in 32 bits.
    """
    highest = name == "argmax"
    merit, worst = f"state::merit<{int(highest)}>(a)", f"i64({_extreme('l', highest=False)})"
    if char in COMPLEX:
        value, merit, worst = "T", "a", f"cast<T>({_extreme(char, highest=not highest)})"
    elif short and ITEM_SIZES[char] <= 4:
        lift, merge = f"state::entry({merit}, b)", "math::maximum(a, b)"
        return Fold(name, char + "l", "l", "i64", 8, worst, lift, merge, "state::position_of(a)", cost=6)
    else:
        value = "i64"
    return Fold(
        name,
        char + "l",
        "l",
        state=f"state::Candidate<{value}>",
        state_size=max(ITEM_SIZES[char], 8) + 8,
        start=f"State{{{worst}, 0x7fffffffffffffff}}",
        lift=f"State{{{merit}, b}}",
        merge=f"state::winner(a, b, b.value {'<' if char in COMPLEX and not highest else '>'} a.value)",
        finish="a.position",
        cost=8,
    )


def sum_of_products(char: str) -> Fold:
    """The sum of a * b over two inputs of one type. Integers wrap, and for bool it is "any of a and b"."""
    total, product = reduction("add", char), OPS["multiply"].loop(char * 2)
    return total._replace(name="sum_of_products", inputs=char * 2, lift=product.body, cost=total.cost + product.cost)
