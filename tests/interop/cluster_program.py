"""Computes on an array that its workers cannot hold, and kills one of them. Arguments: folder, size, devices."""

import os
import signal
import sys

import dask
import dask.array as da
import numpy
from distributed import Client, LocalCluster, Nanny, Scheduler, SpecCluster, wait

HOST, COLUMNS, PRIME = "127.0.0.1", 8, 1_000_003
SIZES = {  # each worker's limit in bytes, the rows of a chunk, and the number of chunks
    "small": (150_000, 1000, 6),
    "large": (350_000_000, 125_000, 90),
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
    return (count * count % PRIME / PRIME).reshape(-1, COLUMNS)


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
    return [abs(steps).sum(0), steps[::997], x.std(), (product * product).sum(0), s, abs(at_home(u)[::997])]


def expected_results(x, weights):
    _, s, vt = numpy.linalg.svd(numpy.linalg.qr(x, "r"))
    steps, product = stencil(x), x @ weights
    return [abs(steps).sum(0), steps[::997].copy(), x.std(), (product * product).sum(0), s, abs(x[::997] @ vt.T / s)]


def compare(actual, expected):
    for ours, theirs in zip(actual, expected, strict=True):
        numpy.testing.assert_allclose(ours.get(), theirs, rtol=1e-9, atol=1e-11, strict=True)


def main(folder, size, *devices):
    import rocarray  # not at the top, so that workers have to import it by themselves

    limit, rows, chunks = SIZES[size]
    count, weights = rows * chunks * COLUMNS, numpy.arange(3.0 * COLUMNS).reshape(COLUMNS, 3)
    expected = expected_results(scrambled(numpy.arange(count)), weights)
    dask.config.set(ONLY_CHUNKS_COUNT if size == "small" else {})
    with start(folder, limit, devices) as cluster, Client(cluster) as client:
        client.wait_for_workers(len(devices))
        processes = client.run(os.getpid)
        x = scrambled(da.arange(count, chunks=rows * COLUMNS, like=rocarray.empty(0))).persist()
        wait(x)
        assert x.nbytes > limit * len(devices)
        assert any(client.run(lambda dask_worker: len(dask_worker.data.slow)).values())
        print("spilled")

        first, second = processes
        made = client.submit(rocarray.ones, 3, workers=[first])
        for value in (made, client.scatter(rocarray.zeros(3), workers=[first]), rocarray.arange(3)):
            assert client.submit(is_at_home, value, workers=[second]).result()
        del made, value
        print("placed")

        futures = client.compute(results(at_home(x), rocarray.array(weights)))
        compare(client.gather(futures), expected)
        assert client.run(os.getpid) == processes  # none was restarted for its memory
        print("computed")

        victim = max(client.has_what().items(), key=lambda held: len(held[1]))[0]
        futures = client.compute([at_home(x).var(), at_home(x).mean(0) @ rocarray.array(weights)])
        os.kill(processes[victim], signal.SIGKILL)
        variance, means = client.gather(futures)
        compare([variance**0.5, x.std().compute()], [expected[2]] * 2)
        compare([means], [scrambled(numpy.arange(count)).mean(0) @ weights])
        assert victim not in client.nthreads()
        print("recovered")


if __name__ == "__main__":
    main(*sys.argv[1:])
