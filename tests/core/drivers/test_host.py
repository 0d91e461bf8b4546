"""The CPU's driver: its memory, its compiler and its threads."""

import ctypes
import os
import struct
import tempfile
import threading

import numpy
import pytest
from support import run_script

from rocarray._core.drivers import host_compiler, host_machine, registry
from rocarray._core.drivers.errors import CompileError, DeviceError
from rocarray._core.drivers.host_compiler import HostCompiler, load_shared_object

CPU = registry.get_driver("cpu")

KERNELS = """
extern "C" void count(int* const* counts, long task) { __atomic_add_fetch(*counts + task, 1, __ATOMIC_RELAXED); }

// Returns only if `wanted` tasks run at the same time.
struct Meeting { int* present; int wanted; };
extern "C" int sched_yield();
extern "C" void meet(const Meeting* meeting, long) {
  __atomic_add_fetch(meeting->present, 1, __ATOMIC_SEQ_CST);
  while (__atomic_load_n(meeting->present, __ATOMIC_SEQ_CST) < meeting->wanted) sched_yield();
}
"""
PRELUDE = f"""
import os, struct, sys, threading, time, numpy
sys.path.append(sys.argv[1])
import probe
from rocarray._core.drivers import registry
cpu = registry.get_driver("cpu")
code = cpu.compiler().compile({KERNELS!r}, cpu.target(0))
kernels = {{name: probe.load(cpu, code, name) for name in ("count", "meet")}}

def count(tasks):
    counts = numpy.zeros(tasks + 1, "int32")
    probe.launch(cpu, kernels["count"], (tasks, 1, 1), arguments=struct.pack("P", counts.ctypes.data))
    return counts.tolist() == [1] * tasks + [0]

def meet(threads):
    present = numpy.zeros(1, "int32")
    probe.launch(cpu, kernels["meet"], (threads, 1, 1), arguments=struct.pack("Pi", present.ctypes.data, threads))
    return int(present[0])
"""


def build(source, compiler=None):
    return (compiler or CPU.compiler()).compile(source, CPU.target(0))


def call(code, name):
    return ctypes.CDLL(None, handle=load_shared_object(code))[name]()


@pytest.fixture
def on_four_threads(probe_folder):
    def run(script):
        return run_script(PRELUDE + script, probe_folder, env={"ROCARRAY_NUM_THREADS": 4}, timeout=60).stdout.split()

    return run


def test_each_task_runs_once_while_many_threads_launch(on_four_threads):
    script = """
results = []
def work(seed):
    results.append(all(count(int(tasks)) for tasks in numpy.random.default_rng(seed).integers(0, 70, 1500)))
threads = [threading.Thread(target=work, args=(seed,)) for seed in range(4)]
for thread in threads: thread.start()
for thread in threads: thread.join()
print(*results, count(100_000))
"""
    assert on_four_threads(script) == ["True"] * 5


def test_sleeping_workers_are_woken(on_four_threads):
    assert on_four_threads("for _ in range(5):\n    print(meet(4))\n    time.sleep(0.01)") == ["4"] * 5


def test_a_child_forked_during_a_launch_gets_its_own_threads_and_exit_is_clean(on_four_threads):
    script = """
def busy():
    while True:
        count(1000)
threading.Thread(target=busy, daemon=True).start()
for _ in range(10):
    if (child := os.fork()) == 0:
        os._exit(meet(4) if count(50) else 0)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
"""
    assert on_four_threads(script) == ["4"] * 10


def test_a_child_forked_during_the_first_launch_of_all_can_launch(on_four_threads):
    """Each attempt is a process that has launched nothing yet. Its thread makes the first launch as it forks."""
    script = """
import signal
def first_launch(tasks):
    go.wait()
    count(tasks)
for attempt in range(60):
    if (parent := os.fork()) == 0:
        go = threading.Event()
        threading.Thread(target=first_launch, args=(8,)).start()
        go.set()
        time.sleep(0)
        if (child := os.fork()) == 0:
            signal.alarm(20)
            os._exit(count(8))
        os._exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    print(os.waitstatus_to_exitcode(os.waitpid(parent, 0)[1]))
"""
    assert on_four_threads(script) == ["1"] * 60


def test_other_python_threads_run_during_a_launch(probe):
    present, meet = numpy.zeros(1, "int32"), probe.load(CPU, build(KERNELS), "meet")
    arguments = struct.pack("Pi", present.ctypes.data, 2)
    other = threading.Thread(target=probe.launch, args=(CPU, meet, (1, 1, 1)), kwargs={"arguments": arguments})
    other.start()
    probe.launch(CPU, meet, (1, 1, 1), arguments=arguments)
    other.join()
    assert present[0] == 2


@pytest.mark.parametrize(("quota", "expected"), [(None, 6), ("max 100000", 6), ("250000 100000", 3), ("9 1", 6)])
def test_threads_follow_affinity_and_quota(monkeypatch, tmp_path, quota, expected):
    monkeypatch.delenv("ROCARRAY_NUM_THREADS", raising=False)
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: set(range(6)))
    monkeypatch.setattr(host_machine, "_CPU_QUOTA", tmp_path / "cpu.max")
    if quota:
        (tmp_path / "cpu.max").write_text(quota)
    assert host_machine.thread_count() == expected


@pytest.mark.parametrize("setting", ["0", "-2", "many", "1.5", "99999"])
def test_a_bad_thread_count_is_named(monkeypatch, setting):
    monkeypatch.setenv("ROCARRAY_NUM_THREADS", setting)
    with pytest.raises(ValueError, match=f"ROCARRAY_NUM_THREADS.*{setting}"):
        host_machine.thread_count()


@pytest.mark.parametrize(("nbytes", "alignment"), [(1, 512), (5000, 512), (2 << 20, 2 << 20), ((5 << 20) + 1, 2 << 20)])
def test_memory_is_aligned_and_whole(probe, nbytes, alignment):
    pointer = probe.allocate(CPU, nbytes)
    assert pointer and pointer % alignment == 0
    ctypes.memset(pointer, 7, nbytes)
    probe.free(CPU, pointer, nbytes)


@pytest.mark.parametrize("nbytes", [2**62, 2**64 - (3 << 20), 2**64 - 1])
def test_an_impossible_size_gives_no_memory(probe, nbytes):
    assert probe.allocate(CPU, nbytes) == 0


def test_processors_with_other_features_are_other_targets(monkeypatch):
    def architecture(**fields):
        monkeypatch.setattr(host_machine, "_processor", lambda: fields)
        return host_machine.architecture()

    assert architecture(flags="avx2") != architecture(flags="avx2 avx512f")
    assert architecture(flags="avx2", bogomips="1") == architecture(flags="avx2", bogomips="2")


def test_modules_stay_distinct_and_hold_no_descriptor():
    code = build('extern "C" int answer() { static volatile int value = 0x5eed5eed; return value; }')
    before = len(os.listdir("/proc/self/fd"))
    variants = [code.replace(struct.pack("i", 0x5EED5EED), struct.pack("i", number)) for number in range(100)]
    assert [call(variant, "answer") for variant in variants] == list(range(100))
    assert len(os.listdir("/proc/self/fd")) <= before


def test_loading_needs_no_folder_and_can_do_without_memory_files(monkeypatch):
    code = build('extern "C" int answer() { return 42; }')
    with monkeypatch.context() as patch:
        patch.setattr(host_compiler.scratch, "private_folders", list)
        assert call(code, "answer") == 42
    monkeypatch.delattr(os, "memfd_create")
    assert call(code, "answer") == 42


def test_compiling_does_without_the_temporary_folder(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "absent"))
    assert call(build('extern "C" int answer() { return 42; }'), "answer") == 42


def test_arithmetic_is_not_contracted_and_integers_wrap():
    source = """
        extern "C" int rounds() { volatile double a = 1 + 0x1p-30, c = -(1 + 0x1p-29); return a * a + c == 0; }
        extern "C" int wraps() { volatile int top = 0x7fffffff; int i = top; return i + 1 < i; }
        extern "C" int has_libm() { volatile double x = 8; return __builtin_cbrt(x); }
    """
    code = build(source)
    assert [call(code, name) for name in ("rounds", "wraps", "has_libm")] == [1, 1, 2]


def test_bad_code_is_an_error_that_names_the_cause(probe):
    with pytest.raises(CompileError, match="undeclared_name"):
        build("int f() { return undeclared_name; }")
    with pytest.raises(DeviceError, match="rocarray_absent"):
        load_shared_object(build('extern "C" void rocarray_absent(); void f() { rocarray_absent(); }'))
    with pytest.raises(DeviceError, match="could not be loaded"):
        load_shared_object(b"not code")
    with pytest.raises(DeviceError, match="no kernel named 'other'"):
        probe.load(CPU, build(KERNELS), "other")


@pytest.mark.parametrize("setting", [None, "no-such-compiler -m64", "g++ 'unbalanced"])
def test_a_missing_compiler_names_the_remedy(monkeypatch, tmp_path, setting):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CXX", setting or "")
    with pytest.raises(DeviceError, match=r"needs a C\+\+ compiler.*apt install g\+\+"):
        HostCompiler()


def test_cxx_may_hold_options_or_a_path_with_shell_characters(monkeypatch, tmp_path):
    wrapper = tmp_path / "my c++; $(true)"
    wrapper.write_text('#!/bin/sh\nexec c++ -DANSWER=1 "$@"\n')
    wrapper.chmod(0o755)
    compilers = []
    for setting in (str(wrapper), "c++ -DANSWER=2"):
        monkeypatch.setenv("CXX", setting)
        compilers.append(HostCompiler())
    source = 'extern "C" int answer() { return ANSWER; }'
    assert [call(build(source, compiler), "answer") for compiler in compilers] == [1, 2]
    assert compilers[0].identity != compilers[1].identity


@pytest.mark.parametrize(
    ("version", "avoided"),
    [("g++ (Debian 12.2.0-14) 12.2.0", False), ("c++ (Ubuntu 13.3.0-6) 13.3.0", True), ("g++ (GCC) 14.2.1 2024", True)],
)
def test_jump_threading_is_off_where_gcc_miscompiles_with_it(tmp_path, monkeypatch, version, avoided):
    (compiler := tmp_path / "g++").write_text(f"#!/bin/sh\necho '{version}'\necho Free Software Foundation")
    compiler.chmod(0o755)
    monkeypatch.setenv("CXX", str(compiler))
    assert ("-fno-thread-jumps" in HostCompiler().identity) == avoided
