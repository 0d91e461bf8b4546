"""Train a small convolutional network to read scikit-learn's handwritten digits, on the best device present.

It needs `pip install 'rocarray[examples]'`.
"""

import argparse
import time
from pathlib import Path

from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from tqdm import trange

import rocarray
from rocarray import nn, optim

BATCH = 64


def network() -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(1, 16, 3, padding=1),
        nn.BatchNorm2d(16),
        nn.ReLU(),
        nn.Conv2d(16, 32, 3, padding=1),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.Flatten(),
        nn.Dropout(0.25),
        nn.Linear(32 * 4 * 4, 10),
    )


def train(model: nn.Module, images: rocarray.ndarray, labels: rocarray.ndarray, epochs: int) -> None:
    steps = len(images) // BATCH
    optimizer = optim.AdamW(model.parameters(), lr=5e-3)
    schedule = optim.lr_scheduler.CosineAnnealingLR(optimizer, epochs * steps)
    model.train()
    for _ in (progress := trange(epochs, desc="training", unit="epoch")):
        total = 0
        for batch in rocarray.random.permutation(len(images))[: steps * BATCH].reshape(steps, BATCH):
            loss = nn.functional.cross_entropy(model(images[batch]), labels[batch])
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
            total = total + loss.detach()
        progress.set_postfix(loss=f"{float(total) / steps:.4f}")


def accuracy(model: nn.Module, images: rocarray.ndarray, labels: rocarray.ndarray) -> float:
    model.eval()
    with nn.no_grad():
        return float((model(images).argmax(1) == labels).mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=12)
    parser.add_argument("--seed", type=int, default=0, help="for the split, the weights and the order of the batches")
    parser.add_argument("--save", type=Path, metavar="FILE", help="write the weights to this safetensors file")
    options = parser.parse_args()
    if options.epochs < 1:
        parser.error("--epochs must be at least 1")

    start = time.perf_counter()
    rocarray.random.seed(options.seed)
    digits = load_digits()
    images = (digits.images[:, None] / 16).astype("float32")
    parts = train_test_split(images, digits.target, test_size=0.25, stratify=digits.target, random_state=options.seed)
    train_images, test_images, train_labels, test_labels = map(rocarray.asarray, parts)
    device = train_images.device
    print(f"device:    {device} ({rocarray.rocm.get_device_properties(device).name})", flush=True)

    model = network()
    train(model, train_images, train_labels, options.epochs)
    print(f"accuracy:  {accuracy(model, test_images, test_labels):.1%} of {len(test_images)} digits kept for the test")
    print(f"time:      {time.perf_counter() - start:.1f} s, with any compiling")
    if options.save:
        nn.save(model.state_dict(), options.save)


if __name__ == "__main__":
    main()
