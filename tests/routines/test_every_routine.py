"""Every public routine has a docstring and NumPy's signature, and gives NumPy's answer to its call in the catalogue."""

import inspect
import re

import numpy
import pytest
from routines.catalogue import SHARED_CALLS, UFUNC_CALLS, call, find, operands, public_routines
from support import assert_same, cpu_and_one_gpu, cpu_only, like_numpy

import rocarray

pytestmark = pytest.mark.filterwarnings("ignore")

ROUTINES = public_routines()
CLOSE = {"rtol": 1e-9, "atol": 1e-11, "order": False, "signed_zeros": False}  # each topic's own tests are stricter


def in_numpy(paths):
    """Releases of NumPy differ in a few names."""
    return [path for path in paths if hasattr(find(numpy, path.rpartition(".")[0]), path.rpartition(".")[2])]


def test_every_routine_has_a_docstring():
    assert [path for path, routine in ROUTINES.items() if not inspect.getdoc(routine)] == []


@cpu_and_one_gpu
@pytest.mark.parametrize("path", in_numpy(SHARED_CALLS))
def test_the_answer_is_numpys(device, path):
    expected = call(numpy, path, operands(numpy))
    assert_same(call(rocarray, path, operands(rocarray)), expected, **CLOSE)


# Signatures

# These pass their keywords on, to NumPy's own function or to the one of ours that reads them.
FORWARDING = {
    *("array2string", "format_float_positional", "format_float_scientific", "loadtxt", "genfromtxt", "errstate"),
    *("savez", "savez_compressed", "matmul", "matvec", "vecdot", "vecmat", "ufunc.resolve_dtypes"),
    *("ndarray.sort", "ndarray.argsort"),
}
OTHER_SIGNATURES = {
    "ndarray": "it takes no host buffer",
    "ndarray.choose": "NumPy's takes the choices as separate arguments too, and not by the name that it shows",
}
# Parameters whose default is spelled otherwise, and means the same.
SAME_DEFAULT = {"arange step", "frombuffer dtype", "fromfile dtype", "may_share_memory max_work", "where x", "where y"}
SAME_DEFAULT |= {"shares_memory max_work", "array ndmax", "fromstring dtype"}


def signature_faults(path, ours, model):
    own = [*inspect.signature(ours).parameters.values()]
    for position, wanted in enumerate(inspect.signature(model).parameters.values()):
        if wanted.name == "self" or wanted.kind in (wanted.VAR_POSITIONAL, wanted.VAR_KEYWORD):
            continue
        found = own[position : position + 1] if wanted.kind != wanted.KEYWORD_ONLY else own
        if wanted.kind != wanted.KEYWORD_ONLY:
            found = [each for each in found if each.kind <= each.POSITIONAL_OR_KEYWORD]
        if wanted.kind != wanted.POSITIONAL_ONLY:
            found = [each for each in found if each.name == wanted.name and each.kind != each.POSITIONAL_ONLY]
        if not found:
            if path not in FORWARDING:
                yield f"{path} lacks {wanted.name}"
        elif wanted.default is not wanted.empty and f"{path} {wanted.name}" not in SAME_DEFAULT:
            default, unstated = found[0].default, wanted.default is vars(numpy)["_NoValue"]
            if default is wanted.empty or not (unstated or repr(default) == repr(wanted.default).replace("[]", "()")):
                yield f"{path} has {wanted.name}={default!r}, not {wanted.default!r}"


def test_every_routine_takes_numpys_arguments():
    classes = [path for path in ROUTINES if path.split(".")[-1] in ("Chebyshev", "poly1d", "RandomState")]
    methods = [f"{path}.{name}" for path in classes for name in dir(find(numpy, path)) if not name.startswith("_")]
    faults, compared = [], 0
    for path in in_numpy([*ROUTINES.keys() - OTHER_SIGNATURES.keys() - {"ufunc"}, *methods]):
        try:
            inspect.signature(find(numpy, path))
        except (ValueError, TypeError):  # it is no function, or one that does not say
            continue
        compared += 1
        faults += signature_faults(path, find(rocarray, path), find(numpy, path))
    assert faults == [] and compared > 500


@pytest.mark.parametrize(
    "ours",
    [lambda a, *, out=None: 0, lambda a, *, axis=0, out=None: 0, lambda a, /, axis=0, *, out=None: 0],
    ids=["absent", "keyword only", "positional only"],
)
def test_the_check_finds_a_signature_that_falls_short(ours):
    assert len([*signature_faults("f", ours, lambda a, axis=0, *, out=None: 0)]) == 1


# Other operands

VARIANTS = {
    "int16": {"dtype": "int16", "layout": "F", "low": -4},
    "complex": {"dtype": "complex128", "layout": "reversed"},
    "special": {"special": True, "low": -4},
    "empty": {"shapes": ((0,), (0, 8), (4, 0, 4))},
    "0-d": {"shapes": ((), (), ())},
}
EXCEPTIONS = {
    "complex": ("histogram2d", "histogramdd"),  # refused, as the manual says
    "special": ("einsum",),  # whether a sum of overflowing products is NaN depends on its order
    # Here NumPy fails by accident, reads outside the array, gives a Python float, or picks the other of two errors.
    "empty": ("lib.stride_tricks.as_strided", "poly", "ufunc.at", "polyvander2d", "polyvander3d"),
    "0-d": ("poly", "roots", "fft.fftshift", "fft.ifftshift"),
}
LEFT_OUT = re.compile(r"polynomial\.(cheb|leg|lag|herm)|testing")  # their code is that of the powers, and NumPy's


@pytest.mark.exhaustive
@cpu_only
@like_numpy(
    case=[
        (path, variant)
        for path in in_numpy(SHARED_CALLS)
        if re.search(r"\b[vwmt]\b", SHARED_CALLS[path]) and not LEFT_OUT.match(path)
        for variant in VARIANTS
        if path.removeprefix("polynomial.polynomial.") not in EXCEPTIONS.get(variant, ())
        and (path not in UFUNC_CALLS or variant in ("empty", "0-d"))  # their loops have a sweep of their own
    ],
    **CLOSE | {"rtol": {"e": 2e-3, "f": 1e-5, "d": 1e-9}},
)
def test_other_types_shapes_and_values(xp, case):
    path, variant = case
    return [call(xp, path, operands(xp, **VARIANTS[variant]))]
