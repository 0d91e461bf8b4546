"""A launch that fails takes only its dependents with it, and one that is interrupted loses nothing."""

import contextlib
import functools
import signal
import threading

import numpy
import pytest
import standin
from support import assert_same, cpu_and_one_gpu, run_script
from support.fusion import fused

import rocarray
from rocarray._core.codegen import host


def test_running_out_of_memory_drops_the_operation_and_its_dependents():
    script = """
        import pytest, rocarray as xp
        held = xp.empty(40 << 20, "uint8")
        small = xp.arange(4)
        before = small + 1
        too_large = held + held
        dependent = too_large[:4] + 1
        after = small + 2
        with pytest.raises(MemoryError, match="(?s)40.*'add' was dropped"):
            xp.rocm.synchronize()
        assert (before.tolist(), after.tolist()) == ([1, 2, 3, 4], [2, 3, 4, 5])
        for use in (too_large.get, dependent.get, lambda: dependent + 1, lambda: too_large.data.ptr):
            with pytest.raises(MemoryError):
                use()
        del too_large, dependent, use, held
        assert int(xp.ones(4).sum()) == 4
    """
    run_script(script, device="rocm:0", env=standin.environment(STANDIN_MEMORY_BYTES=64 << 20))


@pytest.fixture
def before_generating(monkeypatch):
    """Set a function to call whenever the CPU's generator is asked for a kernel."""
    generate = host.generate

    def install(action):
        monkeypatch.setattr(host, "generate", lambda *arguments: action(arguments[0]) or generate(*arguments))

    return install


def test_an_interrupted_flush_can_be_resumed(before_generating, monkeypatch):
    def interrupt(description):
        monkeypatch.undo()
        raise KeyboardInterrupt

    a = rocarray.asarray(numpy.arange(6, dtype="uint16"))
    with fused():
        a += 1
        b = (a[::-1] << 2) % 5 | 8  # no other test has this group
        before_generating(interrupt)
        with pytest.raises(KeyboardInterrupt):
            b.get()
    expected = numpy.arange(1, 7, dtype="uint16")
    assert_same((a, b), (expected, (expected[::-1] << 2) % 5 | 8))


class Deadline:
    def __call__(self, *_):
        raise TimeoutError("too late")


@contextlib.contextmanager
def handled_by(handler):
    previous = signal.signal(signal.SIGUSR1, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGUSR1, previous)


@pytest.mark.parametrize(
    ("steps", "handler"), [(0, Deadline()), (1, Deadline().__call__), (2, functools.partial(Deadline(), 0))]
)
def test_a_signal_handlers_error_is_not_taken_for_an_operations(before_generating, monkeypatch, steps, handler):
    def interrupt(description):
        monkeypatch.undo()
        signal.raise_signal(signal.SIGUSR1)

    def program(xp):
        a = xp.asarray(numpy.arange(6, dtype="uint16"))
        for _ in range(1 + steps):
            xp.lcm(a, a, out=a, dtype="int8", casting="unsafe")  # no other test has these kernels
        return a

    with fused(), handled_by(handler):
        a = program(rocarray)
        before_generating(interrupt)
        with pytest.raises(TimeoutError, match="too late"):
            a.get()
    assert_same(a, program(numpy))


def test_a_fused_kernel_that_does_not_compile_runs_in_steps(before_generating):
    before_generating(lambda description: "not C++" if len(description.steps) > 4 else None)
    values = numpy.arange(6, dtype="uint16")
    with pytest.warns(RuntimeWarning, match="did not compile"), fused():
        result = (rocarray.asarray(values) >> 1 | 3) << 3
    assert_same(result, (values >> 1 | 3) << 3)


def test_a_call_from_inside_a_flush_is_refused(before_generating):
    refusals = []

    def finalizer(description):
        with pytest.raises(RuntimeError, match="finalizer or a signal handler") as refusal:
            a + 1
        refusals.append(refusal)

    a = rocarray.asarray(numpy.arange(6, dtype="uint16"))
    before_generating(finalizer)
    with fused():
        result = (a | 9) >> 2 ^ a
    assert refusals
    assert result.tolist() == [(value | 9) >> 2 ^ value for value in range(6)]


@cpu_and_one_gpu
@pytest.mark.parametrize("own_streams", [False, True])
def test_threads_that_share_inputs_do_not_disturb_each_other(device, own_streams):
    shared = rocarray.arange(3000) + 1
    results = {}

    def work(number):
        with rocarray.rocm.device(device), rocarray.rocm.Stream() if own_streams else rocarray.rocm.current_stream():
            total = shared * 0
            for step in range(150):
                total += shared * number
                if step % 40 == number:
                    assert int(total[0]) == (step + 1) * number
            results[number] = total

    threads = [threading.Thread(target=work, args=(number,)) for number in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert_same(results, {number: numpy.arange(1, 3001) * 150 * number for number in range(4)})
