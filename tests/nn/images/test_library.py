"""How the GPU's library is used: settings, cached searches, workspace, threads, streams, graphs, and its refusals."""

import itertools
import threading

import numpy
import pytest
import standin
from support import cpu_and_one_gpu, run_script
from support.image_layers import assert_close, function, kernel_names, like_torch, normal

import rocarray
from rocarray import nn
from rocarray._core.dnn import plans
from rocarray._core.vendor.dnn.problems import Policy
from rocarray._core.vendor.providers import DNN
from rocarray.backends import miopen

pytestmark = cpu_and_one_gpu

conv2d = function("conv2d")
X, W = normal(6, 4, 9, 9), normal(5, 4, 3, 3)


def expected():
    return conv2d(rocarray.asarray(X, "d", device="cpu"), W.astype("d")).get()


@pytest.fixture
def library(gpu):
    for policy in itertools.product([False, True], [False, True], [False], [None, 0]):
        DNN[gpu].plans(Policy(*policy)).clear()
    return DNN[gpu]


def searches(action):
    return kernel_names(action).count("convolution search")


def test_the_defaults():
    assert miopen.operations == {"convolution"}
    assert (miopen.enabled, miopen.benchmark, miopen.deterministic, miopen.allow_tf32) == (True, False, False, False)


def test_flags_are_put_back_after_an_error():
    with pytest.raises(KeyError), miopen.flags(benchmark=True, workspace_limit=0):
        assert (miopen.benchmark, miopen.workspace_limit) == (True, 0)
        raise KeyError
    assert (miopen.benchmark, miopen.workspace_limit) == (False, None)


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("benchmarks", True, AttributeError),
        ("deterministic", "no", TypeError),
        ("workspace_limit", -1, ValueError),
        ("operations", ["softmax"], ValueError),
    ],
)
def test_a_wrong_setting_is_refused(name, value, error):
    with pytest.raises(error, match=name):
        setattr(miopen, name, value)
    with pytest.raises(error, match=name), miopen.flags(benchmark=True, **{name: value}):
        pass
    assert not miopen.benchmark


def test_it_is_available_on_gpus_alone(device):
    assert miopen.is_available() == (device.kind != "cpu")


def test_a_shape_is_searched_once_for_each_policy(library, monkeypatch):
    assert [searches(lambda: conv2d(X, W)) for _ in range(2)] == [1, 0]
    for setting, value in (("benchmark", True), ("deterministic", True), ("workspace_limit", 0)):
        monkeypatch.setattr(miopen, setting, value)
        assert [searches(lambda: conv2d(X, W)) for _ in range(2)] == [1, 0]
        assert_close(conv2d(X, W), expected())
        monkeypatch.undo()
        assert searches(lambda: conv2d(X, W)) == 0
        assert_close(conv2d(X, W), expected())


def test_switched_off_it_is_not_called(library):
    with miopen.flags(enabled=False):
        assert "convolution" not in kernel_names(lambda: conv2d(X, W))
    assert library.plans() == {}


def test_deterministic_gradients_repeat(library):
    def gradients():
        x, w = nn.Tensor(X, requires_grad=True), nn.Tensor(W, requires_grad=True)
        conv2d(x, w).backward(rocarray.asarray(normal(6, 5, 7, 7)))
        return x.grad.get().tobytes() + w.grad.get().tobytes()

    gradients()  # whose algorithms must not be kept
    with miopen.flags(deterministic=True):
        assert len({gradients() for _ in range(4)}) == 1


def test_float32_keeps_all_its_bits_unless_tf32_is_allowed(library):
    x, w = numpy.full((8, 64, 16, 16), 1 + 2.0**-14, "f"), numpy.ones((64, 64, 1, 1), "f")
    assert (conv2d(x, w).get() == 64 + 2.0**-8).all()
    with miopen.flags(allow_tf32=True):
        assert set(conv2d(x, w).get().ravel()) <= {64, 64 + 2.0**-8}


@pytest.mark.parametrize("benchmark", [False, True])
def test_workspace_keeps_to_its_limit(library, benchmark):
    with miopen.flags(workspace_limit=0, benchmark=benchmark):
        like_torch("conv2d", X, W)
        assert [plan.workspace_bytes for plan in library.plans(plans.current_policy()).values()] == [0, 0, 0]


def test_workspace_goes_back_to_the_pool(library):
    x, w = rocarray.asarray(X), rocarray.asarray(W)
    before = rocarray.rocm.memory_stats()["allocated_bytes"]
    conv2d(x, w)
    assert rocarray.rocm.memory_stats()["allocated_bytes"] == before


def test_the_cache_of_plans_is_bounded(library, monkeypatch):
    monkeypatch.setattr(plans, "MAX_PLANS", 2)
    with miopen.flags(operations="average_pooling"):
        function("avg_pool2d")(X, 2)
    assert len(library.plans()) == 1
    for batch in (1, 2, 3, 1):
        assert_close(conv2d(X[:batch], W), expected()[:batch])
    assert len(library.plans()) == 2


@pytest.mark.parametrize(("limit", "calls"), [(2 * X[0].size + 1, 3), (X[0].size - 1, 0)])
def test_what_has_too_many_elements_for_one_call_is_cut(library, monkeypatch, limit, calls):
    monkeypatch.setattr(plans, "MAX_ELEMENTS", limit)
    assert kernel_names(lambda: conv2d(X, W)).count("convolution") == calls
    like_torch("conv2d", X, W)


def test_each_thread_searches_with_its_own_handle(library, gpu):
    results = [conv2d(X, W)]
    thread = threading.Thread(target=lambda: results.append(conv2d(rocarray.asarray(X, device=gpu), W)))
    thread.start()
    thread.join()
    assert_close(results[1], expected())


def test_streams_wait_for_each_other(library):
    x = rocarray.asarray(X) * 1
    with rocarray.rocm.Stream():
        y = conv2d(x, W)
    x[...] = 0
    assert_close(y, expected())


def test_a_graph_replays_a_convolution_that_has_been_searched(device):
    x, w, graph = rocarray.zeros(X.shape, "f"), rocarray.asarray(W), rocarray.rocm.Graph()
    conv2d(x, w)
    with graph.capture():
        y = conv2d(x, w)
    x[...] = X
    graph.replay()
    assert_close(y, expected())


def test_a_search_is_refused_during_a_capture(library):
    x, w = rocarray.asarray(X), rocarray.asarray(W)
    with pytest.raises(RuntimeError, match="first convolution of a shape"), rocarray.rocm.Graph().capture():
        conv2d(x, w)
    assert_close(conv2d(x, w), expected())


SCRIPT = """
    import warnings, rocarray
    from rocarray.backends import miopen
    from rocarray.nn.functional import conv2d

    def convolve(side=9):
        y = conv2d(rocarray.ones((1, 4, side, side), "f"), rocarray.ones((1, 4, 3, 3), "f"))
        assert (y.get() == 36).all()
"""


def on_the_stand_in(source, **variables):
    return run_script(SCRIPT + source, device="rocm:0", env=standin.environment(**variables)).stdout


@pytest.mark.exhaustive
def test_benchmark_is_miopens_exhaustive_search(tmp_path):
    log = tmp_path / "log"
    source = """
    convolve()
    miopen.benchmark = True
    convolve()
    """
    on_the_stand_in(source, STANDIN_MIOPEN_LOG=log)
    assert [line.split()[2] for line in log.read_text().splitlines()] == ["exhaustive=0", "exhaustive=1"]


def test_a_search_has_room_for_the_solver_that_miopens_estimate_leaves_out():
    on_the_stand_in("\n    warnings.simplefilter('error')\n    convolve()", MIOPEN_DEBUG_CONV_DIRECT=0)


def test_rocblas_finds_its_kernels_when_miopen_has_loaded_it_first():
    on_the_stand_in(
        "\n    convolve()\n    assert (rocarray.ones((64, 64), 'f') @ rocarray.ones((64, 64), 'f') == 64).all()"
    )


def test_with_no_algorithm_it_warns_once_and_multiplies_matrices():
    source = """
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        convolve(), convolve()
    print(*[warning.message for warning in caught], sep="\\n")
    """
    [line] = on_the_stand_in(source, MIOPEN_DEBUG_CONV_GEMM=0, MIOPEN_DEBUG_CONV_DIRECT=0).splitlines()
    assert line.startswith("MIOpen failed to find an algorithm for Convolution(") and "matrix products" in line


def test_a_refusal_is_reported_with_miopens_name_for_it():
    source = """
    from rocarray._core.dnn.plans import current_policy
    from rocarray._core.vendor.dnn import problems
    from rocarray._core.vendor.providers import DNN

    shapes, no_stride = ((1, 4, 9, 9), (1, 4, 3, 3), (1, 1, 7, 7)), problems.Steps((0, 0), (0, 0), (1, 1))
    problem = problems.Convolution(problems.Unknown.OUTPUT, "f", shapes, no_stride, 1, False)
    try:
        DNN[rocarray.Device("rocm:0")].plan_convolution(problem, current_policy())
    except (rocarray.rocm.DeviceError, problems.DeclinedError) as error:
        print(error)
    convolve()
    """
    message = on_the_stand_in(source).strip()
    assert message.startswith("MIOpen failed to ") and message.endswith("on rocm:0: miopenStatusBadParm")


@pytest.mark.exhaustive
def test_an_algorithm_whose_workspace_does_not_fit_in_memory_gives_way(tmp_path):
    log = tmp_path / "log"
    on_the_stand_in("\n    convolve(700)", STANDIN_MEMORY_BYTES=48 << 20, STANDIN_MIOPEN_LOG=log)
    offered = int(log.read_text().rpartition("=")[2])
    assert 0 < offered < 48 << 20 < 4 * 36 * 698**2


@pytest.mark.exhaustive
def test_a_missing_library_is_named_with_a_way_round(tmp_path):
    (tmp_path / "lib").mkdir()
    for entry in [*standin.prefix().glob("lib/*"), standin.prefix() / "include"]:
        if "MIOpen" not in entry.name:
            (tmp_path / entry.relative_to(standin.prefix())).symlink_to(entry)
    source = """
    assert not miopen.is_available()
    try:
        convolve()
    except rocarray.rocm.DeviceError as error:
        print(error)
    miopen.enabled = False
    convolve()
    """
    message = on_the_stand_in(source, ROCM_PATH=tmp_path)
    assert "MIOpen is not installed" in message and "miopen-hip" in message and "enabled = False" in message
