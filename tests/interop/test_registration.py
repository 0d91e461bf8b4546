"""Other libraries learn of our arrays whichever is imported first, and neither import brings in the other."""

import pytest
from support import run_script
from support.peers import need

CHECK = """
    import dask.array, distributed.protocol, einops
    from dask.sizeof import sizeof
    x = rocarray.ones((2, 5))
    assert dask.array.chunk_types.is_valid_array_chunk(x) and sizeof(x) == 80
    assert distributed.protocol.serialize(x)[0]["serializer"] == "dask"
    assert einops.rearrange(x, "a b -> b a").shape == (5, 2)
"""


def test_when_rocarray_is_imported_first():
    need("distributed"), need("einops")
    script = """
    import sys, rocarray
    assert not {"dask", "distributed", "einops"} & sys.modules.keys()
    import dask
    assert type(dask.__loader__) is type(dask.__spec__.loader) is type(rocarray.__loader__)
    assert "dask.array" not in sys.modules
    """
    assert run_script(script + CHECK, env={"PYTHONWARNINGS": "error::RuntimeWarning"}).stderr == ""


def test_when_rocarray_is_imported_last():
    need("distributed"), need("einops")
    script = """
    import sys, dask.array, distributed, einops
    assert "rocarray" not in sys.modules
    import rocarray
    assert "rocarray._routines.further" not in sys.modules
    """
    assert run_script(script + CHECK, env={"PYTHONWARNINGS": "error::RuntimeWarning"}).stderr == ""


@pytest.mark.parametrize("order", ["rocarray, einops._backends", "einops._backends, rocarray"])
def test_a_release_that_does_not_fit_costs_a_warning(tmp_path, order):
    (tmp_path / "einops").mkdir()
    (tmp_path / "einops" / "__init__.py").touch()
    (tmp_path / "einops" / "_backends.py").write_text("value = 7")
    script = f"import sys; sys.path.insert(0, sys.argv[1]); import {order}; print(einops._backends.value)"
    result = run_script(script, tmp_path)
    assert result.stdout == "7\n"
    assert "could not register its arrays with einops._backends: ImportError" in result.stderr


def test_a_missing_library_and_a_namesake_behave_as_without_us(tmp_path):
    (tmp_path / "distributed.py").write_text("value = 7")
    script = """
        import importlib.util, sys, rocarray
        sys.path[:] = [sys.argv[1]]
        import distributed
        print(distributed.value, importlib.util.find_spec("dask"))
    """
    result = run_script(script, tmp_path)
    assert (result.stdout, result.stderr) == ("7 None\n", "")
