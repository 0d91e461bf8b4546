"""Time a training step of ResNet-18 with SGD, in rocarray and in eager PyTorch, and compare their peak memory.

python benchmarks/training_resnet.py

Both start from the same weights, in the same layout and math mode. It needs a GPU, PyTorch and torchvision.
"""

import argparse
import statistics
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
import torch
import torchvision
from harness import hardware

import rocarray

sys.path.append(str(Path(__file__).resolve().parents[1] / "examples"))
from harness import seconds_per_step
from resnet import ResNet18


class Mode(NamedTuple):
    half: str | None  # the type under autocast
    tf32: bool
    tolerance: float  # of the loss after the first steps


MODES = {
    "float32": Mode(None, False, 1e-3),
    "tf32": Mode(None, True, 1e-2),
    "float16": Mode("float16", False, 1e-2),
    "bfloat16": Mode("bfloat16", False, 5e-2),
}
CHECKED_STEPS = 3
Train = Callable[[int], float]


def trainer(library: ModuleType, model: Any, device: Any, mode: Mode, x: np.ndarray, y: np.ndarray) -> Train:
    """Return a function that takes some steps, waits for the last, and returns its loss."""
    optimizer = library.optim.SGD(model.parameters(), lr=0.01, momentum=0.9)
    criterion, scaler = (
        library.nn.CrossEntropyLoss(),
        library.amp.GradScaler(init_scale=1024, enabled=mode.half == "float16"),
    )
    images, labels = library.asarray(x, device=device), library.asarray(y, device=device)
    wait = rocarray.rocm.synchronize if library is rocarray else torch.cuda.synchronize

    def train(steps: int) -> float:
        for _ in range(steps):
            optimizer.zero_grad()
            with library.amp.autocast("cuda", getattr(library, mode.half or "float16"), enabled=bool(mode.half)):
                loss = criterion(model(images), labels)
            scaler.scale(loss).backward()
            scaler.step(optimizer)
            scaler.update()
        wait()
        return loss.item()

    return train


def trainers(mode: Mode, batch: int, side: int) -> list[Train]:
    """PyTorch's and rocarray's, once they have been seen to agree."""
    torch.backends.cudnn.allow_tf32 = rocarray.backends.miopen.allow_tf32 = mode.tf32
    rng, device = np.random.default_rng(0), rocarray.empty(0).device
    data = rng.standard_normal((batch, 3, side, side), "float32"), rng.integers(1000, size=batch)
    theirs, ours = torchvision.models.resnet18(), ResNet18()
    ours.load_state_dict({name: value.numpy() for name, value in theirs.state_dict().items()})
    their_device = torch.device("cuda", device.index)
    pair = [
        trainer(torch, theirs.to(their_device), their_device, mode, *data),
        trainer(rocarray, ours, device, mode, *data),
    ]
    wanted, got = (train(CHECKED_STEPS) for train in pair)
    if not abs(got - wanted) <= mode.tolerance * wanted:
        raise SystemExit(f"after {CHECKED_STEPS} steps the loss is {got}, but PyTorch's is {wanted}")
    return pair


def measure(name: str, options: argparse.Namespace) -> None:
    pair = trainers(MODES[name], options.batch, options.side)
    for train in pair:
        train(options.warmup)
    torch.cuda.reset_peak_memory_stats()
    rocarray.rocm.reset_peak_memory_stats()
    rounds = [[seconds_per_step(train, options.steps) for train in pair] for _ in range(options.rounds)]
    theirs, ours = (1e3 * statistics.median(times) for times in zip(*rounds, strict=True))
    their_peak, our_peak = torch.cuda.max_memory_allocated(), rocarray.rocm.memory_stats()["peak_allocated_bytes"]
    speed = f"{theirs:>10.2f}{ours:>10.2f}{theirs / ours:>10.2f}"
    print(f"{name:<10}{speed}{their_peak >> 20:>10}{our_peak >> 20:>10}{our_peak / their_peak:>8.2f}", flush=True)
    if options.profile:
        with rocarray.rocm.profiler.profile() as profile:
            pair[1](1)
        print(profile)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--modes", nargs="+", choices=MODES, default=list(MODES))
    parser.add_argument("--batch", type=int, default=64)
    parser.add_argument("--side", type=int, default=224)
    parser.add_argument("--warmup", type=int, default=300, help="steps, in which the fused kernels are compiled")
    parser.add_argument("--steps", type=int, default=10, help="in a round")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--benchmark", action="store_true", help="let both time the convolutions' algorithms")
    parser.add_argument("--profile", action="store_true", help="print rocarray's kernels for one step")
    options = parser.parse_args()
    if rocarray.empty(0).device.kind == "cpu" or not torch.cuda.is_available():
        raise SystemExit("this needs a GPU that both rocarray and PyTorch can use")
    torch.manual_seed(0)
    torch.set_float32_matmul_precision("highest")
    torch.backends.cudnn.benchmark = rocarray.backends.miopen.benchmark = options.benchmark

    print(f"{hardware(rocarray)}; PyTorch {torch.__version__}; {options.batch} images of side {options.side}.")
    print(f"{'':<10}{'milliseconds for a step':>30}{'peak MiB allocated':>28}")
    print(f"{'mode':<10}{'PyTorch':>10}{'rocarray':>10}{'speed-up':>10}{'PyTorch':>10}{'rocarray':>10}{'ratio':>8}")
    for name in options.modes:
        measure(name, options)


if __name__ == "__main__":
    main()
