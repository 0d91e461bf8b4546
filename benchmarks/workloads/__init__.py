"""Work written the way NumPy users write it, against any NumPy-like module `xp`.

Each workload takes `(xp, scale)`, builds its inputs and returns a function that does the work once and returns every
array a user would keep. `scale` multiplies the element count: 1 fills a data-centre GPU, and 1/16 suits a CPU.
"""

from workloads import applications, calls, images, kernels, libraries, programs, scientific  # noqa: F401  (for GROUPS)
from workloads.common import BYTES_MOVED, GROUPS, INPUTS, count

# Results that have one right bit pattern, and results within a few units in the last place.
EXACT = {
    *("add", "times_scalar", "add_into_out", "slice", "assign_slice", "zeros", "concatenate", "read_back"),
    *("copy", "add_f32", "add_f64", "add_f16", "to_f16", "add_row", "add_column", "add_shifted", "add_transposed"),
    *("transpose_copy", "concatenate_1", "max_few_columns", "nanmax_all", "mask_select", "sort_flat", "sort_rows"),
    "take",
}
NEARLY_EXACT = {"exp", "sum_short_rows", "median_rows"}
RETURNS_AN_INPUT = {"add_into_out", "slice", "assign_slice"}

__all__ = ["BYTES_MOVED", "EXACT", "GROUPS", "INPUTS", "NEARLY_EXACT", "RETURNS_AN_INPUT", "count"]
