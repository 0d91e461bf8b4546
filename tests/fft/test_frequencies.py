"""Frequencies and shifts."""

from support import like_numpy

import rocarray


@like_numpy(name=["fftfreq", "rfftfreq"], n=[1, 2, 7, 8, 0, -3, 4.0])
def test_frequencies(xp, name, n):
    return [getattr(xp.fft, name)(n, d) for d in (1.0, 0.3, -2, xp.asarray(0.1))]


def test_frequencies_go_to_the_device_that_is_named(device):
    assert rocarray.fft.fftfreq(4).device is device
    assert rocarray.fft.fftfreq(4, device="cpu").device.kind == "cpu"
    assert rocarray.fft.rfftfreq(4, device="cpu").device.kind == "cpu"


@like_numpy(layouts=["C", "F"], name=["fftshift", "ifftshift"], axes=[None, 0, -1, (1, 0), [1, 1], (), 2])
def test_shifts(xp, sample, name, axes):
    return getattr(xp.fft, name)(sample((4, 5)), axes)


@like_numpy
def test_shifts_of_lists_and_empty_arrays(xp):
    return xp.fft.fftshift([0, 1, 2, -2, -1]), xp.fft.ifftshift(xp.zeros((0, 3)))
