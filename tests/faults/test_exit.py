"""A process ends quietly, with its own status, whatever it has left running."""

import pytest
from support import cpu_and_one_gpu, rocm_packages, run_script


@cpu_and_one_gpu
def test_exit_is_quiet_with_everything_still_alive(device):
    script = """
        import threading, numpy, rocarray
        from rocarray import rocm
        x = rocarray.asarray(numpy.ones(1000))
        graph, event, stream = rocm.Graph(), rocm.Event(), rocm.Stream()
        with graph.capture():
            y = x + 1
        with stream:
            graph.replay()
            event.record()
            z = y + 1
        started = threading.Event()

        def linger():
            with rocm.Stream():
                mine = z + 1
                started.set()
                threading.Event().wait()

        threading.Thread(target=linger, daemon=True).start()
        started.wait()
        rocm.Stream().__enter__()
        cycle = [x + 1, graph, event, stream]
        cycle.append(cycle)
    """
    assert run_script(script, device=str(device)).stderr == ""


BUSY = """
    import itertools, sys, threading, time, uuid, numpy, rocarray
    from faults import mixed
    from rocarray import rocm

    values = mixed.start_of(0, 200_000 if sys.argv[1] == "waiting" else 100)
    x = rocarray.asarray(values)

    def compile():
        rocarray.RawModule(code=f"__global__ void nothing() {{}}  // {uuid.uuid4()}").compile()

    def plan(lengths=itertools.count(101, 2)):
        rocarray.fft.fft(rocarray.empty(next(lengths), "complex64"))

    action = {
        "launching": lambda: mixed.arithmetic(rocarray, x).get(),
        "waiting": lambda: [x + 1, x.get(), rocm.empty_cache(), rocm.synchronize()],
        "compiling": compile,
        "planning": plan,
    }[sys.argv[1]]
    started = threading.Barrier(3)

    def for_ever():
        with rocm.Stream():
            action()
            started.wait()
            while True:
                action()

    for _ in range(2):
        threading.Thread(target=for_ever, daemon=True).start()
    started.wait()
    time.sleep(0.02)
    sys.exit(7)
"""


@pytest.mark.exhaustive
@cpu_and_one_gpu
@pytest.mark.parametrize("action", ["launching", "waiting", "compiling", "planning"])
def test_exit_is_quiet_while_daemon_threads_work(device, action, tmp_path):
    result = run_script(BUSY, action, device=str(device), check=False, timeout=120)
    assert (result.returncode, result.stderr) == (7, "")


@pytest.mark.exhaustive
@pytest.mark.parametrize("version", rocm_packages.VERSIONS)
def test_exit_is_quiet_while_a_daemon_thread_is_in_the_real_hiprtc(version):
    script = """
        import itertools, threading, time
        from rocarray._core.drivers.rtc import Hiprtc
        from rocarray._core.drivers.target import Target
        compiler, started = Hiprtc(), threading.Barrier(4)

        def for_ever():
            for number in itertools.count():
                source = f"__attribute__((global)) void fill(int* x) {{ *x = {time.time_ns() % 10**9}; }}"
                compiler.compile(source, Target("hip", "gfx90a", 64))
                if number == 0:
                    started.wait()

        for _ in range(3):
            threading.Thread(target=for_ever, daemon=True).start()
        started.wait()
    """
    assert rocm_packages.require(version).run_script(script).stderr == ""
