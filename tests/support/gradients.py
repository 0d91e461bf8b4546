"""Gradients set beside finite differences, and beside PyTorch's."""

import numpy

import rocarray
from rocarray import nn
from support.peers import need

STEP = 1e-6


def leaf(values, dtype=None):
    return nn.Tensor(rocarray.array(values, dtype), requires_grad=True)


def inexact_parts(result):
    """The floating-point arrays of ours in a result, which may be nested sequences."""
    if isinstance(result, list | tuple):
        return [part for item in result for part in inexact_parts(item)]
    return [result] if isinstance(result, rocarray.ndarray) and result.dtype.kind in "fc" else []


def _weighted_sum(parts):
    random, total = numpy.random.default_rng(2), 0.0
    for part in parts:
        weighted = (part * random.uniform(0.5, 1.5, part.shape)).sum()
        total = total + (weighted.real + weighted.imag if part.dtype.kind == "c" else weighted)
    return total


def slopes(function, *arrays, seed=0):
    """The derivative along a random direction of a weighted sum of the results: by `backward`, and by differences.

    `function` gets copies, which it may change. A result that has lost its gradient shows as a slope that is wrong.
    """
    arrays = [rocarray.asarray(array) for array in arrays]
    random = numpy.random.default_rng(seed)
    directions = [random.uniform(-1, 1, array.shape) for array in arrays]
    leaves = [nn.Tensor(array, requires_grad=True) for array in arrays]
    total = _weighted_sum(inexact_parts(function(*(each.clone() for each in leaves))))
    if getattr(total, "requires_grad", False):
        total.backward()
    found = sum(
        (each.grad.get() * way).sum() for each, way in zip(leaves, directions, strict=True) if each.grad is not None
    )

    def at(step):
        moved = [array.clone() for array in arrays]
        for array, way in zip(moved, directions, strict=True):
            array += step * way
        return float(_weighted_sum(inexact_parts(function(*moved))))

    above, below = at(STEP), at(-STEP)
    numpy.testing.assert_allclose(nn.Tensor(total).item(), at(0), rtol=1e-9, atol=1e-9, err_msg="the value differs")
    rounding = 1e-14 * (abs(above) + abs(below) + 1) / STEP
    return found, (above - below) / (2 * STEP), rounding


def assert_differentiates(function, *arrays, seed=0):
    found, expected, rounding = slopes(function, *arrays, seed=seed)
    assert abs(found - expected) <= 1e-6 * abs(expected) + rounding, f"backward gives {found}, differences {expected}"


def assert_gradients_like_torch(ours, theirs, *arrays):
    torch = need("torch")
    leaves, peers = [leaf(array, float) for array in arrays], [torch.tensor(array, dtype=float) for array in arrays]
    result, peer_result = ours(*leaves), theirs(*(peer.requires_grad_() for peer in peers))
    weights = numpy.random.default_rng(0).uniform(0.5, 1.5, result.shape)
    result.backward(weights)
    peer_result.backward(torch.tensor(weights))
    for each, peer in zip(leaves, peers, strict=True):
        numpy.testing.assert_allclose(each.grad.get(), peer.grad.numpy(), rtol=1e-12, atol=1e-14)
