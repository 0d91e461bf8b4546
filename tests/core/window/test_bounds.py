"""What is compiled, and how much the record holds, stay bounded."""

import numpy
from support import assert_same, cpu_and_one_gpu, run_script
from support.fusion import fused, unfused

import rocarray


def compiles_of(device, cache, script):
    """Run a script on an empty kernel cache. It calls `count(action)`, which prints how many kernels that compiles."""
    preamble = """
        import numpy, rocarray as xp
        def count(action):
            with xp.rocm.profiler.profile() as profile:
                action()
            print(sum(row.calls for row in profile.compiles))
    """
    output = run_script(preamble + script, device=str(device), env={"ROCARRAY_CACHE_DIR": cache}).stdout
    return [int(line) for line in output.split()]


@cpu_and_one_gpu
def test_changing_scalars_and_sizes_need_no_new_kernels(device, tmp_path):
    first, later = compiles_of(device, tmp_path, """
        from support.fusion import fused
        def rounds(sizes):
            with fused():
                for size in sizes:
                    a = xp.asarray(numpy.ones(size))
                    assert float((a * (size / 4) + size).max()) == 1.25 * size
        count(lambda: rounds(range(20, 24)))
        count(lambda: rounds(range(24, 500, 7)))
    """)  # fmt: skip
    assert first > 0 and later == 0


@cpu_and_one_gpu
def test_expressions_that_never_repeat_are_not_compiled(device, tmp_path):
    singles, later = compiles_of(device, tmp_path, """
        import itertools
        a, functions = xp.asarray(numpy.ones(1000)), [xp.add, xp.subtract, xp.multiply]
        def expressions(length):
            for chosen in itertools.product(functions, repeat=length):
                value = a.copy()
                for function in chosen:
                    value = function(value, a)
                value.get()
        count(lambda: expressions(1))
        count(lambda: expressions(4))
    """)  # fmt: skip
    assert singles > 0 and later == 0


@cpu_and_one_gpu
def test_a_loop_becomes_fused_by_itself(device):
    a = rocarray.asarray(numpy.ones(1 << 14, "int32"))

    def launches():
        with rocarray.rocm.profiler.profile() as profile:
            result = a
            for _ in range(8):
                result = (result ^ a) + a
        assert int(result[0]) == 1
        return sum(row.calls for row in profile.kernels)

    assert any(launches() == 1 for _ in range(100))


def test_a_record_that_nobody_reads_is_launched_as_it_grows(device):
    a = rocarray.zeros(3, "int32")
    with fused(), rocarray.rocm.profiler.profile() as profile:
        for _ in range(2000):
            a += 1
    assert {row.name for row in profile.flushes} == {"long record", "end of profile"}
    assert_same(a, numpy.full(3, 2000, "int32"))


@cpu_and_one_gpu
def test_the_record_keeps_few_dead_arrays_alive(device):
    chunk = numpy.ones(10 << 20, "uint8")
    total = rocarray.zeros(1, "uint8")
    rocarray.rocm.reset_peak_memory_stats()
    before = rocarray.rocm.memory_stats()["allocated_bytes"]
    for _ in range(16):
        total += rocarray.asarray(chunk)[:1]
    assert int(total[0]) == 16
    assert rocarray.rocm.memory_stats()["peak_allocated_bytes"] - before < 7 * chunk.nbytes


def test_with_fusion_off_nothing_waits(device):
    a = rocarray.asarray(numpy.ones(5))
    with unfused(), rocarray.rocm.profiler.profile() as profile:
        (a + a) + a
    assert sum(row.calls for row in profile.kernels) == 2


@cpu_and_one_gpu
def test_each_missing_kernel_of_a_record_is_compiled_once(device, tmp_path):
    compiles = compiles_of(device, tmp_path, """
        a, b, results = xp.asarray(numpy.ones(100)), xp.asarray(numpy.ones(100)), []
        count(lambda: results.append(((a + b) * a + b).sum() - 1))
        assert results[0].get() == 299
    """)  # fmt: skip
    assert compiles == [4]


@cpu_and_one_gpu
def test_an_idle_gpu_gets_the_start_of_a_record_of_large_operations(gpu):
    def causes(size):
        a = rocarray.zeros(size, "int64")
        rocarray.rocm.synchronize()
        with fused(), rocarray.rocm.profiler.profile() as profile:
            for _ in range(150):
                a = a + 1
            assert int(a[-1]) == 150
        return {row.name for row in profile.flushes}

    assert causes(300_000) == {"idle GPU", "read"}
    assert causes(3000) == {"read"}
