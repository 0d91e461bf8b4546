"""The profiler's table, trace, ranges and benchmark."""

import json
import sys
import time

import numpy
import pytest
import standin
from support import run_script

import rocarray
from rocarray import rocm
from rocarray.rocm import profiler

AWKWARD_NAME = 'a "name"\\ with\n%s {braces} \u00e9\0\ud800'


def this_line():
    return __file__, sys._getframe(1).f_lineno


@pytest.fixture
def x(device):
    return rocarray.asarray(numpy.arange(1000.0))


def test_a_kernel_row_has_operations_bytes_time_and_the_user_s_line(x):
    x += 1  # from before the profile
    began = time.perf_counter()
    with profiler.profile() as profile:
        for _ in range(3):
            y, line = x * x, this_line()
            rocm.synchronize()
    [row] = profile.kernels
    assert (row.calls, row.operations, row.lines, row.nbytes) == (3, ("multiply",), (line,), 3 * 2 * y.nbytes)
    assert 0 < row.seconds < time.perf_counter() - began
    [text] = [text for text in str(profile).splitlines() if "48,000" in text]
    assert text.endswith(f"test_profiler.py:{line[1]}") and f"{row.nbytes / row.seconds / 1e9:.1f}  multiply" in text


def test_transfers_and_the_causes_of_flushes_are_listed(device):
    with profiler.profile() as profile:
        x, uploaded = rocarray.asarray(numpy.arange(1000.0)), this_line()
        _, read = (x * x).get(), this_line()
    assert {(row.name, row.nbytes, row.lines) for row in profile.transfers} == {
        ("host to device", 8000, (uploaded,)),
        ("device to host", 8000, (read,)),
    }
    assert [(row.calls, row.lines) for row in profile.flushes] == [(1, (read,))]


def test_library_calls_and_replays_are_rows_and_captured_work_is_not(x):
    graph, matrix = rocm.Graph(), x[:100].reshape(10, 10)
    with profiler.profile() as profile:
        with graph.capture():
            x *= x
        matrix @ matrix
        graph.replay()
    assert sorted(row.operations or (row.name,) for row in profile.kernels) == [("graph replay",), ("matmul",)]


def test_a_long_profile_loses_nothing(device):
    host = numpy.zeros(1)
    with profiler.profile() as profile:
        for _ in range(2500):
            rocarray.asarray(host)
    assert [(row.calls, row.nbytes) for row in profile.transfers] == [(2500, 20_000)]


def test_a_profile_ends_with_its_block_whatever_happens(x):
    with pytest.raises(KeyError), profiler.profile() as profile:
        with pytest.raises(RuntimeError, match="already running"), profiler.profile():
            pass
        with pytest.raises(RuntimeError, match="still running"):
            profile.table()
        x *= x
        raise KeyError
    (x * x).get()
    assert [row.calls for row in profile.kernels] == [1]
    with profiler.profile() as empty:
        pass
    assert str(empty) == "Nothing ran during the profile."


def test_the_chrome_trace_has_a_timeline_and_keeps_names_as_text(x, tmp_path):
    with profiler.profile() as profile:
        with profiler.named_range(AWKWARD_NAME):
            x *= x
            rocm.synchronize()
        x.get()
    profiler.export_chrome_trace(tmp_path / "a trace.json")
    events = json.loads((tmp_path / "a trace.json").read_text())["traceEvents"]
    by_kind = {event.get("cat"): event for event in events}
    stretch, kernel, transfer = by_kind["range"], by_kind["kernel"], by_kind["transfer"]
    assert stretch["name"] == AWKWARD_NAME and repr(AWKWARD_NAME) in str(profile)
    assert (kernel["ph"], kernel["args"]["operations"], by_kind["flush"]["ph"]) == ("X", ["multiply"], "i")
    assert stretch["ts"] <= kernel["ts"] <= kernel["ts"] + kernel["dur"] <= transfer["ts"]
    assert {event["tid"] for event in events} == {event["tid"] for event in events if event["ph"] == "M"}


def test_exporting_needs_a_profile(tmp_path, monkeypatch):
    monkeypatch.setattr(profiler, "_latest", None)
    with pytest.raises(RuntimeError, match="no finished profile"):
        profiler.export_chrome_trace(tmp_path / "trace.json")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("tool", "flushes"), [(None, False), ("librocprofiler-sdk-tool.so", True)])
def test_ranges_reach_roctx_and_flush_only_under_a_profiler(tmp_path, tool, flushes):
    script = """
        import contextlib, pathlib, sys, numpy, rocarray
        from rocarray.rocm.profiler import named_range

        @named_range("inner %s\\0\\u00e9")
        def fail():
            raise KeyError

        with named_range("outer"):
            y = rocarray.asarray(numpy.arange(1000.0)) + 1
            with contextlib.suppress(KeyError):
                fail()
        print("hipModuleLaunchKernel" in pathlib.Path(sys.argv[1]).read_text())
    """
    log, calls = tmp_path / "ranges", tmp_path / "calls"
    calls.touch()
    env = standin.environment(
        STANDIN_ROCTX_LOG=log, STANDIN_CALL_LOG=calls, ROCP_TOOL_LIBRARIES=tool, ROCARRAY_FUSION=None
    )
    assert run_script(script, calls, device="rocm:0", env=env).stdout.strip() == str(flushes)
    assert log.read_text(encoding="utf-8").splitlines() == ["push outer", "push inner %s\\0\u00e9", "pop", "pop"]


def test_ranges_are_counted_in_the_profile(device):
    with profiler.profile() as profile:
        for _ in range(2):
            with profiler.named_range("rest"):
                time.sleep(0.005)
    [row] = profile.ranges
    assert (row.name, row.calls, row.lines[0][0]) == ("rest", 2, __file__) and row.seconds >= 0.01


def test_benchmark_runs_the_deferred_work_of_every_call(x):
    with profiler.profile() as profile:
        timing = profiler.benchmark(lambda a: a * a, x, repeat=5, warmup=2)
    assert sum(row.calls for row in profile.kernels) == 7
    assert len(timing.times) == 5 and (timing.best, timing.median) == tuple(sorted(timing.times)[0:3:2])
    assert "of 5 calls" in str(timing)


@pytest.mark.parametrize("counts", [{"repeat": 0}, {"warmup": -1}])
def test_benchmark_refuses_impossible_counts(counts):
    with pytest.raises(ValueError, match="at least"):
        profiler.benchmark(list, **counts)
