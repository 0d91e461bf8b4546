"""How NumPy's own functions treat our arrays: they hand the call to our function of that name, or raise."""

import sys
from collections.abc import Collection
from types import ModuleType
from typing import Any

import numpy

from rocarray._core import foreign
from rocarray._core.conversion import find_device
from rocarray._core.runtime.settings import strict_transfers
from rocarray._core.storage import room_around
from rocarray._core.strided import Strided
from rocarray._core.transfer import download, share_with_numpy
from rocarray._core.upcalls import ROUTINES
from rocarray._core.views import restride

_OMITTED = vars(numpy)["_NoValue"]  # the default in NumPy's signatures, which wrappers pass on
API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")


def namespace(api_version: str | None) -> ModuleType:
    """Do what `__array_namespace__` does."""
    if api_version is not None and api_version not in API_VERSIONS:
        raise ValueError(f"version {api_version!r} of the Array API standard is none of {', '.join(API_VERSIONS)}")
    return sys.modules["rocarray"]


def to_numpy(array: Strided, dtype: Any, copy: bool | None) -> Any:
    """Do what `__array__` does."""
    if copy is False:
        if array.device.kind != "cpu":
            raise ValueError(f"Unable to avoid copy: NumPy cannot view an array on {array.device}. Use .get().")
        return numpy.asarray(share_with_numpy(array), dtype, copy=False)
    if strict_transfers():
        raise TypeError(
            f"an array of shape {array.shape} on {array.device} would be copied to NumPy implicitly, "
            "which ROCARRAY_STRICT_TRANSFERS forbids. Use .get() where the copy is intended."
        )
    if array.ndim and array.size and _is_for_as_strided():
        return _download_with_surroundings(array)
    return numpy.asarray(download(array), dtype)


def _is_for_as_strided() -> bool:
    """NumPy's `as_strided` has no dispatch. It would apply our strides to a packed copy, and read past its end."""
    caller = sys._getframe(1).f_back  # of `__array__`, which has no frame
    return caller is not None and caller.f_code is numpy.lib.stride_tricks.as_strided.__code__


def _download_with_surroundings(array: Any) -> Any:
    """Return a view, with the array's strides, of a copy of all the memory that it is a view of."""
    before, after = room_around(array)
    first: Any = restride(array, (1,), (array.itemsize,))
    memory = download(restride(first.view(numpy.uint8), (before + after,), (1,), -before))
    return numpy.ndarray(array.shape, array.dtype, memory, before, array.strides)


def _lacking(name: str) -> TypeError:
    return TypeError(
        f"rocarray has no counterpart of {name}, and does not move arrays to the host unasked. "
        "To compute it there, pass array.get()."
    )


def call_ufunc(ufunc: Any, method: str, inputs: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """Do what `__array_ufunc__` does."""
    if foreign.claimants((*inputs, *keywords.get("out", ()), keywords.get("where"))):
        return NotImplemented
    name = ufunc.__name__
    ours = ROUTINES.find(name) if getattr(numpy, name, None) is ufunc else foreign.OUR_UFUNCS.get(ufunc)
    if ours is None and ufunc in foreign.OUR_UFUNCS.values():  # as a subclass passes it on
        ours = ufunc
    if ours is None and getattr(sys.modules.get("scipy.special"), name, None) is ufunc:
        ours = ROUTINES.find(f"scipy.special.{name}")
    if method != "__call__":
        name, ours = f"{name}.{method}", getattr(ours, method, None)
    if ours is None:
        raise _lacking(f"the ufunc {name}")
    if len(keywords.get("out", ())) == 1:
        (keywords["out"],) = keywords["out"]
    return ours(*inputs, **keywords)


def call_function(
    array: Strided, function: Any, types: Collection[type], arguments: tuple[Any, ...], keywords: dict[str, Any]
) -> Any:
    """Do what `__array_function__` does."""
    if not all(issubclass(kind, Strided | numpy.ndarray) for kind in types):
        return NotImplemented
    name = f"{function.__module__}.{function.__name__}"
    ours = ROUTINES.find(name.removeprefix("numpy."))
    if ours is None:
        raise _lacking(name)
    keywords = {key: value for key, value in keywords.items() if value is not _OMITTED}
    if function is numpy.broadcast_arrays and any(map(_fits_no_device, arguments)):
        return _broadcast_each_where_it_is(ours, arguments, keywords)
    if find_device((arguments, tuple(keywords.values()))) is None and _takes_like(ours):
        keywords = {**keywords, "like": array}  # NumPy has taken that argument out
    return ours(*arguments, **keywords)


def _fits_no_device(value: Any) -> bool:
    on_host = isinstance(value, str | list | tuple | numpy.ndarray | numpy.generic | None)
    return on_host and find_device(value) is None and numpy.asarray(value).dtype.kind in "OSUTMm"


def _broadcast_each_where_it_is(ours: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[Any, ...]:
    """Matplotlib's `bar` broadcasts its data with labels and None. Only their shapes need to meet."""
    kept = {place: numpy.asarray(value) for place, value in enumerate(arguments) if _fits_no_device(value)}
    stand_ins = (numpy.zeros(kept[place].shape, bool) if place in kept else x for place, x in enumerate(arguments))
    results = ours(*stand_ins, **keywords)
    return tuple(numpy.broadcast_to(kept[place], x.shape) if place in kept else x for place, x in enumerate(results))


def _takes_like(function: Any) -> bool:
    code = getattr(getattr(function, "__wrapped__", function), "__code__", None)
    return code is not None and "like" in code.co_varnames[code.co_argcount :][: code.co_kwonlyargcount]


def matmul(left: Any, right: Any) -> Any:
    """Do what `@` does when only one operand is ours."""
    other = right if isinstance(left, Strided) else left
    if foreign.is_opaque(other) or (other is right and foreign.outranks(right, False)):
        return NotImplemented
    return numpy.matmul(left, right)


def matmul_in_place(array: Any, other: Any) -> Any:
    """Do what `@=` does."""
    if foreign.outranks(other, True):
        return NotImplemented
    if numpy.ndim(other) < 2:
        raise ValueError("inplace matrix multiplication requires the second operand to have at least two dimensions")
    return numpy.matmul(array, other, out=array)
