"""The names at the top of the package."""

import ast
import tomllib
from pathlib import Path

import numpy
import pytest
from support import run_script

import rocarray
from rocarray._routines.arithmetic import ufuncs


def test_all_lists_the_public_names_and_no_module_but_ours():
    namespace = {}
    exec("from rocarray import *", namespace)
    assert {"ndarray", "Device", "rocm", "add", "sum", "where", "zeros", "float32", "pi"} <= namespace.keys()
    modules = [value.__name__ for value in namespace.values() if isinstance(value, type(numpy))]
    assert [name for name in modules if not name.startswith(("rocarray.", "numpy."))] == []


def test_all_does_not_depend_on_what_else_was_imported():
    script = "import rocarray.cuda_compat, rocarray; print(*rocarray.__all__)"
    assert run_script(script).stdout.split() == rocarray.__all__


def test_every_public_function_has_a_docstring():
    values = {name: getattr(rocarray, name) for name in rocarray.__all__}
    assert [name for name, value in values.items() if callable(value) and not value.__doc__] == []


def test_every_numeric_ufunc_of_numpy_is_there_under_each_of_its_names():
    for name, model in vars(numpy).items():
        if isinstance(model, numpy.ufunc) and model.signature is None and name != "isnat":
            assert getattr(rocarray, name).__name__ == model.__name__


def test_type_checkers_see_every_ufunc():
    stub = ast.parse(Path(ufuncs.__file__).with_suffix(".pyi").read_text())
    declared = {node.target.id for node in stub.body if isinstance(node, ast.AnnAssign)}
    assert declared == set(ufuncs.__all__) - {"ufunc"}


def test_a_name_that_only_numpy_has_says_so():
    with pytest.raises(AttributeError, match="'busday_count': NumPy has it"):
        rocarray.busday_count  # noqa: B018
    with pytest.raises(AttributeError, match=r"no attribute 'zeroes'$"):
        rocarray.zeroes  # noqa: B018


def test_the_version_is_the_projects():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())
    assert rocarray.__version__ == project["project"]["version"]
