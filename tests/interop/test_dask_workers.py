"""Arrays in `dask.distributed`: in messages and spill files, and in clusters of real processes on loopback."""

import pickle
from pathlib import Path

import numpy
import pytest
from support import ALL_DTYPES, assert_same, cpu_and_one_gpu, cpu_only, devices, one_gpu, real_gpu, run_script
from support.peers import need

import rocarray
from rocarray import rocm

CLUSTER = Path(__file__).with_name("cluster_program.py")


@pytest.fixture
def protocol(strict):
    return need("distributed.protocol")


def spilled(protocol, value):
    return protocol.deserialize_bytes(protocol.serialize_bytes(value, on_error="raise"))


@cpu_and_one_gpu
def test_every_type_and_layout_survives_spilling(device, protocol):
    for dtype in [*ALL_DTYPES, "bfloat16"]:
        host = numpy.arange(24).reshape(2, 3, 4).astype(dtype)
        for view in (lambda x: x, lambda x: x.transpose(1, 2, 0), lambda x: x[:, :0], lambda x: x[1, 1, 1, ...]):
            back = spilled(protocol, view(rocarray.array(host)))
            assert back.device is device and back.flags.writeable
            assert_same(back, view(host))
    x = rocarray.arange(6.0)
    scalar, backward = spilled(protocol, [x[2], x[::-2]])
    assert rocarray.isscalar(scalar) and scalar == 2 and backward.tolist() == [5, 3, 1]


@cpu_only
def test_a_broadcast_array_travels_without_its_repeats(device, protocol):
    wide = rocarray.broadcast_to(rocarray.arange(3.0)[:, None], (1000, 3, 1000))
    assert len(protocol.serialize_bytes(wide)) < 1000
    assert_same(spilled(protocol, wide), numpy.broadcast_to(numpy.arange(3.0)[:, None], wide.shape))


@cpu_only
def test_a_subclass_keeps_its_type(device, protocol):
    class Marked(rocarray.ndarray):
        pass

    back = spilled(protocol, rocarray.arange(3).view(Marked))
    assert type(back).__name__ == "Marked" and back.tolist() == [0, 1, 2]


@one_gpu
def test_an_array_arrives_on_the_receivers_device_unless_it_was_put_on_the_cpu(gpu, protocol):
    from_gpu = protocol.serialize(rocarray.ones(2))
    assert spilled(protocol, rocarray.ones(2, device="cpu")).device == "cpu"
    with rocm.device("cpu"):
        from_cpu = protocol.serialize(rocarray.ones(2))
        assert protocol.deserialize(*from_gpu).device == "cpu"
    assert protocol.deserialize(*from_cpu).device is gpu
    assert pickle.loads(pickle.dumps(rocarray.ones(2, device="cpu"))).device == "cpu"  # this process is no worker


@pytest.mark.parametrize("imported", ["before", "after"])
def test_a_worker_caches_a_small_part_of_its_limit(imported, tmp_path):
    need("distributed")
    script = """
        import asyncio, sys, distributed
        if sys.argv[1] == "before":
            import rocarray

        async def main():
            distributed.Worker("tcp://127.0.0.1:1", memory_limit=320 << 20, local_directory=sys.argv[2])  # not started
            import rocarray
            arrays = [rocarray.empty(1 << 20) for _ in range(10)]
            del arrays
            print(rocarray.rocm.memory_stats()["reserved_bytes"] >> 20)
        asyncio.run(main())
    """
    assert run_script(script, imported, tmp_path).stdout == "16\n"


def run_cluster(folder, size, checks, *names):
    need("distributed")
    env = {"ROCARRAY_STRICT_TRANSFERS": 1}
    assert run_script(CLUSTER, folder, size, ",".join(checks), *names, env=env, timeout=600).stdout.split() == checks


@one_gpu
def test_arrays_arrive_on_each_workers_own_gpu(gpu, tmp_path):
    names = [gpu, gpu] if devices.real_gpus() else [candidate.name for candidate in devices.STAND_INS]
    run_cluster(tmp_path, "small", ["placement"], *names)


@real_gpu
def test_an_array_larger_than_the_limit_of_workers_on_a_gpu(gpu, tmp_path):
    run_cluster(tmp_path, "small", ["computation"], gpu, gpu)


@pytest.mark.exhaustive
@cpu_only
def test_an_array_larger_than_the_workers_processes_may_grow(device, tmp_path):
    run_cluster(tmp_path, "large", ["computation"], device, device)
