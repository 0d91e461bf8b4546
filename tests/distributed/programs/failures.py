"""Run by every rank: the last one misbehaves in each way that is named, and the others print what they are told."""

import atexit
import os
import signal
import sys
import threading
import time
from pathlib import Path

import rocarray
import rocarray.distributed as dist
from rocarray.distributed import _communicator

FOLDER = Path(os.environ["TMPDIR"])
TIMEOUT = 2


def await_survivors(fault, size):
    while len(list(FOLDER.glob(f"{fault}.*"))) < size - 1:
        time.sleep(0.02)


def misbehave(fault, x, size):
    match fault:
        case "killed" | "unabortable":
            if dist.get_backend() != "mpi" and os.fork() == 0:  # a data loader's worker, which outlives the rank
                os.close(1), os.close(2)
                time.sleep(20)
                os._exit(0)
            os.kill(os.getpid(), signal.SIGKILL)
        case "raises":
            raise ValueError("the loss is NaN")
        case "absent" | "silent" | "unwaited":
            await_survivors(fault, size)
        case "interrupted":
            while (failure := dist._group._world.monitor.failure) is None:
                time.sleep(0.02)
            print(failure)
        case "frozen":
            (FOLDER / "frozen").write_text(str(os.getpid()))
            os.kill(os.getpid(), signal.SIGSTOP)
        case "other":
            dist.broadcast(x, 0)
            x.get()
        case "crossed":
            dist.send(x, 0)
        case "short":
            dist.send(x[:2], 0)
            await_survivors(fault, size)


def behave(fault, x, size):
    if fault in ("silent", "gone", "short", "crossed"):
        (dist.send if fault == "crossed" else dist.recv)(x, size - 1) if dist.get_rank() == 0 else dist.barrier()
    else:
        dist.all_reduce(x, async_op=fault in ("unwaited", "interrupted"))
    if fault == "unwaited":
        atexit.register((FOLDER / "unwaited.0").touch)
        sys.exit()
    if fault == "interrupted":
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        try:
            signal.setitimer(signal.ITIMER_REAL, 0.5)
            dist.destroy_process_group()
        except KeyboardInterrupt:
            sys.exit()
    for _ in range(5000 if fault == "absent" else 0):  # the host runs ahead until the queue is full
        rocarray.rocm.Event().record()
    (x + 1).get()  # on a GPU, this is where the rank waits


for fault in sys.argv[1:]:
    dist.init_process_group(timeout=60)
    atexit.register(setattr, threading.Thread, "start", None)  # as in Python 3.12.0 to 3.12.2
    rank, size = dist.get_rank(), dist.get_world_size()
    x, kept = rocarray.asarray([1.0, 2.0, 3.0]), rocarray.asarray([4.0])
    (x + 1).get()
    _communicator.ABORT_SECONDS = 0.5 if fault == "unabortable" else 60
    try:
        dist.barrier()
        if fault in ("absent", "silent", "crossed", "frozen"):  # the others are noticed long before the timeout
            dist._group._world.monitor.seconds = TIMEOUT
        (misbehave if rank == size - 1 else behave)(fault, x, size)
    except dist.DistError as error:
        if rank < size - 1:
            sys.stdout.write(f"{fault}: {error}\n")
            sys.stdout.flush()
            try:
                dist.barrier()
            except dist.DistError as again:
                assert str(again) == str(error)
                (FOLDER / f"{fault}.{rank}").touch()
        if fault == "frozen":
            await_survivors(fault, size)
            if rank == 0:
                os.kill(int((FOLDER / "frozen").read_text()), signal.SIGCONT)
    dist.destroy_process_group()
    assert kept.tolist() == [4.0]
