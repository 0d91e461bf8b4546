"""Whole training runs: beside PyTorch, across a checkpoint, and over many steps."""

import gc

import numpy
import pytest
from support import cpu_and_one_gpu, cpu_only, one_gpu
from support.networks import assert_close, assert_same_state, normal, twins
from support.peers import need

import rocarray
from rocarray import amp, nn, optim


def convolutional(nn):
    first = nn.Conv2d(2, 4, 3, padding=1, bias=False), nn.BatchNorm2d(4), nn.ReLU(), nn.MaxPool2d(2)
    return nn.Sequential(*first, nn.Flatten(), nn.Linear(36, 5))


def attentive(nn):
    class Reader(nn.Module):
        def __init__(self):
            super().__init__()
            self.words, self.norm, self.head = nn.Embedding(5, 8), nn.LayerNorm(8), nn.Linear(8, 5)
            self.attention = nn.MultiheadAttention(8, 2, bias=False, batch_first=True)
            self.head.weight = self.words.weight

        def forward(self, words):
            x = self.norm(self.words(words))
            return self.head(nn.functional.gelu(x + self.attention(x, x, x)[0]).mean(1))

    return Reader()


def batch(build, step):
    rng = numpy.random.default_rng(step)
    x = normal(8, 2, 6, 6, seed=step) if build is convolutional else rng.integers(5, size=(8, 6))
    return x, rng.integers(5, size=8)


@pytest.mark.parametrize(
    ("build", "name", "options"),
    [(convolutional, "SGD", {"momentum": 0.9, "weight_decay": 0.01}), (attentive, "AdamW", {})],
)
def test_ten_steps_agree_with_torch(device, build, name, options):
    models, losses = twins(build), []
    for library, model in zip((rocarray, need("torch")), models, strict=True):
        optimizer = getattr(library.optim, name)(model.parameters(), lr=0.03, **options)
        schedule = library.optim.lr_scheduler.CosineAnnealingLR(optimizer, 12)
        for step in range(10):
            x, y = map(library.asarray, batch(build, step))
            losses.append(library.nn.functional.cross_entropy(model(x), y))
            optimizer.zero_grad()
            losses[-1].backward()
            library.nn.utils.clip_grad_norm_(model.parameters(), 2)
            optimizer.step()
            schedule.step()
    for ours, theirs in zip(losses[:10], losses[10:], strict=True):
        assert_close(ours, theirs)
    assert_same_state(*models)


class Training:
    def __init__(self, seed):
        rocarray.random.seed(seed)
        self.model = nn.Sequential(nn.Linear(6, 8), nn.ReLU(), nn.Dropout(0.2), nn.Linear(8, 3))
        self.optimizer = optim.Adam(self.model.parameters(), lr=0.05)
        self.schedule = optim.lr_scheduler.StepLR(self.optimizer, 2, 0.99)
        self.scaler = amp.GradScaler(init_scale=4.0, growth_interval=4)

    def step(self):
        x = rocarray.randn(5, 6)
        self.optimizer.zero_grad()
        self.scaler.scale(nn.functional.cross_entropy(self.model(x), x[:, :3].argmax(1))).backward()
        self.scaler.step(self.optimizer)
        self.scaler.update()
        self.schedule.step()

    def state(self):
        return {name: part.state_dict() for name, part in vars(self).items()} | {"random": rocarray.random.get_state()}


@cpu_and_one_gpu
def test_a_run_resumed_from_a_file_gives_the_same_bits(device, tmp_path):
    run = Training(seed=0)
    for step in range(6):
        if step == 3:
            nn.save(run.state(), tmp_path / "halfway")
        run.step()
    nn.save(run.state(), tmp_path / "whole")

    run, state = Training(seed=1), nn.load(tmp_path / "halfway", device="cpu")
    rocarray.random.set_state(state.pop("random"))
    for name, part in state.items():
        getattr(run, name).load_state_dict(part)
    for _ in range(3):
        run.step()
    nn.save(run.state(), tmp_path / "resumed")
    with numpy.printoptions(floatmode="unique"):
        assert repr(nn.load(tmp_path / "resumed")) == repr(nn.load(tmp_path / "whole"))


def assert_memory_stays_flat():
    """Over a thousand steps, with the garbage collector off."""
    model = nn.Sequential(nn.Linear(6, 8), nn.ReLU(), nn.Linear(8, 3))
    optimizer, x, y = optim.Adam(model.parameters()), rocarray.array(normal(5, 6)), rocarray.arange(5) % 3

    def held_after(steps):
        for _ in range(steps):
            optimizer.zero_grad()
            nn.functional.cross_entropy(model(x), y).backward()
            optimizer.step()
        return rocarray.rocm.memory_stats()["allocated_bytes"], len(gc.get_objects())

    gc.collect()
    gc.disable()
    try:
        (early, early_objects), (late, late_objects) = held_after(10), held_after(1000)
    finally:
        gc.enable()
    assert late == early and late_objects - early_objects < 1000  # a few belong to kernels compiled on the way


@cpu_only
def test_memory_stays_flat_on_the_cpu(device):
    assert_memory_stays_flat()


@pytest.mark.exhaustive
@one_gpu
def test_memory_stays_flat_on_a_gpu(device):
    assert_memory_stays_flat()
