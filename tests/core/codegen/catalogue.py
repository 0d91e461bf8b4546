"""Every loop, cast and fold that a kernel can hold, and inputs that exercise them."""

import numpy

from rocarray._core.codegen import folds
from rocarray._core.codegen.definitions import Loop
from rocarray._core.codegen.ops import CONSTANT_POWERS, OPS
from rocarray._core.codegen.types import COMPLEX, FLOATS, TYPE_CHARS

NUMPY_FLOATS = "efd"  # bfloat16 has tests of its own

LOOPS = list(dict.fromkeys(loop for op in (*OPS.values(), *CONSTANT_POWERS.values()) for loop in op.loops()))
CASTS = [Loop("cast", source, target, "stored_a") for source in TYPE_CHARS for target in TYPE_CHARS]
FOLDS = [
    *(
        folds.reduction(name, char)
        for name in sorted(folds.REORDERABLE)
        for char in TYPE_CHARS
        if any(loop.inputs == char * 2 and loop.outputs == char for loop in OPS[name].loops())
    ),
    *(folds.mean(char) for char in FLOATS + COMPLEX),
    *(folds.squared_deviation(char, root) for char in FLOATS + COMPLEX for root in (False, True)),
    *(folds.arg_extreme(name, char) for name in ("argmin", "argmax") for char in TYPE_CHARS),
    *(folds.arg_extreme(name, char, short=True) for name in ("argmin", "argmax") for char in "?bBhHiIef"),
    *(folds.variance_in_one_pass(char, root) for char in "ef" for root in (False, True)),
    *(folds.sum_of_products(char) for char in TYPE_CHARS),
]


def as_complex(real, imag):
    """Unlike `real + 1j * imag`, this keeps infinities and the signs of zeros."""
    return numpy.stack([real, imag], axis=-1).view(real.dtype.char.upper()).ravel()


def edge_values(char):
    """The values of a type at which some operation changes its behaviour."""
    dtype = numpy.dtype(char)
    if dtype.kind == "b":
        return numpy.array([False, True])
    if dtype.kind in "iu":
        limits = numpy.iinfo(dtype)
        values = {-3, -1, 0, 1, 2, 3, 7, limits.bits - 1, limits.bits, limits.min, limits.min + 1}
        values |= {limits.max // 2 + 1, limits.max - 1, limits.max}
        return numpy.array(sorted(value for value in values if value >= limits.min), dtype)
    limits = numpy.finfo(dtype)
    sizes = numpy.array([0, limits.smallest_subnormal, limits.tiny, 0.5, 1, 2, 2.5, 3, limits.max, numpy.inf])
    reals = numpy.concatenate([sizes, -sizes, [numpy.nan]]).astype(limits.dtype)
    return reals if dtype.kind == "f" else as_complex(*numpy.meshgrid(reals, reals))


def moderate_values(char, count, random):
    dtype = numpy.dtype(char)
    if dtype.kind == "c":
        return as_complex(*(moderate_values(char.lower(), count, random) for _ in "ri"))
    if dtype.kind == "f":
        return random.uniform(-4, 4, count).astype(dtype)
    return random.random(count) < 0.5 if char == "?" else random.integers(-70, 70, count).astype(dtype)


def any_values(char, count, random):
    """Random bit patterns, and so floats of every magnitude. No NaN is a signalling one."""
    if char == "?":
        return moderate_values(char, count, random)
    values = random.integers(0, 256, count * numpy.dtype(char).itemsize, "u1").view(char)
    if values.dtype.kind in "fc":
        parts = values.view(char.lower())
        parts[numpy.isnan(parts)] = numpy.nan
    return values


def operands(chars, count=9000):
    """Arrays of these types: combinations of edge values (all, if they fit), then moderate values, then any values."""
    random = numpy.random.default_rng([ord(char) for char in chars])
    edges = [edge_values(char) for char in chars]
    sizes = [len(values) for values in edges]
    total = numpy.prod(sizes)
    picks = numpy.unravel_index(random.choice(total, min(total, count // 2), replace=False), sizes)
    rest = count - len(picks[0])
    return [
        numpy.concatenate(
            [values[pick], moderate_values(char, rest // 2, random), any_values(char, rest - rest // 2, random)]
        )
        for char, values, pick in zip(chars, edges, picks, strict=True)
    ]
