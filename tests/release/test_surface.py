"""A program written against a release keeps working: no name or parameter goes, and none is offered by accident."""

import ast
import inspect
import pickle
import pkgutil
from pathlib import Path
from types import ModuleType

import pytest
from release import surface

import rocarray
from rocarray import nn


def test_everything_that_a_release_offered_is_still_there():
    record = surface.read(surface.RECORD.read_text())
    assert record["rocarray"]["sum"].startswith("(a, axis=None") and "--json" in record["the command doctor"]
    assert list(surface.broken_promises(record)) == []


def test_a_removal_is_found():
    planted = "[rocarray]\nzeros zeroes\nones(size)\n[rocarray:ndarray]\nget got\n"
    planted += "[rocarray.gone]\nf\n[the settings]\nfuse"
    assert list(surface.broken_promises(surface.read(planted))) == [
        "rocarray: zeroes is gone",
        "rocarray: ones: size is gone, or has moved",
        "rocarray: ones: shape is new and required",
        "rocarray:ndarray: got is gone",
        "rocarray.gone: f is gone",
        "the settings: fuse is gone",
    ]


@pytest.mark.parametrize(
    ("old", "new", "breaks"),
    [
        ("(a, b=1)", "(a, b=1, c=2, *, d=3)", False),
        ("(a, /, *, b)", "(x, b=1)", False),
        ("(a, b=1)", "(a, c=2, b=1)", True),
        ("(a, b=1)", "(a, *, b=1)", True),
        ("(a, b=1)", "(a, b=2)", True),
        ("(a, b=1)", "(a, b)", True),
        ("(a)", "(a, /)", True),
        ("(a)", "(a, *, b)", True),
        ("(a, **more)", "(a)", True),
    ],
)
def test_only_a_change_that_breaks_some_call_is_refused(old, new, breaks):
    assert bool(list(surface.broken_calls(old, new))) == breaks


def is_imported(module, name):
    """Whether a name is a private module of ours, or something of neither ours nor NumPy's."""
    value = getattr(module, name)
    if isinstance(value, ModuleType):
        return "._" in value.__name__ or not value.__name__.startswith(("rocarray.", "numpy."))
    home = getattr(value, "__module__", None) or "builtins"
    return home.partition(".")[0] not in ("rocarray", "numpy", "builtins") and not module.__name__.endswith(".typing")


def test_no_module_offers_what_it_only_imports():
    names = [(module, name) for module in surface.public_modules() for name in dir(module) if name[0] != "_"]
    assert [f"{module.__name__}.{name}" for module, name in names if is_imported(module, name)] == []
    assert is_imported(nn.init, "math") and is_imported(nn.init, "TypeVar")


def test_a_pickle_of_a_public_name_holds_no_private_module():
    pinned, count = set(), 0
    for module in surface.public_modules():
        for name, value in surface.offered(module).items():
            try:
                pinned.update((home, name) for home, _ in surface.globals_in(value) if home.startswith("rocarray"))
                count += 1
            except (TypeError, AttributeError, pickle.PicklingError):
                assert "cuda_compat" in module.__spec__.name, name  # what only a kernel or this process can use
    assert count > 1500 and sorted(each for each in pinned if "._" in each[0]) == []


@pytest.mark.parametrize("name", ["ndarray", "ufunc", "Device", "rocm.Stream", "rocm.Event", "rocm.Graph"])
def test_the_stub_of_a_public_cython_class_has_its_methods_parameters(name):
    kind = pkgutil.resolve_name(f"rocarray:{name}")
    stub = next(Path(rocarray.__file__).parent.glob(f"_core/**/{kind.__name__.lower().replace('event', 'stream')}.pyi"))
    [declared] = [each for each in ast.parse(stub.read_text()).body if getattr(each, "name", "") == kind.__name__]
    methods = [each for each in declared.body if isinstance(each, ast.FunctionDef) and each.name[0] != "_"]
    assert methods
    for method in methods:
        if callable(value := getattr(kind, method.name)):
            given = method.args
            arguments = filter(None, [*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg])
            actual = inspect.signature(value).parameters
            if not any(each.kind == each.VAR_KEYWORD for each in actual.values()):
                assert {each.arg for each in arguments} == actual.keys(), method.name
