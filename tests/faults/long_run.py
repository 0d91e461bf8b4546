"""A program that makes so many mixed operations, and prints as JSON what it holds after a tenth and at the end.

With a second argument it keeps an array from each round, to show that the readings would notice.
"""

import contextlib
import ctypes
import gc
import json
import os
import sys
import threading

import pytest
from faults import mixed
from support.fusion import fused

import rocarray
from rocarray import rocm

SIZES = (17, 40, 100)
LIBC = ctypes.CDLL(None)


class Mallinfo(ctypes.Structure):
    _fields_ = [(name, ctypes.c_int) for name in ["a", "b", "c", "d", "mapped", "e", "f", "in_use", "g", "h"]]


LIBC.mallinfo.restype = Mallinfo


def refuse(x):
    for bad in (lambda: x + x[1:], lambda: x.reshape(-1, 1000), lambda: x[x.size], lambda: x.sum(axis=2)):
        with pytest.raises((ValueError, IndexError)):
            bad()


def in_a_thread(x):
    thread = threading.Thread(target=lambda: x @ x)
    thread.start()
    thread.join()


def profile(x):
    with rocm.profiler.profile():
        (x + x).get()


def differentiate(x):
    weight = rocarray.nn.Parameter(x)
    (weight * weight).sum().backward()


def exchange(x):
    return rocarray.from_dlpack(x.copy()).to("cpu").tolist()


def time(x):
    start, end = rocm.Event(), rocm.Event()
    start.record(), end.record(), start.elapsed_time(end)


def draw(x):
    return rocarray.random.default_rng(1).random(x.size).get()


EXTRAS = (refuse, in_a_thread, profile, differentiate, exchange, time, draw, mixed.replayed)
PERIOD = len(SIZES) * len(EXTRAS)  # after which the rounds repeat


def one_round(number):
    values = mixed.start_of(number, SIZES[number % len(SIZES)])
    x = rocarray.asarray(values)
    with rocm.Stream() if number % 2 else contextlib.nullcontext():
        mixed.check(x, values)
        EXTRAS[number % len(EXTRAS)](x)
    return x


def reading():
    gc.collect()
    sys._clear_type_cache()
    rocm.synchronize()
    heap, stats = LIBC.mallinfo(), rocm.memory_stats()
    with open("/proc/self/statm") as file:
        resident = int(file.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    return {
        "Python's blocks": sys.getallocatedblocks(),
        "malloc's bytes": heap.in_use + heap.mapped,
        "resident bytes": resident,
        "open files": len(os.listdir("/proc/self/fd")),
        "allocated_bytes": stats["allocated_bytes"],
        "reserved_bytes": stats["reserved_bytes"],
    }


if __name__ == "__main__":
    periods, kept, readings = -(-int(sys.argv[1]) // (mixed.OPERATIONS * PERIOD)), [], []
    early = max(periods // 10, 3)
    with fused():  # or a kernel that has only then become worth compiling would count as growth
        for count in (early, periods - early):
            for number in range(count * PERIOD):
                kept[0 if len(sys.argv) < 3 else len(kept) :] = [one_round(number)]
            readings.append(reading())
    print(json.dumps(readings))
