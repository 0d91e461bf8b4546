"""Time a training step of small multilayer perceptrons with Adam, in rocarray and in eager PyTorch.

python benchmarks/training_perceptron.py

Both run the same code from the same weights, in float32 without TF32, and with their default Adam.
"""

import argparse
import itertools
import statistics
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np
import torch
from harness import hardware, seconds_per_step

import rocarray

NETWORKS = [((64, 128, 10), 32), ((784, 256, 256, 10), 128), ((784, 512, 512, 512, 512, 10), 512)]  # widths, batch
BATCHES = 8
CHECKED_STEPS = 10


def perceptron(nn: ModuleType, widths: tuple[int, ...]) -> Any:
    layers = [layer for pair in itertools.pairwise(widths) for layer in (nn.Linear(*pair), nn.ReLU())]
    return nn.Sequential(*layers[:-1])


def trainer(library: ModuleType, model: Any, device: Any, data: list[Any]) -> Callable[[int], float]:
    """Return a function that takes some steps, waits for the last, and returns its loss."""
    optimizer, criterion = library.optim.Adam(model.to(device).parameters()), library.nn.CrossEntropyLoss()
    batches = itertools.cycle([[library.asarray(part, device=device) for part in batch] for batch in data])
    wait = rocarray.rocm.synchronize if library is rocarray else torch.get_device_module(device).synchronize

    def train(steps: int) -> float:
        for x, y in itertools.islice(batches, steps):
            optimizer.zero_grad()
            loss = criterion(model(x), y)
            loss.backward()
            optimizer.step()
        wait()
        return loss.item()

    return train


def trainers(widths: tuple[int, ...], batch: int) -> list[Callable[[int], float]]:
    """PyTorch's and rocarray's, once they have been seen to agree."""
    rng, device = np.random.default_rng(0), rocarray.empty(0).device
    data = [(rng.standard_normal((batch, widths[0]), "float32"), rng.integers(10, size=batch)) for _ in range(BATCHES)]
    theirs, ours = perceptron(torch.nn, widths), perceptron(rocarray.nn, widths)
    ours.load_state_dict({name: value.numpy() for name, value in theirs.state_dict().items()})
    their_device = torch.device("cpu" if device.kind == "cpu" else f"cuda:{device.index}")
    pair = [trainer(torch, theirs, their_device, data), trainer(rocarray, ours, device, data)]
    wanted, got = (train(CHECKED_STEPS) for train in pair)
    if not abs(got - wanted) <= 1e-3 * wanted:
        raise SystemExit(f"after {CHECKED_STEPS} steps the loss is {got}, but PyTorch's is {wanted}")
    return pair


def memory_after(train: Callable[[int], float], steps: int) -> tuple[int, int]:
    train(steps)
    stats = rocarray.rocm.memory_stats()
    return stats["allocated_bytes"], stats["reserved_bytes"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=200, help="in a round")
    parser.add_argument("--rounds", type=int, default=5, help="timed; as many come first, to warm up")
    options = parser.parse_args()
    torch.manual_seed(0)
    torch.set_float32_matmul_precision("highest")

    print(f"{hardware(rocarray)}; PyTorch {torch.__version__}. Milliseconds for a step: the median of the rounds.")
    print(f"{'widths':<24}{'batch':>6}{'PyTorch':>10}{'rocarray':>10}{'speed-up':>10}")
    for widths, batch in NETWORKS:
        pair = trainers(widths, batch)
        rounds = [[seconds_per_step(train, options.steps) for train in pair] for _ in range(2 * options.rounds)]
        theirs, ours = (1e3 * statistics.median(times) for times in zip(*rounds[options.rounds :], strict=True))
        name = "-".join(map(str, widths))
        print(f"{name:<24}{batch:>6}{theirs:>10.3f}{ours:>10.3f}{theirs / ours:>10.2f}", flush=True)

    steps = options.steps * options.rounds
    before, after = memory_after(pair[1], 1), memory_after(pair[1], steps)
    print(f"Memory of the last network over {steps} more steps, as (allocated, reserved) bytes: {before}, then {after}")
    print(f"growth: {after[0] - before[0]} bytes")


if __name__ == "__main__":
    main()
