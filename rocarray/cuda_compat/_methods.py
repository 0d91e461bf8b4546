"""The methods that CuPy's arrays have and NumPy's do not."""

from typing import Any

import numpy

import rocarray
from rocarray._core.exchange.memory import importing_stream
from rocarray.cuda_compat._extending import extends
from rocarray.cuda_compat.cuda.stream import on_stream


@extends(rocarray.ndarray)
class _Methods:
    def set(self: Any, arr: numpy.ndarray, stream: Any = None) -> None:
        """Copy in a NumPy array of the same shape and dtype. It is read at the call."""
        if not isinstance(arr, numpy.ndarray):
            raise TypeError(f"set takes a NumPy array, not {type(arr).__name__}")
        if arr.dtype != self.dtype:
            raise TypeError(f"set: the NumPy array has dtype {arr.dtype}, and this one has {self.dtype}")
        if arr.shape != self.shape:
            raise ValueError(f"set: the NumPy array has shape {arr.shape}, and this one has {self.shape}")
        with on_stream(stream):
            rocarray.copyto(self, rocarray.from_numpy(arr, self.device))

    def toDlpack(self: Any) -> object:
        """Return a DLPack capsule that is safe to use on the current stream."""
        handle = importing_stream(self.device)
        if self.device.kind == "cpu":
            return self.__dlpack__()
        return self.__dlpack__(stream=handle or None)

    def ptp(self: Any, axis: Any = None, out: Any = None, keepdims: bool = False) -> rocarray.ndarray:
        """Return the maximum less the minimum, over the given axes."""
        return rocarray.ptp(self, axis, out, keepdims)

    def reduced_view(self: Any, dtype: Any = None) -> rocarray.ndarray:
        """Return a view with as few axes as the strides allow."""
        axes: list[tuple[int, int]] = []
        for extent, stride in zip(self.shape, self.strides, strict=True):
            if axes and axes[-1][1] == extent * stride:
                axes[-1] = axes[-1][0] * extent, stride
            elif extent != 1:
                axes.append((extent, stride))
        view = self.reshape([extent for extent, _ in axes] or (1,) * min(self.ndim, 1))
        return view if dtype is None else view.view(dtype)

    def scatter_add(self: Any, slices: Any, value: Any) -> None:
        """Do `add.at(self, slices, value)`."""
        rocarray.add.at(self, slices, value)

    def scatter_max(self: Any, slices: Any, value: Any) -> None:
        """Do `maximum.at(self, slices, value)`."""
        rocarray.maximum.at(self, slices, value)

    def scatter_min(self: Any, slices: Any, value: Any) -> None:
        """Do `minimum.at(self, slices, value)`."""
        rocarray.minimum.at(self, slices, value)


@extends(rocarray.poly1d)
class _PolynomialMethods:
    def get(self: Any, stream: Any = None) -> numpy.poly1d:
        """Return the polynomial as NumPy's."""
        return numpy.poly1d(self.coeffs.get(stream), variable=self.variable)

    def set(self: Any, polyin: numpy.poly1d, stream: Any = None) -> None:
        """Become a copy of a polynomial of NumPy's."""
        if not isinstance(polyin, numpy.poly1d):
            raise TypeError(f"set takes a numpy.poly1d, not {type(polyin).__name__}")
        with on_stream(stream):
            self._stand_for(rocarray.asarray(polyin.coeffs, device=self.coeffs.device))
        self._variable = polyin.variable
