"""The losses agree with PyTorch's, and refuse what would train on nonsense."""

import numpy
import pytest
from support import cpu_and_one_gpu
from support.networks import assert_close, assert_like_torch, normal
from support.peers import need

import rocarray
from rocarray import nn
from rocarray.nn import functional as F

every_reduction = pytest.mark.parametrize("reduction", ["mean", "sum", "none"])
WEIGHT = numpy.array([0.5, 2, 0, 1, 3], "float32")


def both(name, **options):
    torch = need("torch")
    theirs = {key: torch.tensor(value) if isinstance(value, numpy.ndarray) else value for key, value in options.items()}
    return getattr(nn, name)(**options), getattr(torch.nn, name)(**theirs)


def chances(*shape, seed=0):
    return 1 / (1 + numpy.exp(-normal(*shape, seed=seed)))


@every_reduction
@pytest.mark.parametrize("weight", [None, WEIGHT], ids=["even", "weighted"])
@pytest.mark.parametrize(
    ("name", "options"), [("NLLLoss", {}), ("CrossEntropyLoss", {}), ("CrossEntropyLoss", {"label_smoothing": 0.2})]
)
def test_class_indices(device, name, options, weight, reduction):
    rng = numpy.random.default_rng(0)
    for shape, ignored in [((9,), -100), ((9,), 1), ((3, 2, 4), 255), ((), -100)]:
        target = rng.integers(5, size=shape) if shape else numpy.array(3)
        target.reshape(-1)[1::4] = ignored
        losses = both(name, weight=weight, ignore_index=ignored, reduction=reduction, **options)
        assert_like_torch(*losses, 3 * normal(*shape[:1], 5, *shape[1:]), target)


@every_reduction
def test_class_probabilities(device, reduction):
    assert_like_torch(*both("CrossEntropyLoss", reduction=reduction), normal(6, 5), chances(6, 5, seed=1))
    losses = both("CrossEntropyLoss", weight=WEIGHT, label_smoothing=0.1, reduction=reduction)
    assert_like_torch(*losses, normal(2, 5, 3), chances(2, 5, 3, seed=1))


def test_a_class_that_is_ruled_out_and_logits_far_from_zero(device):
    x = normal(4, 5) + 10_000
    x[:, 2] = -numpy.inf
    assert_like_torch(*both("CrossEntropyLoss"), x, numpy.array([0, 1, 3, 4]))


def test_a_batch_that_is_all_ignored_has_no_mean_and_no_gradient(device):
    assert_like_torch(*both("CrossEntropyLoss"), normal(4, 5), numpy.full(4, -100))


@pytest.mark.parametrize("place", [list, numpy.array, rocarray.array])
@pytest.mark.parametrize("culprit", [5, -1, 2**40])
def test_a_class_out_of_range_is_named(device, place, culprit):
    for loss in (F.cross_entropy, F.nll_loss):
        with pytest.raises(IndexError, match=f"{loss.__name__}: the class {culprit} is out of range, 0 to 4"):
            loss(rocarray.array(normal(3, 5)), place([0, -100, culprit]))


@cpu_and_one_gpu
def test_classes_of_a_narrow_type_and_on_the_host(device):
    x, target = rocarray.array(normal(3, 300)), numpy.array([255, 0, 156], "uint8")  # -100 wraps to 156
    wanted = F.cross_entropy(x, target.tolist())
    assert_close(F.cross_entropy(x, target), wanted.get())
    assert_close(F.cross_entropy(x, rocarray.array(target)), wanted.get())


@every_reduction
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("MSELoss", {}),
        ("L1Loss", {}),
        ("HuberLoss", {"delta": 0.7}),
        ("SmoothL1Loss", {"beta": 0.5}),
        ("SmoothL1Loss", {"beta": 0.0}),
    ],
)
def test_differences(device, name, options, reduction):
    x, y = normal(6, 5), normal(6, 5, seed=1)
    y[0] = x[0]
    assert_like_torch(*both(name, reduction=reduction, **options), x, y)


@every_reduction
def test_binary_losses(device, reduction):
    x, y = 5 * normal(6, 5), chances(6, 5, seed=1)
    x[0, :3] = 0, 300, -300
    assert_like_torch(*both("BCEWithLogitsLoss", reduction=reduction), x, y)
    assert_like_torch(*both("BCELoss", weight=WEIGHT, reduction=reduction), chances(6, 5), y)
    ours, theirs = both("BCEWithLogitsLoss", weight=WEIGHT, pos_weight=WEIGHT[::-1].copy(), reduction=reduction)
    assert_like_torch(lambda x, y: ours(x, y), lambda x, y: theirs(x, y), x, y=y)


def test_certainty_has_a_finite_loss(device):
    ours, theirs = both("BCELoss", reduction="none")
    p, y = numpy.array([[0, 0, 1, 1], [0, 1, 0, 1]], "float32")
    assert_like_torch(ours, theirs, p, target=y)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: F.mse_loss(normal(4, 1), normal(4)), ValueError, r"shape \(4, 1\), but the target \(4,\)"),
        (lambda: F.cross_entropy(normal(4, 5), [0, 1]), ValueError, r"shape \(4,\), not \(2,\)"),
        (lambda: F.cross_entropy(normal(4, 5), normal(4)), ValueError, "Classes must be integers"),
        (lambda: F.cross_entropy(normal(1, 4), [0], WEIGHT), ValueError, "4 classes, but the weight"),
        (lambda: F.cross_entropy(normal(1, 4), [0], label_smoothing=2), ValueError, "label_smoothing"),
        (lambda: F.cross_entropy(normal(1, 5), [0], nn.Parameter(WEIGHT)), ValueError, "no derivative"),
        (lambda: F.cross_entropy([[1, 2]], [0]), TypeError, "floating-point numbers, not int64"),
        (lambda: F.nll_loss(normal(1, 4), [True]), TypeError, "integer, not bool"),
        (lambda: F.binary_cross_entropy([1.5], [1]), ValueError, "with_logits"),
        (lambda: F.binary_cross_entropy([0.5], [1], [1, 2]), ValueError, "must broadcast"),
        (lambda: nn.MSELoss(reduction="average"), ValueError, "not 'average'"),
    ],
)
def test_bad_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()
