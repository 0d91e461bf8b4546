"""einops and opt_einsum."""

import numpy
import pytest
from support import assert_same, cpu_and_one_gpu
from support.peers import need

import rocarray

pytestmark = cpu_and_one_gpu

VALUES = numpy.arange(24.0).reshape(6, 4)  # whole numbers, whose sums are exact in any order


@pytest.mark.parametrize(
    "operation",
    [
        lambda einops, x: einops.rearrange(x, "(a b) c -> b (c a)", a=3),
        lambda einops, x: einops.rearrange([x, x], "n a b -> a (n b)"),
        lambda einops, x: einops.reduce(x, "(a b) c -> a c", "mean", b=2),
        lambda einops, x: einops.repeat(x, "a b -> a n b", n=2),
        lambda einops, x: einops.pack([x, x[:, 0]], "a *")[0],
        lambda einops, x: einops.einsum(x, x, "row left, row right -> left right"),
    ],
    ids=["rearrange", "stack", "reduce", "repeat", "pack", "einsum"],
)
def test_einops(device, strict, operation):
    einops = need("einops")
    result = operation(einops, rocarray.array(VALUES))
    assert result.device is device
    assert_same(einops.asnumpy(result), operation(einops, VALUES), order=False)


def test_einops_averages_only_floats(device):
    einops = need("einops")
    assert einops.reduce(rocarray.array([1, 2], "bfloat16"), "a ->", "mean") == 1.5
    with pytest.raises(NotImplementedError, match="non-floating"):
        einops.reduce(rocarray.arange(2), "a ->", "mean")


@pytest.mark.parametrize("subscripts", ["ab,cb,cd->ad", "ab,ab,ab->b"])
def test_opt_einsum(device, strict, subscripts):
    result = need("opt_einsum").contract(subscripts, *[rocarray.array(VALUES)] * 3)
    assert result.device is device
    assert_same(result, numpy.einsum(subscripts, VALUES, VALUES, VALUES), order=False)
