"""The transforms give NumPy's values, types, layouts and errors, and leave their input alone."""

import inspect

import numpy
import pytest
from support import ALL_LAYOUTS, Sampler, assert_same, cpu_and_one_gpu, like_numpy, run_script

import rocarray

ONE_AXIS = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
MANY_AXES = ["fftn", "ifftn", "rfftn", "irfftn"]
TWO_AXES = ["fft2", "ifft2", "rfft2", "irfft2"]
TAKE_REALS = ("rfft", "ihfft", "rfftn", "rfft2")
NORMS = [None, "backward", "ortho", "forward"]

# A term's error follows the size of the whole spectrum. The samples' terms are some tens, and the integers' hundreds.
CLOSE = {"atol": {"f4": 1e-4, "f8": 2e-12}, "ulp": {"f2": 1}, "signed_zeros": False}


def signal(sample, name, shape, **options):
    return sample(shape, "f8" if name in TAKE_REALS else "c16", **options)


def assert_spectrum(actual, expected, **options):
    """Compare to within 16 roundings of the largest term."""
    allowed = 16 * numpy.finfo(expected.dtype).eps * abs(expected).max(initial=0)
    assert_same(actual, expected, atol=float(allowed), signed_zeros=False, **options)


def test_every_function_has_numpys_parameters():
    assert sorted(rocarray.fft.__all__) == sorted(numpy.fft.__all__)
    for name in numpy.fft.__all__:
        ours, theirs = (inspect.signature(getattr(xp.fft, name)).parameters.values() for xp in (rocarray, numpy))
        ours = [p for p in ours if (p.name, p.kind) != ("dtype", p.KEYWORD_ONLY)]  # the Array API's addition
        assert [(p.name, p.kind, p.default) for p in ours] == [(p.name, p.kind, p.default) for p in theirs]


@like_numpy(dtypes=["bool", "int8", "f2", "f4", "f8", "c8", "c16"], name=ONE_AXIS + TWO_AXES, **CLOSE)
def test_types(xp, sample, name):
    return getattr(xp.fft, name)(sample((3, 6)), norm="forward" if name.startswith("i") else None)  # unscaled


def test_float16_is_scaled_in_single_precision(device):
    host = Sampler(numpy, "f2")(6)
    assert_spectrum(rocarray.fft.ifft(host), numpy.fft.ifft(host.astype("f4")))


@like_numpy(layouts=ALL_LAYOUTS, name=ONE_AXIS, **CLOSE)
def test_each_axis_of_each_layout(xp, sample, name):
    a = signal(sample, name, (4, 5, 6))
    return [getattr(xp.fft, name)(a, axis=axis) for axis in (0, 1, -1)]


@like_numpy(layouts=["C", "F"], name=MANY_AXES, **CLOSE)
def test_sets_of_axes(xp, sample, name):
    a = signal(sample, name, (4, 5, 6))
    return [getattr(xp.fft, name)(a, axes=axes) for axes in (None, (0, 1), (1, 2), (0, 2), (2, 0), (1, 2, 0), [1])]


@like_numpy(name=MANY_AXES, shape=[(2, 3, 2, 4), (3, 2, 3, 2, 3), (2,) * 7], **CLOSE)
def test_more_axes_than_a_plan_has(xp, sample, name, shape):
    return getattr(xp.fft, name)(signal(sample, name, shape))


@like_numpy(name=MANY_AXES, **CLOSE)
def test_an_axis_that_comes_twice(xp, sample, name):
    a, function = signal(sample, name, (4, 5)), getattr(xp.fft, name)
    return function(a, axes=(1, 1)), function(a, (3, 6, 5), (0, 1, 0), "ortho")


@like_numpy(name=ONE_AXIS, **CLOSE)
def test_cutting_and_padding(xp, sample, name):
    a = signal(sample, name, (3, 6))
    return [getattr(xp.fft, name)(a, n, axis) for n in (1, 2, 5, 13, numpy.int8(16)) for axis in (0, 1)]


@like_numpy(name=TWO_AXES, **CLOSE)
def test_cutting_and_padding_two_axes(xp, sample, name):
    a = signal(sample, name, (2, 4, 5))
    return [getattr(xp.fft, name)(a, s) for s in [(7, 12), (2, 9), (6, 2), (1, 4), (3, 1), (1, 1), (-1, -1)]]


@like_numpy(name=ONE_AXIS + TWO_AXES, **CLOSE)
def test_norms(xp, sample, name):
    a = signal(sample, name, (3, 6))
    return [getattr(xp.fft, name)(a, norm=norm) for norm in NORMS]


@like_numpy(name=ONE_AXIS + TWO_AXES, **CLOSE)
def test_empty_arrays(xp, sample, name):
    function, lengths = getattr(xp.fft, name), 4 if name in ONE_AXIS else (3, 4)
    results = [function(signal(sample, name, (0, 3, 4)))]
    if name not in ("irfft", "hfft", "irfft2"):  # for which NumPy reads a term that is not there
        results.append(function(signal(sample, name, (3, 0)), lengths))
    return results


def test_no_terms_make_a_signal_of_zeros(device):
    assert_same(rocarray.fft.irfft(rocarray.empty((2, 0), "c8"), 4), numpy.zeros((2, 4), "f4"))


@like_numpy(n=[6, 7], **CLOSE)
def test_a_real_inverse_ignores_what_numpy_ignores(xp, sample, n):
    spectrum = sample((2, 4), "c16")
    spectrum.imag[:, 0] = xp.nan
    stack = sample((2, 3, 4, 4), "c16")
    return xp.fft.irfft(spectrum, n), xp.fft.irfft2(stack, (4, n)), xp.fft.irfftn(stack, (3, 4, n), (1, 2, 3))


@like_numpy(dtypes=["f4", "f8"], **CLOSE)
def test_operands_that_a_library_cannot_read_as_they_are(xp, sample):
    flat = sample(25)
    halfway = flat[1:].view(xp.result_type(flat, 1j))  # aligned only as its parts are
    windows = xp.lib.stride_tricks.sliding_window_view(flat, 8)
    return xp.fft.rfft(flat[1:]), xp.fft.fft(halfway), xp.fft.rfft(windows), xp.fft.fft(xp.broadcast_to(flat, (2, 25)))


@like_numpy(**CLOSE)
def test_host_data(xp):
    return xp.fft.fft([1, 2, 3]), xp.fft.rfft2(numpy.eye(3, dtype="f4")), xp.fft.fftn(xp.ones(2), xp.asarray([3]), [0])


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("shape", [(4096,), (3, 1009), (60, 77), (16, 18, 20)], ids=str)
def test_long_smooth_and_prime_lengths(device, shape, dtype):
    host = Sampler(numpy, dtype)(shape)
    for forward, inverse in [("fftn", "ifftn"), ("rfftn", "irfftn")]:
        spectrum = getattr(numpy.fft, forward)(host)
        assert_spectrum(getattr(rocarray.fft, forward)(host), spectrum)
        back = getattr(rocarray.fft, inverse)(spectrum, shape, range(len(shape)))
        assert_spectrum(back.real, host, order=False)


@like_numpy(**CLOSE)
def test_a_real_plane_after_a_complex_one_of_half_its_width(xp):
    values = numpy.random.default_rng(0).normal(size=(2, 4, 8))
    first = xp.fft.fft2(xp.asarray(values.view(complex)))
    spectrum = xp.fft.rfft2(xp.asarray(values))
    return first, spectrum, xp.fft.irfft2(spectrum)


@pytest.mark.exhaustive
def test_a_real_plane_too_large_for_shared_memory(device):
    host = Sampler(numpy, "f4")((216, 200))
    assert_spectrum(rocarray.fft.rfft2(host), numpy.fft.rfft2(host))


def check_random_call(seed):
    random = numpy.random.default_rng(seed)
    name, norm, layout = (choices[random.integers(len(choices))] for choices in (MANY_AXES, NORMS, ALL_LAYOUTS))
    shape = random.integers(2, 6, random.integers(1, 5)).tolist()
    axes = random.permutation(len(shape))[: random.integers(1, len(shape) + 1)].tolist()
    lengths = random.integers(1, 8, len(axes)).tolist() if random.random() < 0.5 else None
    permutation = random.permutation(len(shape)).tolist()
    ours, theirs = (
        signal(Sampler(xp, layout=layout, seed=seed), name, shape).transpose(permutation) for xp in (rocarray, numpy)
    )
    expected = getattr(numpy.fft, name)(theirs, lengths, axes, norm)
    assert_spectrum(getattr(rocarray.fft, name)(ours, lengths, axes, norm), expected, where=f"seed {seed}")
    assert_same(ours, theirs)


@cpu_and_one_gpu
def test_random_calls(device):
    for seed in range(60):
        check_random_call(seed)


@pytest.mark.exhaustive
def test_many_random_calls(device):
    for seed in range(60, 600):
        check_random_call(seed)


@pytest.mark.parametrize("name", ONE_AXIS + TWO_AXES + MANY_AXES)
def test_the_input_is_left_alone(device, name):
    for shape in [(1, 8), (6, 8), (2, 6, 8)]:
        a = signal(Sampler(rocarray), name, shape)
        before = a.get()
        getattr(rocarray.fft, name)(a).fill(0)
        assert_same(a, before)


@like_numpy(name=["fft", "ifft", "irfft"])
def test_a_transform_of_one_point_is_a_copy(xp, sample, name):
    a = sample((3, 1), "c16")
    result = getattr(xp.fft, name)(a, 1)
    a[...] = 0
    return result


@pytest.mark.parametrize("name", ONE_AXIS + TWO_AXES + MANY_AXES)
def test_out(device, name):
    host = signal(Sampler(numpy), name, (4, 6))
    expected = getattr(numpy.fft, name)(host)
    for layout in ("C", "offset", "strided"):
        out = Sampler(rocarray, expected.dtype, layout)(expected.shape)
        assert getattr(rocarray.fft, name)(host, out=out) is out
        assert_spectrum(out, expected, order=False)
    out = numpy.empty_like(expected)
    assert getattr(rocarray.fft, name)(rocarray.asarray(host), out=out) is out
    assert_spectrum(out, expected)


@like_numpy(**CLOSE)
def test_out_that_overlaps_the_input(xp, sample):
    a, b = sample((4, 6), "c16"), sample(12, "c16")
    xp.fft.fft2(a, out=a)
    xp.fft.ifft(b[:8], out=b[4:])
    return a, b


@like_numpy(**CLOSE)
def test_out_of_another_type_or_a_broadcast_shape(xp, sample):
    return (
        xp.fft.fft(sample(6, "c16"), out=xp.empty(6, "c8")),
        xp.fft.fft(sample(6, "c8"), out=xp.empty(6, "c16")),
        xp.fft.irfft(sample(4, "c16"), out=xp.empty(6, "c16")),
        xp.fft.rfft(sample((1, 6)), out=xp.empty((3, 4), "c16")),
    )


@like_numpy
def test_no_axes_leave_the_array_as_it_is(xp, sample):
    return xp.fft.fftn(sample(3), axes=()), xp.fft.ifftn(sample(()))


REFUSED = {
    "no points": lambda xp, a: xp.fft.fft(a, 0),
    "negative points": lambda xp, a: xp.fft.rfft(a, -1),
    "fractional points": lambda xp, a: (xp.fft.fft(a, 4), xp.fft.fft(a, 4.0)),
    "too many points": lambda xp, a: xp.fft.fft(a, 2**70),
    "empty axis": lambda xp, a: xp.fft.fft(a[:, :0]),
    "one term": lambda xp, a: xp.fft.irfft(a[:, :1]),
    "no such axis": lambda xp, a: xp.fft.fft(a, axis=2),
    "no such axis, with n": lambda xp, a: xp.fft.fft(a, 3, axis=-3),
    "axis None": lambda xp, a: xp.fft.fft(a, axis=None),
    "scalar": lambda xp, a: xp.fft.fft(a[0, 0]),
    "vector as a plane": lambda xp, a: xp.fft.fft2(a[0]),
    "norm": lambda xp, a: xp.fft.ifft(a, norm="unitary"),
    "complex as real": lambda xp, a: xp.fft.rfft2(a * 1j),
    "complex as Hermitian": lambda xp, a: xp.fft.ihfft(a * 1j),
    "s and axes": lambda xp, a: xp.fft.fftn(a, (3, 4), (0,)),
    "zero in s": lambda xp, a: xp.fft.fft2(a, (0, 4)),
    "one number as s": lambda xp, a: xp.fft.fftn(a, 3, (0,)),
    "one number as axes": lambda xp, a: xp.fft.fftn(a, axes=0),
    "real without axes": lambda xp, a: xp.fft.rfftn(a, axes=()),
    "short out": lambda xp, a: xp.fft.rfft(a, out=xp.empty((3, 4), "c16")),
    "flat out": lambda xp, a: xp.fft.fft(a, out=xp.empty(4, "c16")),
    "out with other rows": lambda xp, a: xp.fft.fft(a, out=xp.empty((2, 4), "c16")),
    "out for one point": lambda xp, a: xp.fft.fft(a, 1, out=xp.empty((3, 4), "c16")),
    "real out": lambda xp, a: xp.fft.fft(a, out=xp.empty((3, 4))),
    "read-only out": lambda xp, a: xp.fft.fft(a, out=xp.broadcast_to(a * 1j, (3, 4))),
    "list as out": lambda xp, a: xp.fft.fft(a, out=[0] * 4),
}


@like_numpy(raises=True, case=REFUSED)
def test_bad_arguments(xp, sample, case):
    return REFUSED[case](xp, sample((3, 4)))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("arguments", [{"s": (5,)}, {"s": (None, None), "axes": (0, 1)}], ids=["no axes", "None"])
def test_what_numpy_deprecates_works_with_a_warning(device, arguments):
    host = Sampler(numpy, "c16")((3, 4))
    with pytest.warns(DeprecationWarning, match="irfftn") as caught:
        result = rocarray.fft.irfftn(host, **arguments)
    assert caught[0].filename == __file__
    assert_spectrum(result, numpy.fft.irfftn(host, **arguments))


@pytest.mark.filterwarnings("error")
def test_infinities_give_no_warning(device):
    result = rocarray.fft.ifft([numpy.inf, -numpy.inf, 1, 2]).get()
    assert numpy.isnan(result[0].real)


def test_bfloat16_is_transformed_as_float32(device):
    host = numpy.arange(6, dtype="f4")
    a = rocarray.asarray(host).astype(pytest.importorskip("ml_dtypes").bfloat16)
    assert_spectrum(rocarray.fft.rfft(a), numpy.fft.rfft(host))
    assert rocarray.fft.irfft(a).dtype == a.dtype


def test_numpys_functions_hand_over_before_the_submodule_is_loaded():
    script = """
        import numpy, rocarray
        print(type(numpy.fft.fftshift(numpy.fft.rfft(rocarray.ones(4)))) is rocarray.ndarray)
    """
    assert run_script(script).stdout == "True\n"
