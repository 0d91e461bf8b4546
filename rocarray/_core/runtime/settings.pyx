"""The settings that the runtime and the layers above it act on, with those of the per-call paths at hand."""

import os

from rocarray._core import preferences

cdef bint fusion


cdef bint fusion_enabled() noexcept:
    return fusion


def get_fusion() -> bool:
    return fusion


def refresh() -> None:
    """Take in a change of the preferences."""
    global fusion
    fusion = preferences.get("fusion") and not preferences.get("compatibility_mode")


cpdef bint strict_transfers() except -1:
    """Whether implicit copies to the host are errors."""
    return preferences.get("strict_transfers")


def cache_folder() -> str | None:
    """Where compiled kernels are kept. None for a user who has no home folder."""
    return preferences.get("cache_dir") or preferences.file.user_folder("XDG_CACHE_HOME", "~/.cache")


def exact_allocations() -> bool:
    """For the tests: give each buffer an allocation of exactly its size, so that memory checkers see overruns."""
    return os.environ.get("_ROCARRAY_EXACT_ALLOCATIONS") == "1"


refresh()
