"""The real compilers take what ElementwiseKernel and ReductionKernel generate."""

import json

import pytest
from core.user_kernels import template_sources
from support import nvrtc, rocm_packages
from support.processes import REPOSITORY

WITH_HIPRTC = """
    import json, sys
    sys.path.insert(0, sys.argv[1])
    from core.user_kernels import template_sources
    from rocarray._core.drivers import registry
    from rocarray._core.drivers.target import Target

    built = template_sources.compile_all(registry.new_compiler("hip"), Target("hip", sys.argv[2], int(sys.argv[3])))
    print(json.dumps({label: code.startswith(b"\\x7fELF") for label, code in built.items()}))
"""


@pytest.mark.exhaustive
def test_nvrtc_compiles_them():
    built = template_sources.compile_all(nvrtc.compiler(), nvrtc.TARGET)
    assert len(built) == 11 and all(code.startswith(b"\x7fELF") for code in built.values())


@pytest.mark.parametrize("target", [("gfx90a", "64"), pytest.param(("gfx1100", "32"), marks=pytest.mark.exhaustive)])
@pytest.mark.parametrize("version", ["7", *(pytest.param(old, marks=pytest.mark.exhaustive) for old in ("5.7", "6.3"))])
def test_hiprtc_compiles_them(version, target):
    built = json.loads(rocm_packages.require(version).run_script(WITH_HIPRTC, REPOSITORY / "tests", *target).stdout)
    assert len(built) == 11 and all(built.values())
