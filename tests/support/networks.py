"""Compare layers and functions with PyTorch's, from the same weights, forward and backward."""

import numpy

import rocarray
from rocarray import nn
from support.peers import need


def normal(*shape, seed=0, dtype="float32"):
    return numpy.asarray(numpy.random.default_rng([seed, *shape]).standard_normal(shape), dtype)


def on_host(value):
    """A NumPy copy of one of our arrays, or of one of PyTorch's."""
    return value.get() if isinstance(value, rocarray.ndarray) else value.detach().numpy().copy()


def assert_close(ours, theirs, tolerance=1e-5, what=""):
    __tracebackhide__ = True
    ours, theirs = on_host(ours), theirs if isinstance(theirs, numpy.ndarray) else on_host(theirs)
    scale = abs(theirs[numpy.isfinite(theirs)]).max(initial=1)
    numpy.testing.assert_allclose(ours, theirs, tolerance, tolerance * scale, err_msg=what, strict=True)


def assert_same_state(ours, theirs, tolerance=1e-5):
    __tracebackhide__ = True
    ours, theirs = ours.state_dict(), theirs.state_dict()
    assert list(ours) == list(theirs)
    for name in ours:
        assert_close(ours[name], theirs[name], tolerance, name)


def twins(build):
    """`build(nn)` here and in PyTorch, with the same parameters. None of them is left at 0 or 1."""
    torch = need("torch")
    torch.manual_seed(0)
    ours, theirs = build(nn), build(torch.nn)
    with torch.no_grad():
        for parameter in theirs.parameters():
            parameter += 0.1 * torch.randn_like(parameter)
    ours.load_state_dict({name: on_host(value) for name, value in theirs.state_dict().items()})
    return ours, theirs


def _operands(arguments, convert):
    made = {id(each): convert(each) for each in arguments if isinstance(each, numpy.ndarray)}
    return [made.get(id(each), each) for each in arguments]


def assert_like_torch(ours, theirs, *arguments, tolerance=1e-5, **keywords):
    """Compare results, and the gradients of parameters and of the floating-point arrays among `arguments`."""
    __tracebackhide__ = True
    torch = need("torch")
    our_arguments = _operands(arguments, lambda a: nn.Tensor(a, requires_grad=a.dtype.kind == "f"))
    their_arguments = _operands(arguments, lambda a: torch.tensor(a, requires_grad=a.dtype.kind == "f"))
    our_keywords = dict(zip(keywords, _operands(list(keywords.values()), rocarray.asarray), strict=True))
    their_keywords = dict(zip(keywords, _operands(list(keywords.values()), torch.tensor), strict=True))
    results = ours(*our_arguments, **our_keywords), theirs(*their_arguments, **their_keywords)
    our_total = their_total = 0
    for place, (got, wanted) in enumerate(zip(*(r if isinstance(r, tuple) else (r,) for r in results), strict=True)):
        assert (got is None) == (wanted is None)
        if got is not None:
            assert_close(got, wanted, tolerance, f"result {place}")
            weights = normal(*got.shape, seed=99, dtype=got.dtype)
            our_total = our_total + (got * rocarray.asarray(weights)).sum()
            their_total = their_total + (wanted * torch.tensor(weights)).sum()
    our_total.backward()
    their_total.backward()
    leaves = {f"argument {n}": pair for n, pair in enumerate(zip(our_arguments, their_arguments, strict=True))}
    if isinstance(ours, nn.Module):
        leaves |= {name: (each, theirs.get_parameter(name)) for name, each in ours.named_parameters()}
    for name, (got, wanted) in leaves.items():
        if getattr(wanted, "requires_grad", False):
            assert_close(got.grad, wanted.grad, tolerance, f"the gradient of {name}")
