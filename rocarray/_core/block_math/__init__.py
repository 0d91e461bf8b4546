"""Vectorized exponentials, logarithms and trigonometry for the CPU's kernels, compiled with the package.

A kernel calls `rocarray_<function>_<f32|f64>(a, [b,] out, n)` on a block of elements, which saves it compiling the
function. An element's result depends on its value alone, and is within 1.5 units in the last place. A processor with
neither AVX2 nor NEON gets the C library's results.
"""

from rocarray._core.block_math.routines import instruction_sets, load, select

__all__ = ["instruction_sets", "load", "select"]
