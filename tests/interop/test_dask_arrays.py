"""`dask.array` on chunks of ours, in one process."""

import numpy
import pytest
from support import assert_same, cpu_and_one_gpu, cpu_only
from support.peers import need, need_dask_entry_point

import rocarray
from rocarray import rocm

pytestmark = cpu_and_one_gpu

VALUES = numpy.random.default_rng(0).normal(size=(12, 6))


@pytest.fixture
def da(device, strict):
    with need("dask").config.set(scheduler="synchronous"):  # other threads would start on the default device
        yield need("dask.array")


@pytest.fixture
def backend(da):
    need_dask_entry_point()
    with need("dask").config.set({"array.backend": "rocarray"}):
        yield


def assigned(x, key, value):
    x = x.copy()
    x[key] = value
    return x


def holed(da, x):
    return da.where(x > 1, numpy.nan, x)


COMMON = {
    "mean": lambda da, x: x.mean(0),
    "std of all": lambda da, x: x.std(),
    "concatenate": lambda da, x: da.concatenate([x, x]).rechunk((5, 4)),
    "take": lambda da, x: x[[1, 7, 3]],
    "tensordot": lambda da, x: da.tensordot(x, x, axes=(0, 0)),
    "einsum": lambda da, x: da.einsum("ij,ik->jk", x, x),
    "a chunk on the left": lambda da, x: x.compute().T @ (x.compute() + x),
}
FURTHER = {
    "percentile": lambda da, x: da.percentile(x[:, 0], [25, 50]),
    "nanvar": lambda da, x: da.nanvar(holed(da, x)),
    "too few degrees of freedom": lambda da, x: x.var(ddof=100),
    "nanargmax": lambda da, x: da.nanargmax(holed(da, x), 0),
    "cumsum": lambda da, x: x.cumsum(0),
    "topk": lambda da, x: da.topk(x, 2, axis=0),
    "mask": lambda da, x: x[x > 0],
    "assignment": lambda da, x: assigned(x, (slice(2, 8), 1), 5),
    "histogram": lambda da, x: da.histogram(x, bins=4, range=(-2, 2))[0],
    "pad": lambda da, x: da.pad(x, 2, "reflect"),
    "overlap": lambda da, x: x.map_overlap(lambda block: block + numpy.roll(block, 1, 0), depth=1, boundary=0),
    "fft": lambda da, x: da.fft.rfft(x.rechunk((6, 6))),
    "svd": lambda da, x: da.linalg.svd(x.rechunk((6, 6)))[1],
}


@pytest.mark.parametrize("name", [*COMMON, *(pytest.param(name, marks=pytest.mark.exhaustive) for name in FURTHER)])
def test_routines_keep_chunks_on_the_device(da, device, name):
    routine = (COMMON | FURTHER)[name]
    result, expected = (routine(da, da.from_array(xp.array(VALUES), (6, 3))) for xp in (rocarray, numpy))
    assert isinstance(result, da.Array)
    result = result.compute()
    assert result.device is device
    assert_same(result, numpy.asarray(expected.compute()), rtol=1e-12, atol=1e-13, order=False, signed_zeros=False)


@cpu_only
@pytest.mark.parametrize("keepdims", [False, True])
@pytest.mark.parametrize("axis", [None, 1, (0, 2), ()])
def test_counts_are_dasks_own_but_on_the_device(da, device, axis, keepdims):
    count = da.dispatch.numel_lookup
    ours, theirs = (count(xp.empty((2, 3, 4)), axis=axis, keepdims=keepdims, dtype="f4") for xp in (rocarray, numpy))
    assert_same(ours.to(device), numpy.array(theirs), order=False)


def test_the_backend_creates_on_the_device(da, device, backend):
    made = [da.zeros((3, 4), chunks=2), da.ones(5, dtype="f4", chunks=2), da.full(3, 7), da.arange(1, 9, 2, chunks=3)]
    expected = [numpy.zeros((3, 4)), numpy.ones(5, "f4"), numpy.full(3, 7), numpy.arange(1, 9, 2)]
    assert_same([x.compute() for x in made], expected, order=False)
    assert all(x.compute().device is device for x in (*made, da.empty(3)))


def test_the_backend_draws_on_the_device(da, device, backend):
    for source in (da.random.default_rng, da.random.RandomState):
        first, again, other = (source(seed).normal(3, 2, size=2000, chunks=1000).compute() for seed in (1, 1, 2))
        assert first.device is device
        first, again, other = first.get(), again.get(), other.get()
        assert (first == again).all() and len({*first, *other}) == 4000
        assert abs(first.mean() - 3) < 0.2 and abs(first.std() - 2) < 0.2
    assert da.random.random(4, chunks=2).compute().device is device


def test_to_backend_moves_chunks_both_ways(da, device, backend):
    there = da.from_array(VALUES, 5).to_backend()
    back = there.to_backend("numpy").compute()
    assert there.compute().device is device and there.to_backend() is there and type(back) is numpy.ndarray
    assert_same(back, VALUES)
    assert_same(there.to_backend(dtype="f4").compute(), VALUES.astype("f4"))
    with pytest.raises(TypeError, match="no masked arrays"):
        da.ma.masked_less(da.from_array(VALUES), 0).to_backend()
    with pytest.raises(TypeError, match="U1"):
        da.from_array(numpy.array(["a"])).to_backend()


def test_tokens_follow_the_contents(da, device):
    tokenize = need("dask.tokenize").tokenize
    x = rocarray.arange(4).reshape(2, 2)
    assert tokenize(x, ensure_deterministic=True) == tokenize(x.copy()) == tokenize(x.copy("F"))
    row = x[0]
    different = [x, x.T, x.ravel(), x.view("f8"), x[0, 1], x[0, 1, ...], x[:0], x[:, :0], x.get()]
    different += [rocarray.broadcast_to(row, (2, 2)), rocarray.broadcast_to(row[:, None], (2, 2))]
    tokens = [tokenize(value) for value in different]
    x += 1
    assert len({*tokens, tokenize(x)}) == len(different) + 1


class Measured(rocarray.ndarray):
    def __reduce__(self):
        function, arguments, state = super().__reduce__()
        return function, arguments, (state, self.unit)

    def __setstate__(self, state):
        super().__setstate__(state[0])
        self.unit = state[1]


@cpu_only
def test_the_token_of_a_subclass_follows_what_it_pickles(da, device):
    arrays = [rocarray.ones(2).view(Measured) for _ in range(3)]
    for array, unit in zip(arrays, ["m", "m", "s"], strict=True):
        array.unit = unit
    first, same, other = map(need("dask.tokenize").tokenize, arrays)
    assert first == same != other


def test_size_counts_distinct_elements_and_launches_deferred_work(da, device):
    sizeof = need("dask.sizeof").sizeof
    x = rocarray.zeros((10, 20), "f4")
    views = [x, x[:2], x[:0], x[0, 0], rocarray.broadcast_to(x, (1000, 10, 20))]
    assert [sizeof(view) for view in views] == [800, 160, 0, 4, 800]
    rocm.synchronize()
    with rocm.profiler.profile() as profile:
        deferred = x + 1
        sizeof(deferred)
    assert [flush.name for flush in profile.flushes] == ["Dask"]
