"""From kernel source to loaded code, compiling only what neither this process nor the disk has seen.

There is no lock, so a fork or a slow compiler holds nobody up. Threads that race compile the same source twice.
"""

import contextlib
import hashlib
import time

from rocarray._core.drivers.errors import DeviceError
from rocarray._core.drivers.target import Target
from rocarray._core.runtime import settings, trace
from rocarray._core.runtime.device import Device
from rocarray._core.runtime.disk_cache import DiskCache
from rocarray._core.runtime.module import Module, toolchain

_loaded: dict[tuple[Device, bytes], Module] = {}


def cache_key(source: str, compiler_identity: str, target: Target) -> bytes:
    """A digest of all that decides the machine code."""
    return hashlib.sha256(f"{(compiler_identity, *target)!a}\n{source}".encode()).digest()


def load_module(device: Device, source: str, compile: bool = True) -> Module | None:
    """The module for `source` on a device. None only if it would have to be compiled and `compile` is false."""
    compiler, target = toolchain(device)
    key = cache_key(source, compiler.identity, target)
    module = _loaded.get((device, key))
    if module is not None:
        return module

    folder = settings.cache_folder()
    disk = None if folder is None else DiskCache(folder)
    if disk is not None and (code := disk.read(key)) is not None:
        with contextlib.suppress(DeviceError):  # if fresh code fails to load too, that error is the one to report
            module = Module(device, code)
    if module is None:
        if not compile:
            return None
        start = time.perf_counter()
        code = compiler.compile(source, target)
        trace.note_compile(str(device), start)
        module = Module(device, code)
        if disk is not None:
            disk.write(key, code)
    return _loaded.setdefault((device, key), module)
