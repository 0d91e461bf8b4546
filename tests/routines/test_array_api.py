"""The Array API's namespace and inspection, and NumPy's dispatch to every function that we have."""

import importlib
import inspect

import numpy
import pytest
from support import assert_same, cpu_and_one_gpu, like_numpy, run_script

import rocarray
from rocarray._core.upcalls import ROUTINES

INFO = rocarray.__array_namespace_info__()
NAMESPACES = ["", *(f".{name}" for name in rocarray._SUBMODULES if name != "cuda"), ".lib.stride_tricks"]
NAMESPACES += [f".polynomial.{name}" for name in ("chebyshev", "hermite", "laguerre", "legendre", "polynomial")]


def test_an_array_names_its_namespace():
    array = rocarray.ones(2)
    for version in (None, "2021.12", rocarray.__array_api_version__):
        assert array.__array_namespace__(api_version=version) is array.sum().__array_namespace__() is rocarray
    with pytest.raises(ValueError, match=r"'2019\.01'"):
        array.__array_namespace__(api_version="2019.01")


def test_every_listed_device_holds_arrays(device):
    assert INFO.default_device() is device and device in INFO.devices() and INFO.devices()[-1] == "cpu"
    assert tuple(rocarray.ones(1).to_device(each).device for each in INFO.devices()) == INFO.devices()


@pytest.mark.parametrize("kind", [None, "bool", "integral", "real floating", "numeric", ("bool", "unsigned integer")])
def test_the_dtypes_are_numpys(kind):
    if not hasattr(numpy, "__array_namespace_info__"):
        pytest.skip("this NumPy predates the inspection API")
    model = numpy.__array_namespace_info__()
    assert INFO.dtypes(kind=kind, device="cpu") == model.dtypes(kind=kind)
    assert INFO.default_dtypes() == model.default_dtypes()


def test_the_capabilities_are_true():
    most = INFO.capabilities()["max dimensions"]
    assert rocarray.empty((1,) * most).ndim == most
    with pytest.raises(ValueError, match="maximum supported dimension"):
        rocarray.empty((1,) * (most + 1))


def test_inspection_refuses_what_it_does_not_know():
    with pytest.raises(ValueError, match="kind"):
        INFO.dtypes(kind="text")
    with pytest.raises(ValueError, match="not a device"):
        INFO.default_dtypes(device="gpu")


@like_numpy(raises=False)
def test_code_written_for_the_standard_runs(xp, sample):
    array = sample((3, 4))
    space = array.__array_namespace__()
    order = space.argsort(space.reshape(array.mT, (-1,)), stable=True)
    return space.concat([order, space.arange(2, device=array.device)]), space.astype(array, space.float32)


@cpu_and_one_gpu
@pytest.mark.parametrize("dtype", ["?", "i1", "u8", "f4"])
def test_a_descending_sort_keeps_ties_in_order_and_nan_last(device, dtype):
    if dtype == "f4":
        values = [0.0, -0.0, numpy.nan, numpy.inf, -numpy.inf, 1]
    else:
        values = [0, 1] if dtype == "?" else [0, 1, numpy.iinfo(dtype).min, numpy.iinfo(dtype).max]
    host = numpy.random.default_rng(3).choice(numpy.array(values, dtype), 40)
    items = host.tolist()
    numbers = sorted((place for place in range(40) if items[place] == items[place]), key=lambda place: -items[place])
    order = numpy.array(numbers + [place for place in range(40) if place not in numbers])
    array = rocarray.array(host)
    assert_same(rocarray.argsort(array, descending=True, stable=True), order)
    array.sort(descending=True, stable=True)
    assert_same(array, host[order])


@pytest.mark.parametrize("name", ["fftfreq", "rfftfreq"])
def test_frequencies_take_a_dtype(name):
    ours, theirs = getattr(rocarray.fft, name), getattr(numpy.fft, name)
    assert_same(ours(7, d=0.3, dtype=rocarray.float32), theirs(7, 0.3).astype("f4"))
    with pytest.raises(TypeError, match="real floating-point"):
        ours(7, dtype=int)


@like_numpy(["i4"], raises=False)
def test_vecdot_has_the_standards_axis_in_its_signature(xp, sample):
    assert "axis" in inspect.signature(rocarray.vecdot).parameters
    return xp.vecdot(sample((2, 3)), sample((2, 3)), axis=-2)


@pytest.mark.parametrize("suffix", NAMESPACES)
def test_numpy_finds_each_of_our_functions(suffix):
    ours, theirs = importlib.import_module(f"rocarray{suffix}"), numpy
    for part in suffix.split(".")[1:]:
        theirs = getattr(theirs, part)
    unreachable = []
    for name in dir(ours):
        function, model = getattr(ours, name), getattr(theirs, name, None)
        if isinstance(model, numpy.ufunc):
            key = model.__name__
        elif type(model) is type(numpy.sum) or takes_like(model):
            key = f"{model.__module__}.{model.__name__}".removeprefix("numpy.")
        else:
            continue
        if function is not model and ROUTINES.find(key) is not function:
            unreachable.append(name)
    assert unreachable == []


def takes_like(function):
    return inspect.isroutine(function) and "like : array_like" in (function.__doc__ or "")


@pytest.mark.parametrize("call", ["linalg.inv(a)", "fft.fftshift(a)", "emath.sqrt(a)", "vecdot(a, a)"])
def test_numpy_reaches_a_submodule_that_was_never_imported(call):
    script = f"""
        import numpy, rocarray
        a = rocarray.array([[1.0]])
        result = numpy.{call}
        print(type(result) is rocarray.ndarray, result.item())
    """
    assert run_script(script).stdout == "True 1.0\n"
