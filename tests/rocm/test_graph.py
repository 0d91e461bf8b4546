"""Capturing and replaying graphs."""

import gc
import random
from concurrent.futures import ThreadPoolExecutor

import numpy
import pytest
from support import assert_same

import rocarray
from rocarray import rocm

RAMP = numpy.arange(100.0)


def captured(work):
    graph = rocm.Graph()
    with graph.capture():
        result = work()
    return graph, result


def test_work_runs_at_each_replay_and_not_at_the_capture(device):
    x = rocarray.asarray(RAMP)
    x += 1
    graph, _ = captured(lambda: x.__iadd__(1))
    assert_same(x, RAMP + 1)
    for _ in range(3):
        graph.replay()
    assert_same(x, RAMP + 4)


def test_a_replay_comes_after_pending_work_and_before_later_work(device):
    x = rocarray.asarray(RAMP)
    graph, y = captured(lambda: x + 1)
    results = []
    for _ in range(3):
        x += 1
        graph.replay()
        results.append(y + 1)
    assert_same(results, [RAMP + 3, RAMP + 4, RAMP + 5])


def test_host_values_reductions_and_products_replay(device):
    def work(xp, matrix, host):
        shifted = matrix + host
        return (shifted @ shifted).sum(axis=0), shifted.max(), xp.asarray(host)

    host, start = numpy.arange(10.0), RAMP.reshape(10, 10)
    matrix = rocarray.asarray(start)
    graph, results = captured(lambda: work(rocarray, matrix, host))
    host[:] = -1  # its values were taken at the call
    for step in range(2):
        graph.replay()
        assert_same(results, work(numpy, start + step, numpy.arange(10.0)))
        matrix += 1


def test_inputs_and_temporaries_stay_out_of_other_hands(device):
    def work():
        temporary = inputs.pop() + 1
        return temporary[::-1] + temporary

    inputs = [rocarray.asarray(RAMP)]
    graph, result = captured(work)
    rocm.empty_cache()
    others = [rocarray.asarray(RAMP * 7) for _ in range(20)]
    for _ in range(2):
        graph.replay()
        assert_same(result, numpy.full(100, 101.0))
    assert_same(others, [RAMP * 7] * 20)


def test_a_store_that_only_a_graph_reads_is_made(device):
    x = rocarray.asarray(RAMP)
    graph = rocm.Graph()
    with graph.capture():
        y = x + 1
    x += 1
    z = x + 1  # the last use of x, whose memory it must not take
    del x
    graph.replay()
    assert_same([y, z], [RAMP + 2, RAMP + 2])


def test_temporaries_share_memory_and_all_of_it_goes_with_the_graph(device):
    def work():
        for _ in range(30):
            rocarray.empty(4 << 20, "uint8")
        return rocarray.empty(2 << 20, "uint8")

    def reserved():
        gc.collect()
        rocm.empty_cache()
        return rocm.memory_stats()["reserved_bytes"]

    before = reserved()
    graph, result = captured(work)
    graph.replay()
    del result
    assert 4 << 20 <= reserved() - before <= 6 << 20
    del graph
    assert reserved() == before


def test_results_outlive_their_graph_even_with_a_replay_in_flight(device):
    x = rocarray.asarray(RAMP)
    with rocm.Stream():
        graph, y = captured(lambda: x + RAMP)
        graph.replay()
    del graph
    rocarray.asarray(-RAMP).get()
    rocm.empty_cache()
    assert_same(y, RAMP * 2)


@pytest.mark.parametrize("seed", range(3))
def test_replays_and_operations_interleave_on_any_streams(device, seed):
    def step(a, b):
        a += (a + b)[::-1]

    rng = random.Random(seed)
    expected = [numpy.arange(300, dtype="uint32") * factor for factor in (1, 2, 3)]
    arrays = [rocarray.asarray(values) for values in expected]
    graphs = [captured(lambda i=i: step(arrays[i], arrays[i - 1]))[0] for i in range(3)]
    streams = [rocm.current_stream(), rocm.Stream(), rocm.Stream()]
    for _ in range(60):
        i = rng.randrange(3)
        step(expected[i], expected[i - 1])
        with rng.choice(streams):
            graphs[i].replay() if rng.random() < 0.6 else step(arrays[i], arrays[i - 1])
    assert_same(arrays, expected)


def enter_another_stream():
    with rocm.Stream():
        pass


REFUSED = {
    "get": lambda x: x.get(),
    "float": lambda x: float(x[0]),
    "print": str,
    "asarray": numpy.asarray,
    "synchronize": lambda x: rocm.synchronize(),
    "stream": lambda x: rocm.current_stream().synchronize(),
    "query": lambda x: rocm.current_stream().query(),
    "event": lambda x: rocm.Event().record(),
    "empty_cache": lambda x: rocm.empty_cache(),
    "other_stream": lambda x: enter_another_stream(),
    "nested": lambda x: captured(list),
}


@pytest.mark.parametrize("action", REFUSED.values(), ids=REFUSED)
def test_what_cannot_be_captured_raises_and_the_capture_goes_on(device, action):
    x, graph = rocarray.asarray(RAMP), rocm.Graph()
    with graph.capture():
        x += 1
        with pytest.raises(RuntimeError, match="while a graph is being captured"):
            action(x)
        x += 1
    graph.replay()
    assert_same(x, RAMP + 2)


def test_a_failed_capture_leaves_everything_usable(device):
    x, graph, stream = rocarray.asarray(RAMP), rocm.Graph(), rocm.current_stream()
    with pytest.raises(RuntimeError, match="reading an array"), graph.capture():
        x += 1
        lost = x + 1
        lost.get()
    assert rocm.current_stream() is stream
    assert_same(x, RAMP)
    with pytest.raises(RuntimeError, match="capture that failed"):
        lost.get()
    with pytest.raises(RuntimeError, match="empty"):
        graph.replay()
    with graph.capture():
        x += 1
    graph.replay()
    assert_same(x, RAMP + 1)


def test_a_graph_is_captured_once_and_keeps_its_stream(device):
    graph, stream = captured(rocm.current_stream)
    graph.replay()
    with pytest.raises(RuntimeError, match="captured already"), graph.capture():
        pass
    with pytest.raises(RuntimeError, match="replaying a graph"):
        captured(graph.replay)
    with pytest.raises(RuntimeError, match="capture has ended"), stream:
        pass


def test_other_threads_work_normally_during_a_capture(device):
    def elsewhere():
        with rocm.device(device):
            result = rocarray.asarray(RAMP) + 1
            rocm.synchronize()
            rocm.empty_cache()
            return result.get()

    x, graph = rocarray.asarray(RAMP), rocm.Graph()
    with ThreadPoolExecutor(1) as pool, graph.capture():
        y = x + 1
        numpy.testing.assert_array_equal(pool.submit(elsewhere).result(), RAMP + 1)
        with pytest.raises(RuntimeError, match="no values until the graph is replayed"):
            pool.submit(y.get).result()
    graph.replay()
    assert_same(y, RAMP + 1)


def test_graphs_that_come_and_go_use_the_same_memory(device):
    x = rocarray.asarray(numpy.ones(8))

    def reserved_after(graphs):
        for _ in range(graphs):
            graph = rocm.Graph()
            with graph.capture():
                y = x + x
            graph.replay()
            assert y.tolist() == [2] * 8
        return rocm.memory_stats()["reserved_bytes"]

    rocm.empty_cache()
    assert reserved_after(5) >= reserved_after(20)
