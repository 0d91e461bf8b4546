"""Files, text, and the assertions of `testing`."""

import io
import pickle

import numpy
import pytest
from support import ALL_DTYPES, assert_same, cpu_and_one_gpu, cpu_only, like_numpy, run_script

import rocarray

pytestmark = cpu_and_one_gpu


@like_numpy(ALL_DTYPES, raises=False)
def test_saved_bytes_are_numpys_and_load_back(xp, sample, tmp_path):
    a, path = sample((3, 4), layout="F", special=True), tmp_path / "a.npy"
    xp.save(path, a)
    loaded = xp.load(path)
    return path.read_bytes(), loaded, isinstance(loaded, xp.ndarray)


@like_numpy(raises=False, name=["savez", "savez_compressed"])
def test_archives(xp, sample, tmp_path, name):
    path = tmp_path / "a.npz"
    getattr(xp, name)(path, sample(3), total=sample(()), rows=[sample(2), sample(2)], labels=["x", "y"])
    with xp.load(path) as archive:
        assert isinstance(archive["arr_0"], xp.ndarray)
        return archive.files, dict(archive), archive.f.rows, "rows" in archive, "cols" in archive


def test_a_foreign_byte_order_and_a_mapped_file(device, tmp_path):
    path = tmp_path / "a.npy"
    numpy.save(path, numpy.arange(5, dtype=">i4"))
    for mode in (None, "r", "c"):
        loaded = rocarray.load(path, mode)
        assert_same(loaded, numpy.arange(5, dtype="i4"))
        assert (loaded.device, loaded.flags.writeable) == (device, mode != "r")
    with pytest.raises(ValueError, match="do not reach the file"):
        rocarray.load(path, "w+")
    assert numpy.load(path).tolist() == [0, 1, 2, 3, 4]


def test_pickles_load_only_when_allowed(tmp_path):
    a, path = rocarray.arange(3), tmp_path / "a.pickle"
    a.dump(path)
    with pytest.raises(ValueError, match="pickle"):
        rocarray.load(path)
    assert rocarray.load(path, allow_pickle=True).tolist() == pickle.loads(a.dumps()).tolist() == [0, 1, 2]
    numpy.save(tmp_path / "objects.npy", numpy.array([{}]))
    with pytest.raises(ValueError, match="allow_pickle"):
        rocarray.load(tmp_path / "objects.npy")


@like_numpy(["int16", "float32", "complex128"], raises=False)
def test_text_and_raw_files(xp, sample, dtype, tmp_path):
    a, text, raw = sample((3, 2), layout="F"), tmp_path / "a.csv", tmp_path / "a.raw"
    xp.savetxt(text, a, "%d" if dtype.kind == "i" else "%.17g", ";", header="t;v")
    a.tofile(raw)
    return (
        text.read_text(),
        xp.loadtxt(text, dtype, delimiter=";", unpack=True),
        xp.fromfile(raw, dtype, 4, offset=a.itemsize),
    )


@like_numpy(raises=False, order=False)  # NumPy's columns are views of records
def test_untidy_tables(xp):
    text = "Run 4\r\nt,v\r\n1, 2.5\r\n\r\n# pause\r\n2,\r\n3,1e3\r\n"
    table = xp.genfromtxt(io.StringIO(text), delimiter=",", skip_header=2)
    columns = xp.genfromtxt(io.StringIO(text), None, delimiter=",", skip_header=1, names=True, unpack=True)
    masked = xp.genfromtxt(io.StringIO(text), delimiter=",", skip_header=2, usemask=True)
    assert all(isinstance(array, xp.ndarray) for array in (table, *columns))
    return table, columns, masked.mask.tolist(), xp.loadtxt(io.StringIO("7")), xp.loadtxt(["a b"], str).tolist()


@cpu_only
@like_numpy(raises=ValueError, text=["1 2\n3", "1 x"])
def test_a_broken_table_is_refused(xp, text):
    return xp.loadtxt(io.StringIO(text))


@like_numpy(raises=False)
def test_arrays_and_numbers_as_text(xp, sample):
    a, n = sample((2, 3), "f4"), xp.array([-5])[0]
    arrays = xp.array2string(a, precision=2, separator=","), xp.array_repr(a, 30, 3), xp.array_str(a, precision=1)
    numbers = xp.format_float_positional(a[0, 0]), xp.format_float_scientific(a[0, 0], 2)
    return arrays, numbers, xp.binary_repr(n, 8), xp.base_repr(n, 3, 1)


@pytest.mark.parametrize(
    "name",
    [name for name in rocarray.testing.__all__ if name.endswith(("equal", "close", "ulp")) and "string" not in name],
)
def test_assertions_pass_and_fail(device, name):
    check, one = getattr(rocarray.testing, name), rocarray.ones(3)
    first = one[0] if name == "assert_approx_equal" else one
    check(first, first * 1)
    with pytest.raises(AssertionError):
        check(first, first * 2)


def test_assertions_look_inside_containers_and_under_strict_transfers():
    script = """
        import sys, rocarray as np
        print([name for name in ("testing", "lib", "emath", "random") if f"rocarray.{name}" in sys.modules])
        np.testing.assert_equal({"a": [np.ones(2), np.ones(2)[0]]}, {"a": [[1, 1], 1]})
        np.testing.assert_array_less(np.ones(2), 2)
        print("testing" in dir(np))
    """
    assert run_script(script, env={"ROCARRAY_STRICT_TRANSFERS": "1"}).stdout == "[]\nTrue\n"
