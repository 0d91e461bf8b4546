"""Run code with every group fused, or with none, and see which kernels it launches."""

import contextlib

import rocarray
from rocarray._core.window.policy import fusing_eagerly


@contextlib.contextmanager
def _fusion(enabled):
    before = rocarray.rocm.is_fusion_enabled()
    rocarray.rocm.set_fusion_enabled(enabled)
    try:
        yield
    finally:
        rocarray.rocm.set_fusion_enabled(before)


def unfused():
    return _fusion(False)


@contextlib.contextmanager
def fused():
    """Fuse groups at first sight, rather than once they have repeated."""
    with _fusion(True), fusing_eagerly():
        yield


def fused_launches(action):
    """The result of `action()` with every group fused, and the profiler's rows for its kernels."""
    with fused(), rocarray.rocm.profiler.profile() as profile:
        result = action()
    return result, profile.kernels
