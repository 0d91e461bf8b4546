"""NVIDIA's run-time compiler, which needs no GPU."""

from rocarray._core.drivers import registry
from rocarray._core.drivers.errors import DeviceError
from rocarray._core.drivers.target import Target
from support import rocm_packages

TARGET = Target("cuda", "sm_90", 32)


def compiler():
    """Without NVRTC the test is skipped, or under CI fails."""
    try:
        return registry.new_compiler("cuda")
    except DeviceError:
        rocm_packages.missing("NVRTC is not installed: pip install nvidia-cuda-nvrtc")


def build(source: str) -> bytes:
    """The code for TARGET."""
    return compiler().compile(source, TARGET)
