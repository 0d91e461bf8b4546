"""The table of operations is NumPy's, and source is assembled from the least that is needed."""

import numpy
import pytest

from rocarray._core.codegen import folds, scalar
from rocarray._core.codegen.ops import OPS, copy_loop
from rocarray._core.codegen.source import assemble
from rocarray._core.codegen.types import NUMPY_CHARS
from rocarray._core.drivers.target import Target

UFUNCS = {
    ufunc.__name__: ufunc
    for ufunc in vars(numpy).values()
    if isinstance(ufunc, numpy.ufunc) and ufunc.signature is None and ufunc is not numpy.isnat
}


def test_every_numeric_ufunc_has_a_row():
    assert {name for name in OPS if not name.startswith("_")} == set(UFUNCS)


@pytest.mark.parametrize("name", sorted(UFUNCS))
def test_loops_and_identity_are_numpys(name):
    ufunc, op = UFUNCS[name], OPS[name]
    loops = dict.fromkeys(types.replace("q", "l").replace("Q", "L") for types in ufunc.types)
    expected = [types for types in loops if set(types) <= set(NUMPY_CHARS + "->")]
    if name in ("floor", "ceil", "trunc") and numpy.lib.NumpyVersion(numpy.__version__) < "2.1.0":
        expected = [f"{char}->{char}" for char in "?bBhHiIlL"] + expected
    assert (list(op.types), op.nin, op.nout, op.identity) == (expected, ufunc.nin, ufunc.nout, ufunc.identity)


def test_reorderable_reductions_are_numpys():
    def is_reorderable(ufunc):
        try:
            ufunc.reduce(numpy.ones((2, 2), OPS[ufunc.__name__].types[0][0]), axis=(0, 1))
        except (ValueError, TypeError):
            return False
        return True

    assert {name for name, ufunc in UFUNCS.items() if is_reorderable(ufunc)} == folds.REORDERABLE


def test_what_does_not_exist_is_refused_by_name():
    with pytest.raises(TypeError, match="hypot has no loop"):
        OPS["hypot"].loop("ii")
    with pytest.raises(TypeError, match="less has no loop"):
        OPS["less"].loop("ff", "f")
    with pytest.raises(ValueError, match="subtract depends on the order"):
        folds.reduction("subtract", "f")
    with pytest.raises(TypeError, match="not in i32"):
        folds.mean("i")


@pytest.mark.parametrize(
    ("definition", "expected"),
    [
        (OPS["add"].loop("ff"), []),
        (copy_loop("e"), []),
        (folds.mean("f"), []),
        (OPS["add"].loop("ii"), ["basic_math.h"]),
        (folds.arg_extreme("argmax", "d"), ["fold_states.h"]),
        (OPS["multiply"].loop("DD"), ["complex.h"]),
        (OPS["gcd"].loop("ll"), ["integer_math.h"]),
        (OPS["exp"].loop("f"), ["real_math.h"]),
    ],
)
def test_a_kernel_gets_only_the_headers_that_it_needs(definition, expected):
    assert scalar.headers([definition], "") == expected


def test_each_header_is_pasted_in_once_after_the_prelude():
    text = assemble(Target("hip", "gfx942", 64), '#include "real_math.h"\n#include "complex_math.h"\nint last;\n')
    assert "#include" not in text
    assert text.count("struct Pair {") == 1
    assert text.index("WAVE = 64") < text.index("struct f16") < text.index("struct Pair {") < text.index("int last;")
