"""Threads that start together in a fresh process, each on its own stream, get right answers."""

import pytest
from support import cpu_and_one_gpu, one_gpu, run_script

SCRIPT = """
    import sys, threading, numpy, rocarray
    from concurrent.futures import ThreadPoolExecutor
    from faults import mixed
    from rocarray import rocm

    sys.setswitchinterval(1e-5)
    rounds, together, handed = int(sys.argv[1]), threading.Barrier(8), {}

    def work(number):
        together.wait()  # so that they race to open the device and the libraries, and for each kernel
        with rocm.Stream() as stream:
            for round in range(rounds):
                values = mixed.start_of([number, round], 40 + 97 * number)
                x = rocarray.asarray(values)
                handed[number] = mixed.arithmetic(rocarray, x), mixed.arithmetic(numpy, values)
                theirs, expected = handed.get((number + round) % 8, handed[number])  # perhaps not yet launched
                mixed.check(theirs, expected)
                if round % 8 == number:
                    rocm.empty_cache()
                    rocm.synchronize()
                elif round % 4 == number % 4:
                    numpy.testing.assert_array_equal(mixed.replayed(x).get(), 2 * values)
                stream.query()

    with ThreadPoolExecutor(8) as pool:
        for future in [pool.submit(work, number) for number in range(8)]:
            future.result()
    handed.clear()
    assert rocm.memory_stats()["allocated_bytes"] == 0
"""


@pytest.mark.exhaustive
@cpu_and_one_gpu
def test_eight_threads_on_their_own_streams(device):
    assert run_script(SCRIPT, 8, device=str(device), env={"ROCARRAY_NUM_THREADS": 4}).stderr == ""


@pytest.mark.exhaustive
@one_gpu
def test_a_wait_for_the_device_does_not_end_a_capture_that_begins_meanwhile(gpu):
    script = """
        import threading, numpy, rocarray
        from concurrent.futures import ThreadPoolExecutor
        from faults.injection import Interposer, driver_call
        library, waiting, capturing = Interposer(), threading.Event(), threading.Event()
        x, graph = rocarray.asarray(numpy.ones(3)), rocarray.rocm.Graph()

        def pause(name):
            if name in driver_call("synchronize"):
                waiting.set()
                capturing.wait(0.5)  # in vain, unless the capture wrongly goes ahead

        library.should_fail = pause
        with ThreadPoolExecutor(1) as pool:
            waited = pool.submit(rocarray.rocm.synchronize)
            assert waiting.wait(60)
            with graph.capture():
                capturing.set()
                waited.result()
                y = x + x
        graph.replay()
        assert y.tolist() == [2, 2, 2]
    """
    run_script(script, device=str(gpu))
