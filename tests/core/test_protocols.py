"""NumPy's own functions and operators, given our arrays."""

import numpy
import pytest
from support import assert_same, like_numpy, run_script

import rocarray


@like_numpy(raises=False, rtol=1e-14)
def test_numpy_functions_compute_on_the_device(xp, sample):
    a, host = sample((2, 3)), numpy.ones(3)
    results = [numpy.mean(numpy.exp(a), axis=0), host + a, numpy.float64(2) * a, host < a, numpy.add.reduce(a)]
    results += [numpy.concatenate([a, a]), numpy.zeros_like(a), numpy.clip(a, 0, 1), numpy.transpose(a), host @ a.T]
    results += [numpy.arange(3, like=a), numpy.asarray([1, 2], like=a), *numpy.divmod(a, 2)]
    facts = numpy.shape(a), numpy.result_type(a, "c8"), numpy.iscomplexobj(a), numpy.shares_memory(a, a[1])
    return results, facts, [isinstance(result, xp.ndarray) for result in results]


@like_numpy(raises=False)
def test_a_numpy_output_is_filled_in_place(sample):
    a = sample(3)
    host = kept = numpy.ones(3)
    host += a
    out = numpy.zeros(6)
    assert host is kept and numpy.multiply(a, 2, out=out[::2]).base is out
    numpy.copyto(out[1::2], a)
    return host, out


@pytest.mark.parametrize("call", [numpy.datetime_as_string, numpy.isnat, numpy.frompyfunc(abs, 1, 1)], ids=str)
def test_what_we_lack_is_not_computed_on_the_host(device, call):
    with pytest.raises(TypeError, match=r"no counterpart of .*\.get\(\)"):
        call(rocarray.ones(2))


def test_another_librarys_array_gets_its_turn():
    class Other:
        def __array_ufunc__(self, ufunc, method, *inputs, **keywords):
            return ufunc.__name__

        def __array_function__(self, function, types, arguments, keywords):
            return function.__name__

    a, other = rocarray.ones(2), Other()
    assert (numpy.add(a, other), a @ other, numpy.stack([a, other])) == ("add", "matmul", "stack")


def test_asarray_copies_to_the_host(device):
    a = rocarray.array([[1.5, 2.5]])
    host = numpy.asarray(a)
    host[...] = 0
    assert_same(numpy.asarray(a, "f4"), numpy.array([[1.5, 2.5]], "f4"))
    assert_same(numpy.array([a[0, 0], a[0, 1]]), numpy.array([1.5, 2.5]))


def test_copy_false_is_refused_on_a_gpu(gpu):
    with pytest.raises(ValueError, match=str(gpu)):
        numpy.asarray(rocarray.ones(2), copy=False)


def test_copy_false_shares_memory_on_the_cpu():
    a = rocarray.zeros(4)
    host = numpy.asarray(a[::-1], copy=False)
    a[0] = 1
    host[0] = 2
    assert host.tolist() == [2, 0, 0, 1] and a.tolist() == [1, 0, 0, 2] and rocarray.shares_memory(a, host)
    assert a.get(out=host).tolist() == [1, 0, 0, 2]
    assert not numpy.asarray(rocarray.broadcast_to(a, (2, 4)), copy=False).flags.writeable


def test_strict_transfers_forbid_only_implicit_copies(device):
    script = """
        import pickle, numpy, pytest, rocarray
        a = rocarray.array([1.0, 2.0])
        for implicit in (numpy.asarray, lambda a: numpy.array([a, a]), lambda a: numpy.zeros(2).__setitem__(..., a)):
            with pytest.raises(TypeError, match="ROCARRAY_STRICT_TRANSFERS"):
                implicit(a)
        assert a.get().tolist() == a.tolist() == pickle.loads(pickle.dumps(a)).tolist() == [1, 2]
        assert str(a) == "[1. 2.]" and float(a[1]) == 2
        assert rocarray.array([a, [a[0], 0]]).shape == rocarray.full((2, 2), a).shape == (2, 2)
        assert rocarray.roll(a, rocarray.array(1)).tolist() == [2, 1]
    """
    run_script(script, device=str(device), env={"ROCARRAY_STRICT_TRANSFERS": "1"})


@like_numpy(raises=False)
def test_numpys_marker_for_an_omitted_argument_is_understood(xp):
    return numpy.sum(xp.arange(6), keepdims=numpy._NoValue, initial=numpy._NoValue, where=numpy._NoValue)


def test_numpy_broadcasts_our_arrays_with_what_no_device_holds(device):
    ours, number, nothing, labels = numpy.broadcast_arrays(rocarray.arange(2), 0.5, None, [["a"], ["b"], ["c"]])
    assert ours.device is number.device is device and ours.tolist() == [[0, 1]] * 3
    assert nothing.tolist() == [[None] * 2] * 3 and labels.tolist() == [["a", "a"], ["b", "b"], ["c", "c"]]
    with pytest.raises(ValueError, match="broadcast"):
        numpy.broadcast_arrays(rocarray.arange(2), ["a", "b", "c"])


@like_numpy(raises=False)
def test_numpys_as_strided_finds_the_elements_at_our_strides(xp):
    grid = xp.arange(60.0).reshape(6, 10)
    views = [grid[1::2, 1:], grid[::-1, ::-3], grid.T, grid[2:3, :4], (grid * 1j).imag]
    same = [numpy.lib.stride_tricks.as_strided(view, view.shape, view.strides) for view in views]
    beyond = numpy.lib.stride_tricks.as_strided(grid[2, :2], (3, 4), (-80, 8))
    return [result.tolist() for result in (*same, beyond)]
