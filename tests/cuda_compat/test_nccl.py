"""`cupy.cuda.nccl` drives RCCL or NCCL, from one process that has a communicator on each GPU."""

import pytest
from support import cpu_only, one_gpu, ranks, run_script

from rocarray.cuda_compat.cuda import nccl

SCRIPT = """
    import numpy, pytest, rocarray.cuda_compat
    rocarray.cuda_compat.install()
    import cupy
    from cupy.cuda import nccl

    assert nccl.available and nccl.get_version() == nccl.get_build_version() > 21700
    size, null, kind = min(cupy.cuda.runtime.getDeviceCount(), 2), cupy.cuda.Stream.null.ptr, nccl.NCCL_FLOAT32
    communicators = nccl.NcclCommunicator.initAll(size)
    assert [(c.rank_id(), c.device_id(), c.size()) for c in communicators] == [(i, i, size) for i in range(size)]
    values = numpy.arange(size * size * 3, dtype="float32").reshape(size, -1)
    count = values.shape[1]

    def on_all(call, length=count):
        arrays = []
        for rank in range(size):
            with cupy.cuda.Device(rank):
                arrays.append((cupy.asarray(values[rank] - 1) + 1, cupy.asarray(numpy.zeros(length, "float32"))))
        pointers = [(x.data.ptr, out.data.ptr) for x, out in arrays]
        nccl.groupStart()
        for communicator, (x, out) in zip(communicators, pointers):
            call(communicator, x, out)
        nccl.groupEnd()
        return [out.tolist() for _, out in arrays]

    def shift(c, x, out):
        c.send(x, count, kind, (c.rank_id() + 1) % size, null)
        c.recv(out, count, kind, (c.rank_id() - 1) % size, null)

    total = values.sum(0)
    assert on_all(lambda c, x, out: c.allReduce(x, out, count, kind, nccl.NCCL_SUM, null)) == [total.tolist()] * size
    assert on_all(lambda c, x, out: c.reduce(x, out, count, kind, nccl.NCCL_MAX, 0, null))[0] == values[-1].tolist()
    assert on_all(lambda c, x, out: c.broadcast(x, out, count, kind, 0, null)) == [values[0].tolist()] * size
    assert on_all(lambda c, x, out: c.allGather(x, out, count, kind, null), values.size)[-1] == values.ravel().tolist()
    scattered = on_all(lambda c, x, out: c.reduceScatter(x, out, 3, kind, nccl.NCCL_SUM, null), 3)
    assert scattered == total.reshape(size, 3).tolist()
    assert on_all(shift) == numpy.roll(values, 1, axis=0).tolist()

    first, x = communicators[0], cupy.empty(count, "float32")
    first.check_async_error()
    with pytest.raises(nccl.NcclError, match="invalid argument") as caught:
        first.bcast(x.data.ptr, count, kind, size, null)
    assert caught.value.status == 4
    if size == 2 and x.device.kind == "rocm" and "Stand-in" in rocarray.rocm.get_device_properties().name:
        with pytest.raises(nccl.NcclError, match="not memory of this device"):
            communicators[1].bcast(x.data.ptr, count, kind, 0, null)
    for communicator in communicators:
        communicator.destroy()
    with pytest.raises(RuntimeError, match="destroyed"):
        first.bcast(x.data.ptr, count, kind, 0, null)
    nccl.NcclCommunicator(1, tuple(numpy.frombuffer(nccl.get_unique_id(), "int8").tolist()), 0).abort()
"""


@one_gpu
def test_each_call(gpu, tmp_path):
    run_script(SCRIPT, device=f"{gpu.kind}:0", env={**ranks.meeting(tmp_path), "STANDIN_DEVICES": "64,64"})


@cpu_only
def test_it_is_not_available_on_the_cpu(device):
    assert nccl.available is False
    with pytest.raises(RuntimeError, match="need a GPU"):
        nccl.get_unique_id()
