"""A long wait for a GPU lets other threads run, and Ctrl-C ends it."""

import pytest
import standin
from support import one_gpu, run_script

# The stand-in cannot run a kernel beside the host, so it is told to call its streams busy for a while.
SCRIPT = """
    import os, signal, threading, time, pytest, rocarray
    from rocarray import rocm
    from support.devices import real_gpus

    signal.signal(signal.SIGINT, signal.default_int_handler)
    spin = rocarray.RawKernel('''extern "C" __global__ void spin(long long ticks) {
        for (long long start = clock64(); clock64() - start < ticks;) {}
    }''', "spin")
    small, large, event = rocarray.arange(4), rocarray.arange(1 << 20), rocm.Event()
    spin((1,), (1,), (0,))
    rocm.synchronize()
    os.environ["STANDIN_BUSY"] = "1"
    spin((1,), (1,), (4 * 10**9 if real_gpus() else 0,))
    event.record()
    waits = rocm.synchronize, rocm.current_stream().synchronize, event.synchronize, rocm.empty_cache
    for wait in (*waits, small.get, large.get):
        threading.Timer(0.07, os.kill, (os.getpid(), signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt):
            wait()
        assert not event.query()
    del os.environ["STANDIN_BUSY"]
    assert small.tolist() == [0, 1, 2, 3] and int(large.sum()) == sum(range(1 << 20))
"""


@one_gpu
def test_ctrl_c_ends_each_kind_of_wait_and_the_arrays_stay_good(device):
    run_script(SCRIPT, device=str(device))


@pytest.mark.parametrize("error", ["KeyboardInterrupt", "SystemExit", "TimeoutError"])
def test_a_signal_during_a_blocking_launch_does_not_launch_it_twice(error):
    script = """
        import builtins, os, signal, sys, numpy, pytest, rocarray
        signal.signal(signal.SIGINT, signal.default_int_handler)
        x = rocarray.asarray(numpy.zeros(3))
        x += 1
        x.get()
        os.environ["STANDIN_BUSY"] = "1"
        error = getattr(builtins, sys.argv[1])

        def handler(*_):
            raise error

        signal.signal(signal.SIGALRM, handler)
        with pytest.raises(error):
            signal.setitimer(signal.ITIMER_REAL, 0.2)
            x += 1
            for _ in range(1000):  # Python notices it at a jump
                pass
        del os.environ["STANDIN_BUSY"]
        assert x.tolist() == [2, 2, 2]
    """
    run_script(script, error, device="rocm:0", env=standin.environment(ROCARRAY_COMPATIBILITY_MODE=1))
