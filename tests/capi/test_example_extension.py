"""The example extension builds as C, and agrees with NumPy."""

import re
from pathlib import Path

import numpy
import pytest
import standin
from support import Sampler, assert_same, devices, rocm_packages
from support.processes import REPOSITORY

import rocarray

SOURCE = REPOSITORY / "examples" / "extension" / "vectors.c"
STRICT = ("-std=c99", "-Wall", "-Wextra", "-Werror")


@pytest.fixture(scope="module")
def vectors(build_extension):
    if devices.real_gpus() or standin.obstacle():
        return build_extension(SOURCE, *STRICT)
    library = next((standin.prefix() / "lib").glob("librocblas.so*"))
    flags = ["-DWITH_ROCBLAS", *rocm_packages.find("7").compiler_flags, library, f"-Wl,-rpath,{library.parent}"]
    return build_extension(SOURCE, *STRICT, *flags)


@pytest.mark.parametrize(("length", "places"), [(100, 7), (100, -250), (100, 0), (1, 3), (0, 1)])
def test_rotate_falls_between_the_operations_around_it(device, vectors, length, places):
    x = rocarray.arange(length + 2.0) * 2
    before = x + 1
    vectors.rotate(x[1:-1], places)
    expected = numpy.arange(length + 2.0) * 2
    assert_same(before, expected + 1)
    expected[1:-1] = numpy.roll(expected[1:-1], places)
    assert_same(x + 1, expected + 1)


@pytest.mark.parametrize("layout", ["C", "F"])
def test_matvec_runs_native_code_on_the_current_stream(device, vectors, layout):
    def operands(xp):
        sample = Sampler(xp)
        return sample((9, 5), layout=layout) + 1, xp.arange(5)

    with rocarray.rocm.Stream():
        if device.kind != "cpu" and devices.real_gpus():  # it was built without rocBLAS
            with pytest.raises(NotImplementedError, match="no code for the arrays' device"):
                vectors.matvec(*operands(rocarray))
            return
        result = vectors.matvec(*operands(rocarray))
    assert_same(result, numpy.matmul(*operands(numpy)), rtol=1e-12)


def test_an_error_outlasts_the_end_of_the_scope(device, vectors):
    x = rocarray.zeros(4)
    x.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        vectors.rotate(x, 1)


def test_an_extension_for_a_later_version_is_refused(build_extension, tmp_path):
    header = Path(rocarray.get_include(), "rocarray.h").read_text()
    (tmp_path / "rocarray.h").write_text(re.sub(r"(#define ROCARRAY_API_VERSION) \d+", r"\1 999", header))
    with pytest.raises(ImportError, match=r"needs version 999 .* upgrade rocarray"):
        build_extension(SOURCE, include=tmp_path)
