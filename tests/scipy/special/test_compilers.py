"""Real compilers accept the special functions, and link every function of the device's library that they call."""

import pytest
from core.codegen.programs import assert_has_every_kernel, program
from support import nvrtc
from support.gpu_code import TARGETS, amd_code

from rocarray._core.codegen.ops import FURTHER_OPS
from rocarray.scipy import special

pytestmark = pytest.mark.exhaustive

MI200, MI300, RADEON = TARGETS["gfx90a"], TARGETS["gfx942"], TARGETS["gfx1100"]
NAMES = {getattr(special, name).__name__ for name in special.__all__}
LOOPS = [loop for name, op in FURTHER_OPS.items() if name in NAMES for loop in op.loops() if loop.inputs[0] != "F"]
SINGLE = [loop for loop in LOOPS if loop.inputs[0] == "f"]  # each real function once
OF_THE_LIBRARY = [FURTHER_OPS[name].loop(char) for name in ("erf", "erfc", "gamma", "gammaln") for char in "fd"]
CASES = [("7", MI300, LOOPS), ("6.3", RADEON, SINGLE), ("5.7", MI200, OF_THE_LIBRARY)]


@pytest.mark.parametrize(("version", "target", "loops"), CASES, ids=[case[0] for case in CASES])
def test_hiprtc_compiles_and_links_them(version, target, loops):
    assert_has_every_kernel(amd_code(version, target, program(target, loops)), loops)


@pytest.mark.parametrize("version", ["5.7", "6.3", "7"])
def test_a_function_that_the_library_lacks_would_not_link(version):
    source = program(MI200, [FURTHER_OPS["erf"].loop("d")]).replace("__ocml_", "__ocml_lacking_")
    with pytest.raises(AssertionError, match=r"lacking_erf|link"):
        amd_code(version, MI200, source)


def test_nvrtc_compiles_every_function():
    assert_has_every_kernel(nvrtc.build(program(nvrtc.TARGET, LOOPS)), LOOPS)
