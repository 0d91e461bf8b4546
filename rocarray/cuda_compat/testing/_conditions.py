"""What a test needs: packages, devices, and fixed random numbers."""

import contextlib
import functools
import importlib
import importlib.metadata
import os
import random
import sys
import unittest
from collections.abc import Callable, Iterator
from typing import Any

import numpy

from rocarray import cuda_compat
from rocarray.cuda_compat import random as device_random

__all__ = ["fix_random", "generate_seed", "installed", "multi_gpu", "numpy_satisfies", "slow", "with_requires"]

_SEED = 100
_fixed: list[None] = []  # an item for each `fix_random` that is in force


def _skip_if(condition: bool, reason: str) -> Callable[[Any], Any]:
    pytest = sys.modules.get("pytest")
    return unittest.skipIf(condition, reason) if pytest is None else pytest.mark.skipif(condition, reason=reason)


def installed(*specifiers: str) -> bool:
    """Return whether requirements such as "scipy>=1.14" are all met. It needs `packaging`, which pytest brings."""
    for requirement in map(importlib.import_module("packaging.requirements").Requirement, specifiers):
        try:
            version = importlib.metadata.version(requirement.name)
        except importlib.metadata.PackageNotFoundError:
            return False
        if not requirement.specifier.contains(version, prereleases=True):
            return False
    return True


def numpy_satisfies(version_range: str) -> bool:
    """Return whether NumPy's version is in a range such as ">=2.3"."""
    return installed(f"numpy{version_range}")


def with_requires(*requirements: str) -> Callable[[Any], Any]:
    """Skip a test unless the requirements are met."""
    return _skip_if(not installed(*requirements), f"requires: {','.join(requirements)}")


def slow(*args: Any, **keywords: Any) -> Any:
    """Give a test pytest's mark `slow`."""
    return importlib.import_module("pytest").mark.slow(*args, **keywords)


def multi_gpu(gpu_num: int) -> Callable[[Any], Any]:
    """Mark a test `multi_gpu`, and skip it if there are too few devices or `CUPY_TEST_GPU_LIMIT` is lower."""
    limit = int(os.environ.get("CUPY_TEST_GPU_LIMIT", "-1"))
    lacking = 0 <= limit < gpu_num or cuda_compat.cuda.runtime.getDeviceCount() < gpu_num
    return lambda test: _skip_if(lacking, f"needs {gpu_num} GPUs")(
        importlib.import_module("pytest").mark.multi_gpu(test)
    )


@contextlib.contextmanager
def _seeded() -> Iterator[None]:
    saved = random.getstate(), numpy.random.get_state(), dict(device_random._states)
    if not _fixed:
        seed = None if os.environ.get("CUPY_TEST_RANDOM_NONDETERMINISTIC", "0") != "0" else _SEED
        device_random.reset_states()
        for module in (random, numpy.random, device_random):
            module.seed(seed)
    _fixed.append(None)
    try:
        yield
    finally:
        _fixed.pop()
        if not _fixed:
            random.setstate(saved[0])
            numpy.random.set_state(saved[1])
            device_random.reset_states()
            device_random._states.update(saved[2])


def fix_random() -> Callable[[Any], Any]:
    """Seed Python's, NumPy's and our random numbers for a test, or for each test of a `unittest.TestCase`."""

    def decorate(test: Any) -> Any:
        if not isinstance(test, type):
            return _seeded()(test)
        if not issubclass(test, unittest.TestCase):
            raise ValueError(f"fix_random takes a function or a subclass of unittest.TestCase, not {test.__name__}")
        set_up = test.setUp

        @functools.wraps(set_up)
        def seed_and_set_up(self: unittest.TestCase) -> None:
            self.enterContext(_seeded())
            set_up(self)

        test.setUp = seed_and_set_up  # type: ignore[method-assign]
        return test

    return decorate


def generate_seed() -> int:
    """Return a seed that is the same in every run, inside `fix_random`."""
    if not _fixed:
        raise AssertionError("generate_seed needs fix_random")
    return int(numpy.random.randint(2**31 - 1))
