"""A child that is forked after its parent has used a GPU cannot use it, is told so, and can use the CPU."""

from support import one_gpu, run_script


def test_a_child_sees_finished_arrays_and_no_held_lock():
    run_script(
        """
        import os, signal, threading, time
        os.register_at_fork(before=lambda: time.sleep(0.001))  # lets other threads run after rocarray's own hook
        import numpy, rocarray
        x = rocarray.asarray(numpy.ones(200_000))
        (x + 1).get()
        done = False

        def keep_busy():
            while not done:
                (x + 1).get()
                rocarray.rocm.empty_cache()

        thread = threading.Thread(target=keep_busy)
        thread.start()
        try:
            for value in range(20):
                pending = x + value
                if os.fork() == 0:
                    signal.alarm(60)
                    rocarray.rocm.empty_cache()
                    os._exit(0 if (pending.get() == value + 1).all() and ((x + 2).get() == 3).all() else 1)
                assert os.wait()[1] == 0
        finally:
            done = True
            thread.join()

        with rocarray.rocm.profiler.profile() as profile:
            pending = x + 1
            if os.fork() == 0:
                os._exit(0)
        assert os.wait()[1] == 0 and [row.name for row in profile.flushes] in (["fork"], ["not deferred"])
        """
    )


@one_gpu
def test_a_pool_forked_after_the_gpu_has_started_answers_and_does_not_hang(gpu):
    script = """
        import multiprocessing, numpy, rocarray
        from rocarray import rocm
        x = rocarray.asarray(numpy.ones(3))

        def describe(a):
            return str(a.device), a.tolist(), rocm.is_available()

        def use_the_gpu():
            return x + 1

        for stream in (rocm.current_stream(), rocm.Stream()):
            with stream, multiprocessing.get_context("fork").Pool(1) as pool:
                print(pool.apply_async(describe, [x]).get(60))
                try:
                    pool.apply_async(use_the_gpu).get(60)
                except rocm.DeviceError as error:
                    print("forked" in str(error))
    """
    assert run_script(script, device=str(gpu)).stdout == "('cpu', [1.0, 1.0, 1.0], False)\nTrue\n" * 2
