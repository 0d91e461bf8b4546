"""Running out of memory is a MemoryError that leaves existing arrays intact and leaks nothing."""

import textwrap

import pytest
import standin
from support import cpu_and_one_gpu, one_gpu, run_script

PRELUDE = """
import gc, numpy, pytest, rocarray
from rocarray import rocm
values = numpy.arange(float(1 << 19)) % 7  # 4 MiB
def allocated(): return rocm.memory_stats()["allocated_bytes"]
def fill(nbytes, blocks):
    with pytest.raises(MemoryError):
        while True:
            blocks.append(rocarray.empty(nbytes, "uint8"))
    return blocks
"""


def run(script, device, **variables):
    result = run_script(PRELUDE + textwrap.dedent(script), device=str(device), env=variables)
    assert result.stderr == ""


@pytest.mark.exhaustive
@cpu_and_one_gpu
def test_each_allocation_of_a_program_may_be_the_one_that_fails(device):
    script = """
        from faults import mixed
        values = mixed.start_of(0, 1500)
        x = rocarray.asarray(values)
        mixed.check(x, values)
        before = allocated()
        for part in (mixed.arithmetic, mixed.routines, mixed.libraries):
            ballast, failures = fill(256, fill(4096, [])), 0
            while True:
                try:
                    mixed.check(x, values, [part])
                    break
                except MemoryError:
                    failures += 1
                assert (x.get() == values).all()
                with contextlib.suppress(MemoryError):  # for work that was recorded and has not been launched
                    rocm.synchronize()
                gc.collect()
                assert allocated() == before + sum(block.nbytes for block in ballast)
                del ballast[: 1 + failures // 20]
            assert failures and not ballast.clear()
        assert allocated() == before
    """
    run("import contextlib; gc.freeze()" + textwrap.dedent(script), device, ROCARRAY_MEMORY_LIMIT="4 MiB")


@cpu_and_one_gpu
@pytest.mark.gpus_later
def test_an_update_whose_temporary_has_no_room_runs_as_one_kernel(device):
    script = """
        x, y = rocarray.asarray(values), rocarray.asarray(values)
        ballast = fill(values.nbytes, [])
        x += y * 2
        assert (x.get() == 3 * values).all()
    """
    run(script, device, ROCARRAY_MEMORY_LIMIT="16 MiB", ROCARRAY_FUSION=1)


@pytest.mark.exhaustive
def test_the_cpu_survives_a_limit_on_its_address_space():
    script = """
        import resource
        x = rocarray.asarray(values)
        (x + x).get()
        in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (in_use + (256 << 20), resource.getrlimit(resource.RLIMIT_AS)[1]))
        before, ballast = allocated(), fill(values.nbytes, [])
        assert 0 < len(ballast) < 80
        with pytest.raises(MemoryError, match="out of memory on cpu: cannot allocate 4.00 MiB"):
            (x + x).data.ptr
        del ballast
        gc.collect()
        rocm.empty_cache()  # NumPy needs room too
        assert allocated() == before and ((x + x).get() == 2 * values).all()
    """
    run(script, "cpu")


@pytest.mark.exhaustive
@one_gpu
def test_the_cache_makes_way_for_what_the_driver_itself_allocates(gpu):
    script = """
        from faults.injection import Interposer, driver_call
        library = Interposer(out_of_memory=True)
        x = rocarray.asarray(values)
        segments = len(library.live["memory"])
        for member, action in [
            ("create_stream", rocm.Stream),
            ("load_module", lambda: (x * 2).get()),
            ("find_function", lambda: (x + x).get()),
            ("allocate", lambda: rocarray.empty(64 << 20, "uint8")),
        ]:
            rocm.empty_cache()
            rocarray.empty(32 << 20, "uint8")
            refusals = []

            def is_full(name):
                if name in driver_call(member) and len(library.live["memory"]) > segments:
                    refusals.append(name)
                    return True

            library.should_fail = is_full
            action()
            assert refusals, member
    """
    run(script, gpu, _ROCARRAY_EXACT_ALLOCATIONS=None)


@pytest.mark.exhaustive
def test_a_lack_of_pinned_memory_is_named():
    script = """
        with pytest.raises(MemoryError, match="out of pinned host memory for rocm:0"):
            rocarray.asarray(values[:8])
        assert allocated() == 0 and (rocarray.asarray(values).get() == values).all()
    """
    run(script, "rocm:0", **standin.environment(STANDIN_PINNED_BYTES=0))
