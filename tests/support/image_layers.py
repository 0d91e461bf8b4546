"""Compare a function of `nn.functional`, and its gradients, with PyTorch's in float64 and with finite differences."""

import numpy
import pytest

import rocarray
from rocarray import nn
from support.peers import need

# A few units in the last place of the largest value. Halves are summed in float32, and rounded once or twice.
TOLERANCES = {"float64": 1e-12, "float32": 2e-5, "float16": 2e-3, "bfloat16": 1.6e-2}


def function(name):
    return getattr(nn.functional, name)


def normal(*shape, dtype="float32", seed=0):
    dtype = need("ml_dtypes").bfloat16 if dtype == "bfloat16" else dtype
    return numpy.random.default_rng([seed, *shape]).standard_normal(shape).astype(dtype)


def channels_last(host):
    return rocarray.moveaxis(rocarray.asarray(numpy.moveaxis(host, 1, -1).copy()), -1, 1)


def scattered(host):
    """The values on the device, in every other place of a longer last axis, backwards."""
    return rocarray.asarray(host.repeat(2, -1)[..., ::-1].copy())[..., ::-2]


def misaligned(host):
    return rocarray.asarray(numpy.concatenate([host.ravel()[:1], host.ravel()]))[1:].reshape(host.shape)


def assert_close(ours, expected, dtype=None):
    __tracebackhide__ = True
    expected = expected.detach().numpy() if hasattr(expected, "detach") else expected
    assert ours.shape == expected.shape
    scale = numpy.abs(expected[numpy.isfinite(expected)]).max(initial=0)
    tolerance = TOLERANCES[dtype or ours.dtype.name] * scale
    numpy.testing.assert_allclose(ours.get().astype("d"), expected, rtol=0, atol=tolerance)


def like_torch(call, *arrays, place=rocarray.asarray, **options):
    """Check the result and every gradient, and return the result.

    `call` is a function's name, or takes what looks one up before the arrays. `place` moves the first array.
    """
    __tracebackhide__ = True
    torch = need("torch")

    def run(lookup, operands):
        return lookup(call)(*operands, **options) if isinstance(call, str) else call(lookup, *operands, **options)

    ours = [nn.Tensor((rocarray.asarray if k else place)(each), requires_grad=True) for k, each in enumerate(arrays)]
    theirs = [torch.tensor(each.astype("d"), requires_grad=True) for each in arrays]
    result, expected = run(function, ours), run(lambda name: getattr(torch.nn.functional, name), theirs)
    if isinstance(expected, tuple):
        (result, indices), (expected, expected_indices) = result, expected
        numpy.testing.assert_array_equal(indices.get(), expected_indices.numpy(), strict=True)
    assert result.dtype == arrays[0].dtype
    assert_close(result, expected)
    gradient = normal(*result.shape, dtype=result.dtype, seed=1)
    result.backward(place(gradient))
    expected.backward(torch.tensor(gradient.astype("d")))
    for mine, other in zip(ours, theirs, strict=True):
        assert mine.grad.dtype == mine.dtype
        assert_close(mine.grad, other.grad, result.dtype.name)
    return result


def assert_derivatives(call, *arrays):
    """Check each float64 array's gradient against a central difference, along a random direction."""
    __tracebackhide__ = True
    leaves = [nn.Tensor(each, requires_grad=True) for each in arrays]
    result = call(*leaves)
    gradient = normal(*result.shape, dtype="d", seed=1)
    result.backward(rocarray.asarray(gradient))
    for k, leaf in enumerate(leaves):
        step = 1e-6 * normal(*leaf.shape, dtype="d", seed=2)
        ahead, behind = (call(*arrays[:k], arrays[k] + each, *arrays[k + 1 :]).get() for each in (step, -step))
        difference = ((ahead - behind) * gradient).sum() / 2
        numpy.testing.assert_allclose((leaf.grad.get() * step).sum(), difference, rtol=1e-6)


def kernel_names(action):
    """The names of the kernels and library calls that `action()` launches, each as often as it is launched."""
    rocarray.rocm.synchronize()
    with rocarray.rocm.profiler.profile() as profile:
        result = action()
        rocarray.rocm.synchronize()
    del result
    return [row.name for row in profile.kernels for _ in range(row.calls)]


def on_every_device(test):
    return pytest.mark.devices()(test)
