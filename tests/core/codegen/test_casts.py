"""Conversions between every pair of types, with one answer on every device for values out of range."""

import math

import numpy
import pytest
from core.codegen.catalogue import NUMPY_FLOATS, operands
from support import assert_same

import rocarray
from rocarray._core.codegen.types import COMPLEX, INTEGERS, NUMPY_CHARS
from rocarray._core.window.policy import fusing_eagerly

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # ComplexWarning is one


def on_x86(value, char):
    """What NumPy's scalar loops make of a float on x86-64. Its vector loops differ for uint32, as do other machines."""
    if char == "L" and value >= 2.0**63:
        return int(value) if value < 2.0**64 else 0
    limit = 2**63 if char in "IlL" else 2**31
    return int(value) if math.isfinite(value) and abs(value) < limit else -limit


def converted(values, char):
    if values.dtype.char in NUMPY_FLOATS + COMPLEX and char in INTEGERS:
        return numpy.array([on_x86(value, char) % 2**64 for value in values.real.tolist()], "L").astype(char)
    return values.astype(char)


@pytest.mark.parametrize("source", NUMPY_CHARS, ids=lambda char: str(numpy.dtype(char)))
def test_casts_to_every_type(device, source):
    (values,) = operands(source, 3000)
    if source in "fd":
        powers = numpy.array([sign * 2.0**bits for bits in (7, 8, 15, 16, 31, 32, 63, 64) for sign in (1, -1)], source)
        values = numpy.concatenate([values, powers, powers - 1, numpy.nextafter(powers, 0), powers * 1.5])
    on_device = rocarray.asarray(values)
    with fusing_eagerly():
        results = {target: on_device.astype(target) for target in NUMPY_CHARS}
    for target, result in results.items():
        assert_same(result, converted(values, target), where=f"the cast to {numpy.dtype(target)}")


def test_every_float16_widens_exactly(device):
    halves = numpy.arange(2**16, dtype="H").view("e")
    assert_same(rocarray.asarray(halves).astype("f"), halves.astype("f"))


@pytest.mark.parametrize("source", "fd")
def test_narrowing_to_float16_rounds_once_to_even(device, source):
    halves = numpy.append(numpy.arange(0x7C00, dtype="H").view("e").astype(source), 2.0**16).astype(source)
    ties = (halves[:-1] + halves[1:]) / 2
    values = numpy.concatenate([ties, numpy.nextafter(ties, 0), -numpy.nextafter(ties, numpy.inf)])
    assert_same(rocarray.asarray(values).astype("e"), values.astype("e"))


def test_float16_nan_keeps_its_sign_for_signbit_and_copysign(device):
    nans = rocarray.asarray(numpy.array([0x7E00, 0xFE00], "H").view("e"))
    assert rocarray.signbit(nans).tolist() == [False, True]
    assert rocarray.signbit(-nans).tolist() == [True, False]
    assert rocarray.copysign(rocarray.ones(2, "e"), nans).tolist() == [1, -1]
