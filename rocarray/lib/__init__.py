"""The parts of `numpy.lib` that apply to arrays on a device."""

from numpy.lib import NumpyVersion

from rocarray.lib import scimath, stride_tricks

__all__ = ["NumpyVersion", "scimath", "stride_tricks"]
