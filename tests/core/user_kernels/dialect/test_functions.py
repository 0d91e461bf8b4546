"""CUDA's functions and number types give the values that their definitions call for, on every device."""

import numpy
import pytest
from core.user_kernels.dialect import tables

import rocarray

COUNT = 96


@pytest.fixture
def rng():
    return numpy.random.default_rng(6)


def check(table, operands, result, tolerance=0, options=()):
    """With a tolerance, errors are relative to the larger of the value and 1, and NumPy works in double precision."""
    out = rocarray.zeros((len(table.rows), COUNT), result)
    rocarray.RawKernel(table.source, "table", options)(2, 64, (rocarray.asarray(operands), out, COUNT))
    wide = operands.astype(numpy.result_type(operands, float)) if tolerance else operands
    for (expression, reference), row in zip(table.rows.items(), out.get(), strict=True):
        if tolerance:
            numpy.testing.assert_allclose(row, reference(*wide), tolerance, tolerance, err_msg=expression)
        else:
            numpy.testing.assert_array_equal(row, numpy.array(reference(*wide), result), expression)


@pytest.mark.parametrize("real", tables.REALS)
def test_the_math_library(device, rng, real):
    dtype = tables.REALS[real]
    operands = rng.uniform(0.05, 0.95, (3, COUNT)).astype(dtype)
    check(tables.real_math(real), operands, dtype, 32 * numpy.finfo(dtype).eps)


@pytest.mark.parametrize("options", [(), ("--use_fast_math",)])
def test_fast_functions(device, rng, options):
    check(tables.FAST_MATH, rng.uniform(0.05, 0.95, (3, COUNT)).astype("f4"), "f4", 1e-5, options)


def test_integer_intrinsics(device, rng):
    operands = rng.integers(0, 2**32, (3, COUNT), numpy.uint32)
    edges = [0, 1, 2**31, 2**31 - 1, 2**32 - 1]
    operands[:2, :25] = numpy.reshape(numpy.meshgrid(edges, edges), (2, 25))
    check(tables.INTEGERS, operands, "i8")


@pytest.mark.parametrize("real", tables.REALS)
def test_rounding_in_each_direction(device, rng, real):
    dtype = tables.REALS[real]
    limits = numpy.finfo(dtype)
    powers = rng.integers(-8, 8, (3, COUNT))
    powers[:2, :40] = rng.integers(limits.minexp - limits.nmant + 1, limits.maxexp - 1, (2, 40))
    powers[2] = rng.integers(-2, 66, COUNT)
    operands = numpy.ldexp(rng.uniform(1, 2, powers.shape) * rng.choice([-1, 1], powers.shape), powers).astype(dtype)
    operands[:, -4:] = [[4, limits.max, -limits.max, limits.smallest_subnormal], [2, limits.max, 3, 0.5], [2.5] * 4]
    check(tables.directed(real), operands, "f8")


@pytest.mark.parametrize("name", ["half", "bfloat16"])
def test_16_bit_floats(device, rng, name):
    operands = rng.uniform(1, 2, (3, COUNT)) * rng.choice([-1, 1], (3, COUNT)) * 2.0 ** rng.integers(-20, 7, (3, COUNT))
    tie = 1 + 2.0 ** -tables.FORMATS[name][0]
    operands[0, :3] = tie, tie + 2**-40, tie - 2**-40  # going through float would make ties of them all
    check(tables.narrow(name), operands, "f4")


@pytest.mark.parametrize("real", tables.REALS)
def test_complex_numbers(device, rng, real):
    dtype = numpy.result_type(tables.REALS[real], 1j)
    operands = (rng.uniform(0.5, 2, (3, COUNT)) * numpy.exp(2j * numpy.pi * rng.random((3, COUNT)))).astype(dtype)
    check(tables.complex_math(real), operands, dtype, 32 * numpy.finfo(dtype).eps)
