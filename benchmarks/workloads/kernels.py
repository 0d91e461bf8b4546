"""One operation on a large array, bound by memory bandwidth."""

from types import ModuleType

from workloads.common import BYTES_MOVED, GROUPS, Operation, Run, count, integers, side, uniform


def kernel(name: str, bytes_per_element: int, op: Operation, dtype: str = "float32", high: float = 1.0) -> None:
    def build(xp: ModuleType, scale: float) -> Run:
        n = side(8192, scale)
        a = uniform(xp, (n, n), dtype, high=high)
        b = uniform(xp, (n, n), dtype, high=high, seed=1)
        return lambda: op(xp, a, b)

    GROUPS["kernels"][name] = build
    BYTES_MOVED[name] = bytes_per_element


def indexed(name: str, bytes_per_element: int, op: Operation, high: int | None) -> None:
    def build(xp: ModuleType, scale: float) -> Run:
        n = count(scale)
        a, keys = uniform(xp, n), integers(xp, n, high or n, "int32")
        return lambda: op(xp, a, keys)

    GROUPS["kernels"][name] = build
    BYTES_MOVED[name] = bytes_per_element


kernel("copy", 8, lambda xp, a, b: a.copy())
kernel("add_f32", 12, lambda xp, a, b: a + b)
kernel("add_f64", 24, lambda xp, a, b: a + b, "float64")
kernel("add_f16", 6, lambda xp, a, b: a + b, "float16")
kernel("add_u8", 3, lambda xp, a, b: a + b, "uint8", 100)
kernel("exp", 8, lambda xp, a, b: xp.exp(a))
kernel("compare", 9, lambda xp, a, b: a > b)
kernel("to_f16", 6, lambda xp, a, b: a.astype("float16"))
kernel("add_row", 8, lambda xp, a, b: a + b[0])
kernel("add_column", 8, lambda xp, a, b: a + b[:, :1])
kernel("add_shifted", 12, lambda xp, a, b: a[1:, 1:] + b[:-1, :-1])
kernel("add_transposed", 12, lambda xp, a, b: a + b.T)
kernel("transpose_copy", 8, lambda xp, a, b: xp.ascontiguousarray(a.T))
kernel("concatenate_1", 16, lambda xp, a, b: xp.concatenate([a, b], axis=1))
kernel("sum_all", 4, lambda xp, a, b: a.sum())
kernel("sum_axis0", 4, lambda xp, a, b: a.sum(axis=0))
kernel("sum_axis1", 4, lambda xp, a, b: a.sum(axis=1))
kernel("sum_short_rows", 5, lambda xp, a, b: a.reshape(-1, 4).sum(axis=1))
kernel("max_few_columns", 4, lambda xp, a, b: a.reshape(-1, 256, 4).max(axis=(0, 1)))
kernel("sum_middle", 4, lambda xp, a, b: a.reshape(16, -1, 16).sum(axis=1))
kernel("argmax_all", 4, lambda xp, a, b: a.argmax())
kernel("argmax_axis0", 4, lambda xp, a, b: a.argmax(axis=0))
kernel("var_all", 4, lambda xp, a, b: a.var())
kernel("std_axis1", 4, lambda xp, a, b: a.std(axis=1))
kernel("nanmax_all", 4, lambda xp, a, b: xp.nanmax(a))
kernel("cumsum_flat", 16, lambda xp, a, b: a.ravel().cumsum(), "float64")
kernel("cumsum_axis0", 8, lambda xp, a, b: a.cumsum(axis=0))
kernel("cumsum_axis1", 8, lambda xp, a, b: a.cumsum(axis=1))
kernel("mask_select", 6, lambda xp, a, b: a[a > 0.5])
kernel("nonzero", 8, lambda xp, a, b: xp.flatnonzero(a > 0.5))
kernel("sort_flat", 8, lambda xp, a, b: xp.sort(a.ravel()))
kernel("sort_rows", 8, lambda xp, a, b: xp.sort(a, axis=1))
kernel("argsort_flat", 12, lambda xp, a, b: xp.argsort(a.ravel(), kind="stable"))
kernel("median_rows", 4, lambda xp, a, b: xp.median(a, axis=1))
indexed("take", 12, lambda xp, a, keys: a[keys], None)
indexed("bincount", 4, lambda xp, a, keys: xp.bincount(keys), 1000)
indexed("histogram", 4, lambda xp, a, keys: xp.histogram(a, 256, (0, 1))[0], 2)
indexed("unique", 4, lambda xp, a, keys: xp.unique(keys), 100_000)
