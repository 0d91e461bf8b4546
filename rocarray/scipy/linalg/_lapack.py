"""Runs the routines of `Solver` that NumPy does not offer: by a GPU's solver, or else by SciPy's LAPACK."""

import importlib
from typing import Any

import numpy

from rocarray._core.ndarray import ndarray
from rocarray._core.primitives.kernel import Written, call_on_views
from rocarray._core.runtime.settings import strict_transfers
from rocarray._core.vendor.providers import SOLVERS
from rocarray._core.vendor.solvers.interface import Form
from rocarray.linalg import _dispatch

FORMS: tuple[Form, ...] = ("plain", "transposed", "adjoint")  # in the order of SciPy's numbers for them


def _getrf(routine: Any, a: numpy.ndarray, pivots: numpy.ndarray, info: numpy.ndarray) -> None:
    for index, matrix in enumerate(a.mT):
        matrix[...], swaps, info[index] = routine(matrix, overwrite_a=True)
        pivots[index] = swaps + 1


def _getrs(routine: Any, a: numpy.ndarray, pivots: numpy.ndarray, b: numpy.ndarray, form: Form) -> None:
    for matrix, swaps, sides in zip(a.mT, pivots, b.mT, strict=True):
        sides[...] = routine(matrix, swaps - 1, sides, trans=FORMS.index(form), overwrite_b=True)[0]


def _trsm(routine: Any, a: numpy.ndarray, b: numpy.ndarray, form: Form, lower: bool, unit: bool) -> None:
    for matrix, sides in zip(a.mT, b.mT, strict=True):
        sides[...] = routine(1, matrix, sides, lower=lower, trans_a=FORMS.index(form), diag=unit, overwrite_b=True)


# For each: where SciPy has it, what applies that to a stack, and the positions of the arguments that it writes.
_ON_HOST: dict[str, Any] = {
    "getrf": ("lapack", _getrf, (0, 1, 2)),
    "getrs": ("lapack", _getrs, (2,)),
    "trsm": ("blas", _trsm, (1,)),
}


def run(name: str, *arguments: Any) -> None:
    """Do what `linalg._dispatch.run` does, on any device."""
    device = arguments[0].device
    _dispatch.checked_stream(device)
    if device.kind != "cpu" and SOLVERS[device] is not None:
        return _dispatch.run(name, *arguments)
    if any(isinstance(each, ndarray) and each.size == 0 for each in arguments):
        return None
    library, apply, written = _ON_HOST[name]
    try:
        module = importlib.import_module(f"scipy.linalg.{library}")
    except ImportError as error:
        raise ImportError(f"on {device}, rocarray.scipy.linalg takes {name} from SciPy: pip install scipy") from error
    routine = getattr(module, "sdcz"["fdFD".index(arguments[0].dtype.char)] + name)
    if device.kind == "cpu":
        marked = [Written(each) if place in written else each for place, each in enumerate(arguments)]
        return call_on_views(name, apply, routine, *marked)
    if strict_transfers():
        raise TypeError(f"{device} has no solver, and ROCARRAY_STRICT_TRANSFERS forbids computing {name} on the host")
    copies = [each.get() if isinstance(each, ndarray) else each for each in arguments]
    apply(routine, *copies)
    for place in written:
        arguments[place][...] = copies[place]
    return None
