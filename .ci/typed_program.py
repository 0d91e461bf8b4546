"""A user's program, for mypy --strict to check against the installed package.

Each `type: ignore` marks a mistake that it must find: one that it misses is reported as an unused comment.
"""

from typing import assert_type

import rocarray as np
from rocarray import nn, optim, rocm
from rocarray.scipy import ndimage


def smooth(image: np.ndarray, sigma: float) -> np.ndarray:
    return ndimage.gaussian_filter(image, sigma)


x = np.zeros((4, 4))
assert_type(x, np.ndarray)
assert_type((x + 1).reshape(2, 8).T, np.ndarray)
assert_type(np.exp, np.ufunc)
assert_type(np.cumsum(x, axis=0), np.ndarray)
assert_type(np.linalg.inv(np.eye(2)), np.ndarray)
assert_type(np.random.default_rng(0).normal(size=3), np.ndarray)
assert_type(x.device, np.Device)
assert_type(x.shape, tuple[int, ...])
assert_type(rocm.get_device_properties().total_memory, int)
with rocm.Stream() as stream:
    assert_type(stream.query(), bool)
optimizer = optim.Adam(nn.Linear(4, 2).parameters(), lr=0.1)


def mistakes() -> None:
    np.zeroes(3)  # type: ignore[attr-defined]
    np.zeros(3, dtyp="float32")  # type: ignore[call-arg]
    x.resahpe(16)  # type: ignore[attr-defined]
    rocm.Event().wait(3)  # type: ignore[arg-type]
    nn.Linear("4", 2)  # type: ignore[arg-type]
    smooth(x.get(), 1.0)  # type: ignore[arg-type]
