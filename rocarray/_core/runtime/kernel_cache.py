"""From kernel source to loaded code, compiling only what neither this process nor the disk has seen.

There is no lock, so a fork or a slow compiler holds nobody up. Threads that race compile the same source twice.
"""

import contextlib
import hashlib
import os
import threading
import time
from collections.abc import Callable, Sequence

from rocarray._core.drivers.errors import DeviceError
from rocarray._core.drivers.interruptions import is_interruption
from rocarray._core.drivers.target import Target
from rocarray._core.runtime import settings, trace
from rocarray._core.runtime.device import Device
from rocarray._core.runtime.disk_cache import DiskCache
from rocarray._core.runtime.module import Module, toolchain

MOST_COMPILERS = 8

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

    if (disk := _disk()) and (code := disk.read(key)) is not None:
        with contextlib.suppress(DeviceError):  # if fresh code fails to load too, that error is the one to report
            return _loaded.setdefault((device, key), Module(device, code))
    if not compile:
        return None
    start = time.perf_counter()
    code = compiler.compile(source, target)
    trace.note_compile(str(device), start, time.perf_counter())
    return _install(device, key, code)


def compiles_at_once(device: Device) -> int:
    """How many sources `compile_ahead` compiles in the time of one."""
    return _threads() if toolchain(device)[0].concurrent else 1


def compile_ahead(device: Device, sources: Sequence[str], meanwhile: Callable[[], object] | None = None) -> None:
    """Compile several sources at once, on as many cores, while this thread first calls `meanwhile`.

    Whatever fails to compile is left for `load_module` to report.
    """
    waiting = [source for source in sources if load_module(device, source, compile=False) is None]
    compiler, target = toolchain(device)
    compiled: list[tuple[str, bytes, float, float]] = []

    def work() -> None:
        try:
            while True:
                source, start = waiting.pop(), time.perf_counter()
                compiled.append((source, compiler.compile(source, target), start, time.perf_counter()))
        except Exception as error:  # an IndexError when nothing is left
            if is_interruption(error):
                raise

    helpers = []
    with contextlib.suppress(RuntimeError):  # no thread can start while the interpreter exits
        for _ in range(min(len(waiting) + (meanwhile is not None), _threads()) - 1):
            helper = threading.Thread(target=work, name="rocarray compiler")
            helper.start()
            helpers.append(helper)
    try:
        if meanwhile:
            meanwhile()
        work()
    finally:
        waiting.clear()
        for helper in helpers:
            helper.join()
    for source, code, start, end in compiled:
        trace.note_compile(str(device), start, end)
        _install(device, cache_key(source, compiler.identity, target), code)


def _threads() -> int:
    return min(len(os.sched_getaffinity(0)), MOST_COMPILERS)


def _disk() -> DiskCache | None:
    folder = settings.cache_folder()
    return None if folder is None else DiskCache(folder)


def _install(device: Device, key: bytes, code: bytes) -> Module:
    module = _loaded.setdefault((device, key), Module(device, code))
    if disk := _disk():
        disk.write(key, code)
    return module
