"""Attention agrees with PyTorch's under each option and mask."""

import numpy
import pytest
from support.networks import assert_like_torch, normal, twins
from support.peers import need

import rocarray
from rocarray import nn

N, L, S, E, HEADS = 3, 4, 5, 8, 2


def hidden(*shape):
    """A mask that leaves each query its first key."""
    return (normal(*shape) > 0.3) & (numpy.arange(shape[-1]) > 0)


def pair(**options):
    return twins(lambda nn: nn.MultiheadAttention(E, HEADS, **options))


@pytest.mark.parametrize(
    "options",
    [{}, {"batch_first": True, "bias": False}, {"kdim": 3, "vdim": 6}, {"add_bias_kv": True, "add_zero_attn": True}],
    ids=lambda options: "-".join(options),
)
@pytest.mark.parametrize(
    "call",
    [
        {"need_weights": False},
        {"key_padding_mask": hidden(N, S), "attn_mask": hidden(L, S)},
        {"key_padding_mask": normal(N, S), "attn_mask": normal(N * HEADS, L, S), "average_attn_weights": False},
    ],
    ids=["unmasked", "boolean", "additive"],
)
def test_attention_to_another_sequence(device, options, call):
    shapes = (L, N, E), (S, N, options.get("kdim", E)), (S, N, options.get("vdim", E))
    inputs = [normal(*shape, seed=seed) for seed, shape in enumerate(shapes)]
    if options.get("batch_first"):
        inputs = [each.swapaxes(0, 1) for each in inputs]
    assert_like_torch(*pair(**options), *inputs, **call)


def test_self_attention_of_a_batch_and_of_one_sequence(device):
    x, one = normal(L, N, E), normal(L, E)
    assert_like_torch(*pair(), x, x, x)
    assert_like_torch(*pair(), one, one, one, key_padding_mask=hidden(L), attn_mask=hidden(HEADS, L, L))


def test_is_causal_hides_the_future(device):
    (ours, theirs), x = pair(), normal(L, N, E)
    future = need("torch").ones(L, L).triu(1).bool()
    assert_like_torch(lambda x: ours(x, x, x, is_causal=True), lambda x: theirs(x, x, x, attn_mask=future), x)


@pytest.mark.parametrize(
    "call",
    [
        {"is_causal": True, "scale": 0.3},
        {"attn_mask": normal(L, S)},
        {"attn_mask": ~hidden(N, L, S) & (numpy.arange(L) != 1)[:, None]},
    ],
    ids=["causal", "additive", "a query without keys"],
)
def test_scaled_dot_product_attention(device, call):
    ours, theirs = (each.functional.scaled_dot_product_attention for each in (nn, need("torch").nn))
    assert_like_torch(ours, theirs, normal(N, L, E), normal(N, S, E), normal(N, S, 6), **call)


def test_attention_drops_weights_in_training_alone():
    layer, x = nn.MultiheadAttention(E, HEADS, dropout=0.5), rocarray.array(normal(20, N, E))
    assert 0.4 < (layer(x, x, x, average_attn_weights=False)[1].get() == 0).mean() < 0.6
    assert layer.eval()(x, x, x, average_attn_weights=False)[1].get().all()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        ({"key": normal(S, N, 7)}, ValueError, r"\(L, N, 8\), \(S, N, 8\), \(S, N, 8\), not \(4, 3, 8\), \(5, 3, 7\)"),
        ({"key_padding_mask": hidden(S, N)}, ValueError, r"key_padding_mask must have the shape \(3, 5\)"),
        ({"attn_mask": hidden(N, L, S)}, ValueError, r"\(4, 5\) or \(6, 4, 5\)"),
        ({"attn_mask": numpy.ones((L, S), int)}, TypeError, "boolean or floating-point"),
    ],
)
def test_bad_input_is_named(call, error, message):
    inputs = {"query": normal(L, N, E), "key": normal(S, N, E), "value": normal(S, N, E)}
    with pytest.raises(error, match=message):
        nn.MultiheadAttention(E, HEADS)(**inputs | call)
