"""The ROCARRAY_* settings of the runtime and the layers above it. An empty variable counts as unset."""

import os

cdef dict SWITCH_VALUES = {
    "1": True, "true": True, "on": True, "yes": True, "0": False, "false": False, "off": False, "no": False
}


cdef str read_text(str variable):
    return os.environ.get(variable, "").strip() or None


cdef bint read_switch(str variable, bint default) except -1:
    text = read_text(variable)
    if text is None:
        return default
    if text.lower() not in SWITCH_VALUES:
        raise ValueError(f"{variable}={text!r} is not a valid setting: use 1 or 0 (or true/false, on/off, yes/no)")
    return SWITCH_VALUES[text.lower()]


cdef bint fusion = read_switch("ROCARRAY_FUSION", True)


cdef bint fusion_enabled() noexcept:
    return fusion


def get_fusion() -> bool:
    return fusion


def set_fusion(bint enabled) -> None:
    global fusion
    fusion = enabled


cpdef bint strict_transfers() except -1:
    """Whether implicit copies to the host are errors."""
    return read_switch("ROCARRAY_STRICT_TRANSFERS", False)


def device_name() -> str | None:
    """The default device that the user asks for, if any."""
    return read_text("ROCARRAY_DEVICE")


def cache_folder() -> str | None:
    """Where compiled kernels are kept. None for a user who has no home folder."""
    chosen = os.environ.get("ROCARRAY_CACHE_DIR")
    if chosen:
        return os.path.abspath(os.path.expanduser(chosen))
    for base in (os.environ.get("XDG_CACHE_HOME", ""), os.path.expanduser("~/.cache")):
        if os.path.isabs(base):
            return os.path.join(base, "rocarray")
    return None


def exact_allocations() -> bool:
    """For the tests: give each buffer an allocation of exactly its size, so that memory checkers see overruns."""
    return read_switch("_ROCARRAY_EXACT_ALLOCATIONS", False)


strict_transfers()  # a bad value is reported at import, not in the middle of a run
