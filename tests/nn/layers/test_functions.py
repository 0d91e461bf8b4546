"""What PyTorch cannot vouch for: derivatives by finite differences, fusion, autocast, randomness and errors."""

import math

import numpy
import pytest
from support import cpu_and_one_gpu, cpu_only, one_gpu, run_script
from support.fusion import fused_launches
from support.gradients import assert_differentiates
from support.networks import assert_close, normal
from support.peers import need

import rocarray
from rocarray import amp, nn
from rocarray.nn import functional as F

CLASSES = [2, -100, 0, 2]


def seeded_dropout(x):
    rocarray.random.seed(0)
    return F.dropout(x, 0.3)


DIFFERENTIABLE = {
    **{name: (getattr(F, name), [(4, 3)]) for name in ("relu", "sigmoid", "logsigmoid", "tanh", "silu", "gelu", "elu")},
    **{name: (getattr(F, name), [(4, 3)]) for name in ("leaky_relu", "hardtanh", "softplus", "softmax", "log_softmax")},
    "gelu by tanh": (lambda x: F.gelu(x, "tanh"), [(4, 3)]),
    "silu in place": (lambda x: F.silu(x * 2, inplace=True), [(4, 3)]),
    "dropout": (seeded_dropout, [(4, 3)]),
    "linear": (F.linear, [(2, 4, 3), (5, 3), (5,)]),
    "embedding": (lambda table: F.embedding([2, 0, 2], table), [(4, 3)]),
    "layer_norm": (lambda x, w, b: F.layer_norm(x, 3, w, b), [(4, 3), (3,), (3,)]),
    "group_norm": (lambda x, w, b: F.group_norm(x, 2, w, b), [(2, 4, 3), (4,), (4,)]),
    "cross_entropy": (lambda x: F.cross_entropy(x, CLASSES, [1, 2, 3], label_smoothing=0.1), [(4, 3)]),
    "nll_loss": (lambda x: F.nll_loss(x, CLASSES), [(4, 3)]),
    "binary_cross_entropy": (lambda x, y: F.binary_cross_entropy(F.sigmoid(x), F.sigmoid(y)), [(4, 3), (4, 3)]),
    "attention": (lambda *inputs: F.scaled_dot_product_attention(*inputs, is_causal=True), [(4, 3)] * 3),
}


@cpu_only
@pytest.mark.parametrize(("function", "shapes"), DIFFERENTIABLE.values(), ids=DIFFERENTIABLE)
def test_the_derivative_agrees_with_finite_differences(device, function, shapes):
    assert_differentiates(function, *(normal(*shape, seed=seed, dtype="float64") for seed, shape in enumerate(shapes)))


def kernel_counts(action):
    """How many matrix products `action` launches, and how many other kernels."""
    rocarray.rocm.synchronize()
    _, rows = fused_launches(action)
    products = sum(row.calls for row in rows if "matmul" in row.operations)
    return products, sum(row.calls for row in rows) - products


@cpu_and_one_gpu
@pytest.mark.parametrize("kind", [rocarray.array, nn.Parameter])
def test_bias_and_relu_are_one_kernel_after_the_product(device, kind):
    x, w, bias = rocarray.array(normal(6, 5)), kind(normal(5, 4)), kind(normal(4))
    assert kernel_counts(lambda: rocarray.relu(x @ w + bias)) == (1, 1)
    layers = nn.Sequential(nn.Linear(5, 4), nn.ReLU(inplace=True))
    assert kernel_counts(lambda: layers(x)) == (1, 1)


@one_gpu
def test_in_evaluation_normalization_and_relu_are_one_kernel_after_the_convolution(device):
    x = rocarray.array(normal(2, 3, 6, 6))
    layers = nn.Sequential(nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4), nn.ReLU()).eval()
    with nn.no_grad():
        layers(x)
        assert sum(kernel_counts(lambda: layers(x))) == sum(kernel_counts(lambda: F.conv2d(x, layers[0].weight))) + 1


@one_gpu
def test_softmax_and_layer_norm_are_one_kernel(device):
    x, norm = nn.Parameter(normal(6, 40)), nn.LayerNorm(40)
    assert kernel_counts(lambda: F.softmax(x, -1)) == kernel_counts(lambda: norm(x)) == (0, 1)


def test_functions_give_plain_arrays_for_plain_arrays():
    x = rocarray.array(normal(4, 3))
    results = F.relu(x), F.linear(x, x), F.softmax(x), F.layer_norm(x, 3), F.cross_entropy(x, CLASSES), F.dropout(x)
    assert {type(each) for each in results} == {rocarray.ndarray}


def test_inplace_changes_a_plain_input_and_never_a_leaf():
    x = rocarray.array([-1.0, 2.0])
    assert nn.ReLU(inplace=True)(x) is x and x.tolist() == [0, 2]
    assert nn.Dropout(1, inplace=True)(x) is x and x.tolist() == [0, 0]
    with pytest.raises(RuntimeError, match="a leaf that requires a gradient"):
        F.relu(nn.Parameter(x), inplace=True)


def test_relu_in_place_keeps_no_second_array():
    hidden = nn.Parameter(rocarray.ones(4096)) * 2
    before = rocarray.rocm.memory_stats()["allocated_bytes"]
    assert F.relu(hidden, inplace=True) is hidden and rocarray.rocm.memory_stats()["allocated_bytes"] == before


@cpu_and_one_gpu
@pytest.mark.parametrize("narrow", ["float16", pytest.param("bfloat16", marks=pytest.mark.exhaustive)])
def test_autocast_narrows_products_and_widens_sums(device, narrow):
    rocarray.random.seed(0)
    x, linear, attention, norm = normal(4, 8), nn.Linear(8, 8), nn.MultiheadAttention(8, 2), nn.LayerNorm(8)

    def run():
        h = linear(x)
        narrowed = [h, F.gelu(h), attention(h, h, h, is_causal=True)[0]]
        return narrowed, [norm(h), F.softmax(h), F.mse_loss(h, x), F.cross_entropy(narrowed[2], CLASSES)]

    def gradient(loss):
        linear.zero_grad()
        loss.backward()
        return linear.weight.grad

    exact = run()
    with amp.autocast("rocm", dtype=getattr(rocarray, narrow)):
        narrowed, widened = run()
    assert {str(each.dtype) for each in narrowed} == {narrow} and {str(each.dtype) for each in widened} == {"float32"}
    tolerance = 4 * {"float16": 2**-10, "bfloat16": 2**-7}[narrow]
    for got, wanted in zip(narrowed + widened, exact[0] + exact[1], strict=True):
        assert_close(got.astype("float32"), wanted.get(), tolerance)
    assert_close(gradient(widened[-1]), gradient(exact[1][-1]).get(), tolerance)


def test_float16_is_rounded_once():
    x = (100 * normal(3, 700)).astype("float16")  # its squares overflow
    for function in (F.log_softmax, F.silu, lambda x: F.layer_norm(x, 700)):
        assert function(x).tolist() == function(x.astype("float32")).astype("float16").tolist()


def test_dropout_keeps_the_mean_and_routes_the_gradient(device):
    rocarray.random.seed(1)
    x, layer = nn.Parameter(numpy.ones((20, 10, 5, 4), "float32")), nn.Dropout(0.75)
    y = layer(x)
    y.sum().backward()
    assert set(y.get().flat) == {0, 4} and abs(y.get().mean() - 1) < 0.1 and x.grad.tolist() == y.tolist()
    assert layer(x).tolist() != y.tolist() and layer.eval()(x) is x
    channels = nn.Dropout2d()(x).get().reshape(200, 20)
    assert (channels == channels[:, :1]).all() and 70 < numpy.count_nonzero(channels[:, 0]) < 130


@pytest.mark.parametrize(
    "build",
    [
        lambda nn: nn.Linear(50, 400),
        lambda nn: nn.Conv2d(6, 400, (3, 2), groups=2),
        lambda nn: nn.ConvTranspose1d(30, 400, 2, groups=2),
        lambda nn: nn.Embedding(100, 40, padding_idx=3),
        lambda nn: nn.MultiheadAttention(400, 2, add_bias_kv=True),
        lambda nn: nn.MultiheadAttention(100, 2, kdim=30),
        lambda nn: nn.Sequential(nn.LayerNorm(3), nn.GroupNorm(1, 3), nn.BatchNorm1d(3)),
    ],
)
def test_new_layers_are_distributed_as_torchs(build):
    rocarray.random.seed(0), need("torch").manual_seed(0)
    ours, theirs = build(nn).state_dict(), build(need("torch").nn).state_dict()
    for name, wanted in theirs.items():
        assert ours[name].get().dtype == wanted.numpy().dtype
        assert need("scipy.stats").ks_2samp(ours[name].get().ravel(), wanted.numpy().ravel()).pvalue > 1e-3, name


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("uniform_", (-1, 3)),
        ("normal_", (2, 0.5)),
        ("constant_", (0.3,)),
        ("xavier_uniform_", (nn.init.calculate_gain("tanh"),)),
        ("xavier_normal_", ()),
        ("kaiming_uniform_", (math.sqrt(5),)),
        ("kaiming_normal_", (0, "fan_out", "relu")),
    ],
)
def test_initializers_are_distributed_as_torchs(name, arguments):
    rocarray.random.seed(0), need("torch").manual_seed(0)
    ours, theirs = nn.Parameter(rocarray.empty((90, 30, 4), "float32")), need("torch").empty(90, 30, 4)
    assert getattr(nn.init, name)(ours, *arguments) is ours
    getattr(need("torch").nn.init, name)(theirs, *arguments)
    assert need("scipy.stats").ks_2samp(ours.get().ravel(), theirs.numpy().ravel()).pvalue > 1e-3


def test_tables():
    assert F.one_hot([2, 0]).tolist() == [[0, 0, 1], [1, 0, 0]] and F.one_hot(1, 3).tolist() == [0, 1, 0]
    frozen = nn.Embedding.from_pretrained(nn.init.eye_(rocarray.empty((2, 3))), padding_idx=0)
    assert frozen([[1, 0]]).tolist() == [[[0, 1, 0], [1, 0, 0]]] and not frozen.weight.requires_grad


def test_randn_is_float32_seeded_and_on_the_device_that_is_asked_for(device):
    rocarray.random.seed(3)
    with rocarray.rocm.device("cpu"):
        x = rocarray.randn(40, 50, device=device)
    assert (type(x), x.dtype, x.device, x.shape) == (rocarray.ndarray, "float32", device, (40, 50))
    assert_close(x, rocarray.random.default_rng(3).standard_normal((40, 50), "float32").get(), 0)
    assert rocarray.randn((2, 1), requires_grad=True).requires_grad and rocarray.randn().shape == ()


def test_batch_norm_alone_takes_the_batchs_statistics(device):
    x = 3 * normal(4, 3, 2, 5) + 1
    wanted = (x - x.mean((0, 2, 3), keepdims=True)) / numpy.sqrt(x.var((0, 2, 3), keepdims=True) + 1e-5)
    assert_close(rocarray.batch_norm(rocarray.array(x)), wanted)
    assert_close(rocarray.batch_norm(x, rocarray.ones(3, "float32"), rocarray.full(3, 4, "float32")), (x - 1) / 2)


def test_networks_load_at_first_use():
    script = """
        import sys
        from rocarray import *
        import rocarray
        print("rocarray.nn" in sys.modules, rocarray.relu is rocarray.nn.functional.relu, "safetensors" in sys.modules)
    """
    assert run_script(script).stdout.split() == ["False", "True", "False"]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: nn.Linear(3, 2)(normal(3, 4)), ValueError, r"shape \(3, 4\) does not fit a weight of shape \(2, 3\)"),
        (lambda: nn.Linear(3, 2)(numpy.ones(3)), TypeError, "the input is float64, but the weight is float32"),
        (lambda: nn.Embedding(3, 2)([0, -1]), IndexError, "the index -1 is out of range, 0 to 2"),
        (lambda: nn.Embedding(3, 2)(rocarray.array([3])), IndexError, "the index 3 is out of range"),
        (lambda: nn.Embedding(3, 2, 3), ValueError, "padding_idx=3"),
        (lambda: nn.LayerNorm(3)(normal(3, 4)), ValueError, r"must end in \(3,\)"),
        (lambda: nn.GroupNorm(2, 3), ValueError, "3 channels cannot be put in 2"),
        (lambda: nn.BatchNorm2d(3)(normal(2, 3)), ValueError, r"takes the shape \(N, 3, H, W\), not \(2, 3\)"),
        (lambda: nn.Conv2d(3, 4, 3, groups=2), ValueError, "3 and 4 channels cannot be put in 2 groups"),
        (lambda: nn.Conv2d(3, 4, (3, 3, 3)), ValueError, "Conv2d: kernel_size"),
        (lambda: nn.Conv1d(3, 4, 3, 2, "same"), ValueError, "stride of 1"),
        (lambda: nn.Dropout(1.5), ValueError, "between 0 and 1, not 1.5"),
        (lambda: F.relu([1.0], inplace=True), TypeError, "array to change, not list"),
        (lambda: F.softmax(normal(2, 3, 4)), ValueError, "needs dim="),
        (lambda: F.pad(normal(3), (3, 0), "reflect"), ValueError, "3 elements is too short for reflect padding"),
        (lambda: rocarray.randn(2, dtype=int), TypeError, "floating-point array, not one of int64"),
    ],
)
def test_bad_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()
