"""Memory, copies, streams, events and graphs."""

import types

import numpy

import rocarray
from rocarray import rocm
from rocarray._cli.selftest.comparing import require, same, sample


def check_copies() -> None:
    for count in (1, 1000, 1 << 20):  # small ones go through pinned memory
        host = sample(count, "uint8")
        same(rocarray.asarray(host), host)
    host = sample((50, 60))
    same(rocarray.asarray(host).T[::2].copy(), host.T[::2])


def check_memory() -> None:
    before = rocm.memory_stats()["allocated_bytes"]
    block = rocarray.empty(1 << 24, "uint8")
    stats = rocm.memory_stats()
    require(stats["allocated_bytes"] >= before + block.nbytes, "an array's memory is not counted")
    require(0 <= stats["free_bytes"] <= stats["total_bytes"], "the driver reports more free memory than there is")
    del block
    rocm.empty_cache()
    require(rocm.memory_stats()["reserved_bytes"] < stats["reserved_bytes"], "no memory went back to the driver")


def check_managed_memory() -> None:
    rocm.set_allocator_settings(managed_memory=True)
    try:
        same(rocarray.arange(1 << 18).sum(), numpy.arange(1 << 18).sum())
    finally:
        rocm.set_allocator_settings(managed_memory=None)


def check_streams_and_events() -> None:
    host, start, end = sample(100_000), rocm.Event(), rocm.Event()
    x = rocarray.asarray(host)
    with rocm.Stream() as side:
        start.record()
        y = x * 2
        end.record()
    same(y + x, host * 2 + host)
    side.synchronize()
    require(side.query() and end.query() and start.elapsed_time(end) >= 0, "finished work is reported as running")
    del side, y
    rocm.synchronize()


def check_graphs() -> None:
    x, graph = rocarray.zeros(1000), rocm.Graph()
    with graph.capture():
        x += 0.5
        total = x.sum()
    for _ in range(4):
        graph.replay()
    same(total, 2000.0)
    del graph
    rocm.synchronize()


def check_dlpack() -> None:
    x = rocarray.zeros(10)
    rocarray.from_dlpack(x)[::2] = 1
    same(x, numpy.tile([1.0, 0.0], 5))


def check_the_array_interface() -> None:
    x = rocarray.arange(10)
    if x.device.kind != "cpu":
        foreign = types.SimpleNamespace(__cuda_array_interface__=x.__cuda_array_interface__)
        same(rocarray.asarray(foreign), numpy.arange(10))


def check_copies_between_devices() -> None:
    host = sample(10_000)
    x = rocarray.asarray(host)
    for other in ("cpu", *(f"{x.device.kind}:{index}" for index in range(rocm.device_count()))):
        same(x.to(other).to(x.device), host, f"through {other}")


def check_profiler() -> None:
    with rocm.profiler.profile() as profile, rocm.profiler.named_range("selftest"):
        kept = rocarray.ones(1000)
    require(sum(row.nbytes for row in profile.kernels) == kept.nbytes, "a kernel is missing from its profile")
