"""What a raw kernel receives for each kind of argument, and which launches are refused."""

import numpy
import pytest
from core.user_kernels.raw_sources import PARTICLE, WIDE, kernel
from support import cpu_and_one_gpu, one_gpu

import rocarray
from rocarray import rocm

WIDTHS = (8, 16, 32, 32, 64)


def received(name, dtype, *values):
    out = rocarray.zeros(7, dtype)
    kernel(name)((1,), (1,), (out, *values))
    return out.tolist()


def test_every_thread_of_three_axes_runs_once(device):
    grid, block = (3, 2, 4), (5, 3, 2)
    out = rocarray.full((*grid[::-1], *block[::-1], 6), 99, "u4")
    kernel("places")(grid, block, (out,))
    assert (out.get() == numpy.moveaxis(numpy.indices(out.shape[:-1]), 0, -1)).all()


@pytest.mark.parametrize("grid", [2, [2], (numpy.int8(2), 1), (2.0,), (numpy.ceil(1.5),)], ids=repr)
def test_sizes_may_be_any_whole_numbers(device, grid):
    y = rocarray.zeros(9, "f4")
    kernel("axpy")(grid, block=4, args=[1, rocarray.ones(9, "f4"), y, 9])
    assert y.tolist() == [1] * 8 + [0]


def test_an_empty_grid_runs_nothing_and_a_kernel_may_take_nothing(device):
    y = rocarray.zeros(1, "f4")
    kernel("copy_one")((0,), (32,), (y, None))
    kernel("copy_one")((4, 0), (0,), (y, None))
    kernel("nothing")((2,), (2,), ())
    assert y.tolist() == [0]


def test_integers_of_any_type_arrive_by_value(device):
    rng = numpy.random.default_rng(0)
    types = [int, *(numpy.dtype(char).type for char in "bBhHiIlLqQ")]
    limits = [(-(2**7), 2**7), (0, 2**16), (-(2**31), 2**31), (0, 2**32), (-(2**63), 2**63)]
    for _ in range(40):
        values, given = [], []
        for low, high in limits:
            kind = types[rng.integers(len(types))]
            if kind is not int:
                low, high = max(low, numpy.iinfo(kind).min), min(high, numpy.iinfo(kind).max + 1)
            values.append((low, high - 1, int(rng.integers(low, high - 1)))[rng.integers(3)])
            given.append(kind(values[-1]))
        assert received("integers", "i8", True, *given, 1) == [1, *values, 1]


def test_signed_and_unsigned_pass_for_each_other_as_in_c(device):
    assert received("integers", "i8", numpy.False_, 255, -1, 2**32 - 1, -1, 2**64 - 1, 0)[1:6] == [
        *(-1, 2**16 - 1, -1, 2**32 - 1, -1)
    ]


@pytest.mark.parametrize("position", range(5))
def test_an_integer_that_does_not_fit_is_refused(device, position):
    for value in (2 ** WIDTHS[position], -(2 ** (WIDTHS[position] - 1)) - 1):
        values = [value if index == position else 0 for index in range(5)]
        with pytest.raises(OverflowError, match=rf"integers: args\[{position + 2}\] is {value}, .* bits"):
            received("integers", "i8", False, *values, 0)


@pytest.mark.parametrize(
    "values", [(0.1, 0.1), (numpy.float32(0.1), numpy.float64(0.1)), (3, True), (numpy.full(1, 0.1, "f4"), 0.1)]
)
def test_reals_arrive_in_the_parameter_s_precision(device, values):
    expected = [numpy.asarray(value, dtype).item() for value, dtype in zip(values, ("f4", "f8"), strict=True)]
    assert received("reals", "f8", *values)[:2] == expected


@pytest.mark.parametrize("form", [lambda a: a, lambda a: a[0], lambda a: a.reshape(())], ids=["array", "void", "0-d"])
def test_a_struct_is_passed_by_value_as_it_is_at_the_call(device, form):
    particle, wide = numpy.array([(3, 0.1, (1, 2, 4.5))], PARTICLE), numpy.array([(6,)], WIDE)
    out = rocarray.zeros(5)
    kernel("structs")((1,), (1,), (out, 9, form(particle), form(wide)))
    particle["mass"] = 0
    assert out.tolist() == [9, 3, 0.1, 4.5, 6]


def test_a_pointer_may_be_a_view_a_data_pointer_an_address_or_none(device):
    x, out = rocarray.arange(12, dtype="f4").reshape(3, 4), rocarray.zeros(5, "f4")
    for index, source in enumerate([x[1:, 2:], x.T[::-1], x[2].data, x[1].data.ptr, None]):
        kernel("copy_one")((1,), (1,), (out[index:], source))
    assert out.tolist() == [6, 3, 8, 4, -1]


@pytest.mark.parametrize(
    ("position", "value", "message"),
    [
        (0, numpy.float64(2), "a numpy.float64, and the kernel takes a float"),
        (0, numpy.int32(2), "a numpy.int32, and the kernel takes a float"),
        (0, 1j, "of type complex"),
        (0, None, "None, and the kernel takes a float"),
        (0, "array", "an array, and the kernel takes a float"),
        (1, numpy.ones(4, "f4"), "a NumPy array, .* `rocarray.asarray`"),
        (1, numpy.ones(1, "f8"), "a NumPy array, and the kernel takes a pointer"),
        (1, numpy.int32(4), "a numpy.int32, and the kernel takes a pointer"),
        (1, [1.0], "of type list"),
        (1, 1.0, "of type float, and the kernel takes a pointer"),
        (3, 4.0, "of type float, and the kernel takes an integer of 4 bytes"),
        (3, numpy.float32(4), "a numpy.float32"),
        (3, numpy.array([4], ">i4"), "of dtype >i4"),
        (3, numpy.array([None]), "of dtype object"),
        (3, "4", "of type str"),
    ],
    ids=str,
)
def test_an_argument_of_the_wrong_kind_is_refused_before_anything_runs(device, position, value, message):
    x, y = rocarray.ones(4, "f4"), rocarray.zeros(4, "f4")
    args = [2, x, y, 4]
    args[position] = x if isinstance(value, str) and value == "array" else value
    with pytest.raises(TypeError, match=rf"axpy: args\[{position}\] is {message}"):
        kernel("axpy")((1,), (4,), args)
    assert not y.any()


def test_a_wrong_count_or_struct_size_is_refused(device):
    x = rocarray.ones(5)
    for args in ((), (x, 1), (x, 1, 2, 3)):
        with pytest.raises(TypeError, match=f"reals takes 3 arguments, and was given {len(args)}"):
            kernel("reals")((1,), (1,), args)
    with pytest.raises(TypeError, match="args must be a tuple"):
        kernel("narrow")((1,), (1,), x)
    packed = numpy.zeros(1, [(name, PARTICLE[name]) for name in PARTICLE.names])
    with pytest.raises(TypeError, match=r"a value of 21 bytes, and the kernel takes a value of 32 .*align=True"):
        kernel("structs")((1,), (1,), (x, 0, packed, numpy.zeros(1, WIDE)))
    with pytest.raises(TypeError, match=r"args\[6\] is a scalar on the device, .*item"):
        received("integers", "i8", 0, 0, 0, 0, 0, rocarray.arange(3).sum(), 0)


@pytest.mark.parametrize(
    ("grid", "block", "shared", "error", "message"),
    [
        ((), (1,), 0, ValueError, "one, two or three"),
        ((1,), (1, 1, 1, 1), 0, ValueError, "one, two or three"),
        ((-1,), (1,), 0, ValueError, "-1 is out of range for grid"),
        ((2**31,), (1,), 0, ValueError, "out of range for grid"),
        ((2**70,), (1,), 0, ValueError, "out of range for grid"),
        ((1, 2**16), (1,), 0, ValueError, "out of range for grid"),
        ((1,), (0,), 0, ValueError, "has 0 threads"),
        ((1,), (33, 32), 0, ValueError, "has 1056 threads"),
        ((1.5,), (1,), 0, TypeError, "whole numbers"),
        ((1,), None, 0, TypeError, "whole numbers"),
        ((1,), (1,), -1, ValueError, "out of range for shared_mem"),
        ((1,), (1,), 1 << 20, ValueError, "out of range for shared_mem"),
    ],
)
def test_a_bad_launch_size_is_refused(device, grid, block, shared, error, message):
    with pytest.raises(error, match=f"nothing: .*{message}"):
        kernel("nothing")(grid, block, (), shared_mem=shared)


@one_gpu
def test_the_limits_of_the_kernel_and_of_the_gpu_hold(device):
    out = rocarray.zeros(128, "i4")
    with pytest.raises(ValueError, match="from 1 to 64"):
        kernel("narrow")((1,), (128,), (out,))
    grid, block, message = ((2**22,), (1024,), "4294967295") if device.kind == "rocm" else ((1,), (1, 1, 65), "64")
    with pytest.raises(ValueError, match=message):
        kernel("nothing")(grid, block, ())


@cpu_and_one_gpu
def test_dynamic_shared_memory_goes_past_48_kib(device):
    reverse = kernel("reverse")
    for count in (100, 15_000, 200):
        values = rocarray.arange(count, dtype="i4")
        reverse((1,), (64,), (values, count), shared_mem=4 * count)
        assert (values.get() == numpy.arange(count)[::-1]).all()
    assert reverse.max_dynamic_shared_size_bytes >= 60_000


@one_gpu
def test_the_arrays_choose_the_device_and_must_agree(device):
    read_one = kernel("read_one")
    here, there = rocarray.ones(2, "f4"), rocarray.arange(2, dtype="f4", device="cpu")
    read_one((1,), (1,), (there, there[1:]))
    assert there.tolist() == [1, 1]
    with pytest.raises(ValueError, match=rf"args\[1\] is on cpu, and the launch is on {device}"):
        read_one((1,), (1,), (here, there))
    with pytest.raises(ValueError, match=rf"args\[0\] is on {device}, and the launch is on cpu"):
        read_one((1,), (1,), (here, here), stream=rocm.Stream("cpu"))
