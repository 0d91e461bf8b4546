"""Launches our own kernels for matrix products on a GPU."""

import functools
import math
from itertools import chain

from rocarray._core.codegen.types import C_TYPES
from rocarray._core.primitives.kernel import Written, kernel
from rocarray._core.strided import Strided

_TILE, _THREADS = 64, 256  # as in gemm_tiles.h
_MAX_BLOCKS = 1 << 20


@functools.cache
def tiles_source(char: str, stack_rank: int) -> str:
    """The text of the tiled product, for one type and number of stack axes."""
    return f'using Element = {C_TYPES[char]};\nconstexpr int STACK_RANK = {stack_rank};\n#include "gemm_tiles.h"\n'


@functools.cache
def mirror_source(char: str) -> str:
    """The text of the kernel that completes a symmetric matrix."""
    return f'using Element = {C_TYPES[char]};\n#include "mirror.h"\n'


def tiled_product(
    arrays: tuple[Strided, Strided, Strided],
    extents: tuple[int, int, int],
    matrix_steps: tuple[tuple[int, int], ...],
    stack: list[tuple[int, int, int, int]],
) -> None:
    """Set c = a @ b, for arrays of one type of which `c` overlaps neither other.

    `extents` is (m, n, k). Each axis of the stack is an extent and the three arrays' steps. Steps are in bytes.
    """
    (a, b, c), (m, n, _) = arrays, extents
    stack = stack or [(1, 0, 0, 0)]
    tiles = -(-m // _TILE) * -(-n // _TILE) * math.prod(axis[0] for axis in stack)
    blocks = min(tiles, _MAX_BLOCKS)
    kernel(c.device, tiles_source(c.dtype.char, len(stack)), "tiled_product").launch(
        blocks, _THREADS, a, b, Written(c), *extents, tiles, blocks, *chain(*matrix_steps, *stack)
    )


def mirror_lower_triangle(c: Strided, side: int, pitch: int) -> None:
    """Make a matrix symmetric. It is stored column by column from the start of `c`, `pitch` elements apart."""
    kernel(c.device, mirror_source(c.dtype.char), "mirror_triangle").for_each(side * side, Written(c), side, pitch)
