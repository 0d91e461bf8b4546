"""Kinds of fault that users have met in GPU array libraries, each with several inputs."""

import math
import threading

import numpy
import pytest
from support import assert_same, like_numpy

import rocarray

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

WAVE_EDGES = (1, 31, 32, 33, 63, 64, 65, 511, 512, 513, 1025, 4099)
CLOSE = {"rtol": {"e": 2e-3, "f": 1e-5, "d": 1e-9}, "atol": {"e": 2e-5, "f": 1e-7, "d": 1e-11}, "signed_zeros": False}
case = like_numpy(raises=False)


def refused(*calls, **settings):
    """A test that NumPy refuses each of these expressions, and that rocarray raises the same type."""

    def test(xp, call):
        return eval(call, {"xp": xp, "numpy": numpy, "a": xp.arange(12).reshape(3, 4)})

    return like_numpy(call=calls, raises=True, **settings)(test)


# Lengths at which a wavefront or a block ends


@like_numpy(length=WAVE_EDGES, raises=False, order=False)
def test_scans_reductions_and_compaction_at_wave_edges(xp, length):
    v = xp.arange(length) % 7
    rows = xp.stack([v, v[::-1], -v])
    scans = xp.cumsum(v), rows.cumsum(1), rows.T.cumsum(0), xp.maximum.accumulate(v)
    return scans, rows.sum(1), rows.argmax(1), v.nonzero(), v[v > 2], xp.argsort(v, stable=True), xp.bincount(v)


@like_numpy(shape=[(37, 41), (3, 5, 1025), (70_001,)], raises=False)
def test_assignment_through_a_mask_that_spans_blocks(xp, shape):
    g, h = (xp.arange(math.prod(shape), dtype="f4").reshape(shape) for _ in "gh")
    g[g % 3 == 1] = -2
    h.T[h.T % 5 == 0] *= -1
    h[g.sum(axis=tuple(range(1, g.ndim))) > 900] = 0
    return g, h


@like_numpy(["float16", "int8"], width=[521, 2049], raises=False, order=False)
def test_partition_of_wide_rows_of_a_small_type(xp, dtype, width):
    t = (xp.arange(9 * width) * 37 % 521).astype(dtype).reshape(9, width)
    top = xp.take_along_axis(t, xp.argpartition(t, -6, axis=1)[:, -6:], 1)
    return xp.sort(top, axis=1), xp.partition(t, [3, 400], axis=1)[:, [3, 400]], xp.partition(t.T, 64, axis=0)[64]


# Sizes and indices


@pytest.mark.parametrize(
    "call",
    [
        *("xp.empty((2**32, 2**32), 'u1')", "xp.zeros((2**31, 2**31))", "xp.ones((2**21,) * 3 + (2,), 'u1')"),
        *("xp.broadcast_to(a[0, :1], (2**40, 2**40))", "a.reshape(2**62 + 3, 4)", "a[:0].reshape(2**32, 2**32)"),
        *("xp.tile(a, (2**31, 2**31))", "xp.repeat(a, 2**62)", "xp.repeat(a[0], xp.full(4, 2**62))", "xp.eye(2**32)"),
        *("xp.arange(2.0**63)", "xp.pad(a, 2**62)", "xp.bincount(a[0] + 2**62)", "xp.indices((2**32, 2**32))"),
    ],
)
def test_a_size_that_overflows_is_refused(device, call):
    with pytest.raises((ValueError, MemoryError)):  # NumPy raises either, or for `repeat` crashes
        eval(call, {"xp": rocarray, "a": rocarray.arange(12).reshape(3, 4)})


test_an_empty_array_is_no_scalar = refused(
    "xp.ones((3, 0)).reshape(())", "xp.ones(0).item()", "float(xp.ones(0))", "xp.ones((0, 3)).reshape(0, -1)"
)
test_an_index_out_of_range_raises = refused(
    "xp.arange(9)[xp.asarray([2, 40])]",
    "a[xp.asarray([0]), xp.asarray([4])]",
    "a[:, xp.asarray([-5], 'i1')]",
    "a[xp.asarray([2**32], 'u8')]",
    "a[:0][xp.asarray([0])]",
    "a.take(xp.asarray([12]))",
    "a.put(xp.asarray([-13]), 0)",
    "a.flat[xp.asarray([12])]",
    "a.__setitem__(xp.asarray([3]), 0)",
    "xp.add.at(a, xp.asarray([3]), 1)",
    "xp.take_along_axis(a, xp.full((3, 1), 4), 1)",
    "xp.delete(a, xp.asarray([1, 12]))",
    "a[xp.ones(4, bool)]",
)


@like_numpy(["int8", "uint8", "int16"], raises=False, order=False)
def test_a_narrow_index_type_does_not_wrap_the_offset(xp, dtype):
    g = xp.arange(200 * 700).reshape(200, 700)
    rows, columns = xp.asarray([127, -100 if dtype.kind == "i" else 199], dtype), xp.asarray([250, 3], "u1")
    read = g[rows, columns], g[rows], g.take(rows, 1), g.flat[rows], xp.take_along_axis(g, rows[None, :1], 0)
    g[rows, columns] = -1
    xp.add.at(g, (rows, rows), 5)
    return read, g, xp.ravel_multi_index((abs(rows), columns), g.shape), xp.bincount(abs(rows))


@case
def test_an_index_array_is_not_modified(xp):
    a, columns = xp.arange(12).reshape(3, 4), xp.asarray([-1, -3, 0], dtype="i4")
    wide = columns.astype("i8")
    for index in (columns, wide):
        a[xp.arange(3), index] = a.take(index, mode="wrap") + a[xp.arange(3), index]
        xp.add.at(a, index, 1)
        a.put(index, 7)
        xp.delete(a, index), xp.insert(a, index, 0), xp.partition(a, index)
    return a, columns, wide


@case
def test_the_last_of_repeated_indices_wins(xp):
    values, slots = xp.arange(30_000), [xp.zeros(7, dtype="i8") for _ in range(4)]
    grid, index = xp.zeros((7, 3), "c16"), values % 7
    slots[0][index] = values
    slots[1].put(index - 7 * (values % 2), values)
    slots[2].flat[index] = values
    xp.put_along_axis(slots[3], index, values, 0)
    grid[index, values % 3] = values * (1 + 1j)
    return slots, grid


@like_numpy(["f2", "f4", "f8", "i1", "i8", "c16"], raises=False)
def test_contended_scatter_add(xp, dtype):
    bins, grid, index = xp.zeros(5, dtype), xp.zeros((5, 2), dtype), xp.arange(500)
    xp.add.at(bins, index % 5, xp.ones(500, dtype))
    xp.add.at(grid, (index % 5, index % 2), 1)
    return bins, grid


# Memory that is shared


@like_numpy(
    statement=[
        "u[3:] -= u[:-3]; u[:] = u[::-1]",
        "u[:-1] += u[1:]; u[1:] = u[:-1]",
        "u[::2] += u[: len(u[::2])]",
        "u += u[:1]; u -= u[-2:-1]",
        "m += m.T; m[...] = m.T[::-1]",
        "m -= m[1]; m[1:] = m[:-1]",
        "xp.cumsum(u[:-1], out=u[1:])",
        "xp.take(u, u, out=u); u[u] = u[::-1].copy()",
        "xp.sum(m, axis=0, out=m[2]); xp.matmul(m[:9, :9], m[:9, :9], out=m[:9, :9])",
        "xp.copyto(u[1:], u[:-1], where=u[1:] > 4)",
    ],
    raises=False,
)
def test_an_output_that_overlaps_its_input(xp, statement):
    u = xp.arange(150_001) % 11
    exec(statement, {"xp": xp, "u": u, "m": u[: 300 * 300].reshape(300, 300)})
    return u


@like_numpy(
    statement=[
        *("xp.multiply(w, 2, out=w)", "w += 1", "w[0] = 1", "w[[0]] = 1", "w[w > 0] = 1", "w.fill(0)", "w.sort()"),
        *("w.put(0, 1)", "w.flat[0] = 1", "xp.copyto(w, 1)", "xp.putmask(w, w > 0, 1)", "xp.fill_diagonal(w, 1)"),
        *("xp.cumsum(w, 0, out=w)", "xp.sum(w, 0, out=w[0])", "w.T.real[...] = 0", "xp.matmul(w, w[:3], out=w)"),
    ],
    raises=ValueError,
)
def test_a_broadcast_view_is_read_only(xp, statement):
    exec(statement, {"xp": xp, "w": xp.broadcast_to(xp.arange(3.0), (500, 3))})


@like_numpy(raises=False, order=False, **CLOSE)
def test_transforms_keep_their_input(xp):
    spectrum = xp.fft.rfft2((xp.arange(12 * 20) % 13).astype("f8").reshape(12, 20))
    before = spectrum.copy()
    back = xp.fft.irfft2(spectrum, s=(12, 20)), xp.fft.irfft(spectrum), xp.fft.hfft(spectrum), xp.fft.ifftn(spectrum)
    return back, (spectrum == before).all()


@case
def test_solvers_and_order_statistics_keep_their_input(xp):
    a = xp.asfortranarray(xp.eye(5) * 9 + xp.arange(5.0)[::-1] * xp.arange(5.0)[::-1, None])
    b, linalg = a.copy("F"), xp.linalg
    for routine in (linalg.inv, linalg.det, linalg.cholesky, linalg.qr, linalg.svd, linalg.eigh, xp.median, xp.unique):
        routine(a)
    linalg.solve(a, b), linalg.lstsq(a, b)
    return a, b


@pytest.mark.parametrize("streams", [False, True])
def test_temporaries_from_threads(device, streams):
    got = [None] * 4

    def work(k):
        with rocarray.rocm.device(device), rocarray.rocm.Stream() if streams else rocarray.rocm.current_stream():
            total = rocarray.zeros(20_000, dtype="i8")
            for step in range(40):
                total = total + rocarray.full(20_000, k + step)
                total = total[::-1].copy() if step % 8 else rocarray.sort(total)
            got[k] = total

    threads = [threading.Thread(target=work, args=(k,)) for k in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert_same(rocarray.stack(got), numpy.repeat(780 + 40 * numpy.arange(4), 20_000).reshape(4, -1))


@like_numpy(length=[3, 400_000], raises=False)
def test_host_data_is_read_at_the_call(xp, length):
    host, assigned = numpy.arange(length), xp.zeros(length, "i8")
    assigned[:] = host
    taken = xp.array(host), assigned + host, xp.where(host > 1, host, assigned), assigned[host]
    joined = xp.concatenate([assigned, host])
    host[:] = -1
    return assigned, taken, joined


# Order and extremes


@like_numpy(["f2", "f4", "f8"], raises=False, signed_zeros=False)
def test_sorting_ignores_the_sign_of_nan_and_zero(xp, dtype):
    v = xp.tile(xp.copysign(xp.asarray([xp.nan, 0, 0, xp.nan, 6]), xp.asarray([-1, 1, -1, 1, -1])), 900).astype(dtype)
    ordered = xp.sort(v)
    return xp.argsort(v, kind="stable"), ordered, xp.unique(v, return_counts=True), xp.searchsorted(ordered, v[:5])


@pytest.mark.gpus_later
@like_numpy(["f4", "f8", "i1", "u8"], raises=False)
def test_extremes_of_an_array_that_holds_only_the_limit(xp, dtype):
    limits = (-xp.inf, xp.inf) if dtype.kind == "f" else (xp.iinfo(dtype).min, xp.iinfo(dtype).max)
    arrays = [xp.full(shape, limit, dtype) for limit in limits for shape in ((3, 70), (2, 5000))]
    return [(v.argmax(), v.argmin(), v.argmax(axis=1), v.argmin(axis=0), v.max(), v.min(1)) for v in arrays]


@pytest.mark.gpus_later
@like_numpy(["i1", "i8", "f4"], raises=False)
def test_zero_is_no_starting_value_for_an_extreme(xp, dtype):
    arrays = [(-7 - xp.arange(length) % 100).astype(dtype) for length in (1, 65, 4099)]
    return [(v.max(), (-v).min(), xp.nanmax(v), xp.maximum.accumulate(v), xp.maximum.reduceat(v, [0])) for v in arrays]


@like_numpy(
    name=["nanargmax", "nanargmin", "argmax", "nanmax", "nansum", "nanmean", "nanmedian", "nanvar", "ptp"],
    raises=False,
    **CLOSE,
)
def test_out_is_filled_and_returned(xp, name):
    g = xp.asarray([[xp.nan, 2.0, 7.0], [1.0, 5.0, xp.nan]])
    whole = xp.zeros(4, "i8" if "arg" in name else "f8")
    out = whole[::-2]
    return getattr(xp, name)(g, axis=1, out=out) is out, whole


@pytest.mark.parametrize("method", ["linear", "hazen", "weibull", "median_unbiased", "midpoint"])
def test_percentiles_never_fall(device, method):
    for values in ([-7.3e9 / 7] * 3 + [0.25, 11.0], [0.1] * 9, [1e-300, 1 / 3, 1 / 3, 1e300]):
        found = rocarray.percentile(rocarray.asarray(values), rocarray.linspace(0, 100, 97), method=method)
        assert (rocarray.diff(found) >= 0).all() and (found[0], found[-1]) == (values[0], values[-1])
        assert_same(found, numpy.percentile(values, numpy.linspace(0, 100, 97), method=method), rtol=1e-12)


# Arithmetic


@like_numpy(["f4", "f8"], raises=False)
def test_floor_division_of_floats_is_exact(xp, dtype):
    v = xp.asarray([1.0, 6.0, -6.0, 0.9, 1e17, -1e-30, -0.0], dtype)
    return [(v // step, v % step, divmod(v, step), xp.fmod(v, step)) for step in (0.1, 0.2, -0.3, xp.inf)]


@case
def test_integers_do_not_pass_through_floats(xp):
    v, large = xp.asarray([3, 7, -11]), xp.asarray([2**62 + 1, 2**53 + 1, -(2**61) - 3])
    powers = v ** xp.asarray([39, 22, 17]), v**41, 3 ** abs(v * 3)
    exact = large // 3, large % 10, large.sum(), large.cumsum(), large.max(), xp.clip(large, 0, 2**62), large @ v
    return powers, exact, xp.round(large), xp.floor(large) if numpy.__version__ >= "2.1" else 0, large == large - 1


@like_numpy(["f4", "f8"], raises=False)
def test_subnormals_are_kept(xp, dtype):
    limits = numpy.finfo(dtype)
    v = xp.asarray([2.5 * limits.tiny, 35681 * limits.smallest_subnormal, limits.smallest_subnormal], dtype)
    arithmetic = v * 0.125, v / 8, v + v, -v, xp.sqrt(v), v[1:].sum(), v.min(), xp.sign(v), v.astype("f8")
    return arithmetic, v > 0, v.astype(bool), xp.count_nonzero(v), xp.sort(v), xp.convolve(v, xp.ones(1, dtype))


@like_numpy(["f4", "f8"], limits=[(0.7, 9.0, 0.3), (1, -1, -0.1), (0, 1e-3, 1e-5), (1e8, 1e8 + 9, 0.7)], raises=False)
def test_ranges_have_numpys_bits(xp, dtype, limits):
    return xp.arange(*limits, dtype=dtype), xp.linspace(*limits[:2], 97, dtype=dtype)


@case
def test_dtype_chooses_the_loop_and_not_only_the_result(xp):
    single, small = xp.asarray([300.75, -2.5], dtype="f4"), xp.asarray([100, 120], "i1")
    wider = xp.divide(single, 4, dtype="f8"), xp.divide(single, 7, dtype="f8"), xp.sqrt(abs(single), dtype="f8")
    return wider, xp.add(small, small, dtype="i8"), xp.add(small, small, out=xp.zeros(2, "i8")), small.sum(dtype="i1")


@like_numpy(["f8", "f4", "i8"], raises=False)
def test_a_product_over_nothing_is_zero(xp, dtype):
    xp.full((5, 4), 9, dtype).tolist()  # leaves its values in the memory that the next result gets
    a, b, out = xp.ones((5, 0), dtype), xp.ones((0, 4), dtype), xp.full((5, 4), 9, dtype)
    others = xp.dot(a, b), xp.matmul(a, b, out=out), xp.tensordot(a, b, 1), xp.einsum("ij,jk", a, b), a[0] @ a[0]
    return a @ b, xp.ones((0, 2, 3), dtype) @ xp.ones((3, 2), dtype), others


@like_numpy(step=[-1, -3, 2], raises=False, order=False)
def test_products_of_views_with_any_step(xp, step):
    s = (xp.arange(120.0) % 9)[::step][:36]
    m = s.reshape(6, 6)[::-1]
    sliding = xp.convolve(s, xp.asarray([1.0, -2.0, 4.0])), xp.correlate(s, s[:5], "same")
    return sliding, s @ s, xp.vdot(s, s), m @ m.T, m @ s[:6], xp.inner(m, m), xp.einsum("ij,j", m, s[:6])


@like_numpy(raises=False, order=False)
def test_einsum_makes_no_outer_product(xp):
    v = xp.arange(60_000.0) % 4
    m = v.reshape(-1, 2)
    return xp.einsum("k,k,k->", v, v, v), xp.einsum("k,k,k->k", v, v, v), xp.einsum("ki,kj,kl->ijl", m, m, m)


test_a_matrix_that_cannot_be_factored_raises = refused(
    "xp.linalg.cholesky(xp.diag(xp.asarray([2.0, -1.0])))",
    "xp.linalg.cholesky(xp.stack([xp.eye(3), xp.zeros((3, 3))]))",
    "xp.linalg.inv(xp.ones((3, 3)))",
    "xp.linalg.inv(xp.stack([xp.eye(3), xp.zeros((3, 3))]))",
    "xp.linalg.solve(xp.ones((3, 3)), xp.ones(3))",
    "xp.linalg.matrix_power(xp.ones((2, 2)), -1)",
)


# Arguments that are easily overlooked


@case
def test_where_in_a_ufunc(xp):
    d = xp.asarray([0.0, 4.0, 0.0, -8.0])
    pair = xp.divmod(9, d, out=(xp.ones(4), xp.ones(4)), where=d != 0)
    spread = xp.sqrt(d, out=xp.ones((2, 4), "f4"), where=[[True], [False]] & (d > 0))
    return xp.divide(2, d, out=xp.full(4, 99.0), where=d != 0), pair, spread, xp.add(d, 1, out=d, where=False)


@case
def test_where_and_initial_in_a_reduction(xp):
    g = xp.arange(12).reshape(3, 4)
    extremes = g.max(axis=1, where=g < 6, initial=-1), g[:0].min(initial=3), g.min(0, initial=2)
    totals = g.sum(where=g % 2 == 1), g.prod(1, where=[True, False, True, True], initial=2), g.mean(0, where=g > 3)
    return extremes, totals, g.all(where=g > 0), xp.nansum(g / 2, where=g > 3, initial=1)


@pytest.mark.gpus_later
@case
def test_draws_that_leave_no_choice(xp):
    rng = xp.random.default_rng(3)
    shuffled = rng.permutation(50), rng.choice(9, 9, replace=False), rng.permuted(xp.arange(70))
    fixed = rng.normal(4.0, 0.0, 3), rng.uniform(2, 2, 3), rng.integers(5, 6, 3), rng.binomial(7, [0.0, 1.0])
    return [*map(xp.sort, shuffled)], fixed, rng.choice(3, 9, p=[0, 1, 0]), rng.multinomial(4, [0, 1, 0])


@case
def test_lists_and_numpys_arrays_as_operands(xp):
    v = xp.zeros(3)
    v[:] = numpy.arange(3.0)
    arithmetic = v + [1, 2, 3], (1, 2, 3) * v, xp.sqrt([4.0, 9.0]), numpy.eye(3) @ v, xp.add(v, range(3))  # noqa: RUF005
    return arithmetic, xp.sum([[1, 2]], 1), xp.sort([2, 1]), xp.stack([v, [1, 2, 3]]), v[[True, False, True]]


@case
def test_arrays_where_a_number_is_usual(xp):
    v, fill = xp.asarray([xp.nan, 1.0, xp.inf]), xp.asarray([7.0, 8.0, 9.0])
    filled = xp.nan_to_num(v, nan=fill, posinf=-fill), xp.full((2, 3), fill), xp.clip(v, fill, None)
    padded = xp.pad(v, 1, constant_values=fill[:2])
    return filled, padded, xp.isclose(v, fill, atol=fill), xp.linspace(0, fill, 3), xp.roll(v, xp.asarray(1))
