"""Files, through NumPy's own readers and writers, so that each reads what the other has written."""

import os
import pickle
from collections.abc import Iterator, Mapping
from typing import Any, Self

import numpy
from numpy.typing import DTypeLike

from rocarray._core import upcalls
from rocarray._core.construction import asarray, chosen_device
from rocarray._core.hints import DeviceLike
from rocarray._core.ndarray import ndarray
from rocarray._core.runtime.device import Device, as_device
from rocarray._routines.arguments import on_host

__all__ = ["fromfile", "genfromtxt", "load", "loadtxt", "save", "savetxt", "savez", "savez_compressed"]


def _placed(value: Any, device: Device) -> Any:
    """Numbers go to the device. Text, records and objects, which it cannot hold, stay as NumPy read them."""
    is_numeric = isinstance(value, numpy.ndarray) and value.dtype.kind in "biufc"
    return asarray(value, device=device) if is_numeric else value


def _table(value: Any, device: Device) -> Any:
    """A table, or the list of columns that `unpack` makes of one with fields."""
    return [_placed(column, device) for column in value] if isinstance(value, list) else _placed(value, device)


class _Members:
    """The arrays of an archive, as attributes."""

    def __init__(self, archive: "Archive") -> None:
        self.__archive = archive

    def __getattr__(self, name: str) -> Any:
        if name not in self.__archive:
            raise AttributeError(f"{name} is not a file in the archive")
        return self.__archive[name]

    def __dir__(self) -> list[str]:
        return list(self.__archive)


class Archive(Mapping[str, Any]):
    """An open .npz file: its arrays by name, each read when it is asked for."""

    def __init__(self, opened: Any, device: Device) -> None:
        self._opened, self._device = opened, device
        self.files: list[str] = opened.files

    @property
    def f(self) -> Any:
        """The arrays as attributes."""
        return _Members(self)

    @property
    def zip(self) -> Any:
        """The ZipFile, or None once it is closed."""
        return self._opened.zip

    def __getitem__(self, name: str) -> Any:
        if self.zip is None:
            raise ValueError(f"cannot read {name!r}: the archive has been closed")
        return _placed(self._opened[name], self._device)

    def __contains__(self, name: object) -> bool:
        return name in self._opened

    def __iter__(self) -> Iterator[str]:
        return iter(self.files)

    def __len__(self) -> int:
        return len(self.files)

    def __repr__(self) -> str:
        return repr(self._opened)

    def close(self) -> None:
        """Close the file."""
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def load(
    file: Any,
    mmap_mode: Any = None,
    allow_pickle: bool = False,
    fix_imports: bool = True,
    encoding: Any = "ASCII",
    *,
    max_header_size: int = 10000,
    device: DeviceLike = None,
) -> Any:
    """Read the array in a .npy file, or open a .npz file as a mapping of arrays.

    Pickles can run any code, and are refused without `allow_pickle`. Arrays of text or records stay NumPy arrays.
    With an `mmap_mode` of "r" or "c" the file is mapped and copied to the device, which saves memory on the host.
    """
    if mmap_mode not in (None, "r", "readonly", "c", "copyonwrite"):
        raise ValueError(f"load: mmap_mode={mmap_mode!r} is not supported: writes on a device do not reach the file")
    place = as_device(device)
    limits: dict[str, Any] = {"max_header_size": max_header_size}
    found = numpy.load(file, mmap_mode, allow_pickle, fix_imports, encoding, **limits)
    if isinstance(found, numpy.lib.npyio.NpzFile):
        return Archive(found, place)
    result = _placed(found, place)
    if isinstance(found, numpy.memmap) and not found.flags.writeable:
        result.setflags(write=False)
    return result


def save(file: Any, arr: Any, allow_pickle: bool = True) -> None:
    """Write an array to a .npy file."""
    numpy.save(file, on_host(arr), allow_pickle)


def savez(file: Any, *args: Any, **kwds: Any) -> None:
    """Write arrays to a .npz file, under their keywords or as arr_0, arr_1 and so on."""
    numpy.savez(file, *map(on_host, args), **{name: on_host(value) for name, value in kwds.items()})


def savez_compressed(file: Any, *args: Any, **kwds: Any) -> None:
    """Do what `savez` does, with compression."""
    numpy.savez_compressed(file, *map(on_host, args), **{name: on_host(value) for name, value in kwds.items()})


def savetxt(
    fname: Any,
    X: Any,
    fmt: Any = "%.18e",
    delimiter: str = " ",
    newline: str = "\n",
    header: str = "",
    footer: str = "",
    comments: str = "# ",
    encoding: str | None = None,
) -> None:
    """Write a vector or a matrix as text, a row to a line."""
    numpy.savetxt(fname, on_host(X), fmt, delimiter, newline, header, footer, comments, encoding)


def loadtxt(fname: Any, *args: Any, device: DeviceLike = None, like: Any = None, **kwargs: Any) -> Any:
    """Read a table from text. It takes all the arguments of `numpy.loadtxt`. Text and records stay NumPy arrays."""
    place = as_device(chosen_device(device, like))
    return _table(numpy.loadtxt(fname, *args, **kwargs), place)


def genfromtxt(fname: Any, *args: Any, device: DeviceLike = None, like: Any = None, **kwargs: Any) -> Any:
    """Read a table that may have gaps. It takes all the arguments of `numpy.genfromtxt`.

    Text, records, and the masked array that `usemask` asks for stay NumPy arrays.
    """
    place = as_device(chosen_device(device, like))
    table = numpy.genfromtxt(fname, *args, **kwargs)
    is_masked = hasattr(table[0] if isinstance(table, list) else table, "mask")
    return table if is_masked else _table(table, place)


def fromfile(
    file: Any,
    dtype: DTypeLike = float,
    count: int = -1,
    sep: str = "",
    offset: int = 0,
    *,
    device: DeviceLike = None,
    like: Any = None,
) -> Any:
    """Read `count` elements, or all, as raw bytes, or as text with `sep` between them. Records stay a NumPy array."""
    place = as_device(chosen_device(device, like))
    return _placed(numpy.fromfile(file, dtype, count, sep, offset), place)


def _tofile(array: ndarray, fid: Any, sep: str = "", format: str = "") -> None:
    array.get(order="C").tofile(fid, sep, format)


def _dump(array: ndarray, file: Any) -> None:
    data = pickle.dumps(array)  # first, so that a failure leaves the file as it was
    if hasattr(file, "write"):
        file.write(data)
    else:
        with open(os.fspath(file), "wb") as opened:
            opened.write(data)


upcalls.register({"tofile": _tofile, "dump": _dump, "dumps": pickle.dumps}, "ndarray.")
