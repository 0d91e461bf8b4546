"""The state of a stream of random numbers: a key, and the position of the next element."""

import operator
import threading
from typing import Any, Self

import numpy
from numpy.random import SeedSequence
from numpy.random.bit_generator import ISeedSequence, ISpawnableSeedSequence

from rocarray._core.ndarray import ndarray
from rocarray.random._draws import Size, as_shape, draw, sampler

_NAME = "Philox4x32-10"
_VERSION = 1  # of `state` and of pickles
_WORD = 2**64
_PRIME = 2**64 - 59
# NumPy's keys and counters are wider than ours. Their upper bits move the key, each by an odd multiplier of its own.
_KEY_MIXER, _COUNTER_MIXER = 0xD1342543DE82EF95, 0x9E3779B97F4A7C15


def _on_host(seed: Any) -> Any:
    """A seed is a control value, so one that is on a device is read."""
    if isinstance(seed, list | tuple):
        return [_on_host(item) for item in seed]
    return seed.tolist() if isinstance(seed, ndarray) else seed


def _wide_integer(value: Any, name: str, words: int) -> int:
    """An integer given as such, or as 64-bit words with the lowest first."""
    value = _on_host(value)
    if numpy.iterable(value):
        parts = [_wide_integer(part, name, 1) for part in value]
        if len(parts) != words:
            raise ValueError(f"{name} must have {words} elements when it is an array")
        return sum(part << 64 * place for place, part in enumerate(parts))
    if not 0 <= operator.index(value) < _WORD**words:
        raise ValueError(f"{name} must be at least 0 and less than 2**{64 * words}")
    return operator.index(value)


class BitGenerator:
    """The base class of the sources of random bits. Kernels implement one of them, `Philox`."""

    __module__ = "rocarray.random"

    def __init__(self, seed: Any = None) -> None:
        raise NotImplementedError("BitGenerator is a base class: use Philox, the one that runs on a device")


class Philox(BitGenerator):
    """The counter-based generator Philox 4x32-10. Its stream is not that of NumPy's Philox, which is 4x64.

    `seed` is None, one or more non-negative integers, or a SeedSequence. `key` may be given in its place.
    `counter` is the position of the first element.
    """

    __module__ = "rocarray.random"

    def __init__(self, seed: Any = None, counter: Any = None, key: Any = None) -> None:
        if seed is not None and key is not None:
            raise ValueError("seed and key cannot be both used")
        self.lock = threading.RLock()
        self._seed_seq: Any = None
        if key is None:
            self._seed(seed)
        else:
            upper, lower = divmod(_wide_integer(key, "key", 2), _WORD)
            self._key, self._counter = (lower + upper * _KEY_MIXER) % _WORD, 0
        if counter is not None:
            self._counter = 0
            self.advance(_wide_integer(counter, "counter", 4))

    def _seed(self, seed: Any) -> None:
        if isinstance(seed, numpy.random.BitGenerator | numpy.random.Generator | numpy.random.RandomState):
            raise TypeError(f"NumPy's {type(seed).__name__} cannot run on a device: pass a seed or a SeedSequence")
        sequence = seed if isinstance(seed, ISeedSequence) else SeedSequence(_on_host(seed))
        key, counter = map(int, sequence.generate_state(2, numpy.uint64))
        with self.lock:
            self._seed_seq, self._key, self._counter = sequence, key, counter

    def _reserve(self, count: int) -> tuple[int, int]:
        """Return the key, and the first of `count` positions that no other draw gets."""
        with self.lock:
            first = self._counter
            self._counter = (first + count) % _WORD
            return self._key, first

    @property
    def seed_seq(self) -> Any:
        """The SeedSequence that this was seeded from, or None if it was given a key."""
        return self._seed_seq

    @property
    def state(self) -> dict[str, Any]:
        """All that decides the numbers to come, as a dictionary of strings and integers. It can be assigned."""
        with self.lock:
            return {"bit_generator": _NAME, "version": _VERSION, "state": {"key": self._key, "counter": self._counter}}

    @state.setter
    def state(self, value: dict[str, Any]) -> None:
        if not isinstance(value, dict):
            raise TypeError("state must be a dict that came from rocarray.random")
        if value.get("bit_generator") != _NAME:
            raise ValueError(f"state must be for a {_NAME} generator, not {value.get('bit_generator')!r}")
        if value.get("version") != _VERSION:
            raise ValueError(f"this rocarray reads version {_VERSION} of the state, not {value.get('version')!r}")
        inner = value.get("state")
        if not isinstance(inner, dict) or not {"key", "counter"} <= inner.keys():
            raise ValueError("state['state'] must be a dict with a key and a counter")
        key, counter = (_wide_integer(inner[name], name, 1) for name in ("key", "counter"))
        with self.lock:
            self._key, self._counter = key, counter

    def advance(self, delta: int) -> Self:
        """Skip `delta` elements, as if they had been drawn, and return this generator."""
        upper, lower = divmod(abs(operator.index(delta)), _WORD)
        sign = -1 if delta < 0 else 1
        with self.lock:
            self._key = (self._key + sign * (upper % _PRIME) * _COUNTER_MIXER) % _WORD
            self._counter = (self._counter + sign * lower) % _WORD
        return self

    def jumped(self, jumps: int = 1) -> Self:
        """Return a copy that is advanced by `jumps * 2**128`, which gives it another key."""
        copy = type(self)(key=0)
        copy.state = self.state
        return copy.advance(operator.index(jumps) << 128)

    def spawn(self, n_children: int) -> list[Self]:
        """Return new generators that are independent of this one and of each other."""
        if not isinstance(self._seed_seq, ISpawnableSeedSequence):
            raise TypeError("this generator cannot spawn, because it was not seeded from a SeedSequence that can")
        if operator.index(n_children) < 0:
            raise ValueError("n_children must be non-negative")
        with self.lock:
            return [type(self)(child) for child in self._seed_seq.spawn(n_children)]

    def random_raw(self, size: Size = None, output: bool = True) -> ndarray | None:
        """Return uint64 numbers with every bit random, or without `output` only skip them."""
        if output:
            return draw(self, sampler("raw", "", "L"), (), size)
        self.advance(int(numpy.prod(as_shape(size), dtype=object)))
        return None

    def __reduce__(self) -> tuple[Any, ...]:
        with self.lock:  # NumPy's own sequence is stored as its arguments, so that its pickle format is not ours
            sequence = self._seed_seq.state if type(self._seed_seq) is SeedSequence else self._seed_seq
            return type(self), (0,), {**self.state, "seed_seq": sequence}

    def __setstate__(self, stored: dict[str, Any]) -> None:
        self.state = stored
        sequence = stored["seed_seq"]
        self._seed_seq = SeedSequence(**sequence) if isinstance(sequence, dict) else sequence


def require_philox(bit_generator: Any) -> Philox:
    """Return the argument, if kernels can draw from it."""
    if not isinstance(bit_generator, Philox):
        kind = f"{type(bit_generator).__module__}.{type(bit_generator).__name__}"
        raise TypeError(f"only a rocarray.random.Philox can run on a device, not a {kind}: use default_rng(seed)")
    return bit_generator
