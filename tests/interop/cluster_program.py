"""Computes on an array that its workers cannot hold, and kills one of them.

Arguments: a folder, a size, the checks with commas between them, and a device for each worker.
"""

import os
import signal
import sys

import dask
import dask.array as da
import numpy
from distributed import Client, LocalCluster, Nanny, Scheduler, SpecCluster, wait

HOST, COLUMNS, PRIME = "127.0.0.1", 8, 1_000_003
SIZES = {  # each worker's limit in bytes, the rows of a chunk, and the number of chunks
    "small": (30_000, 256, 4),
    "large": (350_000_000, 125_000, 45),
}
# Python itself is over the small limit, so there only the chunks count against it, as on a GPU.
ONLY_CHUNKS_COUNT = {f"distributed.worker.memory.{name}": False for name in ("spill", "pause", "terminate")}


def stay_on_loopback(event, arguments):
    if event in ("socket.connect", "socket.bind") and isinstance(arguments[1], tuple):
        assert arguments[1][0] == HOST, f"{event} to {arguments[1]}"


sys.addaudithook(stay_on_loopback)  # workers import this file too


def start(folder, limit, devices):
    worker = {"host": HOST, "memory_limit": limit, "local_directory": folder}
    scheduler = {"dashboard": False, "dashboard_address": f"{HOST}:0"}
    if len(set(devices)) == 1:
        return LocalCluster(
            n_workers=len(devices), threads_per_worker=1, dashboard_address=None, scheduler_kwargs=scheduler,
            worker_dashboard_address=f"{HOST}:0", env={"ROCARRAY_DEVICE": devices[0]}, **worker,
        )  # fmt: skip
    workers = {
        name: {"cls": Nanny, "options": {**worker, "nthreads": 1, "env": {"ROCARRAY_DEVICE": name}}} for name in devices
    }
    return SpecCluster(workers, {"cls": Scheduler, "options": {"host": HOST, **scheduler}})


def scrambled(count):
    scales = 1 + count % COLUMNS  # which keep the singular values apart, so that the vectors are well defined
    return (count * count % PRIME / PRIME * scales).reshape(-1, COLUMNS)


def stencil(block):
    return numpy.roll(block, 1, 0) + numpy.roll(block, -1, 0) - 2 * block


def is_at_home(chunk):
    assert type(chunk).__module__ == "rocarray" and chunk.device == os.environ["ROCARRAY_DEVICE"], repr(chunk)
    return True


def at_home(x):
    return x.map_blocks(lambda chunk: is_at_home(chunk) and chunk, meta=x._meta)


def results(x, weights):
    u, s, _ = da.linalg.svd(x)
    steps = at_home(x.map_overlap(stencil, depth={0: 1}, boundary="periodic"))
    product = at_home(x @ weights)
    return [steps[::97], x.std(), product.sum(0), product[::97], s, abs(at_home(u)[::97])]


def expected_results(x, weights):
    squares, v = numpy.linalg.eigh(x.T @ x)  # accurate, since the columns are far from dependent
    s, v = squares[::-1] ** 0.5, v[:, ::-1]
    steps, product = stencil(x), x @ weights
    return [steps[::97].copy(), x.std(), product.sum(0), product[::97].copy(), s, abs(x[::97] @ v / s)]


def compare(actual, expected):
    for ours, theirs in zip(actual, expected, strict=True):
        numpy.testing.assert_allclose(ours.get(), theirs, rtol=1e-9, atol=1e-11, strict=True)


def check_placement(client, rocarray):
    first, second = client.nthreads()
    made = client.submit(rocarray.ones, 3, workers=[first])
    for value in (made, client.scatter(rocarray.zeros(3), workers=[first]), rocarray.arange(3)):
        assert client.submit(is_at_home, value, workers=[second]).result()
    for rows in (128, 20_000):  # Dask pickles small shards, and serializes large ones
        values = numpy.arange(rows * 4.0).reshape(-1, 4)
        by_rows = da.from_array(rocarray.array(values), (rows // 2, 4))
        compare([at_home(by_rows.rechunk((rows, 2), method="p2p")).compute()], [values])


def check_computation(client, rocarray, size):
    limit, rows, chunks = SIZES[size]
    count, weights = rows * chunks * COLUMNS, numpy.arange(3.0 * COLUMNS).reshape(COLUMNS, 3)
    expected = expected_results(scrambled(numpy.arange(count)), weights)
    processes = client.run(os.getpid)
    x = scrambled(da.arange(count, chunks=rows * COLUMNS, like=rocarray.empty(0))).persist()
    wait(x)
    assert x.nbytes > limit
    assert any(client.run(lambda dask_worker: len(dask_worker.data.slow)).values())

    compare(dask.compute(*results(at_home(x), rocarray.array(weights))), expected)
    assert client.run(os.getpid) == processes  # none was restarted for its memory

    victim = max(client.has_what().items(), key=lambda held: len(held[1]))[0]
    os.kill(processes[victim], signal.SIGSTOP)  # so that it dies with the work unfinished
    future = client.compute(at_home(x).var() ** 0.5)
    os.kill(processes[victim], signal.SIGKILL)
    compare([future.result()], [expected[1]])
    assert victim not in client.nthreads()


def main(folder, size, checks, *devices):
    import rocarray  # not at the top, so that workers have to import it by themselves

    dask.config.set(ONLY_CHUNKS_COUNT if size == "small" else {})
    with start(folder, SIZES[size][0], devices) as cluster, Client(cluster) as client:
        client.wait_for_workers(len(devices))
        if "placement" in checks:
            check_placement(client, rocarray)
            print("placement")
        if "computation" in checks:
            check_computation(client, rocarray, size)
            print("computation")


if __name__ == "__main__":
    main(*sys.argv[1:])
