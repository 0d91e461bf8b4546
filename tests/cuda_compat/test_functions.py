"""CuPy's further functions, arguments and methods, against NumPy."""

import inspect

import numpy
import pytest
from support import cpu_and_one_gpu

import rocarray
import rocarray.cuda_compat as cp
from rocarray.cuda_compat import cublas, cupyx
from rocarray.cuda_compat.testing import assert_allclose, assert_array_equal, shaped_random

pytestmark = [cpu_and_one_gpu, pytest.mark.usefixtures("device")]
HOST = numpy.array([[3.0, 1, 2], [4, 6, 5]])


def test_cupys_names_for_parameters():
    a = cp.asarray(HOST, blocking=True)
    assert_array_equal(cp.reshape(a, newshape=(3, 2)), HOST.reshape(3, 2))
    assert_array_equal(cp.concatenate(tup=[a, a], axis=1), numpy.tile(HOST, 2))
    assert_array_equal(cp.flip(a=a), numpy.flip(HOST))
    assert_array_equal(cp.histogram2d(*a, 2, None, a[0])[0], numpy.histogram2d(*HOST, 2, weights=HOST[0])[0])
    for found in (
        cp.argmax(a, 1, "i2"),
        a.argmax(1, dtype="i2"),
        cp.argmax(a, 1, cp.empty(2, numpy.intp)).astype("i2"),
    ):
        assert_array_equal(found, HOST.argmax(1).astype("i2"), strict=True)
    with pytest.raises(TypeError, match="both were given"):
        cp.reshape(a, shape=6, newshape=6)


def test_names_that_numpy_has_dropped(capsys):
    a = cp.asarray(HOST)
    assert_array_equal(cp.in1d(a, [1, 5]), numpy.isin(HOST, [1, 5]).ravel())
    assert_array_equal(a.ptp(0), numpy.ptp(HOST, 0))
    assert (cp.asfarray([1], "i").dtype, cp.asfarray([1], "f").dtype) == ("d", "f")
    assert cp.byte_bounds(a[::-1, 1:]) == (a.data.ptr + 8, a.data.ptr + 48)
    assert cp.obj2sctype(a) is cp.float_ and cp.sctype2char(complex) == "D" and not cp.issctype(object)
    assert a.reduced_view().shape == (6,) and a[:, :2].reduced_view().shape == (2, 2)
    cp.who({"grid": a, "other": 1})
    assert capsys.readouterr().out.splitlines()[1].split() == ["grid", "2", "x", "3", "48", "float64"]


def test_a_capsule_shares_memory():
    a = cp.zeros(3)
    cp.fromDlpack(a.toDlpack())[1] = 5
    assert a.tolist() == [0, 5, 0]


def test_scatters_count_repeats():
    a, at = cp.zeros(3), cp.array([0, 0, 2])
    cupyx.scatter_add(a, at, 2)
    a.scatter_max(at, cp.array([1.0, 9, 1]))
    cupyx.scatter_min(a, [2], -1)
    assert a.tolist() == [9, 0, -1]
    assert_allclose(cupyx.rsqrt(cp.array([4, 16])), [0.5, 0.25])


def test_a_write_to_an_element_raises_and_is_never_lost():
    a, one = cp.zeros(3), cp.ones(3)
    kernel = cp.ElementwiseKernel("T x", "T y", "y = x")
    total = cp.ReductionKernel("T x", "T y", "x", "a + b", "y = a", "0")
    raw = cp.RawKernel('extern "C" __global__ void set(double* y) { *y = 1; }', "set")
    writes = [
        lambda out: cp.add(1, 0, out=out),
        lambda out: one.max(out=out),
        lambda out: cp.mean(one, out=out),
        lambda out: cp.median(one, out=out),
        lambda out: cp.dot(one[:1], one[:1], out=out),
        lambda out: cp.einsum("i->", one[:1], out=out),
        lambda out: cp.take(one, 0, out=out),
        lambda out: cp.copyto(out, 1),
        lambda out: cp.random.default_rng(0).random(out=out),
        lambda out: out.fill(1),
        lambda out: out.set(numpy.ones(())),
        lambda out: out.__setitem__(..., 1),
        lambda out: out.data.memset(63, 8),
        lambda out: cp.ndarray((), float, out.data).fill(1),
        lambda out: cupyx.scatter_add(out, ..., 1),
        lambda out: cublas.asum(one, out),
        lambda out: kernel(one[0], out),
        lambda out: total(one, out),
        lambda out: raw((1,), (1,), (out,)),
    ]
    for write in writes:
        with pytest.raises((TypeError, ValueError), match=r"read-only|scalar|writable"):
            write(a[1])
        assert a[1] == 0
        write(a[1, ...])
        assert a[1] != 0
        a[1] = 0


def test_fuse_and_memoize(device):
    calls = []

    @cp.memoize(for_each_device=True)
    def made(size):
        calls.append(size)
        return cp.ones(size)

    @cp.fuse(kernel_name="scaled")
    def scaled(x, by=2):
        return x * by + 1

    assert made(2) is made(2) and scaled(made(2), by=3).tolist() == [4, 4] and scaled(HOST)[0, 0] == 7
    cp.clear_memo()
    with rocarray.rocm.device("cpu"):
        assert made(2).device == "cpu"
    assert made(2).device is device and len(calls) == (2 if device == "cpu" else 3)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [("normal", (3, 2)), ("uniform", (-1, 5)), ("gamma", (2, 3)), ("random_sample", ()), ("standard_normal", ())],
)
def test_draws_take_a_dtype(name, arguments):
    cp.random.seed(1)
    drawn = getattr(cp.random, name)(*arguments, 20_000, "f4")
    assert_array_equal(drawn, getattr(cp.random.RandomState(1), name)(*arguments, size=20_000, dtype="f4"))
    model = getattr(numpy.random.RandomState(1), name)(*arguments, 20_000)
    assert drawn.dtype == "f4" and abs(drawn.get().mean() - model.mean()) < 0.05 * model.std()
    assert drawn.get().std() == pytest.approx(model.std(), rel=0.05)


def test_random_states():
    state = cp.random.RandomState(5)
    cp.random.set_random_state(state)
    assert cp.random.get_random_state() is state and cp.random.rand(2, 3, dtype="f4").shape == (2, 3)
    assert cp.random.poisson(3, 4, dtype="i2").dtype == "i2" and cp.random.uniform(cp.zeros(3), dtype="f4").size == 3
    assert cp.random.Generator(cp.random.XORWOW(3)).random() == rocarray.random.default_rng(3).random()
    with pytest.raises(TypeError, match="float32 or float64"):
        cp.random.randn(2, dtype=int)
    assert {"seed", *rocarray.random.__all__} - {"SeedSequence", "Philox"} <= vars(cp.random).keys()
    assert "dtype" in inspect.signature(cp.random.RandomState.normal).parameters


def test_the_plan_cache_empties(device):
    cp.fft.fft(cp.ones(12))
    cache = cp.fft.config.get_plan_cache()
    assert (cache.get_curr_size() > 0) == (device.kind != "cpu")
    cache.clear()
    assert cache.get_curr_size() == 0 and cp.fft.fft(cp.ones(12))[0] == 12


def test_blas_against_numpy():
    a, b, x, y = (shaped_random(shape, numpy, "D", seed=n) for n, shape in enumerate([(3, 4), (3, 4), (4,), (3,)]))
    da, db, dx, dy = map(cp.asarray, (a, b, x, y))
    sizes = abs(x.real) + abs(x.imag)
    assert (cublas.iamax(dx), cublas.iamin(dx)) == (sizes.argmax() + 1, sizes.argmin() + 1)
    assert_allclose([cublas.asum(dx), cublas.nrm2(dx)], [sizes.sum(), numpy.linalg.norm(x)])
    assert_allclose(cublas.dotc(dx, dx[::-1], out=numpy.zeros((), "D")), numpy.vdot(x, x[::-1]))
    poisoned = cp.full((4, 4), numpy.nan, "D")
    assert_allclose(cublas.gemm("H", "N", da, db, poisoned, 2j), 2j * a.conj().T @ b)
    assert_allclose(cublas.geam("T", "T", 2, da, cp.array(3.0), db), (2 * a + 3 * b).T)
    assert_allclose(cublas.dgmm("R", da, dx, incx=-1), a * x[::-1])
    assert_allclose(cublas.syrk("N", da, cp.ones((3, 3), "D"), beta=1, lower=True), numpy.tril(a @ a.T) + 1)
    cublas.gemv("N", 2, da, dx, 3, dy)
    cublas.gerc(2, dy, dx, db)
    assert_allclose(db, b + 2 * numpy.outer(2 * a @ x + 3 * y, x.conj()))
    banded = numpy.diag(a[0]) + numpy.diag(a[1, :3], 1) + numpy.diag(a[1, :3], -1)
    assert_allclose(cublas.sbmv(1, 1, da, dx, 0, cp.empty_like(dx), lower=True), banded @ x)
    with pytest.raises(TypeError, match="one dtype"):
        cublas.axpy(1, dx, dx.real)
    with pytest.raises(ValueError, match="shape"):
        cublas.axpy(1, dx, dy)


def test_each_renamed_parameter_can_be_given_by_keyword():
    wrappers = [
        value
        for module in (cp, cp.linalg)
        for value in vars(module).values()
        if "_renaming.py" in repr(getattr(value, "__code__", ""))
    ]
    wrappers = [wrapper for wrapper in wrappers if hasattr(wrapper, "__wrapped__")]
    assert len(wrappers) > 15
    for wrapper in wrappers:
        parameters = inspect.signature(wrapper).parameters
        for ours in inspect.getclosurevars(wrapper).nonlocals["ours"].values():
            assert parameters[ours].kind is not inspect.Parameter.POSITIONAL_ONLY, wrapper


def test_a_polynomial_crosses_to_numpy_and_back():
    polynomial = cp.poly1d([1, 2])
    polynomial.set(numpy.poly1d([3.0, 4, 5], variable="z"))
    assert polynomial.get() == numpy.poly1d([3, 4, 5]) and polynomial.get().variable == "z"
