"""A child that is forked after its parent has used a GPU cannot use it, is told so, and can use the CPU."""

import pytest
from support import cpu_and_one_gpu, one_gpu, run_script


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


@one_gpu
def test_each_use_of_the_gpu_in_a_child_is_a_clear_error_and_both_processes_go_on(gpu):
    script = """
        import os, sys, numpy, pytest, rocarray
        from rocarray import rocm
        values = numpy.arange(1 << 20, dtype=float)
        x, on_cpu = rocarray.asarray(values[:16].reshape(4, 4)), rocarray.asarray(values, device="cpu")
        graph, event, stream = rocm.Graph(), rocm.Event(), rocm.Stream()
        with graph.capture():
            x + x
        event.record()
        (x @ x).get(), (on_cpu + on_cpu).get()  # which starts a library, and the CPU's threads
        with stream:
            pending = x + x
        uses = '''
            x + x; x.get(); pending.get(); x @ x; x.sum(); x[0, 0].item(); x.fill(0); x.data.ptr; x.to("cpu")
            rocarray.sort(x); rocarray.fft.fft(x); rocarray.linalg.inv(x); rocarray.ones(3); rocarray.asarray(values)
            rocarray.random.rand(3); on_cpu.to(x.device); rocm.Stream(); rocm.Event().record(); graph.replay()
            event.query(); stream.synchronize(); rocm.synchronize(); rocm.memory_stats(); rocm.get_device_properties()
            rocm.empty_cache(); rocarray.RawKernel("__global__ void idle() {}", "idle")((1,), (1,), ())
        '''
        if os.fork() == 0:
            for use in uses.strip().replace("\\n", ";").split(";"):
                with pytest.raises(rocm.DeviceError, match="forked .* 'spawn'"):
                    eval(use)
                    print(use, "did not raise")
            rocm.set_device("cpu")
            assert ((on_cpu + rocarray.asarray(values)).get() == 2 * values).all()
            assert len(os.listdir("/proc/self/task")) > 1  # it has started threads of its own
            sys.exit(7)  # with every destructor
        assert os.waitstatus_to_exitcode(os.wait()[1]) == 7
        graph.replay()
        assert (pending.get() == 2 * x.get()).all() and x.get().ravel().tolist() == list(range(16))
    """
    variables = {"ROCARRAY_NUM_THREADS": 4, "PYTHONWARNINGS": "ignore::DeprecationWarning"}  # Python's, about threads
    assert run_script(script, device=str(gpu), env=variables).stderr == ""


@pytest.mark.exhaustive
@cpu_and_one_gpu
def test_workers_of_every_start_method_use_the_device_unless_they_inherit_a_gpu(device, tmp_path):
    (tmp_path / "program.py").write_text("""if True:
        import multiprocessing, numpy, rocarray

        def double(x):
            return str(rocarray.asarray(x).device), rocarray.asarray(x) + x

        def use(method, x):
            with multiprocessing.get_context(method).Pool(2) as pool:
                for place, result in pool.map_async(double, [x, x]).get(200):
                    print(place, (result.get() == 2).all())

        if __name__ == "__main__":
            use("fork", numpy.ones(1 << 18))  # before this process has a device
            x = rocarray.asarray(numpy.ones(1 << 18))
            for method in ("spawn", "forkserver", *["fork"] * (x.device == "cpu")):
                use(method, (x + x) - x)
    """)
    lines = run_script(tmp_path / "program.py", device=str(device), env={"ROCARRAY_NUM_THREADS": 4}).stdout.splitlines()
    assert lines == [f"{device} True"] * (8 if device == "cpu" else 6)
