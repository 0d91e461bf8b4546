"""Sums of products of one vector with each shift of another."""

import functools

import numpy

from rocarray._core.codegen import scalar
from rocarray._core.codegen.folds import sum_of_products
from rocarray._core.codegen.types import C_TYPES
from rocarray._core.construction import asarray, blank
from rocarray._core.primitives.blocks import parts_of
from rocarray._core.primitives.kernel import Written, kernel
from rocarray._core.primitives.places import with_plain_bools
from rocarray._core.strided import Strided
from rocarray._core.ufuncs import folding
from rocarray._core.views import restride
from rocarray._core.window.operation import operation

_HOST_RUN = 64  # results computed side by side, in vector registers; a GPU has a thread for each
_SECOND_AXIS = 0b10


@functools.cache
def source(char: str, run: int) -> str:
    """The text of the kernel for one type."""
    fold = sum_of_products(char)
    includes = "".join(f'#include "{header}"\n' for header in scalar.headers([fold], char))
    settings = f"using Element = {C_TYPES[char]};\nconstexpr int RUN = {run};\n"
    return f'{includes}{settings}{scalar.fold_struct(fold, "Products")}#include "sliding.h"\n'


def sliding_products(signal: Strided, taps: Strided, before: int, after: int) -> Strided:
    """The sums of `signal[k + j] * taps[j]`, from `k = -before` until `taps` overhangs the end by `after`.

    `taps` is no longer than `signal`, and longer than either overhang.
    """
    dtype, device, width = numpy.promote_types(signal.dtype, taps.dtype), signal.device, len(taps)
    count = before + len(signal) - width + 1 + after
    result = blank(count, dtype, None, device)
    if count < width and not (before or after):  # few long sums: a reduction shares each among many threads
        windows = restride(signal, (count, width), signal.strides * 2)
        return folding.fold(operation(sum_of_products(dtype.char)), windows, taps, _SECOND_AXIS, 1, result)
    run = _HOST_RUN if device.kind == "cpu" else 1
    vectors = [with_plain_bools(asarray(vector, dtype, "C")) for vector in (signal, taps)]
    kernel(device, source(dtype.char, run), "sliding_products").for_each(
        parts_of(count, run), *vectors, Written(result), len(signal), width, before, count, cost=run * width
    )
    return result
