"""Random sparse matrices. A seed gives the same one on every run, but not SciPy's."""

import math
from collections.abc import Callable
from typing import Any

import numpy

from rocarray._core.construction import zeros
from rocarray._core.joining import concatenate
from rocarray._core.ndarray import ndarray
from rocarray._routines.sets import unique
from rocarray.random import Generator, RandomState, default_rng, randint
from rocarray.scipy.sparse._arguments import on_device, read_shape, value_type
from rocarray.scipy.sparse._base import CLASSES
from rocarray.scipy.sparse._building import assemble
from rocarray.scipy.sparse._patterns import INT64, index_type

_SHUFFLED_DENSITY = 0.25  # above it, drawing until there are enough distinct places is slower than shuffling them all


def generator(seed: Any) -> Generator:
    """A generator for a seed. NumPy's generators, a RandomState, and for None the global one, give it a seed."""
    if seed is None or isinstance(seed, RandomState | numpy.random.RandomState):
        seed = int((randint if seed is None else seed.randint)(2**62))
    elif isinstance(seed, numpy.random.Generator):
        seed = int(seed.integers(2**62))
    return default_rng(seed)


def _distinct(rng: Generator, total: int, count: int) -> ndarray:
    if count > _SHUFFLED_DENSITY * total:
        return rng.permutation(total)[:count]
    places = zeros(0, INT64)
    while places.size < count:
        places = unique(concatenate([places, rng.integers(total, size=count - places.size)]))
    return places


def _values(rng: Generator, dtype: numpy.dtype, size: int) -> ndarray:
    if dtype.kind in "iu":
        return rng.integers(numpy.iinfo(dtype).min, numpy.iinfo(dtype).max, size, dtype)
    return rng.random(size) + 1j * rng.random(size) if dtype.kind == "c" else rng.random(size)


def random_array(
    shape: Any,
    *,
    density: float = 0.01,
    format: str | None = "coo",
    dtype: Any = None,
    rng: Any = None,
    data_sampler: Callable[..., Any] | None = None,
    random_state: Any = None,
) -> Any:
    """Return an array with entries at distinct random places. They are from `data_sampler(size=count)`, or uniform."""
    shape, dtype = read_shape(shape, (1, 2)), value_type(dtype)
    total = math.prod(shape)
    if not 0 <= density <= 1:
        raise ValueError(f"random: the density must be from 0 to 1, not {density}")
    if total >= 2**63:
        raise ValueError(f"random: the shape {shape} has more elements than int64 can number")
    if rng is not None and random_state is not None:
        raise TypeError("random: rng and random_state are two names for one argument")
    rng, count = generator(random_state if rng is None else rng), min(round(density * total), total)
    rows, columns = (
        part.astype(index_type(*shape)) for part in divmod(_distinct(rng, total, count), max(shape[-1], 1))
    )
    data = _values(rng, dtype, count) if data_sampler is None else on_device(data_sampler(size=count), rows.device)
    if data.shape != (count,):
        raise ValueError(f"random: {count} values were asked for, but the sampler gave the shape {data.shape}")
    return assemble(rows, columns, data.astype(dtype, copy=False), shape, True).asformat(format)


def random(
    m: int,
    n: int | None,
    density: float = 0.01,
    format: str | None = "coo",
    dtype: Any = None,
    rng: Any = None,
    data_rvs: Callable[[int], Any] | None = None,
    *,
    random_state: Any = None,
) -> Any:
    """Like `random_array`, but return a matrix. `data_rvs` is given the count by position."""
    sampler = None if data_rvs is None else lambda size: data_rvs(size)
    shape = int(m), int(m if n is None else n)
    array = random_array(shape, density=density, dtype=dtype, rng=rng, data_sampler=sampler, random_state=random_state)
    return CLASSES["coo", False](array).asformat(format)


def rand(
    m: int,
    n: int,
    density: float = 0.01,
    format: str | None = "coo",
    dtype: Any = None,
    rng: Any = None,
    *,
    random_state: Any = None,
) -> Any:
    """Like `random`, with uniform values."""
    return random(m, n, density, format, dtype, rng, random_state=random_state)
