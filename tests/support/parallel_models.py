"""A small network with all that is awkward to train in parallel, and a loop that trains it."""

import numpy

import rocarray
from rocarray import nn, optim


class Network(nn.Module):
    """It has a tied weight, a frozen one, an unused one, one that only some samples use, a buffer and two dtypes."""

    def __init__(self, seed, width=4):
        super().__init__()
        random = numpy.random.default_rng(seed)

        def parameter(*shape, dtype="float64", trained=True):
            return nn.Parameter(rocarray.asarray(random.normal(size=shape).astype(dtype) / 2), trained)

        self.inner = nn.Module()
        self.first, self.unused, self.frozen = parameter(width, width), parameter(2), parameter(width, trained=False)
        self.rare, self.narrow = parameter(width), parameter(width, dtype="float32")
        self.inner.tied, self.last = self.first, parameter(width, width)
        self.register_buffer("calls", rocarray.asarray([float(seed)]))

    def forward(self, x, extra):
        self.calls += 1
        hidden = rocarray.tanh(x @ self.first + self.frozen + self.narrow) @ self.inner.tied
        if extra["rare"].get().any():
            hidden = hidden + extra["rare"] * self.rare
        return {"y": hidden @ self.last * extra["scale"]}


def batch(step, rows=slice(None)):
    """Twelve samples. Only the last uses the rare weight, and only at even steps."""
    rare = numpy.zeros((12, 1))
    rare[-1] = step % 2 == 0
    x = numpy.random.default_rng(step).normal(size=(12, 4))
    return rocarray.asarray(x[rows]), {"rare": rocarray.asarray(rare[rows]), "scale": 0.5}


def loss(model, step, rows=slice(None)):
    y = model(*batch(step, rows))["y"]
    return (y * y).mean()


def train(model, backward=lambda model, step: loss(model, step).backward()):
    """Weight decay and momentum tell a gradient of zeros from none."""
    optimizer = optim.SGD(model.parameters(), lr=0.1, momentum=0.5, weight_decay=0.1)
    for step in range(3):
        optimizer.zero_grad()
        backward(model, step)
        optimizer.step()


def assert_trained_as_one(model):
    start, alone = Network(0), Network(0)
    train(alone)
    for name, ours in model.named_parameters():
        theirs, before = getattr(alone, name), getattr(start, name)
        # The float32 weight's gradient is rounded on each rank, and all the others then depend on it.
        numpy.testing.assert_allclose(ours.get(), theirs.get(), rtol=0, atol=1e-7, err_msg=name)
        assert (abs(ours.get() - before.get()).max() > 1e-3) == (name not in ("unused", "frozen")), name
